package ledger_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/core/store"
)

// faulty is a store that can refuse writes, lose their answers, and refuse reads.
type faulty struct {
	store.Store
	refuses, losesAnswers, unreadable atomic.Bool
}

var errAway = errors.New("the store is away")

func (f *faulty) Save(ctx context.Context, c store.Change) error {
	if f.refuses.Load() {
		return errAway
	}
	if err := f.Store.Save(ctx, c); err != nil || !f.losesAnswers.Load() {
		return err
	}
	return errAway
}

func (f *faulty) Request(ctx context.Context, id string) (core.Request, error) {
	if f.unreadable.Load() {
		return core.Request{}, errAway
	}
	return f.Store.Request(ctx, id)
}

type bench struct {
	*ledger.Ledger
	t     *testing.T
	store *faulty
	told  []core.State
	// name tells ledgers on one store apart, which takes a runtime's very same write for its retry.
	name string
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	return (&bench{t: t, store: &faulty{Store: storetest.Open(t)}}).another()
}

// another returns a ledger on the same store. It fails the test if it tells of a state that is not on disk.
func (b *bench) another() *bench {
	b = &bench{t: b.t, store: b.store, name: ledger.NewID()}
	b.Ledger = ledger.New(ledger.Options{
		Store: b.store, Log: slog.New(slog.DiscardHandler), Elsewhere: func(string) bool { return true }, HealthChanged: func() {},
		Entered: func(req core.Request) {
			if stored, err := b.store.Store.Request(b.t.Context(), req.ID); err != nil || stored.Version < req.Version {
				b.t.Errorf("told of version %d with %d on disk (%v)", req.Version, stored.Version, err)
			}
			b.told = append(b.told, req.State)
		},
	})
	return b
}

func (b *bench) create(life time.Duration) error {
	now := ledger.Now()
	req := core.Request{ID: "r", Version: 1, State: core.Pending, Runtime: "here", CreatedAt: now, UpdatedAt: now, ExpiresAt: now.Add(life)}
	return b.Create(b.t.Context(), store.Change{Request: req}, func(_, _ core.Request) {})
}

func (b *bench) move(to core.State) error {
	_, err := b.Change(b.t.Context(), "r", ledger.Update{Actor: b.name, Apply: func(req *core.Request) error {
		if req.State == to {
			return ledger.ErrMoved
		}
		req.State = to
		return nil
	}})
	return err
}

func (b *bench) want(err error, fails bool, told ...core.State) {
	b.t.Helper()
	if (err != nil) != fails || !slices.Equal(b.told, told) {
		b.t.Fatalf("got %v, having told of %v; want failure %v and %v", err, b.told, fails, told)
	}
}

func TestARequestRunsOnlyOnceApprovedAndNeverAgain(t *testing.T) {
	b := newBench(t)
	b.want(b.create(time.Hour), false, core.Pending)
	b.want(b.move(core.Running), true, core.Pending)
	b.want(errors.Join(b.move(core.Approved), b.move(core.Running)), false, core.Pending, core.Approved, core.Running)
	b.want(b.move(core.Approved), true, core.Pending, core.Approved, core.Running)
	b.want(b.move(core.Unknown), false, core.Pending, core.Approved, core.Running, core.Unknown)
	b.want(b.move(core.Running), true, core.Pending, core.Approved, core.Running, core.Unknown)
}

func TestOfRuntimesThatRaceOneWins(t *testing.T) {
	b := newBench(t)
	b.want(errors.Join(b.create(time.Hour), b.move(core.Approved)), false, core.Pending, core.Approved)
	var racers sync.WaitGroup
	var won atomic.Int32
	for _, racer := range []*bench{b, b.another(), b.another(), b.another()} {
		racers.Go(func() {
			if racer.move(core.Running) == nil {
				won.Add(1)
			}
		})
	}
	if racers.Wait(); won.Load() != 1 {
		t.Errorf("%d began to run it", won.Load())
	}
}

