package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	pruneEvery   = time.Hour
	overdueEvery = time.Second
	probeEvery   = 2 * time.Second
	// storePatience is how long a view waits for the store before it says that there is no answer.
	storePatience = 3 * time.Second
)

// startUpkeep starts what the runtime does of its own accord until it stops.
func (r *Runtime) startUpkeep() {
	r.loops.Go(func() { r.pause.Run(r.open) })
	r.loops.Go(r.prune)
	r.loops.Go(r.expireOverdue)
	r.loops.Go(r.probeStore)
}

func (r *Runtime) prune() {
	for d := time.Minute; wait.Sleep(r.open, d) == nil; d = pruneEvery {
		keep := r.config().Journal
		if _, err := r.store.Prune(r.open, keep.MaxAge, keep.MaxBytes); err != nil && r.open.Err() == nil {
			r.log.Warn("prune the journal", "error", err)
		}
	}
}

// expireOverdue ends the requests that the wall clock has passed. Their own
// timers do not notice a clock that is set forward, or a laptop's sleep.
func (r *Runtime) expireOverdue() {
	for wait.Sleep(r.open, overdueEvery) == nil {
		at := time.Now()
		for _, req := range r.queue.matching(func(req core.Request) bool {
			return (req.State == core.Pending || req.State == core.Approved) && at.After(req.ExpiresAt)
		}) {
			_, _ = r.change(r.open, req.ID, update{actor: runtimeActor, apply: expiry(req).beforeRunning}) // or next time
		}
	}
}

// probeStore tells the consoles when the store goes and comes back, since neither sends news.
func (r *Runtime) probeStore() {
	for reached := true; wait.Sleep(r.open, probeEvery) == nil; {
		if r.watchers.count(viewing) == 0 {
			continue
		}
		if _, err := briefly(r.open, r.store.Head); reached != (err == nil) {
			reached = !reached
			r.watchers.touch(statusNews | deviceNews)
		}
	}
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
