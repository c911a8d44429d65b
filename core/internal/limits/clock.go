package limits

import (
	"sync"
	"time"
)

// Clock bounds a run's own time. It stands still while the run waits for a
// person or for a step that has a clock of its own.
type Clock struct {
	mu      sync.Mutex
	timer   *time.Timer
	limit   time.Duration
	spent   time.Duration
	since   time.Time
	stopped int
}

// Start calls overrun once limit has been used up.
func (c *Clock) Start(limit time.Duration, overrun func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit, c.since, c.timer = limit, time.Now(), time.AfterFunc(limit, overrun)
}

// Stop halts the clock until it is resumed as often as it was stopped.
func (c *Clock) Stop() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped++
	if c.stopped == 1 {
		c.timer.Stop()
		c.spent += time.Since(c.since)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stopped--
		if c.stopped == 0 {
			c.since = time.Now()
			c.timer.Reset(c.limit - c.spent)
		}
	}
}

// Used is the time on a clock that has been stopped.
func (c *Clock) Used() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent
}
