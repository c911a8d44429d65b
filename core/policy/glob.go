package policy

import (
	"slices"
	"strings"
)

// Match reports whether name fits a rule's pattern. Unlike in a path, no
// character stops a *: agents choose their own names, slashes and all.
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
		case i < len(p) && (p[i] == '?' || p[i] == n[j]):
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

func matchesAny(pattern string, names []string) bool {
	return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return Match(pattern, name) })
}
