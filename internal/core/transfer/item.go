package transfer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

	cut    bool    // its row has partly scrolled out of sight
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
		it.place()
		it.stem = strings.Join(strings.FieldsFunc(it.title, func(r rune) bool { return r == ' ' || unicode.IsNumber(r) }), " ")
		it.kind = n.Kind() + "#" + it.id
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

// place notes the item's row. One that has lost its top may have lost its
// title, and its second line must not pass for that.
func (it *item) place() {
	row := it.node.Row()
	if row == nil {
		return
	}
	list, rowTitle := row.Parent, title(row)
	if rows := list.Children; list.Scrollable && len(rows) > 1 {
		top := row == rows[0] && row.Bounds.Top <= list.Bounds.Top && lostViews(row, rows[1])
		it.cut = top || row == rows[len(rows)-1] && row.Bounds.Bottom >= list.Bounds.Bottom && lostViews(row, rows[len(rows)-2])
		if top && len(rows) > 2 && size(rows[1]) == size(rows[2]) && row.ResourceID == rows[1].ResourceID {
			rowTitle = ""
		}
	}
	if row == it.node {
		it.title = rowTitle
	} else {
		it.row = rowTitle
	}
}

// lostViews compares a row with its neighbour, since a dump leaves out views that are out of sight.
func lostViews(row, neighbour *screen.Node) bool {
	return row.Bounds.Height() < neighbour.Bounds.Height() && size(row) < size(neighbour)
}

func size(n *screen.Node) int { return len(slices.Collect(n.All())) }

// title leaves out what a field holds and a row's summary, which differ between
// phones, and the initial that stands for a contact's picture.
func title(n *screen.Node) string {
	initial := ""
	for part := range n.Parts() {
		label := cmp.Or(part.Text, part.Description)
		if part.Editable() || part.Password {
			label = cmp.Or(part.Hint, part.Description)
		}
		words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
		label = cmp.Or(strings.Join(words, " "), strings.TrimSpace(label))
		if utf8.RuneCountInString(label) > 1 {
			return label
		}
		initial = cmp.Or(initial, label)
	}
	return initial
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
