package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// Currencies that are written with letters, in lower case and without a final dot.
var (
	currencyBefore = strings.Fields("s/ rs rp rm kr ksh tsh ush sh gs bs b/ fr tk nt r q n k лв грн ر.س د.إ ج.م रु")
	currencyAfter  = strings.Fields(`kr zł zl kč ft lei лв грн руб р сом сум тг ден дин din rsd kn lekë tl dh dhs da fcfa cfa đ vnd rs tk birr
		ر.س د.إ ج.م د.ع د.ك ريال ریال درهم دينار جنيه تومان रुपये টাকা euro euros eur usd dollars pounds pesos reais soles rupees рублей coins credits gems tokens`)
	// currencyUnspaced are followed by the next word with no space.
	currencyUnspaced = strings.Fields("元 円 圓 块 원 บาท")
)

// IsPrice reports whether text holds a number beside a currency's sign, code or name.
func IsPrice(text string) bool {
	for {
		start := strings.IndexFunc(text, unicode.IsDigit)
		if start < 0 {
			return false
		}
		before := strings.TrimRightFunc(text[:start], isGap)
		text = strings.TrimLeftFunc(text[start:], func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune(".,-", r) })
		after := strings.TrimLeftFunc(text, isGap)
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		lastWord := before[len(strings.TrimRightFunc(before, func(r rune) bool { return inWord(r) || r == '/' })):]
		nextWord := after[:len(after)-len(strings.TrimLeftFunc(after, inWord))]
		if unicode.Is(unicode.Sc, last) || unicode.Is(unicode.Sc, next) || isCurrency(lastWord, currencyBefore) || isCurrency(nextWord, currencyAfter) ||
			slices.ContainsFunc(currencyUnspaced, func(name string) bool { return strings.HasPrefix(after, name) }) {
			return true
		}
	}
}

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.M) || r == '.' }

func isCurrency(word string, names []string) bool {
	word = strings.TrimRight(word, ".")
	if len(word) == 3 && word == strings.ToUpper(word) {
		if _, err := currency.ParseISO(word); err == nil {
			return true
		}
	}
	// One Latin letter, as in "R 50", is a currency only as a capital.
	return (len(word) != 1 || word[0] < 'a') && slices.Contains(names, strings.ToLower(word))
}

// IsCurrencySign reports whether text is a sign that is drawn apart from its amount.
func IsCurrencySign(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && unicode.Is(unicode.Sc, r)
}
