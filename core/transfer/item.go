package transfer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

// item is a control or a label, with what identifies it.
type item struct {
	node  *screen.Node
	id    string
	title string // the first label, in lower case and without punctuation
	stem  string // the title without its numbers
	row   string // the title of the row that it is a part of
	kind  string // class and id
	path  string // kind, and those of its ancestors
	shape string // the classes inside it

	across float64 // where its centre lies, from 0 at the left edge of the screen to 1 at the right

	partner    *item
	confidence float64
}

func isLabel(n *screen.Node) bool {
	return !n.Tappable() && !n.Password && n.Text+n.Description != "" && !n.Visible().Empty()
}

// items lists a screen's visible controls, or else its labels.
func items(tree *screen.Tree, controls bool) []*item {
	var all []*item
	width := float64(max(1, tree.Bounds().Right))
	for n := range tree.All() {
		if controls && (!n.Tappable() || n.Visible().Empty()) || !controls && !isLabel(n) {
			continue
		}
		it := &item{node: n, id: n.LastingID(), title: title(n), across: float64(n.Bounds.Center().X) / width}
		it.stem = strings.Join(strings.FieldsFunc(it.title, func(r rune) bool { return r == ' ' || unicode.IsNumber(r) }), " ")
		it.kind = n.Kind() + "#" + it.id
		if row := n.Row(); row != nil && row != n {
			it.row = title(row)
		}
		path := []string{it.kind}
		for a := range n.Ancestors() {
			path = append(path, a.Kind(), a.LastingID())
		}
		var shape []string
		for part := range n.Parts() {
			shape = append(shape, part.Kind())
		}
		it.path, it.shape = strings.Join(path, "/"), strings.Join(shape, " ")
		all = append(all, it)
	}
	return all
}

// title leaves out what a field holds and a row's summary: they differ between phones.
func title(n *screen.Node) string {
	for part := range n.Parts() {
		label := cmp.Or(part.Text, part.Description)
		if part.Editable() || part.Password {
			label = cmp.Or(part.Hint, part.Description)
		}
		words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
		if label = cmp.Or(strings.Join(words, " "), strings.TrimSpace(label)); label != "" {
			return label
		}
	}
	return ""
}

func (it *item) inList() bool { return it.node.Row() != nil }

// showsWords reports whether the title is written on the screen and fixed.
// Descriptions are reworded between releases, and numbers come and go.
func (it *item) showsWords() bool {
	return it.title == it.stem && !it.node.Editable() && it.title != "" &&
		slices.ContainsFunc(slices.Collect(it.node.Parts()), func(n *screen.Node) bool { return n.Text != "" })
}

// extends reports whether one title is the other with words added.
func (it *item) extends(other *item) bool {
	a, b := " "+it.stem+" ", " "+other.stem+" "
	return it.stem != "" && other.stem != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

func groupBy(items []*item, key func(*item) string) map[string][]*item {
	groups := map[string][]*item{}
	for _, it := range items {
		if k := key(it); k != "" {
			groups[k] = append(groups[k], it)
		}
	}
	return groups
}
