package aim

import (
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/withhold"
)

// Assess says what an aimed input is: its risk, its app and its summary.
func (a Aimer) Assess(ctx context.Context, in *Input) (Action, error) {
	in.CalledHarmless = false
	leaves := a.leavesDeniedApp(in)
	if leaves { // it is then an act in no app, and keeps nothing of that screen
		in.On = in.On.Emptied()
	}
	var typed []string
	if field := in.On.Tree.Focused(); in.Clear && field != nil {
		typed = a.Phone.TypedInto(field)
	}
	judge := a.Evidence.Judge(ctx, a.Phone.ID, typed, &in.CalledHarmless)
	in.verdict = judge.Opening(in.FormOpeners).Input(in.Input, in.On.State, in.On.Tree)
	if a.vouchesFor(in) {
		in.verdict = risk.Verdict{Risk: adb.Act, Why: "its plugin knows the target", Target: in.verdict.Target, Label: in.verdict.Label}
	}
	action := ActionOn(in.On, core.Act.OrHigher(in.verdict.Risk))
	action.Input, action.Why, action.AppUnknown = in, in.verdict.Why, action.AppUnknown && !leaves
	switch {
	case in.hasPoint() && withhold.Touched(in.On.Tree, in.Input):
		return action, ledger.Ends(core.Denied, "the policy denies it: what lies there may belong to an app that a rule shields")
	case in.hitsKeyboard() && in.follows:
		return action, ledger.Ends(core.Stale, "the keyboard covers the target; press Back to close it, and look again")
	case in.hitsKeyboard():
		in.verdict.Label = "" // it names what lies beneath
	}
	why, err := a.declaredCommit(ctx, in)
	if err != nil {
		return action, err
	}
	if why != "" {
		action.Risk, action.Why = core.Commit, why
		in.verdict.Teachable, in.CalledHarmless = core.ControlKey{}, false
	}
	if in.OpensApp() {
		app, err := a.openedApp(ctx, &in.Input)
		if err != nil {
			return action, err
		}
		action.App, action.AppUnknown, action.AlsoShown = app, app == "", nil
	}
	if in.Kind == adb.Type && secrets.HasPlaceholder(in.Text) {
		if !in.IntoPassword() {
			return action, core.Errorf(core.Forbidden, "a secret is typed only into a password field; tap the password field first")
		}
		action.Risk, action.Why, action.MustAsk = core.Commit, "it types a stored secret", true
		in.verdict.Teachable = core.ControlKey{}
	}
	action.Summary = summarize(in, a.Evidence.AppName(action.App))
	return action, nil
}

// leavesDeniedApp reports whether an input is Home, pressed in a denied app. A
// rule that denies every app, even the system's own, leaves nowhere to go.
func (a Aimer) leavesDeniedApp(in *Input) bool {
	return in.Presses("HOME") && in.On.App() != "" &&
		a.Denied(ActionOn(in.On, core.Act)) != nil && a.Denied(Action{Risk: core.Act, App: "android"}) == nil
}

// knownCommit reports whether there is evidence that an input commits, and not just none that it is harmless.
func (in *Input) knownCommit() bool {
	return in.verdict.Risk == adb.Commit && in.verdict.Teachable == core.ControlKey{}
}

// vouchesFor reports whether an input that the judge does not recognise is a tap
// on what its plugin knows, in its own app: a control that it declares as not
// committing, or a row that it picked from a list.
func (a Aimer) vouchesFor(in *Input) bool {
	plugin, target := a.Entry.Plugin, in.verdict.Target
	if !in.verdict.Unrecognised || a.Entry.Generic || in.Kind != adb.Tap || target == nil || !a.Entry.Targets(target.Package) {
		return false
	}
	if in.aim.Node != nil && in.aim.Node.Row() != nil { // only Go code can name a node
		return true
	}
	isTarget := func(n *screen.Node) bool { return n == target || n.Control() == target }
	return slices.ContainsFunc(plugin.Locators, func(l core.Locator) bool {
		named := in.aim.Locator == l.Name || in.aim.Locator == plugin.Name+"."+l.Name
		return !l.Commits && (named || slices.ContainsFunc(l.Selectors, func(selector screen.Selector) bool {
			return slices.ContainsFunc(in.On.Tree.FindAll(selector), isTarget)
		}))
	})
}

// declaredCommit says why an input commits on a plugin's word, or because a person
// calibrated its target as a committing one, unless the judge knows so already.
func (a Aimer) declaredCommit(ctx context.Context, in *Input) (why string, err error) {
	switch {
	case in.knownCommit():
		return "", nil
	case in.declared != "", in.verdict.Target == nil, in.Kind == adb.Swipe:
		return in.declared, nil
	}
	return a.Evidence.CalibratedCommit(ctx, in.verdict.Target, in.On)
}

// openedApp names the app that an input opens, and pins an intent to it so
// that no other can take it later. It is "" if the person would have to choose.
func (a Aimer) openedApp(ctx context.Context, in *adb.Input) (string, error) {
	if in.Kind == adb.Launch {
		return in.App, nil
	}
	intent := *in.Intent
	if app := intent.App(); app != "" {
		return app, nil
	}
	component, err := a.Phone.Device().Resolve(ctx, intent)
	if err != nil {
		return "", core.Errorf(core.Invalid, "%v", err)
	}
	app, _, _ := strings.Cut(component, "/")
	if app == "android" { // the system's chooser
		return "", nil
	}
	intent.Package = app
	in.Intent = &intent
	return app, nil
}
