package executor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/rules"
)

// dispatch checks an approved request again with the phone in hand, and then marks it running.
func (r *request) dispatch(ctx context.Context, req core.Request) error {
	j := r.job.Load()
	if j.revision != req.Revision {
		return ledger.Ends(core.Failed, "the store was unreachable while it was being revised; propose it again")
	}
	if err := r.checkTurn(ctx, req); err != nil {
		return err
	}
	if j.changesPhone() {
		waited, err := r.place.Take(ctx)
		if err != nil {
			return err
		}
		if waited {
			r.waited.Store(true)
			if err := r.checkTurn(ctx, req); err != nil { // its agent's turn may have ended meanwhile
				return err
			}
		}
	}
	j = new(*j)
	changes, err := j.recheck(ctx, req, r.waited.Load())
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
	case j.Risk.Above(req.Risk), len(changes) > 0, // it is no longer what was approved
		!byPerson && ruling.Effect != core.Allow,              // the rule or grant that allowed it has gone
		!rules.MayApprove(approverRole(req, j), ruling.Roles): // a rule now reserves it for another role
		return r.askAgain(ctx, j, req, ruling, changes)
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

// checkTurn is checkHolds, and also holds a request while it is another agent's turn.
// A step goes on its parent's turn.
func (r *request) checkTurn(ctx context.Context, req core.Request) error {
	j := r.job.Load()
	if err := j.checkHolds(ctx); err != nil || j.parent != nil || !j.needsScreen() {
		return err
	}
	return j.e.Turns.Await(ctx, req)
}

// approverRole is that of the person who approved a request, or who made it as their own.
func approverRole(req core.Request, j *job) core.Role {
	return cmp.Or(req.Decision.Role, j.caller.Role)
}

// askAgain returns an approved request to the operator under a new revision.
func (r *request) askAgain(ctx context.Context, j *job, seen core.Request, ruling core.Ruling, changes []screen.Change) error {
	if ruling.Effect != core.Ask {
		ruling = core.Ruling{Kind: core.ByDefault, By: "something changed after it was allowed"}
	}
	return r.changeApproved(ctx, j, seen, j.snapshot(ctx, core.Pending), func(req *core.Request) {
		previous := req.Roles
		j.describe(req)
		markPending(req, ruling)
		if anyOperator := rules.MayApprove(core.Operator, req.Roles); anyOperator && len(previous) > 0 {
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
