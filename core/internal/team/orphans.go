package team

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
)

const hostDown = "the runtime beside this phone is down; it runs if that comes back in time"

// watchOrphans does for the requests of a runtime that is gone what it would do
// itself on starting again. Those that can still run are left for its return.
func (t *Team) watchOrphans(ctx context.Context) {
	for {
		var due <-chan time.Time
		switch next, err := t.sweepOrphans(ctx); {
		case err != nil:
			due = time.After(ledger.RetryEvery)
		case !next.IsZero():
			due = time.After(time.Until(next))
		}
		select {
		case <-t.sweep:
		case <-due:
		case <-ctx.Done():
			return
		}
	}
}

// sweepOrphans returns when the next of them expires.
func (t *Team) sweepOrphans(ctx context.Context) (next time.Time, err error) {
	// The requests are read first: a runtime that joins in between is then never taken for gone.
	open, err := t.Store.List(ctx, core.Query{States: ledger.OpenStates})
	if err != nil {
		return next, err
	}
	members, err := t.shared.Members(ctx)
	if err != nil {
		return next, err
	}
	for _, seen := range open {
		if seen.Runtime == t.Runtime || slices.Contains(members, seen.Runtime) {
			continue
		}
		req, err := t.Ledger.Orphan(ctx, seen, hostDown)
		if err != nil && !errors.Is(err, ledger.ErrMoved) {
			return next, err
		}
		if !req.State.Settled() && (next.IsZero() || req.ExpiresAt.Before(next)) {
			next = req.ExpiresAt
		}
	}
	return next, nil
}
