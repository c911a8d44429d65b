package gate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
)

// Limits on one agent, far above real use.
const (
	maxOpenRequests = 1000
	maxParamsBytes  = 1 << 20
	maxReasonBytes  = 4 << 10
	maxKeyBytes     = 256
)

// propose takes a proposal as far as the queue, and sets its request going.
func (r *Runtime) propose(ctx context.Context, c caller, p door.Proposal) (core.Request, error) {
	j, err := r.newJob(ctx, c, p)
	if err != nil {
		return r.orFirstTry(ctx, c, p, err)
	}
	j.proposal = proposalKey(j)
	key := retryKey(c, p)
	for _, k := range []string{key, j.proposal} {
		if k != "" {
			release, err := r.queue.reserve(ctx, k)
			if err != nil {
				return core.Request{}, err
			}
			defer release()
		}
	}
	if first, ok, err := r.firstTry(ctx, j, key); ok || err != nil {
		return first, err
	}
	req, t, err := r.admit(ctx, j, p, key, nil)
	if t != nil {
		r.queue.spawn(&r.requests, func() { r.drive(t) })
	}
	return req, err
}

// newJob checks all that can be checked without reading the phone.
func (r *Runtime) newJob(ctx context.Context, c caller, p door.Proposal) (*job, error) {
	switch {
	case r.open.Err() != nil:
		return nil, errStopping
	case len(p.Params) > maxParamsBytes:
		return nil, core.Errorf(core.Limited, "the parameters take %d bytes and the limit is 1 MB; send less at a time", len(p.Params))
	case len(p.Reason) > maxReasonBytes:
		return nil, core.Errorf(core.Limited, "the reason takes %d bytes and the limit is %d; a sentence is enough", len(p.Reason), maxReasonBytes)
	case max(len(p.IdempotencyKey), len(p.RetryKey)) > maxKeyBytes:
		return nil, core.Errorf(core.Limited, "the idempotency key is longer than %d bytes; use a shorter one", maxKeyBytes)
	}
	entry, err := r.plugins.Lookup(p.Capability)
	if err != nil {
		return nil, err
	}
	j := &job{caller: c, entry: entry}
	if j.params, err = entry.Validate(p.Params); err != nil {
		return nil, err
	}
	j.hidden, j.reason = secrets.InParams(entry.Capability, j.params), p.Reason
	if !entry.NoDevice {
		ph, err := r.choosePhone(ctx, c, p.Device)
		if err != nil {
			return nil, err
		}
		j.device = ph.ID()
	}
	return j, nil
}

var errStopping = core.Errorf(core.Unavailable, "tapgate is stopping; try again in a moment")

func proposalKey(j *job) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%q%q%s", j.caller.connection(), j.entry.Name, j.device, j.params)))
}

func retryKey(c caller, p door.Proposal) string {
	if own := cmp.Or(p.IdempotencyKey, p.RetryKey); own != "" {
		return c.seat() + own
	}
	return ""
}

// orFirstTry answers a retry whose phone has since gone, because "nothing ran"
// might then be untrue. Any other proposal gets its refusal.
func (r *Runtime) orFirstTry(ctx context.Context, c caller, p door.Proposal, refusal error) (core.Request, error) {
	entry, err := r.plugins.Lookup(p.Capability)
	if key := retryKey(c, p); key != "" && err == nil {
		first, notFound := r.keyed(ctx, key)
		params, invalid := entry.Validate(p.Params)
		j := &job{entry: entry, params: params, device: first.Device}
		if notFound == nil && invalid == nil && r.repeats(j, first) && (p.IdempotencyKey == "" || p.Device == "" || p.Device == first.Device) {
			return first, nil
		}
	}
	return core.Request{}, refusal
}

// firstTry finds the request that a proposal repeats.
func (r *Runtime) firstTry(ctx context.Context, j *job, key string) (core.Request, bool, error) {
	if key != "" {
		first, err := r.keyed(ctx, key)
		if err == nil && !r.repeats(j, first) {
			return core.Request{}, false, core.Errorf(core.Conflict,
				"that idempotency key belongs to request %s, which asked for something else; use a new key", first.ID)
		}
		if !errors.Is(err, core.NotFound) {
			return first, err == nil, err
		}
	}
	t := r.queue.joinable(j.proposal)
	if t == nil {
		return core.Request{}, false, nil
	}
	if key != "" { // this key must go on finding it once it has run
		if err := r.shelves.joined.Set(ctx, key, t.id, now().Add(seatLife)); err != nil {
			return core.Request{}, false, err
		}
	}
	return t.request(), true, nil
}

func (r *Runtime) keyed(ctx context.Context, key string) (core.Request, error) {
	id, joined, err := r.shelves.joined.Get(ctx, key)
	switch {
	case err != nil:
		return core.Request{}, err
	case joined:
		return r.request(ctx, id)
	}
	return r.store.Keyed(ctx, key)
}

