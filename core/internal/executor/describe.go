package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

const (
	spoiledWarning = "Another input has reached the phone since this was aimed, so the screen may have changed. If it has, this will not run as shown."
	stuckWarning   = "Stuck: the same action was proposed several times running, and the screen has not changed. Look again, try another way, or ask the person."
	stuckAfter     = 3

	// An unknown outcome is remembered for a day against the same request, and
	// for a quarter of an hour against any other commit in its app.
	doubtSameRequest = 24 * time.Hour
	doubtSameApp     = 15 * time.Minute
	doubtLookBack    = 50
)

// describe writes what the operator reads.
func (j *job) describe(req *core.Request) {
	hidden := slices.Concat(j.hidden, j.e.Vault.NotIn(j.params))
	req.Risk, req.App, req.Binding, req.Private = j.Risk, j.App, j.intent.Binding, j.quotesPrivate()
	j.e.Vault.Describe(req, wording(j, req), hidden)
	req.Why, req.Warnings = hidden.ScrubMessage(j.Why), hidden.ScrubAll(j.intent.Warnings)
	req.To, req.Context = hidden.Scrub(cmp.Or(j.intent.To, j.Input.Chat())), hidden.ScrubFacts(j.intent.Context)
	req.Resolved = hidden.UnlessHidden(j.intent.Resolved)
	if j.duplicate != "" {
		req.Warnings = append(req.Warnings, j.duplicate)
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
	req.State, req.Decision, req.Roles = core.Pending, nil, ruling.Roles
	if req.AskedBy = ""; ruling.Rule > 0 {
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

// evidence is the screen to save with a request, if it is about the screen. One
// that asks a person gets a picture, if the phone gives one.
func (j *job) evidence(ctx context.Context, state core.State) *core.Snapshot {
	var on *observe.Screen
	switch {
	case j.Input != nil && !j.Input.Opens():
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

// stuck reports whether an agent keeps proposing one input on one screen.
func (j *job) stuck() bool {
	return j.parent == nil && j.Input != nil && !j.caller.IsOperator() &&
		j.e.Phones.Known(j.device).Repeats(j.caller, j.entry.Name+string(j.params), j.Input.On) >= stuckAfter
}

// warnIfSpoiled tells the person of a waiting input whose screen is no longer known to be as shown.
func (r *request) warnIfSpoiled(ctx context.Context) {
	j, seen := r.job.Load(), r.current()
	unwarned := func(req core.Request) bool {
		return req.State == core.Pending && req.Revision == seen.Revision && !slices.Contains(req.Warnings, spoiledWarning)
	}
	spoiled := j.recovered && seen.Target != nil ||
		j.Input != nil && j.Input.DependsOnScreen() && !r.e.Phones.Known(j.device).Current(j.Input.On)
	if !spoiled || !unwarned(seen) {
		return
	}
	_ = r.change(ctx, func(req *core.Request) error { // the recheck holds whether or not this is written
		if !unwarned(*req) {
			return ledger.ErrMoved
		}
		req.Warnings = append(slices.Clip(req.Warnings), spoiledWarning)
		return nil
	})
}

// suspectDuplicate notes whether a commit may do again what an earlier one with an unknown outcome did.
func (j *job) suspectDuplicate(ctx context.Context) error {
	if j.Risk != core.Commit {
		return nil
	}
	var req core.Request
	j.describe(&req)
	same := func(earlier core.Request) bool {
		// Typed text that the earlier one shows is as yet masked in this one.
		return earlier.Capability == j.entry.Name && j.hidden.Scrub(earlier.Summary) == req.Summary && slices.Equal(j.hidden.ScrubAll(earlier.Details), req.Details)
	}
	doubtful, err := j.e.Store.List(ctx, core.Query{States: []core.State{core.Unknown}, Device: j.device, Limit: doubtLookBack})
	for _, earlier := range doubtful {
		age := time.Since(earlier.UpdatedAt).Round(time.Second)
		switch {
		case earlier.Risk != core.Commit:
		case same(earlier) && age < doubtSameRequest:
			done, err := j.e.Store.List(ctx, core.Query{States: []core.State{core.Succeeded}, Device: j.device, Capability: j.entry.Name, Limit: doubtLookBack})
			if err != nil || slices.ContainsFunc(done, func(d core.Request) bool { return same(d) && d.CreatedAt.After(earlier.CreatedAt) }) {
				return err // a person has been warned of that one, and went ahead
			}
			j.duplicate = fmt.Sprintf("This may be a duplicate: the same request (%s) was cut off %s ago, and may have gone through. Check the phone first.", earlier.ID, age)
			j.repeatsUnknown = true
			return nil
		case j.duplicate == "" && j.App != "" && earlier.App == j.App && age < doubtSameApp:
			j.duplicate = fmt.Sprintf("This may be a duplicate: request %s in this app (%s) was cut off %s ago, and may have gone through.", earlier.ID, earlier.Summary, age)
		}
	}
	return err
}
