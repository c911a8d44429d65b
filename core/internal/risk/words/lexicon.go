// Package words reads labels and resource ids against two word lists: committing/
// says what sends, spends or destroys, and navigating/ what only moves about.
// Each folder's en.txt explains its lines.
//
// A word that neither list holds matches nothing. In particular it keeps a label
// from passing [Navigates], unless it stands where a name does, as in "View Aino's trip".
package words

import (
	"embed"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed committing/*.txt navigating/*.txt
var files embed.FS

var (
	committing = sync.OnceValue(func() lexicon { return readLexicon("committing") })
	navigating = sync.OnceValue(func() lexicon { return readLexicon("navigating") })
)

// Meaning is the name of a line in a word list.
type Meaning string

// Meanings of the committing list.
const (
	Proceed      Meaning = "proceed"
	warning      Meaning = "warning"
	Dismiss      Meaning = "dismiss"
	Look         Meaning = "look"
	Search       Meaning = "search"
	Compose      Meaning = "compose"
	cancellation Meaning = "cancellation"
)

// Meanings of the navigating list.
const (
	Page     Meaning = "page"
	Place    Meaning = "place"
	Topic    Meaning = "topic"
	Filler   Meaning = "filler"
	View     Meaning = "view"
	Peek     Meaning = "peek"
	caption  Meaning = "caption"
	owned    Meaning = "owned"
	Whole    Meaning = "whole"
	Count    Meaning = "count"
	Onward   Meaning = "onward"
	Verb     Meaning = "verb"
	Gesture  Meaning = "gesture"
	Code     Meaning = "code"
	Offer    Meaning = "offer"
	Position Meaning = "position"
)

func (m Meaning) commits() bool {
	return !slices.Contains([]Meaning{Proceed, warning, Dismiss, Look, Search, Compose}, m)
}

// Spends reports whether m is about money.
func (m Meaning) Spends() bool { return m == "pay" || m == "buy" || m == "order" || m == "transfer" }

// entry is one phrase of a word list.
type entry struct {
	Written  string
	Meaning  Meaning
	Noun     bool // also an everyday noun
	Alone    bool // counts only as a whole label
	phrase   Phrase
	language string
}

// Why tells the operator what the word means, where that is not plain.
func (e entry) Why() string {
	switch {
	case e.Written != string(e.Meaning) && e.language == "en":
		return fmt.Sprintf("the target says %q", e.Written)
	case strings.ContainsAny(string(e.Meaning[0]), "aeiou"):
		return fmt.Sprintf("the target is an %s button", e.Meaning)
	}
	return fmt.Sprintf("the target is a %s button", e.Meaning)
}

// lexicon holds entries under their first word.
type lexicon map[string][]entry

func (l lexicon) add(e entry) {
	e.phrase = Parse(e.Written)
	if len(e.phrase) > 0 {
		l[e.phrase[0]] = append(l[e.phrase[0]], e)
	}
}

func readLexicon(folder string) lexicon {
	l := lexicon{}
	names, _ := fs.Glob(files, folder+"/*.txt") // embedded files cannot fail to be read
	for _, name := range names {
		data, _ := files.ReadFile(name)
		language := strings.TrimSuffix(path.Base(name), ".txt")
		for line := range strings.Lines(string(data)) {
			meaning, list, ok := strings.Cut(line, ":")
			if !ok || line[0] == '#' {
				continue
			}
			for written := range strings.SplitSeq(list, ",") {
				written, noun := strings.CutPrefix(strings.TrimSpace(written), "~")
				written, alone := strings.CutPrefix(written, "=")
				l.add(entry{Written: written, Meaning: Meaning(meaning), Noun: noun, Alone: alone, language: language})
			}
		}
	}
	return l
}

// Match is an entry found in a phrase, with what stands on either side.
type Match struct {
	entry
	Before, After Phrase
}

// in yields the entries that occur in p.
func (l lexicon) in(p Phrase) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for i, word := range p {
			for _, e := range l[word] {
				after, ok := p[i:].cutLoosely(e.phrase)
				if ok && (!e.Alone || len(e.phrase) == len(p)) && !yield(Match{e, p[:i], after}) {
					return
				}
			}
		}
	}
}

// find returns the first entry in p that passes test.
func (l lexicon) find(p Phrase, test func(Match) bool) (Match, bool) {
	for m := range l.in(p) {
		if test(m) {
			return m, true
		}
	}
	return Match{}, false
}

// has reports whether an entry in p passes test.
func (l lexicon) has(p Phrase, test func(Match) bool) bool {
	_, found := l.find(p, test)
	return found
}

// cutLoosely returns what follows prefix in p. One other word may stand inside the
// prefix, so that "cancel order" also finds "Cancel my order".
func (p Phrase) cutLoosely(prefix Phrase) (after Phrase, ok bool) {
	skipped := false
	for _, word := range prefix {
		if len(p) > 1 && p[0] != word && !skipped && !strings.ContainsFunc(word, unspaced) {
			p, skipped = p[1:], true
		}
		if len(p) == 0 || p[0] != word {
			return nil, false
		}
		p = p[1:]
	}
	return p, true
}

func (p Phrase) hasPrefix(prefix Phrase) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Is reports whether either list has the whole of p with that meaning.
func (p Phrase) Is(m Meaning) bool {
	same := func(e entry) bool { return e.Meaning == m && slices.Equal(e.phrase, p) }
	return len(p) > 0 && (slices.ContainsFunc(committing()[p[0]], same) || slices.ContainsFunc(navigating()[p[0]], same))
}

// Has reports whether p holds words of the committing list with that meaning.
func (p Phrase) Has(m Meaning) bool {
	return committing().has(p, func(found Match) bool { return found.Meaning == m })
}

// StartsWith reports whether p begins with words of the navigating list with that meaning.
func (p Phrase) StartsWith(m Meaning) bool {
	return len(p) > 0 && slices.ContainsFunc(navigating()[p[0]], func(e entry) bool { return e.Meaning == m && p.hasPrefix(e.phrase) })
}

// Mentions is [Phrase.StartsWith] anywhere in p.
func (p Phrase) Mentions(m Meaning) bool {
	for i := range p {
		if p[i:].StartsWith(m) {
			return true
		}
	}
	return false
}

// List is the operator's own committing words, which count wherever they stand.
type List struct {
	phrases lexicon
	symbols []string // those that have no letter, such as an emoji
}

// NewList returns nil if there are no words.
func NewList(words []string) *List {
	if len(words) == 0 {
		return nil
	}
	l := &List{phrases: lexicon{}}
	for _, word := range words {
		word = strings.TrimSpace(word)
		if word != "" && len(Parse(word)) == 0 {
			l.symbols = append(l.symbols, word)
		}
		l.phrases.add(entry{Written: word})
	}
	return l
}

// Find returns the first of the words that text or ids hold, or "".
func (l *List) Find(text string, ids Phrase) string {
	for _, symbol := range l.symbols {
		if strings.Contains(text, symbol) {
			return symbol
		}
	}
	for m := range l.phrases.in(append(Parse(text), ids...)) {
		return m.Written
	}
	return ""
}
