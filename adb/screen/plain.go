package screen

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Plain returns text as a person would type what they see: on one line, without
// invisible marks, and with a keyboard's quotes and dashes.
func Plain(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return oneLine(text)
	}
	return oneLine(norm.NFC.String(strings.Map(plainRune, strings.ReplaceAll(text, "…", "..."))))
}

func plainRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
		return r
	case strings.ContainsRune("‘’‚‛ʼʻ′´‹›＇", r):
		return '\''
	case strings.ContainsRune("“”„‟″«»＂", r):
		return '"'
	case strings.ContainsRune("‐‑‒–—―−﹘﹣－", r):
		return '-'
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}
