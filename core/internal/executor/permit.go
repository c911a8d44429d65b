package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

const (
	// maxInputs bounds a run, and so its record.
	maxInputs = 1000
	// slowestRecord is how long an aimed input may wait for the journal.
	slowestRecord = 5 * time.Second
)

// permit carries out one step if the request's approval covers it, and
// otherwise once a person has approved it as a child request. do gets the step
// as it stands after any recheck.
func (x *run) permit(ctx context.Context, step aim.Action, do func(aim.Action) error) error {
	if step.Risk != core.Read && (x.request == nil || x.job.Risk == core.Read) {
		return core.Errorf(core.Forbidden, "%s may only read the phone here, and tried to: %s", x.job.entry.Name, step.Summary)
	}
	if x.job.entry.OnlyNavigates && (step.Risk == core.Commit || step.Input != nil && step.Input.Kind == adb.Type) {
		return core.Errorf(core.Forbidden, "stopped before %s: %s", step.Summary, cmp.Or(step.Why, "it may commit"))
	}
	step.Strays = x.approval.strays(step)
	ruling, err := x.job.consult(ctx, step)
	switch {
	case err != nil:
		return err
	case x.approval.covers(ctx, step, ruling):
		return do(step)
	case x.request == nil:
		return core.Errorf(core.Forbidden, "reading this screen needs a person's approval (%s); use a tool, which can ask", ruling.By)
	}
	if step.Risk == core.Commit && step.Why == "" {
		step.Why = "this step may be hard to undo, and you have not approved it yet"
	}
	_, err = x.ask(ctx, step, ruling, nil, do)
	if err == nil && step.Risk == core.Read {
		x.approval.letRead(step.App)
	}
	return err
}

// ask puts one step, or a question, to a person.
func (x *run) ask(ctx context.Context, step aim.Action, ruling core.Ruling, q *core.Question, do func(aim.Action) error) (*core.Decision, error) {
	defer x.clock.Stop()()
	e, parent := x.e, x.request.current()
	if seen, _ := x.lastSeen(); step.Input == nil && step.Risk != core.Read && e.Phones.Known(parent.Device).Current(seen) {
		step.Input = &aim.Input{On: seen} // the plugin goes on from the screen that it last read
		step.App = cmp.Or(step.App, seen.App())
	}
	step.MustAsk = true
	j := &job{
		e: e, parent: x, caller: x.job.caller, entry: x.job.entry, device: parent.Device, hidden: x.hidden(), params: json.RawMessage("{}"),
		Action: step, resolved: x.job.resolved, readPastLock: x.job.readPastLock,
		intent: core.Intent{Summary: step.Summary, Details: []string{"A step of: " + parent.Summary}},
	}
	if step.Input.Sends() {
		j.params, _ = json.Marshal(step.Input.Input) // plain data always encodes
	}
	var done bool
	var outcome error
	j.inline = func(step aim.Action) error {
		done, outcome = true, do(step)
		return outcome
	}
	if q == nil {
		if err := j.suspectDuplicate(ctx); err != nil {
			return nil, err
		}
	}
	req := j.newRequest(parent.Reason)
	markPending(&req, ruling)
	if q != nil {
		req.Options = q.Options
		if q.Timeout > 0 {
			req.ExpiresAt = ledger.Now().Add(q.Timeout)
		}
	}
	req, err := x.child(ctx, j, req)
	if done {
		return req.Decision, outcome
	}
	return nil, err
}

// child is the one way to make a request of a step. It sees that request to its
// end, and fails unless it succeeded. The phone is free while it waits for a person.
func (x *run) child(ctx context.Context, j *job, req core.Request) (core.Request, error) {
	r, err := x.e.record(ctx, j, &req, "")
	if err != nil {
		return req, err
	}
	defer context.AfterFunc(ctx, func() { r.stop(context.Cause(ctx)) })()
	if req.State == core.Pending {
		x.request.setNote(ctx, "a step waits for a person as request "+r.id)
	}
	dispatched := r.awaitDispatch()
	x.request.setNote(ctx, "")
	if dispatched {
		r.execute()
	}
	req = r.current()
	state := req.State
	if state == core.Succeeded {
		return req, nil
	} else if !state.Settled() {
		state = core.Failed
	}
	ending := ledger.Ends(state, "the step %s (request %s) is %s: %s", secrets.ForAgent(req).Summary, req.ID, state, req.Error)
	ending.Revise = req.Revise
	return req, ending
}

