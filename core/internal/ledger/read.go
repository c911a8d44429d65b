package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Get returns the newest version of a request that has been told of.
func (l *Ledger) Get(ctx context.Context, id string) (core.Request, error) {
	if e := l.entry(id); e != nil {
		<-e.begun // a follower of the journal may know of it before its creator does
	}
	l.mu.Lock()
	if e := l.entries[id]; e != nil {
		defer l.mu.Unlock()
		return e.req, nil
	}
	l.mu.Unlock()
	return l.Stored(ctx, id)
}

// Stored reads the store, where a follower of the journal may see a change first.
func (l *Ledger) Stored(ctx context.Context, id string) (core.Request, error) {
	req, err := l.opts.Store.Request(ctx, id)
	if errors.Is(err, core.NotFound) {
		return req, NoSuchRequest(id)
	}
	return req, err
}

// NoSuchRequest is also the answer about another agent's request.
func NoSuchRequest(id string) error {
	return core.Errorf(core.NotFound, "there is no request %q; check the id", id)
}

// Open returns the open requests of this runtime that keep accepts.
func (l *Ledger) Open(keep func(core.Request) bool) (found []core.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		if e.req.State != "" && keep(e.req) {
			found = append(found, e.req)
		}
	}
	return found
}

// Pending counts the requests that wait for a person, at every runtime.
func (l *Ledger) Pending() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pending)
}

// Problem is the error of the last write, if it failed.
func (l *Ledger) Problem() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.problem
}

// Wait returns a request of any runtime once it has ended, or as it stands after
// hold. heard, unless nil, hears of what it does or waits for meanwhile.
func (l *Ledger) Wait(ctx context.Context, id string, hold time.Duration, heard func(string)) (core.Request, error) {
	return l.Progress.Wait(ctx, id, hold, l.Get, heard)
}
