package gate

import (
	"time"

	"github.com/tapgate/tapgate/core"
)

// JumpClock does to the open requests what a wall clock set forward does: their time passes, and no timer knows.
func (r *Runtime) JumpClock(d time.Duration) {
	for _, req := range r.queue.matching(func(core.Request) bool { return true }) {
		t := r.queue.ticket(req.ID)
		t.mu.Lock()
		t.req.CreatedAt, t.req.ExpiresAt = t.req.CreatedAt.Add(-d), t.req.ExpiresAt.Add(-d)
		t.mu.Unlock()
	}
}
