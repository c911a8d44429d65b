package holds_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// lockable refuses to write records while it is locked.
type lockable struct {
	store.Store
	locked atomic.Bool
}

var errLocked = errors.New("locked")

func (l *lockable) Put(ctx context.Context, r store.Record) error {
	if l.locked.Load() {
		return errLocked
	}
	return l.Store.Put(ctx, r)
}

func TestAnUnrecordedPauseOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home, ctx := t.TempDir(), t.Context()
		opened, err := sqlite.Open(ctx, filepath.Join(home, sqlite.FileName), "a")
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		s := &lockable{Store: opened}
		restart := func() *holds.Pause { return holds.New(home, s, s, func() {}).Pause }
		want := func(when string, p *holds.Pause, paused, unrecorded bool) {
			t.Helper()
			if on, err := p.On(ctx); err != nil || on != paused || p.Unrecorded() != unrecorded {
				t.Fatalf("%s: paused = %v, unrecorded = %v, error = %v", when, on, p.Unrecorded(), err)
			}
		}

		s.locked.Store(true)
		restart().Begin("ann")
		p := restart()
		go p.Run(ctx)
		if err := p.End(ctx, "ann"); !errors.Is(err, errLocked) {
			t.Errorf("Resume = %v, want it refused while it cannot be recorded", err)
		}
		want("while locked", p, true, true)

		s.locked.Store(false)
		time.Sleep(time.Second)
		want("once unlocked", restart(), true, false)
		if err := p.End(ctx, "ann"); err != nil {
			t.Fatal(err)
		}
		want("once resumed", restart(), false, false)
	})
}
