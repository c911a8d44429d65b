package screen

const (
	systemUI = "com.android.systemui"
	// inputArea is in the window of every keyboard; Android's own layout supplies it.
	inputArea = "android:id/inputArea"
)

// WithoutChrome takes a tree of every window, topmost first, and leaves out the
// keyboard and the system's bars, as a stock dump does. Their keys and icons
// would crowd out the app's own controls. It takes over t's nodes.
func (t *Tree) WithoutChrome() *Tree {
	kept, whole := &Tree{Rotation: t.Rotation}, t.Bounds()
	for i, root := range t.Roots {
		if root.drawingOrder = len(t.Roots) - i; !root.isKeyboard() && !root.isBarOf(whole) {
			kept.Roots = append(kept.Roots, root)
		}
	}
	order := 0
	for n := range kept.All() {
		n.Order = order
		order++
	}
	return kept
}

func (n *Node) isKeyboard() bool {
	for part := range n.All() {
		if part.ResourceID == inputArea {
			return true
		}
	}
	return false
}

// isBarOf reports whether n is a thin strip of the system's along a whole edge.
func (n *Node) isBarOf(display Rect) bool {
	const thin = 8
	b := n.Bounds
	return n.Package == systemUI &&
		(b.Width() == display.Width() && b.Height() < display.Height()/thin || b.Height() == display.Height() && b.Width() < display.Width()/thin)
}
