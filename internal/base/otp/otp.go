// Package otp finds one-time codes in text.
//
// A code is told from an order number, a price or a date by the words around
// it. Masking a text twice gives the same as masking it once.
package otp

import (
	"regexp"
	"slices"
	"strings"
)

// Mask stands for a code, whatever its length.
const Mask = "[one-time code]"

// Span is where a code stands in a text, in bytes.
type Span struct{ Start, End int }

// In returns the code.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// Find returns the codes of a text, in order.
func Find(text string) []Span {
	text = unescaped(text)
	all := withLetterCodes(text, candidates(text))
	if len(all) == 0 {
		return nil
	}
	var found []Span
	for _, c := range cues(text) {
		found = append(found, c.codes(text, all)...)
	}
	return inOrder(found)
}

var escape = regexp.MustCompile(`\\([nrt]|u[0-9a-fA-F]{4})`)

// unescaped makes white space of the escapes in quoted text, and keeps every byte in its place.
func unescaped(text string) string {
	return escape.ReplaceAllStringFunc(text, func(e string) string {
		if e == `\n` {
			return " \n"
		}
		return strings.Repeat(" ", len(e))
	})
}

func inOrder(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return slices.CompactFunc(spans, func(a, b Span) bool { return a.Start < b.End && b.Start < a.End })
}

// Replace puts [Mask] in place of some spans, which are in order.
func Replace(text string, spans []Span) string {
	var b strings.Builder
	end := 0
	for _, s := range spans {
		b.WriteString(text[end:s.Start])
		b.WriteString(Mask)
		end = s.End
	}
	return b.String() + text[end:]
}

// Hide masks the codes of a text.
func Hide(text string) string { return Replace(text, Find(text)) }

// HideAmong masks the codes of texts that are shown together, as [FindAmong] finds them.
func HideAmong(texts ...*string) {
	plain := make([]string, len(texts))
	for i, text := range texts {
		plain[i] = *text
	}
	for i, spans := range FindAmong(plain) {
		*texts[i] = Replace(plain[i], spans)
	}
}

// FindAmong is [Find] for texts in the order in which they are shown together,
// such as a title and its message. A number that stands alone is a code if a
// neighbour announces one, and a code is one wherever it is repeated.
func FindAmong(texts []string) [][]Span {
	found, known := make([][]Span, len(texts)), map[string]bool{}
	for i, text := range texts {
		found[i] = Find(text)
		if s, ok := Alone(text); ok && len(found[i]) == 0 && announced(texts, i) {
			found[i] = []Span{s}
		}
		for _, s := range found[i] {
			known[Bare(s.In(text))] = true
		}
	}
	if len(known) == 0 {
		return found
	}
	for i, text := range texts {
		found[i] = inOrder(append(found[i], Repeats(text, func(code string) bool { return known[code] })...))
	}
	return found
}

// announced reports whether one of the two texts before texts[i], or the one after it, speaks of a code without giving it.
func announced(texts []string, i int) bool {
	before, after := strings.Join(texts[max(0, i-1):i], ""), strings.Join(texts[i+1:min(len(texts), i+2)], "")
	if isQuantity(before, texts[i], after) || labelOf(before) != unlabelled && !announces(before) {
		return false
	}
	return slices.ContainsFunc(texts[max(0, i-2):min(len(texts), i+2)], func(text string) bool {
		return announces(text) && len(Find(text)) == 0
	})
}

// announces reports whether a text speaks of a one-time code.
func announces(text string) bool {
	return slices.ContainsFunc(cues(text), func(c cue) bool { return !c.hint }) && !strings.Contains(text, Mask)
}

// Alone reports whether a text is nothing but something that could be a code.
func Alone(text string) (Span, bool) {
	const longest = 64
	if len(text) > longest {
		return Span{}, false
	}
	all := candidates(text)
	if len(all) != 1 || all[0].wordLike || strings.ContainsFunc(text[:all[0].Start]+text[all[0].End:], isWordRune) {
		return Span{}, false
	}
	return all[0].Span, true
}

// Repeats finds codes that are known already. known is given them [Bare].
func Repeats(text string, known func(code string) bool) (found []Span) {
	for _, c := range candidates(unescaped(text)) {
		if known(Bare(c.In(text))) {
			found = append(found, c.Span)
		}
	}
	return found
}

// Bare returns a code without the spaces and dashes that group it.
func Bare(code string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return r
		}
		return -1
	}, code)
}
