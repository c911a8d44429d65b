package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// target is what a finger lands on.
type target struct {
	*scene
	node     *screen.Node // the control, its part under the finger if it is a whole page, or else the view touched
	tappable bool         // the tree says that something takes the touch
	at       screen.Point
	parts    []*screen.Node // the nodes that say what it is
	texts    []string       // what they say, each text once
}

func (s *scene) target(touched *screen.Node, at screen.Point) target {
	t := target{scene: s, node: cmp.Or(touched.Control(), touched), tappable: touched.Control() != nil, at: at}
	if !t.tappable || s.isPage(t.node) {
		t.node = s.partAt(t.node, at)
	}
	if s.isPage(t.node) || !t.tappable {
		t.parts = slices.DeleteFunc(s.partsAt(t.node, at), isCanvas)
	} else {
		t.parts = slices.Collect(t.node.Parts())
	}
	if !slices.ContainsFunc(t.parts, isLabelled) {
		t.parts = append(t.parts, s.captions(t.node)...)
	}
	for _, part := range t.parts {
		for _, text := range ownTexts(part) {
			if !slices.Contains(t.texts, text) {
				t.texts = append(t.texts, text)
			}
		}
	}
	return t
}

// isPage reports whether n holds many things, such as a clickable list. Only
// the one under the finger then says what a tap does.
func (s *scene) isPage(n *screen.Node) bool {
	const mostLabels = 8
	return n.Scrollable || isCanvas(n) || isList(n) || len(n.Children) > 0 && once(s, fact{name: "page", of: n}, func() bool {
		labels := 0
		for part := range n.Parts() {
			if isLabelled(part) {
				labels++
			}
		}
		return labels > mostLabels
	})
}

// partsAt returns the parts of n at p, in the dump's order.
func (s *scene) partsAt(n *screen.Node, p screen.Point) []*screen.Node {
	parts := []*screen.Node{n}
	for part := range s.tree.Under(p) {
		if part != n && part.Control() == n.Control() && slices.Contains(lineage(part), n) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b *screen.Node) int { return cmp.Compare(a.Order, b.Order) })
	return parts
}

// partAt returns the row of page at p, else its innermost label there, else page.
func (s *scene) partAt(page *screen.Node, p screen.Point) *screen.Node {
	found := page
	for _, part := range s.partsAt(page, p) {
		switch {
		case part.Row() == part && !s.isPage(part):
			return part
		case isLabelled(part):
			found = part
		}
	}
	return found
}

// captions returns what names a control that has no words of its own: the text
// on the line of a switch, or the label of the tile whose icon it is.
func (s *scene) captions(n *screen.Node) []*screen.Node {
	const levels = 3
	if tile := s.tileAround(n); tile != nil {
		return slices.Collect(tile.Parts())
	}
	var found []*screen.Node
	for a, up := n, 0; n.Checkable && a != nil && up < levels && found == nil; a, up = a.Parent, up+1 {
		for _, sibling := range neighbours(a) {
			holds(sibling, func(other *screen.Node) bool {
				if isLabelled(other) && sameLine(other.Bounds, n.Bounds) {
					found = append(found, other)
				}
				return false
			})
		}
	}
	return found
}

// tileAround returns the tile in whose middle n is the only other control. A
// badge in a corner, or a button at the end of a row, does something else.
func (s *scene) tileAround(n *screen.Node) *screen.Node {
	tile := n.Parent.Control()
	if tile == nil || !n.Tappable() || n.Checkable || spans(tile, 51) || s.isPage(tile) || s.contents(tile).texts > 2 ||
		holds(tile, func(other *screen.Node) bool { return other != tile && other != n && other.Tappable() }) {
		return nil
	}
	if offset := n.Bounds.Center().X - tile.Bounds.Center().X; 10*max(offset, -offset) > tile.Bounds.Width() || len(s.idWords(n)) > 0 {
		return nil
	}
	return tile
}

// vagueIDs say nothing about what a control does.
var vagueIDs = strings.Fields(`action area bar bg big bottom box card cell center circle click container content control cta
	custom default end fab fl floating frame group holder ib ic icon id image imageview img inner item iv layout left ll
	main mask menuitem name negative neutral new obfuscated outer overlay panel parent positive primary removed right rl root round secondary small start
	target text textview top touch tv view widget wrapper zone`)

// idWords returns the words of n's id that say something.
func (s *scene) idWords(n *screen.Node) phrase {
	return slices.DeleteFunc(slices.Clone(s.id(n)), func(word string) bool { return len(word) < 2 || slices.Contains(vagueIDs, word) })
}

// hasText reports whether words are drawn on the target, rather than spoken for an icon.
func (t target) hasText() bool {
	return slices.ContainsFunc(t.parts, func(part *screen.Node) bool { return hasLetter(part.Text) || hasDigit(part.Text) })
}

// title returns the part that names the target, or nil.
func (t target) title() *screen.Node {
	for _, part := range t.parts {
		if hasLetter(part.Text) || phoneNumber.MatchString(part.Text) {
			return part
		}
	}
	if i := slices.IndexFunc(t.parts, isLabelled); i >= 0 {
		return t.parts[i]
	}
	return nil
}

// phrased reports whether a label of the target, or a default wording of one, passes test.
func (t target) phrased(test func(phrase) bool) bool {
	return slices.ContainsFunc(t.texts, func(text string) bool {
		return slices.ContainsFunc(t.readings(t.node, text), func(reading string) bool { return test(t.phrase(reading)) })
	})
}

// allMean reports whether there are words among texts, and everything that they may mean passes test.
func (t target) allMean(texts []string, test func(string) bool) bool {
	return slices.ContainsFunc(texts, hasLetter) && !slices.ContainsFunc(texts, func(text string) bool {
		return hasLetter(text) && slices.ContainsFunc(t.meanings(t.node, text), func(s string) bool { return !test(s) })
	})
}

// dismisses reports whether every label is one such as Cancel or Back.
func (t target) dismisses() bool {
	return t.allMean(t.texts, func(s string) bool { return t.phrase(s).is(dismiss) })
}
