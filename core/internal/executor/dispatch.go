package executor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/rules"
)

// dispatch checks an approved request again with the phone in hand, and then marks it running.
func (r *request) dispatch(ctx context.Context, req core.Request) error {
	j := r.job.Load()
	if j.revision != req.Revision {
		return ledger.Ends(core.Failed, "the store was unreachable while it was being revised; propose it again")
	}
	if err := j.mayGo(ctx, req); err != nil {
		return err
	}
	if j.needsTurn() {
		waited, err := r.turn.take(ctx)
		if err != nil {
			return err
		}
		if waited {
			r.waited.Store(true)
			if err := j.mayGo(ctx, req); err != nil { // its agent's turn may have ended meanwhile
				return err
			}
		}
	}
	j = new(*j)
	changes, err := r.reassess(ctx, j, req)
	if err != nil {
		return err
	}
	ruling, err := j.consult(ctx, j.Action)
	byPerson := req.Decision.Kind == core.ByOperator || req.Decision.Kind == core.ByParent
	switch {
	case ledger.IsEnding(err):
		return err
	case err != nil:
		return holds.Unreadable(err)
	case j.Risk.Above(req.Risk), len(changes) > 0:
		return r.askAgain(ctx, j, req, ruling, changes)
	case !byPerson && ruling.Effect != core.Allow: // the rule or grant that allowed it has gone
		return r.askAgain(ctx, j, req, ruling, nil)
	case !rules.MayApprove(approverRole(req, j), ruling.Roles):
		return r.askAgain(ctx, j, req, ruling, nil)
	}
	if err := j.checkHolds(ctx); err != nil { // reading the screen takes seconds
		return err
	}
	if j.inline == nil {
		if err := r.e.Limits.Check(ctx, j.caller, j.entry.Name, j.entry.RateLimit); err != nil {
			return err
		}
	}
	return r.changeApproved(ctx, j, req, nil, func(req *core.Request) { req.State = core.Running })
}

// mayGo returns the hold on a request, if there is one. A step goes on its parent's turn.
func (j *job) mayGo(ctx context.Context, req core.Request) error {
	if err := j.checkHolds(ctx); err != nil || j.parent != nil || !j.needsScreen() {
		return err
	}
	return j.e.Turns.Await(ctx, req)
}

// approverRole is that of the person who approved a request, or who made it as their own.
func approverRole(req core.Request, j *job) core.Role {
	return cmp.Or(req.Decision.Role, j.caller.Role)
}

// reassess brings j up to the phone as it is now, and returns the changes that its approval does not cover.
func (r *request) reassess(ctx context.Context, j *job, req core.Request) (changes []screen.Change, err error) {
	var aimer aim.Aimer
	waited := r.waited.Load()
	if j.device != "" {
		if _, err := r.e.Phones.Find(ctx, j.device); err != nil && j.Risk == core.Read && !waited {
			return nil, err // it costs nothing to ask again, and the agent hears why at once
		} else if err != nil {
			return nil, &holds.Hold{Note: err.Error()}
		}
	}
	if req.Deferred && req.Note == core.NoteLocked { // it is prepared when it can run, not all night
		if aimer, err = j.aimer(ctx); err != nil {
			return nil, &holds.Hold{Note: err.Error()}
		}
		if _, err := readyScreen(ctx, aimer, observe.StateOnly, true); err != nil {
			return nil, err
		}
	}
	if waited && j.inline == nil {
		if changes, err = j.prepareAgain(ctx, req); err != nil || len(changes) > 0 {
			return changes, err
		}
	}
	if !j.needsScreen() {
		return nil, nil
	}
	if aimer, err = j.aimer(ctx); err != nil {
		return nil, &holds.Hold{Note: err.Error()}
	}
	need := observe.StateOnly
	if j.Input != nil {
		if need = j.Input.Needs(j.Risk); !waited && aimer.Fresh(j.Action) {
			return nil, nil
		}
	}
	on, err := readyScreen(ctx, aimer, need, req.Note == core.NoteLocked)
	switch {
	case err != nil:
		return nil, err
	case j.Input == nil && j.intent.InForeground && on.App() != j.App:
		return nil, ledger.Ends(core.Stale, "another app is now in front; look again")
	case j.Input == nil:
		return nil, nil
	}
	action, changes, err := aimer.Recheck(ctx, j.Action, on)
	j.adopt(action)
	return changes, err
}

