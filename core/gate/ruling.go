package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/policy"
)

const maxGrant = 24 * time.Hour

func (r *Runtime) facts(j *job, d deed) policy.Facts {
	facts := policy.Facts{
		Agent: j.caller.Name, Channel: j.caller.Channel, Capability: j.entry.Name, Includes: j.entry.Includes, Generic: j.entry.Generic,
		Device: r.station(j.device).names(j.device), App: d.app, AppUnknown: d.appUnknown, Risk: d.risk, Private: d.private,
	}
	facts.CalledHarmless = d.shot != nil && d.shot.calledHarmless
	if d.risk == core.Read && d.shot != nil {
		facts.AlsoRead = d.alsoShown
	}
	return facts
}

// refuseDenied returns an [ending] if a rule denies the deed in its app or in any other that shows.
func (r *Runtime) refuseDenied(j *job, d deed) error {
	facts, rules := r.facts(j, d), r.config().Policy
	for _, facts.App = range append([]string{d.app}, d.alsoShown...) {
		if ruling := rules.Decide(facts); ruling.Effect == core.Deny {
			return denial(ruling)
		}
	}
	return nil
}

func denial(ruling core.Ruling) *ending {
	e := ends(core.Denied, "the policy denies it: %s", cmp.Or(ruling.Reason, ruling.By))
	e.decision = decisionOf(ruling)
	return e
}

func decisionOf(ruling core.Ruling) *core.Decision {
	return &core.Decision{Approved: ruling.Effect == core.Allow, Kind: ruling.Kind, By: ruling.By, Reason: ruling.Reason, At: now()}
}

// consult rules on a deed by the policy and then by the caller's grants.
func (r *Runtime) consult(ctx context.Context, j *job, d deed, generic bool) (core.Ruling, error) {
	facts := r.facts(j, d)
	facts.Generic = generic
	ruling := r.config().Policy.Decide(facts)
	switch {
	case ruling.Effect == core.Deny:
		return ruling, nil
	case d.mustAsk:
		return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: d.why, Roles: ruling.Roles}, nil
	case ruling.Effect != core.Ask || d.risk == core.Commit:
		return ruling, nil
	case j.caller.isOperator() && mayApprove(j.caller.role, ruling.Roles):
		return core.Ruling{Effect: core.Allow, Kind: core.ByOperator, By: j.caller.Name}, nil
	case ruling.Kind != core.ByDefault || d.risk != core.Act || d.appUnknown || d.private:
		return ruling, nil
	}
	grants, err := r.shelves.grants.All(ctx)
	for _, g := range grants {
		if g.Connection == j.caller.seat() && g.Device == j.device && (g.App == "" || g.App == d.app) {
			return core.Ruling{Effect: core.Allow, Kind: core.ByGrant, By: fmt.Sprintf("grant %s from %s", g.ID, g.By)}, nil
		}
	}
	return ruling, err
}

// rule gives a new request its first state.
func (r *Runtime) rule(ctx context.Context, req *core.Request, j *job, parent *run) error {
	if err := r.refuseDenied(j, j.deed); err != nil {
		endingOf(err).apply(req)
		return nil
	}
	ruling, err := r.consult(ctx, j, j.deed, j.entry.Generic)
	switch {
	case err != nil:
		return err
	case ruling.Effect == core.Allow:
		req.State, req.Decision = core.Approved, decisionOf(ruling)
	case parent != nil && parent.coversStep(j.deed, ruling):
		req.State = core.Approved
		req.Decision = &core.Decision{Approved: true, Kind: core.ByParent, By: "a step of request " + req.Parent, At: now()}
	default:
		ask(req, ruling)
	}
	return nil
}

// ask makes a request wait for a person, and says why.
func ask(req *core.Request, ruling core.Ruling) {
	req.State, req.Decision, req.Roles = core.Pending, nil, ruling.Roles
	because := ruling.By
	if ruling.Kind == core.ByRule {
		because, req.Unrecognised = cmp.Or(ruling.Reason, ruling.By), nil
	}
	switch {
	case req.Risk != core.Commit || req.Why == "":
		req.Why = because
	case ruling.Kind == core.ByRule:
		req.Why += "; " + because
	}
}

func mayApprove(role core.Role, allowed []core.Role) bool {
	return len(allowed) == 0 || role == core.Owner || slices.Contains(allowed, role)
}

// hides returns a test for the capabilities that an agent could never use.
func (r *Runtime) hides(c caller) func(*registry.Entry) bool {
	return func(e *registry.Entry) bool {
		facts := policy.Facts{Agent: c.Name, Channel: c.Channel, Capability: e.Name, Includes: e.Includes, Risk: leastRisk(e.Capability)}
		return r.config().Policy.Hides(facts, e.Plugin.TargetApps)
	}
}

// explain rules on a request that might be made.
func (r *Runtime) explain(ctx context.Context, c caller, k door.Case) (core.Ruling, error) {
	entry, err := r.plugins.Lookup(k.Capability)
	if err != nil {
		return core.Ruling{}, err
	}
	if k.Risk != "" && !k.Risk.Valid() {
		return core.Ruling{}, core.Errorf(core.Invalid, "unknown risk %q; use read, act or commit", k.Risk)
	}
	j := &job{caller: c, entry: entry, device: k.Device, intent: core.Intent{App: k.App, Risk: k.Risk}}
	if !entry.NoDevice {
		if ph, err := r.choosePhone(ctx, c, k.Device); err == nil { // a rule may name a phone that is away
			j.device = ph.ID()
		}
	}
	d := declaredDeed(j)
	for _, app := range d.alsoShown {
		if ruling := r.config().Policy.Decide(r.facts(j, deed{app: app, risk: d.risk})); ruling.Effect == core.Deny {
			return ruling, nil
		}
	}
	return r.consult(ctx, j, d, entry.Generic)
}

// grantFor is the grant that a verdict on a request asks for.
func grantFor(req core.Request, v door.Verdict, by string) (door.Grant, error) {
	g := door.Grant{
		ID: newID(), Agent: req.Agent, Connection: callerOf(req).seat(), Device: req.Device,
		App: req.App, By: by, ExpiresAt: now().Add(v.Grant),
	}
	switch {
	case v.Grant < 0 || v.Grant > maxGrant:
		return g, core.Errorf(core.Invalid, "a grant lasts up to 24h; for longer, write an allow rule in the config")
	case req.Device == "":
		return g, core.Errorf(core.Invalid, "request %s is for no phone, so there is nothing to grant; approve it without a grant", req.ID)
	case v.AllApps:
		g.App = ""
	case req.App == "":
		return g, core.Errorf(core.Invalid, "request %s is in no known app; grant every app instead, or approve it without a grant", req.ID)
	}
	return g, nil
}

func grantInWords(g door.Grant) string {
	return fmt.Sprintf("grant %s: %s may act on %s in %s until %s",
		g.ID, g.Agent, g.Device, cmp.Or(g.App, "every app not denied"), g.ExpiresAt.Format(time.RFC3339))
}

func (r *Runtime) revoke(ctx context.Context, g door.Grant, actor string) error {
	if err := r.shelves.grants.Delete(ctx, g.ID); err != nil {
		return err
	}
	return r.note(ctx, actor, "revoked "+grantInWords(g))
}

// note journals a change that is no request, and so tells every runtime of it.
func (r *Runtime) note(ctx context.Context, actor, text string) error {
	r.holds.fire()
	r.watchers.touch(statusNews | deviceNews)
	return r.store.Note(ctx, actor, text)
}
