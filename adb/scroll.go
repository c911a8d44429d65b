package adb

import (
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// Scroll returns a swipe that shows what lies below, or above, in the screen's
// main list. It moves slowly enough that the list is not flung past what it hides.
func (o *Observation) Scroll(down bool) Input {
	area := o.scrollingArea()
	middle, reach := area.Center(), area.Height()/5
	if !down {
		reach = -reach
	}
	from, to := screen.Point{X: middle.X, Y: middle.Y + reach}, screen.Point{X: middle.X, Y: middle.Y - reach}
	return Input{Kind: Swipe, At: from, To: to, Duration: 450 * time.Millisecond}
}

// scrollingArea is the most that a finger can reach of an upright list in the
// app in front. With no such list it is the app's window, or else the screen.
func (o *Observation) scrollingArea() screen.Rect {
	free := o.State.uncovered()
	var window, best screen.Rect
	for n := range o.Tree.All() {
		if n.Package != o.State.App && slices.Contains(o.State.Beside, n.Package) {
			continue
		}
		area := n.Visible().Intersect(free)
		if n.Parent == nil && area.Area() > window.Area() {
			window = area
		}
		if n.Scrollable && upright(n) && area.Area() > best.Area() {
			if area = o.reachable(n, area); area.Area() > best.Area() && area.Height() >= free.Height()/12 {
				best = area
			}
		}
	}
	switch {
	case !best.Empty():
		return best
	case !window.Empty():
		return window
	}
	return free
}

// uncovered is the screen above the keyboard, on which a swipe would type.
func (s State) uncovered() screen.Rect {
	area := screen.Rect{Right: s.Size.Width, Bottom: s.Size.Height}
	if s.Keyboard {
		area.Bottom /= 2
	}
	for _, cover := range s.Covers {
		if cover.Keyboard && cover.Bounds.Top > s.Size.Height/4 {
			area.Bottom = cover.Bounds.Top
		}
	}
	return area
}

// upright tells a list from a pager, a row of cards or a drop-down, which scroll too.
func upright(n *screen.Node) bool {
	if kind := n.Kind(); strings.Contains(kind, "Horizontal") || strings.Contains(kind, "Pager") || kind == "Spinner" {
		return false
	}
	shown := slices.DeleteFunc(slices.Clone(n.Children), func(c *screen.Node) bool { return c.Visible().Empty() })
	if len(shown) < 2 {
		return true
	}
	first, last := shown[0].Bounds, shown[len(shown)-1].Bounds
	sideBySide := first.Right <= last.Left || last.Right <= first.Left
	return !sideBySide || slices.ContainsFunc(shown, func(c *screen.Node) bool {
		return c.Bounds.Top >= first.Bottom || c.Bounds.Bottom <= first.Top
	})
}

// reachable is the longest stretch down the middle of a list that no sheet, bar or window covers.
func (o *Observation) reachable(list *screen.Node, area screen.Rect) (longest screen.Rect) {
	const bands = 24
	top := area.Top
	for i := range bands {
		band := area
		band.Top, band.Bottom = area.Top+area.Height()*i/bands, area.Top+area.Height()*(i+1)/bands
		if !o.touches(list, band.Center()) {
			top = band.Bottom
		} else if band.Top = top; band.Height() > longest.Height() {
			longest = band
		}
	}
	return longest
}

func (o *Observation) touches(list *screen.Node, at screen.Point) bool {
	if slices.ContainsFunc(o.State.Covers, func(c Cover) bool { return c.Bounds.Contains(at) }) {
		return false
	}
	for n := range o.Tree.Under(at) {
		if n.Scrollable || n.Tappable() {
			return n == list || slices.Contains(slices.Collect(n.Ancestors()), list)
		}
	}
	return false
}
