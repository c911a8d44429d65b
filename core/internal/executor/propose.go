package executor

import (
	"cmp"
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
)

// Limits on one agent, far above real use.
const (
	maxOpenRequests = 1000
	maxParamsBytes  = 1 << 20
	maxReasonBytes  = 4 << 10
	maxKeyBytes     = 256
)

// Propose takes a proposal as far as the queue, and sets its request going.
func (e *Executor) Propose(ctx context.Context, c session.Caller, p door.Proposal) (core.Request, error) {
	j, err := e.newJob(ctx, c, p)
	if err != nil {
		return e.OrFirstTry(ctx, c, p, err)
	}
	return e.submit(ctx, j, p, repeats.Key(c, p))
}

// OrFirstTry answers a proposal that is refused: with the request of its first try, if it is a retry.
func (e *Executor) OrFirstTry(ctx context.Context, c session.Caller, p door.Proposal, refusal error) (core.Request, error) {
	if entry, err := e.Plugins.Lookup(p.Capability); err == nil {
		if first, found := e.Repeats.FirstTry(ctx, c, entry, p); found {
			return first, nil
		}
	}
	return core.Request{}, refusal
}

// FollowUp is Propose for a person's retry or undo, which always asks.
func (e *Executor) FollowUp(ctx context.Context, f *followup.FollowUp) (core.Request, error) {
	j, err := e.newJob(ctx, f.Caller, f.Proposal)
	if err != nil {
		return core.Request{}, err
	}
	j.followUp, j.undoOf, j.aimedByPerson = f, f.UndoOf(), true
	return e.submit(ctx, j, f.Proposal, f.Key)
}

// submit makes a job's request, unless it repeats an earlier one.
func (e *Executor) submit(ctx context.Context, j *job, p door.Proposal, retryKey string) (core.Request, error) {
	return e.Repeats.Once(ctx, j.proposal(), retryKey, func() (core.Request, error) {
		req, err := j.admit(ctx, p)
		if err != nil {
			return core.Request{}, err
		}
		if req.State == core.Pending && j.Input != nil && j.Input.DependsOnScreen() && j.checkHolds(ctx) == nil {
			e.Turns.Offer(ctx, req) // so that the screen is still there when the person decides
		}
		r, err := e.record(ctx, j, &req, retryKey)
		if err != nil {
			return core.Request{}, err
		}
		e.drivers.Go(r.drive)
		return req, nil
	})
}

// newJob checks all that can be checked without reading the phone.
func (e *Executor) newJob(ctx context.Context, c session.Caller, p door.Proposal) (*job, error) {
	switch {
	case e.Accepting.Err() != nil:
		return nil, ErrStopping
	case len(p.Params) > maxParamsBytes:
		return nil, core.Errorf(core.Limited, "the parameters take %d bytes and the limit is 1 MB; send less at a time", len(p.Params))
	case len(p.Reason) > maxReasonBytes:
		return nil, core.Errorf(core.Limited, "the reason takes %d bytes and the limit is %d; a sentence is enough", len(p.Reason), maxReasonBytes)
	case max(len(p.IdempotencyKey), len(p.RetryKey)) > maxKeyBytes:
		return nil, core.Errorf(core.Limited, "the idempotency key is longer than %d bytes; use a shorter one", maxKeyBytes)
	}
	entry, err := e.Plugins.Lookup(p.Capability)
	if err != nil {
		return nil, err
	}
	j := &job{e: e, caller: c, entry: entry, reason: p.Reason, deferred: p.Deferred, began: time.Now()}
	if j.params, err = entry.Validate(p.Params); err != nil {
		return nil, err
	}
	if err := j.checkDeferrable(); err != nil {
		return nil, err
	}
	j.hidden = secrets.InParams(entry.Capability, j.params)
	if !entry.NoDevice {
		ph, err := e.Phones.Choose(ctx, c, p.Device)
		if err != nil {
			return nil, err
		}
		j.device = ph.ID
	}
	return j, nil
}

// checkDeferrable refuses to defer what only makes sense on the phone as it is now.
func (j *job) checkDeferrable() error {
	if j.deferred && (j.entry.Generic || j.intent.Input != nil || j.intent.InForeground) {
		return core.Errorf(core.Invalid, "%s cannot be detached: it acts on the phone as it is now, and the screen will have moved on "+
			"by the time that it runs. Propose it without detach, or use an app's own action, such as messages.send", j.entry.Name)
	}
	return nil
}

