package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// runtimeActor is the journal's name for changes that nobody asked for.
const runtimeActor = "tapgate"

// moves lists where each open state may lead. Running is reached only from
// Approved and never leads back, so a request runs at most once.
var moves = map[core.State][]core.State{
	core.Pending:  {core.Pending, core.Approved, core.Denied, core.Expired, core.Cancelled, core.Failed},
	core.Approved: {core.Approved, core.Pending, core.Running, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Failed},
	core.Running:  {core.Running, core.Succeeded, core.Failed, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Unknown},
}

// update is one change to a request. apply may run more than once.
type update struct {
	actor    string
	snapshot *core.Snapshot
	apply    func(*core.Request) error
	// saved runs once the change is on disk, before anything else can happen to the request.
	saved func(core.Request)
}

// change is the only way in which a recorded request changes: compare-and-set
// on disk first, then the news.
func (r *Runtime) change(ctx context.Context, id string, u update) (core.Request, error) {
	t := r.queue.ticket(id)
	if t != nil {
		t.saving.Lock()
		defer t.saving.Unlock()
	}
	current, err := r.request(ctx, id)
	for err == nil {
		next := current
		if err := u.apply(&next); err != nil {
			return current, err
		}
		if !slices.Contains(moves[current.State], next.State) {
			return current, alreadyDone(current)
		}
		if next.State != current.State && next.Note == current.Note {
			next.Note = ""
		}
		if next.State != core.Pending {
			next.Sealed = nil
		}
		next.Version++
		next.UpdatedAt = now()
		if err = r.save(ctx, store.Change{Request: next, Actor: u.actor, Snapshot: u.snapshot}); err == nil {
			if u.saved != nil {
				u.saved(next)
			}
			r.absorb(next)
			if t == nil && next.State.Settled() && !r.liveElsewhere(next.Runtime) {
				r.announce(next) // nobody holds its ticket, so nobody else will
			}
			return next, nil
		}
		if errors.Is(err, core.Conflict) { // another runtime was first
			if current, err = r.store.Request(ctx, id); err == nil {
				r.absorb(current)
			}
		}
	}
	return current, err
}

// save finishes even if the caller has gone: a half-made decision helps nobody.
func (r *Runtime) save(ctx context.Context, c store.Change) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	err := r.store.Save(ctx, c)
	if errors.Is(err, core.Conflict) {
		return err
	}
	if r.queue.noteStore(err) {
		r.watchers.touch(statusNews)
	}
	if err != nil {
		r.log.Error("record a request", "request", c.Request.ID, "error", err)
		return core.Errorf(core.Unavailable, "the journal cannot be written, and nothing runs unrecorded: %v", err)
	}
	return nil
}

// insist repeats a change until the store takes it or the runtime is gone.
func (r *Runtime) insist(id string, apply func(*core.Request) error) {
	for {
		_, err := r.change(context.WithoutCancel(r.life), id, update{actor: runtimeActor, apply: apply})
		if err == nil || errors.Is(err, core.Conflict) || errors.Is(err, core.NotFound) || !sleep(r.life, retryEvery) {
			return
		}
	}
}

// request returns the newest version of a request that the runtime has absorbed.
func (r *Runtime) request(ctx context.Context, id string) (core.Request, error) {
	if t := r.queue.ticket(id); t != nil {
		return t.request(), nil
	}
	return r.stored(ctx, id)
}

func (r *Runtime) stored(ctx context.Context, id string) (core.Request, error) {
	req, err := r.store.Request(ctx, id)
	if errors.Is(err, core.NotFound) {
		return req, noSuchRequest(id)
	}
	return req, err
}

func noSuchRequest(id string) error {
	return core.Errorf(core.NotFound, "there is no request %q; check the id", id)
}

// alreadyDone tells the loser of a race who won it.
func alreadyDone(req core.Request) error {
	if d := req.Decision; d != nil && d.Kind == core.ByOperator {
		verb := "denied"
		if d.Approved {
			verb = "approved"
		}
		return core.Errorf(core.Conflict, "request %s was already %s by %s (its state is %s)", req.ID, verb, d.By, req.State)
	}
	return core.Errorf(core.Conflict, "request %s is no longer waiting (its state is %s)", req.ID, req.State)
}

// ending is how a request that did not succeed ends, as an error.
type ending struct {
	state core.State
	cause string
	// decision is set when a rule is the cause.
	decision *core.Decision
}

func ends(state core.State, format string, args ...any) *ending {
	return &ending{state: state, cause: fmt.Sprintf(format, args...)}
}

func (e *ending) Error() string { return e.cause }

// Is lets a plugin tell a stale or an unknown step from other errors.
func (e *ending) Is(target error) bool {
	return target == core.ErrStale && e.state == core.Stale || target == core.ErrUnknown && e.state == core.Unknown
}

// endingOf returns the ending that err names, or a failure.
func endingOf(err error) *ending {
	if e, ok := errors.AsType[*ending](err); ok {
		return &ending{state: e.state, cause: err.Error(), decision: e.decision}
	}
	if errors.Is(err, core.ErrStale) {
		return ends(core.Stale, "%v", err)
	}
	return ends(core.Failed, "%v", err)
}

// maxCause is in characters. A plugin words its own errors, and every list of requests carries them.
const maxCause = 16_000

func (e *ending) apply(req *core.Request) {
	req.State, req.Error = e.state, fmt.Sprintf("%.*s", maxCause, e.cause)
	if len(req.Error) < len(e.cause) {
		req.Error += " (cut short)"
	}
	if e.decision != nil {
		req.Decision = e.decision
	}
}

// beforeRunning ends a request only if it has not begun to run.
func (e *ending) beforeRunning(req *core.Request) error {
	if req.State != core.Pending && req.State != core.Approved {
		return alreadyDone(*req)
	}
	e.apply(req)
	return nil
}

// now is at the precision that every store keeps.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
