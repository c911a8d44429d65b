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
	followers int
	// progress holds the latest of the posted messages. Those before heard have reached a waiter.
	progress      []string
	posted, heard int
}

const keptProgress = 256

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
		if n := len(f.progress); progress != "" && (n == 0 || progress != f.progress[n-1]) {
			f.progress, f.posted = append(f.progress[max(0, n+1-keptProgress):], progress), f.posted+1
		}
		f.changed.Fire()
	}
}

// news returns the messages from one on, and the number of the next. A waiter
// begins at -1, for those that nobody has heard, or else the latest.
func (l *Ledger) news(f *feed, from int, held bool) ([]string, int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if from < 0 {
		if from = f.heard; from == f.posted && !held {
			from--
		}
	}
	f.heard = f.posted
	return f.progress[max(0, len(f.progress)-(f.posted-from)):], f.posted
}

// Wait returns a request of any runtime once it has ended, or as it stands after
// hold. progress, unless nil, hears of what it does or waits for meanwhile.
func (l *Ledger) Wait(ctx context.Context, id string, hold time.Duration, progress func(string)) (core.Request, error) {
	f, leave := l.follow(id)
	defer leave()
	over := time.After(hold)
	for from, note, last := -1, "", hold < 0; ; {
		next := f.changed.Next()
		req, err := l.Get(ctx, id)
		if err == nil && progress != nil {
			var messages []string
			messages, from = l.news(f, from, req.Note != "")
			for _, message := range messages {
				progress(message)
			}
			if req.Note != note && req.Note != "" && !req.State.Settled() {
				progress(req.Note)
			}
			note = req.Note
		}
		if err != nil || req.State.Settled() || last {
			return req, err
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
