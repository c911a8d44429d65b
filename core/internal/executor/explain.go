package executor

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// Explain rules on a request that might be made.
func (e *Executor) Explain(ctx context.Context, c session.Caller, k door.Case) (core.Ruling, error) {
	entry, err := e.Plugins.Lookup(k.Capability)
	if err != nil {
		return core.Ruling{}, err
	}
	if k.Risk != "" && !k.Risk.Valid() {
		return core.Ruling{}, core.Errorf(core.Invalid, "unknown risk %q; use read, act or commit", k.Risk)
	}
	j := &job{e: e, caller: c, entry: entry, device: k.Device, intent: core.Intent{App: k.App, Risk: k.Risk}}
	if !entry.NoDevice {
		if ph, err := e.Phones.Choose(ctx, c, k.Device); err == nil { // a rule may name a phone that is away
			j.device = ph.ID
		}
	}
	action := j.declared()
	if k.Params != "" {
		if j, err = e.newJob(ctx, c, door.Proposal{Capability: k.Capability, Params: []byte(k.Params), Device: k.Device}); err != nil {
			return core.Ruling{}, err
		}
		if err := j.prepare(ctx); err != nil && j.denied(action) == nil {
			return core.Ruling{}, ledger.Refusal(j.hidden.ScrubError(err))
		}
		j.intent.App, j.intent.Risk = cmp.Or(k.App, j.intent.App), j.intent.Risk.OrHigher(k.Risk)
		action = j.declared()
	}
	ruling, err := e.Rules.Explain(ctx, j.subject(), action)
	ruling.Resolved = j.hidden.UnlessHidden(j.intent.Resolved)
	return ruling, err
}

func (h gateHandle) Explain(capability, app string, risk core.Risk) core.Ruling {
	x, j := h.x, h.x.job
	var ruling core.Ruling
	var err error
	if capability == "" && risk.Valid() {
		ruling, err = x.e.Rules.Explain(x.ctx, j.subject(), aim.Action{App: app, Risk: risk})
	} else {
		ruling, err = x.e.Explain(x.ctx, j.caller, door.Case{Capability: cmp.Or(capability, j.entry.Name), Device: j.device, App: app, Risk: risk})
	}
	if err != nil {
		return core.Ruling{Effect: core.Deny, Kind: core.ByDefault, By: err.Error()}
	}
	return ruling
}
