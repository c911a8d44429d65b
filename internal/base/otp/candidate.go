package otp

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// candidate has the shape of a code, and is not plainly something else.
type candidate struct {
	Span
	label label
	// wordLike ones pass for ids and words, so they count only right beside a cue.
	wordLike bool
	// usual is six digits.
	usual bool
}

// label says whether the words before a number call it something else.
type label int

const (
	unlabelled label = iota
	loosely          // "your account: 482913" may yet be the account's code
	firmly           // "order 482913"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isCodeRune leaves out other scripts' letters, some of which need no space before a code.
func isCodeRune(r rune) bool {
	return unicode.IsDigit(r) || r < utf8.RuneSelf && unicode.IsLetter(r)
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
}

// groups returns the runs of letters and digits that hold a digit.
func groups(text string) (all []Span) {
	start, digit := -1, false
	for i, r := range text + " " {
		switch {
		case isCodeRune(r):
			if start < 0 {
				start, digit = i, false
			}
			digit = digit || unicode.IsDigit(r)
		case start >= 0:
			if digit {
				all = append(all, Span{start, i})
			}
			start = -1
		}
	}
	return all
}

func candidates(text string) (found []candidate) {
	for rest := groups(text); len(rest) > 0; {
		n := 1
		for n < len(rest) && joined(text, rest[n-1], rest[n]) {
			n++
		}
		s := Span{rest[0].Start, rest[n-1].End}
		if before := text[:s.Start]; shaped(s.In(text), n) && !isQuantity(before, s.In(text), text[s.End:]) {
			bare := Bare(s.In(text))
			c := candidate{Span: s, label: labelOf(before), wordLike: bare != strings.ToUpper(bare)}
			c.usual = allDigits(bare) && utf8.RuneCountInString(bare) == 6
			found = append(found, c)
		}
		rest = rest[n:]
	}
	return found
}

// letterCode is capitals that end a sentence such as "your code is".
var letterCode = regexp.MustCompile(`(?:[:：]| is)\s*([A-Z]{5,8}|[A-Z\d]{3,4}-[A-Z\d]{3,4})(?:[.\n"]| \n|$)`)

// withLetterCodes adds the codes that need have no digit.
func withLetterCodes(text string, all []candidate) []candidate {
	for _, at := range letterCode.FindAllStringSubmatchIndex(text, -1) {
		if s := (Span{at[2], at[3]}); len(candidates(s.In(text))) == 0 && strings.ContainsFunc(s.In(text), unicode.IsLetter) {
			all = append(all, candidate{Span: s, wordLike: true})
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return a.Start - b.Start })
	return all
}

// joined reports whether two groups are parts of one number, date or code.
func joined(text string, a, b Span) bool {
	switch text[a.End:b.Start] {
	case "-", ".", ",", ":", "/", "\u2011", "–":
		return true
	case " ", "\u00a0", "\u202f", "\u2009":
		size := utf8.RuneCountInString(a.In(text))
		return size <= 4 && size == utf8.RuneCountInString(b.In(text)) && allDigits(a.In(text)) && allDigits(b.In(text))
	}
	return false
}

// notCodes are measures, sizes, the ends of card numbers, amounts and spans of years.
var notCodes = regexp.MustCompile(`^(\d+([a-z]+|[KMGT]B|[AP]M)|\d+x\d+|0x\w+|(?i:x{2,}|rs|inr|usd|eur)\d+|(19|20)\d\d-(19|20)\d\d|\d\d-\d\d-\d\d)$`)

// shaped accepts 4 to 10 characters, whole or in groups of one size.
func shaped(s string, groups int) bool {
	size := utf8.RuneCountInString(Bare(s))
	if size < 4 || size > 10 || strings.ContainsAny(s, ".,:/") || notCodes.MatchString(s) {
		return false
	}
	parts := strings.FieldsFunc(s, func(r rune) bool { return !isCodeRune(r) })
	uneven := slices.ContainsFunc(parts, func(part string) bool { return utf8.RuneCountInString(part)*groups != size })
	return !uneven && (groups == 1 || size <= 8)
}

// reach is how many bytes beside a number are searched for its label or unit.
const reach = 48

// wordsBefore returns the last words of a text, nearest first, in lower case.
func wordsBefore(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text[max(0, len(text)-reach):]), func(r rune) bool { return !isWordRune(r) && !unicode.IsMark(r) })
	slices.Reverse(words)
	return append(words, "", "", "")
}

func wordAfter(text string) string {
	text = strings.TrimLeft(text[:min(len(text), reach)], " \u00a0")
	if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		text = text[:end]
	}
	return strings.ToLower(text)
}

// isQuantity reports whether a number is a price, a measure, a year or a part of something longer.
func isQuantity(before, number, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " \u00a0"))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " \u00a0"))
	switch words := wordsBefore(before); {
	case unicode.Is(unicode.Sc, last), unicode.Is(unicode.Sc, next), last == '©', strings.ContainsRune("%元円원年년", next):
		return true
	case strings.ContainsAny(before[max(0, len(before)-1):], "+_@{"), strings.HasPrefix(after, "_"):
		return true
	case currencies[words[0]], currencies[wordAfter(after)], units[wordAfter(after)]:
		return true
	case len(number) == 4 && (strings.HasPrefix(number, "19") || strings.HasPrefix(number, "20")):
		return slices.ContainsFunc(words[:2], func(word string) bool { return months[word] })
	}
	return false
}

func labelOf(before string) label {
	near := strings.TrimRight(before[max(0, len(before)-reach):], " \u00a0")
	if strings.HasSuffix(near, "\n") || strings.HasSuffix(near, ",") {
		return unlabelled
	}
	how := firmly
	if strings.HasSuffix(near, ":") || strings.HasSuffix(near, "：") || strings.HasSuffix(near, "-") {
		how = loosely
	}
	for i, word := range wordsBefore(before)[:3] {
		switch {
		case i == 0 && strings.HasSuffix(near, ".") && !fillers[word] && word != "ref" && word != "tel":
			return unlabelled // the label belongs to the sentence before
		case labels[word], slices.ContainsFunc(labelEndings, func(end string) bool { return strings.HasSuffix(word, end) }):
			return how
		case copulas[word]:
			how = loosely
		case !fillers[word]:
			if strings.HasSuffix(near, "#") || strings.HasSuffix(near, "№") || strings.HasSuffix(before, "*") {
				return loosely
			}
			return unlabelled
		}
	}
	return unlabelled
}
