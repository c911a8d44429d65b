package tui_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"image"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/graphics"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/shell"
)

var (
	cell          = image.Pt(10, 20)
	bothProtocols = graphics.Support{Modes: []phoneview.Mode{phoneview.Kitty, phoneview.Sixel}, Cell: func() image.Point { return cell }}
)

func TestTerminalIsAskedWhatItShows(t *testing.T) {
	const size, end = "\x1b[6;20;10t", "\x1b[1;1R"
	for name, test := range map[string]struct {
		answers string
		want    []phoneview.Mode
	}{
		"kitty":            {"\x1b_Gi=31;OK\x1b\\" + size + "\x1b[?62;c" + end, []phoneview.Mode{phoneview.Kitty}},
		"sixel":            {size + "\x1b[?63;1;2;4;6c" + end, []phoneview.Mode{phoneview.Sixel}},
		"kitty refuses":    {"\x1b_Gi=31;ENOTSUPPORTED\x1b\\" + size + "\x1b[?62;22c" + end, nil},
		"4 is its model":   {size + "\x1b[?4;6c" + end, nil},
		"no size of cells": {"\x1b[?63;4c" + end, nil},
		"absurd cells":     {"\x1b[6;99999999999999999999;10t\x1b[?63;4c" + end, nil},
		"silence":          {"", nil},
	} {
		got := graphics.Ask(iotest.OneByteReader(strings.NewReader(test.answers)), io.Discard, func() image.Point { return image.Point{} })
		if !slices.Equal(got.Modes, test.want) {
			t.Errorf("%s: got %v, want %v", name, got.Modes, test.want)
		}
	}
}

// kittyImages plays a terminal's output, and returns the cells of each image that is left on it.
func kittyImages(t *testing.T, output string) map[int]image.Rectangle {
	t.Helper()
	shown, keys, data := map[int]image.Rectangle{}, map[string]int{}, ""
	var cursor image.Point
	for _, m := range regexp.MustCompile(`\x1b\[(\d+);(\d+)H|\x1b_G([^;\x1b]*);?([^\x1b]*)\x1b\\`).FindAllStringSubmatch(output, -1) {
		if m[1] != "" {
			cursor.Y, _ = strconv.Atoi(m[1])
			cursor.X, _ = strconv.Atoi(m[2])
			continue
		}
		for pair := range strings.SplitSeq(m[3], ",") {
			name, value, _ := strings.Cut(pair, "=")
			keys[name], _ = strconv.Atoi(value)
		}
		if data += m[4]; strings.HasPrefix(m[3], "a=d") {
			delete(shown, keys["i"])
		} else if keys["m"] == 0 {
			pixels, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
			if err != nil {
				t.Fatal(err)
			}
			if n, err := io.Copy(io.Discard, pixels); err != nil || int(n) != 4*keys["s"]*keys["v"] || keys["s"] != keys["c"]*cell.X {
				t.Fatalf("%d bytes (%v) for %v", n, err, keys)
			}
			shown[keys["i"]], data = image.Rect(0, 0, keys["c"], keys["r"]).Add(cursor.Sub(image.Pt(1, 1))), ""
		}
	}
	return shown
}

func withPixels(t *testing.T, mode string) *consoletest.Console {
	t.Helper()
	t.Parallel()
	return atRest(consoletest.Open(t, tillGate(t), consoletest.Options{
		Console: config.Console{Picture: mode}, Graphics: bothProtocols, Explore: &explore.Start{},
	}).Want("an act"))
}

func TestKittyPixelsLeaveNothingBehind(t *testing.T) {
	c := withPixels(t, "")
	covered := func() (cells int) {
		lines := strings.Split(c.Text(), "\n")
		for _, r := range kittyImages(t, c.Terminal.String()) {
			cells += r.Dx() * r.Dy()
			for _, line := range lines[r.Min.Y:r.Max.Y] {
				if text := strings.TrimSpace(string([]rune(line)[r.Min.X:r.Max.X])); text != "" {
					t.Fatalf("an image hides %q:\n%s", text, c.Text())
				}
			}
		}
		return cells
	}
	whole := covered()
	if c.Press(keys.Help); covered() >= whole {
		t.Errorf("a dialog left %d of %d cells of pixels", covered(), whole)
	}
	if c.Key("esc").Press(keys.Down).Resize(100, 30).Resize(80, 24); covered() != whole {
		t.Errorf("%d cells of pixels, want %d again", covered(), whole)
	}
	for _, away := range [][]keys.Action{{keys.ShowPlugins}, {keys.ShowExplore, keys.Picture}, {keys.Picture, keys.Picture, keys.Picture, keys.Quit}} {
		if c.Press(away...); covered() != 0 {
			t.Errorf("pixels are left after %v", away)
		}
	}
}

func TestAnEventMayComeBeforeTheWindowsSize(t *testing.T) {
	t.Parallel()
	var terminal bytes.Buffer
	m, err := shell.New(t.Context(), shell.Options{
		Operator: tillGate(t).Operator, Console: config.Console{Picture: "sixel"}, Graphics: bothProtocols, Terminal: &terminal, Now: time.Now,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	if m.Painter().Update(shell.Mail{}); strings.Contains(terminal.String(), "\x1bP") {
		t.Errorf("pixels were sent to a window of no size: %q", terminal.String())
	}
}

func TestPixelsAreSentOnlyWhenTheyChange(t *testing.T) {
	for mode, start := range map[string]string{"kitty": "\x1b_Ga=T", "sixel": "\x1bP0;1q"} {
		t.Run(mode, func(t *testing.T) {
			c := withPixels(t, mode)
			sends := func(do func()) bool {
				c.Terminal.Reset()
				do()
				return bytes.Contains(c.Terminal.Bytes(), []byte(start))
			}
			if sends(func() {
				c.Press(keys.Next, keys.Previous).Send(tea.MouseMsg{X: 70, Y: 10, Action: tea.MouseActionMotion})
			}) {
				t.Error("the same picture was sent again")
			}
			if !sends(func() { c.Press(keys.Down) }) {
				t.Error("the mark did not move")
			}
		})
	}
}
