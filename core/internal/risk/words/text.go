package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Phrase is text as a list of folded words. In scripts that are written
// without spaces, each character is an item.
type Phrase []string

// Parse drops case, accents, digits and punctuation.
func Parse(text string) Phrase {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
	}
	folded := norm.NFC.String(strings.Map(plainRune, norm.NFKD.String(cases.Fold().String(text))))
	var p Phrase
	for _, word := range strings.FieldsFunc(folded, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) {
		start := 0
		for i, r := range word {
			if unspaced(r) {
				p = append(p.with(word[start:i]), string(r))
				start = i + len(string(r))
			}
		}
		p = p.with(word[start:])
	}
	return p
}

func (p Phrase) with(word string) Phrase {
	const arabicArticle = "ال"
	word = strings.TrimPrefix(word, arabicArticle)
	if word == "" {
		return p
	}
	return append(p, word)
}

// plainRune drops what writers of one word disagree on: accents, vowel points
// and characters that cannot be seen.
func plainRune(r rune) rune {
	const tatweel, nukta, candrabindu, anusvara = '\u0640', '\u093c', '\u0901', '\u0902'
	switch {
	case r == 'ı':
		return 'i'
	case r == candrabindu:
		return anusvara
	case r >= 0x300 && r <= 0x36f, r >= 0x64b && r <= 0x65f, r == tatweel, r == nukta,
		r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return unicode.ToLower(r)
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

// Words estimates the length in words, at two unspaced characters to one.
func (p Phrase) Words() int {
	halves := 0
	for _, item := range p {
		halves++
		if !strings.ContainsFunc(item, unspaced) {
			halves++
		}
	}
	return (halves + 1) / 2
}

// Clauses splits text where a sentence or a part of a spoken label ends.
func Clauses(text string) []string {
	var all []string
	start := 0
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		spaceAfter := strings.HasPrefix(text[min(end, len(text)):], " ")
		if strings.ContainsRune("\n|·•，。：！？、", r) || spaceAfter && strings.ContainsRune(",.;:!?", r) ||
			spaceAfter && strings.ContainsRune("-–—", r) && strings.HasSuffix(text[:i], " ") {
			all, start = append(all, text[start:i]), end
		}
	}
	return append(all, text[start:])
}

var idAffixes = strings.NewReplacer("button", " ", "btn", " ")

// ParseID reads send_button, btnSend and sendbutton alike.
func ParseID(id string) Phrase {
	var spaced strings.Builder
	afterLower := false
	for _, r := range id {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		afterLower = unicode.IsLower(r)
	}
	return Parse(idAffixes.Replace(spaced.String()))
}

func HasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func HasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// HasAny reports whether p holds one of these very words.
func (p Phrase) HasAny(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}

func HasLetterOrDigit(text string) bool { return HasLetter(text) || HasDigit(text) }

// IsQuestion reports whether a line of text ends in a question mark.
func IsQuestion(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(line, isGap)
		asksInGreek := strings.HasSuffix(line, ";") && strings.ContainsFunc(line, func(r rune) bool { return unicode.Is(unicode.Greek, r) })
		if asksInGreek || strings.TrimRight(line, "?？؟\u037e") != line {
			return true
		}
	}
	return false
}

var (
	dateOrTime = regexp.MustCompile(`\d:\d\d|\d[/.-]\d\d?[/.-]\d`)
	// phoneNumber may follow a word such as "Mobile", if it starts as no order's number does.
	phoneNumber = regexp.MustCompile(`^[\p{Cf}\s]*(?:[+(*]|\pL+[.:]? [+(0])?(?:\p{Nd}[-\p{Zs}().]{0,2}){7,15}[\p{Cf}\s]*$`)
)

func HasDateOrTime(text string) bool { return dateOrTime.MatchString(text) }

func IsPhoneNumber(text string) bool { return phoneNumber.MatchString(text) }
