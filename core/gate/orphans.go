package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
)

const hostDown = "the runtime beside this phone is down; it runs if that comes back in time"

// tendOrphans does for the requests of a runtime that is gone what it would do
// itself on starting again. Those that can still run are left for its return.
func (r *Runtime) tendOrphans() {
	for {
		var due <-chan time.Time
		switch next, err := r.sweepOrphans(r.open); {
		case err != nil:
			due = time.After(retryEvery)
		case !next.IsZero():
			due = time.After(time.Until(next))
		}
		select {
		case <-r.team.sweep:
		case <-due:
		case <-r.open.Done():
			return
		}
	}
}

// sweepOrphans returns when the next of them expires.
func (r *Runtime) sweepOrphans(ctx context.Context) (next time.Time, err error) {
	// The requests are read first: a runtime that joins in between is then never taken for gone.
	open, err := r.store.List(ctx, core.Query{States: openStates})
	if err != nil {
		return next, err
	}
	members, err := r.team.roster.Members(ctx)
	if err != nil {
		return next, err
	}
	for _, seen := range open {
		if seen.Runtime == r.id || slices.Contains(members, seen.Runtime) {
			continue
		}
		req, err := r.change(ctx, seen.ID, update{actor: runtimeActor, apply: func(req *core.Request) error {
			switch e := interruption(*req, "its runtime"); {
			case req.Version != seen.Version:
				return errMoved
			case e != nil:
				e.interrupt(req)
			case req.State == core.Approved && req.Note != hostDown:
				req.Note = hostDown
			default:
				return errMoved
			}
			return nil
		}})
		if err != nil && !errors.Is(err, errMoved) {
			return next, err
		}
		if !req.State.Settled() && (next.IsZero() || req.ExpiresAt.Before(next)) {
			next = req.ExpiresAt
		}
	}
	return next, nil
}
