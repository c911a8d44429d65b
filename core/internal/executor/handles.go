package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const (
	maxStepDepth     = 4
	maxProgressBytes = 1 << 10
)

// gateHandle is the [core.Gate] of one run.
type gateHandle struct {
	x *run
	session.Memory
}

// lineage returns the run's request, and then those that it is a step of.
func (x *run) lineage() (requests []*request) {
	for ; x != nil && x.request != nil; x = x.request.parent {
		requests = append(requests, x.request)
	}
	return requests
}

func (h gateHandle) Progress(message string) {
	x := h.x
	if x.ctx.Err() != nil {
		return
	}
	message = append(x.hidden(), x.e.Vault.Values()...).Scrub(message)
	message = string([]rune(message[:min(len(message), maxProgressBytes)]))
	for _, r := range x.lineage() {
		x.e.Progress(door.Event{Kind: door.Progressed, RequestID: r.id, Message: message})
	}
}

// enter admits something that only a running request may do.
func (h gateHandle) enter(ctx context.Context, what string) (context.Context, func(), error) {
	if h.x.request == nil {
		return nil, nil, core.Errorf(core.Forbidden, "%s can %s only while it runs", h.x.job.entry.Name, what)
	}
	return h.x.enter(ctx)
}

func (h gateHandle) Ask(ctx context.Context, q core.Question) (string, error) {
	ctx, done, err := h.enter(ctx, "ask a question")
	if err != nil {
		return "", err
	}
	defer done()
	if q.Title == "" || len(q.Options) == 0 {
		return "", core.Errorf(core.Invalid, "a question needs a title and at least one option")
	}
	step := aim.Action{Risk: core.Commit, Summary: q.Title, Why: h.x.job.entry.Name + " asks a question"}
	decision, err := h.x.ask(ctx, step, core.Ruling{Roles: q.Roles}, &q, func(aim.Action) error { return nil })
	if err != nil {
		return "", err
	}
	return decision.Answer, nil
}

func (h gateHandle) Step(ctx context.Context, capability string, params json.RawMessage) (result core.Result, err error) {
	x := h.x
	ctx, done, err := h.enter(ctx, "run a step")
	if err != nil {
		return result, err
	}
	defer done()
	if len(x.lineage()) > maxStepDepth {
		return result, core.Errorf(core.Limited, "steps are nested more than %d deep; flatten the plan", maxStepDepth)
	}
	defer x.clock.Stop()()
	p := door.Proposal{Capability: capability, Params: params, Device: x.job.device, Reason: x.request.current().Reason}
	j, err := x.e.newJob(ctx, x.job.caller, p)
	if err != nil {
		return result, err
	}
	j.makeStepOf(x)
	if j.device != "" && j.device != x.job.device {
		return result, core.Errorf(core.Invalid, "%s has no phone for its step %s", x.job.entry.Name, capability)
	}
	x.stepping.Lock()
	defer x.stepping.Unlock()
	if err := x.await(ctx, x.job.Risk); err != nil {
		return result, err
	}
	req, err := j.admit(ctx, p)
	if err != nil {
		return result, err
	}
	x.redact(ctx, j.hidden)
	req, err = x.child(ctx, j, req)
	if req.Result != nil {
		result = *req.Result
	}
	return result, err
}

func (h gateHandle) Commits() int {
	return h.x.effectsSoFar().commits
}

func (h gateHandle) Validate(capability string, params json.RawMessage) error {
	x := h.x
	entry, err := x.e.Plugins.Lookup(capability)
	if err != nil {
		return err
	}
	x.learn(secrets.InParams(entry.Capability, params)) // a plan's own parameters hold those of its steps
	if x.e.Rules.Hides(x.job.caller, entry) {
		return core.Errorf(core.Forbidden, "the policy denies %s", entry.Name)
	}
	_, err = entry.Validate(params)
	return err
}

// fleetHandle is the [core.Fleet] of one run.
type fleetHandle struct{ x *run }

func (h fleetHandle) Devices(ctx context.Context) ([]core.Device, string, error) {
	e := h.x.e
	devices, err := e.Holds.Mark(ctx, e.Fleet.Devices(ctx))
	active, _ := e.Fleet.Device(ctx, h.x.job.caller, "") // there may be none
	return devices, active.ID, err
}

func (h fleetHandle) Use(ctx context.Context, device string) (core.Device, error) {
	e, c := h.x.e, h.x.job.caller
	d, err := e.Fleet.Device(ctx, c, device)
	if err != nil {
		return d, err
	}
	return d, e.Phones.Use(ctx, c, d)
}

func (h fleetHandle) SetAlias(ctx context.Context, alias, device string) error {
	e, c := h.x.e, h.x.job.caller
	step := aim.Action{Risk: core.Act, Summary: "Give the alias " + printable.InQuotes(alias) + " to " + cmp.Or(device, "no phone")}
	if slices.ContainsFunc(e.Config().Policy, func(rule policy.Rule) bool { return rule.Device != "" }) && !c.IsOperator() {
		step.Risk, step.Why = core.Commit, "rules name phones, so an alias can change what they allow"
	}
	return h.change(ctx, step, func(ctx context.Context) error { return e.Fleet.SetAlias(ctx, c, alias, device) })
}

func (h fleetHandle) Lease(ctx context.Context, device string, d time.Duration) error {
	e, c := h.x.e, h.x.job.caller
	ph, err := e.Fleet.Device(ctx, c, device)
	if err != nil {
		return err
	}
	lease := func(ctx context.Context) error { return e.Holds.Lease(ctx, c, ph.ID, d) }
	if d == 0 {
		return lease(ctx) // giving a phone back needs nobody's leave
	}
	return h.change(ctx, aim.Action{Risk: core.Act, Summary: "Lease " + ph.ID + " for " + d.String()}, lease)
}

func (h fleetHandle) Server(ctx context.Context, risk core.Risk, summary string, f func(context.Context, *adb.Client) error) error {
	if !risk.Valid() {
		risk = core.Commit
	}
	return h.change(ctx, aim.Action{Risk: risk, Summary: summary}, func(ctx context.Context) error {
		return f(ctx, h.x.e.Fleet.Client().Restricted(risk))
	})
}

func (h fleetHandle) change(ctx context.Context, step aim.Action, do func(context.Context) error) error {
	ctx, done, err := h.x.enter(ctx)
	if err != nil {
		return err
	}
	defer done()
	return h.x.permit(ctx, step, func(step aim.Action) error { return h.x.send(ctx, step, do) })
}
