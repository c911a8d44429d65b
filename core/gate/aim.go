package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/withhold"
)

// shot is an input that has been aimed and judged on a screen. One with no
// input only holds on to the screen, for a step that waits for a person.
type shot struct {
	input   adb.Input
	on      *sight
	verdict risk.Verdict
	// follows says that it was aimed at a control, and so moves with it.
	follows bool
	// declared is why it commits whatever the screen says, if it does.
	declared string
	// by and aim are who aimed it, and at what.
	by  *job
	aim core.Aim
	// calledHarmless says that only an operator's word makes it an act.
	calledHarmless bool
	// openers are the controls that are trusted to only open a form.
	openers []screen.Selector
	// seenChanging are the changes that a person was shown when asked about it again.
	seenChanging []screen.Change
}

func (s *shot) hasPoint() bool { return touches(s.input) }

func touches(in adb.Input) bool {
	return in.Kind == adb.Tap || in.Kind == adb.LongPress || in.Kind == adb.Swipe
}

func (s *shot) intoPassword() bool {
	focused := s.on.Tree.Focused()
	return s.input.Kind == adb.Type && focused != nil && focused.Password
}

// underKeyboard reports that a touch meant for one of the app's controls would press a key instead.
func (s *shot) underKeyboard() bool { return s.follows && s.hitsKeyboard() }

// hitsKeyboard reports that a touch lands on the keyboard, over the target that the tree shows there.
func (s *shot) hitsKeyboard() bool {
	target, state := s.verdict.Target, s.on.State
	return s.hasPoint() && target != nil && target.Package == state.App &&
		slices.ContainsFunc(state.Covers, func(c adb.Cover) bool { return c.Keyboard && c.Bounds.Contains(s.input.At) })
}

// opens reports whether it leads to an app of its own, whatever is in front.
func (s *shot) opens() bool { return s.input.Kind == adb.Launch || s.input.Kind == adb.Start }

// dependsOnScreen reports whether what it does follows from what is in front.
func (s *shot) dependsOnScreen() bool { return !s.opens() && !s.presses("HOME") }

func (s *shot) presses(key string) bool {
	code, err := adb.ParseKey(s.input.Key)
	return s.input.Kind == adb.Key && err == nil && code.String() == key
}

func (s *shot) target() *core.Target {
	node := s.verdict.Target
	if node == nil && !s.hasPoint() {
		return nil
	}
	target := &core.Target{Label: s.verdict.Label, Point: s.input.At, To: s.input.To}
	if node != nil {
		target.Bounds = node.Bounds
		if !s.hasPoint() {
			target.Point = node.Bounds.Center()
		}
	}
	return target
}

func (s *shot) warnings() []string {
	var warnings []string
	if s.blind() {
		warnings = append(warnings, "The screen's elements could not be read, so it is rechecked by its picture.")
	}
	if s.on.Blank {
		warnings = append(warnings, "This is a secure window: its picture is blank.")
	}
	return warnings
}

