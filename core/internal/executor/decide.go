package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
)

// cancelGrace is how long Cancel waits for a request that had begun to run.
const cancelGrace = 5 * time.Second

// Decide approves or denies a request of any runtime. The first decision wins.
func (e *Executor) Decide(ctx context.Context, by session.Caller, v door.Verdict) (req core.Request, err error) {
	switch {
	case len(v.Reason) > maxReasonBytes:
		return req, core.Errorf(core.Limited, "the reason is longer than %d bytes; shorten it", maxReasonBytes)
	case v.Harmless && !v.Approve:
		return req, core.Errorf(core.Invalid, "only an approval can call a control harmless; set approve, or leave harmless out")
	case v.Revise && (v.Approve || strings.TrimSpace(v.Reason) == ""):
		return req, core.Errorf(core.Invalid, "to have a request revised, do not approve it, and give as the reason what the agent should change")
	}
	decision := ledger.Update{Actor: by.Name, Apply: func(req *core.Request) error { return decide(req, by, v) }}
	if !v.Approve || v.Grant == 0 {
		return e.Ledger.Change(ctx, v.ID, decision)
	}
	if req, err = e.Ledger.Stored(ctx, v.ID); err != nil {
		return req, err
	}
	if err := decision.Apply(new(req)); err != nil { // no grant for an approval that cannot work
		return req, err
	}
	err = e.Rules.Grant(ctx, req, v, by.Name, func() (err error) {
		req, err = e.Ledger.Change(ctx, v.ID, decision)
		return err
	})
	return req, err
}

func decide(req *core.Request, by session.Caller, v door.Verdict) error {
	d := &core.Decision{Approved: v.Approve, Kind: core.ByOperator, By: by.Name, Role: by.Role, Reason: v.Reason, At: ledger.Now()}
	if !v.Approve {
		// A denial needs no revision: refusing what one has not seen harms nothing.
		if err := stillWaiting(req, cmp.Or(v.Revision, req.Revision)); err != nil {
			return err
		}
		req.State, req.Decision, req.Error = core.Denied, d, by.Name+" denied it"
		if v.Revise {
			req.Revise, req.Error = v.Reason, by.Name+" wants it revised"
		}
		if v.Reason != "" {
			req.Error += ": " + v.Reason
		}
		return nil
	}
	if err := mayChange(req, by, v.Revision); err != nil {
		return err
	}
	if v.Harmless && req.Unrecognised == nil {
		return core.Errorf(core.Invalid, "request %s cannot be called harmless, since it asks for another reason than a control that is not recognised (%s); it was not approved", req.ID, req.Why)
	}
	if len(req.Options) > 0 {
		d.Answer = cmp.Or(v.Answer, req.Options[0])
		if !slices.Contains(req.Options, d.Answer) {
			return core.Errorf(core.Invalid, "%q is no answer to request %s; choose one of: %s", v.Answer, req.ID, strings.Join(req.Options, ", "))
		}
	}
	req.State, req.Decision = core.Approved, d
	return nil
}

// stillWaiting refuses to act on a request that is not the one which the person saw.
func stillWaiting(req *core.Request, revision int) error {
	switch {
	case req.State != core.Pending:
		return ledger.AlreadyDone(*req)
	case !time.Now().Before(req.ExpiresAt):
		return core.Errorf(core.Conflict, "request %s has expired", req.ID)
	case revision != req.Revision:
		return core.Errorf(core.Conflict, "request %s has changed: it is at revision %d, not %d; read it again", req.ID, req.Revision, revision)
	}
	return nil
}

func mayChange(req *core.Request, by session.Caller, revision int) error {
	if err := stillWaiting(req, revision); err != nil {
		return err
	}
	if !rules.MayApprove(by.Role, req.Roles) {
		return core.Errorf(core.Forbidden, "only the roles %v may approve request %s, and %s has the %s role", req.Roles, req.ID, by.Name, by.Role)
	}
	return nil
}

