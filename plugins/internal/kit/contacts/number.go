package contacts

import (
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Number is a phone number: digits, after a plus if the country code is among them.
type Number string

// ParseNumber reads a number as people write it: with spaces, dashes, dots or
// brackets, with 00 for the plus, with "(0)" after the country code, and in
// any script's digits. Carrier codes and extensions are refused.
func ParseNumber(text string) (Number, error) {
	const shortest, longest = 3, 15
	var b strings.Builder
	written := strings.TrimPrefix(kit.Fold(text), "tel:")
	if start := strings.TrimLeft(written, "( "); strings.HasPrefix(start, "+") || strings.HasPrefix(start, "00") {
		written = strings.Replace(written, "(0)", "", 1)
	}
	for _, r := range written {
		switch {
		case unicode.IsDigit(r):
			b.WriteByte(digit(r))
		case (r == '+' || r == '＋') && b.Len() == 0:
			b.WriteByte('+')
		case !unicode.Is(unicode.Pd, r) && !strings.ContainsRune(" .()/", r):
			return "", errNumber(text)
		}
	}
	number := b.String()
	if rest, ok := strings.CutPrefix(number, "00"); ok && len(rest) > 7 {
		number = "+" + rest
	}
	if n := len(Number(number).Digits()); n < shortest || n > longest || strings.HasPrefix(number, "+0") {
		return "", errNumber(text)
	}
	return Number(number), nil
}

func errNumber(text string) error {
	return core.Errorf(core.Invalid, "%s is not a phone number; write one such as +1 555 0100", printable.Quote(text))
}

// digit relies on Unicode keeping each script's digits in a run from zero.
func digit(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}

// Digits is the number without its plus.
func (n Number) Digits() string { return strings.TrimPrefix(string(n), "+") }

// International reports whether the number has its country code.
func (n Number) International() bool { return strings.HasPrefix(string(n), "+") }

// Same reports whether two numbers can be one line: they are equal, or one is
// the other as it is dialled within its country.
func (n Number) Same(other Number) bool {
	const shortestNational, longestCode = 7, 3
	if n.International() == other.International() {
		return n == other && n != ""
	}
	if other.International() {
		n, other = other, n
	}
	national := strings.TrimLeft(other.Digits(), "0")
	code, ok := strings.CutSuffix(n.Digits(), national)
	return ok && len(national) >= shortestNational && len(code) <= longestCode
}
