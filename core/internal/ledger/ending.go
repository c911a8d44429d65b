package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
)

// Ending is how a request that did not succeed ends, as an error.
type Ending struct {
	State core.State
	Cause string
	// Decision is set when a rule is the cause.
	Decision *core.Decision
	// Revise is set when the cause is a step that a person wants revised.
	Revise string
}

// Ends returns an ending in that state.
func Ends(state core.State, format string, args ...any) *Ending {
	return &Ending{State: state, Cause: fmt.Sprintf(format, args...)}
}

// LookAgain ends a request whose screen has moved on.
func LookAgain(format string, args ...any) error {
	return Ends(core.Stale, format+"; look again", args...)
}

func (e *Ending) Error() string { return e.Cause }

// Is lets a plugin tell a stale or an unknown step from other errors.
func (e *Ending) Is(target error) bool {
	return target == core.ErrStale && e.State == core.Stale || target == core.ErrUnknown && e.State == core.Unknown
}

// IsEnding reports whether err is an outcome for the journal, rather than a refusal or a fault.
func IsEnding(err error) bool {
	_, is := errors.AsType[*Ending](err)
	return is
}

// EndingOf returns the ending that err names, or a failure.
func EndingOf(err error) *Ending {
	if e, ok := errors.AsType[*Ending](err); ok {
		return &Ending{State: e.State, Cause: err.Error(), Decision: e.Decision, Revise: e.Revise}
	}
	if errors.Is(err, core.ErrStale) {
		return Ends(core.Stale, "%v", err)
	}
	return Ends(core.Failed, "%v", err)
}

// maxCause is in characters. A plugin words its own errors, and every list of requests carries them.
const maxCause = 16_000

// Apply writes the ending into a request.
func (e *Ending) Apply(req *core.Request) {
	req.State, req.Error = e.State, fmt.Sprintf("%.*s", maxCause, e.Cause)
	if len(req.Error) < len(e.Cause) {
		req.Error += " (cut short)"
	}
	req.Revise = e.Revise
	if e.Decision != nil {
		req.Decision = e.Decision
	}
}

// BeforeRunning ends a request only if it has not begun to run.
func (e *Ending) BeforeRunning(req *core.Request) error {
	switch {
	case !e.State.Settled():
		return fmt.Errorf("%s is no way for a request to end", e.State)
	case req.State != core.Pending && req.State != core.Approved:
		return AlreadyDone(*req)
	}
	e.Apply(req)
	return nil
}

// Expiry is how a request ends whose time is up.
func Expiry(req core.Request) *Ending {
	life := req.ExpiresAt.Sub(req.CreatedAt).Round(time.Second)
	switch {
	case req.State == core.Pending:
		return Ends(core.Expired, "nobody decided it within %s", life)
	case req.Note != "":
		return Ends(core.Expired, "it was approved, but could not run within %s (%s)", life, req.Note)
	}
	return Ends(core.Expired, "it was approved, but could not run within %s", life)
}

// Interrupt ends a request whose runtime has stopped, unless it can wait for the
// next. One that was running is unknown, and is never run again.
func Interrupt(req *core.Request, runtime string) (ended bool) {
	switch {
	case req.State == core.Running:
		Ends(core.Unknown, "%s stopped while it was running; check the phone before trying again", runtime).Apply(req)
		req.Ran = req.Risk != core.Read
	case req.Parent != "":
		Ends(core.Cancelled, "%s stopped while the request that it was a step of was running", runtime).Apply(req)
	case !time.Now().Before(req.ExpiresAt):
		Expiry(*req).Apply(req)
	}
	return req.State.Settled()
}

// AlreadyDone tells the loser of a race who won it.
func AlreadyDone(req core.Request) error {
	if d := req.Decision; d != nil && d.Kind == core.ByOperator {
		verb := "denied"
		if d.Approved {
			verb = "approved"
		}
		return core.Errorf(core.Conflict, "request %s was already %s by %s (its state is %s)", req.ID, verb, d.By, req.State)
	}
	return core.Errorf(core.Conflict, "request %s is no longer waiting (its state is %s)", req.ID, req.State)
}

// Refusal gives a code to an error that kept a request from being made, and keeps its whole message.
func Refusal(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	code := core.Invalid
	if e, ok := errors.AsType[*core.Error](err); ok {
		code = e.Code
	} else if EndingOf(err).State == core.Denied {
		code = core.Forbidden
	} else if errors.Is(err, adb.ErrUnavailable) || errors.Is(err, adb.ErrNoServer) {
		code = core.Unavailable
	}
	return &core.Error{Code: code, Message: err.Error()}
}

// End ends a request that has not begun to run. It and [Ledger.Orphan] are all that
// may be done to a request from outside the executor, and neither lets anything run.
func (l *Ledger) End(ctx context.Context, id, by string, e *Ending) (core.Request, error) {
	return l.Change(ctx, id, Update{Actor: by, Apply: e.BeforeRunning})
}

// Orphan is [Interrupt] for a request of a runtime that has gone, if it is still as seen.
// One that is approved and can wait is told why it does. It gives [ErrMoved] if nothing changes.
func (l *Ledger) Orphan(ctx context.Context, seen core.Request, note string) (core.Request, error) {
	return l.Change(ctx, seen.ID, Update{Apply: func(req *core.Request) error {
		switch {
		case req.Version != seen.Version:
			return ErrMoved
		case Interrupt(req, "its runtime"):
		case req.State == core.Approved && req.Note != note:
			req.Note = note
		default:
			return ErrMoved
		}
		return nil
	}})
}
