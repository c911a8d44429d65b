// Package rules is the one way to consult the policy: the operator's rules, and
// then the grants. A denial holds if it names any app that shows, and no grant
// covers a commit, an unknown app or what a rule asks about.
package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Rules is safe for concurrent use.
type Rules struct {
	config    func() *config.Config
	names     func(device string) []string
	keyedHash func(hash string) string
	grants    kv.Bucket[door.Grant]
	journal   store.Journal
}

// New returns the rules of the current config. names gives all that a rule may call a phone,
// and keyedHash the other hash by which a rule may trust a flow.
func New(records store.Records, journal store.Journal, config func() *config.Config, names func(device string) []string, keyedHash func(hash string) string) *Rules {
	return &Rules{config, names, keyedHash, kv.Bucket[door.Grant]{Records: records, Kind: "grant"}, journal}
}

// Subject is who would act, with which capability, on which phone.
type Subject struct {
	Caller session.Caller
	Entry  *registry.Entry
	Device string
	// Flows are the hashes of the flows that the action belongs to.
	Flows []string
	// Params is nil until the request has been prepared.
	Params policy.Params
}

// Consult rules on an action. A denial also comes as a [ledger.Ending], so that it cannot be overlooked.
func (r *Rules) Consult(ctx context.Context, s Subject, a aim.Action) (core.Ruling, error) {
	ruling := r.decide(s, a)
	switch {
	case ruling.Effect == core.Deny:
		return ruling, denial(ruling)
	case a.MustAsk:
		return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: a.Why, Roles: ruling.Roles}, nil
	case ruling.Effect == core.Allow:
		return ruling, nil
	case a.Risk == core.Commit:
		return ruling, nil // even an operator confirms their own
	case s.Caller.IsOperator() && MayApprove(s.Caller.Role, ruling.Roles):
		return core.Ruling{Effect: core.Allow, Kind: core.ByOperator, By: s.Caller.Name}, nil
	case ruling.Kind == core.ByRule:
		return ruling, nil // no grant answers a rule that asks
	case a.Risk != core.Act, a.AppUnknown, a.Private:
		return ruling, nil // a grant is for acts in a known app, and does not reach past a lock
	}
	return r.byGrant(ctx, s, a, ruling)
}

// Explain is [Rules.Consult] for when a denial is an answer like any other.
func (r *Rules) Explain(ctx context.Context, s Subject, a aim.Action) (core.Ruling, error) {
	ruling, err := r.Consult(ctx, s, a)
	if ledger.IsEnding(err) {
		err = nil
	}
	return ruling, err
}

// Denied is [Rules.Consult] for when only a denial matters. It never reads the store.
func (r *Rules) Denied(s Subject, a aim.Action) error {
	if ruling := r.decide(s, a); ruling.Effect == core.Deny {
		return denial(ruling)
	}
	return nil
}

func (r *Rules) decide(s Subject, a aim.Action) core.Ruling {
	rules, facts := r.config().Policy, facts(s.Caller, s.Entry, a.Risk)
	facts.Device, facts.App, facts.AppUnknown = r.names(s.Device), a.App, a.AppUnknown
	facts.Generic, facts.Private, facts.Params = s.Entry.Generic || a.Strays, a.Private, s.Params
	facts.CalledHarmless = a.Input != nil && a.Input.CalledHarmless
	for _, hash := range s.Flows {
		facts.Flows = append(facts.Flows, []string{hash, r.keyedHash(hash)})
	}
	if a.Risk == core.Read && a.Input != nil {
		facts.AlsoRead = a.AlsoShown
	}
	ruling := rules.Decide(facts)
	for _, app := range a.AlsoShown {
		facts.App = app
		if other := rules.Decide(facts); other.Effect == core.Deny && ruling.Effect != core.Deny {
			ruling = other
		}
	}
	return ruling
}

func facts(c session.Caller, e *registry.Entry, risk core.Risk) policy.Facts {
	return policy.Facts{Agent: c.Name, Channel: c.Channel, Capability: e.Name, Includes: e.Includes, Risk: risk}
}

// Hides reports whether an agent could never use a capability.
func (r *Rules) Hides(c session.Caller, e *registry.Entry) bool {
	return r.config().Policy.Hides(facts(c, e, e.LeastRisk()), e.Plugin.TargetApps)
}

func denial(ruling core.Ruling) error {
	e := ledger.Ends(core.Denied, "the policy denies it: %s", cmp.Or(ruling.Reason, ruling.By))
	e.Decision = Decision(ruling)
	return e
}

// Decision is the record of a ruling that allows or denies.
func Decision(ruling core.Ruling) *core.Decision {
	return &core.Decision{Approved: ruling.Effect == core.Allow, Kind: ruling.Kind, By: ruling.By, Reason: ruling.Reason, At: ledger.Now()}
}

// MayApprove reports whether a role is among those for which a rule reserves a request.
func MayApprove(role core.Role, reserved []core.Role) bool {
	return len(reserved) == 0 || role == core.Owner || slices.Contains(reserved, role)
}
