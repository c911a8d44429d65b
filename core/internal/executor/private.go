package executor

import (
	"context"
	"errors"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
)

// pastLock reports whether a job would reach past a phone's lock screen. In doubt, it would.
func (j *job) pastLock(ctx context.Context) bool {
	if j.device == "" || j.caller.IsOperator() {
		return false
	}
	ph, err := j.e.Phones.Find(ctx, j.device)
	if err != nil {
		return true
	}
	state, err := ph.Device().State(ctx)
	return err != nil || state.Locked
}

// readsPastLock reports whether a private read that the run's request did not declare needs a ruling of its own.
func (x *run) readsPastLock(ctx context.Context) bool {
	switch j := x.job; {
	case x.approval.preparing:
		x.readPrivate.Store(true)
		return false // its request is ruled on, and its wording withheld
	case j.intent.Private, j.Risk == core.Commit, j.needsScreen(), x.approval.byPerson:
		return false // it has been ruled on
	case j.entry.IsWorker() && j.caller.Channel == core.Task:
		return false // its result reaches no agent
	default:
		return j.pastLock(ctx)
	}
}

// lockedOut reports whether the lock keeps a job's agent from reading private data unasked.
func (j *job) lockedOut(ctx context.Context) bool {
	if !j.Private && !j.pastLock(ctx) {
		return false
	}
	reading := j.Action
	reading.Private, reading.Strays = true, true
	ruling, err := j.consult(ctx, reading)
	return err != nil || ruling.Effect != core.Allow
}

// privateRefusal stands for a refusal that might list contacts or files.
func privateRefusal(j *job) error {
	return core.Errorf(core.Forbidden, "%s cannot be done with those parameters, and the reason is private while the phone is locked; "+
		"give an exact name, number or path, or ask the person to unlock it", j.entry.Name)
}

// guarded reports whether a rule keeps a job's agent from freely reading an app, with whatever tool.
func (j *job) guarded(app string) bool {
	anyTool := rules.Subject{Caller: j.caller, Entry: &registry.Entry{}, Device: j.device}
	ruling, err := j.e.Rules.Consult(j.e.Life, anyTool, aim.Action{Risk: core.Read, App: app})
	return err != nil || ruling.Effect != core.Allow
}

// quotesPrivate is a job's [core.Request.Private].
func (j *job) quotesPrivate() bool {
	return j.readPastLock || j.Input.Sends() && j.Input.DependsOnScreen() && j.guarded(j.App)
}

// withholdMatches keeps a selector that fits many elements from listing those of a guarded app.
func (j *job) withholdMatches(err error) error {
	if several, ok := errors.AsType[*screen.AmbiguousError](err); ok && j.guarded(several.Candidates[0].Package) {
		return core.Errorf(core.Invalid, "the selector matches several elements, and a rule keeps this app from being read unasked; look first, or add a key")
	}
	return err
}
