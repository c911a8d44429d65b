package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

func (o operatorDoor) Decide(ctx context.Context, v door.Verdict) (core.Request, error) {
	if err := o.may(core.Operator); err != nil {
		return core.Request{}, err
	}
	if len(v.Reason) > maxReasonBytes {
		return core.Request{}, core.Errorf(core.Limited, "the reason is longer than %d bytes; shorten it", maxReasonBytes)
	}
	if v.Harmless && !v.Approve {
		return core.Request{}, core.Errorf(core.Invalid, "only an approval can call a control harmless; set approve, or leave harmless out")
	}
	if !v.Approve {
		return o.r.change(ctx, v.ID, update{actor: o.person.Name, apply: func(req *core.Request) error { return o.deny(req, v) }})
	}
	req, err := o.approveAndGrant(ctx, v)
	if err != nil || !v.Harmless {
		return req, err
	}
	return req, o.callHarmless(ctx, req)
}

func (o operatorDoor) approveAndGrant(ctx context.Context, v door.Verdict) (core.Request, error) {
	// The grant is stored first, so that it is there for the agent's next call.
	var grant door.Grant
	req, err := o.r.change(ctx, v.ID, update{actor: o.person.Name, apply: func(req *core.Request) (err error) {
		if err := o.approve(req, v); err != nil || v.Grant == 0 || grant.ID != "" {
			return err
		}
		if grant, err = grantFor(*req, v, o.person.Name); err != nil {
			return err
		}
		return o.r.shelves.grants.Set(ctx, grant.ID, grant, grant.ExpiresAt)
	}})
	switch {
	case grant.ID == "":
		return req, err
	case err != nil:
		return req, errors.Join(err, o.r.shelves.grants.Delete(context.WithoutCancel(ctx), grant.ID))
	}
	return req, o.r.note(ctx, o.person.Name, grantInWords(grant))
}

// stillWaiting refuses to act on a request that is not the one which the person saw.
func stillWaiting(req *core.Request, revision int) error {
	switch {
	case req.State != core.Pending:
		return alreadyDone(*req)
	case !time.Now().Before(req.ExpiresAt):
		return core.Errorf(core.Conflict, "request %s has expired", req.ID)
	case revision != req.Revision:
		return core.Errorf(core.Conflict, "request %s has changed: it is at revision %d, not %d; read it again", req.ID, req.Revision, revision)
	}
	return nil
}

func (o operatorDoor) mayChange(req *core.Request, revision int) error {
	if err := stillWaiting(req, revision); err != nil {
		return err
	}
	if !mayApprove(o.person.Role, req.Roles) {
		return core.Errorf(core.Forbidden, "only the roles %v may approve request %s, and %s has the %s role", req.Roles, req.ID, o.person.Name, o.person.Role)
	}
	return nil
}

func (o operatorDoor) approve(req *core.Request, v door.Verdict) error {
	if err := o.mayChange(req, v.Revision); err != nil {
		return err
	}
	if v.Harmless && req.Unrecognised == nil {
		return core.Errorf(core.Invalid, "request %s cannot be called harmless, since it asks for another reason than a control that is not recognised (%s); it was not approved", req.ID, req.Why)
	}
	d := &core.Decision{Approved: true, Kind: core.ByOperator, By: o.person.Name, Role: o.person.Role, Reason: v.Reason, At: now()}
	if len(req.Options) > 0 {
		if d.Answer = cmp.Or(v.Answer, req.Options[0]); !slices.Contains(req.Options, d.Answer) {
			return core.Errorf(core.Invalid, "%q is no answer to request %s; choose one of: %s", v.Answer, req.ID, strings.Join(req.Options, ", "))
		}
	}
	req.State, req.Decision = core.Approved, d
	return nil
}

// deny needs no revision: refusing what one has not seen harms nothing.
func (o operatorDoor) deny(req *core.Request, v door.Verdict) error {
	if err := stillWaiting(req, cmp.Or(v.Revision, req.Revision)); err != nil {
		return err
	}
	req.State, req.Error = core.Denied, o.person.Name+" denied it"
	if v.Reason != "" {
		req.Error += ": " + v.Reason
	}
	req.Decision = &core.Decision{Kind: core.ByOperator, By: o.person.Name, Role: o.person.Role, Reason: v.Reason, At: now()}
	return nil
}

func (o operatorDoor) Edit(ctx context.Context, e door.Edit) (core.Request, error) {
	return as(o, core.Operator, func() (core.Request, error) {
		req, err := o.edit(ctx, e)
		return o.r.revealed(ctx, o.own.caller, req), coded(err)
	})
}

func (o operatorDoor) edit(ctx context.Context, e door.Edit) (core.Request, error) {
	r := o.r
	req, err := r.request(ctx, e.ID)
	if err != nil {
		return req, err
	}
	if err := o.mayChange(&req, e.Revision); err != nil {
		return req, err
	}
	t := r.queue.ticket(e.ID)
	switch {
	case t == nil || t.work().inline:
		return req, core.Errorf(core.Invalid, "request %s is a step of a running plugin, and cannot be edited; approve or deny it", req.ID)
	case secrets.IsMasked(req.Params) && secrets.IsMasked(e.Params):
		return req, core.Errorf(core.Invalid, "the parameters still hold %s in place of a hidden value; type that value again", secrets.Mask)
	}
	old := t.work()
	j, err := r.newJob(ctx, old.caller, door.Proposal{Capability: req.Capability, Params: e.Params, Device: req.Device})
	if err != nil {
		return req, err
	}
	j.edited, j.duplicate = true, old.duplicate
	j.proposal = old.proposal // the agent's retry still joins it
	if err := r.assess(ctx, j, nil); err != nil {
		return req, j.hidden.ScrubError(err)
	}
	if err := r.refuseDenied(j, j.deed); err != nil {
		return req, err
	}
	ruling, err := r.consult(ctx, j, j.deed, j.entry.Generic)
	if err != nil {
		return req, err
	}
	if ruling.Effect != core.Ask {
		ruling = core.Ruling{Kind: core.ByDefault, By: fmt.Sprintf("%s edited it", o.person.Name)}
	}
	// The parameters are sealed first, under a name that only the edited request has.
	edited := req
	r.describe(&edited, j)
	edited.Seal = newID()
	if err := r.vault.Seal(ctx, edited, j.params); err != nil {
		return req, err
	}
	before := req
	req, err = r.change(ctx, e.ID, update{
		actor: o.person.Name, snapshot: r.evidence(ctx, j, core.Pending),
		saved: func(req core.Request) { t.setWork(j, req.Revision) },
		apply: func(req *core.Request) error {
			if err := o.mayChange(req, e.Revision); err != nil {
				return err
			}
			if req.EditedBy == "" {
				req.Proposed = req.Params
			}
			r.describe(req, j)
			ask(req, ruling)
			req.Revision, req.EditedBy, req.Seal, req.Changes = req.Revision+1, o.person.Name, edited.Seal, nil
			return nil
		},
	})
	if err == nil {
		r.vault.Discard(ctx, before)
	}
	return req, err
}
