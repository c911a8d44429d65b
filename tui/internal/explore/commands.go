package explore

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
)

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	return slices.Concat(s.backCommands(), s.firstCommands(), s.driveCommands(), s.lookCommands(), s.sourceCommands(), s.moveCommands())
}

func (s *Screen) noPhone() string {
	return cmp.Or(page.When(s.saved != "", "this is a saved screen"), page.When(!s.device.Ready(), "no phone is ready"))
}

func (s *Screen) cannotDrive() string { return cmp.Or(s.env.State.CannotDecide(), s.noPhone()) }

// busy says why the picture may be behind the phone.
func (s *Screen) busy() string {
	return cmp.Or(page.When(s.driver.acting, "your last step is not finished"), page.When(s.reading != nil && !s.reading.quiet, "the screen is being read"))
}

// cannotAim guards the inputs that take their place from the picture.
func (s *Screen) cannotAim() string { return cmp.Or(s.cannotDrive(), s.busy(), s.noPicture()) }

// backCommands undoes the innermost thing that is under way.
func (s *Screen) backCommands() []page.Command {
	back := page.Command{Action: keys.Back, Hint: true}
	switch {
	case s.pointer.dragFrom != nil:
		back.Label, back.Run = "cancel", func() { s.pointer.dragFrom = nil }
		return []page.Command{{Action: keys.Drag, Label: "drag to here", Hint: true, Run: s.driver.drag, Disabled: s.cannotAim()}, back}
	case s.outline.narrowed():
		back.Label, back.Run = "whole tree", func() { s.outline.narrow(query{}) }
	case s.comparing:
		back.Label, back.Run = "details", func() { s.comparing = false }
	case s.view.Zoom > 1:
		back.Label, back.Run = "zoom out", func() { s.view.Zoom = 0 }
	case s.focus != treePanel:
		back.Hint, back.Run = false, func() { s.focus = treePanel }
	case s.saved != "" && s.device.Ready():
		back.Label, back.Run = "to the phone", s.leaveSaved
	default:
		return nil
	}
	return []page.Command{back}
}

func (s *Screen) cannotTap() string {
	return cmp.Or(s.cannotAim(), page.When(s.pointer.exact == nil, s.cannotCopy()))
}

// firstCommands are those that even a narrow hint line has room for.
func (s *Screen) firstCommands() []page.Command {
	unfinished := page.When(s.driver.acting, s.busy())
	return append(s.recorder.commands(s.busy(), unfinished),
		s.recorder.pluginCommand(unfinished),
		page.Command{Action: keys.TapHere, Hint: true, Run: s.driver.tap(false), Disabled: s.cannotTap()},
		page.Command{Action: keys.CopySelector, Hint: true, Run: s.copySelector, Disabled: s.cannotCopy()},
		page.Command{Action: keys.Filter, Label: "search", Hint: true, Run: func() { s.askQuery("Search", "words, an id or a class", false) }, Disabled: s.noTree()},
		page.Command{Action: keys.Wheel, Label: page.When(s.wheel.wanted != "", "let go"), Hint: true, Run: func() { s.wheel.toggle(s.device.ID) },
			Disabled: page.When(s.wheel.wanted == "", s.cannotDrive())},
	)
}

func (s *Screen) driveCommands() []page.Command {
	cannot := s.cannotDrive()
	return []page.Command{
		{Action: keys.TypeText, Hint: true, Run: s.driver.askText, Disabled: s.cannotAim()},
		{Action: keys.PressBack, Hint: true, Run: s.driver.does(key("back")), Disabled: cannot},
		{Action: keys.Launch, Hint: true, Run: s.driver.chooseApp, Disabled: cannot},
		{Action: keys.LongPress, Run: s.driver.tap(true), Disabled: s.cannotTap()},
		{Action: keys.Drag, Run: s.driver.drag, Disabled: s.cannotAim()},
		{Action: keys.PressEnter, Run: s.driver.does(key("enter")), Disabled: cannot},
		{Action: keys.PressHome, Run: s.driver.does(key("home")), Disabled: cannot},
		{Action: keys.SwipeDown, Run: s.driver.does(scroll(1)), Disabled: cannot},
		{Action: keys.SwipeUp, Run: s.driver.does(scroll(-1)), Disabled: cannot},
		{Action: keys.RunHere, Run: s.driver.chooseCapability, Disabled: cannot},
	}
}

func (s *Screen) sourceCommands() []page.Command {
	return []page.Command{
		{Action: keys.Refresh, Hint: s.view.Picture == nil, Run: s.read, Disabled: s.noPhone()},
		{Action: keys.Follow, Label: page.When(s.following, "stop following"), Hint: true, Run: s.toggleFollow, Disabled: s.noPhone()},
		{Action: keys.Record, Hint: true, Run: s.recorder.toggle, Disabled: s.cannotDrive()},
		{Action: keys.Replay, Run: s.driver.chooseMacro, Disabled: s.cannotDrive()},
		{Action: keys.SaveScreen, Run: func() { askSave(s.env, s.view.Picture) }, Disabled: s.noTree()},
		{Action: keys.OpenScreen, Hint: s.noPhone() != "", Run: func() { chooseSaved(s.env, s.showSaved) }},
		{Action: keys.ExplorePhone, Hint: len(s.env.State.Devices) > 1, Run: s.choosePhone, Disabled: page.When(len(s.env.State.Devices) == 0, "none is connected")},
	}
}