// aim finds and judges what an input would hit now. seen is a screen that the
// running capability read, which is not read again if that was just now. from is
// the screen that its maker aims from.
func (r *Runtime) aim(ctx context.Context, j *job, ph phone, in core.Input, seen *sight, from view) (deed, error) {
	shown, err := r.shownLook(ctx, j.caller, ph)
	if err != nil {
		return deed{}, err
	}
	if in, err = r.checkInput(ctx, ph, in, shown); err != nil {
		return deed{}, err
	}
	n := stateOnly
	if risk.NeedsTree(in.Input) {
		n = anyTree
	}
	on := seen
	if !seen.recent(ph) || n != stateOnly && seen.Tree == nil && seen.TreeErr == nil {
		if on, err = r.see(ctx, ph, n); err != nil {
			return deed{}, err
		}
	}
	if (on.State.Locked || !on.State.Awake) && shown != nil && !shown.State.Locked && !j.caller.isOperator() {
		on = shown.sight // it waits for the phone, and is rechecked against what the agent saw
	}
	s := &shot{input: in.Input, on: on, by: j, aim: in.On}
	if !s.opens() {
		// Before aiming: even "no such element" says something about a denied app.
		if d := on.deed(core.Act); r.refuseDenied(j, d) != nil {
			return d, r.refuseDenied(j, d)
		}
	}
	r.wantStrings(j, ph, on)
	if s.dependsOnScreen() && !j.caller.isOperator() {
		if err := cmp.Or(changedByOthers(j.caller, ph, from, on), anotherChat(from.seen, on)); err != nil {
			return on.deed(core.Act), err
		}
	}
	if err := on.CanTake(in.Input); err != nil {
		return deed{}, core.Errorf(core.Invalid, "%v", err)
	}
	if s.hasPoint() {
		if err := r.point(ctx, j, ph, s, in.On, shown); err != nil {
			return deed{}, err
		}
	}
	d, err := r.judge(ctx, ph, s)
	if err == nil && s.needs(d.risk) == picture && on.jpeg == nil {
		s.on = r.illustrate(ctx, j, on)
	}
	return d, err
}

// checkInput refuses what could never be sent, and turns picture pixels into the phone's.
func (r *Runtime) checkInput(ctx context.Context, ph phone, in core.Input, shown *shownLook) (core.Input, error) {
	if (in.Kind == adb.Tap || in.Kind == adb.LongPress) && in.On == (core.Aim{}) && in.At == (screen.Point{}) {
		return in, core.Errorf(core.Invalid, "the tap has no target: its selector is empty, and its point is 0,0; name an element or a point")
	}
	if in.On.Scaled {
		if shown == nil || shown.scale <= 0 {
			return in, core.Errorf(core.Invalid, "no picture was sent for those points to be read off; look with a picture first, or give phone pixels")
		}
		for _, p := range []*screen.Point{&in.At, &in.To} {
			p.X, p.Y = int(math.Round(float64(p.X)/shown.scale)), int(math.Round(float64(p.Y)/shown.scale))
		}
	}
	filled, err := r.vault.Fill(in.Input)
	if err != nil {
		return in, err
	}
	if err := ph.Rig().Check(ctx, filled); err != nil {
		if filled.Text != in.Text && errors.Is(err, adb.ErrUntypable) {
			err = errors.New("the secret holds characters that this phone cannot type; ask the person to type it, or to install ADBKeyboard")
		}
		return in, core.Errorf(core.Invalid, "%v", err)
	}
	return in, nil
}

// point sets where a touch lands.
func (r *Runtime) point(ctx context.Context, j *job, ph phone, s *shot, aim core.Aim, shown *shownLook) error {
	node, err := aimedNode(s.on, aim, shown)
	switch {
	case err != nil:
		return err
	case aim.Scroll == "up", aim.Scroll == "down":
		s.input = s.on.Scroll(aim.Scroll == "down")
	case aim.Scroll != "":
		return core.Errorf(core.Invalid, "a scroll goes up or down, not %s", quote(aim.Scroll))
	case aim.Locator != "":
		spot, commits, err := r.locate(ctx, j, ph, &s.on.Observation, aim.Locator)
		if err != nil {
			return err
		}
		if s.input.At, s.follows = spot.Point, spot.Node != nil; commits {
			s.declared = fmt.Sprintf("its plugin declares %s a committing control", aim.Locator)
		}
	case node != nil:
		at, reachable := s.on.Tree.Aim(node)
		if !reachable {
			return core.Errorf(core.Invalid, "%s is out of sight or covered by other controls; scroll to it, or close what covers it", quote(node.Label()))
		}
		s.input.At, s.follows = at, true
	case shown != nil && (aim.Scaled || shown.current(ph)) && geometryDiffers(shown.State, s.on.State):
		r.forgetLook(ctx, j.caller, ph)
		return ends(core.Stale, "the screen was %s at your last look and is now %s, rotation %d; look again before giving points",
			shown.State.Size, s.on.State.Size, s.on.State.Rotation)
	}
	return onScreen(s.input, s.on.State.Size)
}

