package explore

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

var pathSeed = maphash.MakeSeed()

// path names a place in a tree, and stays the same from one reading to the next.
type path uint64

// entry is a node as the outline lists it.
type entry struct {
	*screen.Node
	id     string
	path   path
	listed bool
	above  *entry // its nearest listed ancestor
	depth  int
	below  int // how many listed entries it holds
}

// outline is a UI tree as a list: folded, or narrowed to what a search or a selector finds.
type outline struct {
	widget.List[*entry]
	tree    *screen.Tree
	entries []entry // by [screen.Node.Order]
	all     bool    // it lists the nodes that only lay others out
	folded  map[path]bool

	searchable []widget.Choice // as entries
	query      query
	badQuery   error
}

// query narrows an outline. The zero query does not.
type query struct {
	text     string
	selector bool
}

func (o *outline) start(onSelect func(*entry)) {
	o.ID, o.Row, o.OnSelect = func(e *entry) string { return e.id }, o.drawRow, onSelect
	o.folded = map[path]bool{}
}

// node is the selected one, or nil.
func (o *outline) node() *screen.Node {
	if e, ok := o.Selected(); ok {
		return e.Node
	}
	return nil
}

// load turns to another tree, and reports whether the selection was found on it.
func (o *outline) load(tree *screen.Tree) (kept bool) {
	old, _ := o.Selected()
	o.tree, o.entries, o.searchable = tree, nil, nil
	for n := range tree.All() {
		type step struct {
			parent         path
			index          int
			class, id, app string
		}
		place := step{0, n.Index, n.Class, n.ResourceID, n.Package}
		if n.Parent != nil {
			place.parent = o.entries[n.Parent.Order].path
		}
		o.entries = append(o.entries, entry{Node: n, id: strconv.Itoa(n.Order), path: path(maphash.Comparable(pathSeed, place))})
		o.searchable = append(o.searchable, widget.Choice{Label: cmp.Or(ownWords(n), n.ID()), Detail: n.Kind(), Keywords: n.ID() + page.When(n.ID() != "", " #"+n.ID()) + " " + n.Description})
	}
	o.arrange()
	if same := o.refind(old); same != nil && o.Select(same.id) {
		return true
	}
	first := slices.IndexFunc(o.Items(), func(e *entry) bool { return o.narrowed() || e.Focused && e.Editable() })
	if first < 0 {
		first = slices.IndexFunc(o.Items(), func(e *entry) bool { return e.Tappable() && !e.Visible().Empty() })
	}
	o.Move(max(0, first) - o.Index())
	return false
}

func (o *outline) refind(old *entry) *entry {
	if old == nil || o.tree == nil {
		return nil
	}
	if n, err := o.tree.Refind(old.Node, 0); err == nil {
		return &o.entries[n.Order]
	}
	// A switch that was flipped is no longer the same control, but is still where the person was.
	if i := slices.IndexFunc(o.entries, func(e entry) bool { return e.path == old.path && e.Bounds == old.Bounds }); i >= 0 {
		return &o.entries[i]
	}
	return nil
}

// matters reports whether a node is more than layout.
func matters(n *screen.Node) bool {
	acts := n.Tappable() || n.Scrollable || n.Checkable || n.Editable()
	return n.Parent == nil || !n.Visible().Empty() && (acts || ownWords(n) != "" || len(n.Children) == 0 && n.ResourceID != "")
}

func ownWords(n *screen.Node) string {
	if n.Password {
		return "••••"
	}
	return cmp.Or(n.Text, n.Description, n.Hint)
}

// arrange works out who is listed under whom.
func (o *outline) arrange() {
	for i := range o.entries {
		e := &o.entries[i]
		e.listed, e.above, e.depth, e.below = o.all || matters(e.Node), nil, 0, 0
		if e.Parent != nil {
			e.above = &o.entries[e.Parent.Order]
			if !e.above.listed {
				e.above = e.above.above
			}
			e.depth = e.above.depth + 1
		}
	}
	for i := len(o.entries) - 1; i >= 0; i-- {
		if e := &o.entries[i]; e.listed && e.above != nil {
			e.above.below += e.below + 1
		}
	}
	o.relist()
}

func (o *outline) narrowed() bool { return strings.TrimSpace(o.query.text) != "" }

func (o *outline) relist() {
	var rows []*entry
	o.badQuery = nil
	switch {
	case !o.narrowed():
		rows = o.unfolded()
	case o.query.selector:
		rows, o.badQuery = o.matching()
	default:
		rows = o.search()
	}
	o.Set(rows)
}

func (o *outline) unfolded() (rows []*entry) {
	var fold *entry
	for i := range o.entries {
		e := &o.entries[i]
		if !e.listed || fold != nil && e.depth > fold.depth {
			continue
		}
		rows, fold = append(rows, e), nil
		if o.folded[e.path] {
			fold = e
		}
	}
	return rows
}

func (o *outline) matching() (rows []*entry, err error) {
	selector, err := screen.ParseSelector(o.query.text)
	if err != nil {
		return nil, err
	}
	for _, n := range o.tree.FindAll(selector) {
		rows = append(rows, &o.entries[n.Order])
	}
	return rows, nil
}

// search goes through every node, listed or not.
func (o *outline) search() (rows []*entry) {
	for _, i := range widget.Search(strings.TrimSpace(o.query.text), o.searchable) {
		rows = append(rows, &o.entries[i])
	}
	return rows
}

// narrow lists what a query finds, from its best match. Without one, the selection stays.
func (o *outline) narrow(q query) {
	was := o.node()
	o.query = q
	o.relist()
	if o.narrowed() {
		o.Move(-o.Index())
	} else if was != nil {
		o.reveal(was)
	}
}

// reveal selects a node, whatever hides it.
func (o *outline) reveal(n *screen.Node) {
	e := &o.entries[n.Order]
	if o.Select(e.id) {
		return
	}
	for above := range n.Ancestors() {
		delete(o.folded, o.entries[above.Order].path)
	}
	o.query, o.all = query{}, o.all || !e.listed
	o.arrange()
	o.Select(e.id)
}

// at returns the smallest listed node at a point, unless that is only a part of a small control.
func (o *outline) at(p screen.Point, control *screen.Node) *screen.Node {
	if control != nil && o.entries[control.Order].listed && control != o.node() {
		return control
	}
	var smallest *screen.Node
	for n := range o.tree.Under(p) {
		if o.entries[n.Order].listed && (smallest == nil || n.Visible().Area() < smallest.Visible().Area()) {
			smallest = n
		}
	}
	return smallest
}

func (o *outline) toggleAll() {
	e, ok := o.Selected()
	o.all = !o.all
	o.arrange()
	if ok && !o.Select(e.id) && e.above != nil {
		o.Select(e.above.id)
	}
}

func (o *outline) foldable(e *entry) bool { return e != nil && e.below > 0 && !o.narrowed() }

func (o *outline) toggleFold() {
	if e, _ := o.Selected(); o.foldable(e) {
		o.folded[e.path] = !o.folded[e.path]
		o.relist()
	}
}

// close folds the selection, or else goes to its parent.
func (o *outline) close() {
	switch e, ok := o.Selected(); {
	case o.foldable(e) && !o.folded[e.path]:
		o.toggleFold()
	case ok && e.above != nil:
		o.reveal(e.above.Node)
	}
}

// open unfolds the selection, or else goes to its first child.
func (o *outline) open() {
	switch e, _ := o.Selected(); {
	case !o.foldable(e):
	case o.folded[e.path]:
		o.toggleFold()
	default:
		o.Move(1)
	}
}
