package screen

import (
	"cmp"
	"iter"
	"slices"
)

// At returns the topmost node at p, or nil.
func (t *Tree) At(p Point) *Node {
	for n := range t.Under(p) {
		return n
	}
	return nil
}

// Hit returns the control that a tap at p activates, or nil.
//
// As on Android, a touch falls through views that do not take it, and stops
// at the first that does, even a disabled one. It does not fall through a
// scrolling view that is known to be drawn on top.
func (t *Tree) Hit(p Point) *Node {
	for n := range t.Under(p) {
		if n.Tappable() || n.Scrollable && n.drawingOrder > 0 {
			return n.Control()
		}
	}
	return nil
}

// Under yields the visible nodes at p in the order in which Android offers
// them a touch: the top window only, children before their parent, and the
// last drawn first.
//
// Only recent dumps give the drawing order, and none does inside a web page.
// Without it, later siblings are taken to lie on top.
func (t *Tree) Under(p Point) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		var top *Node
		for _, root := range t.roots() {
			if root.Visible().Contains(p) && (top == nil || root.above(top)) {
				top = root
			}
		}
		if top != nil {
			top.walkUnder(p, t.index, yield)
		}
	}
}

// above orders windows. Where the dump gives no layers, a small window such
// as the status bar lies above a large one.
func (n *Node) above(other *Node) bool {
	return cmp.Or(cmp.Compare(n.drawingOrder, other.drawingOrder), cmp.Compare(other.Bounds.Area(), n.Bounds.Area())) >= 0
}

// walkUnder looks inside n even when p is outside it, because the children of
// web and Compose nodes overflow their parents.
func (n *Node) walkUnder(p Point, x *index, yield func(*Node) bool) bool {
	inside := n.Bounds.Contains(p)
	if n.Scrollable && !inside {
		return true
	}
	return n.walkChildrenUnder(p, x, yield) && (!inside || n.hidden || yield(n))
}

func (n *Node) walkChildrenUnder(p Point, x *index, yield func(*Node) bool) bool {
	if x != nil {
		return x.stacks[n].walkUnder(p, x, yield)
	}
	for _, c := range slices.Backward(n.inDrawingOrder()) {
		if !c.walkUnder(p, x, yield) {
			return false
		}
	}
	return true
}

func (n *Node) inDrawingOrder() []*Node {
	byOrder := func(a, b *Node) int { return cmp.Compare(a.drawingOrder, b.drawingOrder) }
	if slices.IsSortedFunc(n.Children, byOrder) {
		return n.Children
	}
	return slices.SortedStableFunc(slices.Values(n.Children), byOrder)
}

// Aim returns where to tap for n: its centre or, if another control takes a
// tap there, some other part of it. It reports false, along with the centre,
// when n is out of sight or other controls cover all of it.
func (t *Tree) Aim(n *Node) (Point, bool) {
	r, control := n.Visible(), n.Control()
	if r.Empty() {
		return n.Bounds.Center(), false
	}
	sixteenths := [...]int{8, 4, 12, 1, 15}
	for _, y := range sixteenths {
		for _, x := range sixteenths {
			p := Point{r.Left + r.Width()*x/16, r.Top + r.Height()*y/16}
			if t.Hit(p) == control {
				return p, true
			}
		}
	}
	return r.Center(), false
}
