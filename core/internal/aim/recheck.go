package aim

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Needs says how much of the screen its recheck reads. Only a new tree will do for a commit.
func (in *Input) Needs(of core.Risk) observe.Need {
	switch {
	case in.blind() && of == core.Commit:
		return observe.Picture
	case in.On.Tree == nil, in.Sends() && !risk.NeedsTree(in.Input):
		return observe.StateOnly
	case of == core.Commit:
		return observe.NewTree
	}
	return observe.AnyTree
}

// Fresh reports that an action's screen was read so lately, and so well, that a recheck would add nothing.
func (a Aimer) Fresh(action Action) bool {
	on := action.Input.On
	return a.Phone.Recent(on) && a.Usable(on) && (!on.ByPixels || action.Input.Needs(action.Risk) != observe.NewTree)
}

// Recheck holds an action's input against a later reading of the screen. It
// returns the action as it now stands and, for a commit, the changes that its
// approval does not cover. Another app, geometry or target makes it stale.
func (a Aimer) Recheck(ctx context.Context, was Action, now *observe.Screen) (is Action, changes []screen.Change, err error) {
	old, needs := was.Input, was.Input.Needs(was.Risk)
	if old.DependsOnScreen() {
		if err := observe.Moved(old.On, now); err != nil {
			return was, nil, err
		}
		if err := a.Phone.ChangedByOthers(a.Caller, old.On.View(), now); err != nil && old.Sends() {
			return was, nil, err
		}
	}
	is = was
	is.Input = new(*old)
	is.Input.On = now
	switch {
	case old.blind():
		is, changes, err = a.recheckPixels(ctx, old, is)
	case needs != observe.StateOnly && now.Tree == nil:
		err = ledger.LookAgain("the screen can no longer be read (%v)", now.TreeErr)
	default:
		is, changes, err = a.recheckTree(ctx, was, is)
	}
	if err != nil {
		return was, nil, err
	}
	is.Input.seenChanging = slices.Concat(old.seenChanging, changes)
	return is, changes, nil
}

func (a Aimer) recheckTree(ctx context.Context, was, is Action) (_ Action, _ []screen.Change, err error) {
	old, now := was.Input, is.Input.On
	if old.Sends() {
		if is, err = a.reaim(ctx, old, is.Input); err != nil {
			return is, nil, err
		}
	}
	switch {
	case old.Needs(was.Risk) == observe.StateOnly:
		return is, nil, nil
	case was.Risk != core.Commit && is.Risk != core.Commit:
		return is, nil, anotherChat(old.On, now)
	}
	elapsed := now.At.Sub(old.On.At)
	changes := observe.Changes(old.On.Tree, now.Tree, elapsed, was.App)
	if a.Phone.Current(old.On) && Excused(changes, old.seenChanging, now.Tree, elapsed) { // never what another input changed
		return is, nil, nil
	}
	return is, changes, nil
}

// reaim judges in on its new screen, and insists that it hits what old did.
func (a Aimer) reaim(ctx context.Context, old, in *Input) (Action, error) {
	if !risk.NeedsTree(old.Input) {
		return a.Assess(ctx, in)
	}
	var same *screen.Node
	if target := old.verdict.Target; target != nil {
		var err error
		if same, err = in.On.Tree.Refind(target, in.On.At.Sub(old.On.At)); err != nil {
			return Action{}, ledger.LookAgain("the target%s is gone or has changed", labelled(" ", old.verdict.Label))
		}
		if old.follows { // keep the same spot within it
			in.At.X += same.Bounds.Center().X - target.Bounds.Center().X
			in.At.Y += same.Bounds.Center().Y - target.Bounds.Center().Y
		}
	}
	is, err := a.Assess(ctx, in)
	if err == nil && (in.verdict.Target != same || in.hitsKeyboard() != old.hitsKeyboard() || in.onScreen() != nil) {
		return is, ledger.LookAgain("something else is now where the target%s was", labelled(" ", old.verdict.Label))
	}
	return is, err
}

