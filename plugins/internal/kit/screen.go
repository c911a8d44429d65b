package kit

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
)

// English returns words from a screen in the app's English wording, if that
// matches want, and otherwise as they are. Give it the app's own words only:
// what a person wrote may read the same.
func English(tree *screen.Tree, words string, want *regexp.Regexp) string {
	if want.MatchString(words) {
		return words
	}
	translations := tree.Translations(words)
	if i := slices.IndexFunc(translations, want.MatchString); i >= 0 {
		return translations[i]
	}
	return words
}

// Says reports whether a node reads as one of those English words, in any language.
func Says(tree *screen.Tree, n *screen.Node, english ...string) bool {
	isOne := func(words string) bool {
		return slices.ContainsFunc(english, func(word string) bool { return SameName(words, word) })
	}
	return len(english) > 0 && (isOne(Words(n)) || slices.ContainsFunc(tree.Translations(Words(n)), isOne))
}

// Words returns a node's text, or else its description. A nil node has none.
func Words(n *screen.Node) string {
	if n == nil || n.Password {
		return ""
	}
	return cmp.Or(n.Text, n.Description)
}

// Mentioned counts the visible nodes, other than fields, that hold the text.
func Mentioned(tree *screen.Tree, text string) (count int) {
	for n := range tree.All() {
		if !n.Editable() && !n.Visible().Empty() && (Contains(n.Text, text) || Contains(n.Description, text)) {
			count++
		}
	}
	return count
}
