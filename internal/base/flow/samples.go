package flow

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
)

// Samples are the values that variables had while a flow was recorded, by name.
type Samples map[string]string

// InSelector returns a copy of s that names the variables where it named their values, as in "Paid 5 to Ana".
func (samples Samples) InSelector(s *Selector) *Selector {
	if s == nil {
		return nil
	}
	named := *s
	if source := samples.InPattern(s.Text.Source); source != s.Text.Source {
		named.Text = Pattern{Source: source}
	}
	named.ChildOf, named.ContainsChild, named.ContainsDescendants = samples.InSelector(s.ChildOf), samples.InSelector(s.ContainsChild), nil
	for _, inner := range s.ContainsDescendants {
		named.ContainsDescendants = append(named.ContainsDescendants, samples.InSelector(inner))
	}
	return &named
}

// InPattern puts ${NAME} in place of each value that stands in a pattern as a whole word or number, the longest first.
func (samples Samples) InPattern(pattern string) string {
	names := slices.SortedFunc(maps.Keys(samples), func(a, b string) int { return cmp.Or(len(samples[b])-len(samples[a]), strings.Compare(a, b)) })
	var b strings.Builder
	for at := 0; at < len(pattern); {
		piece, size := pattern[at:at+1], 1
		for _, name := range names {
			sample := regexp.QuoteMeta(screen.Plain(samples[name]))
			end := at + len(sample)
			if sample != "" && end <= len(pattern) && strings.EqualFold(pattern[at:end], sample) && standsAlone(pattern[:at], pattern[end:]) {
				piece, size = "${"+name+"}", len(sample)
				break
			}
		}
		b.WriteString(piece)
		at += size
	}
	return b.String()
}

var digitsBefore, digitsAfter = regexp.MustCompile(`\d(\\\.|[,:])$`), regexp.MustCompile(`^(\\\.|[,:])\d`)

func standsAlone(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !inWord(last) && !inWord(next) && !digitsBefore.MatchString(before) && !digitsAfter.MatchString(after)
}
