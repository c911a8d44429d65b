package aim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Aimer aims the inputs of one caller's use of a capability, on one phone.
type Aimer struct {
	Phone    *observe.Phone
	Evidence *evidence.Sources
	Vault    *secrets.Vault
	Caller   session.Caller
	Entry    *registry.Entry
	// Denied returns the policy's denial of an action, if there is one.
	Denied func(Action) error
}

// Aim finds and judges what an input would hit now. seen is a screen that is not
// read again if that was just now, or nil. from is the view that its maker aims from.
func (a Aimer) Aim(ctx context.Context, proposed core.Input, seen *observe.Screen, from observe.View) (Action, error) {
	ph := a.Phone
	shown, err := ph.LastLook(ctx, a.Caller)
	if err != nil {
		return Action{}, err
	}
	if proposed, err = a.check(ctx, proposed, shown); err != nil {
		return Action{}, err
	}
	need := observe.StateOnly
	if risk.NeedsTree(proposed.Input) {
		need = observe.AnyTree
	}
	on := seen
	if !ph.Recent(seen) || need != observe.StateOnly && seen.Tree == nil && seen.TreeErr == nil {
		if on, err = ph.See(ctx, need); err != nil {
			return Action{}, err
		}
	}
	if !a.Usable(on) && shown != nil && !shown.State.Locked && !a.Caller.IsOperator() {
		on = shown.Screen // it waits for the phone, and is rechecked against what the agent saw
	}
	in := &Input{Input: proposed.Input, On: on, aim: proposed.On}
	if in.DependsOnScreen() { // before aiming: even "no such element" says something about a denied app
		if err := a.Denied(ActionOn(on, core.Act)); err != nil {
			return ActionOn(on, core.Act), err
		}
	}
	if a.MayRead(on) {
		a.Evidence.WantStrings(ph, on)
	}
	if in.DependsOnScreen() && !a.Caller.IsOperator() {
		if err := cmp.Or(ph.ChangedByOthers(a.Caller, from, on), anotherChat(from.Seen(), on)); err != nil {
			return ActionOn(on, core.Act), err
		}
	}
	if err := on.CanTake(in.Input); err != nil {
		return Action{}, core.Errorf(core.Invalid, "%v", err)
	}
	if in.hasPoint() {
		if err := a.point(ctx, in, shown); err != nil {
			return Action{}, err
		}
	}
	action, err := a.Assess(ctx, in)
	if err == nil && in.Needs(action.Risk) == observe.Picture {
		in.On = a.Illustrate(ctx, on)
	}
	return action, err
}

// Usable reports whether the caller's inputs may be sent to that screen. Only an operator's reach a lock screen.
func (a Aimer) Usable(s *observe.Screen) bool {
	return s.State.Awake && (!s.State.Locked || a.Caller.IsOperator())
}

// check refuses what could never be sent, and turns picture pixels into the phone's.
func (a Aimer) check(ctx context.Context, in core.Input, shown *observe.Look) (core.Input, error) {
	if (in.Kind == adb.Tap || in.Kind == adb.LongPress) && in.On == (core.Aim{}) && in.At == (screen.Point{}) {
		return in, core.Errorf(core.Invalid, "the tap has no target: its selector is empty, and its point is 0,0; name an element or a point")
	}
	if in.On.Scaled {
		if shown == nil || shown.Scale <= 0 {
			return in, core.Errorf(core.Invalid, "no picture was sent for those points to be read off; look with a picture first, or give phone pixels")
		}
		for _, p := range []*screen.Point{&in.At, &in.To} {
			p.X, p.Y = int(math.Round(float64(p.X)/shown.Scale)), int(math.Round(float64(p.Y)/shown.Scale))
		}
	}
	filled, err := a.Vault.Fill(in.Input)
	if err != nil {
		return in, err
	}
	if err := a.Phone.CanSend(ctx, filled); err != nil {
		if filled.Text != in.Text && errors.Is(err, adb.ErrUntypable) {
			err = errors.New("the secret holds characters that this phone cannot type; ask the person to type it, or to install the helper")
		}
		return in, core.Errorf(core.Invalid, "%v", err)
	}
	return in, nil
}

