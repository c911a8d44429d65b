package transfer_test

import (
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/transfer"
)

// buttons is a screen of that width, with a button 100 px high for each set of attributes.
func buttons(t *testing.T, app string, width int, attributes ...string) *screen.Tree {
	t.Helper()
	dump := fmt.Sprintf(`<hierarchy><node package=%q bounds="[0,0][%d,2000]">`, app, width)
	for i, a := range attributes {
		dump += fmt.Sprintf(`<node class="Button" clickable="true" %s bounds="[0,%d][%d,%d]"/>`, a, 100*i, width, 100*i+100)
	}
	return parse(t, []byte(dump+"</node></hierarchy>"))
}

func TestPointKeepsItsPlaceInTheControl(t *testing.T) {
	from, to := buttons(t, "a", 1000, `text="Send"`), buttons(t, "a", 500, `text="New"`, `text="SEND"`)
	if m, err := transfer.Point(from, to, screen.Point{X: 800, Y: 50}); err != nil || m.Point != (screen.Point{X: 400, Y: 150}) {
		t.Errorf("got %+v, %v, want 400,150", m, err)
	}
}

func TestPointFollowsARowOfAClickableList(t *testing.T) {
	list := func(first, second string) *screen.Tree {
		const row = `<node bounds="[0,%d][1000,%d]"><node text=%q bounds="[0,%[1]d][300,%[2]d]"/></node>`
		return parse(t, fmt.Appendf(nil, `<hierarchy><node class="ListView" clickable="true" bounds="[0,0][1000,2000]">%s%s</node></hierarchy>`,
			fmt.Sprintf(row, 0, 100, first), fmt.Sprintf(row, 100, 200, second)))
	}
	if m, err := transfer.Point(list("cats", "dogs"), list("dogs", "cats"), screen.Point{X: 900, Y: 50}); err != nil || !m.Node.Bounds.Contains(m.Point) || m.Node.Text != "cats" {
		t.Errorf("got %+v, %v, want a point on cats", m, err)
	}
}

func TestPointRefusesToGuess(t *testing.T) {
	const cancel = `text="Cancel"`
	from := buttons(t, "a", 1000, `text="Send" resource-id="android:id/button1"`, cancel)
	for name, to := range map[string]*screen.Tree{
		"the same id under another word": buttons(t, "a", 1000, `text="Delete" resource-id="android:id/button1"`, cancel),
		"two that would do":              buttons(t, "a", 1000, `text="Send"`, `text="Send"`, cancel),
		"another app":                    buttons(t, "b", 1000, `text="Send"`, `text="Ab"`, `text="Cd"`, `text="Ef"`),
		"no tree":                        nil,
	} {
		if m, err := transfer.Point(from, to, screen.Point{X: 5, Y: 5}); !errors.Is(err, transfer.ErrUnsure) {
			t.Errorf("%s: got %+v, %v", name, m, err)
		}
	}
	if m, err := transfer.Point(from, from, screen.Point{X: 5, Y: 1500}); !errors.Is(err, transfer.ErrUnsure) {
		t.Errorf("a point on nothing: got %+v, %v", m, err)
	}
}

func TestScaleStaysOnTheScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.IntRange(1, 4000)
		from := screen.Size{Width: side.Draw(t, "w"), Height: side.Draw(t, "h")}
		to := screen.Size{Width: side.Draw(t, "to w"), Height: side.Draw(t, "to h")}
		p := screen.Point{X: rapid.IntRange(0, from.Width-1).Draw(t, "x"), Y: rapid.IntRange(0, from.Height-1).Draw(t, "y")}
		if got := transfer.Scale(p, from, to); !(screen.Rect{Right: to.Width, Bottom: to.Height}).Contains(got) || transfer.Scale(p, from, from) != p {
			t.Fatalf("got %s", got)
		}
	})
}
