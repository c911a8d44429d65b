// Package privacy says when a request would tell its agent what that may not read unasked:
// what a lock screen protects, or what a rule guards. In doubt, it would.
package privacy

import (
	"context"
	"errors"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
)

// Reader is one caller's use of a capability, on one phone.
type Reader struct {
	rules.Subject
	Rules  *rules.Rules
	Phones *observe.Phones
}

// PastLock reports whether a read would reach past the phone's lock screen.
func (r Reader) PastLock(ctx context.Context) bool {
	if r.Device == "" || r.Caller.IsOperator() {
		return false
	}
	ph, err := r.Phones.Find(ctx, r.Device)
	if err != nil {
		return true
	}
	state, err := ph.Device().State(ctx)
	return err != nil || state.Locked
}

// LockedOut reports whether the lock keeps the agent from what an action has read of private data.
func (r Reader) LockedOut(ctx context.Context, a aim.Action) bool {
	if !a.Private && !r.PastLock(ctx) {
		return false
	}
	a.Private, a.Strays = true, true
	return !r.allowed(ctx, r.Subject, a)
}

// Refusal stands for one that might list contacts or files to an agent that is locked out.
func (r Reader) Refusal() error {
	return core.Errorf(core.Forbidden, "%s cannot be done with those parameters, and the reason is private while the phone is locked; "+
		"give an exact name, number or path, or ask the person to unlock it", r.Entry.Name)
}

// Guarded reports whether a rule keeps the agent from freely reading an app, with whatever tool.
func (r Reader) Guarded(ctx context.Context, app string) bool {
	anyTool := rules.Subject{Caller: r.Caller, Entry: &registry.Entry{}, Device: r.Device}
	return !r.allowed(ctx, anyTool, aim.Action{Risk: core.Read, App: app})
}

// WithholdMatches keeps the error of a selector that fits many elements from listing those of a guarded app.
func (r Reader) WithholdMatches(ctx context.Context, err error) error {
	if several, ok := errors.AsType[*screen.AmbiguousError](err); ok && r.Guarded(ctx, several.Candidates[0].Package) {
		return core.Errorf(core.Invalid, "the selector matches several elements, and a rule keeps this app from being read unasked; look first, or add a key")
	}
	return err
}

func (r Reader) allowed(ctx context.Context, s rules.Subject, a aim.Action) bool {
	ruling, err := r.Rules.Consult(ctx, s, a)
	return err == nil && ruling.Effect == core.Allow
}
