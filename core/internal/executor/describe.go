package executor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/snapshots"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// describe writes what the operator reads.
func (j *job) describe(req *core.Request) {
	hidden := slices.Concat(j.hidden, j.e.Vault.NotIn(j.params))
	quotesScreen := j.Input.Sends() && j.Input.DependsOnScreen()
	req.Risk, req.App, req.Binding = j.Risk, j.App, j.intent.Binding
	req.Private = j.readPastLock || quotesScreen && j.reader().Guarded(j.e.Running, j.App)
	j.e.Vault.Describe(req, wording(j, req), hidden)
	req.Why, req.Warnings = hidden.ScrubMessage(j.Why), hidden.ScrubAll(j.intent.Warnings)
	req.To, req.Context = hidden.Scrub(cmp.Or(j.intent.To, j.Input.Chat())), hidden.ScrubFacts(j.intent.Context)
	req.Resolved = hidden.UnlessHidden(j.intent.Resolved)
	if j.duplicate.Warning != "" {
		req.Warnings = append(req.Warnings, j.duplicate.Warning)
	}
	req.Target, req.Unrecognised = nil, unrecognised(j)
	if j.Input != nil {
		req.Target = j.Input.Target()
		req.Warnings = append(req.Warnings, j.Input.Warnings()...)
	}
	if printable.Disguised(req.Reason) || slices.ContainsFunc(secrets.StringsIn(j.params), printable.Disguised) {
		req.Warnings = append(req.Warnings, "It holds control or invisible characters, shown here as escapes.")
	}
}

// wording is what a job's request says, with nothing masked.
func wording(j *job, req *core.Request) secrets.Wording {
	return secrets.Wording{Params: j.params, Summary: j.Summary, Reason: cmp.Or(j.reason, req.Reason), Details: j.intent.Details}
}

// unrecognised returns a job's control if nothing else makes the job a commit,
// and if remembering it would keep nothing that must stay hidden.
func unrecognised(j *job) *core.ControlKey {
	if j.Input == nil || j.AppUnknown || j.inline == nil && j.declared().Risk == core.Commit {
		return nil
	}
	control := j.Input.Unrecognised()
	if calibrate.CheckControl(control) != nil || j.hidden.Scrub(control.Label) != control.Label {
		return nil
	}
	return &control
}

// markPending makes a request wait for a person, and says why.
func markPending(req *core.Request, ruling core.Ruling) {
	req.State, req.Decision, req.Roles, req.AskedBy = core.Pending, nil, ruling.Roles, ""
	if ruling.Rule > 0 {
		req.AskedBy = ruling.By
	}
	because := ruling.By
	if ruling.Kind == core.ByRule {
		because, req.Unrecognised = cmp.Or(ruling.Reason, ruling.By), nil
	}
	switch {
	case req.Risk != core.Commit || req.Why == "":
		req.Why = because
	case ruling.Kind == core.ByRule:
		req.Why += "; " + because
	}
}

// snapshot is the screen to save with a request, if it is about the screen. One
// that asks a person gets a picture, if the phone gives one.
func (j *job) snapshot(ctx context.Context, state core.State) *core.Snapshot {
	var on *observe.Screen
	switch {
	case j.Input != nil && !j.Input.OpensApp():
		on = j.Input.On
	case !j.intent.InForeground:
		return nil
	}
	if state == core.Pending && j.needsScreen() {
		if aimer, err := j.aimer(ctx); err == nil {
			on = aimer.Illustrate(ctx, on)
		}
	}
	if on == nil || state == core.Denied {
		return nil
	}
	return on.Snapshot()
}

func (j *job) keeper(id string, hidden secrets.Values) snapshots.Keeper {
	mayRead := aim.Aimer{Denied: j.denied}.MayRead
	return snapshots.Keeper{Store: j.e.Store, Phones: j.e.Phones, Request: id, Device: j.device, Hidden: hidden, MayRead: mayRead}
}

// failedOn is the screen to save with an input that ended before it ran, if one was read since then.
func (j *job) failedOn(id string, state core.State, since time.Time) *core.Snapshot {
	in := j.Input
	if in == nil && j.intent.Input != nil { // it could not even be aimed
		in = &aim.Input{Input: j.intent.Input.Input}
	}
	if in == nil || !in.DependsOnScreen() {
		return nil
	}
	return j.keeper(id, j.hidden).BeforeRun(j.e.Accepting, state, since)
}
