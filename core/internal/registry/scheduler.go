package registry

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const (
	lease              = time.Minute
	retryDelay         = 10 * time.Second // of a task with no interval, and of the store
	maxBackOff         = 5 * time.Minute
	defaultMaxFailures = 5
	maxRuns            = 8 // of one plugin at a time
)

var (
	errGone   = errors.New("the task is gone, or another run has it")
	errPutOff = errors.New("the task should not run yet")
	errCutOff = final{errors.New("its run was cut off, so the outcome is unknown")}
)

// final is a failure after which work that was meant to happen once is not tried again.
type final struct{ error }

// scheduler runs tasks when they are due. It sleeps until the next one is, and
// claims each by compare-and-set, so runtimes that share a store never both run it.
type scheduler struct {
	plugins  *catalog
	host     Host
	log      *slog.Logger
	announce func()
	stored   kv.Bucket[task]
	wake     chan struct{}
	running  sync.WaitGroup // the loop, and each run
}

func (s *scheduler) changed() {
	wait.Nudge(s.wake)
	s.announce()
}

// edit changes a task that exists.
func (s *scheduler) edit(ctx context.Context, key string, change func(*task) error) error {
	return s.stored.Update(ctx, key, time.Time{}, func(t *task) error {
		if t.Plugin == "" {
			return errGone
		}
		return change(t)
	})
}

func (s *scheduler) run(ctx context.Context) {
	for {
		var alarm <-chan time.Time
		next, err := s.startDue(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Error("cannot start tasks", "error", err)
			alarm = time.After(retryDelay)
		} else if !next.IsZero() {
			alarm = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-alarm:
		}
	}
}

// startDue starts what is due, and returns when to look again, if ever.
func (s *scheduler) startDue(ctx context.Context) (next time.Time, err error) {
	tasks, err := s.stored.All(ctx)
	if err != nil {
		return next, err
	}
	plugins := map[string]*loaded{}
	for _, p := range s.plugins.running() {
		plugins[p.info.Name] = p
	}
	for _, t := range tasks {
		p, at := plugins[t.Plugin], t.Due
		if t.Claim != "" {
			at = t.Lease
		}
		switch {
		case p == nil || t.Paused:
		case !at.After(time.Now()):
			err = errors.Join(err, s.start(ctx, p, t))
		case next.IsZero() || at.Before(next):
			next = at
		}
	}
	return next, err
}

// start claims a task and runs it, or closes a run whose runtime has died.
func (s *scheduler) start(ctx context.Context, p *loaded, seen task) error {
	if p.runs.Load() >= maxRuns {
		return nil // the end of a run wakes the scheduler
	}
	var claimed task
	err := s.edit(ctx, seen.key(), func(t *task) error {
		switch now := time.Now(); {
		case t.Claim != "" && !t.Lease.After(now):
			t.conclude(0, errCutOff)
		case t.Claim != "" || t.Paused || t.Due.After(now):
			return errGone
		default:
			t.Claim, t.Lease = rand.Text(), now.Add(lease)
		}
		claimed = *t
		return nil
	})
	if errors.Is(err, errGone) {
		wait.Nudge(s.wake)
		return nil
	}
	if err != nil {
		return err
	}
	s.changed()
	if claimed.Claim != "" {
		p.runs.Add(1)
		s.running.Go(func() {
			defer s.changed()
			defer p.runs.Add(-1)
			if err := s.hold(p, claimed); err != nil && !errors.Is(err, errGone) {
				p.log().Error("cannot record the run of a task", "task", claimed.Name, "error", err)
			}
		})
	}
	return nil
}

// hold runs a claimed task, keeps the claim meanwhile, and records how it went.
func (s *scheduler) hold(p *loaded, claimed task) error {
	ctx, cancel := context.WithCancel(p.life)
	defer cancel()
	whileClaimed := func(ctx context.Context, change func(*task)) error {
		return s.edit(ctx, claimed.key(), func(t *task) error {
			if t.Claim != claimed.Claim {
				return errGone
			}
			change(t)
			return nil
		})
	}
	// A runtime that cannot renew its claim stops before another takes the task over.
	lapse := time.AfterFunc(time.Until(claimed.Lease)-stopLimit, cancel)
	defer lapse.Stop()
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for wait.Sleep(ctx, lease/3) == nil {
			until := time.Now().Add(lease)
			if err := whileClaimed(ctx, func(t *task) { t.Lease = until }); err == nil {
				lapse.Reset(time.Until(until) - stopLimit)
			} else if errors.Is(err, errGone) {
				cancel()
			}
		}
	})
	next, failure := s.work(ctx, p, claimed)
	cancel()
	renewing.Wait()

	ctx = context.WithoutCancel(ctx)
	var finished bool
	err := whileClaimed(ctx, func(t *task) {
		if t.Edition == claimed.Edition {
			finished = t.conclude(next, failure)
		} else { // it was scheduled anew meanwhile
			t.Claim, t.Lease, finished = "", time.Time{}, false
		}
	})
	if err == nil && finished {
		return s.remove(ctx, claimed)
	}
	return err
}

// remove deletes a finished task, unless it has been scheduled anew. The store
// has no conditional delete, so the record is made to expire.
func (s *scheduler) remove(ctx context.Context, finished task) error {
	return s.stored.Update(ctx, finished.key(), time.Unix(1, 0), func(t *task) error {
		if !t.Paused || t.Edition != finished.Edition {
			return errGone
		}
		return nil
	})
}

// conclude ends a run and sets the next. It reports whether there is none to come.
func (t *task) conclude(next time.Duration, failure error) (finished bool) {
	t.Claim, t.Lease, t.Forced = "", time.Time{}, false
	if failure == nil && next > 0 {
		t.Pace = max(next, minInterval)
	}
	interval := cmp.Or(t.Pace, t.Every)
	delay := cmp.Or(interval, retryDelay)
	switch {
	case failure == nil:
		t.Failures, t.Error = 0, ""
		finished = interval == 0
		t.Paused = finished
	case errors.Is(failure, errPutOff):
	default:
		t.Failures++
		t.Error = failure.Error()
		most := cmp.Or(t.MaxFailures, defaultMaxFailures)
		t.Paused = most > 0 && t.Failures >= most || interval == 0 && errors.As(failure, new(final))
		delay = max(delay, min(min(delay, maxBackOff)<<min(t.Failures, 10), maxBackOff))
	}
	t.Due = time.Now().Add(delay)
	return finished
}