// aimedNode finds the control that an aim names, or nil if it names none.
func aimedNode(on *sight, aim core.Aim, shown *shownLook) (*screen.Node, error) {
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
		return nil, ends(core.Stale, "%s is no longer on the screen as it was; look again", quote(cmp.Or(old.Label(), old.Kind())))
	}
	return node, nil
}

// notFound keeps a selector's miss recognisable to plugins, and gives it a code for clients.
type notFound struct{ error }

func (e notFound) Unwrap() []error {
	return []error{e.error, &core.Error{Code: core.NotFound, Message: e.Error()}}
}

func onScreen(in adb.Input, size screen.Size) error {
	display := screen.Rect{Right: size.Width, Bottom: size.Height}
	points := []screen.Point{in.At}
	if in.Kind == adb.Swipe {
		points = append(points, in.To)
	}
	for _, p := range points {
		if !display.Contains(p) {
			return core.Errorf(core.Invalid, "the point %s is off the screen, which is %s; give phone pixels within it", p, size)
		}
	}
	return nil
}

// judge says what an aimed input is: its risk, its app and its summary.
func (r *Runtime) judge(ctx context.Context, ph phone, s *shot) (deed, error) {
	known := risk.Evidence{Typed: r.judges.typed.into(ph.ID(), s), Strings: r.stringsOn(ph.ID()), Harmless: r.operatorsWord(ctx, s)}
	s.verdict = r.judges.current(r).With(known).Opening(s.openers).Input(s.input, s.on.State, s.on.Tree)
	if s.vouched() {
		s.verdict = risk.Verdict{Level: adb.Act, Why: "its plugin knows the target", Target: s.verdict.Target, Label: s.verdict.Label}
	}
	d := s.on.deed(higher(core.Act, core.RiskOf(s.verdict.Level)))
	d.shot, d.why = s, s.verdict.Why
	if s.hasPoint() && withhold.Touched(s.on.Tree, s.input) {
		return d, ends(core.Denied, "the policy denies it: what lies there may belong to an app that a rule shields")
	}
	if s.underKeyboard() {
		return d, ends(core.Stale, "the keyboard covers the target; press Back to close it, and look again")
	}
	if s.hitsKeyboard() {
		s.verdict.Label = "" // it names what lies beneath
	}
	calibrated, err := r.calibratedCommit(ctx, s)
	if err != nil {
		return d, err
	}
	if why := cmp.Or(s.declared, calibrated); why != "" && !s.knownCommit() {
		d.risk, d.why, s.verdict.Teachable = core.Commit, why, core.ControlKey{}
	}
	if s.opens() {
		app, err := openedApp(ctx, ph, &s.input)
		if err != nil {
			return d, err
		}
		d.app, d.appUnknown, d.alsoShown = app, app == "", nil
	}
	if s.input.Kind == adb.Type && secrets.HasPlaceholder(s.input.Text) {
		if !s.intoPassword() {
			return d, core.Errorf(core.Forbidden, "a secret is typed only into a password field; tap the password field first")
		}
		d.risk, d.why, d.mustAsk = core.Commit, "it types a stored secret", true
		s.verdict.Teachable = core.ControlKey{}
	}
	d.summary = summarize(s, r.appName(d.app))
	return d, nil
}

// openedApp names the app that an input opens, and pins an intent to it so
// that no other can take it later. It is "" if the person would have to choose.
func openedApp(ctx context.Context, ph phone, in *adb.Input) (string, error) {
	if in.Kind == adb.Launch {
		return in.App, nil
	}
	intent := *in.Intent
	if app, _, _ := strings.Cut(intent.Component, "/"); cmp.Or(app, intent.Package) != "" {
		return cmp.Or(app, intent.Package), nil
	}
	component, err := ph.Rig().Device.Resolve(ctx, intent)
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
