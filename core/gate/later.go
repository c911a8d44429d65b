package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// maxDeferred is how many of its deferred requests an agent is told of.
const maxDeferred = 100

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

func (a agentDoor) Deferred(ctx context.Context) ([]core.Request, error) {
	own := []core.Request{}
	for q := (core.Query{Agent: a.c.Name, Deferred: true, Limit: maxDeferred}); ; {
		page, err := a.r.store.List(ctx, q)
		for _, req := range page {
			if req.Deferred && a.c.Owns(req) { // the name may be another channel's too
				own = append(own, a.deliver(ctx, req))
			}
		}
		if err != nil || len(page) < q.Limit || len(own) >= maxDeferred {
			return slices.Clip(own[:min(len(own), maxDeferred)]), err
		}
		q.After = page[len(page)-1].ID
	}
}
