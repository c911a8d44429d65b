package gate

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/executor"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/team"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

func (q queueDoor) Decide(ctx context.Context, v door.Verdict) (core.Request, error) {
	req, err := q.r.executor.Decide(ctx, q.c, v)
	req.Sealed = nil
	if err != nil || !v.Harmless {
		return req, err
	}
	if _, err := q.r.calibration.Change(ctx, q.c.Name, calibrate.Change{Harmless: calibrate.Harmless{*req.Unrecognised}}); err != nil {
		return req, fmt.Errorf("request %s was approved, but its control will ask again: %w", req.ID, err)
	}
	return req, nil
}

func (q queueDoor) Edit(ctx context.Context, e door.Edit) (core.Request, error) {
	req, err := q.r.executor.Edit(ctx, q.c, e)
	return q.r.team.Reveal(ctx, req), ledger.Refusal(err)
}

func (q queueDoor) Retry(ctx context.Context, id string) (core.Request, error) {
	return q.follow(ctx, id, q.r.executor.FollowUps.Retry)
}

func (q queueDoor) Undo(ctx context.Context, id string) (core.Request, error) {
	return q.follow(ctx, id, q.r.executor.FollowUps.Undo)
}

func (q queueDoor) follow(ctx context.Context, id string, from func(context.Context, session.Caller, string) (*followup.FollowUp, error)) (core.Request, error) {
	f, err := from(ctx, q.c, id)
	if err != nil {
		return core.Request{}, ledger.Refusal(err)
	}
	req, err := q.r.executor.FollowUp(ctx, f)
	return q.r.team.Reveal(ctx, req), ledger.Refusal(err)
}

func (q queueDoor) Pause(ctx context.Context, paused bool) error {
	if !paused {
		return q.r.holds.Pause.End(ctx, q.c.Name)
	}
	q.r.holds.Pause.Begin(q.c.Name)
	return nil
}

func (q queueDoor) Grants(ctx context.Context) ([]door.Grant, error) { return q.r.rules.Grants(ctx) }

func (q queueDoor) Revoke(ctx context.Context, id string) error {
	revoked, err := q.r.rules.Revoke(ctx, q.c.Name, func(g door.Grant) bool { return g.ID == id })
	if err == nil && revoked == 0 {
		return core.Errorf(core.NotFound, "there is no grant %q; it may have run out", id)
	}
	return err
}

func (p pluginsDoor) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	plugins, err := p.r.plugins.Manager(personOf(p.c)).Plugins(ctx, q)
	return visitor(p).withCalibration(ctx, q.Device, plugins), err
}

func (p pluginsDoor) ManagePlugin(ctx context.Context, m door.Managing) error {
	defer p.r.team.Notify(team.Notice{Plugins: true})
	return p.r.plugins.Manager(personOf(p.c)).ManagePlugin(ctx, m)
}

func (p pluginsDoor) Pursue(ctx context.Context, goal door.Goal, f func(door.Step)) error {
	if goal.Device != "" { // a mistyped name should not cost a prompt
		d, err := p.r.team.Device(ctx, p.c, goal.Device)
		if err != nil {
			return err
		}
		goal.Device = d.ID
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.r.open, func() { cancel(executor.ErrStopping) })()
	return p.r.plugins.Pursue(ctx, personOf(p.c), goal, f)
}
