package risk

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// phrase is text as a list of folded words. In scripts that are written
// without spaces, each character is an item.
type phrase []string

func newPhrase(text string) phrase {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
	}
	folded := norm.NFC.String(strings.Map(plainRune, norm.NFKD.String(cases.Fold().String(text))))
	var p phrase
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

func (p phrase) with(word string) phrase {
	const arabicArticle = "ال"
	if word = strings.TrimPrefix(word, arabicArticle); word == "" {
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

// words estimates the length in words, at two unspaced characters to one.
func (p phrase) words() int {
	halves := 0
	for _, item := range p {
		if halves += 2; strings.ContainsFunc(item, unspaced) {
			halves--
		}
	}
	return (halves + 1) / 2
}

// clauses splits text where a sentence or a part of a spoken label ends.
func clauses(text string) []string {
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

// idPhrase reads send_button, btnSend and sendbutton alike.
func idPhrase(id string) phrase {
	var spaced strings.Builder
	afterLower := false
	for _, r := range id {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		afterLower = unicode.IsLower(r)
	}
	return newPhrase(idAffixes.Replace(spaced.String()))
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func (p phrase) hasAny(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}
