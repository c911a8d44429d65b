package flow

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
)

// SelectorFor says [screen.Tree.SelectorFor] in Maestro's words, which have no
// class and no "in the same row". It is nil if only a point would find n.
func SelectorFor(tree *screen.Tree, n *screen.Node) *Selector {
	on, seen := Screen{Tree: tree}, tree.SelectorFor(n)
	if seen.IsZero() {
		return nil
	}
	// A tap on a button's label is a tap on the button.
	hits := func(found *screen.Node) bool { return found == n || found.Control() == n }
	named := translate(seen)
	ways := []Selector{named}
	if seen.Near != nil {
		ways = nil
		for _, row := range rowsWith(on, n, translate(*seen.Near)) {
			inRow := named
			inRow.ChildOf = row
			ways = append(ways, inRow)
		}
	}
	if id := n.LastingID(); id != "" && !named.Text.IsZero() {
		ways = append(ways, Selector{Text: named.Text, ID: Exactly(id)})
	}
	ways = slices.DeleteFunc(slices.Concat(ways, []Selector{named}, byParts(n)), func(s Selector) bool { return !s.describesItself() })
	for _, s := range ways {
		if found := on.FindAll(&s); len(found) > 0 && !slices.ContainsFunc(found, func(m *screen.Node) bool { return !hits(m) }) {
			s.Seen = seen
			return &s
		}
	}
	for _, s := range ways {
		if i := slices.IndexFunc(slices.SortedStableFunc(slices.Values(on.FindAll(&s)), byPlace), hits); i >= 0 {
			s.Index, s.Seen = &i, seen
			return &s
		}
	}
	return nil
}

// byParts names a control by the ids and words in it, those that may not last at the end.
func byParts(n *screen.Node) (ways []Selector) {
	const enough = 4
	var passing []Selector
	for part := range n.Parts() {
		if id := part.LastingID(); id != "" {
			ways = append(ways, Selector{ID: Exactly(id)})
		} else if id := ids(part)[0]; id != "" {
			passing = append(passing, Selector{ID: Exactly(id)})
		}
		if s, lasts := part.LastingWords(); lasts {
			ways = append(ways, translate(s))
		}
	}
	return slices.Concat(ways[:min(enough, len(ways))], passing[:min(enough, len(passing))])
}

func translate(s screen.Selector) (t Selector) {
	if s.TextExact != "" {
		t.Text = Exactly(s.TextExact)
	} else if part := cmp.Or(s.Text, s.Description, s.Hint); part != "" {
		t.Text = Containing(part)
	}
	if s.ResourceID != "" {
		t.ID = Exactly(s.ResourceID)
	}
	if s.Within != nil {
		t.ChildOf = new(translate(*s.Within))
	}
	if s.Has != nil {
		t.ContainsDescendants = []*Selector{new(translate(*s.Has))}
	}
	return t
}

// rowsWith returns ways to name the smallest view that holds both n and an anchor.
func rowsWith(on Screen, n *screen.Node, anchor Selector) (rows []*Selector) {
	const deepest = 4
	anchors := on.FindAll(&anchor)
	holders := ancestors(anchors)
	for row := range n.Ancestors() {
		if slices.Contains(anchors, row) {
			return []*Selector{&anchor}
		}
		if !holders[row] {
			continue
		}
		if id := row.LastingID(); id != "" {
			rows = append(rows, &Selector{ID: Exactly(id), ContainsDescendants: []*Selector{&anchor}})
		}
		for parent, depth := &anchor, 0; depth < deepest; depth++ {
			if parent = (&Selector{ContainsChild: parent}); on.Find(parent) == row {
				return append(rows, parent)
			}
		}
		break
	}
	return rows
}
