package registry_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/store"
)

// working returns a plugin whose worker "w" records the time of each run.
func working(d *diary, began time.Time, run func(context.Context) (time.Duration, error)) *fake {
	p := plugin("p")
	p.workers = []core.Worker{{Name: "w", Run: func(ctx context.Context, _ *core.Call, _ core.TaskSpec) (time.Duration, error) {
		d.add(time.Since(began))
		return run(ctx)
	}}}
	return p
}

func succeed(context.Context) (time.Duration, error) { return 0, nil }

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestWhenTasksRun(t *testing.T) {
	fail := func(context.Context) (time.Duration, error) { return 0, errors.New("no luck") }
	tests := []struct {
		name         string
		every, after time.Duration
		maxFailures  int
		run          func(context.Context) (time.Duration, error)
		runs, left   string
	}{
		{name: "once", run: succeed, runs: "0s", left: "[]"},
		{name: "not before", after: 7 * time.Minute, run: succeed, runs: "7m0s", left: "[]"},
		{name: "at an interval", every: 6 * time.Minute, run: succeed, runs: "0s, 6m0s, 12m0s", left: "next in 3m0s"},
		{name: "at the interval it asks for", every: time.Minute, runs: "0s, 7m0s, 14m0s", left: "next in 6m0s",
			run: func(context.Context) (time.Duration, error) { return 7 * time.Minute, nil }},
		{name: "never overlapping", every: time.Minute, runs: "0s, 7m0s, 14m0s", left: "running",
			run: func(ctx context.Context) (time.Duration, error) {
				select {
				case <-time.After(6 * time.Minute):
				case <-ctx.Done():
				}
				return 0, nil
			}},
		{name: "backing off, then paused", run: fail, runs: "0s, 20s, 1m0s, 2m20s, 5m0s", left: "paused no luck"},
		{name: "backing off no further than five minutes", every: 2 * time.Minute, maxFailures: -1, run: fail, runs: "0s, 4m0s, 9m0s, 14m0s", left: "next in 4m0s no luck"},
		{name: "panicking", maxFailures: 2, runs: "0s, 20s", left: "paused it panicked: boom",
			run: func(context.Context) (time.Duration, error) { panic("boom") }},
		{name: "hanging", maxFailures: 1, runs: "0s", left: "paused it did not finish within 10m0s"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if stuck := hang(t); tt.run == nil {
					tt.run = func(context.Context) (time.Duration, error) { stuck(); return 0, nil }
				}
				var d diary
				p := working(&d, time.Now(), tt.run)
				b := start(t, "", p)
				spec := core.TaskSpec{Name: "t", Worker: "w", Every: tt.every, NotBefore: time.Now().Add(tt.after), MaxFailures: tt.maxFailures}
				check(t, service[core.Tasks](t, p).Schedule(t.Context(), spec))
				pass(15 * time.Minute)
				d.want(t, tt.runs)
				wantText(t, b.listed("p").Tasks, tt.left)
			})
		})
	}
}

func TestTasksKeepTheirScheduleAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		p := working(&d, time.Now(), succeed)
		b := start(t, "", p)
		hourly := core.TaskSpec{Name: "t", Worker: "w", Every: time.Hour}
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), hourly))
		pass(30 * time.Minute)
		b.restart()
		pass(time.Hour)
		b.restart()
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), hourly))
		pass(time.Hour)
		d.want(t, "0s, 1h0m0s, 2h0m0s")
	})
}