// point sets where a touch lands.
func (a Aimer) point(ctx context.Context, in *Input, shown *observe.Look) error {
	node, err := aimedNode(in.On, in.aim, shown)
	switch aim := in.aim; {
	case err != nil:
		return err
	case aim.Scroll == "up", aim.Scroll == "down":
		in.Input = in.On.Scroll(aim.Scroll == "down")
	case aim.Scroll != "":
		return core.Errorf(core.Invalid, "a scroll goes up or down, not %s", printable.InQuotes(aim.Scroll))
	case aim.Locator != "":
		look := in.On.Observation
		look.Tree = a.Evidence.InEnglish(ctx, a.Phone.ID, a.Entry, look.Tree) // as its plugin saw it
		spot, commits, err := a.Locate(ctx, &look, aim.Locator)
		if err != nil {
			return err
		}
		in.At, in.follows = spot.Point, spot.Node != nil
		if commits {
			in.declared = "it presses " + printable.InQuotes(aim.Locator) + ", which takes effect at once"
		}
	case node != nil:
		at, reachable := in.On.Tree.Aim(node)
		if !reachable {
			return core.Errorf(core.Invalid, "%s is out of sight or covered by other controls; scroll to it, or close what covers it", printable.InQuotes(node.Label()))
		}
		in.At, in.follows = at, true
	case shown != nil && (aim.Scaled || a.Phone.Current(shown.Screen)) && observe.GeometryDiffers(shown.State, in.On.State):
		a.Phone.ForgetLook(ctx, a.Caller)
		return ledger.Ends(core.Stale, "the screen was %s at your last look and is now %s, rotation %d; look again before giving points",
			shown.State.Size, in.On.State.Size, in.On.State.Rotation)
	}
	return in.onScreen()
}

// Locate resolves one of the plugin's locators on a look, and reports whether a tap on it commits.
func (a Aimer) Locate(ctx context.Context, look *adb.Observation, name string) (core.Spot, bool, error) {
	spot, commits, err := a.Evidence.Locate(ctx, a.Phone, a.Entry.Plugin, look, name)
	if errors.Is(err, screen.ErrNotFound) {
		err = notFound{err}
	}
	return spot, commits, err
}

// aimedNode finds the control that an aim names, or nil if it names none.
func aimedNode(on *observe.Screen, aim core.Aim, shown *observe.Look) (*screen.Node, error) {
	old, elapsed := aim.Node, time.Duration(0)
	if aim.Element != 0 {
		if shown == nil || shown.Tree == nil {
			return nil, core.Errorf(core.Invalid, "element numbers come from a look at this phone, and there has been none; look first")
		}
		elements := shown.Tree.Elements()
		if aim.Element < 1 || aim.Element > len(elements) {
			return nil, core.Errorf(core.Invalid, "there is no element %d: your last look listed %d", aim.Element, len(elements))
		}
		old, elapsed = elements[aim.Element-1].Node, on.At.Sub(shown.At)
	}
	switch {
	case old == nil && aim.Selector.IsZero():
		return nil, nil
	case on.Tree == nil:
		return nil, core.Errorf(core.Unavailable, "the target cannot be found: %v; give x and y instead", on.TreeErr)
	case old == nil:
		node, err := on.Tree.Find(aim.Selector)
		if errors.Is(err, screen.ErrNotFound) {
			return nil, fmt.Errorf("%w; look at the screen, or scroll", notFound{err})
		}
		return node, err
	}
	node, err := on.Tree.Refind(old, elapsed)
	if err != nil {
		return nil, ledger.LookAgain("%s is no longer on the screen as it was", printable.InQuotes(cmp.Or(old.Label(), old.Kind())))
	}
	return node, nil
}

// notFound keeps a selector's miss recognisable to plugins, and gives it a code for clients.
type notFound struct{ error }

func (e notFound) Unwrap() []error {
	return []error{e.error, &core.Error{Code: core.NotFound, Message: e.Error()}}
}

// Restore rebuilds an input from before a restart as it was judged: at the recorded target, on the recorded screen.
func (a Aimer) Restore(ctx context.Context, proposed core.Input, target *core.Target, on core.Snapshot) (Action, error) {
	in := &Input{Input: proposed.Input, On: observe.ScreenOf(on), follows: proposed.On.Element != 0 || !proposed.On.Selector.IsZero()}
	if proposed.On.Scroll != "" {
		in.Input = in.On.Scroll(proposed.On.Scroll == "down")
	}
	if in.hasPoint() {
		if target == nil {
			return Action{}, ledger.Ends(core.Stale, "it now makes another input than the one proposed; propose it again")
		}
		in.At, in.To = target.Point, target.To
	}
	return a.Assess(ctx, in)
}

// Illustrate adds the picture that a person needs in order to decide, unless the policy denies it. on may be nil.
func (a Aimer) Illustrate(ctx context.Context, on *observe.Screen) *observe.Screen {
	return a.Phone.Illustrate(ctx, on, a.MayRead)
}

// MayRead reports whether the policy leaves a screen open to the caller, if need be by asking.
func (a Aimer) MayRead(s *observe.Screen) bool { return a.Denied(ActionOn(s, core.Read)) == nil }
