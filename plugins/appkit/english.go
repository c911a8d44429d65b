package appkit

import (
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

// English is [English] for a part of the row's words.
func (it Item) English(words string, want *regexp.Regexp) string {
	return English(it.tree, words, want)
}

// Says reports whether a node of the last look reads as one of those English words, in any language.
func (s *Session) Says(n *screen.Node, english ...string) bool {
	isOne := func(words string) bool {
		return slices.ContainsFunc(english, func(word string) bool { return SameName(words, word) })
	}
	return len(english) > 0 && (isOne(Words(n)) || slices.ContainsFunc(s.Tree().Translations(Words(n)), isOne))
}