func (r *Runtime) repeats(j *job, first core.Request) bool {
	if t := r.queue.ticket(first.ID); t != nil {
		first.Params = t.work().params // with nothing masked
	}
	sameParams := bytes.Equal(first.Params, j.params) || first.EditedBy != "" || secrets.IsMasked(first.Params)
	return first.Capability == j.entry.Name && first.Device == j.device && sameParams
}

// admit assesses a job, rules on it and records its request. The ticket is nil
// if that already settled it.
func (r *Runtime) admit(ctx context.Context, j *job, p door.Proposal, key string, parent *run) (core.Request, *ticket, error) {
	if open, _ := r.queue.counts(j.caller.Name); open >= maxOpenRequests {
		return core.Request{}, nil, core.Errorf(core.Limited,
			"you have %d requests waiting, which is the limit; wait for some to be decided, or cancel them", open)
	}
	if err := r.checkLimits(ctx, j); err != nil {
		return core.Request{}, nil, err
	}
	req := r.newRequest(j, parent)
	req.Reason, req.IdempotencyKey, req.Detached = p.Reason, p.IdempotencyKey, req.Detached || p.Detached

	err := r.assess(ctx, j, parent)
	if _, settled := errors.AsType[*ending](err); err != nil && !settled {
		return core.Request{}, nil, j.hidden.ScrubError(err)
	}
	if err == nil {
		if err := r.checkLease(ctx, j); err != nil {
			return core.Request{}, nil, err
		}
		if err := r.suspectDuplicate(ctx, j); err != nil {
			return core.Request{}, nil, err
		}
	}
	r.describe(&req, j)
	if err != nil {
		endingOf(j.hidden.ScrubError(err)).apply(&req)
	} else if err := r.rule(ctx, &req, j, parent); err != nil {
		return core.Request{}, nil, err
	}
	if j.repeatsUnknown && req.State == core.Approved {
		ask(&req, core.Ruling{Kind: core.ByRule, By: "it repeats a request whose outcome is unknown"})
	}
	if parent == nil && r.connections.repeating(j) {
		req.Warnings = append(req.Warnings, stuckWarning)
	}
	return r.record(ctx, req, j, key, parent)
}

func (r *Runtime) newRequest(j *job, parent *run) core.Request {
	req := core.Request{
		ID: newID(), Revision: 1, Version: 1, Runtime: r.id, Capability: j.entry.Name, Device: j.device,
		Agent: j.caller.Name, Channel: j.caller.Channel, Connection: j.caller.Connection,
	}
	if parent != nil {
		req.Parent, req.Detached = parent.ticket.id, parent.ticket.request().Detached
	}
	return req
}

// record saves a new request with the screen that it is decided on.
func (r *Runtime) record(ctx context.Context, req core.Request, j *job, key string, parent *run) (core.Request, *ticket, error) {
	snapshot := r.evidence(ctx, j, req.State)
	if ctx.Err() != nil {
		return core.Request{}, nil, context.Cause(ctx)
	}
	if req.State != core.Pending {
		req.Sealed = nil
	}
	req.CreatedAt = now()
	req.UpdatedAt = req.CreatedAt
	if req.ExpiresAt.IsZero() {
		req.ExpiresAt = req.CreatedAt.Add(r.config().Approval.Timeout)
	}
	if !req.State.Settled() && parent == nil {
		if err := r.vault.Seal(ctx, req, j.params); err != nil {
			return core.Request{}, nil, err
		}
	}
	// The ticket comes first: a console may decide the moment that the row is there.
	t := r.newTicket(req, j, parent)
	t.saving.Lock()
	if j.shot != nil && req.State == core.Pending { // an input may have been sent while it was assessed
		defer r.warnSpoiled(ctx, req.Device)
	}
	defer t.saving.Unlock()
	if err := r.save(ctx, store.Change{Request: req, Actor: req.Agent, Snapshot: snapshot, Key: key}); err != nil {
		req.State = core.Failed
		r.queue.index(req, t, "")
		t.stop(err)
		// The store may have taken it and lost its answer.
		r.queue.spawn(&r.loops, func() { r.insist(req.ID, endingOf(err).beforeRunning) })
		return core.Request{}, nil, err
	}
	r.absorb(req)
	if req.State.Settled() {
		return req, nil, nil
	}
	return req, t, nil
}

// evidence is the screen to save with a request that is about the screen. One
// that asks a person gets a picture, if the phone gives one.
func (r *Runtime) evidence(ctx context.Context, j *job, state core.State) *core.Snapshot {
	var on *sight
	switch {
	case j.shot != nil && !j.shot.opens():
		on = j.shot.on
	case !j.intent.InForeground:
		return nil
	}
	if state == core.Pending && j.needsScreen() && (on == nil || on.jpeg == nil) {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		on = r.illustrate(ctx, j, on)
	}
	if on == nil || state == core.Denied {
		return nil
	}
	return on.snapshot()
}
