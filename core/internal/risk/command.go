package risk

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// How many words a label may have and still be read as a command throughout.
// In a longer one, such as a headline, only the verb's place counts.
const (
	tersest     = 3
	shortLabel  = 5
	buttonLabel = 12
)

var (
	verbLast   = strings.Fields("de hi ja ko tr zh")
	beforeVerb = strings.Fields("to and then y e et und и")
)

// command returns the committing act that p calls for.
func (p phrase) command(short int) (match, bool) {
	length := p.words()
	for m := range builtIn().in(p) {
		if !m.meaning.commits() || m.namesAView() {
			continue
		}
		leads, ends := len(m.before) == 0, len(m.after) == 0
		switch {
		case leads:
		case m.noun && ends && length <= tersest:
		case m.noun && length <= short && slices.Contains(beforeVerb, m.before[len(m.before)-1]):
		case m.noun:
			continue
		case length > short && m.before.words() > 1 && (m.after.words() > 1 || !slices.Contains(verbLast, m.language)):
			continue
		}
		return m, true
	}
	return match{}, false
}

// namesAView tells "Order history" and "Your order" from "Share details".
func (m match) namesAView() bool {
	return m.noun && m.before.has(look) || m.after.is(look) && (m.meaning.spends() || m.meaning == "call")
}

// mention returns a word by which running text speaks of a committing act, in
// any inflection, or "". Everyday nouns count only in a dialog, or for money.
func (p phrase) mention(inDialog bool) string {
	counts := func(e entry) bool { return inDialog || !e.noun || e.meaning.spends() }
	for m := range builtIn().in(p) {
		if m.meaning.commits() && m.meaning != "confirm" && m.written != "following" && counts(m.entry) || m.meaning == warning {
			return m.written
		}
	}
	for _, word := range p {
		runes := []rune(word)
		for n := shortestStem; n <= min(len(runes), longestStem); n++ {
			if e, ok := stems()[string(runes[:n])]; ok && counts(e) {
				return e.written
			}
		}
	}
	return ""
}

const shortestStem, longestStem = 5, 12

// stems are the longer committing verbs without their endings.
var stems = sync.OnceValue(func() map[string]entry {
	found := map[string]entry{}
	for _, word := range slices.Sorted(maps.Keys(builtIn())) {
		runes := []rune(word)
		for _, e := range builtIn()[word] {
			if !e.meaning.commits() || e.alone || e.meaning == "follow" && e.noun || len(e.phrase) > 1 || len(runes) <= shortestStem {
				continue
			}
			stem := string(runes[:min(max(shortestStem, len(runes)-2), longestStem)])
			if other, taken := found[stem]; !taken || other.noun && !e.noun {
				found[stem] = e
			}
		}
	}
	return found
})
