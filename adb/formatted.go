package adb

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"github.com/tapgate/tapgate/adb/screen"
)

var (
	spacedDigits = regexp.MustCompile(`^\+?\(?\d[\d ()/-]*$`) // a telephone, card or date
	digitSpacing = strings.NewReplacer(" ", "", "(", "", ")", "", "/", "", "-", "")
	markedNumber = regexp.MustCompile(`\pN*(?:[.,]\pN+)+`)
	zeroFraction = regexp.MustCompile(`(\pN)[.,]00?(\PN*)$`)
	paddedCents  = regexp.MustCompile(`(\pN[.,]\pN)0(\PN*)$`)
	otherPoint   = regexp.MustCompile(`(\pN)[·．，٫\p{Sc}](\pN)`) // 12€50 is no 1250
	amount       = regexp.MustCompile(`^(-?\d+)(?:[.,](\d\d?))?$`)
	letters      = regexp.MustCompile(`\pL+\$?`)
	currencySign = regexp.MustCompile(`^(\pL\pL?\$|kr|zł|kč|ft|lei|tl|rp|rs|rm|руб|грн|円|元|원)$`)
	localNumber  = regexp.MustCompile(`^\d{7,}$`) // of a telephone, without its country's code
	countryCode  = regexp.MustCompile(`^\+[1-9]\d{0,2}$`)
	dottedWord   = regexp.MustCompile(`\pL[._]\pL`)
)

// formats reports whether shown is what was typed, as a field formats it: in
// another letter case, and with spaces, punctuation, a currency sign or a
// country's dialling code put in. Nothing may be lost, and no decimal point or
// minus sign added.
func formats(typed, shown string) bool {
	typed, shown = normalised(typed), normalised(shown)
	if spacedDigits.MatchString(typed) {
		typed = digitSpacing.Replace(typed)
	}
	if prefix, ok := strings.CutSuffix(digitSpacing.Replace(shown), typed); ok && localNumber.MatchString(typed) && countryCode.MatchString(prefix) {
		return true
	}
	if fractions(typed) == "" {
		shown = zeroFraction.ReplaceAllString(shown, "$1$2")
	}
	sum := amount.FindStringSubmatch(typed)
	if sum != nil {
		shown = letters.ReplaceAllStringFunc(shown, withoutCurrency)
		if len(sum[2]) == 1 {
			shown = paddedCents.ReplaceAllString(shown, "$1$2")
		}
	}
	switch {
	case typed == "", fractions(typed) != fractions(shown), negative(typed) != negative(shown):
		return false
	case !slices.Equal(dottedWord.FindAllString(typed, -1), dottedWord.FindAllString(shown, -1)):
		return false // jo.ann@ is another address than joann@
	case sum != nil: // its decimal point may be shown as a comma
		typed = sum[1] + sum[2]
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

// normalised is plain text in lower case, with Western digits and decimal points.
func normalised(text string) string {
	return otherPoint.ReplaceAllString(strings.Map(func(r rune) rune {
		for _, zero := range "٠۰०０" {
			if r >= zero && r <= zero+9 {
				return '0' + r - zero
			}
		}
		return unicode.ToLower(r)
	}, screen.Plain(text)), "$1.$2")
}

func withoutCurrency(word string) string {
	if _, err := currency.ParseISO(word); err == nil || currencySign.MatchString(word) {
		return ""
	}
	return word
}

// fractions returns the digits after each decimal point. A mark that is
// repeated, or is the only one and has three digits after it, groups them instead.
func fractions(text string) (digits string) {
	for _, number := range markedNumber.FindAllString(text, -1) {
		at := strings.LastIndexAny(number, ".,")
		whole, mark, after := number[:at], number[at:at+1], []rune(number[at+1:])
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
