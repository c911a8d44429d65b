package risk

import (
	"regexp"
	"slices"
	"strings"
)

// The meanings of vocabulary/en.txt, which explains them.
const (
	pageWord meaning = "page"
	place    meaning = "place"
	topic    meaning = "topic"
	filler   meaning = "filler"
	view     meaning = "view"
	peek     meaning = "peek"
	caption  meaning = "caption"
	owned    meaning = "owned"
	whole    meaning = "whole"
	count    meaning = "count"
	onward   meaning = "onward"
	verb     meaning = "verb"
	gesture  meaning = "gesture"
	code     meaning = "code"
	offer    meaning = "offer"
	position meaning = "position"
)

// conjunctions may join a second command to a harmless one.
var conjunctions = []string{"and", "then", "to", "y", "e", "et", "und", "и", "dan", "并"}

// thousands matches the letter in a count such as "12KFollowers".
var thousands = regexp.MustCompile(`(\d)[KMB](\p{Lu})`)

// navigates reports whether words that are known to navigate cover all of text.
func navigates(text string) bool {
	var said []phrase
	if hasDigit(text) {
		text = thousands.ReplaceAllString(text, "$1 $2")
	}
	for _, clause := range clauses(text) {
		if p := newPhrase(clause); len(p) > 0 {
			said = append(said, p)
		}
	}
	if len(said) > 0 && said[0].startsWith(caption) {
		return true
	}
	if len(said) == 0 || !said[0].navigates(strings.ContainsAny(text, "&+")) {
		return false
	}
	// What follows adds a state or a hint, as in "Home, tab 1 of 4, selected".
	return !slices.ContainsFunc(said[1:], func(p phrase) bool { return !p.navigates(true) && !p.madeOf("en", filler, place) })
}

// navigates takes joined to mean that a sign in the label may stand for "and".
func (p phrase) navigates(joined bool) bool {
	const longestName = 4
	if p.is(dismiss) || p.isKnown(whole) {
		return true
	}
	if p.madeOf("en", place, pageWord, topic, filler) && p.startsHarmlessly() {
		return true
	}
	for _, e := range vocabulary()[p[0]] {
		rest, ok := p.after(e.phrase)
		switch {
		case !ok:
		case e.language == "en" && len(rest) > 0 && (rest[0] == "you" || rest[0] == "to" && slices.Contains(choosing, e.written)):
			// "See you" is a reply, and "Open to work" a setting.
		case e.language != "en" && p.isKnown(topic) && p.madeOf("en", topic):
			// "Audio" names a page in Spanish, but may be English for a call.
		case e.meaning == peek && !joined && rest.words() <= longestName && !rest.hasAny(conjunctions...) && !rest.hasVerb():
			return true
		case (e.meaning == view || e.meaning == peek) && rest.madeOf(e.language, place, pageWord, topic, filler):
			return !slices.Contains(choosing, e.written) || len(rest) == 0 || rest.isChoice()
		case e.language != "en" && p.madeOf(e.language, place, filler) && !p.madeOf(e.language, filler):
			return true
		}
	}
	for m := range vocabulary().in(p) {
		if m.meaning == owned && len(m.after) == 0 && m.before.words() <= longestName && !p.startsWith(verb) && !p.hasVerb() {
			return true
		}
	}
	return false
}

// choosing verbs open a picker for some things, and settle others: "Select plan", "Open account".
var choosing = []string{"select", "choose", "pick", "change", "open", "new", "create new", "switch to", "find", "show", "copy", "return to"}

func (p phrase) isChoice() bool {
	return !p.hasAny("plan", "account", "offer", "loan", "order", "payment", "transfer", "subscription", "membership", "card", "call", "calling",
		"ticket", "booking", "trip", "match", "password", "passwords", "number", "location", "mode", "public", "private", "business", "voice", "video",
		"device", "phone", "sender") ||
		vocabulary().means(p[len(p)-1:], pageWord)
}

// startsHarmlessly tells "Sync options" and "Contacts" from "Sync contacts" and "Call".
func (p phrase) startsHarmlessly() bool {
	switch {
	case !p.hasPlace() && !p.madeOf("en", place):
		return false
	case p.madeOf("en", place, pageWord, filler), p[len(p)-1:].isKnown(pageWord):
		return true
	}
	// The last word says what the thing is, and a word that could be a verb must not lead.
	for i := range p {
		if word := p[i : i+1]; word.isKnown(topic) && !word.isKnown(place) &&
			(i == len(p)-1 || (i == 0 || slices.Contains(conjunctions, p[i-1])) && (word.startsWith(verb) || word.isCommitting())) {
			return false
		}
	}
	return true
}

func (p phrase) hasPlace() bool {
	return slices.ContainsFunc(p, func(word string) bool { return phrase{word}.madeOf("en", place, pageWord) })
}

func (p phrase) isCommitting() bool {
	_, ok := p.command(shortLabel)
	return ok
}

// hasVerb reports whether p holds a committing word that is no everyday noun.
func (p phrase) hasVerb() bool {
	for m := range builtIn().in(p) {
		if m.meaning.commits() && !m.noun {
			return true
		}
	}
	return false
}

// madeOf reports whether p is a run of one language's words with these meanings.
func (p phrase) madeOf(language string, meanings ...meaning) bool {
	for len(p) > 0 {
		longest := 0
		for _, e := range vocabulary()[p[0]] {
			if _, ok := p.after(e.phrase); ok && e.language == language && slices.Contains(meanings, e.meaning) {
				longest = max(longest, len(e.phrase))
			}
		}
		if longest == 0 && language == "en" && slices.Contains(meanings, place) && isPlural(p[0]) {
			longest = 1
		}
		if p = p[longest:]; longest == 0 {
			return false
		}
	}
	return true
}

// isPlural reports whether word is an English one such as "Orders", which cannot be a command.
func isPlural(word string) bool {
	last := len(word) - 1
	return word[last] == 's' && slices.ContainsFunc(vocabulary()[word[:last]], func(e entry) bool {
		return e.language == "en" && len(e.phrase) == 1 && (e.meaning == place || e.meaning == topic || e.meaning == pageWord)
	})
}

func (p phrase) after(prefix phrase) (phrase, bool) {
	if len(p) < len(prefix) || !slices.Equal(p[:len(prefix)], prefix) {
		return nil, false
	}
	return p[len(prefix):], true
}

func (p phrase) isKnown(m meaning) bool { return vocabulary().means(p, m) }

func (p phrase) startsWith(m meaning) bool {
	return len(p) > 0 && slices.ContainsFunc(vocabulary()[p[0]], func(e entry) bool {
		_, ok := p.after(e.phrase)
		return ok && e.meaning == m
	})
}

func (p phrase) mentions(m meaning) bool {
	for i := range p {
		if p[i:].startsWith(m) {
			return true
		}
	}
	return false
}