func TestWhatIsNotWrittenIsNotTold(t *testing.T) {
	b := newBench(t)
	b.want(b.create(time.Hour), false, core.Pending)
	b.store.refuses.Store(true)
	b.want(b.move(core.Approved), true, core.Pending)
	if b.Problem() == nil || b.Pending() != 1 {
		t.Errorf("the problem is %v, and %d wait", b.Problem(), b.Pending())
	}
}

func TestAWriteWhoseAnswerIsLostIsFoundOut(t *testing.T) {
	b := newBench(t)
	b.store.losesAnswers.Store(true)
	b.want(b.create(time.Hour), false, core.Pending)
	b.store.unreadable.Store(true)
	b.want(b.move(core.Approved), true, core.Pending)
	b.Sweep(t.Context())
	b.store.unreadable.Store(false)
	b.Sweep(t.Context())
	b.want(nil, false, core.Pending, core.Approved)
}

func TestAProposalThatWasRefusedDoesNotWait(t *testing.T) {
	b := newBench(t)
	b.store.losesAnswers.Store(true)
	b.store.unreadable.Store(true)
	b.want(b.create(time.Hour), true)
	b.store.unreadable.Store(false)
	b.Sweep(t.Context())
	if req, err := b.Get(t.Context(), "r"); err != nil || req.State != core.Failed {
		t.Errorf("it is %s (%v)", req.State, err)
	}
}

func TestWhatTheWallClockHasPassedExpires(t *testing.T) {
	b := newBench(t)
	b.want(b.create(-time.Second), false, core.Pending)
	b.Sweep(t.Context())
	if req, err := b.Wait(t.Context(), "r", time.Hour, nil); err != nil || req.State != core.Expired {
		t.Errorf("it is %s (%v)", req.State, err)
	}
}

func TestOnlyWhatHasNotBegunCanBeEndedFromOutside(t *testing.T) {
	b := newBench(t)
	b.want(b.create(time.Hour), false, core.Pending)
	b.want(errors.Join(b.move(core.Approved), b.move(core.Running)), false, core.Pending, core.Approved, core.Running)
	if req, err := b.End(t.Context(), "r", "kim", ledger.Ends(core.Cancelled, "too late")); !errors.Is(err, core.Conflict) || req.State != core.Running {
		t.Errorf("it is %s (%v)", req.State, err)
	}
	if _, err := b.Orphan(t.Context(), core.Request{ID: "r", Version: 2}, "away"); !errors.Is(err, ledger.ErrMoved) {
		t.Errorf("a runtime that has moved it since is not gone, but got %v", err)
	}
	if req, err := b.Orphan(t.Context(), core.Request{ID: "r", Version: 3}, "away"); err != nil || req.State != core.Unknown {
		t.Errorf("it is %s (%v)", req.State, err)
	}
}

// slow holds back the answer to a write that it has made.
type slow struct {
	store.Store
	answer chan struct{}
}

func (s slow) Save(ctx context.Context, c store.Change) error {
	defer func() { <-s.answer }()
	return s.Store.Save(ctx, c)
}

func TestARequestThatIsBeingCreatedIsReadWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := slow{storetest.Open(t), make(chan struct{})}
		b := &bench{Ledger: storetest.Ledger(s), t: t}
		go func() { _ = b.create(time.Hour) }()
		synctest.Wait()
		time.AfterFunc(time.Second, func() { close(s.answer) })
		if req, err := b.Get(t.Context(), "r"); err != nil || req.State != core.Pending {
			t.Errorf("it is %q (%v)", req.State, err)
		}
	})
}

func TestAnEndingApprovesNothing(t *testing.T) {
	b := newBench(t)
	b.want(b.create(time.Hour), false, core.Pending)
	_, err := b.End(t.Context(), "r", "kim", &ledger.Ending{State: core.Approved})
	b.want(err, true, core.Pending)
}
