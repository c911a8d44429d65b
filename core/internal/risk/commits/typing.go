package commits

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

var (
	carrierCode = regexp.MustCompile(`^[*#][*#\d]*#\*?$`)
	codeLength  = regexp.MustCompile(`^\p{Nd}{4,8}$`)
)

// CarrierCode reports whether a dial pad runs text as soon as it is typed, as it does *#06#.
func CarrierCode(text string) bool { return carrierCode.MatchString(text) }

// EntersCode reports whether text may complete a code. The field is nil, or no
// field at all, where an app draws its own boxes for the digits.
func EntersCode(s *layout.Screen, field *screen.Node, text string) bool {
	if text == "" || field != nil && field.Editable() && s.IsSearchBox(field) {
		return false
	}
	digits := words.HasDigit(text) && !words.HasLetter(text)
	if field != nil {
		name := slices.Concat(s.Words.ID(field), s.Hint(field))
		understood := len(name) > 0 && name.MadeOf(words.Place, words.Topic, words.Filler)
		switch {
		case name.Mentions(words.Code), name.HasAny("code") && !name.HasAny("zip", "postal", "post", "country", "area"), field.Password && digits:
			return true
		case field.Editable() && s.IsMessageField(field):
			return false
		case !understood && codeLength.MatchString(text) && len(s.Region(view.Window(field)).Fields) == 1:
			return true // the screen may ask for a code in any language
		}
	}
	return slices.ContainsFunc(s.Tree.Roots, func(root *screen.Node) bool {
		window := s.Region(root)
		if digits {
			return window.ShowsPrice() || window.AsksForCode()
		}
		return !strings.Contains(text, " ") && window.AsksForCode() && window.Spends()
	})
}

// Erases reports whether emptying field loses more of a person's text than is
// quickly typed again. What agents have typed into it is not a person's.
func Erases(s *layout.Screen, field *screen.Node, typed []string) bool {
	const short = 40 // characters
	if field.Password || field.Text == field.Hint || s.IsSearchBox(field) {
		return false
	}
	rest := field.Text
	for _, text := range slices.Backward(typed) {
		rest = strings.Replace(rest, strings.TrimSpace(text), "", 1)
	}
	return utf8.RuneCountInString(strings.TrimSpace(rest)) > short
}
