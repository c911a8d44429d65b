package risk

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// phrase is text as a list of folded words. In scripts that are written
// without spaces, each character is an item.
type phrase []string

func newPhrase(text string) phrase {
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

var (
	clauseEnd = regexp.MustCompile(`[\n|·•，。：！？、]|[,.;:!?]\s|\s[-–—]\s`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	idAffix   = regexp.MustCompile(`(?i)btn|button`)
	price     = regexp.MustCompile(`(?i)(?:\p{Sc}|\b(?:usd|eur|gbp|inr|brl|idr|aed|sar|chf|rs\.?|rp\.?))[\s\p{Zs}]?\p{Nd}|` +
		`\p{Nd}[\s\p{Zs}]?(?:\p{Sc}|元|円|원|руб|ر\.س|د\.إ|ريال|(?:usd|eur|gbp|inr|brl|idr|aed|sar|chf|tl|coins|credits|gems)\b)`)
)

// idPhrase reads send_button, btnSend and sendbutton alike.
func idPhrase(id string) phrase {
	return newPhrase(camelHump.ReplaceAllString(idAffix.ReplaceAllString(id, " "), "$1 $2"))
}
