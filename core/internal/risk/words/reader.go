package words

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/memo"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// Reader reads the labels and ids of one screen, each once, and traces labels to
// their app's default language. What it returns must not be changed.
type Reader struct {
	lookup    func(app, label string) []apk.Entry
	ids       memo.Map[string, Phrase]
	phrases   memo.Map[string, Phrase]
	originals memo.Map[[2]string, []apk.Entry]
}

// NewReader is given the way to find a label among an app's own strings.
func NewReader(lookup func(app, label string) []apk.Entry) *Reader {
	return &Reader{lookup: lookup}
}

// Phrase is [Parse], which is slow outside ASCII.
func (r *Reader) Phrase(text string) Phrase {
	return r.phrases.Get(text, func() Phrase { return Parse(text) })
}

// ID returns the words of n's resource id.
func (r *Reader) ID(n *screen.Node) Phrase {
	return r.ids.Get(n.ResourceID, func() Phrase { return ParseID(n.ID()) })
}

// vagueIDs say nothing about what a control does.
var vagueIDs = strings.Fields(`action area bar bg big bottom box card cell center circle click container content control cta
	custom default end fab fl floating frame group holder ib ic icon id image imageview img inner item iv layout left ll
	main mask menuitem name negative neutral new obfuscated outer overlay panel parent positive primary removed right rl root round secondary small start
	target text textview top touch tv view widget wrapper zone`)

// TellingID returns the words of n's id that say something.
func (r *Reader) TellingID(n *screen.Node) Phrase {
	return slices.DeleteFunc(slices.Clone(r.ID(n)), func(word string) bool { return len(word) < 2 || slices.Contains(vagueIDs, word) })
}

// Within reports whether the id of n, or of a view around it, has one of these words.
func (r *Reader) Within(n *screen.Node, words ...string) bool {
	return view.Within(n, func(a *screen.Node) bool { return r.ID(a).HasAny(words...) })
}

// Originals returns the app's strings that read as text on n.
func (r *Reader) Originals(n *screen.Node, text string) []apk.Entry {
	return r.originals.Get([2]string{n.Package, text}, func() []apk.Entry { return r.lookup(n.Package, text) })
}

// Readings returns text and its default wordings. It commits if any of these does.
func (r *Reader) Readings(n *screen.Node, text string) []string {
	all := []string{text}
	for _, e := range r.Originals(n, text) {
		if e.Default != "" && !slices.Contains(all, e.Default) {
			all = append(all, e.Default)
		}
	}
	return all
}

// Meanings returns the default wordings of text or, if there are none, text.
// It is harmless only if all of these are.
func (r *Reader) Meanings(n *screen.Node, text string) []string {
	var all []string
	for _, e := range r.Originals(n, text) {
		all = append(all, e.Default)
	}
	if all == nil {
		return []string{text}
	}
	return all
}

// Meaning returns the first of the [Reader.Meanings].
func (r *Reader) Meaning(n *screen.Node, text string) Phrase { return r.Phrase(r.Meanings(n, text)[0]) }
