package apk

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// placeholder is one of java.util.Formatter's, as apps use them.
var placeholder = regexp.MustCompile(`%%|%(?:([1-9])\$)?[-+0,]*\d*(?:\.\d+)?([sSdf])`)

// replacePlaceholders calls with for each one, with its argument's number from 1.
func replacePlaceholders(text string, with func(written string, argument int, numeric bool) string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	unnumbered := 0
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		if written == "%%" {
			return "%"
		}
		number, _, _ := strings.Cut(written[1:], "$")
		argument, err := strconv.Atoi(number)
		if err != nil {
			unnumbered++
			argument = unnumbered
		}
		return with(written, argument, !strings.HasSuffix(strings.ToLower(written), "s"))
	})
}

// fill puts in the arguments that it is given, and leaves the other placeholders.
func fill(text string, arguments map[int]string) string {
	return replacePlaceholders(text, func(written string, argument int, _ bool) string {
		if value, given := arguments[argument]; given {
			return value
		}
		return written
	})
}

// pattern is a folded wording in which each placeholder has become a gap: the
// byte 0xff, which no text holds, the argument's number, and 'd' or 's'.
type pattern struct {
	text string
	item int32
}

const (
	gap     = "\xff"
	gapSize = 3
)

// A pattern is found in a label by its anchor, which is the start of its longest words.
var anchorSizes = [...]int{8, 4, 1}

func (b *builder) addPattern(text string, place int32) {
	const patternCost, maxGaps = 48, 9
	var gaps []string
	words := strings.Split(replacePlaceholders(text, func(_ string, argument int, numeric bool) string {
		kind := byte('s')
		if numeric {
			kind = 'd'
		}
		gaps = append(gaps, gap+string([]byte{byte(min(argument, maxGaps)), kind}))
		return gap
	}), gap)
	if len(gaps) == 0 || len(gaps) > maxGaps || !telling(words, gaps) {
		return
	}
	var longest string
	p := pattern{item: place}
	for i, written := range words {
		part := fold(written)
		if len(part) > len(longest) {
			longest = part
		}
		p.text += part
		if i < len(gaps) {
			p.text += gaps[i]
		}
	}
	size := anchorSizes[slices.IndexFunc(anchorSizes[:], func(size int) bool { return size <= len(longest) })]
	key := strings.Clone(longest[:size])
	if list := b.patterns[key]; len(list) == 0 || list[len(list)-1] != p {
		b.patterns[key] = append(list, p)
		b.size += patternCost + len(p.text)
	}
}

// telling reports whether a pattern has words enough to be told from what
// people write. "%s, %s" and "%s de %s" would match a name.
func telling(words, gaps []string) bool {
	size := 0
	for _, r := range strings.Join(words, "") {
		if unicode.IsLetter(r) {
			size += utf8.RuneLen(r)
		}
	}
	return size >= 3 || size > 0 && !slices.ContainsFunc(gaps, func(g string) bool { return g[2] == 's' })
}

// filled returns the strings whose patterns match, or none if finding them
// all is too much work: the one left out might be the riskiest.
func (s *Strings) filled(label, folded string) (found []Entry) {
	m := matcher{label: folded, steps: 20_000}
	for at := range folded {
		for _, size := range anchorSizes {
			if at+size > len(folded) {
				continue
			}
			key := folded[at : at+size]
			candidates := s.patterns[key]
			if candidates == nil || strings.Index(folded, key) < at {
				continue
			}
			for _, p := range candidates {
				m.spans = m.spans[:0]
				if m.match(p.text, 0) {
					found = append(found, m.fill(s.entries[p.item], label)...)
				}
				if m.steps < 0 {
					return nil
				}
			}
		}
	}
	return found
}

type matcher struct {
	label string // folded
	spans []span
	steps int
}

type span struct{ argument, from, to int }

// match reports whether pattern covers the label from at to its end.
func (m *matcher) match(pattern string, at int) bool {
	m.steps--
	rest := m.label[at:]
	if pattern != "" && pattern[0] != gap[0] && !strings.HasPrefix(rest, pattern[:1]) {
		return false
	}
	next := strings.Index(pattern, gap)
	if next < 0 {
		return rest == pattern
	}
	if !strings.HasPrefix(rest, pattern[:next]) || !strings.HasSuffix(rest, pattern[strings.LastIndex(pattern, gap)+gapSize:]) {
		return false
	}
	from, argument, numeric, after := at+next, int(pattern[next+1]), pattern[next+2] == 'd', pattern[next+gapSize:]
	for i, r := range m.label[from:] {
		if m.steps < 0 || numeric && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune(".,' ٫٬", r)) {
			break
		}
		to := from + i + utf8.RuneLen(r)
		if m.match(after, to) {
			m.spans = append(m.spans, span{argument, from, to})
			return true
		}
	}
	return false
}

// fill returns entries with what the last match found in its gaps.
func (m *matcher) fill(entries []Entry, label string) []Entry {
	const cost = 100
	m.steps -= cost
	arguments := map[int]string{}
	for _, s := range m.spans {
		arguments[s.argument] = unfold(label, s.from, s.to)
	}
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Default = fill(entries[i].Default, arguments)
	}
	return entries
}
