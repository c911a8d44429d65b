// Package pause keeps the switch that stops all dispatch.
//
// A pause holds from the moment that it is asked for, whether or not the store
// can be written. Until it is in the store it is kept in the home folder, so
// that it outlasts a restart. It ends only once the store has recorded that.
package pause

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	key = "all"
	// patience is how long Pause waits for the store before it answers anyway.
	patience   = 2 * time.Second
	retryEvery = 500 * time.Millisecond
)

// Switch is safe for concurrent use.
type Switch struct {
	journal store.Journal
	shelf   store.Shelf[string] // under key: who paused
	file    string
	changed func()
	asked   chan struct{}

	recording  sync.Mutex
	unrecorded atomic.Pointer[request]
	lastRead   atomic.Bool
}

type request struct {
	by       string
	recorded chan struct{}
}

// New takes up a pause that the last runtime could not record. changed must not block.
func New(home string, s store.Store, changed func()) *Switch {
	p := &Switch{
		journal: s, shelf: store.Shelf[string]{Records: s, Kind: "pause"},
		file: filepath.Join(home, "unrecorded-pause"), changed: changed, asked: make(chan struct{}, 1),
	}
	if by, err := os.ReadFile(p.file); !errors.Is(err, fs.ErrNotExist) {
		p.unrecorded.Store(&request{string(by), make(chan struct{})})
	}
	return p
}

// On reports whether dispatch is paused. With an error, it gives the last answer that the store gave.
func (p *Switch) On(ctx context.Context) (bool, error) {
	if p.Unrecorded() {
		return true, nil
	}
	_, paused, err := p.shelf.Get(ctx, key)
	if err != nil {
		return p.lastRead.Load(), err
	}
	p.lastRead.Store(paused)
	return paused || p.Unrecorded(), nil
}

// Unrecorded reports whether a pause holds that the store, and so any other runtime, does not know of.
func (p *Switch) Unrecorded() bool { return p.unrecorded.Load() != nil }

// Pause stops dispatch at once, and gives [Switch.Run] a moment to record that.
func (p *Switch) Pause(by string) {
	r := &request{by, make(chan struct{})}
	p.unrecorded.Store(r)
	_ = os.WriteFile(p.file, []byte(by), 0o600) // on a full disk the pause still holds, until a restart
	select {
	case p.asked <- struct{}{}:
	default:
	}
	select {
	case <-r.recorded:
	case <-time.After(patience):
		p.changed()
	}
}

// Run records each pause as soon as the store allows, until ctx ends.
func (p *Switch) Run(ctx context.Context) {
	for {
		for p.record(ctx) != nil && wait.Sleep(ctx, retryEvery) == nil {
		}
		select {
		case <-p.asked:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Switch) record(ctx context.Context) error {
	p.recording.Lock()
	defer p.recording.Unlock()
	r := p.unrecorded.Load()
	if r == nil {
		return nil
	}
	if err := p.shelf.Set(ctx, key, r.by, time.Time{}); err != nil {
		return err
	}
	if err := p.journal.Note(ctx, r.by, "paused all dispatch"); err != nil {
		return err
	}
	p.lastRead.Store(true)
	if p.unrecorded.CompareAndSwap(r, nil) {
		_ = os.Remove(p.file) // if it stays, the next runtime starts paused
	}
	close(r.recorded)
	p.changed()
	return nil
}

// Resume lets dispatch go on.
func (p *Switch) Resume(ctx context.Context, by string) error {
	if err := p.record(ctx); err != nil {
		return err
	}
	if err := p.shelf.Delete(ctx, key); err != nil {
		return err
	}
	defer p.changed()
	return p.journal.Note(ctx, by, "resumed dispatch")
}
