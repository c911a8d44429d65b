package calibration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func label(text string) canvas.Span { return canvas.Muted.Text(fmt.Sprintf("%-9s", text)) }

func (sv *surveyor) geometry() (text widget.Text) {
	if sv.problem != nil {
		text.Item(canvas.Danger.Strong("✗ "), canvas.Plain(sv.problem.Error()))
	} else if sv.checks == nil {
		text.Add(canvas.Muted.Text("Checking " + sv.device.Name() + "…"))
		return text
	}
	signs := map[calibrate.Grade]canvas.Span{
		calibrate.Pass: canvas.Success.Strong("✓"), calibrate.Note: canvas.Warning.Strong("!"), calibrate.Fail: canvas.Danger.Strong("✗"),
	}
	for _, check := range sv.checks {
		lead := signs[check.Grade]
		lead.Text += fmt.Sprintf(" %-11s", check.Name)
		text.Item(lead, canvas.Plain(check.Found), canvas.Muted.Text(page.When(check.Advice != "", "\n"+check.Advice)))
	}
	text.Add()
	if sv.problem != nil || slices.ContainsFunc(sv.checks, func(c calibrate.Check) bool { return c.Grade == calibrate.Fail }) {
		text.Add(canvas.Strong("Points taken now may not work. "), sv.env.Key(keys.Refresh), canvas.Plain(" checks again; "), sv.env.Key(keys.Open), canvas.Plain(" goes on anyway."))
		return text
	}
	text.Add(canvas.Strong("Ready. "), sv.env.Key(keys.Open), canvas.Plain(" goes on to the locators."))
	text.Add()
	text.Add(canvas.Muted.Text("A point holds for this model, size, density, rotation and app version. When one of them changes, the point is flagged for you to check, and is not tapped."))
	return text
}

// describe says what the selected locator is, where the crosshair is, and what to do next.
func (s *Screen) describe() (text widget.Text) {
	if s.problem != nil {
		text.Item(canvas.Danger.Strong("✗ "), canvas.Plain(s.problem.Error()))
	}
	if s.look().State.Locked {
		text.Item(canvas.Warning.Strong("! "), canvas.Plain("The phone is locked. Unlock it to go on."))
	}
	if s.walk != nil {
		return append(text, s.walk.describe(s.env)...)
	}
	selected, ok := s.locators.Selected()
	if selected.Commits {
		text.Add(canvas.Strong(selected.Description+" "), canvas.Danger.Badge("COMMITS"))
	} else if selected.Description != "" {
		text.Add(canvas.Strong(selected.Description))
	}
	if s.finger.asked {
		text.Add()
		text.Add(canvas.Warning.Strong("Touch it on the phone now."), canvas.Plain(" The touch reaches the app too."))
		return text
	}
	if !selected.WalkedAt.IsZero() {
		text.Item(label("Checked"), finding(selected)...)
	}
	if drifted := selected.State == calibrate.Drifted && !isDone(selected); drifted && selected.Point.Profile.Model != s.device.Model {
		text.Item(label("Taken on"), canvas.Warning.Text(selected.Point.Profile.Model+", "+selected.Point.Profile.Size.String()+"; not on this model"))
	} else if drifted {
		text.Item(label("Changed"), canvas.Warning.Text(strings.Join(selected.Drift, "; ")))
	}
	if s.cross != nil {
		s.cross.describe(&text, selected)
	} else if isSaved(selected) {
		text.Item(label("Saved"), canvas.Plain(saved(selected.Point.At, selected.Point.Selector)))
	} else if len(selected.Selectors) > 0 {
		text.Item(label("Selector"), canvas.Plain(selected.Selectors[0].String()))
	}
	if ok && selected.Plugin == "" && isDone(selected) {
		text.Item(label("Agents"), canvas.Plain(fmt.Sprintf("android_tap {\"point\": %q}", selected.Name)))
	}
	if len(text) > 0 {
		text.Add()
	}
	text.Add(s.advice(selected, ok)...)
	return text
}