// Edit replaces a pending request's parameters. It is aimed and judged anew, and waits under a new revision.
func (e *Executor) Edit(ctx context.Context, by session.Caller, edit door.Edit) (core.Request, error) {
	before, err := e.Ledger.Get(ctx, edit.ID)
	if err == nil {
		err = mayChange(&before, by, edit.Revision)
	}
	r := e.request(edit.ID)
	switch {
	case err != nil:
		return before, err
	case r == nil || r.job.Load().inline != nil:
		return before, core.Errorf(core.Invalid, "request %s is a step of a running plugin, and cannot be edited; approve or deny it", edit.ID)
	case before.UndoOf != "":
		return before, core.Errorf(core.Invalid, "request %s undoes another, and cannot be edited; approve or deny it", edit.ID)
	case secrets.IsMasked(before.Params) && secrets.IsMasked(edit.Params):
		return before, core.Errorf(core.Invalid, "the parameters still hold %s in place of a hidden value; type that value again", secrets.Mask)
	}
	old := r.job.Load()
	j, err := e.newJob(ctx, old.caller, door.Proposal{Capability: before.Capability, Params: edit.Params, Device: before.Device, Deferred: before.Deferred})
	if err != nil {
		return before, err
	}
	j.aimedByPerson, j.duplicate = true, old.duplicate
	if r.parent != nil {
		j.makeStepOf(r.parent)
	}
	if err := j.assess(ctx); err != nil {
		return before, j.hidden.ScrubError(err)
	}
	ruling, err := j.consult(ctx, j.Action)
	if err != nil {
		return before, err
	}
	if ruling.Effect != core.Ask {
		ruling = core.Ruling{Kind: core.ByDefault, By: by.Name + " edited it"}
	}

	// The parameters are sealed first, under a name that only the edited request has.
	sealed := before
	j.describe(&sealed)
	sealed.Seal = ledger.NewID()
	if err := e.seal(ctx, sealed, j); err != nil {
		return before, err
	}
	req, err := e.Ledger.Change(ctx, edit.ID, ledger.Update{
		Actor: by.Name, Snapshot: j.snapshot(ctx, core.Pending),
		Saved: func(req core.Request) { r.setJob(j, req) },
		Apply: func(req *core.Request) error {
			if err := mayChange(req, by, edit.Revision); err != nil {
				return err
			}
			if req.EditedBy == "" {
				req.Proposed = req.Params
			}
			j.describe(req)
			markPending(req, ruling)
			req.Revision, req.EditedBy, req.Seal, req.Changes = req.Revision+1, by.Name, sealed.Seal, nil
			return nil
		},
	})
	if err == nil {
		e.Vault.Discard(ctx, before)
	}
	return req, err
}

// Cancel withdraws a request of any runtime. One that is running here stops
// before its next step, and Cancel then says how it really came out.
func (e *Executor) Cancel(ctx context.Context, by, id string) (core.Request, error) {
	cancelled := ledger.Ends(core.Cancelled, "%s cancelled it", by)
	req, err := e.Ledger.End(ctx, id, by, cancelled)
	if !errors.Is(err, core.Conflict) {
		return req, err
	}
	r := e.request(id)
	if r == nil {
		return e.Ledger.Get(ctx, id)
	}
	r.stop(cancelled)
	return e.Ledger.Wait(ctx, id, cancelGrace, nil)
}

// Withdraw ends what a connection that has closed leaves open here, but for its detached requests.
func (e *Executor) Withdraw(c session.Caller) {
	left := ledger.Ends(core.Cancelled, "its agent left")
	for _, req := range e.Ledger.Open(func(req core.Request) bool {
		return !req.Detached && req.Parent == "" && session.Of(req).Key() == c.Key()
	}) {
		if r := e.request(req.ID); r != nil {
			r.insist(left.BeforeRunning)
			r.stop(left)
		}
	}
}
