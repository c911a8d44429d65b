package calibrate

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

var corner = screen.Point{X: 950, Y: 2250}

// chat has one control in its corner, with no id, as Compose screens do.
func chat(t *testing.T, description string) *screen.Tree {
	t.Helper()
	tree, err := screen.Parse(fmt.Appendf(nil, `<hierarchy rotation="0">
		<node class="android.view.View" package="com.example.shop" enabled="true" bounds="[0,0][1080,2400]">
		<node class="android.view.View" package="com.example.shop" enabled="true" clickable="true" content-desc=%q bounds="[900,2200][1000,2300]"/>
		</node></hierarchy>`, description))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func marked(tree *screen.Tree, exact bool, selectors ...screen.Selector) Target {
	target := Target{Plugin: "shop", Locator: core.Locator{Name: "send", Selectors: selectors}}
	target.Points = Points{target.Mark(pixel, tree, corner, exact)}
	return target
}

func TestResolve(t *testing.T) {
	send, voice := chat(t, "Send"), chat(t, "Record voice")
	working, broken := screen.Selector{Description: "Send"}, screen.Selector{ResourceID: "gone"}
	updated := pixel
	updated.AppVersion = "3"
	for _, tt := range []struct {
		name   string
		target Target
		tree   *screen.Tree
		now    Profile
		found  bool
	}{
		{"a saved selector outlives an update", marked(send, false, broken), send, updated, true},
		{"an exact point does not", marked(send, true, broken), send, updated, false},
		{"the point stands in when no selector matches", marked(send, false, broken), voice, pixel, true},
		{"but not for a plugin's selector that is known to work", marked(send, false, working), voice, pixel, false},
		{"unless there is no tree", marked(send, false, working), nil, pixel, true},
		{"and then only under its own profile", marked(send, false, working), nil, updated, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			spot, err := tt.target.Resolve(tt.tree, tt.now)
			if tt.found && (err != nil || spot.Point != corner) || !tt.found && !errors.Is(err, screen.ErrNotFound) {
				t.Errorf("resolved to %s, %v", spot.Point, err)
			}
		})
	}
}
