package holds

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const (
	pauseKey = "all"
	// patience is how long Pause waits for the store before it answers anyway.
	patience = 2 * time.Second
)

// Pause is the switch that stops all dispatch. It holds from the moment that it is
// asked for, whether or not the store can be written. Until it is in the store it
// is kept in the home folder, so that it outlasts a restart. It ends only once
// the store has recorded that.
type Pause struct {
	journal store.Journal
	shelf   kv.Bucket[string] // under pauseKey: who paused
	file    string
	changed func()
	asked   chan struct{}

	recording  sync.Mutex
	unrecorded atomic.Pointer[pauseRequest]
	lastRead   atomic.Bool
}

type pauseRequest struct {
	by       string
	recorded chan struct{}
}

// newPause takes up a pause that the last runtime could not record. changed must not block.
func newPause(home string, records store.Records, journal store.Journal, changed func()) *Pause {
	p := &Pause{
		journal: journal, shelf: kv.Bucket[string]{Records: records, Kind: "pause"},
		file: filepath.Join(home, "unrecorded-pause"), changed: changed, asked: make(chan struct{}, 1),
	}
	if by, err := os.ReadFile(p.file); !errors.Is(err, fs.ErrNotExist) {
		p.unrecorded.Store(&pauseRequest{string(by), make(chan struct{})})
	}
	return p
}

// On reports whether dispatch is paused. With an error, it gives the last answer that the store gave.
func (p *Pause) On(ctx context.Context) (bool, error) {
	if p.Unrecorded() {
		return true, nil
	}
	_, paused, err := p.shelf.Get(ctx, pauseKey)
	if err != nil {
		return p.lastRead.Load(), err
	}
	p.lastRead.Store(paused)
	return paused || p.Unrecorded(), nil
}

// Unrecorded reports whether a pause holds that the store, and so any other runtime, does not know of.
func (p *Pause) Unrecorded() bool { return p.unrecorded.Load() != nil }

// Begin stops dispatch at once, and gives [Pause.Run] a moment to record that.
func (p *Pause) Begin(by string) {
	r := &pauseRequest{by, make(chan struct{})}
	p.unrecorded.Store(r)
	_ = os.WriteFile(p.file, []byte(by), 0o600) // on a full disk the pause still holds, until a restart
	wait.Nudge(p.asked)
	select {
	case <-r.recorded:
	case <-time.After(patience):
		p.changed()
	}
}

// Run records each pause as soon as the store allows, until ctx ends.
func (p *Pause) Run(ctx context.Context) {
	for {
		for p.record(ctx) != nil && wait.Sleep(ctx, ledger.RetryEvery) == nil {
		}
		select {
		case <-p.asked:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pause) record(ctx context.Context) error {
	p.recording.Lock()
	defer p.recording.Unlock()
	r := p.unrecorded.Load()
	if r == nil {
		return nil
	}
	if err := p.shelf.Set(ctx, pauseKey, r.by, time.Time{}); err != nil {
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

// End lets dispatch go on.
func (p *Pause) End(ctx context.Context, by string) error {
	if err := p.record(ctx); err != nil {
		return err
	}
	if err := p.shelf.Delete(ctx, pauseKey); err != nil {
		return err
	}
	defer p.changed()
	return p.journal.Note(ctx, by, "resumed dispatch")
}
