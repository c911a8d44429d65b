package observe

import (
	"bytes"
	"image"
	"image/jpeg"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Sizes in dp.
const (
	statusBarHeight = 40  // its clock and icons change by themselves
	headerHeight    = 120 // where an app says whose chat or which page this is
	caretWidth      = 5
	targetReach     = 48
)

// Differing returns the smallest part of the screen that holds all that differs
// between two pictures of it, outside the status bar and ignored. A blinking caret
// is no difference. A picture that is missing or blank differs everywhere.
func Differing(before, after *Screen, ignored screen.Rect) screen.Rect {
	const noise = 40 // of 255: what compression makes of a neighbour's change
	state := after.State
	whole := screen.Rect{Right: state.Size.Width, Bottom: state.Size.Height}
	if ignored == whole {
		return screen.Rect{}
	}
	a, b := before.luminance(), after.luminance()
	if a == nil || b == nil || a.Rect != b.Rect {
		return whole
	}
	onPhone := func(n int) int { return n * state.Size.Height / a.Rect.Dy() }
	var changed image.Rectangle
	for y := range a.Rect.Dy() {
		for x := range a.Rect.Dx() {
			was, is := a.Y[a.YOffset(x, y)], b.Y[b.YOffset(x, y)]
			if max(was, is)-min(was, is) <= noise {
				continue
			}
			if p := (screen.Point{X: onPhone(x), Y: onPhone(y)}); p.Y >= pixels(statusBarHeight, state) && !ignored.Contains(p) {
				changed = changed.Union(image.Rect(p.X, p.Y, onPhone(x+1), onPhone(y+1)))
			}
		}
	}
	if state.Keyboard && changed.Dx() <= pixels(caretWidth, state) {
		return screen.Rect{}
	}
	return screen.Rect{Left: changed.Min.X, Top: changed.Min.Y, Right: changed.Max.X, Bottom: changed.Max.Y}
}

func (s *Screen) luminance() *image.YCbCr {
	if s.jpeg == nil || s.Blank {
		return nil
	}
	decoded, _ := jpeg.Decode(bytes.NewReader(s.jpeg()))
	planes, _ := decoded.(*image.YCbCr)
	return planes
}

func pixels(dp int, state adb.State) int { return dp * max(state.Density, 160) / 160 }

// Around returns the part of the screen that shows what a touch at p would hit.
func Around(p screen.Point, state adb.State) screen.Rect {
	reach := pixels(targetReach, state)
	return screen.Rect{Left: p.X - reach, Top: p.Y - reach, Right: p.X + reach, Bottom: p.Y + reach}
}

// Header returns the part of the screen that names it.
func Header(state adb.State) screen.Rect {
	return screen.Rect{Right: state.Size.Width, Bottom: pixels(headerHeight, state)}
}
