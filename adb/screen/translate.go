package screen

import (
	"slices"
	"strings"
)

// Translated returns a tree of the same nodes in which a selector whose words
// are nowhere on the screen also matches their translations.
func (t *Tree) Translated(translate func(words string) []string) *Tree {
	translated := *t
	translated.translate = translate
	return &translated
}

// Translations returns what words on the screen, or one line of them, stand
// for in the app's default language. Only a [Tree.Translated] tree has any.
func (t *Tree) Translations(words string) []string {
	if t == nil || t.translate == nil || words == "" {
		return nil
	}
	translations := t.translate(words)
	const mostLines = 8
	if lines := strings.Split(words, "\n"); len(lines) > 1 && len(lines) <= mostLines {
		for i, line := range lines {
			for _, translated := range t.Translations(line) {
				translations = append(translations, strings.Join(slices.Concat(lines[:i], []string{translated}, lines[i+1:]), "\n"))
			}
		}
	}
	return translations
}

// fitTranslated is how well the best translation of a node's words answers a selector's.
func (t *Tree) fitTranslated(s *Selector, n *Node) (best fit) {
	translated := *n
	for _, translated.Text = range append(t.Translations(n.shownText()), n.Text) {
		for _, translated.Description = range append(t.Translations(n.Description), n.Description) {
			for _, translated.Hint = range append(t.Translations(n.Hint), n.Hint) {
				best = max(best, s.fitWords(&translated))
			}
		}
	}
	return best
}