// unconfirmed is shown for a screen that neither a tree nor its pixels can vouch for.
var unconfirmed = screen.Change{Kind: screen.Added, After: "The picture is moving or hidden, so tapgate cannot confirm that this is still the same screen. Look at the phone."}

// recheckPixels rechecks an input that had no tree: by its picture, or else by a tree if there now is one.
func (a Aimer) recheckPixels(ctx context.Context, old *Input, is Action) (_ Action, _ []screen.Change, err error) {
	in, first := is.Input, is.Input.On
	if !old.On.Stored() && !a.Phone.Current(old.On) {
		return is, nil, ledger.LookAgain("another input has reached the phone since, and the target cannot be checked")
	}
	changed := observe.Differing(old.On, first, screen.Rect{})
	if is.Risk != core.Commit || changed.Empty() {
		return is, nil, nil
	}
	in.On, err = a.Phone.See(ctx, observe.NewTree)
	if err == nil && in.On.Tree == nil {
		in.On, err = a.Phone.SeePicture(ctx, in.On)
	}
	if err == nil {
		err = observe.Moved(old.On, in.On)
	}
	if err != nil {
		return is, nil, err
	}
	if in.On.Tree != nil {
		is, err = a.Assess(ctx, in)
		return is, []screen.Change{{Kind: screen.Added, After: "The screen can now be read, and may not be the one that was approved.", Bounds: changed}}, err
	}

	moving := observe.Differing(first, in.On, screen.Rect{})
	changed = observe.Differing(old.On, in.On, moving)
	var target screen.Rect
	if in.hasPoint() {
		target = observe.Around(in.At, in.On.State)
	}
	switch {
	case changed.Overlaps(target):
		return is, nil, ledger.LookAgain("the picture around the target has changed")
	case !changed.Empty():
		return is, []screen.Change{{Kind: screen.Added, After: "The picture has changed.", Bounds: changed}}, nil
	case !moving.Overlaps(target) && !moving.Overlaps(observe.Header(in.On.State)), slices.Contains(old.seenChanging, unconfirmed):
		return is, nil, nil
	}
	return is, []screen.Change{unconfirmed}, nil
}

var errTextChanged = ledger.LookAgain("the screen's text changed just before the committing step")

// Confirm is [Aimer.Recheck] in the middle of a run, where a change cannot go back to a person.
func (a Aimer) Confirm(ctx context.Context, was Action) (Action, error) {
	if a.Fresh(was) {
		return was, nil
	}
	now, err := a.Phone.See(ctx, was.Input.Needs(was.Risk))
	if err != nil {
		return was, err
	}
	is, changes, err := a.Recheck(ctx, was, now)
	if len(changes) > 0 {
		err = errTextChanged
	}
	return is, err
}

// AimStep is [Aimer.Aim] for a running plugin, which cannot wait for the phone.
// It chose its input on seen, so a commit requires the screen to be that one still.
func (a Aimer) AimStep(ctx context.Context, proposed core.Input, seen *observe.Screen, from observe.View, commits bool) (Action, error) {
	action, err := a.Aim(ctx, proposed, seen, from)
	if err != nil {
		return action, err
	}
	switch on := action.Input.On; {
	case !a.Usable(on) || !a.Phone.Current(on):
		return action, errors.New("the phone is locked or asleep; ask the person to unlock it")
	case action.Risk != core.Commit && !commits, !risk.NeedsTree(proposed.Input):
		return action, nil
	case a.Phone.Current(seen) && seen.Tree != nil && on.Tree != nil && !seen.SameText(on):
		return action, errTextChanged
	case on.ByPixels || !a.Phone.Recent(on):
		action.Risk = core.Commit
		return a.Confirm(ctx, action)
	}
	return action, nil
}

// anotherChat notices what no input of ours did: the person's opening another chat by hand.
func anotherChat(seen, now *observe.Screen) error {
	if seen == nil {
		return nil
	}
	if was, is := seen.Tree.Chat(), now.Tree.Chat(); was != "" && is != "" && was != is {
		return ledger.LookAgain("the chat on the screen is no longer %s", printable.InQuotes(was))
	}
	return nil
}
