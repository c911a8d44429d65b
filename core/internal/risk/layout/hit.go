package layout

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Hit is what a finger lands on, and what that says of itself.
type Hit struct {
	Screen *Screen
	Words  *words.Reader
	At     screen.Point

	Node     *screen.Node   // the control, its part under the finger if it is a whole page, or else the view touched
	Tappable bool           // the tree says that something takes the touch
	Large    bool           // it covers over a third of its window
	Scroller *screen.Node   // the list or scrolling view around it, or nil
	ID       words.Phrase   // of Node
	Parts    []*screen.Node // the views that say what it is
	Texts    []string       // what they say, each text once
	Title    *screen.Node   // the part that names it, or nil
	HasText  bool           // words are drawn on it, rather than spoken for an icon
}

// Touched returns the view that a finger at p lands on, or nil.
func (s *Screen) Touched(p screen.Point) *screen.Node {
	if control := s.Tree.Hit(p); control != nil {
		return control
	}
	for n := range s.Tree.Under(p) {
		if view.IsLabelled(n) && !view.IsCanvas(n) && n.Control() == nil {
			return n
		}
	}
	return s.Tree.At(p)
}

// Hit reads what a finger activates when it lands on touched.
func (s *Screen) Hit(touched *screen.Node, at screen.Point) *Hit {
	n, tappable := cmp.Or(touched.Control(), touched), touched.Control() != nil
	if !tappable || s.IsPage(n) {
		n = s.partAt(n, at)
	}
	h := &Hit{Screen: s, Words: s.Words, At: at, Node: n, Tappable: tappable, Large: view.IsLarge(n), Scroller: view.Scroller(n), ID: s.Words.ID(n)}
	if !tappable || s.IsPage(n) {
		h.Parts = slices.DeleteFunc(s.partsAt(n, at), view.IsCanvas)
	} else {
		h.Parts = slices.Collect(n.Parts())
	}
	if !h.HasPart(view.IsLabelled) {
		h.Parts = append(h.Parts, s.captions(n)...)
	}
	for _, part := range h.Parts {
		for _, text := range view.Texts(part) {
			if !slices.Contains(h.Texts, text) {
				h.Texts = append(h.Texts, text)
			}
		}
	}
	isName := func(part *screen.Node) bool { return words.HasLetter(part.Text) || words.IsPhoneNumber(part.Text) }
	h.Title = cmp.Or(h.findPart(isName), h.findPart(view.IsLabelled))
	h.HasText = h.HasPart(func(part *screen.Node) bool { return words.HasLetterOrDigit(part.Text) })
	return h
}

// partsAt returns the parts of n at p, in the dump's order.
func (s *Screen) partsAt(n *screen.Node, p screen.Point) []*screen.Node {
	parts := []*screen.Node{n}
	for part := range s.Tree.Under(p) {
		if part != n && part.Control() == n.Control() && view.Encloses(n, part) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, view.ByOrder)
	return parts
}

// partAt returns the row of page at p, else its innermost label there, else page.
func (s *Screen) partAt(page *screen.Node, p screen.Point) *screen.Node {
	found := page
	for _, part := range s.partsAt(page, p) {
		switch {
		case part.Row() == part && !s.IsPage(part):
			return part
		case view.IsLabelled(part):
			found = part
		}
	}
	return found
}

// captions returns what names a control that has no words of its own: the text
// on the line of a switch, or the label of the tile whose icon it is.
func (s *Screen) captions(n *screen.Node) (found []*screen.Node) {
	const levels = 3
	if tile := n.Parent.Control(); tile != nil && s.isIconOf(tile, n) {
		return slices.Collect(tile.Parts())
	}
	for _, a := range view.Nearest(n, levels) {
		if !n.Checkable || found != nil {
			break
		}
		for _, sibling := range view.Neighbours(a) {
			for other := range view.Inner(sibling) {
				if view.IsLabelled(other) && view.SameLine(other.Bounds, n.Bounds) {
					found = append(found, other)
				}
			}
		}
	}
	return found
}

// isIconOf reports whether n is the only other control of a tile, and in its middle.
// A badge in a corner, or a button at the end of a row, does something else.
func (s *Screen) isIconOf(tile, n *screen.Node) bool {
	if !n.Tappable() || n.Checkable || view.Spans(tile, 51) || s.IsPage(tile) || s.Region(tile).Texts > 2 {
		return false
	}
	offset := n.Bounds.Center().X - tile.Bounds.Center().X
	return 10*max(offset, -offset) <= tile.Bounds.Width() && len(s.Words.TellingID(n)) == 0 &&
		!view.Holds(tile, func(other *screen.Node) bool { return other != tile && other != n && other.Tappable() })
}

func (h *Hit) findPart(test func(*screen.Node) bool) *screen.Node {
	if i := slices.IndexFunc(h.Parts, test); i >= 0 {
		return h.Parts[i]
	}
	return nil
}

// HasPart reports whether one of the Parts passes test.
func (h *Hit) HasPart(test func(*screen.Node) bool) bool { return h.findPart(test) != nil }

// Spans is [view.Spans] of the Node.
func (h *Hit) Spans(percent int) bool { return view.Spans(h.Node, percent) }

// Within is [words.Reader.Within] of the Node.
func (h *Hit) Within(ids ...string) bool { return h.Words.Within(h.Node, ids...) }

// Says reports whether a label, or a default wording of one, passes test.
func (h *Hit) Says(test func(words.Phrase) bool) bool {
	return slices.ContainsFunc(h.Texts, func(text string) bool {
		return slices.ContainsFunc(h.Words.Readings(h.Node, text), func(reading string) bool { return test(h.Words.Phrase(reading)) })
	})
}

// AllMean reports whether there are words among texts, and everything that they may mean passes test.
func (h *Hit) AllMean(texts []string, test func(string) bool) bool {
	return slices.ContainsFunc(texts, words.HasLetter) && !slices.ContainsFunc(texts, func(text string) bool {
		return words.HasLetter(text) && slices.ContainsFunc(h.Words.Meanings(h.Node, text), func(s string) bool { return !test(s) })
	})
}

// OnlySays reports whether every label is listed, whole, with that meaning.
func (h *Hit) OnlySays(m words.Meaning) bool {
	return h.AllMean(h.Texts, func(text string) bool { return h.Words.Phrase(text).Is(m) })
}
