package request

import (
	"context"
	"errors"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
)

// CanRetry reports whether a request can be proposed again.
func CanRetry(r *core.Request) bool { return r.State == core.Expired && r.Parent == "" }

// Follows reports whether later has retried or undone r, or is about to.
func Follows(later, r *core.Request) bool {
	return (later.RetryOf == r.ID || later.UndoOf == r.ID) && (!later.State.Settled() || later.State == core.Succeeded)
}

// FollowUps are the commands for a past request, whose screens phone shows. Only
// those that apply to it are hinted, and open says that none has been used on it.
func FollowUps(env *page.Env, r *core.Request, phone *Phone, open bool) []page.Command {
	flip := phone.other()
	return []page.Command{{
		Action: keys.Retry, Hint: open && CanRetry(r), Run: func() { retry(env, r) },
		Disabled: page.When(r.State != core.Expired, "it has not expired"),
	}, {
		Action: keys.UndoRequest, Hint: open && r.Undo() != nil, Run: func() { undo(env, r) },
		Disabled: page.When(r.Undo() == nil, "this request left no way back"),
	}, {
		Action: keys.FlipScreen, Hint: flip != "", Label: flip, Run: phone.flip,
		Disabled: page.When(flip == "", "it has no other screen"),
	}}
}

// retry proposes an expired request again. The new one is decided in the Queue, beside its screen.
func retry(env *page.Env, r *core.Request) {
	page.Try(env, func(ctx context.Context) (core.Request, error) { return env.Operator.Retry(ctx, r.ID) }, func(again core.Request) {
		if again.State.Settled() {
			env.Fail(errors.New("it cannot run now: " + again.Error))
			return
		}
		env.Toast("Proposed again. It waits in the Queue (" + env.Keys.Key(keys.ShowQueue) + ").")
	})
}

// undo proposes the call that takes a request back, and asks the operator to confirm it.
func undo(env *page.Env, r *core.Request) {
	propose(env, "", func(ctx context.Context) (core.Request, error) { return env.Operator.Undo(ctx, r.ID) }, func(back core.Request, err error) {
		switch {
		case back.State == core.Cancelled:
		case back.State.Settled() && err != nil:
			env.Fail(errors.New("not undone: " + back.Error))
		case err != nil:
			env.Fail(err)
		default:
			env.Toast("✓ Undone: " + r.Summary)
		}
	})
}
