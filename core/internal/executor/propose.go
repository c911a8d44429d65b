package executor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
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
	return e.submit(ctx, j, p, retryKey(c, p))
}

// submit makes a job's request, unless an earlier one has that retry key or is its equal.
func (e *Executor) submit(ctx context.Context, j *job, p door.Proposal, retry string) (core.Request, error) {
	j.key = j.proposalKey(j.deferred)
	for _, key := range []string{retry, j.key} {
		if key != "" {
			release, err := e.reserve(ctx, key)
			if err != nil {
				return core.Request{}, err
			}
			defer release()
		}
	}
	if first, ok, err := e.firstTry(ctx, j, retry); ok || err != nil {
		return first, err
	}
	req, err := j.admit(ctx, p)
	if err != nil {
		return core.Request{}, err
	}
	if req.State == core.Pending && j.Input != nil && j.Input.DependsOnScreen() && j.checkHolds(ctx) == nil {
		e.Turns.Offer(ctx, req) // so that the screen is still there when the person decides
	}
	r, err := e.record(ctx, j, &req, retry)
	if err != nil {
		return core.Request{}, err
	}
	e.drivers.Go(r.drive)
	return req, nil
}

// newJob checks all that can be checked without reading the phone.
func (e *Executor) newJob(ctx context.Context, c session.Caller, p door.Proposal) (*job, error) {
	switch {
	case e.Open.Err() != nil:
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

// proposalKey is the same for the equal proposals of one connection or, if they are deferred, of one agent.
func (j *job) proposalKey(deferred bool) string {
	c := j.caller
	if deferred {
		c.Connection = ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%t%s%q%q%q%s", deferred, c.Key(), j.entry.Name, j.device, j.undoes, j.params)))
}

// admit assesses a job and rules on it. It returns its request, not yet recorded, in its first state.
func (j *job) admit(ctx context.Context, p door.Proposal) (core.Request, error) {
	e := j.e
	e.mu.Lock()
	open := e.perAgent[j.caller.Name]
	e.mu.Unlock()
	if open >= maxOpenRequests {
		return core.Request{}, core.Errorf(core.Limited, "you have %d requests waiting, which is the limit; wait for some to be decided, or cancel them", open)
	}
	// Limits and leases are checked now to spare the operator a request that could not run anyway.
	err := e.Limits.Check(ctx, j.caller, j.entry.Name, j.entry.RateLimit)
	if err == nil {
		err = j.assess(ctx)
	}
	if err == nil && j.needsTurn() {
		err = e.Holds.CheckLease(ctx, j.caller, j.device)
	}
	if err == nil {
		err = j.suspectDuplicate(ctx)
	}
	var ruling core.Ruling
	if err == nil {
		ruling, err = j.consult(ctx, j.Action)
	}
	if err != nil && !ledger.IsEnding(err) {
		return core.Request{}, j.hidden.ScrubError(err)
	}

	req := j.newRequest(p.Reason)
	req.IdempotencyKey, req.Detached = p.IdempotencyKey, req.Detached || p.Detached || p.Deferred
	switch {
	case err != nil:
		ledger.EndingOf(j.hidden.ScrubError(err)).Apply(&req)
	case ruling.Effect == core.Allow && j.repeatsUnknown:
		markPending(&req, core.Ruling{Kind: core.ByRule, By: "it repeats a request whose outcome is unknown"})
	case ruling.Effect == core.Allow && j.follows != nil:
		markPending(&req, core.Ruling{Kind: core.ByDefault, By: j.follows.by + " proposed it from the journal"})
	case ruling.Effect == core.Allow:
		req.State, req.Decision = core.Approved, rules.Decision(ruling)
	case j.parent != nil && j.parent.approval.coversPlanStep(j.Action, ruling):
		req.State = core.Approved
		req.Decision = &core.Decision{Approved: true, Kind: core.ByParent, By: "a step of request " + req.Parent, At: ledger.Now()}
	default:
		markPending(&req, ruling)
	}
	if j.stuck() {
		req.Warnings = append(req.Warnings, stuckWarning)
	}
	err = j.follows.mark(ctx, j, &req)
	return req, err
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
	return req
}

// record saves a new request with the screen that it is decided on. A retry finds it by retryKey.
func (e *Executor) record(ctx context.Context, j *job, req *core.Request, retryKey string) (*request, error) {
	snapshot := cmp.Or(j.evidence(ctx, req.State), failedOn(j, req.ID, req.State, j.began))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if req.State != core.Pending {
		req.Sealed = nil
	}
	req.CreatedAt = ledger.Now()
	req.UpdatedAt = req.CreatedAt
	if req.ExpiresAt.IsZero() {
		req.ExpiresAt = req.CreatedAt.Add(j.lifetime())
	}
	if !req.State.Settled() && j.parent == nil {
		if err := e.Vault.Seal(ctx, *req, j.params); err != nil {
			return nil, err
		}
	}
	r := newRequest(*req, j)
	if err := e.Ledger.Create(ctx, store.Change{Request: *req, Actor: cmp.Or(req.ProposedBy, req.Agent), Snapshot: snapshot, Key: retryKey}, r.changed); err != nil {
		r.stop(err)
		return nil, err
	}
	r.warnIfSpoiled(ctx) // an input may have been sent while it was assessed
	return r, nil
}