func (cross *crosshair) describe(text *widget.Text, selected calibrate.Standing) {
	switch suggestion := selected.Suggestion; {
	case cross.chosen || suggestion == nil:
	case isDone(selected) && !isSaved(selected):
	case isDone(selected):
		text.Item(label("Found"), canvas.Success.Text(suggestion.Why))
	default:
		text.Item(label("Proposed"), confidence(suggestion), canvas.Plain(": "+suggestion.Why))
	}
	if control := cross.control; control != nil {
		text.Item(label("On"), canvas.Strong(cmp.Or(brief(control.Label()), control.ID(), "no label")), canvas.Muted.Text(" "+control.Kind()))
	} else {
		text.Item(label("On"), canvas.Warning.Text("no single control"))
	}
	if isSaved(selected) && !cross.chosen {
		text.Item(label("Saved"), canvas.Plain(saved(selected.Point.At, selected.Point.Selector)))
	} else if !isDone(selected) || cross.chosen {
		text.Item(label("Saves"), canvas.Plain(saved(cross.at, cross.selector)))
	}
}

func saved(at screen.Point, selector screen.Selector) string {
	if selector.IsZero() {
		return at.String() + ", with no selector"
	}
	return at.String() + " and " + selector.String()
}

func brief(text string) string {
	const most = 40
	if letters := []rune(strings.Join(strings.Fields(text), " ")); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// advice is the next step, in a sentence.
func (ch *chooser) advice(selected calibrate.Standing, listed bool) canvas.Line {
	key, say := ch.env.Key, canvas.Muted.Text
	switch {
	case ch.tested != nil:
		return canvas.Line{canvas.Plain("You tapped " + ch.tested.place.At.String() + ". If that was it, "), key(keys.Open), canvas.Plain(" saves that place.")}
	case ch.focus == phonePanel:
		return canvas.Line{say("Arrows go from control to control; with shift they move freely. A click snaps, a drag does not.")}
	case !listed:
		return canvas.Line{say("Choose a plugin, or press "), key(keys.NamePoint), say(" to name a point of your own.")}
	case isAbsent(selected):
		return canvas.Line{say("Its app is not installed on this phone.")}
	case isUnchecked(selected) && (ch.cross == nil || isSure(selected) && !ch.choosing()):
		return canvas.Line{key(keys.WalkScreens), say(" walks the plugin's screens and tries every locator. It types nothing, and stops before any commit.")}
	case isDone(selected) && !isSaved(selected) && !ch.choosing():
		return canvas.Line{say("It works as it is, and needs no calibration.")}
	case selected.Screen != "" && selected.App != ch.appShown():
		return canvas.Line{say("It is on " + selected.Screen + ". "), key(keys.OpenApp), say(" goes there.")}
	case selected.App != "" && selected.App != ch.appShown():
		return canvas.Line{say("It is in " + selected.App + ". "), key(keys.OpenApp), say(" opens that.")}
	case ch.cross == nil && isDone(selected):
		return canvas.Line{say("It is not on this screen.")}
	case ch.cross == nil && selected.Screen != "":
		return canvas.Line{key(keys.OpenApp), say(" goes to " + selected.Screen + ". Once it is in sight, click it, or press "), key(keys.MoveCrosshair), say(" for the crosshair.")}
	case ch.cross == nil:
		return canvas.Line{say("Bring it up on the phone. If it is in sight, click it, or press "), key(keys.MoveCrosshair), say(" for the crosshair.")}
	case isDone(selected) && !ch.choosing():
		return canvas.Line{key(keys.TestTap), say(" tries it, "), key(keys.MoveCrosshair), say(" moves it, "), key(keys.ForgetPoint), say(" forgets it.")}
	}
	return canvas.Line{
		say("Right? "), key(keys.Open), say(" accepts. If not, click the control, "), key(keys.MoveCrosshair), say(" moves, "),
		key(keys.Touch), say(" takes your finger on the phone, "), key(keys.Skip), say(" skips."),
	}
}
