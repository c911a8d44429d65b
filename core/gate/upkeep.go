package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	pruneEvery = time.Hour
	sweepEvery = time.Second
	tallyEvery = 5 * time.Second
	probeEvery = 2 * time.Second
	// storePatience is how long a view waits for the store before it says that there is no answer.
	storePatience = 3 * time.Second
)

// startUpkeep starts what the runtime does of its own accord until it stops.
func (r *Runtime) startUpkeep() {
	every := func(first, then time.Duration, f func()) {
		r.loops.Go(func() {
			for d := first; wait.Sleep(r.open, d) == nil; d = then {
				f()
			}
		})
	}
	every(sweepEvery, sweepEvery, func() {
		r.ledger.Sweep(r.open)
		r.sweepTurns()
	})
	every(tallyEvery, tallyEvery, func() { r.saveTally(r.open) })
	every(time.Minute, pruneEvery, func() {
		keep := r.opts.Config.Current().Journal
		if _, err := r.store.Prune(r.open, keep.MaxAge, keep.MaxBytes); err != nil && r.open.Err() == nil {
			r.opts.Log.Warn("prune the journal", "error", err)
		}
		if err := r.calibration.Prune(r.open, keep.MaxAge); err != nil && r.open.Err() == nil {
			r.opts.Log.Warn("prune the screens behind calibrated points", "error", err)
		}
	})
	reached := true
	every(probeEvery, probeEvery, func() { // the store sends no news when it goes or comes back
		if r.watchers.count(viewing) == 0 {
			return
		}
		if _, err := briefly(r.open, r.store.Head); reached != (err == nil) {
			reached = !reached
			r.watchers.touch(statusNews | deviceNews)
		}
	})
	r.loops.Go(func() { r.holds.Pause.Run(r.open) })
	r.loops.Go(func() {
		r.opts.Config.Run(r.open, func() {
			r.plugins.Reconfigure(r.open)
			r.holds.Changed.Fire()
			r.watchers.touch(statusNews | pluginNews)
		})
	})
	r.loops.Go(func() {
		r.watchers.onNews(r.open, func(n news) {
			r.team.Touch()
			if n&deviceNews != 0 {
				r.plugins.DevicesChanged(r.fleet.Devices(r.open))
			}
		})
	})
}

// saveTally saves how often the rules have decided. What it cannot save is kept for the next time.
func (r *Runtime) saveTally(ctx context.Context) {
	_, _ = briefly(ctx, func(ctx context.Context) (any, error) { return nil, r.rulebook.Flush(ctx) })
}

// briefly reads the store without waiting out an outage.
func briefly[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	short, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	value, err := read(short)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = core.Errorf(core.Unavailable, "the database does not answer; check that it is running and can be reached")
	}
	return value, err
}
