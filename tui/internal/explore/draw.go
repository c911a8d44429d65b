package explore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	// With twoColumns beside the phone, the details stand next to the tree and not below it.
	twoColumns  = 100
	detailsRows = 9
	// maxHighlights is more than a screen can show apart.
	maxHighlights = 200
)

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	status, c := c.SplitY(1)
	s.drawStatus(status.Pad(1))
	if s.view.Picture == nil || s.saved == "" && !s.device.Ready() {
		s.drawNothing(widget.Panel{Title: "Explore", Focused: true}.Draw(c))
		return
	}
	c.WantHover()
	c.OnMouse(s.mouseElsewhere)
	width := min(max(s.view.Width(c.H-2)*max(1, s.view.Zoom), 18)+2, c.W*11/20)
	left, phone := c.SplitX(c.W - width)
	tree, details := left.SplitY(left.H - min(max(detailsRows, left.H/3), left.H/2))
	if left.W >= twoColumns {
		tree, details = left.SplitX(left.W * 11 / 20)
	} else if s.focus == detailsPanel || s.comparing {
		tree, details = left.SplitY(left.H / 3)
	}
	s.drawTree(tree)
	s.drawDetails(details)
	s.drawPhone(phone)
}

func (in *inspector) panel(which panel, title, note string) widget.Panel {
	return widget.Panel{Title: title, Note: note, Focused: in.focus == which, OnClick: func() { in.focus = which }}
}

func (s *Screen) drawNothing(c canvas.Canvas) {
	open := canvas.Line{canvas.Plain("\n\n"), s.env.Key(keys.OpenScreen), canvas.Plain(" opens a saved screen, which needs no phone.")}
	title, advice := "Reading the screen…", canvas.Line(nil)
	switch {
	case s.device.ID == "":
		title, advice = "No phone is ready.", append(canvas.Line{canvas.Plain("Connect one and accept its USB debugging prompt.")}, open...)
	case !s.device.Ready():
		title, advice = s.device.Name()+" is "+cmp.Or(s.device.State, "not connected")+".", append(canvas.Line{canvas.Plain(s.device.Remedy)}, open...)
	case s.problem != nil:
		title, advice = "The screen cannot be read.", canvas.Line{canvas.Danger.Text(s.problem.Error())}
	}
	widget.Empty(c, title, advice...)
}

// drawStatus says what is shown, and every mode that is on.
func (s *Screen) drawStatus(c canvas.Canvas) {
	var modes canvas.Line
	badge := func(color canvas.Color, text string) {
		if text != "" {
			modes = append(modes, color.Badge(text), canvas.Plain(" "))
		}
	}
	live, driving := s.saved == "", s.wheel.holds(s.device.ID)
	badge(canvas.Warning, page.When(!live, "SAVED"))
	badge(canvas.Warning, page.When(driving, "DRIVING"))
	if s.recorder.recording != nil {
		badge(canvas.Danger, fmt.Sprintf("● REC %d", len(s.recorder.recording.steps)))
	}
	badge(canvas.Success, page.When(live && s.following, "FOLLOWING"))
	badge(canvas.Warning, page.When(live && s.device.Locked, "LOCKED"))
	if work := cmp.Or(page.When(s.driver.acting, "working…"), page.When(s.busy() != "", "reading…")); work != "" {
		c = c.Right(0, canvas.Warning.Text(work))
	}
	switch driver := s.device.DrivenBy; {
	case s.pointer.dragFrom != nil:
		modes = append(modes, canvas.Plain("Move to where the drag ends."))
	case driving:
		modes = append(modes, canvas.Plain("Agents wait. Click taps, hold presses, drag swipes."))
	case live && driver != "" && driver != s.env.State.Status.You.Name:
		modes = append(modes, canvas.Warning.Text(driver+" has the wheel."))
	case s.view.Picture != nil:
		state := s.view.Picture.Snapshot.State
		modes = append(modes, canvas.Plain(state.App), canvas.Muted.Text(" "+strings.TrimPrefix(state.Activity, state.App)))
	}
	c.Text(0, 0, modes...)
}

func (in *inspector) drawTree(c canvas.Canvas) {
	o := &in.outline
	frame := in.panel(treePanel, "Tree", fmt.Sprintf("%d of %s", len(o.Items()), widget.Count(len(o.entries), "node")))
	switch found := len(o.Items()); {
	case !o.narrowed():
	case !o.query.selector:
		frame.Title, frame.Note = "Search", fmt.Sprintf("/%s · %d found", o.query.text, found)
	case found == 1:
		frame.Title, frame.Note, frame.Color = "Selector", "✓ unique", canvas.Success
	case found > 1:
		frame.Title, frame.Note, frame.Color = "Selector", fmt.Sprintf("%d matches: not unique", found), canvas.Warning
	default:
		frame.Title, frame.Note = "Selector", ""
	}
	c = frame.Draw(c)
	switch {
	case in.tree() == nil:
		widget.Empty(c, "No UI tree.", canvas.Plain(in.view.Picture.Snapshot.TreeError+"\n\nYou can still point at the picture and tap."))
	case o.badQuery != nil:
		widget.Empty(c, "", canvas.Warning.Text(o.badQuery.Error()))
	case len(o.Items()) == 0:
		widget.Empty(c, "Nothing matches.")
	default:
		o.Draw(c, in.focus == treePanel)
	}
}

