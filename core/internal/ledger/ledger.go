// Package ledger is the only writer of requests.
//
// A request changes state once, on disk, before the news: every change is a
// compare-and-set in the store, and nobody hears of it until the store has it.
// Running is reached only from Approved and never leads back, so a request runs
// at most once, whichever runtimes race for it.
//
// There are two locks, taken in this order. An entry's writing lock is held for
// the whole of a change to its request, callbacks included, so a callback must
// not change that request. The ledger's own lock guards its maps and what
// entries hold, and nothing but the filter of [Ledger.Open] is called under it.
package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/progress"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	// Runtime is the journal's name for changes that nobody asked for.
	Runtime = "tapgate"
	// RetryEvery is how often something that sends no news is tried again, such as a full disk.
	RetryEvery = 500 * time.Millisecond
)

// OpenStates are those of a request that has not ended.
var OpenStates = []core.State{core.Pending, core.Approved, core.Running}

// moves lists where each open state may lead.
var moves = map[core.State][]core.State{
	core.Pending:  {core.Pending, core.Approved, core.Denied, core.Expired, core.Cancelled, core.Failed},
	core.Approved: {core.Approved, core.Pending, core.Running, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Failed},
	core.Running:  {core.Running, core.Succeeded, core.Failed, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Unknown},
}

// ErrMoved is for an [Update] that finds its request no longer as it expected.
var ErrMoved = errors.New("the request has changed")

// Options configure a [Ledger]. All are required.
type Options struct {
	Store store.Requests
	Log   *slog.Logger
	// Entered hears of each state that a request enters, at one runtime only.
	Entered func(core.Request)
	// Elsewhere reports whether another live runtime has that ID, and so tells of its own requests.
	Elsewhere func(runtime string) bool
	// HealthChanged hears that writes have begun or ceased to fail.
	HealthChanged func()
}

// Ledger is safe for concurrent use.
type Ledger struct {
	// Progress is told of every change, once that is on disk.
	Progress progress.Feeds
	opts     Options

	mu      sync.Mutex
	entries map[string]*entry // the open requests of this runtime
	pending map[string]bool   // those of every runtime
	// doubtful holds, by request, the version whose write failed and may yet have been made.
	doubtful map[string]int64
	problem  error
}

type entry struct {
	writing sync.Mutex
	begun   chan struct{} // closed once its first version has been told of, or has failed
	req     core.Request
	changed Listener
	release func()
}

// Listener hears of each version of a request that is on disk, in order. The first has a zero before.
type Listener func(before, now core.Request)

// New returns a ledger with no open requests.
func New(opts Options) *Ledger {
	return &Ledger{opts: opts, entries: map[string]*entry{}, pending: map[string]bool{}, doubtful: map[string]int64{}}
}

// Create records a new request.
func (l *Ledger) Create(ctx context.Context, c store.Change, changed Listener) error {
	e := l.enter(c.Request, changed) // first: a console may decide the moment that the row is there
	defer e.writing.Unlock()
	defer close(e.begun)
	if err := l.save(ctx, c); err != nil {
		l.mu.Lock()
		delete(l.entries, c.Request.ID)
		l.mu.Unlock()
		e.release()
		return err
	}
	l.publish(c.Request)
	return nil
}

// Resume takes up a request that an earlier runtime left open.
func (l *Ledger) Resume(req core.Request, changed Listener) {
	e := l.enter(req, changed)
	defer e.writing.Unlock()
	defer close(e.begun)
	l.publish(req)
}

// enter returns a new entry with its writing lock held.
func (l *Ledger) enter(req core.Request, changed Listener) *entry {
	req.Version, req.State = 0, ""
	e := &entry{req: req, changed: changed, begun: make(chan struct{}), release: l.Progress.Keep(req.ID)}
	e.writing.Lock()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[req.ID] = e
	return e
}

func (l *Ledger) entry(id string) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[id]
}

// lock takes a request's writing lock, if it is an open one of this runtime.
func (l *Ledger) lock(id string) (own bool, unlock func()) {
	e := l.entry(id)
	if e == nil {
		return false, func() {}
	}
	e.writing.Lock()
	return true, e.writing.Unlock
}

// Update is one change to a request.
type Update struct {
	// Actor is who the journal names. Empty means [Runtime].
	Actor    string
	Snapshot *core.Snapshot
	// Apply may run more than once, or to no effect, so it changes nothing but its argument.
	Apply func(*core.Request) error
	// Saved runs once the change is on disk, before anything else can happen to the request.
	Saved func(core.Request)
}

