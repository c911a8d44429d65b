package aim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk"
)

// Excused reports whether an approval stands despite changes to a screen. seen
// are the changes that the person was shown before approving: those views may
// go on changing, unless they hold a draft, a choice, an amount or a name.
func Excused(changes, seen []screen.Change, now *screen.Tree, elapsed time.Duration) bool {
	title := now.Title()
	for _, c := range changes {
		switch {
		case !slices.ContainsFunc(seen, func(s screen.Change) bool { return s.View == c.View && s.Package == c.Package }):
			return false
		case c.Node.Editable(), c.Node.Checkable, isSelected(c.Before) != isSelected(c.After):
			return false
		case c.Node == title, decisive.MatchString(c.Node.ID()):
			return false
		case screen.Ticked(c.Before, c.After, elapsed, true):
		case mayBeAmount(c), mayBeName(c):
			return false
		}
	}
	return true
}

var (
	// decisive ids are of views that say how much, or for whom.
	decisive  = regexp.MustCompile(`(?i)amount|price|total|balance|fare|qty|quantity|name|recipient|payee|address`)
	number    = regexp.MustCompile(`\d+(?:[.,' \x{a0}\x{202f}]\d{3})*`)
	exact     = regexp.MustCompile(`\d[.,]\d\d\b|\d:\d\d|\d[\d -]{5,}\d`) // cents, a time, a phone or an account
	addressee = regexp.MustCompile(`(?i)@|\bto\b`)
	audience  = regexp.MustCompile(`(?i)\b(watching|viewing|listening|online|viewers?|views?|likes?|comments?)\b`)
)

func isSelected(words string) bool { return strings.HasSuffix(words, "[selected]") }

// mayBeAmount takes any number for one, except a count that drifts: by up to
// a tenth, or further if it is of an audience, such as "12 watching".
func mayBeAmount(c screen.Change) bool {
	was, is := number.FindAllString(c.Before, -1), number.FindAllString(c.After, -1)
	switch {
	case risk.IsPrice(c.Before), risk.IsPrice(c.After):
		return true
	case slices.Equal(was, is):
		return false
	case len(was) != len(is), exact.MatchString(c.Before + "\n" + c.After), !strings.ContainsFunc(c.After, unicode.IsLetter):
		return true
	}
	return !slices.EqualFunc(was, is, func(a, b string) bool {
		x, y := digits(a), digits(b)
		if audience.MatchString(c.After) {
			return max(x, y) <= 2*min(x, y)+1
		}
		return max(x, y) <= 1.1*min(x, y)
	})
}

func digits(text string) float64 {
	value, _ := strconv.ParseFloat(strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text), 64)
	return value
}

// mayBeName reports whether the words that came or went could be a person's.
// Names have no lower-case word, and no ellipsis as "Typing…" has.
func mayBeName(c screen.Change) bool {
	both := c.Before + "\n" + c.After
	if strings.Contains(both, "…") || strings.Contains(both, "...") {
		return false
	}
	was, is := strings.Fields(c.Before), strings.Fields(c.After)
	capitalised := func(words, others []string) bool {
		words = slices.DeleteFunc(slices.Clone(words), func(w string) bool {
			return slices.Contains(others, w) || !strings.ContainsFunc(w, unicode.IsLetter)
		})
		return len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return unicode.IsLower([]rune(w)[0]) })
	}
	return addressee.MatchString(both) || capitalised(was, is) || capitalised(is, was)
}