func TestGatesTagsAndCancelling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		var allowed atomic.Bool
		p := working(&d, time.Now(), succeed)
		p.workers[0].ShouldRun = func(_ context.Context, task core.TaskSpec) bool { return task.Name == "once" }
		p.workers[0].CanExecute = func(context.Context, core.TaskSpec) error {
			return map[bool]error{false: errors.New("not now")}[allowed.Load()]
		}
		start(t, "", p)
		tasks, ctx := service[core.Tasks](t, p), t.Context()
		check(t, tasks.Schedule(ctx, core.TaskSpec{Name: "t", Worker: "w", Every: time.Minute, Tags: []string{"x", "y"}}))
		check(t, tasks.Schedule(ctx, core.TaskSpec{Name: "u", Worker: "w", Every: time.Minute, Tags: []string{"x"}}))
		pass(10 * time.Minute)
		wantText(t, tasks.RunNow(ctx, "t"), "cannot run now: not now")
		allowed.Store(true)
		check(t, tasks.RunNow(ctx, "t"))
		pass(10 * time.Minute)
		d.want(t, "10m0s")

		for range 2 { // the name of a finished task is free again
			check(t, tasks.Schedule(ctx, core.TaskSpec{Name: "once", Worker: "w"}))
			pass(time.Minute)
		}
		d.want(t, "20m0s, 21m0s")

		if got := must(tasks.List(ctx, "x", "y"))(t); len(got) != 1 || got[0].Name != "t" {
			t.Errorf("tagged x and y: %+v", got)
		}
		check(t, tasks.Cancel(ctx, "t"))
		wantText(t, tasks.RunNow(ctx, "t"), `has no task "t"`)
		wantText(t, tasks.Schedule(ctx, core.TaskSpec{Name: "v", Worker: "nobody"}), `no worker "nobody"`)
		wantText(t, tasks.Schedule(ctx, core.TaskSpec{Name: "v", Worker: "w", Every: 5}), "at least 1s")
	})
}

// watchedStore counts listings, and can lose its writes as a dead runtime would.
type watchedStore struct {
	store.Store
	listings atomic.Int64
	dead     atomic.Bool
}

func (s *watchedStore) All(ctx context.Context, kind string) ([]store.Record, error) {
	s.listings.Add(1)
	return s.Store.All(ctx, kind)
}

func (s *watchedStore) Put(ctx context.Context, r store.Record) error {
	if s.dead.Load() {
		return errors.New("unreachable")
	}
	return s.Store.Put(ctx, r)
}

func TestAnIdleSchedulerReadsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, s := working(&diary{}, time.Now(), succeed), &watchedStore{Store: openStore(t)}
		startWith(t, "", registry.Options{Plugins: []core.Plugin{p}, Store: s})
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w", Every: 48 * time.Hour}))
		synctest.Wait()
		s.listings.Store(0)
		if pass(47 * time.Hour); s.listings.Load() != 0 {
			t.Errorf("it listed its tasks %d times", s.listings.Load())
		}
	})
}

func TestRuntimesThatShareAStoreRunEachTurnOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		shared := openStore(t)
		for range 4 {
			p := working(&d, time.Now(), succeed)
			startWith(t, "", registry.Options{Plugins: []core.Plugin{p}, Store: shared})
			check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w", Every: time.Minute}))
		}
		pass(5 * time.Minute)
		d.want(t, "0s, 1m0s, 2m0s, 3m0s, 4m0s, 5m0s")
	})
}

func TestATaskWhoseRuntimeDied(t *testing.T) {
	for every, want := range map[time.Duration][2]string{
		0:                {"0s", "paused its run was cut off"},
		10 * time.Minute: {"0s, 11m0s", "next in 6m0s"},
	} {
		t.Run(fmt.Sprint("every ", every), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var d diary
				dying := &watchedStore{Store: openStore(t)}
				p := working(&d, time.Now(), func(context.Context) (time.Duration, error) { dying.dead.Store(true); return 0, nil })
				first := startWith(t, "", registry.Options{Plugins: []core.Plugin{p}, Store: dying})
				check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w", Every: every}))
				synctest.Wait()
				first.close()

				second := startWith(t, "", registry.Options{Plugins: []core.Plugin{p}, Store: dying.Store})
				pass(15 * time.Minute)
				d.want(t, want[0])
				wantText(t, second.listed("p").Tasks, want[1])
			})
		})
	}
}

func TestATaskStopsBeforeItsClaimLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		began, cutOff := time.Now(), &watchedStore{Store: openStore(t)}
		p := working(&d, began, func(ctx context.Context) (time.Duration, error) {
			<-ctx.Done()
			d.add("stopped at", time.Since(began))
			return 0, nil
		})
		startWith(t, "", registry.Options{Plugins: []core.Plugin{p}, Store: cutOff})
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w", Every: time.Hour}))
		pass(2 * time.Minute)
		cutOff.dead.Store(true)
		pass(time.Minute)
		d.want(t, "0s, stopped at 2m55s")
	})
}

func TestARestartIsNoFailureOfATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		p := working(&d, time.Now(), func(ctx context.Context) (time.Duration, error) { <-ctx.Done(); return 0, ctx.Err() })
		b := start(t, "", p)
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w", MaxFailures: 1}))
		pass(time.Minute)
		b.restart()
		pass(time.Minute)
		d.want(t, "0s, 1m10s")
	})
}
