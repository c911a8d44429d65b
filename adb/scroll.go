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
	if app := o.clip.app; app != (screen.Size{}) { // a swipe from the navigation bar leaves the app
		free = free.Intersect(screen.Rect{Right: app.Width, Bottom: app.Height})
	}
	var window, best screen.Rect
	var chosen *screen.Node
	for n := range o.Tree.All() {
		if n.Package != o.State.App && slices.Contains(o.State.Beside, n.Package) {
			continue
		}
		area := n.Visible().Intersect(free)
		if n.Parent == nil && area.Area() > window.Area() {
			window = area
		}
		if !n.Scrollable || !upright(n) {
			continue
		}
		area = o.reachable(n, area)
		if area.Height() >= free.Height()/12 && (area.Area() > best.Area() || docked(n, chosen)) {
			best, chosen = area, n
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

// docked reports whether a list fills the bottom of a page that claims to scroll
// too, as one with a folding header or a sheet does. Above the list may lie a map.
func docked(list, page *screen.Node) bool {
	if page == nil || !strings.HasSuffix(page.Kind(), "ScrollView") || !slices.Contains(slices.Collect(list.Ancestors()), page) {
		return false
	}
	inner, outer := list.Visible(), page.Visible()
	return len(list.Children) > 1 && inner.Width() > outer.Width()*3/4 && outer.Bottom-inner.Bottom < outer.Height()/20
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
	if len(shown) < 2 { // ViewPager2 turns its pages with a list of its own
		return n.Parent == nil || !strings.Contains(n.Parent.Kind(), "Pager") || n.Kind() != "RecyclerView"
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
			continue
		}
		band.Top = top
		if band.Height() > longest.Height() {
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