// admit returns a job's request in its first state, not yet recorded.
func (j *job) admit(ctx context.Context, p door.Proposal) (core.Request, error) {
	ruling, err := j.rule(ctx)
	err = j.hidden.ScrubError(err)
	if err != nil && !ledger.IsEnding(err) {
		return core.Request{}, err
	}
	req := j.newRequest(p.Reason)
	req.IdempotencyKey, req.Detached = p.IdempotencyKey, req.Detached || p.Detached || p.Deferred
	switch {
	case err != nil:
		ledger.EndingOf(err).Apply(&req)
	case ruling.Effect == core.Allow && j.duplicate.Exact:
		markPending(&req, core.Ruling{Kind: core.ByRule, By: "it repeats a request whose outcome is unknown"})
	case ruling.Effect == core.Allow && j.followUp != nil:
		markPending(&req, core.Ruling{Kind: core.ByDefault, By: j.followUp.By + " proposed it from the journal"})
	case ruling.Effect == core.Allow:
		req.State, req.Decision = core.Approved, rules.Decision(ruling)
	case j.parent != nil && j.parent.approval.coversPlanStep(j.Action, ruling):
		req.State = core.Approved
		req.Decision = &core.Decision{Approved: true, Kind: core.ByParent, By: "a step of request " + req.Parent, At: ledger.Now()}
	default:
		markPending(&req, ruling)
	}
	warnings, err := j.firstWarnings(ctx, req)
	req.Warnings = append(req.Warnings, warnings...)
	return req, err
}

// rule assesses a job and consults the policy. It checks limits and leases
// already, to spare the operator a request that could not run anyway.
func (j *job) rule(ctx context.Context) (none core.Ruling, err error) {
	if open := j.e.openOf(j.caller.Name); open >= maxOpenRequests {
		return none, core.Errorf(core.Limited, "you have %d requests waiting, which is the limit; wait for some to be decided, or cancel them", open)
	}
	if err := j.e.Limits.Check(ctx, j.caller, j.entry.Name, j.entry.RateLimit); err != nil {
		return none, err
	}
	if err := j.assess(ctx); err != nil {
		return none, err
	}
	if j.changesPhone() {
		if err := j.e.Holds.CheckLease(ctx, j.caller, j.device); err != nil {
			return none, err
		}
	}
	if err := j.suspectDuplicate(ctx); err != nil {
		return none, err
	}
	return j.consult(ctx, j.Action)
}

func (j *job) newRequest(reason string) core.Request {
	req := core.Request{
		ID: ledger.NewID(), Revision: 1, Version: 1, Runtime: j.e.Runtime, Capability: j.entry.Name, Device: j.device,
		Agent: j.caller.Name, Channel: j.caller.Channel, Connection: j.caller.Connection, Reason: reason, Deferred: j.deferred,
	}
	if j.parent != nil {
		req.Parent, req.Detached = j.parent.request.id, j.parent.request.current().Detached
	}
	j.describe(&req)
	if f := j.followUp; f != nil {
		req.ProposedBy, req.UndoOf = f.By, j.undoOf
		if j.undoOf == "" {
			req.RetryOf, req.EditedBy, req.Proposed = f.Earlier.ID, f.Earlier.EditedBy, f.Earlier.Proposed
		}
	}
	return req
}

// record saves a new request with the screen that it is decided on. A retry finds it by retryKey.
func (e *Executor) record(ctx context.Context, j *job, req *core.Request, retryKey string) (*request, error) {
	snapshot := cmp.Or(j.snapshot(ctx, req.State), j.failedOn(req.ID, req.State, j.began))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if req.State != core.Pending {
		req.Sealed = nil
	}
	req.CreatedAt = ledger.Now()
	req.UpdatedAt = req.CreatedAt
	switch {
	case !req.ExpiresAt.IsZero(): // a question sets its own
	case j.deferred:
		req.ExpiresAt = req.CreatedAt.Add(e.Config().Approval.DetachedTimeout)
	default:
		req.ExpiresAt = req.CreatedAt.Add(e.Config().Approval.Timeout)
	}
	if err := e.seal(ctx, *req, j); err != nil {
		return nil, err
	}
	r := newRequest(*req, j)
	if err := e.Ledger.Create(ctx, store.Change{Request: *req, Actor: cmp.Or(req.ProposedBy, req.Agent), Snapshot: snapshot, Key: retryKey}, r.changed); err != nil {
		r.stop(err)
		return nil, err
	}
	r.warnIfScreenChanged(ctx) // an input may have been sent while it was assessed
	return r, nil
}
