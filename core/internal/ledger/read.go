package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Get returns the newest version of a request that has been told of.
func (l *Ledger) Get(ctx context.Context, id string) (core.Request, error) {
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

// feed is the news of one request, kept while anyone follows it.
type feed struct {
	changed   wait.Signal
	progress  string
	followers int
}

func (l *Ledger) follow(id string) (f *feed, leave func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f = cmp.Or(l.feeds[id], &feed{})
	f.followers++
	l.feeds[id] = f
	return f, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if f.followers--; f.followers == 0 {
			delete(l.feeds, id)
		}
	}
}

// Post wakes those who wait for a request, with a message of its progress unless that is empty.
func (l *Ledger) Post(id, progress string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f := l.feeds[id]; f != nil {
		f.progress = cmp.Or(progress, f.progress)
		f.changed.Fire()
	}
}

// Wait returns a request of any runtime once it has ended, or as it stands after
// hold. progress, unless nil, hears of what it does or waits for meanwhile.
func (l *Ledger) Wait(ctx context.Context, id string, hold time.Duration, progress func(string)) (core.Request, error) {
	f, leave := l.follow(id)
	defer leave()
	over := time.After(hold)
	for told, last := "", hold < 0; ; {
		next := f.changed.Next()
		req, err := l.Get(ctx, id)
		if err != nil || req.State.Settled() || last {
			return req, err
		}
		l.mu.Lock()
		message := cmp.Or(req.Note, f.progress)
		l.mu.Unlock()
		if progress != nil && message != told && message != "" {
			progress(message)
			told = message
		}
		select {
		case <-next:
		case <-over:
			last = true
		case <-ctx.Done():
			return core.Request{}, context.Cause(ctx)
		}
	}
}
