package otp

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cue is words that say that a code is near.
type cue struct {
	Span
	// hint marks words such as "to verify", which do not name a code.
	hint bool
}

// How far a code may be from its cue, in characters.
const (
	besideCue = 12
	beforeCue = 60
	afterCue  = 140
)

// lower keeps every byte in its place.
func lower(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if small := unicode.ToLower(r); small != r && utf8.RuneLen(small) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], small)
		}
	}
	return string(folded)
}

func cues(text string) (found []cue) {
	folded := strings.ReplaceAll(lower(text), Mask, strings.Repeat(" ", len(Mask)))
	for _, list := range cueLists {
		for _, word := range list.words {
			for end := 0; ; {
				i := strings.Index(folded[end:], word)
				if i < 0 {
					break
				}
				s := Span{end + i, end + i + len(word)}
				end = s.End
				if stands(text, s, list.within) && (!list.vague || !qualified(folded, s)) {
					found = append(found, cue{s, list.hint})
				}
			}
		}
	}
	return found
}

// stands reports whether a match is a word or, if it may be within one, is no
// part of a name such as versionCode.
func stands(text string, s Span, within bool) bool {
	last, _ := utf8.DecodeLastRuneInString(text[:s.Start])
	first, _ := utf8.DecodeRuneInString(text[s.Start:])
	next, _ := utf8.DecodeRuneInString(text[s.End:])
	if within {
		return !unicode.IsLower(last) || !unicode.IsUpper(first)
	}
	cased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	return !cased(last) && !cased(next)
}

// qualified reports whether "code" means another kind here: a zip code, code promo, Fehlercode.
func qualified(folded string, s Span) bool {
	before, after := folded[:s.Start], folded[s.End:]
	rest := wordAfter(after)
	if next, _ := utf8.DecodeRuneInString(after); unicode.IsLower(next) {
		if !inflections[rest] {
			return true
		}
		after = after[min(len(after), len(rest)):]
	}
	rest = wordAfter(after)
	if links[rest] {
		_, after, _ = strings.Cut(after, rest)
		rest = wordAfter(strings.TrimLeft(after, "'"))
	}
	word := wordsBefore(before)[0]
	apart := strings.ContainsAny(before[max(0, len(before)-2):], ".:,\n")
	return !apart && otherKinds[word] || otherKindsAfter[rest] ||
		slices.ContainsFunc(otherKindEndings, func(end string) bool { return strings.HasSuffix(before, end) })
}

var sentenceEnd = regexp.MustCompile(`[\pL\pN)\]]{4}[.!?]\s|\d[.!?]\s|[。！？।]|[^:：\s]\s*\n`)

// codes returns the candidates that a cue speaks of: all in its sentence that
// are not called something else, or else the likeliest one near it.
func (c cue) codes(text string, all []candidate) []Span {
	const widest = 4 * afterCue // in bytes
	var sure, loose, further []Span
	first := sort.Search(len(all), func(i int) bool { return all[i].End > c.Start-widest })
	for _, k := range all[first:] {
		if k.Start > c.End+widest {
			break
		}
		gap, limit := text[min(c.End, k.Start):k.Start], afterCue
		if k.End <= c.Start {
			gap, limit = text[k.End:c.Start], beforeCue
		}
		distance := utf8.RuneCountInString(gap)
		switch {
		case k.label == firmly, distance > limit, k.wordLike && (distance > besideCue || k.Start < c.End || c.hint):
		case strings.HasSuffix(text[:k.Start], "=") && distance > 1: // another key's value
		case k.Start < c.End && k.End > c.Start: // the cue itself, such as 2FA
		case strings.Contains(gap, "\n") && strings.Contains(gap, `"`): // another item of a list
		case sentenceEnd.MatchString(text[min(c.Start, k.Start):max(c.Start, k.Start)]):
			if k.label == unlabelled && (k.usual || !c.hint && k.Start > c.End && endsClause(text[k.End:]) && startsClause(text[:k.Start])) {
				further = append(further, k.Span)
			}
		case k.End <= c.Start && !k.usual && strings.Contains(strings.TrimLeft(gap, ":"), ": "): // a log's columns
		case k.label == loosely:
			if k.Start > c.End {
				loose = append(loose, k.Span)
			}
		default:
			sure = append(sure, k.Span)
		}
	}
	switch {
	case len(sure) > 0:
		return sure
	case strings.Contains(text[max(0, c.Start-afterCue):min(len(text), c.End+2*afterCue)], Mask): // its code is masked already
		return nil
	case len(loose) > 0:
		return loose[len(loose)-1:]
	}
	return further[:min(1, len(further))]
}

func startsClause(before string) bool {
	before = strings.TrimRight(before, " ")
	return strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ":") || strings.HasSuffix(before, ".") || copulas[wordsBefore(before)[0]]
}

func endsClause(after string) bool { return wordAfter(after) == "" }
