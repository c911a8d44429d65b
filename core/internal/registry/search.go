package registry

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/internal/base/typo"
)

const maxQueryWords = 32

// fillers say nothing of which capability is meant.
var fillers = strings.Fields("a an and the to of in on for my me i it is with please what how can you this that")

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
// once, by the weightiest field that it matches. The weights are close, so that
// two words of the query outweigh one. Ties go to an action that it names whole.
func relevance(e *Entry, query []string) int {
	var goals []string
	for _, example := range e.Examples {
		goals = append(goals, example.Goal)
	}
	fields := []struct {
		weight int
		words  []string
	}{
		{7, wordsOf(e.Name, e.Plugin.DisplayName)},
		{6, wordsOf(e.Similes...)},
		{5, wordsOf(e.Keywords...)},
		{4, wordsOf(goals...)},
		{3, wordsOf(e.Description)},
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
	_, action, _ := strings.Cut(e.Name, ".")
	if total > 0 && !slices.ContainsFunc(wordsOf(action), func(word string) bool { return !slices.Contains(query, word) }) {
		total++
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
	case len(typed) >= 5 && typo.Slips(typed, word, 1) <= 1:
		return 2
	}
	return 0
}
