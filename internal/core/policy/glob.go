package policy

import (
	"slices"
	"strings"
)

// Match reports whether name fits a rule's pattern. Unlike in a path, no
// character stops a *: agents choose their own names, slashes and all. A
// backslash makes the *, ? or backslash after it an ordinary character.
func Match(pattern, name string) bool {
	if pattern == "" {
		return true
	}
	p, n := []rune(strings.ToLower(pattern)), []rune(strings.ToLower(name))
	i, j, star, resume := 0, 0, -1, 0
	for j < len(n) {
		switch {
		case i < len(p) && p[i] == '*':
			star, resume = i, j
			i++
		case escapes(p, i) && p[i+1] == n[j]:
			i, j = i+2, j+1
		case i < len(p) && !escapes(p, i) && (p[i] == '?' || p[i] == n[j]):
			i, j = i+1, j+1
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(p[i:]), "*") == ""
}

func escapes(p []rune, i int) bool {
	return i+1 < len(p) && p[i] == '\\' && strings.ContainsRune(`*?\`, p[i+1])
}

// Literal returns the pattern that only text fits, letter case aside.
func Literal(text string) string { return escaper.Replace(text) }

var escaper = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `\`, `\\`)

func matchesAny(pattern string, names []string) bool {
	return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return Match(pattern, name) })
}
