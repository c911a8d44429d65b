package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// proposerRoutes are the routes that both doors have.
type proposerRoutes struct {
	propose route[door.Proposal, core.Request]
	wait    stream[waiting, waitEvent]
	cancel  route[named, core.Request]
}

type waiting struct {
	door.Waiting
	// Spent is how much of the hold passed before the client had to reconnect.
	Spent time.Duration `json:"spent,omitempty"`
}

// waitEvent is progress or, last of all, the outcome.
type waitEvent struct {
	Progress string        `json:"progress,omitempty"`
	Outcome  *door.Outcome `json:"outcome,omitempty"`
}

func defineProposer(prefix string, role core.Role, via func(*caller) door.Proposer) proposerRoutes {
	wait := func(c *caller, ctx context.Context, w waiting, send func(waitEvent)) error {
		if w.Spent > 0 && w.Hold >= 0 {
			w.Hold = cmp.Or(cmp.Or(w.Hold, c.server.opts.Config().Approval.Wait)-w.Spent, -1)
		}
		outcome, err := via(c).Wait(ctx, w.Waiting, func(message string) { send(waitEvent{Progress: message}) })
		if err == nil {
			send(waitEvent{Outcome: &outcome})
		}
		return err
	}
	return proposerRoutes{
		propose: define(via, "POST "+prefix+"/requests", role, "Propose an action", door.Proposer.Propose),
		wait:    defineStream(asCaller, "GET "+prefix+"/requests/{id}/outcome", role, "Wait for a request to be settled", wait),
		cancel:  define(via, "POST "+prefix+"/requests/{id}/cancel", role, "Withdraw a request", byID(door.Proposer.Cancel)),
	}
}

// proposer is the client's side of a [door.Proposer].
type proposer struct {
	client *client
	routes proposerRoutes
}

// Propose sends the proposal again if its answer is lost, always under one key,
// so that it makes one request at most.
func (p proposer) Propose(ctx context.Context, proposal door.Proposal) (core.Request, error) {
	if proposal.IdempotencyKey == "" && proposal.RetryKey == "" {
		proposal.RetryKey = rand.Text()
	}
	return p.routes.propose.attempt(ctx, p.client, proposal, true)
}

// Wait carries on across a restart of the runtime, within the same hold.
func (p proposer) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	var away outage
	var outcome *door.Outcome
	for in, began := (waiting{Waiting: w}), time.Now(); ; in.Spent = time.Since(began) {
		attempted := time.Now()
		err := p.routes.wait.follow(ctx, p.client, in, !away.stopped || away.length() > restartGrace, func(event waitEvent) {
			if outcome = event.Outcome; outcome == nil && progress != nil {
				progress(event.Progress)
			}
		})
		if outcome != nil {
			return *outcome, nil
		}
		lost, isLost := errors.AsType[*lostError](err)
		if isLost && lost.sent && time.Since(attempted) > longestPause {
			away = outage{} // the runtime was there for a while, so this is a new outage
		}
		if !isLost || away.pause(ctx, err) != nil || away.length() > max(patience, w.Hold-time.Since(began)) {
			return door.Outcome{}, cmp.Or(ctx.Err(), err, core.Errorf(core.Unavailable, "the runtime gave no outcome"))
		}
	}
}

func (p proposer) Cancel(ctx context.Context, id string) (core.Request, error) {
	return p.routes.cancel.attempt(ctx, p.client, named{id}, true)
}
