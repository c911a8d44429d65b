package otp

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	wordStart   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	secretField = regexp.MustCompile(`(?i)\b(pass|passwd|passphrase|pwd?|cvv2?|cvc|secret)\b|密码|密碼`)
)

// NamesSecret reports whether a field's label or id asks for a password, a PIN or a code.
func NamesSecret(name string) bool {
	words := strings.ReplaceAll(wordStart.ReplaceAllString(name, "$1 $2"), "_", " ")
	return secretField.MatchString(words) || announces(words)
}

var address = regexp.MustCompile(`^(\S+@\S+\.\pL+|(\w+://|www\.)\S+|[\pL\d-]+(\.\pL+)+(/\S*)?)$`)

// LooksLikePassword reports whether a text is one longer word that mixes letters with digits or signs, and no address.
func LooksLikePassword(text string) bool {
	sign := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("!@#$%^&*_+=~", r) }
	return utf8.RuneCountInString(text) >= 6 && !strings.ContainsFunc(text, unicode.IsSpace) && !address.MatchString(text) &&
		strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, sign)
}