// await makes a step wait until nothing holds its request and, if it changes
// the phone, until the phone is its own.
func (x *run) await(ctx context.Context, of core.Risk) error {
	r, j := x.request, x.job
	if r == nil {
		return nil
	}
	defer x.clock.Stop()()
	ctx, cancel := context.WithTimeoutCause(ctx, x.e.Config().Approval.Timeout,
		ledger.Ends(core.Expired, "it was held up for longer than a request may wait"))
	defer cancel()
	changes := j.device != "" && of != core.Read
	for {
		holdsChanged := x.e.Holds.Changed.Next()
		err := x.e.Holds.Check(ctx, j.caller, j.device, changes)
		if err == nil && changes {
			var waited bool
			waited, err = r.place.Take(ctx)
			if waited && err == nil {
				continue // a hold may have come meanwhile
			}
		}
		h, held := errors.AsType[*holds.Hold](err)
		if !held {
			r.setNote(ctx, "")
			return err
		}
		if err := r.waitOut(ctx, h, holdsChanged); err != nil {
			return err
		}
	}
}

// send does one permitted thing to the phone, and keeps account of what may have happened.
func (x *run) send(ctx context.Context, step aim.Action, do func(context.Context) error) (err error) {
	if step.Risk == core.Read {
		return do(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !x.approval.isOwn(step) {
		began := time.Now()
		if err := x.recordInput(ctx, step.Summary); err != nil {
			return err
		}
		defer func() {
			if !sent(err) { // if taking it back fails, the record errs on the safe side
				_ = x.request.change(context.WithoutCancel(ctx), dropLastInput)
			}
		}()
		if step.Input != nil && time.Since(began) > slowestRecord {
			return ledger.Ends(core.Stale, "the journal was so slow that the screen may have moved on; look again")
		}
	}
	ended := x.begin(step, step.Risk == core.Commit || x.approval.group(ctx) != nil)
	defer func() {
		ended(sent(err))
		if j := x.job; j.needsScreen() || j.entry.Generic {
			x.e.warnWaiting(context.WithoutCancel(ctx), j.device)
		}
	}()
	return do(ctx)
}

// begin notes, before a step is sent, that it may have happened. ended takes that back if it surely did not.
func (x *run) begin(step aim.Action, commits bool) (ended func(sent bool)) {
	c, ph, in := x.job.caller, x.e.Phones.Known(x.job.device), step.Input
	x.mu.Lock()
	before := x.effects
	x.effects.ran = true
	if commits {
		x.effects.committed = true
		x.effects.commits++
	}
	x.mu.Unlock()
	ph.Changing(c)
	return func(sent bool) {
		ph.Changing(c)
		x.mu.Lock()
		defer x.mu.Unlock()
		switch {
		case !sent:
			x.effects.ran, x.effects.committed = before.ran, before.committed
		case in.Sends():
			x.view = ph.Made(c)
			if in.Kind == adb.Type && !c.IsOperator() {
				ph.Typed(in.On.Tree.Focused(), in.Text)
			}
			if x.effects.committed && x.effects.committedOn == nil && in.DependsOnScreen() {
				x.effects.committedOn = in.On
			}
		}
	}
}

// recordInput adds an input to the request's record before it is sent.
func (x *run) recordInput(ctx context.Context, summary string) error {
	summary = append(x.hidden(), x.e.Vault.Values()...).Scrub(summary)
	return x.request.change(ctx, func(req *core.Request) error {
		if len(req.Inputs) >= maxInputs {
			return core.Errorf(core.Limited, "%s has sent %d inputs, which is the limit for one request", req.Capability, maxInputs)
		}
		req.Inputs = append(slices.Clip(req.Inputs), summary)
		return nil
	})
}

func dropLastInput(req *core.Request) error {
	req.Inputs = req.Inputs[:max(0, len(req.Inputs)-1)]
	return nil
}
