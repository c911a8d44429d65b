package adb

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

var (
	spacedDigits = regexp.MustCompile(`^\+?\(?\d[\d ()/-]*$`) // a telephone, card or date
	digitSpacing = strings.NewReplacer(" ", "", "(", "", ")", "", "/", "", "-", "")
	markedNumber = regexp.MustCompile(`\pN*(?:[.,٫]\pN+)+`)
	zeroFraction = regexp.MustCompile(`(\pN)[.,]00?(\PN*)$`)
)

// formats reports whether shown is what was typed, as a field dresses it: in
// another letter case, and with spaces, punctuation or a currency sign put in.
// Nothing may be lost, and no decimal point or minus sign added.
func formats(typed, shown string) bool {
	typed, shown = strings.ToLower(screen.Plain(typed)), strings.ToLower(screen.Plain(shown))
	if spacedDigits.MatchString(typed) {
		typed = digitSpacing.Replace(typed)
	}
	if fractions(typed) == "" {
		shown = zeroFraction.ReplaceAllString(shown, "$1$2")
	}
	if typed == "" || fractions(typed) != fractions(shown) || negative(typed) != negative(shown) {
		return false
	}
	rest := []rune(typed)
	for _, r := range shown {
		switch {
		case len(rest) > 0 && r == rest[0]:
			rest = rest[1:]
		case !unicode.In(r, unicode.Space, unicode.Punct, unicode.Sc) && r != '+':
			return false
		}
	}
	return len(rest) == 0
}

// fractions returns the digits after each decimal point. A mark that is
// repeated, or is the only one and has three digits after it, groups them instead.
func fractions(text string) (digits string) {
	for _, number := range markedNumber.FindAllString(text, -1) {
		at := strings.LastIndexAny(number, ".,٫")
		whole, mark, after := number[:at], string([]rune(number[at:])[0]), []rune(number[at:])[1:]
		groups := strings.Contains(whole, mark) || len(after) == 3 && whole != "" && whole[0] != '0' && !strings.ContainsAny(whole, ".,")
		if !groups {
			digits += string(after) + " "
		}
	}
	return digits
}

func negative(text string) bool {
	before := text[:max(0, strings.IndexFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }))]
	return strings.Contains(before, "-")
}
