package registry

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const maxQueryWords = 32

// fillers say nothing of which capability is meant.
var fillers = strings.Fields("a an and the to of in on for my me i it is with please")

func wordsOf(texts ...string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(texts, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func queryWords(query string) []string {
	words := slices.DeleteFunc(wordsOf(query), func(word string) bool { return slices.Contains(fillers, word) })
	return words[:min(len(words), maxQueryWords)]
}

// relevance is zero if no word of the query finds the entry. Each word counts
// once, by the weightiest field that it matches.
func relevance(e *Entry, query []string) int {
	var goals []string
	for _, example := range e.Examples {
		goals = append(goals, example.Goal)
	}
	fields := []struct {
		weight int
		words  []string
	}{
		{5, wordsOf(e.Name, e.Plugin.DisplayName)},
		{4, wordsOf(e.Similes...)},
		{3, wordsOf(e.Keywords...)},
		{2, wordsOf(goals...)},
		{1, wordsOf(e.Description)},
	}
	total := 0
	for _, typed := range query {
		best := 0
		for _, field := range fields {
			for _, word := range field.words {
				best = max(best, field.weight*likeness(typed, word))
			}
		}
		total += best
	}
	return total
}

// likeness is 4 for the same word, 3 for another form of it, 2 for a slip of the finger, else 0.
func likeness(typed, word string) int {
	switch {
	case typed == word:
		return 4
	case len(typed) >= 3 && strings.HasPrefix(word, typed), len(word) >= 4 && strings.HasPrefix(typed, word):
		return 3
	case len(typed) >= 4 && slips(typed, word, 1) <= 1:
		return 2
	}
	return 0
}

// suggest ends a sentence about an unknown name with the names that were perhaps meant.
func suggest(name string, names []string) string {
	near := nearest(name, names)
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}

// nearest returns up to three names that are a slip away, or lack only their plugin's name.
func nearest(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	limit := min(2, len(typed)/3)
	distance := func(name string) int {
		if strings.HasSuffix(name, "."+typed) {
			return 0
		}
		return slips(typed, strings.ToLower(name), limit)
	}
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return distance(name) > limit })
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return near[:min(len(near), 3)]
}

// slips counts the insertions, deletions, changes and swaps between a and b.
// Past limit it stops counting.
func slips(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a) + len(b)
	case limit == 0:
		return 1
	}
	least := min(slips(a[1:], b, limit-1), slips(a, b[1:], limit-1), slips(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		least = min(least, slips(a[2:], b[2:], limit-1))
	}
	return 1 + least
}
