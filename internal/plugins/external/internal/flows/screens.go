package flows

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
)

// screens says where a walk finds the action's locators. The way there follows
// the flow for as long as that needs no value and changes nothing. Beyond that
// point a locator may still be in sight, but is not missing if it is not.
func (a *Action) screens() (screens []core.Screen) {
	here := core.Screen{Name: "the first screen"}
	moveOn := func(name string, via []core.Move, needs string) {
		if len(here.Shows) > 0 {
			screens = append(screens, here)
		}
		here = core.Screen{Name: name, Via: via, Needs: needs}
	}
	need := func(what string) {
		if here.Needs == "" {
			moveOn(here.Name, here.Via, what)
		}
	}
	steps := a.outline.Steps
	if first := steps[0].Command; first != flow.LaunchApp && first != flow.OpenLink && first != flow.StopApp {
		need("the screen that " + a.Name + " starts on")
	}
	for i := range steps {
		s := &steps[i]
		names := locatorsOf(s)
		if len(s.Steps) > 0 || s.Optional || s.When != nil && s.When.NotVisible != nil {
			for _, inner := range (&flow.Flow{Steps: s.Steps}).All() {
				names = append(names, locatorsOf(inner)...)
			}
			screens = append(screens, core.Screen{Name: here.Name, Via: here.Via, Shows: names, Needs: cmp.Or(here.Needs, "a step that does not always run")})
			if len(s.Steps) > 0 && s.When == nil {
				need("the steps before it")
			}
			continue
		}
		if s.Command == flow.ScrollUntilVisible {
			need("scrolling")
		}
		here.Shows = append(here.Shows, names...)
		switch {
		case a.commits(s):
			moveOn(here.Name, here.Via, "the committing step, which a check never sends")
		case here.Needs != "", slices.Contains(onlyLook, s.Command):
		case len(s.Uses) > 0, s.Command == flow.InputText:
			need("typed text or a parameter")
		case s.Command == flow.TapOn && i+1 < len(steps) && steps[i+1].Command == flow.InputText:
			// A tap on a field only brings up the keyboard, which hides what a walk looks for.
		case s.Command == flow.LaunchApp && s.App == a.outline.App:
			moveOn("the first screen", nil, "")
		case s.Command == flow.OpenLink:
			link := &adb.Intent{Action: "android.intent.action.VIEW", Data: s.Text}
			moveOn("the screen of "+s.Text, []core.Move{{Open: link}}, "")
		case s.Command == flow.TapOn && s.Target != nil && s.Target.Locator != "" && s.Target.Text.IsZero():
			moveOn("the screen after "+s.Target.Locator, append(slices.Clip(here.Via), core.Move{Tap: s.Target.Locator}), "")
		default:
			need("the steps before it")
		}
	}
	moveOn("", nil, "")
	return slices.DeleteFunc(screens, func(s core.Screen) bool { return len(s.Shows) == 0 })
}

// onlyLook are the commands that a walk can leave out.
var onlyLook = []flow.Command{
	flow.AssertVisible, flow.ExtendedWaitUntil, flow.WaitForAnimationToEnd, flow.TakeScreenshot, flow.CopyTextFrom, flow.HideKeyboard, flow.StopApp,
}
