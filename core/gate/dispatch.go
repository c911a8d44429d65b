package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// drive sees a request through to its end, or until the runtime stops.
func (r *Runtime) drive(t *ticket) {
	if r.clear(t) {
		r.execute(t)
	}
	if t.request().State.Settled() {
		r.vault.Discard(r.life, t.request())
		if t.parent == nil && secrets.IsMasked(t.request().Params) {
			r.erase(r.life)
		}
	}
}

// clear waits until a request may run, and records it as running. It then
// holds its phone. It reports false if the request ended first.
func (r *Runtime) clear(t *ticket) bool {
	ctx, cancel := until(t.ctx, r.open)
	defer cancel()
	for ctx.Err() == nil {
		changed, news := t.bulletin.changed.next(), r.holds.next()
		req := t.request()
		if req.State.Settled() {
			return false
		}
		alive, done := context.WithDeadline(ctx, req.ExpiresAt)
		err := r.advance(alive, t, req, changed)
		if h, held := errors.AsType[*hold](err); held && alive.Err() == nil {
			r.setNote(ctx, t, h.note)
			err = endure(alive, t, h, news)
		} else if err == nil && t.request().State == core.Running {
			done()
			return true
		}
		expired := alive.Err() != nil
		done()
		switch {
		case ctx.Err() != nil:
		case expired:
			r.insist(t.id, expiry(t.request()).beforeRunning)
		case err != nil && !errors.Is(err, errMoved):
			r.insist(t.id, endingOf(t.work().hidden.ScrubError(err)).beforeRunning)
		}
	}
	if t.parent != nil { // a step cannot outlive its parent, or be recovered without it
		r.insist(t.id, ends(core.Cancelled, "the request that it was a step of has ended").beforeRunning)
	}
	return false
}

// errMoved says that a request changed while it was being dispatched, so that must start again.
var errMoved = errors.New("the request has changed")

func expiry(req core.Request) *ending {
	life := req.ExpiresAt.Sub(req.CreatedAt).Round(time.Second)
	switch {
	case req.State == core.Pending:
		return ends(core.Expired, "nobody decided it within %s", life)
	case req.Note != "":
		return ends(core.Expired, "it was approved, but could not run within %s (%s)", life, req.Note)
	}
	return ends(core.Expired, "it was approved, but could not run within %s", life)
}

// advance takes an open request one state further.
func (r *Runtime) advance(ctx context.Context, t *ticket, req core.Request, changed <-chan struct{}) error {
	switch req.State {
	case core.Approved:
		return r.dispatch(ctx, t, req)
	case core.Running: // the store took our write, but its answer was lost
		r.insist(t.id, func(req *core.Request) error {
			ends(core.Failed, "the store was unreachable at the moment of dispatch").apply(req)
			return nil
		})
		return errMoved
	}
	select {
	case <-changed:
	case <-ctx.Done():
	}
	return errMoved
}

// dispatch checks everything again with the phone in hand, and then marks the request running.
func (r *Runtime) dispatch(ctx context.Context, t *ticket, req core.Request) error {
	j := t.workFor(req.Revision)
	if j == nil {
		return ends(core.Failed, "the store was unreachable while it was being revised; propose it again")
	}
	if err := r.checkHolds(ctx, j); err != nil {
		return err
	}
	if j.needsTurn() {
		waited, err := t.turn.take(ctx)
		if err != nil {
			return err
		}
		if waited {
			t.markWaited()
		}
	}
	j, changes, err := r.reassess(ctx, t, j, req)
	if err != nil {
		return err
	}
	if err := r.refuseDenied(j, j.deed); err != nil {
		return err
	}
	ruling, err := r.consult(ctx, j, j.deed, j.entry.Generic)
	if err != nil {
		return &hold{note: "the store cannot be read: " + err.Error()}
	}
	byPerson := req.Decision.Kind == core.ByOperator || req.Decision.Kind == core.ByParent
	switch {
	case j.risk.Above(req.Risk), len(changes) > 0,
		!byPerson && ruling.Effect != core.Allow,
		!mayApprove(cmp.Or(req.Decision.Role, j.caller.role), ruling.Roles):
		return r.askAgain(ctx, t, j, req, ruling, changes)
	}
	if err := r.checkHolds(ctx, j); err != nil { // reading the screen takes seconds
		return err
	}
	return r.start(ctx, t, j, req)
}

