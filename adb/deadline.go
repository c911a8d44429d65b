package adb

import (
	"context"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/internal/base/wait"
)

func timedOut(after time.Duration) error {
	return fmt.Errorf("no answer within %v: %w", after, context.DeadlineExceeded)
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, timedOut(limit))
}

// withDefaultTimeout leaves the limit to a caller who has set one.
func withDefaultTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if _, set := ctx.Deadline(); set {
		return context.WithCancel(ctx)
	}
	return withTimeout(ctx, limit)
}

// watchdog is the deadline of a stream with no natural length. It ends the
// context after callTimeout without progress.
type watchdog struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func withWatchdog(ctx context.Context) (context.Context, watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, watchdog{time.AfterFunc(callTimeout, func() { cancel(timedOut(callTimeout)) }), cancel}
}

func (w watchdog) feed() { w.timer.Reset(callTimeout) }

// rest allows silence from here on.
func (w watchdog) rest() { w.timer.Stop() }

func (w watchdog) close() {
	w.rest()
	w.cancel(nil)
}

// await polls until done reports true or fails, or limit has passed.
func await(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for {
		if ok, err := done(); ok || err != nil || time.Now().After(deadline) {
			return ok, err
		}
		if err := wait.Sleep(ctx, 100*time.Millisecond); err != nil {
			return false, err
		}
	}
}
