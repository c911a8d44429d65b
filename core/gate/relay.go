package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/door"
)

// relayTries bounds how often a proposal whose answer was lost is sent.
const relayTries = 3

// unsure makes a refusal of an errand whose answer was lost.
func unsure(err error) error {
	if errors.Is(err, core.ErrUnknown) && !errors.Is(err, context.Canceled) {
		return core.Errorf(core.Unavailable, "%v", err)
	}
	return err
}

// relayProposal proposes at the runtime beside the phone.
func (r *Runtime) relayProposal(ctx context.Context, c caller, p door.Proposal) (core.Request, error) {
	entry, unknown := r.plugins.Lookup(p.Capability) // another runtime may have more plugins
	if unknown == nil && entry.NoDevice {
		return proposeErrand.at(ctx, r, r.id, c, p)
	}
	d, err := r.device(ctx, c, p.Device)
	if err != nil {
		return r.orFirstTry(ctx, c, p, cmp.Or(unknown, err))
	}
	if p.Device = d.ID; d.Runtime != r.id && p.IdempotencyKey == "" {
		p.RetryKey = cmp.Or(p.RetryKey, rand.Text())
	}
	var lost error
	for range relayTries {
		req, err := proposeErrand.at(ctx, r, d.Runtime, c, p)
		if errors.Is(err, core.ErrUnknown) && ctx.Err() == nil {
			lost = err
			continue
		}
		if lost == nil || !errors.Is(err, core.Unavailable) {
			return req, unsure(err)
		}
	}
	return r.orFirstTry(ctx, c, p, core.Errorf(core.Unavailable,
		"%v; the request may have been made, so check before proposing it again, or repeat its idempotency key", lost))
}

// relayCancel goes to the request's own runtime only to stop what is running.
func (r *Runtime) relayCancel(ctx context.Context, c caller, id string) (core.Request, error) {
	req, err := cancelErrand.at(ctx, r, r.id, c, id)
	if err == nil && req.State == core.Running && req.Runtime != r.id {
		req, err = cancelErrand.at(ctx, r, req.Runtime, c, id)
	}
	return req, unsure(err)
}

// near does an errand beside a phone if there is one, and otherwise here.
func (e errand[In, Out]) near(ctx context.Context, r *Runtime, c caller, device string, in In) (Out, error) {
	runtime := r.id
	if d, err := r.device(ctx, c, device); err == nil {
		runtime = d.Runtime
	}
	out, err := e.at(ctx, r, runtime, c, in)
	return out, unsure(err)
}

// beside does an operator's errand beside a phone. device points into in, and is resolved in place.
func (e errand[In, Out]) beside(ctx context.Context, o operatorDoor, device *string, in *In) (out Out, err error) {
	d, err := o.device(ctx, core.Viewer, *device)
	if err != nil {
		return out, err
	}
	*device = d.ID
	out, err = e.at(ctx, o.r, d.Runtime, o.own.caller, *in)
	return out, unsure(err)
}

// teamAgent is the agents' door of a runtime in a team.
type teamAgent struct{ agentDoor }

func (a teamAgent) Propose(ctx context.Context, p door.Proposal) (core.Request, error) {
	req, err := a.r.relayProposal(ctx, a.caller, p)
	return req, coded(err)
}

func (a teamAgent) Cancel(ctx context.Context, id string) (core.Request, error) {
	return a.r.relayCancel(ctx, a.caller, id)
}

func (a teamAgent) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	return statusErrand.near(ctx, a.r, a.caller, device, device)
}

func (a teamAgent) Provide(ctx context.Context, names []string) ([]door.Provided, error) {
	return provideErrand.near(ctx, a.r, a.caller, "", names)
}

// teamOperator is the operators' door of a runtime in a team.
type teamOperator struct{ operatorDoor }

func (o teamOperator) Propose(ctx context.Context, p door.Proposal) (core.Request, error) {
	return as(o.operatorDoor, core.Operator, func() (core.Request, error) {
		req, err := o.r.relayProposal(ctx, o.own.caller, p)
		return req, coded(err)
	})
}

func (o teamOperator) Cancel(ctx context.Context, id string) (core.Request, error) {
	return o.r.relayCancel(ctx, o.own.caller, id)
}

func (o teamOperator) Edit(ctx context.Context, e door.Edit) (core.Request, error) {
	req, err := o.Request(ctx, e.ID)
	if err != nil {
		return req, err
	}
	req, err = editErrand.at(ctx, o.r, req.Runtime, o.own.caller, e)
	return req, unsure(err)
}

func (o teamOperator) Explain(ctx context.Context, k door.Case) (core.Ruling, error) {
	if k.Device == "" {
		return o.operatorDoor.Explain(ctx, k)
	}
	return explainErrand.near(ctx, o.r, o.own.caller, k.Device, k)
}

func (o teamOperator) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	if !q.Status {
		return o.operatorDoor.Plugins(ctx, q)
	}
	return pluginsErrand.near(ctx, o.r, o.own.caller, q.Device, q)
}

func (o teamOperator) ManagePlugin(ctx context.Context, m door.Managing) error {
	err := o.operatorDoor.ManagePlugin(ctx, m)
	if !errors.Is(err, core.Forbidden) {
		o.r.notify(notice{Plugins: true})
	}
	return err
}

func (o teamOperator) Look(ctx context.Context, l door.Looking) (core.Snapshot, error) {
	return lookErrand.beside(ctx, o.operatorDoor, &l.Device, &l)
}

func (o teamOperator) CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error) {
	return geometryErrand.beside(ctx, o.operatorDoor, &device, &device)
}

func (o teamOperator) Survey(ctx context.Context, s door.Surveying) ([]calibrate.Standing, error) {
	return surveyErrand.beside(ctx, o.operatorDoor, &s.Device, &s)
}

func (o teamOperator) Mark(ctx context.Context, m door.Marking) (calibrate.Change, error) {
	return markErrand.beside(ctx, o.operatorDoor, &m.Device, &m)
}

func (o teamOperator) Logcat(ctx context.Context, device string, f func(string)) error {
	return logcatErrand.follow(ctx, o.operatorDoor, device, f)
}

func (o teamOperator) Touches(ctx context.Context, device string, f func(screen.Point)) error {
	return touchesErrand.follow(ctx, o.operatorDoor, device, f)
}
