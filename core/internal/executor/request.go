package executor

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/line"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// request is an open request of this runtime.
type request struct {
	e      *Executor
	id     string
	parent *run        // nil unless it is a step of a running request
	place  *line.Place // which a step shares with its parent
	// ctx ends when the request is settled, or asked to stop while it runs.
	ctx  context.Context
	stop context.CancelCauseFunc

	latest atomic.Pointer[core.Request]
	news   wait.Signal
	// job lags behind the record's revision only if the store took a change and lost its answer.
	job    atomic.Pointer[job]
	waited atomic.Bool // time has passed since it was assessed
}

func newRequest(req core.Request, j *job) *request {
	r := &request{e: j.e, id: req.ID, parent: j.parent}
	r.setJob(j, req)
	if j.parent != nil {
		r.place = j.parent.request.place
		r.ctx, r.stop = context.WithCancelCause(j.parent.ctx)
	} else {
		r.place = j.e.lines.Place(req.Device, j.rank())
		r.ctx, r.stop = context.WithCancelCause(j.e.Running)
	}
	return r
}

func (j *job) rank() line.Rank {
	switch {
	case j.caller.IsOperator():
		return line.Operator
	case j.deferred && j.needsScreen():
		return line.Deferred
	}
	return line.Agent
}

func (r *request) current() core.Request { return *r.latest.Load() }

func (r *request) setJob(j *job, req core.Request) {
	j.revision = req.Revision
	r.job.Store(j)
}

// changed is the request's [ledger.Listener].
func (r *request) changed(before, now core.Request) {
	j := r.job.Load()
	r.latest.Store(&now)
	r.e.track(r, before.State == "", now)
	if r.parent == nil {
		r.e.Repeats.Track(j.proposal(), now)
	}
	switch {
	case now.State == core.Approved && before.State != core.Approved && j.changesPhone():
		r.place.Join() // here, so that the line is in order of approval
	case now.State == core.Pending:
		r.waited.Store(true)
		r.place.Leave()
	case now.State.Settled():
		r.stop(ledger.AlreadyDone(now))
		if r.parent == nil {
			r.place.Leave()
		}
	}
	r.news.Fire()
}

func (r *request) change(ctx context.Context, apply func(*core.Request) error) error {
	_, err := r.e.Ledger.Change(ctx, r.id, ledger.Update{Apply: apply})
	return err
}

func (r *request) insist(apply func(*core.Request) error) {
	r.e.Ledger.Insist(r.e.Running, r.id, ledger.Update{Apply: apply})
}

// setNote says what a request waits for. It is only a courtesy, so a failure is let pass.
func (r *request) setNote(ctx context.Context, note string) {
	if r.current().Note != note {
		_ = r.change(ctx, func(req *core.Request) error {
			req.Note = note
			return nil
		})
	}
}

// drive sees a request through to its end, or until the runtime stops.
func (r *request) drive() {
	if r.awaitDispatch() {
		r.execute()
	}
	if req := r.current(); req.State.Settled() && secrets.IsMasked(req.Params) {
		r.e.Vault.Discard(r.e.Running, req)
		r.e.erase(r.e.Running)
	}
}

// awaitDispatch waits until a request may run, and records it as running. It then
// holds its phone. It reports false if the request ended first.
func (r *request) awaitDispatch() bool {
	ctx, cancel := wait.Until(r.ctx, r.e.Accepting)
	defer cancel()
	for ctx.Err() == nil {
		changed, holdsChanged := r.news.Next(), r.e.Holds.Changed.Next()
		req := r.current()
		if req.State.Settled() {
			return false
		}
		alive, done := context.WithDeadline(ctx, req.ExpiresAt)
		began := time.Now()
		err := r.advance(alive, req, changed)
		if h, held := errors.AsType[*holds.Hold](err); held && alive.Err() == nil {
			err = r.waitOut(alive, h, holdsChanged)
		} else if err == nil && r.current().State == core.Running {
			done()
			return true
		}
		expired := alive.Err() != nil
		done()
		switch {
		case ctx.Err() != nil:
		case expired:
			r.insist(ledger.Expiry(r.current()).BeforeRunning)
		case err != nil && !errors.Is(err, ledger.ErrMoved):
			j := r.job.Load()
			ending := ledger.EndingOf(j.hidden.ScrubError(err))
			r.e.Ledger.Insist(r.e.Running, r.id, ledger.Update{Apply: ending.BeforeRunning, Snapshot: j.failedOn(r.id, ending.State, began)})
		}
	}
	if r.parent != nil && !r.current().State.Settled() { // a step cannot outlive its parent, or be recovered without it
		r.insist(ledger.Ends(core.Cancelled, "the request that it was a step of has ended").BeforeRunning)
	}
	return false
}

// advance takes an open request one state further, or gives [ledger.ErrMoved] once something else has.
func (r *request) advance(ctx context.Context, req core.Request, changed <-chan struct{}) error {
	switch req.State {
	case core.Approved:
		return r.dispatch(ctx, req)
	case core.Running: // the store took our write, but its answer was lost
		r.settle(nil, false, ledger.Ends(core.Failed, "the store was unreachable at the moment of dispatch"), nil)
		return ledger.ErrMoved
	}
	select {
	case <-changed:
	case <-ctx.Done():
	}
	return ledger.ErrMoved
}

// waitOut waits until a hold may have ended. holdsChanged was taken before the hold was found.
func (r *request) waitOut(ctx context.Context, h *holds.Hold, holdsChanged <-chan struct{}) error {
	r.setNote(ctx, h.Note)
	r.waited.Store(true)
	if h.Yields {
		r.place.Leave()
	} else {
		r.place.Lend()
	}
	var again <-chan time.Time
	if !h.Lasting {
		again = time.After(retryEvery(r.current()))
	}
	select {
	case <-holdsChanged:
	case <-again:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// retryEvery spares a phone that stays locked all night.
func retryEvery(req core.Request) time.Duration {
	const slowestRetry = 5 * time.Second
	if !req.Deferred {
		return ledger.RetryEvery
	}
	return min(max(ledger.RetryEvery, time.Since(req.UpdatedAt)/60), slowestRetry)
}
