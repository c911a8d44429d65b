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
// Past limit it stops counting. It takes at most len(a)×len(b) steps.
func Slips(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	// Three rows of the table of distances between the beginnings of a and of b.
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(old[j], old[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		if slices.Min(row) > limit {
			break
		}
	}
	return min(row[len(b)], limit+1)
}
