package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// recheck brings j up to the phone as it is now, and returns the changes that its approval does not cover.
// waited says that time has passed since it was assessed.
func (j *job) recheck(ctx context.Context, req core.Request, waited bool) (changes []screen.Change, err error) {
	var aimer aim.Aimer
	if j.device != "" {
		aimer, err = j.aimer(ctx)
	}
	switch {
	case err != nil && j.Risk == core.Read && !waited:
		return nil, err // it costs nothing to ask again, and the agent hears why at once
	case err != nil:
		return nil, &holds.Hold{Note: err.Error()}
	}
	wasLocked := req.Note == core.NoteLocked
	if req.Deferred && wasLocked { // it is prepared when it can run, not all night
		if _, err := readyScreen(ctx, aimer, observe.StateOnly, wasLocked); err != nil {
			return nil, err
		}
	}
	if waited && j.inline == nil {
		if changes, err = j.prepareAgain(ctx, req); err != nil || len(changes) > 0 {
			return changes, err
		}
	}
	if !j.needsScreen() {
		return nil, nil
	}
	if aimer, err = j.aimer(ctx); err != nil { // its plugin may have been loaded anew, or its phone have gone
		return nil, &holds.Hold{Note: err.Error()}
	}
	if j.Input == nil {
		on, err := readyScreen(ctx, aimer, observe.StateOnly, wasLocked)
		if err == nil && j.intent.InForeground && on.App() != j.App {
			err = ledger.LookAgain("another app is now in front")
		}
		return nil, err
	}
	if !waited && aimer.Fresh(j.Action) {
		return nil, nil
	}
	on, err := readyScreen(ctx, aimer, j.Input.Needs(j.Risk), wasLocked)
	if err != nil {
		return nil, err
	}
	action, changes, err := aimer.Recheck(ctx, j.Action, on)
	j.adopt(action)
	return changes, err
}

// prepareAgain confirms that a request which waited still means what was approved.
// A deferred one takes on its new meaning, and the changes must then be approved.
func (j *job) prepareAgain(ctx context.Context, req core.Request) (changes []screen.Change, err error) {
	if j.entry, err = j.e.Plugins.Lookup(req.Capability); err != nil {
		return nil, err
	}
	approved := j.Action
	if err := j.prepare(ctx); err != nil {
		return nil, ledger.Ends(ledger.EndingOf(err).State, "%v", err)
	}
	if j.deferred {
		j.recovered = false
		now := req
		j.describe(&now)
		return differences(req, now), nil
	}
	if j.intent.Binding != req.Binding {
		return nil, ledger.Ends(core.Stale, "what it refers to has changed since it was proposed; propose it again")
	}
	declared := j.Action
	j.Action = approved
	j.Private = declared.Private
	if j.recovered {
		j.recovered, j.AlsoShown = false, declared.AlsoShown
		if err := j.restoreInput(ctx, req); err != nil {
			return nil, err
		}
	}
	if declared.Risk.Above(j.Risk) {
		j.Risk, j.Why = declared.Risk, declared.Why
	}
	return nil, nil
}

// readyScreen reads the screen of an awake, unlocked phone. It wakes a sleeping
// one, but not over and over while the request waits for it to be unlocked.
func readyScreen(ctx context.Context, aimer aim.Aimer, need observe.Need, wasLocked bool) (*observe.Screen, error) {
	ph, first := aimer.Phone, need
	if wasLocked {
		first = observe.StateOnly
	}
	on, err := ph.See(ctx, first)
	if err == nil && !on.State.Awake && !wasLocked {
		if err = ph.Link().Rig().Wake(ctx); err == nil {
			on, err = ph.See(ctx, need)
		}
	}
	if err == nil && aimer.Usable(on) && first != need {
		on, err = ph.See(ctx, need)
	}
	switch {
	case errors.Is(err, adb.ErrUnavailable), errors.Is(err, adb.ErrNoServer):
		return nil, &holds.Hold{Note: err.Error()}
	case err != nil:
		return nil, err
	case !aimer.Usable(on):
		return nil, &holds.Hold{Note: core.NoteLocked}
	}
	return on, nil
}

// differences says how a deferred request that was prepared again differs from what was approved.
func differences(approved, now core.Request) (changes []screen.Change) {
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

// restoreInput rebuilds a recovered request's input as it was judged.
func (j *job) restoreInput(ctx context.Context, req core.Request) error {
	in := j.intent.Input
	if in == nil {
		j.AppUnknown = j.intent.InForeground && j.App == ""
		return nil
	}
	snapshot, err := j.e.Store.Snapshot(ctx, req.ID)
	if err != nil && !errors.Is(err, core.NotFound) { // one that opens an app has none
		return err
	}
	aimer, err := j.aimer(ctx)
	if err != nil {
		return err
	}
	action, err := aimer.Restore(ctx, *in, req.Target, snapshot)
	if err != nil {
		return err
	}
	if in.Kind == adb.Start && action.App != req.App {
		return ledger.Ends(core.Stale, "it would now open %s; propose it again", cmp.Or(action.App, "another app"))
	}
	j.adopt(action)
	return nil
}
