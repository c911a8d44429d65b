package risk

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

//go:embed words/*.txt vocabulary/*.txt
var wordFiles embed.FS

// meaning is the name of a line in a word list. words/en.txt explains them.
type meaning string

const (
	proceed meaning = "proceed"
	warning meaning = "warning"
	dismiss meaning = "dismiss"
	look    meaning = "look"
	search  meaning = "search"
	compose meaning = "compose"

	cancellation meaning = "cancellation"
)

func (m meaning) commits() bool {
	return !slices.Contains([]meaning{proceed, warning, dismiss, look, search, compose}, m)
}

// spends reports whether m is about money.
func (m meaning) spends() bool { return m == "pay" || m == "buy" || m == "order" || m == "transfer" }

type entry struct {
	phrase   phrase
	written  string
	meaning  meaning
	language string
	noun     bool // also an everyday noun
	alone    bool // counts only as a whole label
}

// why tells the operator what the word means, where that is not plain.
func (e entry) why() string {
	switch {
	case e.written != string(e.meaning) && e.language == "en":
		return fmt.Sprintf("the target says %q", e.written)
	case strings.ContainsAny(string(e.meaning[0]), "aeiou"):
		return fmt.Sprintf("the target is an %s button", e.meaning)
	}
	return fmt.Sprintf("the target is a %s button", e.meaning)
}

// lexicon holds entries under their first word.
type lexicon map[string][]entry

func (l lexicon) add(e entry) {
	if e.phrase = newPhrase(e.written); len(e.phrase) > 0 {
		l[e.phrase[0]] = append(l[e.phrase[0]], e)
	}
}

var (
	builtIn    = sync.OnceValue(func() lexicon { return readLexicon("words") })
	vocabulary = sync.OnceValue(func() lexicon { return readLexicon("vocabulary") })
)

func readLexicon(folder string) lexicon {
	l := lexicon{}
	names, _ := fs.Glob(wordFiles, folder+"/*.txt") // embedded files cannot fail to be read
	for _, name := range names {
		data, _ := wordFiles.ReadFile(name)
		language := strings.TrimSuffix(path.Base(name), ".txt")
		for line := range strings.Lines(string(data)) {
			m, list, ok := strings.Cut(line, ":")
			if !ok || line[0] == '#' {
				continue
			}
			for written := range strings.SplitSeq(list, ",") {
				written, noun := strings.CutPrefix(strings.TrimSpace(written), "~")
				written, alone := strings.CutPrefix(written, "=")
				l.add(entry{written: written, meaning: meaning(m), language: language, noun: noun, alone: alone})
			}
		}
	}
	return l
}

// match is an entry found in a phrase, with what stands on either side.
type match struct {
	entry
	before, after phrase
}

// in yields the entries that occur in p.
func (l lexicon) in(p phrase) iter.Seq[match] {
	return func(yield func(match) bool) {
		for i, word := range p {
			for _, e := range l[word] {
				after, ok := p[i:].cut(e.phrase)
				if ok && (!e.alone || len(e.phrase) == len(p)) && !yield(match{e, p[:i], after}) {
					return
				}
			}
		}
	}
}

// cut returns what follows prefix in p. One other word may stand inside the
// prefix, so that "cancel order" also finds "Cancel my order".
func (p phrase) cut(prefix phrase) (after phrase, ok bool) {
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

func (p phrase) has(m meaning) bool {
	for found := range builtIn().in(p) {
		if found.meaning == m {
			return true
		}
	}
	return false
}

func (p phrase) is(m meaning) bool { return builtIn().means(p, m) }

// means reports whether the whole of p is listed with that meaning.
func (l lexicon) means(p phrase, m meaning) bool {
	return len(p) > 0 && slices.ContainsFunc(l[p[0]], func(e entry) bool {
		return e.meaning == m && slices.Equal(e.phrase, p)
	})
}
