package api

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/operation"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	// retryLimit is how long a call that was cut off keeps trying.
	retryLimit = 30 * time.Second
	// restartGrace lets whoever stopped a runtime start the next one.
	restartGrace = 3 * time.Second

	shortestPause = 20 * time.Millisecond
	longestPause  = 500 * time.Millisecond
)

// outage paces the attempts to reach a runtime again. The zero value is none.
type outage struct {
	since time.Time
	// stopped means that the runtime was ended on purpose.
	stopped bool
}

func (o *outage) pause(ctx context.Context, cause error) error {
	if o.since.IsZero() {
		o.since = time.Now()
	}
	o.stopped = o.stopped || errors.Is(cause, errStopping)
	return wait.Sleep(ctx, min(max(o.length(), shortestPause), longestPause))
}

func (o *outage) length() time.Duration {
	if o.since.IsZero() {
		return 0
	}
	return time.Since(o.since)
}

// keepFollowing follows a stream until ctx ends, across restarts of the runtime. It
// restarts one that died, but leaves one that was stopped to the next call:
// otherwise no runtime could be stopped while a client is attached. It gives up
// if the runtime refuses, or was never there. lost hears of each outage once.
func (c *client) keepFollowing(ctx context.Context, follow func(carry operation.Carrier, heard func()) error, lost func(error)) error {
	var down outage
	for reached := false; ; {
		err := follow(c.carrier(!down.stopped), func() { reached, down = true, outage{} })
		cutOff, _ := errors.AsType[*lostError](err)
		reached = reached || cutOff != nil && cutOff.sent
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			err = core.Errorf(core.Unavailable, "the runtime ended the stream")
		}
		if !reached || !transient(err) {
			return err
		}
		if down.since.IsZero() {
			lost(err)
		}
		if err := down.pause(ctx, err); err != nil {
			return err
		}
	}
}

// transient reports whether trying again could help.
func transient(err error) bool {
	return errors.Is(err, core.Unavailable) || errors.Is(err, core.Limited) || errors.Is(err, internal)
}