// Change is the only way in which a recorded request changes.
func (l *Ledger) Change(ctx context.Context, id string, u Update) (core.Request, error) {
	own, unlock := l.lock(id)
	defer unlock()
	current, err := l.Get(ctx, id)
	if err != nil {
		return current, err
	}
	for {
		next, err := nextVersion(current, u.Apply)
		if err != nil {
			return current, err
		}
		err = l.save(ctx, store.Change{Request: next, Actor: cmp.Or(u.Actor, Runtime), Snapshot: u.Snapshot})
		if errors.Is(err, core.Conflict) { // another runtime was first, so try again on its version
			if current, err = l.opts.Store.Request(ctx, id); err != nil {
				return current, err
			}
			l.publish(current)
			continue
		}
		if err != nil {
			return current, err
		}
		if u.Saved != nil {
			u.Saved(next)
		}
		l.publish(next)
		if !own && next.State.Settled() && !l.opts.Elsewhere(next.Runtime) {
			l.opts.Entered(next) // no runtime holds it, so nobody else will tell
		}
		return next, nil
	}
}

// nextVersion returns a request with a change applied, if its state may lead there.
func nextVersion(current core.Request, apply func(*core.Request) error) (core.Request, error) {
	next := current
	if err := apply(&next); err != nil {
		return next, err
	}
	if !slices.Contains(moves[current.State], next.State) {
		return next, AlreadyDone(current)
	}
	if next.State != current.State && next.Note == current.Note {
		next.Note = ""
	}
	if next.State != core.Pending {
		next.Sealed = nil
	}
	next.Version++
	next.UpdatedAt = Now()
	return next, nil
}

// save finishes even if the caller has gone: a half-made decision helps nobody.
func (l *Ledger) save(ctx context.Context, c store.Change) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	err := l.opts.Store.Save(ctx, c)
	if errors.Is(err, core.Conflict) {
		return err
	}
	if err != nil && l.wasSaved(ctx, c.Request) {
		err = nil
	}
	l.mu.Lock()
	healthChanged := (err == nil) != (l.problem == nil)
	l.problem = err
	if err != nil {
		l.doubtful[c.Request.ID] = c.Request.Version
	}
	l.mu.Unlock()
	if healthChanged {
		l.opts.HealthChanged()
	}
	if err != nil {
		l.opts.Log.Error("record a request", "request", c.Request.ID, "error", err)
		return core.Errorf(core.Unavailable, "the journal cannot be written, and nothing runs unrecorded: %v", err)
	}
	return nil
}

// wasSaved reports whether the store took a write and only lost its answer.
func (l *Ledger) wasSaved(ctx context.Context, req core.Request) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	stored, err := l.opts.Store.Request(ctx, req.ID)
	return err == nil && stored.Version == req.Version && stored.State == req.State && stored.UpdatedAt.Equal(req.UpdatedAt)
}

// publish acts on a version of a request that is on disk. The caller holds the writing lock.
func (l *Ledger) publish(req core.Request) {
	l.mu.Lock()
	e := l.entries[req.ID]
	if e != nil && req.Version <= e.req.Version {
		l.mu.Unlock()
		return
	}
	delete(l.pending, req.ID)
	if req.State == core.Pending {
		l.pending[req.ID] = true
	}
	var before core.Request
	if e != nil {
		before, e.req = e.req, req
		if req.State.Settled() {
			delete(l.entries, req.ID)
			defer e.release()
		}
	}
	l.mu.Unlock()

	if e != nil {
		e.changed(before, req)
		if req.State != before.State {
			l.opts.Entered(req)
		}
	}
	l.Progress.Post(req.ID, "")
}

// Learn acts on a version of a request that was read from the store, whoever wrote it.
func (l *Ledger) Learn(req core.Request) {
	_, unlock := l.lock(req.ID)
	defer unlock()
	l.publish(req)
}

// Insist repeats a change until the store takes it, it no longer applies, or ctx ends.
func (l *Ledger) Insist(ctx context.Context, id string, u Update) {
	for {
		_, err := l.Change(context.WithoutCancel(ctx), id, u)
		if err == nil || errors.Is(err, core.Conflict) || errors.Is(err, core.NotFound) || wait.Sleep(ctx, RetryEvery) != nil {
			return
		}
	}
}

// Sweep does what no event prompts. It ends the requests that the wall clock has
// passed, since a timer notices neither a clock that is set forward nor a
// laptop's sleep, and it finds out what became of writes that seemed to fail.
func (l *Ledger) Sweep(ctx context.Context) {
	at := time.Now()
	for _, req := range l.Open(func(req core.Request) bool { return req.State != core.Running && at.After(req.ExpiresAt) }) {
		_, _ = l.End(ctx, req.ID, Runtime, Expiry(req)) // or next time
	}
	l.mu.Lock()
	doubtful := l.doubtful
	l.doubtful = map[string]int64{}
	l.mu.Unlock()
	for id, version := range doubtful {
		req, err := l.opts.Store.Request(ctx, id)
		if err == nil && version == 1 { // its agent was told that it had failed
			_, err = l.End(ctx, id, Runtime, Ends(core.Failed, "the store was unreachable while it was being proposed"))
		} else if err == nil {
			l.Learn(req)
		}
		if err != nil && !errors.Is(err, core.NotFound) && !errors.Is(err, core.Conflict) {
			l.mu.Lock()
			l.doubtful[id] = version
			l.mu.Unlock()
		}
	}
}

// NewID is short enough to type, and has 50 random bits.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Now is at the precision that every store keeps.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
