package calibration

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
)

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	always := []page.Command{
		{Action: keys.Refresh, Hint: true, Run: func() { s.read(nil) }},
		{Action: keys.OtherPhone, Hint: len(s.env.State.Devices) > 1, Run: s.choosePhone, Disabled: page.When(len(s.env.State.Devices) == 0, "none is connected")},
	}
	switch {
	case !s.device.Ready():
		return always[1:]
	case !s.checked:
		onward := page.Command{Action: keys.Open, Label: "continue", Hint: true, Run: func() { s.checked = true }, Disabled: page.When(s.checks == nil && s.problem == nil, "the check is still running")}
		return append(append([]page.Command{onward}, always...), page.Moves(&s.details)...)
	case s.walk != nil:
		return []page.Command{{Action: keys.Back, Label: "stop", Hint: true, Run: s.stopWalk, Disabled: page.When(s.walk.request == "", "it has not begun")}}
	case s.finger.asked:
		return []page.Command{{Action: keys.Back, Label: "cancel", Hint: true, Run: func() { s.finger.asked = false }}}
	}
	commands := append(s.panelCommands(), s.saveCommands()...)
	commands = append(commands, s.phoneCommands()...)
	commands = append(commands, s.crosshairCommands()...)
	return append(append(commands, always...),
		page.Command{Action: keys.Geometry, Disabled: s.env.State.CannotDecide(), Run: func() {
			s.checked, s.checks = false, nil
			s.read(nil)
		}},
		page.Command{Action: keys.Next, Run: func() { s.focus = (s.focus + 1) % panels }},
		page.Command{Action: keys.Previous, Run: func() { s.focus = (s.focus + panels - 1) % panels }},
	)
}

func (ch *chooser) noPicture() string {
	return page.When(ch.view.Picture == nil, "the screen has not been read")
}

func (ch *chooser) noLocator() string {
	_, ok := ch.locators.Selected()
	return page.When(!ok, "nothing is selected; "+ch.env.Keys.Key(keys.NamePoint)+" names a point")
}

// cannotChange keeps a second key from acting on lists that do not yet show the first.
func (s *Screen) cannotChange() string {
	return cmp.Or(s.env.State.CannotDecide(), page.When(s.saving || s.reading != nil && s.reading.then != nil, "the last step is not finished"))
}

func (ch *chooser) noCrosshair() string {
	return page.When(ch.cross == nil, "no place is chosen; click the picture, or press "+ch.env.Keys.Key(keys.MoveCrosshair))
}

func (s *Screen) panelCommands() []page.Command {
	if s.focus == pluginsPanel {
		return append(page.Moves(&s.groups), page.Command{Action: keys.Open, Label: "locators", Hint: true, Run: func() { s.focus = locatorsPanel }})
	}
	selected, _ := s.locators.Selected()
	commands := []page.Command{
		{
			Action: keys.Open, Label: "accept", Hint: s.choosing() || !isDone(selected), Run: s.accept,
			Disabled: cmp.Or(s.cannotChange(), s.noLocator(), page.When(s.tested == nil, s.noCrosshair()), page.When(isDone(selected) && !s.choosing(), "it works as it is")),
		},
		{Action: keys.Back, Hint: s.focus == phonePanel, Run: s.back},
	}
	if s.focus == locatorsPanel {
		return slices.Concat(commands, page.Pages(&s.details), page.Moves(&s.locators))
	}
	return append(commands,
		page.Command{Action: keys.Up, Run: func() { s.jump(0, -1) }, Disabled: s.noPicture()},
		page.Command{Action: keys.Down, Run: func() { s.jump(0, 1) }, Disabled: s.noPicture()},
	)
}

// back drops an unsaved choice, and otherwise goes back a panel.
func (s *Screen) back() {
	if s.focus == locatorsPanel && !s.choosing() && s.tested == nil {
		s.focus = pluginsPanel
		return
	}
	s.focus = locatorsPanel
	s.propose()
	if s.finger.moved {
		s.read(nil)
	}
}

