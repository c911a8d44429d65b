package explore

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

type panel int

const (
	treePanel panel = iota
	phonePanel
	detailsPanel
	panels
)

// inspector is the screen on show, with the element or the pixel that is
// selected on it. It neither reads a phone nor sends anything to one.
type inspector struct {
	env    *page.Env
	shown  bool
	focus  panel
	device core.Device
	saved  string // the name of the file that is shown in the phone's place

	view    phoneview.View
	outline outline
	details widget.Pager
	pointer pointer
	facts   facts
	// changes lead from the last screen that said something else to this one.
	changes   []screen.Change
	comparing bool
}

// take shows a screen, and keeps as much of the person's place as is still on it.
func (in *inspector) take(picture *phoneview.Picture, following bool) {
	before, place, center := in.view.Picture, in.pointer, in.view.Center
	in.view.Picture = picture
	changed := false
	if before != nil && picture != nil {
		changes := slices.DeleteFunc(screen.Diff(before.Snapshot.Tree, in.tree(), picture.Snapshot.At.Sub(before.Snapshot.At)), func(c screen.Change) bool { return c.Tick })
		changed = len(changes) > 0
		if changed || in.saved != "" {
			in.changes = changes
		}
	}
	in.facts.current = false
	kept := in.outline.load(in.tree())
	// A search was for the screen before. One that is being typed, or whose find is being watched, stays.
	if changed && in.outline.narrowed() && !in.outline.query.selector && !in.env.Covered() && (!kept || !following) {
		in.outline.narrow(query{})
	}
	in.pointer = pointer{}
	sameSize := picture != nil && before != nil && before.Size == picture.Size
	if sameSize && (kept || in.tree() == nil) {
		in.pointer, in.view.Center = place, center
	}
	in.inspect()
}

// tree is nil when there is no screen, or its elements cannot be read.
func (in *inspector) tree() *screen.Tree {
	if in.view.Picture == nil {
		return nil
	}
	return in.view.Picture.Snapshot.Tree
}

func (in *inspector) noPicture() string {
	return page.When(in.view.Picture == nil, "no screen has been read")
}

func (in *inspector) noTree() string { return page.When(in.tree() == nil, "the screen has no UI tree") }

func (in *inspector) lookCommands() []page.Command {
	judged := in.known() && in.facts.current
	return []page.Command{
		{Action: keys.TrySelector, Hint: true, Run: func() { in.askQuery("Selector", "id=delete near=(text=Alice)", true) }, Disabled: in.noTree()},
		{Action: keys.Changes, Hint: !in.comparing, Run: in.toggleChanges, Disabled: in.noTree()},
		{Action: keys.Zoom, Hint: true, Run: func() { in.view.ZoomOn(in.spot()) }, Disabled: in.noPicture()},
		{Action: keys.CopyLocator, Run: in.copyLocator, Disabled: cmp.Or(in.cannotCopy(), page.When(!judged, "its risk is still being judged"))},
		{Action: keys.AllNodes, Label: page.When(in.outline.all, "fewer nodes"), Run: in.outline.toggleAll, Disabled: in.noTree()},
	}
}

func (in *inspector) toggleChanges() {
	in.comparing = !in.comparing
	in.details.Rewind()
}

func (in *inspector) askQuery(title, example string, selector bool) {
	prompt := &widget.Prompt{Title: title, Placeholder: example, OnChange: func(text string) { in.outline.narrow(query{text, selector}) }}
	if in.outline.query.selector == selector {
		prompt.Value = in.outline.query.text
	}
	in.focus = treePanel
	in.env.Open(prompt)
}

func (in *inspector) moveCommands() []page.Command {
	commands := []page.Command{
		{Action: keys.Fold, Run: in.outline.toggleFold},
		{Action: keys.Open, Label: "fold", Run: in.outline.toggleFold},
		{Action: keys.PointAt, Run: in.askPoint},
		{Action: keys.PointLeft, Run: in.nudge(-1, 0)},
		{Action: keys.PointRight, Run: in.nudge(1, 0)},
		{Action: keys.PointUp, Run: in.nudge(0, -1)},
		{Action: keys.PointDown, Run: in.nudge(0, 1)},
		{Action: keys.Next, Run: func() { in.focus = (in.focus + 1) % panels }},
		{Action: keys.Previous, Run: func() { in.focus = (in.focus + panels - 1) % panels }},
	}
	switch in.focus {
	case phonePanel:
		commands = append(commands,
			page.Command{Action: keys.Left, Run: in.jump(-1, 0)}, page.Command{Action: keys.Right, Run: in.jump(1, 0)},
			page.Command{Action: keys.Up, Run: in.jump(0, -1)}, page.Command{Action: keys.Down, Run: in.jump(0, 1)},
		)
	case detailsPanel:
		commands = append(commands, page.Moves(&in.details)...)
	default:
		commands = append(commands, page.Command{Action: keys.Left, Run: in.outline.close}, page.Command{Action: keys.Right, Run: in.outline.open})
		commands = append(commands, page.Moves(&in.outline)...)
	}
	for i := range commands {
		commands[i].Disabled = in.noPicture()
	}
	return commands
}
