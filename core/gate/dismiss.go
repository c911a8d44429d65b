package gate

import (
	"context"
	"errors"

	"github.com/tapgate/tapgate/core"
)

// Dismiss ends what an agent holds under any of its connections, at every
// runtime: its requests that have not begun to run, its grants and its leases.
// It is for an agent that has lost its access; by names who took that away.
func (r *Runtime) Dismiss(ctx context.Context, channel core.Channel, agent, by string) error {
	seated := func(seat string) (caller, bool) {
		c, ok := callerAt(seat)
		return c, ok && c.Channel == channel && c.Name == agent
	}
	grants, err := r.shelves.grants.All(ctx)
	failures := []error{err}
	for _, g := range grants {
		if _, its := seated(g.Connection); its {
			failures = append(failures, r.revoke(ctx, g, by))
		}
	}
	waiting, err := r.store.List(ctx, core.Query{States: []core.State{core.Pending, core.Approved}, Agent: agent})
	failures = append(failures, err)
	for _, req := range waiting {
		if req.Channel == channel {
			_, err := r.change(ctx, req.ID, update{actor: by, apply: ends(core.Cancelled, "%s revoked its agent's access", by).beforeRunning})
			failures = append(failures, unlessOvertaken(err))
		}
	}
	leases, err := r.shelves.leases.All(ctx)
	failures = append(failures, err)
	for _, lease := range leases {
		if c, its := seated(lease.Seat); its {
			failures = append(failures, unlessOvertaken(r.lease(ctx, c, lease.Device, 0)))
		}
	}
	return errors.Join(failures...)
}

func unlessOvertaken(err error) error {
	if errors.Is(err, core.Conflict) {
		return nil
	}
	return err
}