func (s *Screen) saveCommands() []page.Command {
	g, _ := s.groups.Selected()
	selected, _ := s.locators.Selected()
	sure, listing := g.count(isSure), s.focus != phonePanel
	return []page.Command{
		{
			Action: keys.AcceptSure, Label: page.When(sure > 0, fmt.Sprintf("accept %d sure", sure)), Hint: listing, Run: s.acceptSure,
			Disabled: cmp.Or(s.cannotChange(), page.When(sure == 0, "this screen has no confident match left")),
		},
		{Action: keys.MoveCrosshair, Hint: s.focus == locatorsPanel, Run: s.focusCrosshair, Disabled: s.noPicture()},
		{Action: keys.Undo, Hint: listing, Run: s.undo, Disabled: cmp.Or(s.cannotChange(), page.When(len(s.undos) == 0, "nothing has been changed"))},
		{Action: keys.Skip, Run: func() { s.selectNext(s.locators.Index()+1, isLeft) }, Disabled: page.When(g.count(isLeft) == 0, "none is left to do")},
		{Action: keys.NamePoint, Hint: g.plugin == "" && listing, Run: func() { s.askName("") }, Disabled: cmp.Or(s.env.State.CannotDecide(), s.noPicture())},
		{Action: keys.ForgetPoint, Run: s.forget, Disabled: cmp.Or(s.cannotChange(), page.When(selected.Point == nil, "it has no point"))},
	}
}

func (s *Screen) phoneCommands() []page.Command {
	selected, _ := s.locators.Selected()
	cannot := cmp.Or(s.env.State.CannotDecide(), page.When(s.acting, "your last action is not finished"))
	noApp := page.When(selected.App == "", "it names no installed app")
	marking := s.focus != pluginsPanel
	return []page.Command{
		{
			Action: keys.WalkScreens, Hint: s.focus != phonePanel, Run: s.walkScreens,
			Disabled: cmp.Or(cannot, s.cannotChange(), page.When(selected.Plugin == "", "your own points belong to no plugin"), noApp),
		},
		{
			Action: keys.OpenApp, Label: page.When(selected.Screen != "", "go there"), Hint: selected.App != s.appShown() || selected.Screen != "" && s.cross == nil,
			Run: func() { s.goTo(selected) }, Disabled: cmp.Or(cannot, noApp),
		},
		{
			Action: keys.TestTap, Hint: marking, Run: s.testTap,
			Disabled: cmp.Or(cannot, s.cannotChange(), s.noCrosshair(), page.When(s.finger.moved, "the phone has moved on from this picture; "+s.env.Keys.Key(keys.Refresh)+" reads it again")),
		},
		{Action: keys.Touch, Hint: marking, Run: s.askTouch, Disabled: cmp.Or(cannot, s.noLocator())},
		{Action: keys.PhoneBack, Run: s.navigate("android.key", request.Params{Key: "back"}), Disabled: cannot},
		{Action: keys.ScrollDown, Run: s.navigate("android.scroll", request.Params{Direction: "down"}), Disabled: cannot},
		{Action: keys.ScrollUp, Run: s.navigate("android.scroll", request.Params{Direction: "up"}), Disabled: cannot},
	}
}

func (ch *chooser) crosshairCommands() []page.Command {
	commands := []page.Command{
		{Action: keys.ZoomCrosshair, Hint: ch.focus == phonePanel, Run: func() { ch.view.ZoomOn(ch.origin()) }},
		{Action: keys.TypePlace, Run: ch.askPlace},
		{Action: keys.SnapLeft, Run: func() { ch.jump(-1, 0) }},
		{Action: keys.SnapRight, Run: func() { ch.jump(1, 0) }},
		{Action: keys.NudgeLeft, Run: func() { ch.nudge(-1, 0) }},
		{Action: keys.NudgeRight, Run: func() { ch.nudge(1, 0) }},
		{Action: keys.NudgeUp, Run: func() { ch.nudge(0, -1) }},
		{Action: keys.NudgeDown, Run: func() { ch.nudge(0, 1) }},
	}
	for i := range commands {
		commands[i].Disabled = ch.noPicture()
	}
	return append(commands, page.Pages(&ch.details)...)
}
