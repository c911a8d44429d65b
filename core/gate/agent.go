package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/executor"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/wait"
)

func (p proposer) Propose(ctx context.Context, proposal door.Proposal) (core.Request, error) {
	if err := p.r.holds.Disconnected(ctx, p.c); err != nil {
		return core.Request{}, err
	}
	req, err := p.r.executor.Propose(ctx, p.c, proposal)
	if req.EditedBy == "" { // the text is the caller's own
		req = p.r.team.Reveal(ctx, req)
	}
	return p.deliver(ctx, req), ledger.Refusal(err)
}

func (p proposer) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	if err := p.owns(ctx, w.ID); err != nil {
		return door.Outcome{}, err
	}
	held, cancel := wait.Until(ctx, p.r.life)
	defer cancel()
	hold := cmp.Or(w.Hold, p.r.opts.Config.Current().Approval.Wait) - max(0, w.Spent)
	req, err := p.r.ledger.Wait(held, w.ID, hold, progress)
	if err != nil && held.Err() != nil {
		return door.Outcome{}, cmp.Or(ctx.Err(), executor.ErrStopping)
	}
	return door.Outcome{Request: p.deliver(ctx, req), Operators: p.r.attending()}, err
}

func (p proposer) Cancel(ctx context.Context, id string) (core.Request, error) {
	if err := p.owns(ctx, id); err != nil {
		return core.Request{}, err
	}
	req, err := p.r.executor.Cancel(ctx, p.c.Name, id)
	return p.deliver(ctx, req), err
}

// owns refuses an agent another's request, which does not exist for it.
func (p proposer) owns(ctx context.Context, id string) error {
	req, err := p.r.ledger.Get(ctx, id)
	if err == nil && !p.c.Owns(req) && !p.c.IsOperator() {
		return ledger.NoSuchRequest(id)
	}
	return err
}

// deliver takes out of a request what is for operators alone, and adds to the
// caller's own the one-time codes that a person gave it.
func (p proposer) deliver(ctx context.Context, req core.Request) core.Request {
	if !p.c.IsOperator() {
		req = secrets.ForAgent(req)
	}
	req.Sealed = nil
	if !p.c.Owns(req) || !secrets.MayHaveGiven(req) {
		return req
	}
	if given := p.r.team.GivenCodes(ctx, req); given != "" {
		req.Result = new(*req.Result)
		req.Result.Text += "\n" + given
	}
	return req
}

// maxDeferred is how many of its deferred requests an agent is told of.
const maxDeferred = 100

func (a agentDoor) Deferred(ctx context.Context) ([]core.Request, error) {
	own := []core.Request{}
	for q := (core.Query{Agent: a.c.Name, Deferred: true, Limit: maxDeferred}); ; {
		page, err := a.r.store.List(ctx, q)
		for _, req := range page {
			if req.Deferred && a.c.Owns(req) { // the name may be another channel's too
				own = append(own, a.deliver(ctx, req))
			}
		}
		if err != nil || len(page) < q.Limit || len(own) >= maxDeferred {
			return slices.Clip(own[:min(len(own), maxDeferred)]), err
		}
		q.After = page[len(page)-1].ID
	}
}

func (a agentDoor) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	plugins, err := a.Toolbox.PluginStatus(ctx, device)
	return visitor(a.proposer).withCalibration(ctx, device, plugins), err
}

func (v visitor) withCalibration(ctx context.Context, device string, plugins []door.Plugin) []door.Plugin {
	return v.r.calibration.AddNeeds(ctx, plugins, func() (*observe.Phone, error) { return v.r.phones.Choose(ctx, v.c, device) })
}
