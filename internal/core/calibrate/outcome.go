package calibrate

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// WalkCapability is the name, after a plugin's own, under which an operator
// proposes a walk of its screens. Its parameters are a [Walk].
const WalkCapability = "check_locators"

// Walk is the parameters of [WalkCapability].
type Walk struct {
	To string `json:"to,omitempty" jsonschema:"a locator whose screen to open and stay on, in place of trying them all"`
}

// Outcome says whether a locator works on a phone.
type Outcome string

// The outcomes.
const (
	Found      Outcome = "found"      // by its plugin's own selector
	Marked     Outcome = "calibrated" // by what a person marked
	Lost       Outcome = "missing"    // it is not where it should be, or nothing says where that is
	NotReached Outcome = "not_reached"
)

// Finding is what a walk learnt of a target.
type Finding struct {
	Outcome Outcome `json:"outcome"`
	// Why explains any outcome that does not rest on seeing the control.
	Why string `json:"why,omitempty"`
	// WalkedAt is zero if no walk has tried it on this phone as that now is.
	WalkedAt time.Time `json:"walked_at,omitzero"`
}

// Basis stands for all that a [Finding] rests on: the profile, the plugin's
// selectors and the point taken under that profile. With another, it no longer holds.
func (t Target) Basis(now Profile) string {
	basis := fmt.Appendf(nil, "%q %q", now, t.Locator.Selectors)
	if p, drift, found := t.closest(now); found && len(drift) == 0 {
		basis = fmt.Appendf(basis, " %s %q %q", p.At, p.Selector, p.Over)
	}
	return fmt.Sprintf("%x", sha256.Sum256(basis))[:24]
}

// With adds what a walk found, or the zero Finding. Where no walk has looked, the points decide.
func (s Standing) With(f Finding) Standing {
	s.Finding = f
	switch {
	case s.State == Absent:
		s.Finding = Finding{Outcome: NotReached, Why: "its app is not installed"}
	case f.Outcome != "" && f.Outcome != NotReached:
	case s.State == Calibrated && f.Why != "":
		s.Outcome, s.Why = Marked, "not tried: "+f.Why
	case s.State == Calibrated:
		s.Outcome = Marked
	case s.State == Missing:
		s.Outcome, s.Why = Lost, "it has no selector, so it must be calibrated"
	case f.Outcome == "":
		s.Outcome, s.Why = NotReached, "no walk has tried it on this phone and app version"
	}
	return s
}

// Works reports whether it was found or is calibrated.
func (s Standing) Works() bool { return s.Outcome == Found || s.Outcome == Marked }

// Needed reports whether it waits for a person. A point that has drifted does
// not, once a walk has found the control without it.
func (s Standing) Needed() bool {
	return !s.Works() && (s.Outcome == Lost || s.State == Drifted || s.State == Missing)
}
