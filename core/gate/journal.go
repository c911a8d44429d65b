package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// Requests reveals typed text only in a list of waiting requests. Any other list is the journal.
func (j journalDoor) Requests(ctx context.Context, q core.Query) ([]core.Request, error) {
	requests, err := j.r.store.List(ctx, q)
	waiting := len(q.States) > 0 && !slices.ContainsFunc(q.States, core.State.Settled)
	for i := range requests {
		if !waiting {
			requests[i].Sealed = nil
		}
		requests[i] = j.r.team.Reveal(ctx, requests[i])
	}
	return requests, err
}

func (j journalDoor) Request(ctx context.Context, id string) (core.Request, error) {
	req, err := j.r.ledger.Stored(ctx, id)
	return j.r.team.Reveal(ctx, req), err
}

func (j journalDoor) Snapshot(ctx context.Context, id string) (core.Snapshot, error) {
	stored, err := j.r.store.Snapshot(ctx, id)
	if err == nil && stored.At.IsZero() {
		err = core.Errorf(core.NotFound, "request %s was decided on no screen", id)
	}
	stored.Later = nil
	return stored, err
}

func (j journalDoor) Screens(ctx context.Context, id string) (core.Screens, error) {
	stored, err := j.r.store.Snapshot(ctx, id)
	if errors.Is(err, core.NotFound) {
		_, err = j.r.ledger.Stored(ctx, id)
		return core.Screens{}, err
	}
	var screens core.Screens
	if stored.Later != nil {
		screens, stored.Later = *stored.Later, nil
	}
	if !stored.At.IsZero() {
		screens.Before = &stored
	}
	return screens, err
}

func (j journalDoor) Verify(ctx context.Context) (store.Verification, error) {
	return j.r.store.Verify(ctx)
}