func (o *outline) drawRow(c canvas.Canvas, e *entry) {
	x := 0
	if !o.narrowed() {
		x = e.depth
		if !o.all {
			x *= 2
		}
		x = min(x, c.W/2)
		if e.below > 0 {
			sign := "▾"
			if o.folded[e.path] {
				sign, c = "▸", c.Right(0, canvas.Muted.Text(fmt.Sprintf("+%d", e.below)))
			}
			c.Text(x, 0, canvas.Muted.Text(sign))
			c.Sub(x, 0, 2, 1).OnClick(func() {
				o.Select(e.id)
				o.toggleFold()
			})
		}
		x += 2
	}
	c.Text(x, 0, summary(e.Node, o.folded[e.path])...)
}

// summary is a node on one line. What takes a touch is bold.
func summary(n *screen.Node, folded bool) canvas.Line {
	kind := canvas.Muted.Text(n.Kind())
	if n.Tappable() || n.Editable() {
		kind = canvas.Accent.Strong(n.Kind())
	}
	line := canvas.Line{kind}
	if n.Checkable {
		line = append(line, canvas.Plain(cmp.Or(page.When(n.Checked, " [x]"), " [ ]")))
	}
	switch words := strings.Join(strings.Fields(ownWords(n)), " "); {
	case words == "" && folded:
		line = append(line, canvas.Muted.Text(page.When(n.Label() != "", " "+n.Label())))
	case words == "":
	case n.Text == "":
		line = append(line, canvas.Plain(" ‹"+words+"›"))
	default:
		line = append(line, canvas.Plain(` "`+words+`"`))
	}
	return append(line, canvas.Muted.Text(page.When(n.ID() != "", " #"+n.ID())+page.When(n.Scrollable, " ↕")+page.When(!n.Enabled, " disabled")))
}

func (in *inspector) drawDetails(c canvas.Canvas) {
	frame, more := in.panel(detailsPanel, "Element", ""), keys.Previous
	if in.comparing {
		frame.Title, frame.Note = "Changes", "since the screen before"
		in.details.Set(in.describeChanges())
	} else {
		in.details.Set(in.describe())
	}
	switch in.focus {
	case detailsPanel:
		more = keys.PageDown
	case phonePanel:
		more = keys.Next
	}
	in.details.Draw(frame.Draw(c).Pad(1), in.env.Keys.Key(more))
}

func (s *Screen) drawPhone(c canvas.Canvas) {
	frame := s.panel(phonePanel, cmp.Or(s.saved, s.env.State.DeviceName(s.device.ID)), "")
	if s.wheel.holds(s.device.ID) {
		frame.Color = canvas.Warning
	}
	inside := frame.Draw(c)
	s.view.Draw(inside, s.env.Picture, s.marks())
	note := canvas.Muted.Text(" " + s.view.Picture.Size.String() + " ")
	if at := cmp.Or(s.pointer.hover, s.pointer.exact); at != nil {
		note = canvas.Strong(" " + at.String() + " ")
	}
	edge := c.Row(c.H-1).Pad(1).Right(0, note)
	if s.view.Zoom > 1 {
		edge.Text(0, 0, canvas.Muted.Text(fmt.Sprintf(" ×%d ", s.view.Zoom)))
	}
}

func (in *inspector) marks() phoneview.Marks {
	marks := phoneview.Marks{Crosshair: in.pointer.exact}
	switch n, press := in.outline.node(), in.pointer.press; {
	case press != nil && press.from != press.to:
		marks.Target = &core.Target{Point: press.from, To: press.to}
	case in.pointer.dragFrom != nil:
		marks.Target = &core.Target{Point: *in.pointer.dragFrom, To: in.spot()}
	case n != nil && !n.Visible().Empty():
		marks.Target = &core.Target{Bounds: n.Visible()}
		if in.pointer.exact == nil && in.view.Zoom < 2 {
			marks.Target.Label = n.Label()
		}
	}
	if in.known() && in.facts.verdict.Risk == core.Commit {
		marks.Color = canvas.Danger
	}
	switch {
	case in.outline.narrowed() && in.outline.query.selector:
		for _, e := range in.outline.Items() {
			marks.Highlights = append(marks.Highlights, e.Visible())
		}
	case in.comparing:
		marks.Highlights = phoneview.Changed(in.changes)
	}
	marks.Highlights = marks.Highlights[:min(len(marks.Highlights), maxHighlights)]
	return marks
}
