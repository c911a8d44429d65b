package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/policy"
	"github.com/tapgate/tapgate/core/store"
)

const (
	maxStepDepth     = 4
	maxProgressBytes = 1 << 10
)

// gateHandle is the [core.Gate] of one run.
type gateHandle struct{ x *run }

func (h gateHandle) Progress(message string) {
	x := h.x
	if x.ticket == nil || x.ctx.Err() != nil {
		return
	}
	message = append(x.hiddenValues(), x.r.vault.Values()...).Scrub(message)
	message = string([]rune(message[:min(len(message), maxProgressBytes)]))
	for t := x.ticket; ; t = t.parent.ticket {
		e := door.Event{Kind: door.Progressed, RequestID: t.id, Message: message}
		t.bulletin.post(message)
		x.r.watchers.progress(e)
		x.r.notify(notice{Progress: &e})
		if t.parent == nil {
			return
		}
	}
}

// enterRequest admits something that only a running request may do.
func (h gateHandle) enterRequest(ctx context.Context, what string) (context.Context, func(), error) {
	if h.x.ticket == nil {
		return nil, nil, core.Errorf(core.Forbidden, "%s can %s only while it runs", h.x.job.entry.Name, what)
	}
	return h.x.enter(ctx)
}

func (h gateHandle) Ask(ctx context.Context, q core.Question) (string, error) {
	ctx, done, err := h.enterRequest(ctx, "ask a question")
	if err != nil {
		return "", err
	}
	defer done()
	if q.Title == "" || len(q.Options) == 0 {
		return "", core.Errorf(core.Invalid, "a question needs a title and at least one option")
	}
	d := deed{risk: core.Commit, summary: q.Title, why: h.x.job.entry.Name + " asks a question"}
	decision, err := h.x.askFor(ctx, d, core.Ruling{Roles: q.Roles}, &q, func(context.Context, deed) error { return nil })
	if err != nil {
		return "", err
	}
	return decision.Answer, nil
}

func (h gateHandle) Step(ctx context.Context, capability string, params json.RawMessage) (core.Result, error) {
	x, r := h.x, h.x.r
	ctx, done, err := h.enterRequest(ctx, "run a step")
	if err != nil {
		return core.Result{}, err
	}
	defer done()
	if x.depth() >= maxStepDepth {
		return core.Result{}, core.Errorf(core.Limited, "steps are nested more than %d deep; flatten the plan", maxStepDepth)
	}
	defer x.clock.stop()()
	p := door.Proposal{Capability: capability, Params: params, Device: x.job.device, Reason: x.ticket.request().Reason}
	j, err := r.newJob(ctx, x.job.caller, p)
	if err != nil {
		return core.Result{}, err
	}
	if j.device != "" && j.device != x.job.device {
		return core.Result{}, core.Errorf(core.Invalid, "%s has no phone for its step %s", x.job.entry.Name, capability)
	}
	x.stepping.Lock()
	defer x.stepping.Unlock()
	if err := x.await(ctx, x.job.risk); err != nil {
		return core.Result{}, err
	}
	req, t, err := r.admit(ctx, j, p, "", x)
	if err != nil {
		return core.Result{}, err
	}
	x.redact(ctx, j.hidden)
	if t != nil {
		defer context.AfterFunc(ctx, func() { t.stop(context.Cause(ctx)) })()
		if req.State == core.Pending {
			r.setNote(ctx, x.ticket, "a step waits for a person as request "+t.id)
			defer r.setNote(ctx, x.ticket, "")
		}
		r.drive(t)
		req = t.request()
	}
	var result core.Result
	if req.Result != nil {
		result = *req.Result
	}
	if req.State != core.Succeeded {
		return result, stepError(req)
	}
	return result, nil
}

func (x *run) depth() int {
	if x.ticket.parent == nil {
		return 0
	}
	return x.ticket.parent.depth() + 1
}

func (h gateHandle) Validate(capability string, params json.RawMessage) error {
	entry, err := h.x.r.plugins.Lookup(capability)
	if err != nil {
		return err
	}
	h.x.learn(secrets.InParams(entry.Capability, params)) // a plan's own parameters hold those of its steps
	if h.x.r.hides(h.x.job.caller)(entry) {
		return core.Errorf(core.Forbidden, "the policy denies %s", entry.Name)
	}
	_, err = entry.Validate(params)
	return err
}

func (h gateHandle) Explain(capability, app string, risk core.Risk) core.Ruling {
	x := h.x
	k := door.Case{Capability: cmp.Or(capability, x.job.entry.Name), Device: x.job.device, App: app, Risk: risk}
	var ruling core.Ruling
	var err error
	if capability == "" && risk.Valid() {
		ruling, err = x.r.consult(x.ctx, x.job, deed{app: app, risk: risk}, x.job.entry.Generic)
	} else {
		ruling, err = x.r.explain(x.ctx, x.job.caller, k)
	}
	if err != nil {
		return core.Ruling{Effect: core.Deny, Kind: core.ByDefault, By: err.Error()}
	}
	return ruling
}

