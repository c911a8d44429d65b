package executor

import (
	"sync"
	"time"
)

// clock bounds a run's own time. It stands still while the run waits for a
// person or for a step that has a clock of its own.
type clock struct {
	mu      sync.Mutex
	timer   *time.Timer
	limit   time.Duration
	spent   time.Duration
	since   time.Time
	stopped int
}

func (c *clock) start(limit time.Duration, overrun func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit, c.since, c.timer = limit, time.Now(), time.AfterFunc(limit, overrun)
}

// stop halts the clock until it is resumed as often as it was stopped.
func (c *clock) stop() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped++; c.stopped == 1 {
		c.timer.Stop()
		c.spent += time.Since(c.since)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.stopped--; c.stopped == 0 {
			c.since = time.Now()
			c.timer.Reset(c.limit - c.spent)
		}
	}
}

// used is the time on a clock that has been stopped.
func (c *clock) used() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent
}
