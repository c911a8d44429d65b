package view

import (
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// IsScroller includes a list that is too short to scroll just now.
func IsScroller(n *screen.Node) bool {
	return n.Scrollable || IsList(n) || Is(n, "ScrollView", "WebView")
}

// Scroller returns the nearest list or scrolling view around n, or nil.
func Scroller(n *screen.Node) *screen.Node {
	for a := range n.Ancestors() {
		if IsScroller(a) {
			return a
		}
	}
	return nil
}

// InList reports whether n's [Scroller] is a list of items, rather than a page.
func InList(n *screen.Node) bool {
	scroller := Scroller(n)
	return scroller != nil && IsList(scroller)
}

// IsSideways reports whether n is a pager, or a strip that scrolls to the side.
func IsSideways(n *screen.Node) bool {
	if kind := n.Kind(); strings.Contains(kind, "Pager") || strings.Contains(kind, "Paged") || kind == "HorizontalScrollView" {
		return true
	}
	if !n.Scrollable || len(n.Children) < 2 {
		return false
	}
	first, last := n.Children[0].Bounds, n.Children[len(n.Children)-1].Bounds
	return SameLine(first, last) && (first.Right <= last.Left || last.Right <= first.Left)
}

// Scrolls reports whether n or a view around it can scroll just now, in any direction.
func Scrolls(n *screen.Node) bool {
	return Within(n, func(a *screen.Node) bool { return a.Scrollable })
}

// ScrollsUpright reports whether n or a view around it is made for scrolling up and down.
func ScrollsUpright(n *screen.Node) bool {
	return Within(n, func(a *screen.Node) bool { return IsScroller(a) && !IsSideways(a) })
}

// YieldsToScroll reports whether a view around n takes a vertical swipe away from it. A pager does not.
func YieldsToScroll(n *screen.Node) bool {
	return Within(n, func(a *screen.Node) bool { return a.Scrollable && !IsSideways(a) })
}

// IsWideRow reports whether n has the shape of a list's row or a slider's track.
func IsWideRow(n *screen.Node) bool {
	wide := 3*n.Bounds.Width() >= 2*Window(n).Bounds.Width()
	return wide && (n.Row() == n || n.Tappable() && !IsLarge(n)) && (n.Parent == nil || !IsSideways(n.Parent))
}
