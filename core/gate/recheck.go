package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/risk"
)

// recheck holds a deed's input against the phone as it is now. It returns the
// deed as it now stands and, for a commit, the changes that its approval does
// not cover. A different app, geometry or target is a stale [ending].
func (r *Runtime) recheck(ctx context.Context, c caller, ph phone, was deed, on *sight) (deed, []screen.Change, error) {
	old, needs := was.shot, was.shot.needs(was.risk)
	if old.dependsOnScreen() {
		if difference := differs(old.on.State, on.State); difference != "" {
			return was, nil, ends(core.Stale, "%s; look again", difference)
		}
		if err := changedByOthers(c, ph, viewOf(old.on), on); err != nil && old.input.Kind != "" {
			return was, nil, err
		}
	}
	s := *old
	s.on = on
	d := was
	d.shot = &s
	switch {
	case old.blind():
		return r.recheckBlind(ctx, ph, d, old)
	case needs != stateOnly && on.Tree == nil:
		return was, nil, ends(core.Stale, "the screen can no longer be read (%v); look again", on.TreeErr)
	case old.input.Kind != "":
		var err error
		if d, err = r.reaim(ctx, ph, old, &s); err != nil {
			return was, nil, err
		}
	}
	switch {
	case needs == stateOnly:
		return d, nil, nil
	case higher(was.risk, d.risk) != core.Commit:
		return d, nil, anotherChat(old.on, on)
	}
	elapsed := on.At.Sub(old.on.At)
	changes := aim.Changes(old.on.Tree, on.Tree, elapsed, was.app)
	if old.on.current(ph) && aim.Excused(changes, old.seenChanging, on.Tree, elapsed) { // never what another input changed
		return d, nil, nil
	}
	return d, changes, nil
}

// needs says how much of the screen its recheck reads. Only a new tree will do for a commit.
func (s *shot) needs(of core.Risk) need {
	switch {
	case s.blind() && of == core.Commit:
		return picture
	case s.on.Tree == nil, s.input.Kind != "" && !risk.NeedsTree(s.input):
		return stateOnly
	case of == core.Commit:
		return newTree
	}
	return anyTree
}

// blind reports that it was aimed without the tree that would have shown its target.
func (s *shot) blind() bool { return s.on.Tree == nil && s.input.Kind != "" && risk.NeedsTree(s.input) }

// unconfirmed is shown for a screen that neither a tree nor its pixels can vouch for.
var unconfirmed = screen.Change{Kind: screen.Added, After: "The picture is moving or hidden, so tapgate cannot confirm that this is still the same screen. Look at the phone."}

// recheckBlind rechecks d, whose input old had no tree: by its pixels, or else by a tree if there now is one.
func (r *Runtime) recheckBlind(ctx context.Context, ph phone, d deed, old *shot) (deed, []screen.Change, error) {
	s, first := d.shot, d.shot.on
	switch {
	case old.on.epoch != beforeRestart && !old.on.current(ph):
		return d, nil, ends(core.Stale, "another input has reached the phone since, and the target cannot be checked; look again")
	case d.risk != core.Commit:
		return d, nil, nil
	}
	changed := differing(old.on, first, screen.Rect{})
	if changed.Empty() {
		return d, nil, nil
	}
	var err error
	if s.on, err = r.see(ctx, ph, newTree); err == nil && s.on.Tree == nil {
		_, s.on, err = r.observeAgain(ctx, ph, adb.ObserveOptions{Picture: true}, s.on)
	}
	if err != nil {
		return d, nil, err
	}
	if difference := differs(old.on.State, s.on.State); difference != "" {
		return d, nil, ends(core.Stale, "%s; look again", difference)
	}
	if s.on.Tree != nil {
		d, err = r.judge(ctx, ph, s)
		return d, []screen.Change{{Kind: screen.Added, After: "The screen can now be read, and may not be the one that was approved.", Bounds: changed}}, err
	}

	moving := differing(first, s.on, screen.Rect{})
	changed = differing(old.on, s.on, moving)
	var target screen.Rect
	if s.hasPoint() {
		target = aim.Around(s.input.At, s.on.State)
	}
	switch {
	case changed.Overlaps(target):
		return d, nil, ends(core.Stale, "the picture around the target has changed; look again")
	case !changed.Empty():
		return d, []screen.Change{{Kind: screen.Added, After: "The picture has changed.", Bounds: changed}}, nil
	case !moving.Overlaps(target) && !moving.Overlaps(aim.Header(s.on.State)), slices.Contains(old.seenChanging, unconfirmed):
		return d, nil, nil
	}
	return d, []screen.Change{unconfirmed}, nil
}

// differing is where two pictures differ. One that is missing or blank differs everywhere.
func differing(before, after *sight, ignored screen.Rect) screen.Rect {
	if before.jpeg == nil || after.jpeg == nil || before.Blank || after.Blank {
		whole := screen.Rect{Right: after.State.Size.Width, Bottom: after.State.Size.Height}
		if whole == ignored {
			return screen.Rect{}
		}
		return whole
	}
	return aim.Differing(before.jpeg(), after.jpeg(), after.State, ignored)
}

// reaim judges s on its new screen, and insists that it hits what old did.
func (r *Runtime) reaim(ctx context.Context, ph phone, old, s *shot) (deed, error) {
	if !risk.NeedsTree(old.input) {
		return r.judge(ctx, ph, s)
	}
	var same *screen.Node
	if target := old.verdict.Target; target != nil {
		var err error
		if same, err = s.on.Tree.Refind(target, s.on.At.Sub(old.on.At)); err != nil {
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
