package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/executor"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/team"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// returnGrace is how long an agent whose runtime went away has to reconnect before its requests are withdrawn.
const returnGrace = 30 * time.Second

func (a agentDoor) Attend(ctx context.Context, ready func()) error {
	r, changed := a.r, a.r.holds.Changed.Next()
	cutOff := r.holds.Disconnected(ctx, a.c)
	if cutOff != nil {
		return cutOff
	}
	leave := r.connections.Attend(a.c)
	r.watchers.touch(statusNews)
	ready()
	ctx, cancel := wait.Until(ctx, r.open)
	defer cancel()
	for cutOff == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-changed:
			changed = r.holds.Changed.Next()
			cutOff = r.holds.Disconnected(ctx, a.c)
		}
	}
	last := leave()
	r.watchers.touch(statusNews)
	if r.open.Err() != nil {
		return executor.ErrStopping
	}
	if last {
		r.depart(a.c)
	}
	return cutOff
}

// awaitReturn lets agents depart that have not connected again after a while.
func (r *Runtime) awaitReturn(agents []session.Caller) {
	if len(agents) == 0 {
		return
	}
	r.loops.Go(func() {
		if wait.Sleep(r.open, returnGrace) != nil {
			return
		}
		for _, c := range agents {
			if !r.team.Present(c) {
				r.depart(c)
			}
		}
	})
}

// depart withdraws a connection at every runtime, and ends its session's grants and leases.
func (r *Runtime) depart(c session.Caller) {
	r.team.Notify(team.Notice{Departed: &c.Peer})
	// These records lapse by themselves, so an error only delays their end.
	same := func(holder session.Caller) bool { return holder.Key() == c.Session() }
	r.withdraw(c)
	if c.Session() == c.Key() {
		_ = r.endClaims(r.life, ledger.Runtime, same)
	} else {
		_ = r.holds.EndTurns(r.life, same) // a script that has ended is at rest
	}
}

// withdraw ends what a connection leaves open at this runtime.
func (r *Runtime) withdraw(c session.Caller) {
	r.executor.Withdraw(c)
	if c.Session() == c.Key() {
		r.phones.Forget(r.life, c)
	}
}

// endClaims ends the grants and leases of the sessions which whose accepts.
func (r *Runtime) endClaims(ctx context.Context, by string, whose func(session.Caller) bool) error {
	_, err := r.rules.Revoke(ctx, by, func(g door.Grant) bool {
		holder, ok := session.Parse(g.Connection)
		return ok && whose(holder)
	})
	return errors.Join(err, r.holds.EndLeases(ctx, whose))
}

// Dismiss ends what an agent holds under any of its connections, at every
// runtime: its requests that have not begun to run, its grants and its leases.
// It is for an agent that has lost its access; by names who took that away.
func (r *Runtime) Dismiss(ctx context.Context, channel core.Channel, agent, by string) error {
	failed := r.endClaims(ctx, by, func(c session.Caller) bool { return c.Channel == channel && c.Name == agent })
	dismissed := ledger.Ends(core.Cancelled, "%s revoked its agent's access", by)
	return errors.Join(failed, r.cancelWaiting(ctx, by, agent, dismissed, func(req core.Request) bool { return req.Channel == channel }))
}

// cancelWaiting ends those of an agent's requests which accepts, and that have not begun to run.
func (r *Runtime) cancelWaiting(ctx context.Context, by, agent string, ending *ledger.Ending, which func(core.Request) bool) error {
	waiting, failed := r.store.List(ctx, core.Query{States: []core.State{core.Pending, core.Approved}, Agent: agent})
	for _, req := range waiting {
		if !which(req) {
			continue
		}
		if _, err := r.ledger.End(ctx, req.ID, by, ending); !errors.Is(err, core.Conflict) {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}
