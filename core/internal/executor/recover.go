package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/session"
)

// Recover takes up the requests that this runtime left open: those that waited
// are back in the queue, and the others end. It returns the agents that must
// come back if their requests are to stay.
func (e *Executor) Recover(ctx context.Context) (awaited []session.Caller, err error) {
	left, err := e.Store.List(ctx, core.Query{States: ledger.OpenStates, Runtime: e.Runtime, Oldest: true})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(left, func(a, b core.Request) int { return decidedAt(a).Compare(decidedAt(b)) })
	for _, req := range left {
		if err := e.resume(ctx, req); err != nil && !errors.Is(err, core.Conflict) { // another runtime may have ended it
			return nil, err
		}
		if c := session.Of(req); !req.Detached && !c.IsOperator() && !slices.Contains(awaited, c) {
			awaited = append(awaited, c)
		}
	}
	return awaited, nil
}

func decidedAt(req core.Request) time.Time {
	if req.Decision == nil {
		return req.CreatedAt
	}
	return req.Decision.At
}

func (e *Executor) resume(ctx context.Context, req core.Request) (err error) {
	if ledger.Interrupt(new(req), "tapgate") {
		_, err := e.Ledger.Change(ctx, req.ID, ledger.Update{Apply: func(req *core.Request) error {
			ledger.Interrupt(req, "tapgate")
			return nil
		}})
		return err
	}
	j := &job{
		e: e, caller: session.Of(req), device: req.Device, recovered: true, deferred: req.Deferred, undoOf: req.UndoOf,
		entry:  &registry.Entry{Name: req.Capability}, // looked up at dispatch
		Action: aim.Action{Risk: req.Risk, Summary: req.Summary, Why: req.Why, App: req.App},
	}
	if j.params, j.hidden, err = e.Vault.Unseal(ctx, req); err != nil {
		_, err = e.Ledger.End(ctx, req.ID, ledger.Runtime, ledger.EndingOf(err))
		return err
	}
	r := newRequest(req, j)
	r.waited.Store(true)
	e.Ledger.Resume(req, r.changed)
	e.drivers.Go(r.drive)
	return nil
}