// reassess returns the job as it stands on the phone now.
func (r *Runtime) reassess(ctx context.Context, t *ticket, was *job, req core.Request) (*job, []screen.Change, error) {
	j := *was
	var ph phone
	if j.device != "" {
		var err error
		if ph, err = r.phone(ctx, j.device); err != nil {
			if j.risk == core.Read && !t.hasWaited() { // it costs nothing to ask again, and the agent hears why at once
				return nil, nil, err
			}
			return nil, nil, &hold{note: err.Error()}
		}
	}
	if t.hasWaited() && !j.inline {
		if err := r.prepareAgain(ctx, &j, ph, req); err != nil {
			return nil, nil, err
		}
	}
	if !j.needsScreen() {
		return &j, nil, nil
	}
	n := stateOnly
	if s := j.shot; s != nil {
		if n = s.needs(j.risk); !t.hasWaited() && s.on.recent(ph) && usable(&j, s.on.State) && (n != newTree || !s.on.byPixels) {
			return &j, nil, nil
		}
	}
	on, err := r.readyScreen(ctx, &j, ph, n, req.Note == heldByLock.note)
	if err != nil {
		return nil, nil, err
	}
	if j.shot == nil {
		if j.intent.InForeground && on.app() != j.app {
			return nil, nil, ends(core.Stale, "another app is now in front; look again")
		}
		return &j, nil, nil
	}
	d, changes, err := r.recheck(ctx, j.caller, ph, j.deed, on)
	if len(changes) > 0 {
		d.shot.seenChanging = slices.Concat(d.shot.seenChanging, changes)
	}
	j.adopt(d)
	return &j, changes, err
}

// prepareAgain confirms that a request which waited still means what was approved.
func (r *Runtime) prepareAgain(ctx context.Context, j *job, ph phone, req core.Request) (err error) {
	if j.entry, err = r.plugins.Lookup(req.Capability); err != nil {
		return err
	}
	approved := j.deed
	if err := r.prepare(ctx, j); err != nil {
		return ends(endingOf(err).state, "%v", err)
	}
	declared := j.deed
	if j.intent.Binding != req.Binding {
		return ends(core.Stale, "what it refers to has changed since it was proposed; propose it again")
	}
	j.deed = approved
	j.private = declared.private
	if j.unassessed {
		j.unassessed = false
		j.alsoShown = declared.alsoShown
		if err := r.restoreShot(ctx, j, ph, req); err != nil {
			return err
		}
	}
	if declared.risk.Above(j.risk) {
		j.risk, j.why = declared.risk, declared.why
	}
	return nil
}

func usable(j *job, state adb.State) bool {
	return state.Awake && (!state.Locked || j.caller.isOperator())
}

// readyScreen reads the screen of an awake, unlocked phone. It wakes a sleeping
// one, but not over and over while the request waits for it to be unlocked.
func (r *Runtime) readyScreen(ctx context.Context, j *job, ph phone, n need, wasLocked bool) (*sight, error) {
	first := n
	if wasLocked {
		first = stateOnly
	}
	on, err := r.see(ctx, ph, first)
	if err == nil && !on.State.Awake && !wasLocked {
		if err = ph.Rig().Wake(ctx); err == nil {
			on, err = r.see(ctx, ph, n)
		}
	}
	if err == nil && usable(j, on.State) && first != n {
		on, err = r.see(ctx, ph, n)
	}
	switch {
	case errors.Is(err, adb.ErrUnavailable), errors.Is(err, adb.ErrNoServer):
		return nil, &hold{note: err.Error()}
	case err != nil:
		return nil, err
	case !usable(j, on.State):
		return nil, heldByLock
	}
	return on, nil
}

// askAgain returns an approved request to the operator under a new revision.
func (r *Runtime) askAgain(ctx context.Context, t *ticket, j *job, seen core.Request, ruling core.Ruling, changes []screen.Change) error {
	snapshot := r.evidence(ctx, j, core.Pending)
	return r.changeApproved(ctx, t, j, seen, snapshot, func(req *core.Request) {
		r.describe(req, j)
		req.Revision++
		if ruling.Effect != core.Ask {
			ruling = core.Ruling{Kind: core.ByDefault, By: "the screen changed after it was allowed"}
		}
		previous := req.Roles
		ask(req, ruling)
		if len(previous) > 0 && mayApprove(core.Operator, req.Roles) {
			req.Roles = previous // asking again never widens who may approve
		}
		req.Changes = changes
	})
}

func (r *Runtime) start(ctx context.Context, t *ticket, j *job, seen core.Request) error {
	if !j.inline {
		if err := r.checkLimits(ctx, j); err != nil {
			return err
		}
	}
	return r.changeApproved(ctx, t, j, seen, nil, func(req *core.Request) { req.State = core.Running })
}

// changeApproved changes a request only if it is still approved as seen, and has not expired.
func (r *Runtime) changeApproved(ctx context.Context, t *ticket, j *job, seen core.Request, snapshot *core.Snapshot, apply func(*core.Request)) error {
	_, err := r.change(ctx, t.id, update{
		actor: runtimeActor, snapshot: snapshot,
		saved: func(req core.Request) { t.setWork(j, req.Revision) },
		apply: func(req *core.Request) error {
			if req.State != core.Approved || req.Revision != seen.Revision || ctx.Err() != nil {
				return errMoved
			}
			apply(req)
			return nil
		},
	})
	if err != nil && !errors.Is(err, errMoved) {
		return &hold{note: err.Error()}
	}
	return err
}
