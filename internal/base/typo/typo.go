// Package typo finds the name that a mistyped one was meant to be.
package typo

import (
	"cmp"
	"slices"
	"strings"
)

// Suggest ends a sentence about an unknown name with the names that were perhaps meant.
func Suggest(name string, names []string) string {
	near := Nearest(name, names)
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}

// Nearest returns up to three names that are a slip away, or lack only their plugin's name.
func Nearest(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	limit := min(2, len(typed)/3)
	distance := func(name string) int {
		if strings.HasSuffix(name, "."+typed) {
			return 0
		}
		return Slips(typed, strings.ToLower(name), limit)
	}
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return distance(name) > limit })
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return near[:min(len(near), 3)]
}

// Slips counts the insertions, deletions, changes and swaps between a and b.
// Past limit it stops counting.
func Slips(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a) + len(b)
	case limit == 0:
		return 1
	}
	least := min(Slips(a[1:], b, limit-1), Slips(a, b[1:], limit-1), Slips(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		least = min(least, Slips(a[2:], b[2:], limit-1))
	}
	return 1 + least
}
