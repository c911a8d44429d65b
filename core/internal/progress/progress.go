// Package progress wakes those who wait for a request, and passes on what it says
// of itself meanwhile: in order, and without ever holding up the request.
package progress

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// kept is how many messages a request's feed holds for a waiter who is behind.
const kept = 256

// Feeds is safe for concurrent use. The zero value is ready.
type Feeds struct {
	mu    sync.Mutex
	feeds map[string]*feed
}

// feed is the news of one request, kept while anyone follows it.
type feed struct {
	changed   wait.Signal
	followers int
	// messages holds the latest of those posted. The first heard have reached a waiter.
	messages      []string
	posted, heard int
}

// Keep holds on to a request's messages, for those who wait later, until release is called.
func (fs *Feeds) Keep(id string) (release func()) {
	_, release = fs.follow(id)
	return release
}

func (fs *Feeds) follow(id string) (f *feed, leave func()) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.feeds == nil {
		fs.feeds = map[string]*feed{}
	}
	f = cmp.Or(fs.feeds[id], &feed{})
	f.followers++
	fs.feeds[id] = f
	return f, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		f.followers--
		if f.followers == 0 {
			delete(fs.feeds, id)
		}
	}
}

// Post wakes those who wait for a request, with a message unless that is empty.
func (fs *Feeds) Post(id, message string) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.feeds[id]
	if f == nil {
		return
	}
	if n := len(f.messages); message != "" && (n == 0 || message != f.messages[n-1]) {
		f.messages = append(f.messages[max(0, n+1-kept):], message)
		f.posted++
	}
	f.changed.Fire()
}

// news returns the messages from one on, and the number of the next. A waiter begins
// at -1, for those that nobody has heard, or else the latest unless the request is held.
func (fs *Feeds) news(f *feed, from int, held bool) ([]string, int) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if from < 0 {
		from = f.heard
		if from == f.posted && !held {
			from--
		}
	}
	f.heard = f.posted
	return f.messages[max(0, len(f.messages)-(f.posted-from)):], f.posted
}

// Wait returns the request that get reads once it has ended, or as it stands after hold.
// heard, unless nil, hears its messages and what it waits for.
func (fs *Feeds) Wait(ctx context.Context, id string, hold time.Duration, get func(context.Context, string) (core.Request, error), heard func(string)) (core.Request, error) {
	f, leave := fs.follow(id)
	defer leave()
	over, last := time.After(hold), hold < 0
	from, note := -1, ""
	for {
		next := f.changed.Next()
		req, err := get(ctx, id)
		if err == nil && heard != nil {
			var messages []string
			messages, from = fs.news(f, from, req.Note != "")
			for _, message := range messages {
				heard(message)
			}
			if req.Note != note && req.Note != "" && !req.State.Settled() {
				heard(req.Note)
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
