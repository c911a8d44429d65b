package apk

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// markup is what apps leave in a string for Html.fromHtml.
var markup = regexp.MustCompile(`(?i)</?(a|b|i|u|em|strong|font|span|small|big)(\s[^<>]*)?>`)

func withoutMarkup(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return markup.ReplaceAllString(text, "")
}

// clean leaves what a reader sees: single spaces, and nothing invisible.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(norm.NFKC.String(text)), " ")
}

// fold gives clean text one form in every case. Buttons are often shown in
// capitals, which lose Greek's accents, Turkish's dotless i and German's ß.
func fold(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		writeFolded(&b, r)
	}
	return b.String()
}

func writeFolded(b *strings.Builder, r rune) {
	switch r = unicode.ToLower(unicode.ToUpper(r)); {
	case r == 'ß':
		b.WriteString("ss")
	case r == '‘' || r == '’':
		b.WriteByte('\'')
	case r >= 'ΐ' && r <= 'ώ':
		b.WriteRune([]rune(norm.NFD.String(string(r)))[0])
	default:
		b.WriteRune(r)
	}
}

// unfold returns the part of text whose folded form starts and ends at those bytes.
func unfold(text string, from, to int) string {
	var folded, part strings.Builder
	for _, r := range text {
		if folded.Len() >= from && folded.Len() < to {
			part.WriteRune(r)
		}
		writeFolded(&folded, r)
	}
	return part.String()
}