// prepareAgain confirms that a request which waited still means what was approved.
// A deferred one takes on its new meaning, and the changes must then be approved.
func (j *job) prepareAgain(ctx context.Context, req core.Request) (changes []screen.Change, err error) {
	if j.entry, err = j.e.Plugins.Lookup(req.Capability); err != nil {
		return nil, err
	}
	approved := j.Action
	if err := j.prepare(ctx); err != nil {
		return nil, ledger.Ends(ledger.EndingOf(err).State, "%v", err)
	}
	if j.deferred {
		j.recovered = false
		return j.differences(req), nil
	}
	if j.intent.Binding != req.Binding {
		return nil, ledger.Ends(core.Stale, "what it refers to has changed since it was proposed; propose it again")
	}
	declared := j.Action
	j.Action = approved
	j.Private = declared.Private
	if j.recovered {
		j.recovered, j.AlsoShown = false, declared.AlsoShown
		if err := j.restoreInput(ctx, req); err != nil {
			return nil, err
		}
	}
	if declared.Risk.Above(j.Risk) {
		j.Risk, j.Why = declared.Risk, declared.Why
	}
	return nil, nil
}

// readyScreen reads the screen of an awake, unlocked phone. It wakes a sleeping
// one, but not over and over while the request waits for it to be unlocked.
func readyScreen(ctx context.Context, aimer aim.Aimer, need observe.Need, wasLocked bool) (*observe.Screen, error) {
	ph, first := aimer.Phone, need
	if wasLocked {
		first = observe.StateOnly
	}
	on, err := ph.See(ctx, first)
	if err == nil && !on.State.Awake && !wasLocked {
		if err = ph.Link().Rig().Wake(ctx); err == nil {
			on, err = ph.See(ctx, need)
		}
	}
	if err == nil && aimer.Usable(on) && first != need {
		on, err = ph.See(ctx, need)
	}
	switch {
	case errors.Is(err, adb.ErrUnavailable), errors.Is(err, adb.ErrNoServer):
		return nil, &holds.Hold{Note: err.Error()}
	case err != nil:
		return nil, err
	case !aimer.Usable(on):
		return nil, &holds.Hold{Note: core.NoteLocked}
	}
	return on, nil
}

// askAgain returns an approved request to the operator under a new revision.
func (r *request) askAgain(ctx context.Context, j *job, seen core.Request, ruling core.Ruling, changes []screen.Change) error {
	if ruling.Effect != core.Ask {
		ruling = core.Ruling{Kind: core.ByDefault, By: "something changed after it was allowed"}
	}
	return r.changeApproved(ctx, j, seen, j.evidence(ctx, core.Pending), func(req *core.Request) {
		previous := req.Roles
		j.describe(req)
		markPending(req, ruling)
		if len(previous) > 0 && rules.MayApprove(core.Operator, req.Roles) {
			req.Roles = previous // asking again never widens who may approve
		}
		req.Revision, req.Changes = req.Revision+1, changes
	})
}

// changeApproved changes a request only if it is still approved as seen, and has not expired.
func (r *request) changeApproved(ctx context.Context, j *job, seen core.Request, snapshot *core.Snapshot, apply func(*core.Request)) error {
	if !time.Now().Before(seen.ExpiresAt) { // ctx does not notice a clock that is set forward
		return ledger.Expiry(seen)
	}
	_, err := r.e.Ledger.Change(ctx, r.id, ledger.Update{
		Snapshot: snapshot,
		Saved:    func(req core.Request) { r.setJob(j, req) },
		Apply: func(req *core.Request) error {
			if req.State != core.Approved || req.Revision != seen.Revision || ctx.Err() != nil {
				return ledger.ErrMoved
			}
			apply(req)
			return nil
		},
	})
	if err != nil && !errors.Is(err, ledger.ErrMoved) {
		return &holds.Hold{Note: err.Error()}
	}
	return err
}
