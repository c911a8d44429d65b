// Package aim says what an input would hit, and whether that is still so.
//
// An input is aimed and judged on one reading of the screen, which becomes an
// [Action] for the policy to rule on. [Aimer.Recheck] holds that action against
// a later reading: it returns only an input that hits the same target, and with
// it every change that the approval does not cover.
//
// Nothing here changes a phone.
package aim

import (
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/risk"
)

// Action is the part of a request, or of one of its steps, that the policy rules on.
type Action struct {
	Risk    core.Risk
	Summary string
	Why     string
	// App is where it takes effect. AlsoShown are other apps that it would show or reach.
	App        string
	AppUnknown bool
	AlsoShown  []string
	// MustAsk overrides any rule or grant that would allow it.
	MustAsk bool
	// Private marks a read of what a locked phone protects.
	Private bool
	// Strays marks a plugin's step outside the apps that its request named.
	Strays bool
	// Input is nil for an action that has nothing to do with the screen.
	Input *Input
}

// ActionOn returns doing something of that risk on a screen.
func ActionOn(s *observe.Screen, risk core.Risk) Action {
	return Action{Risk: risk, App: s.App(), AppUnknown: s.App() == "", AlsoShown: s.Apps()}
}

// Input is a touch, key, text or launch that has been aimed and judged on a
// screen. One with no Kind only holds on to its screen, for a step that waits for a person.
type Input struct {
	adb.Input
	On *observe.Screen
	// CalledHarmless says that it is an act only on an operator's word.
	CalledHarmless bool
	// FormOpeners are the controls that are trusted to only open a form.
	FormOpeners []screen.Selector

	aim     core.Aim
	verdict risk.Verdict
	// follows says that it was aimed at a control, and so moves with it.
	follows bool
	// declared is why it commits whatever the screen says, if it does.
	declared string
	// seenChanging are the changes that a person was shown when asked about it again.
	seenChanging []screen.Change
}

// Sends reports whether there is anything to send. It is false of a nil Input.
func (in *Input) Sends() bool { return in != nil && in.Kind != "" }

// OpensApp reports whether it leads to an app of its own, whatever is in front.
func (in *Input) OpensApp() bool { return in.Kind == adb.Launch || in.Kind == adb.Start }

// DependsOnScreen reports whether what it does follows from what is in front.
func (in *Input) DependsOnScreen() bool { return !in.OpensApp() && !in.Presses("HOME") }

// Presses reports whether it is that key, which is named as Android does.
func (in *Input) Presses(key string) bool { return in.Kind == adb.Key && keyName(in.Key) == key }

// IntoPassword reports whether it types into a password field.
func (in *Input) IntoPassword() bool {
	focused := in.On.Tree.Focused()
	return in.Kind == adb.Type && focused != nil && focused.Password
}

// Node is the control that takes it, or nil.
func (in *Input) Node() *screen.Node { return in.verdict.Target }

// Unrecognised is its control, if it commits only because nothing says that it is harmless.
func (in *Input) Unrecognised() core.ControlKey { return in.verdict.Teachable }

// Target is what the operator is shown of where it lands, or nil.
func (in *Input) Target() *core.Target {
	node := in.verdict.Target
	if node == nil && !in.hasPoint() {
		return nil
	}
	target := &core.Target{Label: in.verdict.Label, Point: in.At, To: in.To}
	if node != nil {
		target.Bounds = node.Bounds
		if !in.hasPoint() {
			target.Point = node.Bounds.Center()
		}
	}
	return target
}

// Warnings say what cannot be seen of its screen.
func (in *Input) Warnings() (warnings []string) {
	if in.blind() {
		warnings = append(warnings, "The screen's elements could not be read, so it is rechecked by its picture.")
	}
	if in.On.Blank {
		warnings = append(warnings, "This is a secure window: its picture is blank.")
	}
	return warnings
}

func (in *Input) hasPoint() bool {
	return in.Kind == adb.Tap || in.Kind == adb.LongPress || in.Kind == adb.Swipe
}

// onScreen refuses a touch that would begin or end off its screen.
func (in *Input) onScreen() error {
	switch {
	case in.Kind == adb.Swipe:
		return observe.OnScreen(in.On.State.Size, in.At, in.To)
	case in.hasPoint():
		return observe.OnScreen(in.On.State.Size, in.At)
	}
	return nil
}

// blind reports that it was aimed without the tree that would have shown its target.
func (in *Input) blind() bool { return in.On.Tree == nil && in.Sends() && risk.NeedsTree(in.Input) }

// hitsKeyboard reports that a touch lands on the keyboard, over the target that the tree shows there.
func (in *Input) hitsKeyboard() bool {
	target, state := in.verdict.Target, in.On.State
	return in.hasPoint() && target != nil && target.Package == state.App &&
		slices.ContainsFunc(state.Covers, func(c adb.Cover) bool { return c.Keyboard && c.Bounds.Contains(in.At) })
}
