package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// severalRules words the ruling on a run of several flows. It gives only their numbers, since each step repeats it.
const severalRules = "a rule for each flow of the run: "

// trusting allows a run of flows, or one of its steps, if every flow in it has a rule of its own.
func (rules Rules) trusting(f Facts) (ruling core.Ruling, trusted bool) {
	var used []int
	for _, hashes := range f.Flows {
		i := rules.first(core.Allow, func(r Rule) bool { return slices.Contains(hashes, strings.ToLower(r.Flow)) && r.matches(f) })
		if i < 0 {
			return core.Ruling{}, false
		}
		used = append(used, i)
	}
	if used = slices.Compact(slices.Sorted(slices.Values(used))); len(used) == 0 {
		return core.Ruling{}, false
	}
	if ruling = rules.ruling(used[0]); len(used) > 1 {
		numbers := make([]string, len(used))
		for n, i := range used {
			numbers[n] = fmt.Sprint(i + 1)
		}
		ruling.By, ruling.Reason = severalRules+strings.Join(numbers, ", "), ""
	}
	ruling.Trusted = true
	return ruling, true
}

// Cited returns the rules that a ruling's By names, each as [Rule.String] writes it.
// It calls current only for a ruling that gives their numbers.
func Cited(by string, current func() Rules) (cited []string) {
	if numbers, several := strings.CutPrefix(by, severalRules); several {
		rules := current()
		for number := range strings.SplitSeq(numbers, ", ") {
			if n, _ := strconv.Atoi(number); n > 0 && n <= len(rules) && rules[n-1].Flow != "" {
				cited = append(cited, rules[n-1].String())
			}
		}
	} else if at := strings.Index(by, "{"); at >= 0 { // less its number, which changes with the file
		cited = append(cited, by[at:])
	}
	return cited
}
