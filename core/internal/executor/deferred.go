package executor

import (
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
)

// slowestRetry is how often a deferred request asks whether its phone is back, once it has waited a while.
const slowestRetry = 5 * time.Second

// checkDeferrable refuses to defer what only makes sense on the phone as it is now.
func (j *job) checkDeferrable() error {
	if j.deferred && (j.entry.Generic || j.intent.Input != nil || j.intent.InForeground) {
		return core.Errorf(core.Invalid, "%s cannot be detached: it acts on the phone as it is now, and the screen will have moved on "+
			"by the time that it runs. Propose it without detach, or use an app's own action, such as messages.send", j.entry.Name)
	}
	return nil
}

// retryEvery spares a phone that stays locked all night.
func retryEvery(req core.Request) time.Duration {
	if !req.Deferred {
		return ledger.RetryEvery
	}
	return min(max(ledger.RetryEvery, time.Since(req.UpdatedAt)/60), slowestRetry)
}
