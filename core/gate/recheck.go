package gate

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
)

// recheck holds a deed's input against the phone as it is now. It returns the
// deed as it now stands and, for a commit, how the app's text has changed. A
// different app, geometry or target is a stale [ending].
func (r *Runtime) recheck(ctx context.Context, ph phone, was deed, on *sight) (deed, []screen.Change, error) {
	old := was.shot
	if !old.opens() && !old.presses("HOME") {
		if difference := differs(old.on.State, on.State); difference != "" {
			return was, nil, ends(core.Stale, "%s; look again", difference)
		}
	}
	s := *old
	s.on = on
	if old.needs(was.risk) == stateOnly && (old.input.Kind == "" || risk.NeedsTree(old.input)) {
		// A screen from before a restart has no epoch, and stands for the first.
		if old.input.Kind != "" && max(old.on.epoch, 0) != ph.epoch.Load() {
			return was, nil, ends(core.Stale, "another input has reached the phone since, and the target cannot be checked; look again")
		}
		was.shot = &s // it was approved blind, and the request says so
		return was, nil, nil
	}
	if old.needs(was.risk) != stateOnly && on.Tree == nil {
		return was, nil, ends(core.Stale, "the screen can no longer be read (%v); look again", on.TreeErr)
	}

	d := was
	d.shot = &s
	if old.input.Kind != "" {
		var err error
		if d, err = r.reaim(ctx, ph, old, &s); err != nil {
			return was, nil, err
		}
	}
	if higher(was.risk, d.risk) != core.Commit || old.needs(was.risk) == stateOnly {
		return d, nil, nil
	}
	return d, risk.Changes(old.on.Tree, on.Tree, was.app), nil
}

// needs says how much of the screen its recheck reads. Only a new tree will do for a commit.
func (s *shot) needs(of core.Risk) need {
	switch {
	case s.on.Tree == nil, s.input.Kind != "" && !risk.NeedsTree(s.input):
		return stateOnly
	case of == core.Commit:
		return newTree
	}
	return anyTree
}

// reaim judges s on its new screen, and insists that it hits what old did.
func (r *Runtime) reaim(ctx context.Context, ph phone, old, s *shot) (deed, error) {
	if !risk.NeedsTree(old.input) {
		return r.judge(ctx, ph, s)
	}
	var same *screen.Node
	if target := old.verdict.Target; target != nil {
		var err error
		if same, err = s.on.Tree.Refind(target); err != nil {
			return deed{}, ends(core.Stale, "the target%s is gone or has changed; look again", labelled(" ", old.verdict.Label))
		}
		if old.follows { // keep the same spot within it
			s.input.At.X += same.Bounds.Center().X - target.Bounds.Center().X
			s.input.At.Y += same.Bounds.Center().Y - target.Bounds.Center().Y
		}
	}
	d, err := r.judge(ctx, ph, s)
	if err == nil && (s.verdict.Target != same || s.hitsKeyboard() != old.hitsKeyboard() || s.hasPoint() && onScreen(s.input, s.on.State.Size) != nil) {
		return d, ends(core.Stale, "something else is now where the target%s was; look again", labelled(" ", old.verdict.Label))
	}
	return d, err
}

// differs says in words how two states disagree on the app, lock or geometry.
func differs(was, is adb.State) string {
	switch {
	case was.Locked != is.Locked:
		return "the phone's lock screen has come or gone"
	case was.App != is.App:
		return "another app is now in front"
	case geometryDiffers(was, is):
		return fmt.Sprintf("the screen was %s, rotation %d, and is now %s, rotation %d", was.Size, was.Rotation, is.Size, is.Rotation)
	}
	return ""
}

func geometryDiffers(was, is adb.State) bool {
	return was.Size != is.Size || was.Rotation != is.Rotation || was.Density != is.Density
}
