package words

import (
	"regexp"
	"slices"
	"strings"
)

// conjunctions may join a second command to a harmless one.
var conjunctions = []string{"and", "then", "to", "y", "e", "et", "und", "и", "dan", "并"}

// thousands matches the letter in a count such as "12KFollowers".
var thousands = regexp.MustCompile(`(\d)[KMB](\p{Lu})`)

// Navigates reports whether words that are known to navigate cover all of text.
func Navigates(text string) bool {
	if HasDigit(text) {
		text = thousands.ReplaceAllString(text, "$1 $2")
	}
	var said []Phrase
	for _, clause := range Clauses(text) {
		if p := Parse(clause); len(p) > 0 {
			said = append(said, p)
		}
	}
	switch {
	case len(said) == 0:
		return false
	case said[0].StartsWith(caption):
		return true
	case !said[0].navigates(strings.ContainsAny(text, "&+")):
		return false
	}
	// What follows adds a state or a hint, as in "Home, tab 1 of 4, selected".
	return !slices.ContainsFunc(said[1:], func(p Phrase) bool { return !p.navigates(true) && !p.MadeOf(Filler, Place) })
}

// Navigates is [Navigates] for a single clause or an id.
func (p Phrase) Navigates() bool { return p.navigates(false) }

// navigates takes joined to mean that a sign in the label may stand for "and".
func (p Phrase) navigates(joined bool) bool {
	const longestName = 4
	if p.Is(Dismiss) || p.Is(Whole) || p.MadeOf(Place, Page, Topic, Filler) && startsHarmlessly(p) {
		return true
	}
	for _, e := range navigating()[p[0]] {
		if !p.hasPrefix(e.phrase) {
			continue
		}
		rest, chooses := p[len(e.phrase):], slices.Contains(choosing, e.Written)
		switch {
		case e.language == "en" && len(rest) > 0 && (rest[0] == "you" || rest[0] == "to" && chooses):
			// "See you" is a reply, and "Open to work" a setting.
		case e.language != "en" && p.Is(Topic) && p.MadeOf(Topic):
			// "Audio" names a page in Spanish, but may be English for a call.
		case e.Meaning == Peek && !joined && rest.Words() <= longestName && !rest.HasAny(conjunctions...) && !rest.HasVerb():
			return true
		case (e.Meaning == View || e.Meaning == Peek) && rest.madeIn(e.language, Place, Page, Topic, Filler):
			return !chooses || len(rest) == 0 || opensPicker(rest)
		case e.language != "en" && p.madeIn(e.language, Place, Filler) && !p.madeIn(e.language, Filler):
			return true
		}
	}
	isOwned := func(m Match) bool { return m.Meaning == owned && len(m.After) == 0 && m.Before.Words() <= longestName }
	return navigating().has(p, isOwned) && !p.StartsWith(Verb) && !p.HasVerb()
}

// choosing verbs open a picker for some things, and settle others: "Select plan", "Open account".
var choosing = []string{"select", "choose", "pick", "change", "open", "new", "create new", "switch to", "find", "show", "copy", "return to"}

var settledByChoosing = strings.Fields(`plan account offer loan order payment transfer subscription membership card call calling
	ticket booking trip match password passwords number location mode public private business voice video device phone sender`)

func opensPicker(chosen Phrase) bool {
	return !chosen.HasAny(settledByChoosing...) || chosen[len(chosen)-1:].Is(Page)
}

// startsHarmlessly tells "Sync options" and "Contacts" from "Sync contacts" and "Call".
func startsHarmlessly(p Phrase) bool {
	hasPlace := slices.ContainsFunc(p, func(word string) bool { return Phrase{word}.MadeOf(Place, Page) })
	switch {
	case !hasPlace && !p.MadeOf(Place):
		return false
	case p.MadeOf(Place, Page, Filler), p[len(p)-1:].Is(Page):
		return true
	}
	// The last word says what the thing is, and a word that could be a verb must not lead.
	for i := range p {
		word := p[i : i+1]
		if !word.Is(Topic) || word.Is(Place) {
			continue
		}
		_, commits := word.Command(ShortLabel)
		leads := i == 0 || slices.Contains(conjunctions, p[i-1])
		if i == len(p)-1 || leads && (commits || word.StartsWith(Verb)) {
			return false
		}
	}
	return true
}

// MadeOf reports whether p is a run of English words of the navigating list with these meanings.
func (p Phrase) MadeOf(meanings ...Meaning) bool { return p.madeIn("en", meanings...) }

func (p Phrase) madeIn(language string, meanings ...Meaning) bool {
	for len(p) > 0 {
		longest := 0
		for _, e := range navigating()[p[0]] {
			if p.hasPrefix(e.phrase) && e.language == language && slices.Contains(meanings, e.Meaning) {
				longest = max(longest, len(e.phrase))
			}
		}
		if longest == 0 && language == "en" && slices.Contains(meanings, Place) && isPlural(p[0]) {
			longest = 1
		}
		if longest == 0 {
			return false
		}
		p = p[longest:]
	}
	return true
}

// isPlural reports whether word is an English one such as "Orders", which cannot be a command.
func isPlural(word string) bool {
	singular, ok := strings.CutSuffix(word, "s")
	return ok && slices.ContainsFunc(navigating()[singular], func(e entry) bool {
		return e.language == "en" && len(e.phrase) == 1 && (e.Meaning == Place || e.Meaning == Topic || e.Meaning == Page)
	})
}
