package policy

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// trusting allows a run of flows, or one of its steps, if every flow in it has a rule of its own.
func (rules Rules) trusting(f Facts) (ruling core.Ruling, trusted bool) {
	for _, hash := range slices.Backward(f.Flows) {
		i := rules.first(core.Allow, func(r Rule) bool { return r.Flow != "" && strings.EqualFold(r.Flow, hash) && r.matches(f) })
		if i < 0 {
			return core.Ruling{}, false
		}
		ruling = rules.ruling(i)
		ruling.Trusted = true
	}
	if len(f.Flows) > 1 {
		ruling.By = "a rule for each flow of the run, the first being " + ruling.By
	}
	return ruling, ruling.Trusted
}
