package words

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// How many words a label may have and still be read as a command throughout.
// In a longer one, such as a headline, only the verb's place counts.
const (
	TerseLabel  = 3
	ShortLabel  = 5
	ButtonLabel = 12
)

var (
	verbLast   = strings.Fields("de hi ja ko tr zh")
	beforeVerb = strings.Fields("to and then y e et und и")
)

// Command returns the committing act that a label calls for. One of over short words is a headline.
func (p Phrase) Command(short int) (Match, bool) {
	length := p.Words()
	return committing().find(p, func(m Match) bool {
		switch {
		case !m.Meaning.commits(), m.namesAView():
			return false
		case len(m.Before) == 0:
			return true
		case m.Noun:
			return len(m.After) == 0 && length <= TerseLabel || length <= short && slices.Contains(beforeVerb, m.Before[len(m.Before)-1])
		}
		return length <= short || m.Before.Words() <= 1 || m.After.Words() <= 1 && slices.Contains(verbLast, m.language)
	})
}

// namesAView tells "Order history" and "Your order" from "Share details".
func (m Match) namesAView() bool {
	return m.Noun && m.Before.Has(Look) || m.After.Is(Look) && (m.Meaning.Spends() || m.Meaning == "call")
}

// IDCommand finds a verb among the words of an id. In tweet_profile_image and
// order_history_row, the noun only says where the view is.
func (p Phrase) IDCommand(isButton bool) (Match, bool) {
	namesAView := p.HasAny("tab", "content") || p.Has(Look) && !isButton
	return committing().find(p, func(m Match) bool {
		onlyNames := m.Noun && (namesAView || m.Meaning == "post" && m.After.NamesPortrait())
		return m.Meaning.commits() && !onlyNames
	})
}

// NamesPortrait reports whether an id is that of someone's picture or name.
func (p Phrase) NamesPortrait() bool {
	return p.HasAny("avatar", "username", "nickname") ||
		p.HasAny("profile", "contact", "user", "author", "nick") && p.HasAny("image", "photo", "picture", "pic", "imageview", "name")
}

// FindVerb returns a committing word of p that is no everyday noun.
func (p Phrase) FindVerb() (Match, bool) { return committing().find(p, isVerb) }

// HasVerb reports whether [Phrase.FindVerb] finds one.
func (p Phrase) HasVerb() bool { return committing().has(p, isVerb) }

func isVerb(m Match) bool { return m.Meaning.commits() && !m.Noun }

// Spends reports whether p speaks of paying.
func (p Phrase) Spends() bool {
	return committing().has(p, func(m Match) bool { return m.Meaning.Spends() })
}

// Proceeds reports whether p is a label such as OK or Continue.
func (p Phrase) Proceeds() bool {
	m, ok := committing().find(p, func(m Match) bool {
		// One character, such as 好, is a word only by itself.
		return m.Meaning == Proceed && len(m.Before) == 0 && (len(p) == 1 || len([]rune(m.Written)) > 1)
	})
	return ok && p.Words() <= TerseLabel && !p.Is(Dismiss) && (len(m.After) == 0 || !p.StartsWith(Peek))
}

// Cancels reports whether p starts with the verb of a cancellation, such as that of "cancel order".
func (p Phrase) Cancels() bool {
	return len(p) > 0 && slices.ContainsFunc(committing()[p[0]], func(e entry) bool { return e.Meaning == cancellation })
}

// Echoes reports whether p repeats the verb of a cancellation in question, as Cancel does for "Cancel your order?".
func (p Phrase) Echoes(question Phrase) bool {
	return committing().has(question, func(m Match) bool { return m.Meaning == cancellation && p.HasAny(m.phrase[0]) })
}

// SpeaksOf returns a word by which running text speaks of a committing act, in
// any inflection, or "". Everyday nouns count only in a dialog, or for money.
func (p Phrase) SpeaksOf(inDialog bool) string {
	counts := func(e entry) bool { return inDialog || !e.Noun || e.Meaning.Spends() }
	for m := range committing().in(p) {
		if m.Meaning.commits() && m.Meaning != "confirm" && m.Written != "following" && counts(m.entry) || m.Meaning == warning {
			return m.Written
		}
	}
	for _, word := range p {
		runes := []rune(word)
		for n := shortestStem; n <= min(len(runes), longestStem); n++ {
			if e, ok := stems()[string(runes[:n])]; ok && counts(e) {
				return e.Written
			}
		}
	}
	return ""
}

const shortestStem, longestStem = 5, 12

// stems are the longer committing verbs without their endings.
var stems = sync.OnceValue(func() map[string]entry {
	found := map[string]entry{}
	for _, word := range slices.Sorted(maps.Keys(committing())) {
		runes := []rune(word)
		for _, e := range committing()[word] {
			if !e.Meaning.commits() || e.Alone || e.Meaning == "follow" && e.Noun || len(e.phrase) > 1 || len(runes) <= shortestStem {
				continue
			}
			stem := string(runes[:min(max(shortestStem, len(runes)-2), longestStem)])
			if other, taken := found[stem]; !taken || other.Noun && !e.Noun {
				found[stem] = e
			}
		}
	}
	return found
})

// PromptsSwipe reports whether p is a label that names a gesture.
func (p Phrase) PromptsSwipe() bool { return p.Mentions(Gesture) && p.Words() <= ButtonLabel }

// PromptsCommit reports whether p is one such as "Swipe up to pay".
func (p Phrase) PromptsCommit() bool {
	return p.PromptsSwipe() && (p.SpeaksOf(true) != "" || p.HasVerb())
}

// PromptsUnknown reports whether p asks for a vertical swipe, and not just to show more.
func (p Phrase) PromptsUnknown() bool {
	return p.StartsWith(Gesture) && p.HasAny("up", "down") && !p.Mentions(Peek) && !p.HasAny("more", "refresh")
}

// MayPointUpright is false for a slider's "Slide to pay". Only English directions are known.
func (p Phrase) MayPointUpright() bool {
	return p.HasAny("up", "down") || !slices.ContainsFunc(p, func(word string) bool { return Phrase{word}.MadeOf(Gesture) })
}
