package gate

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
)

// JumpClock does to the open requests what a wall clock set forward does: their time passes, and no timer is set anew.
func (r *Runtime) JumpClock(d time.Duration) {
	for _, req := range r.ledger.Open(func(core.Request) bool { return true }) {
		r.ledger.Insist(context.Background(), req.ID, ledger.Update{Apply: func(req *core.Request) error {
			req.CreatedAt, req.ExpiresAt = req.CreatedAt.Add(-d), req.ExpiresAt.Add(-d)
			return nil
		}})
	}
}
