package executor

import (
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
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

// lifetime is how long a new request may wait.
func (j *job) lifetime() time.Duration {
	if j.deferred {
		return j.e.Config().Approval.DetachedTimeout
	}
	return j.e.Config().Approval.Timeout
}

// retryEvery spares a phone that stays locked all night.
func retryEvery(req core.Request) time.Duration {
	if !req.Deferred {
		return ledger.RetryEvery
	}
	return min(max(ledger.RetryEvery, time.Since(req.UpdatedAt)/60), slowestRetry)
}

// differences says how a deferred job that was prepared again differs from what was approved.
func (j *job) differences(approved core.Request) (changes []screen.Change) {
	now := approved
	j.describe(&now)
	differs := func(before, after string) {
		switch {
		case before == after:
		case before == "":
			changes = append(changes, screen.Change{Kind: screen.Added, After: after})
		case after == "":
			changes = append(changes, screen.Change{Kind: screen.Removed, Before: before})
		default:
			changes = append(changes, screen.Change{Kind: screen.Changed, Before: before, After: after})
		}
	}
	// A restart masks more of the same words, so masked ones are compared by their binding if they have one.
	if !secrets.IsMasked(approved.Params) || now.Binding == "" || now.Binding != approved.Binding {
		differs(approved.Summary, now.Summary)
		differs(strings.Join(approved.Details, "; "), strings.Join(now.Details, "; "))
	}
	differs(approved.App, now.App)
	for _, warning := range now.Warnings {
		if !slices.Contains(approved.Warnings, warning) {
			differs("", warning)
		}
	}
	if len(changes) == 0 && (approved.Binding != now.Binding || approved.To != now.To) {
		differs("", "What it refers to has changed, though it reads the same.")
	}
	return changes
}
