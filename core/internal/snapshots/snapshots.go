// Package snapshots chooses the screens that the journal keeps of how a request
// came out. Only a commit or a failure keeps any.
//
// No screen is kept that the policy denies or that shows the request's hidden
// values, and the screen that was approved is never replaced. It only reads the phone.
package snapshots

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
)

// Patience bounds each thing that is read for the journal alone, while a known outcome waits to be
// recorded. It allows for a slow phone, which takes a second for each query and several for a screen.
const Patience = 15 * time.Second

// Keeper keeps the screens of one request. Its methods return the snapshot
// to save with the outcome, or nil to leave the stored one as it is.
type Keeper struct {
	Store           store.Requests
	Phones          *observe.Phones
	Request, Device string
	Hidden          secrets.Values
	MayRead         func(*observe.Screen) bool
}

// Run is what a request did.
type Run struct {
	State core.State
	// UsesScreen is false for a read, which keeps only what it saw itself.
	UsesScreen, Ran, Committed bool
	// CommittedOn is the screen of its first committing input, and LastSeen the last that it read. Either may be nil.
	CommittedOn, LastSeen *observe.Screen
}

func failed(s core.State) bool { return s == core.Failed || s == core.Stale || s == core.Unknown }

// AfterRun keeps the screen that a run left, if it had to do with the screen.
func (k Keeper) AfterRun(ctx context.Context, run Run) *core.Snapshot {
	after := run.LastSeen
	switch {
	case !failed(run.State) && (!run.Committed || !run.UsesScreen):
		return nil
	case after == nil && (!run.Ran || !run.UsesScreen):
		return nil
	}
	reading, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if ph, err := k.Phones.Find(reading, k.Device); err == nil && run.UsesScreen {
		if !ph.Current(after) {
			after = nil
		}
		after = ph.Illustrate(reading, after, k.MayRead)
	} else if run.Ran {
		after = nil
	}
	return k.add(ctx, run.CommittedOn, after)
}

// BeforeRun keeps the screen on which an input ended before it ran, if that has been read since then.
func (k Keeper) BeforeRun(ctx context.Context, state core.State, since time.Time) *core.Snapshot {
	if !failed(state) {
		return nil
	}
	return k.add(ctx, nil, k.Phones.Known(k.Device).ReadSince(since))
}

// add adds screens, which may be nil, to the one that the request was decided on.
func (k Keeper) add(ctx context.Context, before, after *observe.Screen) *core.Snapshot {
	if before == nil && after == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	kept := core.Screens{After: k.scrub(after)}
	stored, err := k.Store.Snapshot(ctx, k.Request)
	if errors.Is(err, core.NotFound) {
		kept.Before = k.scrub(before)
	} else if err != nil {
		return nil // saving would replace the screen that was approved
	}
	if kept == (core.Screens{}) {
		return nil
	}
	stored.Later = &kept
	return &stored
}

func (k Keeper) scrub(s *observe.Screen) *core.Snapshot {
	if s == nil || !k.MayRead(s) {
		return nil
	}
	return k.Hidden.ScrubSnapshot(*s.Snapshot())
}
