package policy

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// Params are those that a capability takes, by name in lower case.
type Params map[string]Param

// Param is one parameter of a request.
type Param struct {
	// Given is the text that the agent wrote.
	Given string
	// Resolved is what that turned out to mean, such as a contact's number. It is empty if that is not known.
	Resolved []string
	// Choice says that it is one of a fixed list, such as the action of a tool.
	Choice bool
}

// matchesParams lets a rule allow only what is known to fit, and restrict whatever might.
func (r Rule) matchesParams(params Params) bool {
	if len(r.Params) > 0 && params == nil {
		return false
	}
	for name, patterns := range r.Params {
		p, taken := params[name]
		switch {
		case r.Effect == core.Allow:
			if !p.within(patterns) {
				return false
			}
		case !taken && strings.ContainsAny(r.Capability, "*?"):
			return false // messages.* with "to" is not about listing conversations
		case !p.mayBe(patterns):
			return false
		}
	}
	return true
}

func (p Param) within(patterns []string) bool {
	return len(p.Resolved) > 0 && !slices.ContainsFunc(p.Resolved, func(value string) bool { return !fitsAny(patterns, value) })
}

func (p Param) mayBe(patterns []string) bool {
	return len(p.Resolved) == 0 || fitsAny(patterns, p.Given) || slices.ContainsFunc(p.Resolved, func(value string) bool {
		return fitsAny(patterns, value) || slices.ContainsFunc(patterns, func(pattern string) bool {
			return dialledAtHome(pattern, value) || path.IsAbs(pattern) && !path.IsAbs(value) // the two cannot be compared
		})
	})
}

func fitsAny(patterns []string, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.HasPrefix(pattern, "+") && internationalNumber.MatchString(value) {
			pattern = numberSpacing.Replace(pattern)
		}
		return pattern != "" && Match(pattern, value)
	})
}

var (
	internationalNumber = regexp.MustCompile(`^\+\d+$`)
	numberSpacing       = strings.NewReplacer("(0)", "", " ", "", "\u00a0", "", "-", "", ".", "", "(", "", ")", "")
)

// dialledAtHome reports whether written may be number without its country code, or with 00 for its plus.
func dialledAtHome(written, number string) bool {
	const shortest = 7
	digits := strings.TrimLeft(numberSpacing.Replace(written), "0")
	return len(digits) >= shortest && internationalNumber.MatchString(number) && strings.HasSuffix(number, digits)
}

func (r Rule) paramsText() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		values := strings.Join(r.Params[name], ", ")
		if len(r.Params[name]) > 1 {
			values = "[" + values + "]"
		}
		parts = append(parts, name+": "+values)
	}
	if parts == nil {
		return ""
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
