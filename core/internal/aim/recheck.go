package aim

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
)

// Needs says how much of the screen its recheck reads. Only a new tree will do for a commit.
func (in *Input) Needs(of core.Risk) Need {
	switch {
	case in.blind() && of == core.Commit:
		return picture
	case in.On.Tree == nil, in.Sends() && !risk.NeedsTree(in.Input):
		return StateOnly
	case of == core.Commit:
		return newTree
	}
	return anyTree
}

// Fresh reports that an action's screen was read so lately, and so well, that a recheck would add nothing.
func (a Aimer) Fresh(action Action) bool {
	on := action.Input.On
	return a.Phone.recent(on) && a.Usable(on) && (!on.byPixels || action.Input.Needs(action.Risk) != newTree)
}

// Recheck holds an action's input against a later reading of the screen. It
// returns the action as it now stands and, for a commit, the changes that its
// approval does not cover. Another app, geometry or target makes it stale.
func (a Aimer) Recheck(ctx context.Context, was Action, now *Screen) (is Action, changes []screen.Change, err error) {
	old, needs := was.Input, was.Input.Needs(was.Risk)
	if old.DependsOnScreen() {
		if err := moved(old.On, now); err != nil {
			return was, nil, err
		}
		if err := a.Phone.changedByOthers(a.Caller, old.On.View(), now); err != nil && old.Sends() {
			return was, nil, err
		}
	}
	is, is.Input = was, new(*old)
	is.Input.On = now
	switch {
	case old.blind():
		is, changes, err = a.recheckPixels(ctx, old, is)
	case needs != StateOnly && now.Tree == nil:
		err = stale("the screen can no longer be read (%v)", now.TreeErr)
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
	case old.Needs(was.Risk) == StateOnly:
		return is, nil, nil
	case was.Risk != core.Commit && is.Risk != core.Commit:
		return is, nil, anotherChat(old.On, now)
	}
	elapsed := now.At.Sub(old.On.At)
	changes := Changes(old.On.Tree, now.Tree, elapsed, was.App)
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
			return Action{}, stale("the target%s is gone or has changed", labelled(" ", old.verdict.Label))
		}
		if old.follows { // keep the same spot within it
			in.At.X += same.Bounds.Center().X - target.Bounds.Center().X
			in.At.Y += same.Bounds.Center().Y - target.Bounds.Center().Y
		}
	}
	is, err := a.Assess(ctx, in)
	offScreen := in.hasPoint() && onScreen(in.Input, in.On.State.Size) != nil
	if err == nil && (in.verdict.Target != same || in.hitsKeyboard() != old.hitsKeyboard() || offScreen) {
		return is, stale("something else is now where the target%s was", labelled(" ", old.verdict.Label))
	}
	return is, err
}

// unconfirmed is shown for a screen that neither a tree nor its pixels can vouch for.
var unconfirmed = screen.Change{Kind: screen.Added, After: "The picture is moving or hidden, so tapgate cannot confirm that this is still the same screen. Look at the phone."}

// recheckPixels rechecks an input that had no tree: by its picture, or else by a tree if there now is one.
func (a Aimer) recheckPixels(ctx context.Context, old *Input, is Action) (_ Action, _ []screen.Change, err error) {
	in, first := is.Input, is.Input.On
	if old.On.epoch != beforeRestart && !a.Phone.Current(old.On) {
		return is, nil, stale("another input has reached the phone since, and the target cannot be checked")
	}
	changed := differing(old.On, first, screen.Rect{})
	if is.Risk != core.Commit || changed.Empty() {
		return is, nil, nil
	}
	if in.On, err = a.Phone.See(ctx, newTree); err == nil && in.On.Tree == nil {
		_, in.On, err = a.Phone.observeAfter(ctx, adb.ObserveOptions{Picture: true}, in.On)
	}
	if err == nil {
		err = moved(old.On, in.On)
	}
	if err != nil {
		return is, nil, err
	}
	if in.On.Tree != nil {
		is, err = a.Assess(ctx, in)
		return is, []screen.Change{{Kind: screen.Added, After: "The screen can now be read, and may not be the one that was approved.", Bounds: changed}}, err
	}

	moving := differing(first, in.On, screen.Rect{})
	changed = differing(old.On, in.On, moving)
	var target screen.Rect
	if in.hasPoint() {
		target = around(in.At, in.On.State)
	}
	switch {
	case changed.Overlaps(target):
		return is, nil, stale("the picture around the target has changed")
	case !changed.Empty():
		return is, []screen.Change{{Kind: screen.Added, After: "The picture has changed.", Bounds: changed}}, nil
	case !moving.Overlaps(target) && !moving.Overlaps(header(in.On.State)), slices.Contains(old.seenChanging, unconfirmed):
		return is, nil, nil
	}
	return is, []screen.Change{unconfirmed}, nil
}

var errTextChanged = stale("the screen's text changed just before the committing step")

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
func (a Aimer) AimStep(ctx context.Context, proposed core.Input, seen *Screen, from View, commits bool) (Action, error) {
	action, err := a.Aim(ctx, proposed, seen, from)
	if err != nil {
		return action, err
	}
	switch on := action.Input.On; {
	case !a.Usable(on) || !a.Phone.Current(on):
		return action, errors.New("the phone is locked or asleep; ask the person to unlock it")
	case action.Risk != core.Commit && !commits, !risk.NeedsTree(proposed.Input):
		return action, nil
	case a.Phone.Current(seen) && seen.Tree != nil && on.Tree != nil && !seen.same(on):
		return action, errTextChanged
	case on.byPixels || !a.Phone.recent(on):
		action.Risk = core.Commit
		return a.Confirm(ctx, action)
	}
	return action, nil
}

// moved refuses a screen whose app, lock or geometry is not that of an earlier one.
func moved(before, now *Screen) error {
	switch was, is := before.State, now.State; {
	case was.Locked != is.Locked:
		return stale("the phone's lock screen has come or gone")
	case was.App != is.App:
		return stale("another app is now in front")
	case geometryDiffers(was, is):
		return stale("the screen was %s, rotation %d, and is now %s, rotation %d", was.Size, was.Rotation, is.Size, is.Rotation)
	}
	return nil
}

func geometryDiffers(was, is adb.State) bool {
	return was.Size != is.Size || was.Rotation != is.Rotation || was.Density != is.Density
}

// same reports whether two trees are known to say the same.
func (s *Screen) same(now *Screen) bool {
	return s != nil && s.Tree != nil && now.Tree != nil && s.App() == now.App() &&
		len(Changes(s.Tree, now.Tree, now.At.Sub(s.At), s.App())) == 0
}

// anotherChat notices what no input of ours did: the person's opening another chat by hand.
func anotherChat(seen, now *Screen) error {
	if seen == nil {
		return nil
	}
	if was, is := seen.Tree.Chat(), now.Tree.Chat(); was != "" && is != "" && was != is {
		return stale("the chat on the screen is no longer %s", Quote(was))
	}
	return nil
}
