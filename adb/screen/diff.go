package screen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ChangeKind says what happened to a piece of text.
type ChangeKind string

// The kinds of [Change].
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
)

// Change is one difference between two screens.
type Change struct {
	Kind    ChangeKind `json:"kind"`
	Before  string     `json:"before,omitempty"`
	After   string     `json:"after,omitempty"`
	Bounds  Rect       `json:"bounds"` // on the later screen, unless removed
	Package string     `json:"package,omitempty"`
	Tick    bool       `json:"tick,omitempty"` // only time passed: a clock, or "2 min ago"
	// View tells the view from every other on its screen, wherever it is drawn. Neither it nor Node is stored.
	View string `json:"-"`
	// Node is the view: on the later screen, unless removed.
	Node *Node `json:"-"`
}

func (n *Node) change(kind ChangeKind, before, after string) Change {
	view := cmp.Or(n.ID(), n.Kind())
	for a := n; a.Parent != nil; a = a.Parent {
		view = strconv.Itoa(a.Index) + "/" + view
	}
	return Change{Kind: kind, Before: before, After: after, Bounds: n.Visible(), Package: n.Package, View: view, Node: n}
}

// Diff returns the visible words, switches and selections that differ between
// two trees that were read that long apart, in reading order. Text that only
// moved on the screen is not a change, but text that changed places with other text is.
func Diff(before, after *Tree, elapsed time.Duration) []Change {
	a, b := before.readings(), after.readings()
	for len(a) > 0 && len(b) > 0 && a[0].says == b[0].says {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].says == b[len(b)-1].says {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	var changes []Change
	var i, j int
	for _, kept := range commonReadings(a, b) {
		changes = append(changes, pairUp(a[i:kept[0]], b[j:kept[1]], elapsed)...)
		i, j = kept[0]+1, kept[1]+1
	}
	return append(changes, pairUp(a[i:], b[j:], elapsed)...)
}

type reading struct {
	node *Node
	says string
}

func (t *Tree) readings() []reading {
	var readings []reading
	for n := range t.All() {
		says := n.words()
		if n.Checked {
			says = strings.TrimSpace(says + " [checked]")
		} else if n.Checkable {
			says = strings.TrimSpace(says + " [unchecked]")
		}
		if n.Selected && (n.Parent == nil || !n.Parent.Selected) { // a view passes its selection on to its parts
			says = cmp.Or(says, n.Label(), "item "+strconv.Itoa(n.Index+1)) + " [selected]"
		}
		if says != "" && !n.Visible().Empty() {
			readings = append(readings, reading{n, says})
		}
	}
	return readings
}

// words returns the text and, where it adds something, the description.
func (n *Node) words() string {
	label, description := n.ownLabel(), oneLine(n.Description)
	if strings.Contains(label, description) {
		return label
	}
	return label + " (" + description + ")"
}

// commonReadings returns the positions of a longest common subsequence. For
// screens too different to be worth aligning it returns none.
func commonReadings(a, b []reading) [][2]int {
	const maxCells = 4 << 20
	width := len(b) + 1
	if (len(a)+1)*width > maxCells {
		return nil
	}
	longest := make([]uint16, (len(a)+1)*width)
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			if at := i*width + j; a[i].says == b[j].says {
				longest[at] = longest[at+width+1] + 1
			} else {
				longest[at] = max(longest[at+width], longest[at+1])
			}
		}
	}
	var common [][2]int
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i].says == b[j].says:
			common = append(common, [2]int{i, j})
			i, j = i+1, j+1
		case longest[at+width] >= longest[at+1]:
			i++
		default:
			j++
		}
	}
	return common
}

// pairUp reports a stretch that was replaced. Text that went and came in
// views of one kind is a change; the rest was removed or added.
func pairUp(gone, come []reading, elapsed time.Duration) []Change {
	waiting := map[traits][]reading{}
	for _, r := range gone {
		waiting[r.node.traits()] = append(waiting[r.node.traits()], r)
	}
	var removed, arrived []Change
	paired := map[*Node]bool{}
	for _, r := range come {
		c := r.node.change(Added, "", r.says)
		if queue := waiting[r.node.traits()]; len(queue) > 0 {
			waiting[r.node.traits()], paired[queue[0].node] = queue[1:], true
			c.Kind, c.Before, c.Tick = Changed, queue[0].says, r.node.ticked(queue[0].says, r.says, elapsed)
		}
		if c.Before != c.After {
			arrived = append(arrived, c)
		}
	}
	for _, r := range gone {
		if !paired[r.node] {
			removed = append(removed, r.node.change(Removed, r.says, ""))
		}
	}
	return append(removed, arrived...)
}
