package executor

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// epilogueTimeout allows for a slow phone, which takes a second for each query and several for a screen.
const epilogueTimeout = 15 * time.Second

// epilogue bounds what is read for the journal alone, while a known outcome
// waits to be recorded. It ends as soon as the runtime begins to stop.
func (e *Executor) epilogue() (context.Context, context.CancelFunc) {
	return context.WithTimeout(e.Open, epilogueTimeout)
}

func isFailure(s core.State) bool { return s == core.Failed || s == core.Stale || s == core.Unknown }

// screens returns the snapshot to save with a run's outcome, or nil to leave it as it
// is. Only a commit or a failure keeps one, and only if it had to do with the screen.
func (x *run) screens(ending *ledger.Ending) *core.Snapshot {
	j := x.job
	x.mu.Lock()
	before, after, ran, committed := x.committedOn, x.seen, x.ran, x.committed
	x.mu.Unlock()
	failed := ending != nil && isFailure(ending.State)
	switch {
	case !j.needsScreen() && (!failed || after == nil):
		return nil
	case !committed && !failed, !ran && after == nil:
		return nil
	}
	ctx, cancel := x.e.epilogue()
	defer cancel()
	if aimer, err := j.aimer(ctx); err == nil && j.needsScreen() { // a read keeps only what it saw itself
		if !aimer.Phone.Current(after) {
			after = nil
		}
		after = aimer.Illustrate(ctx, after)
	} else if ran {
		after = nil
	}
	return withScreens(j, x.request.id, x.hidden(), before, after)
}

// failedOn is screens for an input that ended before it ran, on a screen that was read since then.
func failedOn(j *job, id string, state core.State, since time.Time) *core.Snapshot {
	in := j.Input
	if in == nil && j.intent.Input != nil {
		in = &aim.Input{Input: j.intent.Input.Input}
	}
	if !isFailure(state) || in == nil || !in.DependsOnScreen() {
		return nil
	}
	return withScreens(j, id, j.hidden, nil, j.e.Phones.Known(j.device).ReadSince(since))
}

// withScreens adds screens, which may be nil, to the one that a request was decided on.
func withScreens(j *job, id string, hidden secrets.Values, before, after *observe.Screen) *core.Snapshot {
	keep := func(s *observe.Screen) *core.Snapshot {
		if s == nil || j.e.Rules.Denied(j.subject(), aim.On(s, core.Read)) != nil {
			return nil
		}
		return hidden.ScrubSnapshot(*s.Snapshot())
	}
	if before == nil && after == nil {
		return nil
	}
	ctx, cancel := j.e.epilogue()
	defer cancel()
	stored, err := j.e.Store.Snapshot(ctx, id)
	kept := core.Screens{After: keep(after)}
	if errors.Is(err, core.NotFound) {
		kept.Before = keep(before)
	} else if err != nil {
		return nil // saving would replace the screen that was approved
	}
	if kept == (core.Screens{}) {
		return nil
	}
	stored.Later = &kept
	return &stored
}
