// Package screen reads what a phone shows: its UI tree and its picture.
//
// It parses dumps, finds nodes by [Selector] or by point, lists a screen for
// an agent, and recognises a control again in a later tree. It never talks to
// a phone. A parsed [Tree] is not changed afterwards, and is safe to share.
package screen

import (
	"iter"
	"slices"
)

// Tree is the UI of a screen. A nil Tree has no nodes.
type Tree struct {
	Roots    []*Node // one for each window
	Rotation int     // quarter turns, 0 to 3

	translate func(words string) []string
	index     *index
}

// All yields every node in the dump's order, parents before children.
func (t *Tree) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, root := range t.roots() {
			if !root.walk(yield, false) {
				return
			}
		}
	}
}

func (t *Tree) roots() []*Node {
	if t == nil {
		return nil
	}
	return t.Roots
}

// Node returns the node with that [Node.Order], or nil.
func (t *Tree) Node(order int) *Node {
	for n := range t.All() {
		if n.Order == order {
			return n
		}
	}
	return nil
}

// Package names the app on the screen: the owner of the largest window.
func (t *Tree) Package() string {
	var largest *Node
	for _, root := range t.roots() {
		if largest == nil || root.Bounds.Area() > largest.Bounds.Area() {
			largest = root
		}
	}
	if largest == nil {
		return ""
	}
	return largest.Package
}

// Bounds covers all the windows. It can be less than the screen: the dump of
// a dialog holds only the dialog.
func (t *Tree) Bounds() Rect {
	var r Rect
	for _, root := range t.roots() {
		r = r.union(root.Bounds)
	}
	return r
}

// Focused returns the node that keys go to, or nil. Where several claim the
// focus, as a web view and a field in or beside it do, it is the last text
// field, or else the last.
func (t *Tree) Focused() *Node {
	var focused *Node
	for n := range t.All() {
		if n.Focused && (focused == nil || n.Editable() || !focused.Editable()) {
			focused = n
		}
	}
	return focused
}

// Redacted returns a copy without the text of password fields.
func (t *Tree) Redacted() *Tree {
	if t == nil {
		return nil
	}
	return &Tree{Roots: redacted(t.Roots, nil), Rotation: t.Rotation}
}

func redacted(nodes []*Node, parent *Node) []*Node {
	copies := slices.Clone(nodes)
	for i, n := range nodes {
		c := *n
		c.Text, c.Parent = n.shownText(), parent
		c.Children = redacted(n.Children, &c)
		copies[i] = &c
	}
	return copies
}
