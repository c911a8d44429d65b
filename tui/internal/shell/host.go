package shell

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	callTimeout = 10 * time.Minute // verifying a large journal is the longest call
	toastTime   = 4 * time.Second
	failureTime = 12 * time.Second
)

// mailbox carries work from any goroutine to the loop, in order. A burst of
// events is taken in one turn, and costs one frame.
type mailbox struct {
	mu    sync.Mutex
	work  []func()
	ready chan struct{}
}

func (b *mailbox) post(f func()) {
	b.mu.Lock()
	b.work = append(b.work, f)
	b.mu.Unlock()
	b.wake()
}

func (b *mailbox) wake() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

func (b *mailbox) take() (work []func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	work, b.work = b.work, nil
	return work
}

type timer struct {
	at  time.Time
	run func()
}

type toast struct {
	message string
	color   canvas.Color
	until   time.Time
}

// Go implements [page.Host].
func (m *Model) Go(work func(context.Context) func()) {
	m.calls++
	m.running.Go(func() {
		ctx, cancel := context.WithTimeout(m.ctx, callTimeout)
		defer cancel()
		done := work(ctx)
		m.mail.post(func() {
			m.calls--
			done()
		})
	})
}

// Stream implements [page.Host].
func (m *Model) Stream(work func(context.Context, func(func()))) (stop func()) {
	ctx, cancel := context.WithCancel(m.ctx)
	stopped := false // read and written on the loop only
	m.running.Go(func() {
		defer cancel()
		work(ctx, func(f func()) {
			m.mail.post(func() {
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

// After implements [page.Host].
func (m *Model) After(d time.Duration, f func()) (cancel func()) {
	t := &timer{m.opts.Now().Add(d), f}
	m.timers = append(m.timers, t)
	return func() { m.timers = slices.DeleteFunc(m.timers, func(other *timer) bool { return other == t }) }
}

func (m *Model) runTimers() {
	for now := m.opts.Now(); ; {
		i := slices.IndexFunc(m.timers, func(t *timer) bool { return !t.at.After(now) })
		if i < 0 {
			return
		}
		due := m.timers[i]
		m.timers = slices.Delete(m.timers, i, i+1)
		due.run()
	}
}

// NextWake is when the console has something to do without a key or an event.
// It is zero when the console is at rest.
func (m *Model) NextWake() time.Time {
	next := m.frame.Stale()
	for _, t := range m.timers {
		if next.IsZero() || t.at.Before(next) {
			next = t.at
		}
	}
	return next
}

func (m *Model) setAlarm() {
	if next := m.NextWake(); next.IsZero() {
		m.alarm.Stop()
	} else {
		m.alarm.Reset(next.Sub(m.opts.Now()))
	}
}

// Open implements [page.Host].
func (m *Model) Open(d widget.Dialog) {
	if form, ok := d.(*widget.Form); ok {
		form.Editor = m.edit
	}
	m.dialogs = append(m.dialogs, d)
}

// Covered implements [page.Host].
func (m *Model) Covered() bool { return len(m.dialogs) > 0 }

// Toast implements [page.Host].
func (m *Model) Toast(message string) {
	m.toast = toast{message, canvas.Foreground, m.opts.Now().Add(toastTime)}
}

// Fail implements [page.Host].
func (m *Model) Fail(err error) {
	m.toast = toast{"✗ " + err.Error(), canvas.Danger, m.opts.Now().Add(failureTime)}
}

// Emit implements [page.Host].
func (m *Model) Emit(sequence string) {
	_, _ = io.WriteString(m.opts.Terminal, sequence) // a terminal that is gone ends the program anyway
}
