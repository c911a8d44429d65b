package screen

import (
	"encoding/xml"
	"slices"
)

// window is what a dump of every window says of one.
type window struct {
	listed                       bool
	application, active, focused bool
}

// readWindow reads uiautomator's window element, whose attributes the helper
// puts on the window's root view instead, behind a prefix.
func readWindow(e xml.StartElement, prefix string) (w window) {
	for _, a := range e.Attr {
		switch a.Name.Local {
		case prefix + "type":
			w.listed, w.application = true, a.Value == "TYPE_APPLICATION" || a.Value == "1"
		case prefix + "active":
			w.active = a.Value == "true"
		case prefix + "focused":
			w.focused = a.Value == "true"
		}
	}
	return w
}

// Front reduces a dump of every window to the one that takes keys, with its
// app's popups above it. The keyboard, the bars, overlays and other apps are
// left out, and so are views that cannot be seen, as in a plain dump. It takes
// over t's nodes, and is nil if no window is in front.
func (t *Tree) Front() *Tree {
	front := t.frontRoot()
	if front == nil {
		return nil
	}
	kept := &Tree{Rotation: t.Rotation}
	for _, root := range t.Roots {
		popup := root.window.application && root.Package == front.Package && root.drawingOrder > front.drawingOrder
		// uiautomator writes a child window twice: by itself, and inside its parent.
		again := slices.ContainsFunc(kept.Roots, func(r *Node) bool { return r.drawingOrder == root.drawingOrder })
		if !root.window.listed || (root == front || popup) && !again {
			kept.Roots = append(kept.Roots, root)
		}
	}
	order := 0
	for n := range kept.All() {
		n.Children = slices.DeleteFunc(n.Children, func(c *Node) bool { return c.hidden })
		n.Order = order
		order++
	}
	return kept
}

// frontRoot prefers the focus, since the active window can be one that is only being touched.
func (t *Tree) frontRoot() *Node {
	for _, is := range []func(*Node) bool{
		func(n *Node) bool { return n.window.focused },
		func(n *Node) bool { return n.window.active },
		func(n *Node) bool { return !n.window.listed },
	} {
		if i := slices.IndexFunc(t.roots(), is); i >= 0 {
			return t.Roots[i]
		}
	}
	return nil
}
