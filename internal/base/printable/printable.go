// Package printable makes text from agents and phones safe to show: nothing
// in it can move the cursor, reorder a line or hide.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s with every control and invisible character, newlines
// included, written as a Go escape such as \x1b or \u202e.
func Line(s string) string {
	if !Disguised(s) && !strings.ContainsAny(s, "\n\t") {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if hidden(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Lines is [Line] for each line of s: it keeps the newlines.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Disguised reports whether s holds anything that a reader would not see,
// other than newlines and tabs.
func Disguised(s string) bool {
	return !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool {
		return r != '\n' && r != '\t' && hidden(r)
	})
}

func hidden(r rune) bool {
	const emojiStyle = '\ufe0f' // visible: it turns the symbol before it into an emoji
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r != emojiStyle && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Quote puts text from an agent or a phone in quotes, on one line.
func Quote(text string) string { return Line(strconv.Quote(text)) }

// InQuotes escapes only quotation marks, so that text cannot pose as the end of
// the sentence. Whoever shows it escapes the rest.
func InQuotes(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }
