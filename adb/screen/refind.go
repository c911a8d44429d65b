package screen

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Refind returns the control that old, a node of a tree that was read that long before, has become.
//
// It must be of the same kind, say the same and be switched the same way, in
// a row that says the same. It may have moved, unless only its place tells it
// from its twins. Clocks may have ticked, and a field may hold other text.
// In any doubt the error is [ErrNotFound].
func (t *Tree) Refind(old *Node, elapsed time.Duration) (*Node, error) {
	if old == nil {
		return nil, fmt.Errorf("the element is %w", ErrNotFound)
	}
	earlier := &Tree{Roots: []*Node{old.root()}}
	twins, candidates := earlier.lookalikes(old), t.lookalikes(old)
	row := old.Row()

	// Compare ever more of the surroundings: the whole row, then as much as
	// sets old apart from its twins.
	for scope, up := old, 0; ; up++ {
		if scope == row {
			row = nil
		}
		twins = sameSurroundings(twins, scope, up, sameButForTimes)
		candidates = sameSurroundings(candidates, scope, up, sameButForTimes)
		if row == nil && (len(twins) <= 1 || scope.Parent == nil || slices.ContainsFunc(twins, sharesScope(old, scope, up))) {
			candidates = sameSurroundings(candidates, scope, up, func(n *Node, before, after string) bool { return n.ticked(before, after, elapsed) })
			break
		}
		scope = scope.Parent
	}
	if len(twins) > 1 || len(candidates) > 1 {
		candidates = inPlace(old, twins, candidates)
	}
	if len(candidates) != 1 {
		return nil, fmt.Errorf("%s has changed or is %w", old.summary(shorten(old.Label())), ErrNotFound)
	}
	return candidates[0], nil
}

// lookalikes returns the nodes of the same kind as old, and as visible.
func (t *Tree) lookalikes(old *Node) []*Node {
	var found []*Node
	hidden, words, mates := old.Visible().Empty(), wording(old, true), lineMates(old)
	for n := range t.All() {
		if n.traits() == old.traits() && n.Visible().Empty() == hidden &&
			sameWording(words, wording(n, true), sameButForTimes) && sameWording(mates, lineMates(n), sameButForTimes) {
			found = append(found, n)
		}
	}
	return found
}

// traits are what does not change while a view stays the same control.
type traits struct {
	id, class, app                             string
	clickable, checkable, scrollable, password bool
}

func (n *Node) traits() traits {
	return traits{n.ResourceID, n.Class, n.Package, n.Clickable, n.Checkable, n.Scrollable, n.Password}
}

func sharesScope(old, scope *Node, up int) func(*Node) bool {
	return func(twin *Node) bool { return twin != old && twin.ancestor(up) == scope }
}

// sameSurroundings keeps the nodes whose ancestor, that many levels up, says what scope says.
func sameSurroundings(nodes []*Node, scope *Node, up int, same sameWords) []*Node {
	want := wording(scope, up == 0)
	verdicts := map[*Node]bool{nil: false, scope: true}
	return slices.DeleteFunc(nodes, func(n *Node) bool {
		a := n.ancestor(up)
		if _, known := verdicts[a]; !known {
			verdicts[a] = sameWording(want, wording(a, up == 0), same)
		}
		return !verdicts[a]
	})
}

// inPlace picks among controls that nothing else tells apart. If one has come,
// gone or moved, any of them could be the one that was meant.
func inPlace(old *Node, twins, candidates []*Node) []*Node {
	if !slices.EqualFunc(twins, candidates, func(a, b *Node) bool { return a.Bounds == b.Bounds }) {
		return nil
	}
	// Times that seem to have ticked may be rows that changed places.
	was := wording(cmp.Or(old.Row(), old), true)
	unchanged := func(n *Node) bool {
		return sameWording(was, wording(cmp.Or(n.Row(), n), true), func(_ *Node, a, b string) bool { return a == b })
	}
	i := slices.Index(twins, old)
	if !unchanged(candidates[i]) && slices.ContainsFunc(candidates, unchanged) {
		return nil
	}
	return candidates[i : i+1]
}

func (n *Node) ancestor(up int) *Node {
	for ; up > 0 && n != nil; up-- {
		n = n.Parent
	}
	return n
}

// wording returns the nodes that say what n is. As a target, a scrolling view
// is the same whatever it shows.
func wording(n *Node, target bool) []*Node {
	if target && (n.Scrollable || n.isList()) {
		return nil
	}
	var nodes []*Node
	for inner := range n.All() {
		if inner.Checkable || inner.identity() != "" {
			nodes = append(nodes, inner)
		}
	}
	return nodes
}

// lineMates returns the wording of a row that has no node of its own, as in a
// Compose list, where a name and its button are both children of the list.
func lineMates(n *Node) []*Node {
	if n.Parent == nil || !n.Parent.isList() {
		return nil
	}
	var nodes []*Node
	for _, sibling := range n.Parent.Children {
		if !sibling.Tappable() && sibling.Bounds.level(n.Bounds) {
			nodes = append(nodes, wording(sibling, true)...)
		}
	}
	return nodes
}

// identity is what a node says of itself. What a field holds is not that.
func (n *Node) identity() string {
	if n.Editable() {
		return oneLine(n.Description + " " + n.Hint)
	}
	return n.words()
}

type sameWords func(n *Node, before, after string) bool

func sameButForTimes(_ *Node, before, after string) bool {
	return before == after || withoutTimes(before) == withoutTimes(after)
}

func sameWording(before, after []*Node, same sameWords) bool {
	return slices.EqualFunc(before, after, func(a, b *Node) bool {
		return a.Checked == b.Checked && a.Selected == b.Selected && same(b, a.identity(), b.identity())
	})
}
