package explore

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	return slices.Concat(s.backCommands(), s.firstCommands(), s.driveCommands(), s.lookCommands(), s.sourceCommands(), s.moveCommands())
}

func (s *Screen) noPicture() string {
	return page.When(s.view.Picture == nil, "no screen has been read")
}

func (s *Screen) noTree() string { return page.When(s.tree() == nil, "the screen has no UI tree") }

func (s *Screen) noPhone() string {
	return cmp.Or(page.When(s.saved != "", "this is a saved screen"), page.When(!s.device.Ready(), "no phone is ready"))
}

func (s *Screen) cannotDrive() string { return cmp.Or(s.env.State.CannotDecide(), s.noPhone()) }

// busy says why the picture may be behind the phone.
func (s *Screen) busy() string {
	return cmp.Or(page.When(s.acting, "your last step is not finished"), page.When(s.reading != nil && !s.reading.quiet, "the screen is being read"))
}

// cannotAim guards the inputs that take their place from the picture.
func (s *Screen) cannotAim() string { return cmp.Or(s.cannotDrive(), s.busy(), s.noPicture()) }

// backCommands undoes the innermost thing that is under way.
func (s *Screen) backCommands() []page.Command {
	back := page.Command{Action: keys.Back, Hint: true}
	switch {
	case s.pointer.dragFrom != nil:
		back.Label, back.Run = "cancel", func() { s.pointer.dragFrom = nil }
		return []page.Command{{Action: keys.Drag, Label: "drag to here", Hint: true, Run: s.drag, Disabled: s.cannotAim()}, back}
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
func (s *Screen) firstCommands() (commands []page.Command) {
	if s.recording != nil {
		commands = s.recordingCommands()
	}
	return append(append(commands, s.pluginCommands()...),
		page.Command{Action: keys.TapHere, Hint: true, Run: s.tap(false), Disabled: s.cannotTap()},
		page.Command{Action: keys.CopySelector, Hint: true, Run: s.copySelector, Disabled: s.cannotCopy()},
		page.Command{Action: keys.Filter, Label: "search", Hint: true, Run: func() { s.askQuery("Search", "words, an id or a class", false) }, Disabled: s.noTree()},
		page.Command{Action: keys.Wheel, Label: page.When(s.wheel.wanted != "", "let go"), Hint: true, Run: s.toggleWheel, Disabled: page.When(s.wheel.wanted == "", s.cannotDrive())},
	)
}

func (s *Screen) driveCommands() []page.Command {
	cannot := s.cannotDrive()
	return []page.Command{
		{Action: keys.TypeText, Hint: true, Run: s.askText, Disabled: s.cannotAim()},
		{Action: keys.PressBack, Hint: true, Run: s.does(key("back")), Disabled: cannot},
		{Action: keys.Launch, Hint: true, Run: s.chooseApp, Disabled: cannot},
		{Action: keys.LongPress, Run: s.tap(true), Disabled: s.cannotTap()},
		{Action: keys.Drag, Run: s.drag, Disabled: s.cannotAim()},
		{Action: keys.PressEnter, Run: s.does(key("enter")), Disabled: cannot},
		{Action: keys.PressHome, Run: s.does(key("home")), Disabled: cannot},
		{Action: keys.SwipeDown, Run: s.does(scroll(1)), Disabled: cannot},
		{Action: keys.SwipeUp, Run: s.does(scroll(-1)), Disabled: cannot},
		{Action: keys.RunHere, Run: s.chooseCapability, Disabled: cannot},
	}
}

func (s *Screen) lookCommands() []page.Command {
	judged := s.known() && s.facts.current
	return []page.Command{
		{Action: keys.TrySelector, Hint: true, Run: func() { s.askQuery("Selector", "id=delete near=(text=Alice)", true) }, Disabled: s.noTree()},
		{Action: keys.Changes, Hint: !s.comparing, Run: func() { s.comparing = !s.comparing; s.details.Rewind() }, Disabled: s.noTree()},
		{Action: keys.Zoom, Hint: true, Run: func() { s.view.ZoomOn(s.spot()) }, Disabled: s.noPicture()},
		{Action: keys.CopyLocator, Run: s.copyLocator, Disabled: cmp.Or(s.cannotCopy(), page.When(!judged, "its risk is still being judged"))},
		{Action: keys.AllNodes, Label: page.When(s.outline.all, "fewer nodes"), Run: s.outline.toggleAll, Disabled: s.noTree()},
	}
}

func (s *Screen) askQuery(title, example string, selector bool) {
	prompt := &widget.Prompt{Title: title, Placeholder: example, OnChange: func(text string) { s.outline.narrow(query{text, selector}) }}
	if s.outline.query.selector == selector {
		prompt.Value = s.outline.query.text
	}
	s.focus = treePanel
	s.env.Open(prompt)
}

func (s *Screen) sourceCommands() []page.Command {
	notRecording := "nothing is being recorded; " + s.env.Keys.Key(keys.Record) + " starts"
	return []page.Command{
		{Action: keys.Refresh, Hint: s.view.Picture == nil, Run: s.read, Disabled: s.noPhone()},
		{Action: keys.Follow, Label: page.When(s.following, "stop following"), Hint: true, Run: s.toggleFollow, Disabled: s.noPhone()},
		{Action: keys.Record, Hint: true, Run: s.toggleRecording, Disabled: s.cannotDrive()},
		{Action: keys.Assert, Disabled: notRecording}, {Action: keys.Parameter, Disabled: notRecording},
		{Action: keys.Review, Disabled: notRecording}, {Action: keys.DeleteStep, Disabled: notRecording},
		{Action: keys.Replay, Run: s.chooseMacro, Disabled: s.cannotDrive()},
		{Action: keys.SaveScreen, Run: s.askSave, Disabled: s.noTree()},
		{Action: keys.OpenScreen, Hint: s.noPhone() != "", Run: s.chooseSaved},
		{Action: keys.ExplorePhone, Hint: len(s.env.State.Devices) > 1, Run: s.choosePhone, Disabled: page.When(len(s.env.State.Devices) == 0, "none is connected")},
	}
}

func (s *Screen) moveCommands() []page.Command {
	commands := []page.Command{
		{Action: keys.Fold, Run: s.outline.toggleFold},
		{Action: keys.Open, Label: "fold", Run: s.outline.toggleFold},
		{Action: keys.PointAt, Run: s.askPoint},
		{Action: keys.PointLeft, Run: s.nudge(-1, 0)},
		{Action: keys.PointRight, Run: s.nudge(1, 0)},
		{Action: keys.PointUp, Run: s.nudge(0, -1)},
		{Action: keys.PointDown, Run: s.nudge(0, 1)},
		{Action: keys.Next, Run: func() { s.focus = (s.focus + 1) % panels }},
		{Action: keys.Previous, Run: func() { s.focus = (s.focus + panels - 1) % panels }},
	}
	switch s.focus {
	case phonePanel:
		commands = append(commands,
			page.Command{Action: keys.Left, Run: s.jump(-1, 0)}, page.Command{Action: keys.Right, Run: s.jump(1, 0)},
			page.Command{Action: keys.Up, Run: s.jump(0, -1)}, page.Command{Action: keys.Down, Run: s.jump(0, 1)},
		)
	case detailsPanel:
		commands = append(commands, page.Moves(&s.details)...)
	default:
		commands = append(commands, page.Command{Action: keys.Left, Run: s.outline.close}, page.Command{Action: keys.Right, Run: s.outline.open})
		commands = append(commands, page.Moves(&s.outline)...)
	}
	for i := range commands {
		commands[i].Disabled = s.noPicture()
	}
	return commands
}