func (h gateHandle) memory(key string) (store.Shelf[json.RawMessage], string) {
	j := h.x.job
	return store.Shelf[json.RawMessage]{Records: h.x.r.store, Kind: "working_memory"}, j.caller.seat() + j.entry.Plugin.Name + "." + key
}

func (h gateHandle) Remember(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(data) > maxParamsBytes {
		return core.Errorf(core.Limited, "a value in working memory takes up to 1 MB; use a table for more")
	}
	shelf, key := h.memory(key)
	return shelf.Set(ctx, key, data, now().Add(seatLife))
}

func (h gateHandle) Recall(ctx context.Context, key string, value any) (bool, error) {
	shelf, key := h.memory(key)
	data, found, err := shelf.Get(ctx, key)
	if !found {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}

// fleetHandle is the [core.Fleet] of one run.
type fleetHandle struct{ x *run }

func (h fleetHandle) Devices(ctx context.Context) ([]core.Device, string, error) {
	devices, err := h.x.r.devices(ctx)
	if d, unchosen := h.x.r.device(ctx, h.x.job.caller, ""); unchosen == nil {
		return devices, d.ID, err
	}
	return devices, "", err
}

func (h fleetHandle) Use(ctx context.Context, device string) (core.Device, error) {
	d, err := h.x.r.device(ctx, h.x.job.caller, device)
	if err != nil {
		return d, err
	}
	return d, h.x.r.shelves.active.Set(ctx, h.x.job.caller.seat(), d.ID, now().Add(seatLife))
}

func (h fleetHandle) SetAlias(ctx context.Context, alias, device string) error {
	d := deed{risk: core.Act, summary: "Give the alias " + quote(alias) + " to " + cmp.Or(device, "no phone")}
	namesDevice := func(rule policy.Rule) bool { return rule.Device != "" }
	if cfg := h.x.r.config(); slices.ContainsFunc(cfg.Policy, namesDevice) && !h.x.job.caller.isOperator() {
		d.risk, d.why = core.Commit, "rules name phones, so an alias can change what they allow"
	}
	return h.change(ctx, d, func(ctx context.Context) error {
		_, err := aliasErrand.near(ctx, h.x.r, h.x.job.caller, cmp.Or(device, alias), aliasing{alias, device})
		return err
	})
}

func (h fleetHandle) Lease(ctx context.Context, device string, d time.Duration) error {
	ph, err := h.x.r.device(ctx, h.x.job.caller, device)
	if err != nil {
		return err
	}
	lease := func(ctx context.Context) error { return h.x.r.lease(ctx, h.x.job.caller, ph.ID, d) }
	if d == 0 {
		return lease(ctx) // giving a phone back needs nobody's leave
	}
	return h.change(ctx, deed{risk: core.Act, summary: "Lease " + ph.ID + " for " + d.String()}, lease)
}

func (h fleetHandle) Server(ctx context.Context, risk core.Risk, summary string, f func(context.Context, *adb.Client) error) error {
	if !risk.Valid() {
		risk = core.Commit
	}
	return h.change(ctx, deed{risk: risk, summary: summary}, func(ctx context.Context) error {
		level := adb.Act
		if risk == core.Read {
			level = adb.Read
		}
		return f(ctx, h.x.r.fleet.Client().Restricted(level))
	})
}

func (h fleetHandle) change(ctx context.Context, d deed, do func(context.Context) error) error {
	ctx, done, err := h.x.enter(ctx)
	if err != nil {
		return err
	}
	defer done()
	return h.x.permit(ctx, d, func(ctx context.Context, d deed) error { return h.x.send(ctx, d, do) })
}

// host is the runtime as its plugin registry sees it.
type host struct{ *Runtime }

const peekTimeout = 30 * time.Second

func (h host) Peek(ctx context.Context, peer door.Peer, info core.Info, device string, f func(context.Context, *core.Call) error) error {
	j := &job{caller: caller{Peer: peer}, entry: &registry.Entry{Name: info.Name + ".status", Plugin: info}, deed: deed{risk: core.Read}}
	if ph, err := h.choosePhone(ctx, j.caller, device); err == nil {
		j.device = ph.ID()
	} else if device != "" {
		return err
	}
	if h.checkHolds(ctx, j) != nil {
		j.device = ""
	}
	_, err := contain(h.newRun(ctx, j, nil), peekTimeout, func(ctx context.Context, call *core.Call) (struct{}, error) {
		return struct{}{}, f(ctx, call)
	})
	return j.hidden.ScrubError(err)
}
