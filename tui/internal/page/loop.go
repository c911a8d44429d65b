package page

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/internal/base/wait"
)

const callTimeout = 10 * time.Minute // verifying a large journal is the longest call

// Loop runs slow work on other goroutines, and brings its results back to the
// console's own, in order. A burst of results is taken in one turn, and costs one frame.
type Loop struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	calls   int

	now    func() time.Time
	timers []*Timer

	mu     sync.Mutex // guards posted, which alone is used off the loop
	posted []func()
	ready  chan struct{}
}

// NewLoop returns a loop whose work ends with ctx. It must be closed.
func NewLoop(ctx context.Context, now func() time.Time) *Loop {
	l := &Loop{now: now, ready: make(chan struct{}, 1)}
	l.ctx, l.cancel = context.WithCancel(ctx)
	return l
}

// Go runs short work off the loop, and what it returns on the loop. [Do] is its typed form.
func (l *Loop) Go(work func(context.Context) (done func())) {
	l.calls++
	l.running.Go(func() {
		ctx, cancel := context.WithTimeout(l.ctx, callTimeout)
		defer cancel()
		done := work(ctx)
		l.post(func() {
			l.calls--
			done()
		})
	})
}

// Busy reports whether work that was given to [Loop.Go] is unfinished.
func (l *Loop) Busy() bool { return l.calls > 0 }

// Stream runs long work off the loop until it ends or is stopped. What it
// hands to post runs on the loop, unless it has been stopped by then.
func (l *Loop) Stream(work func(ctx context.Context, post func(func()))) (stop func()) {
	ctx, cancel := context.WithCancel(l.ctx)
	stopped := false // read and written on the loop only
	l.running.Go(func() {
		defer cancel()
		work(ctx, func(f func()) {
			l.post(func() {
				if !stopped {
					f()
				}
			})
		})
	})
	return func() {
		stopped = true
		cancel()
	}
}

func (l *Loop) post(f func()) {
	l.mu.Lock()
	l.posted = append(l.posted, f)
	l.mu.Unlock()
	l.Wake()
}

// Wake makes [Loop.Wait] return. Any goroutine may call it.
func (l *Loop) Wake() { wait.Nudge(l.ready) }

// Wait blocks until there may be something to run. It reports false once the loop has ended.
func (l *Loop) Wait() bool {
	select {
	case <-l.ready:
		return true
	case <-l.ctx.Done():
		return false
	}
}

// RunDue runs what has been posted, and then the timers that are due.
func (l *Loop) RunDue() {
	l.runPosted()
	for now := l.now(); ; {
		t := l.nextTimer()
		if t == nil || t.at.After(now) {
			return
		}
		run := t.run
		t.Stop()
		run()
	}
}

func (l *Loop) runPosted() {
	l.mu.Lock()
	posted := l.posted
	l.posted = nil
	l.mu.Unlock()
	for _, f := range posted {
		f()
	}
}

// Close gives the calls in flight some time to finish, and then ends all work.
func (l *Loop) Close(grace time.Duration) {
	defer time.AfterFunc(grace, l.cancel).Stop()
	l.runPosted()
	for l.Busy() && l.Wait() {
		l.runPosted()
	}
	l.cancel()
	l.running.Wait()
}

// Timer is one thing that is to be done later. Its zero value is stopped.
type Timer struct {
	at  time.Time
	run func()
}

// Stop calls off what the timer was to do.
func (t *Timer) Stop() { t.run = nil }

// Stopped reports that the timer has fired, or was stopped or never set.
func (t *Timer) Stopped() bool { return t.run == nil }

// After sets a timer to run f on the loop after a time, in place of what it was to do.
func (l *Loop) After(t *Timer, d time.Duration, f func()) {
	t.at, t.run = l.now().Add(d), f
	if !slices.Contains(l.timers, t) {
		l.timers = append(l.timers, t)
	}
}

// NextDue is when the next timer fires, or zero if none is set.
func (l *Loop) NextDue() time.Time { return cmp.Or(l.nextTimer(), &Timer{}).at }

func (l *Loop) nextTimer() *Timer {
	l.timers = slices.DeleteFunc(l.timers, (*Timer).Stopped)
	if len(l.timers) == 0 {
		return nil
	}
	return slices.MinFunc(l.timers, func(a, b *Timer) int { return a.at.Compare(b.at) })
}
