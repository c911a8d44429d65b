package risk

import (
	"embed"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
)

//go:embed words/*.txt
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
)

func (m meaning) commits() bool {
	return !slices.Contains([]meaning{proceed, warning, dismiss, look, search, compose}, m)
}

type entry struct {
	phrase   phrase
	written  string
	meaning  meaning
	noun     bool // also an everyday noun
	verbLast bool // its language may put the verb at the end
}

// lexicon holds entries under their first word.
type lexicon map[string][]entry

func (l lexicon) add(e entry) {
	if e.phrase = newPhrase(e.written); len(e.phrase) > 0 {
		l[e.phrase[0]] = append(l[e.phrase[0]], e)
	}
}

var builtIn = sync.OnceValue(func() lexicon {
	l := lexicon{}
	names, _ := fs.Glob(wordFiles, "words/*.txt") // embedded files cannot fail to be read
	for _, name := range names {
		data, _ := wordFiles.ReadFile(name)
		verbLast := slices.Contains([]string{"de", "hi", "ja", "ko", "tr", "zh"}, name[len("words/"):][:2])
		for line := range strings.Lines(string(data)) {
			m, list, ok := strings.Cut(line, ":")
			if !ok || line[0] == '#' {
				continue
			}
			for written := range strings.SplitSeq(list, ",") {
				written, noun := strings.CutPrefix(strings.TrimSpace(written), "~")
				l.add(entry{written: written, meaning: meaning(m), noun: noun, verbLast: verbLast})
			}
		}
	}
	return l
})

// in yields the entries that occur in p, each with its position.
func (l lexicon) in(p phrase) iter.Seq2[int, entry] {
	return func(yield func(int, entry) bool) {
		for i, word := range p {
			for _, e := range l[word] {
				if len(e.phrase) <= len(p)-i && slices.Equal(e.phrase, p[i:i+len(e.phrase)]) && !yield(i, e) {
					return
				}
			}
		}
	}
}

func (p phrase) has(m meaning) bool {
	for _, e := range builtIn().in(p) {
		if e.meaning == m {
			return true
		}
	}
	return false
}

func (p phrase) is(m meaning) bool {
	for _, e := range builtIn().in(p) {
		if e.meaning == m && len(e.phrase) == len(p) {
			return true
		}
	}
	return false
}

// How many words a label may have and still be read as a command throughout.
// In a longer one, such as a headline, only the verb's place counts.
const (
	shortLabel  = 5
	buttonLabel = 12
	nounLabel   = 3
)

// command returns the committing act that p calls for, or "".
func (p phrase) command(short int) meaning {
	length := p.words()
	for i, e := range builtIn().in(p) {
		if !e.meaning.commits() {
			continue
		}
		before, after := p[:i].words(), p[i+len(e.phrase):].words()
		if e.noun && (before == 0 || length <= nounLabel) && !p.namesAView(i, e) ||
			!e.noun && (length <= short || before <= 1 || e.verbLast && after <= 1) {
			return e.meaning
		}
	}
	return ""
}

// namesAView tells "Order history" and "Your order" from "Share your location".
func (p phrase) namesAView(at int, e entry) bool {
	rest := p[at+len(e.phrase):]
	return p[:at].has(look) || rest.is(look) && e.meaning != "share" && e.meaning != "delete"
}

// mention returns a word by which running text speaks of a committing act, in
// any inflection, or "".
func (p phrase) mention() string {
	for _, e := range builtIn().in(p) {
		if e.meaning.commits() && e.meaning != "confirm" || e.meaning == warning {
			return e.written
		}
	}
	for _, word := range p {
		runes := []rune(word)
		for n := shortestStem; n <= min(len(runes), longestStem); n++ {
			if written, ok := stems()[string(runes[:n])]; ok {
				return written
			}
		}
	}
	return ""
}

const shortestStem, longestStem = 5, 12

// stems are the longer committing verbs without their endings.
var stems = sync.OnceValue(func() map[string]string {
	found := map[string]string{}
	for word, entries := range builtIn() {
		runes := []rune(word)
		for _, e := range entries {
			if e.meaning.commits() && len(e.phrase) == 1 && len(runes) > shortestStem {
				stem := string(runes[:min(max(shortestStem, len(runes)-2), longestStem)])
				if other, ok := found[stem]; !ok || e.written < other {
					found[stem] = e.written
				}
			}
		}
	}
	return found
})
