// Package secrets keeps one invariant: what is sealed or masked reaches no
// agent, log or screen.
//
// [Values] masks passwords, typed text and one-time codes in what is recorded
// or shown. A [Vault] fills in stored secrets, masks what a phone shows, and
// keeps what was masked for the two who may have it: the operator who decides
// on typed text, and the agent to whom a person gives a code.
package secrets

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate/tapgate/internal/base/otp"
)

// Mask stands for a hidden value, whatever its length.
const Mask = "••••"

// Values is what must not be recorded or shown. Its methods also mask one-time
// codes, so the empty set has its use.
type Values []value

type value struct {
	text string
	kind kind
}

type kind int

const (
	secret   kind = iota // stored, or declared by a plugin
	password             // typed into a password field
	code                 // a one-time code that an agent was given
	unplaced             // to be typed into a field that is not known to be ordinary
	ordinary             // typed into an ordinary field after all, which cancels unplaced
)

// valuesOf splits texts at Enter and Tab: the parts are typed together, but may be shown apart.
func valuesOf(k kind, texts ...string) (values Values) {
	for _, text := range texts {
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(focusKeys, r) }) {
			if !OnlyPlaceholders(part) {
				values = append(values, value{part, k})
			}
		}
	}
	return values
}

// Scrub masks the values and the one-time codes of a text.
func (h Values) Scrub(text string) string { return otp.Hide(h.mask(text, password)) }

// ScrubMessage is Scrub for tapgate's own words, which put typed text in quotes.
func (h Values) ScrubMessage(text string) string { return otp.Hide(h.mask(text, secret)) }

// ScrubAll is Scrub for each text.
func (h Values) ScrubAll(texts []string) []string { return each(texts, h.Scrub) }

func each(texts []string, f func(string) string) []string {
	changed := slices.Clone(texts)
	for i, text := range texts {
		changed[i] = f(text)
	}
	return changed
}

// mask leaves other words whole. A value is masked where it is the whole text
// or stands in quotes, and in a link or as a word if it is long enough to be recognised.
// One that could be a word of the sentence is masked as a word only up to the kind loosest.
func (h Values) mask(text string, loosest kind) string {
	skip := map[value]bool{}
	for _, v := range h {
		if v.kind == ordinary {
			skip[v], skip[value{v.text, unplaced}] = true, true
		}
	}
	for _, v := range h {
		if skip[v] || len(v.text) > len(text) {
			continue
		}
		skip[v] = true
		size := utf8.RuneCountInString(v.text)
		plain := !strings.ContainsFunc(v.text, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
		asWord := !plain && size >= 3 || size >= 4 && v.kind <= loosest
		anywhere := !plain && size >= 8 && v.kind <= password
		for _, spelling := range spellings(v.text) {
			text = replaceWhere(text, spelling, func(before, after string) bool {
				return anywhere || quoted(before, after) || asWord && apart(before, after)
			})
			if size >= 3 && strings.Contains(text, spelling) {
				text = maskInLinks(text, spelling)
			}
		}
	}
	return text
}

func replaceWhere(text, old string, ok func(before, after string) bool) string {
	var b strings.Builder
	written := 0
	for from := 0; ; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			return b.String() + text[written:]
		}
		start := from + i
		from = start + len(old)
		if ok(text[:start], text[from:]) {
			b.WriteString(text[written:start] + Mask)
			written = from
		}
	}
}

// What stands on each side of typed text: a quotation mark, or an Enter or a Tab, which may be escaped.
var edges = []string{`"`, `\"`, `\n`, `\r`, `\t`, "\n", "\r", "\t"}

func opens(before string) bool {
	return before == "" || slices.ContainsFunc(edges, func(edge string) bool { return strings.HasSuffix(before, edge) })
}

func quoted(before, after string) bool {
	return opens(before) && (after == "" || slices.ContainsFunc(edges, func(edge string) bool { return strings.HasPrefix(after, edge) }))
}

func apart(before, after string) bool {
	inWord := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) }
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return (opens(before) || !inWord(last)) && !inWord(next)
}

// InLinks returns the values that the links among some parameters carry.
func (h Values) InLinks(params json.RawMessage) (carried Values) {
	links := slices.DeleteFunc(StringsIn(params), func(text string) bool { return !link.MatchString(text) })
	for _, v := range h {
		carries := func(text string) bool { return Values{v}.mask(text, password) != text }
		if !slices.ContainsFunc(links, carries) || slices.Contains(carried, v) {
			continue
		}
		if v.kind != unplaced || !slices.Contains(h, value{v.text, ordinary}) {
			carried = append(carried, v)
		}
	}
	return carried
}

// link is a scheme and the rest of its word.
var link = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*:[^ "\n]+`)

func maskInLinks(text, value string) string {
	return link.ReplaceAllStringFunc(text, func(found string) string {
		scheme, rest, _ := strings.Cut(found, ":")
		return scheme + ":" + strings.ReplaceAll(rest, value, Mask)
	})
}

var unescapeHTML = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// spellings are the ways in which a value shows: between JSON's or Go's quotes, escaped for a link, or bare.
func spellings(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always encodes
	inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inQuery := url.QueryEscape(value)
	return slices.Compact([]string{
		inside(string(inJSON)), unescapeHTML.Replace(inside(string(inJSON))), inside(strconv.Quote(value)), value,
		inQuery, strings.ReplaceAll(inQuery, "+", "%20"),
	})
}

// IsMasked reports whether something has been taken out of parameters.
func IsMasked(params json.RawMessage) bool {
	return strings.Contains(string(params), Mask) || strings.Contains(string(params), otp.Mask)
}

// scrubbedError still matches its cause in errors.Is, but does not give its words away.
type scrubbedError struct {
	message string
	cause   error
}

func (e scrubbedError) Error() string { return e.message }
func (e scrubbedError) Unwrap() error { return e.cause }

// ScrubError is ScrubMessage for an error.
func (h Values) ScrubError(err error) error {
	if err == nil {
		return nil
	}
	if message := h.ScrubMessage(err.Error()); message != err.Error() {
		return scrubbedError{message, err}
	}
	return err
}
