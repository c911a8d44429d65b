// Package kit holds the helpers that appkit and the built-in app plugins share.
// The packages below it are what several apps of one kind have in common.
package kit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Cut keeps the start of items for a [Listing]. If that is not all, the heading says how many there are.
func Cut[T any](heading string, items []T, limit int) (string, []T) {
	if len(items) > limit {
		return fmt.Sprintf("%s (the first of %d)", heading, len(items)), items[:limit]
	}
	return heading, items
}

// Map applies f to each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Fold drops what does not tell two names apart: case, spacing, invisible marks
// and the style of quotes and dashes.
func Fold(text string) string { return strings.ToLower(screen.Plain(text)) }

// SameName reports whether two names are one to [Fold].
func SameName(a, b string) bool { return Fold(a) == Fold(b) }

// Contains reports whether text holds part, once both have been through [Fold].
func Contains(text, part string) bool { return strings.Contains(Fold(text), Fold(part)) }

// Session is what [Typable] needs of appkit's.
type Session interface {
	Context() context.Context
	Device() *adb.Device
}

// Typable refuses text that the phone has no keyboard for, or that cannot be
// typed without pressing Enter or Tab, either of which might send it unchecked.
func Typable(s Session, text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return core.Errorf(core.Invalid, "this text has to be typed, and a line break or tab could send it early; put it on one line")
	}
	err := adb.Fastest(s.Device()).CanType(s.Context(), text)
	if errors.Is(err, adb.ErrUntypable) {
		return core.Errorf(core.Invalid, "%v", err)
	}
	return err
}

// LinkTo reads a web link to one of the hosts, with or without its scheme and
// its "www.". It returns the parts of the path, and the query.
func LinkTo(link string, hosts ...string) (path []string, query url.Values, ok bool) {
	if link = strings.TrimSpace(link); !strings.Contains(link, "://") {
		link = "https://" + link
	}
	u, err := url.Parse(link)
	if err != nil || !slices.Contains(hosts, strings.TrimPrefix(strings.ToLower(u.Host), "www.")) {
		return nil, nil, false
	}
	return strings.Split(strings.Trim(u.Path, "/"), "/"), u.Query(), true
}

// Pattern is a regular expression that is compiled on first use, not as the program starts.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var handle = Pattern(`^[\pL\pN_][\pL\pM\pN_.-]{0,63}$`)

// Handle reads a user name, written as "name", "@name" or a link to its page on one of the hosts.
func Handle(text string, hosts ...string) (string, error) {
	name := strings.TrimSpace(text)
	if path, _, ok := LinkTo(name, hosts...); ok && len(path) == 1 {
		name = path[0]
	}
	if name = strings.TrimPrefix(name, "@"); !handle().MatchString(name) {
		return "", core.Errorf(core.Invalid, "%s is not a user name; give one such as @name", printable.Quote(text))
	}
	return name, nil
}

// OneOf returns the only match, or an error that lists them.
func OneOf[T any](matches []T, asked, remedy string, describe func(T) string) (T, error) {
	const listed = 10
	if len(matches) == 1 {
		return matches[0], nil
	}
	names := Map(matches[:min(len(matches), listed)], describe)
	if len(matches) > listed {
		names = append(names, fmt.Sprintf("and %d more", len(matches)-listed))
	}
	var none T
	return none, core.Errorf(core.Invalid, "%s has %d matches: %s; %s", asked, len(matches), strings.Join(names, "; "), remedy)
}
