// Package layout works out what a finger lands on and where that stands: in a
// bar, a row, a dialog or a conversation. It states facts, and can give no verdict.
//
// A [Screen] works out each fact about a part of it once, so that studying every
// control takes linear time. It is not safe for concurrent use.
package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/memo"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Screen is a tree that is being studied. Tree is nil if it could not be read.
type Screen struct {
	Tree  *screen.Tree
	Words *words.Reader

	regions  memo.Map[*screen.Node, *Region]
	windows  memo.Map[*screen.Node, *Window]
	answers  memo.Map[question, bool]
	spokenOf memo.Map[viewpoint, string]
}

type question struct {
	name  string
	about *screen.Node
}

// IsPage reports whether n holds many things, such as a clickable list. Only
// the one under the finger then says what a tap does.
func (s *Screen) IsPage(n *screen.Node) bool {
	const mostLabels = 8
	if n.Scrollable || view.IsCanvas(n) || view.IsList(n) {
		return true
	}
	return len(n.Children) > 0 && s.answers.Get(question{"page", n}, func() bool {
		labels := 0
		for part := range n.Parts() {
			if view.IsLabelled(part) {
				labels++
			}
		}
		return labels > mostLabels
	})
}

// IsOverlay reports whether n is a dialog, a sheet or a menu.
func (s *Screen) IsOverlay(n *screen.Node) bool {
	floats := n.Parent == nil && (n.Bounds.Left > 0 || n.Bounds.Top > n.Bounds.Bottom/8)
	return floats || view.Is(n, "Dialog") || n.ID() == "parentPanel" || s.Words.ID(n).HasAny("dialog", "alert", "sheet")
}

// ScrollsAt reports whether some view at p is made for scrolling up and down.
func (s *Screen) ScrollsAt(p screen.Point) bool {
	return slices.ContainsFunc(slices.Collect(s.Tree.Under(p)), view.ScrollsUpright)
}

// SliderAt returns the slider or switch at p, or nil.
func (s *Screen) SliderAt(p screen.Point) *screen.Node {
	for n := range s.Tree.Under(p) {
		named := s.Words.ID(n).HasAny("slider", "seekbar", "thumb") && !view.IsLarge(n)
		if named || view.IsSlider(n) || view.IsSwitch(n) || n.Kind() == "RatingBar" {
			return n
		}
	}
	return nil
}

// Hint returns what a field says of itself. Its text is no evidence: an agent can type anything.
func (s *Screen) Hint(field *screen.Node) words.Phrase {
	text := cmp.Or(field.Hint, field.Description)
	if text == "" && len(field.Children) > 0 && !field.Children[0].Tappable() {
		text = field.Children[0].Text // Compose draws the placeholder inside its field
	}
	if text == "" {
		return nil
	}
	// Of several wordings, the riskiest is one that does not search.
	for _, wording := range s.Words.Meanings(field, text) {
		if p := s.Words.Phrase(wording); !p.Has(words.Search) {
			return p
		}
	}
	return s.Words.Meaning(field, text)
}

// IsMessageField reports whether a field is named as one for a message.
func (s *Screen) IsMessageField(field *screen.Node) bool {
	return !field.Password && (s.Words.ID(field).Has(words.Compose) || s.Hint(field).Has(words.Compose))
}

// IsSearchBox goes by the names of a field and of the views just around it.
func (s *Screen) IsSearchBox(field *screen.Node) bool {
	const levels = 4
	id, hint := s.Words.ID(field), s.Hint(field)
	switch {
	case field.Password:
		return false
	case hint[:min(2, len(hint))].Has(words.Search) && !hint[:1].Has(words.Compose):
		return true
	case id.Has(words.Compose) && !id.Has(words.Search), hint.Has(words.Compose):
		return false
	case id.Has(words.Search), hint.Has(words.Search), strings.Contains(field.Class, "Search"):
		return true
	}
	return slices.ContainsFunc(view.Nearest(field, levels), func(n *screen.Node) bool {
		return !view.IsLarge(n) && s.Words.ID(n).HasAny("search", "searchbox", "searchbar")
	})
}
