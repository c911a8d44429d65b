package screen

import (
	"cmp"
	"index/suffixarray"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// index spares a tree from visiting every node for each question.
type index struct {
	words  *suffixarray.Index // of all the nodes' words, folded
	starts []int              // where each of nodes begins in words
	nodes  []*Node
	byID   map[string][]*Node
	stacks map[*Node]*stack
	found  map[string][]*Node
}

// Indexed returns a tree of the same nodes for asking about every one of them:
// [Tree.Under], [Tree.FindAll] and what builds on them no longer take time in
// proportion to the whole tree. It is not safe for concurrent use, and what
// FindAll returns must not be changed.
func (t *Tree) Indexed() *Tree {
	if t == nil {
		return nil
	}
	x := &index{byID: map[string][]*Node{}, stacks: map[*Node]*stack{}, found: map[string][]*Node{}}
	var words []byte
	for n := range t.All() {
		x.nodes, x.starts = append(x.nodes, n), append(x.starts, len(words))
		x.byID[n.ID()] = append(x.byID[n.ID()], n)
		texts := []string{n.shownText(), n.Description}
		if n.Hint != "" || n.Tappable() {
			texts = append(texts, n.Label())
		}
		words = append(words, foldCase(Plain(strings.Join(texts, " ")))+"\n"...)
	}
	for _, root := range t.Roots {
		x.stackUnder(root)
	}
	x.words = suffixarray.New(words)
	indexed := *t
	indexed.index = x
	return &indexed
}

// foldCase maps the letters that [strings.EqualFold] takes as equal to one of them.
func foldCase(s string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, s)
}

// stack is a run of siblings in drawing order, halved until one is left.
type stack struct {
	extent       Rect // of all that they hold
	only         *Node
	below, above *stack
}

// stackUnder indexes the children of n and of all that it holds.
func (x *index) stackUnder(n *Node) *stack {
	s := &stack{extent: n.Bounds, only: n}
	if len(n.Children) > 0 {
		x.stacks[n] = x.stackOf(n.inDrawingOrder())
		s.extent = s.extent.union(x.stacks[n].extent)
	}
	return s
}

func (x *index) stackOf(siblings []*Node) *stack {
	if len(siblings) == 1 {
		return x.stackUnder(siblings[0])
	}
	below, above := x.stackOf(siblings[:len(siblings)/2]), x.stackOf(siblings[len(siblings)/2:])
	return &stack{extent: below.extent.union(above.extent), below: below, above: above}
}

// walkUnder walks the siblings that may hold something at p, the last drawn first.
func (s *stack) walkUnder(p Point, x *index, yield func(*Node) bool) bool {
	switch {
	case s == nil || !s.extent.Contains(p):
		return true
	case s.only != nil:
		return s.only.walkUnder(p, x, yield)
	}
	return s.above.walkUnder(p, x, yield) && s.below.walkUnder(p, x, yield)
}

// remember returns what find gave the first time for that kind of question about s.
func (x *index) remember(kind string, s Selector, find func() []*Node) []*Node {
	if x == nil {
		return find()
	}
	key := kind + s.String()
	found, ok := x.found[key]
	if !ok {
		found = find()
		x.found[key] = found
	}
	return found
}

// candidates yields, in the dump's order, nodes among which are all that s matches.
func (t *Tree) candidates(s Selector) iter.Seq[*Node] {
	x := t.lookup()
	switch words := cmp.Or(s.TextExact, s.Text, s.Description); {
	case x == nil, t.translate != nil:
	case Plain(words) != "":
		holders := map[*Node]bool{}
		for _, at := range x.words.Lookup([]byte(foldCase(Plain(words))), -1) {
			i, _ := slices.BinarySearch(x.starts, at+1)
			holders[x.nodes[i-1]] = true
		}
		return slices.Values(slices.SortedFunc(maps.Keys(holders), inDumpOrder))
	case s.Has != nil:
		return slices.Values(slices.SortedFunc(maps.Keys(ancestorsOf(t.FindAll(*s.Has))), inDumpOrder))
	case s.ResourceID != "" && !strings.Contains(s.ResourceID, ":id/"):
		return slices.Values(x.byID[s.ResourceID])
	}
	return t.All()
}

func (t *Tree) lookup() *index {
	if t == nil {
		return nil
	}
	return t.index
}

func inDumpOrder(a, b *Node) int { return cmp.Compare(a.Order, b.Order) }

// nearestOfMany is [nearest] for nodes in the dump's order. It looks no further
// from an anchor than the first view around it that holds a node near it.
func nearestOfMany(nodes, anchors []*Node) []*Node {
	const fewAnchors = 8
	if len(anchors) > fewAnchors {
		return nearest(nodes, anchors)
	}
	var around []*Node
	for _, a := range anchors {
		var found []*Node
		for ; a != nil && len(found) == 0; a = a.Parent {
			last := a
			for len(last.Children) > 0 {
				last = last.Children[len(last.Children)-1]
			}
			from, _ := slices.BinarySearchFunc(nodes, a, inDumpOrder)
			to, _ := slices.BinarySearchFunc(nodes, &Node{Order: last.Order + 1}, inDumpOrder)
			found = nearest(nodes[from:to], anchors)
		}
		around = append(around, found...)
	}
	slices.SortFunc(around, inDumpOrder)
	return nearest(slices.Compact(around), anchors)
}
