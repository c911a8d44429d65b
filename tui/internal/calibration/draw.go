package calibration

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	pluginsWidth = 24
	detailsRows  = 11
	// loupeWidth columns go to a close view of the crosshair, where twice as many are left beside it.
	loupeWidth = 38
	loupeZoom  = 5
)

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	if !s.device.Ready() {
		s.drawNoPhone(c)
		return
	}
	left, phone := c.SplitX(c.W - min(max(s.view.Width(c.H-2), 18)+2, c.W*2/5))
	s.drawPhone(phone)
	if !s.checked {
		s.env.DrawText(left, widget.Panel{Title: "Geometry", Focused: true}, &s.details, s.geometry())
		return
	}
	lists, below := left.SplitY(left.H - min(max(detailsRows, left.H/2), left.H*3/5))
	plugins, locators := lists.SplitX(min(max(pluginsWidth, lists.W/4), lists.W*2/5))
	s.groups.Draw(s.panel(pluginsPanel, "Plugins").Draw(plugins), s.focus == pluginsPanel)
	s.drawLocators(locators)
	if below.W >= 3*loupeWidth {
		var loupe canvas.Canvas
		below, loupe = below.SplitX(below.W - loupeWidth)
		s.drawLoupe(loupe)
	}
	title := "Details"
	if selected, ok := s.locators.Selected(); ok {
		title = selected.Name
	}
	s.env.DrawText(below, widget.Panel{Title: title}, &s.details, s.describe())
}

func (ch *chooser) panel(which panel, title string) widget.Panel {
	return widget.Panel{Title: title, Focused: ch.checked && ch.focus == which, OnClick: func() { ch.focus = which }}
}

func (s *Screen) drawNoPhone(c canvas.Canvas) {
	inside := widget.Panel{Title: "Calibrate", Focused: true}.Draw(c)
	if s.device.ID == "" {
		widget.Empty(inside, "No phone is ready.", canvas.Plain("Connect one and accept its USB debugging prompt. "), s.env.Key(keys.ShowDevices), canvas.Plain(" lists the phones."))
		return
	}
	widget.Empty(inside, s.device.Name()+" is "+s.device.State+".", canvas.Plain(s.device.Remedy))
}

func drawGroup(c canvas.Canvas, g group) {
	name, done := canvas.Plain(g.title()), g.count(isDone)
	progress := canvas.Muted.Text(fmt.Sprintf(" %d/%d", done, len(g.standings)))
	switch {
	case g.absent():
		name, progress = canvas.Muted.Text(g.title()), canvas.Muted.Text(" no app")
	case len(g.standings) == 0:
		progress.Text = ""
	case g.count(isUnchecked) == len(g.standings):
		progress.Text = cmp.Or(page.When(c.W >= 24, " unchecked"), fmt.Sprintf(" ?/%d", len(g.standings)))
	case g.count(calibrate.Standing.Needed) > 0:
		progress = canvas.Warning.Strong(" !" + progress.Text)
	case done == len(g.standings):
		progress = canvas.Success.Text(" ✓" + progress.Text)
	}
	c.Right(0, progress).Text(0, 0, name)
}

func (ch *chooser) drawLocators(c canvas.Canvas) {
	g, _ := ch.groups.Selected()
	inside := ch.panel(locatorsPanel, g.title()).Draw(c)
	if len(g.standings) == 0 {
		widget.Empty(inside, "None yet.", ch.env.Key(keys.NamePoint), canvas.Plain(" names a place on the phone, for agents to tap by that name."))
		return
	}
	bar, rows := inside.SplitY(1)
	done, all := g.count(isDone), len(g.standings)
	bar = bar.Pad(1)
	if g.count(isUnchecked) == all {
		bar.Text(0, 0, ch.env.Key(keys.WalkScreens), canvas.Plain(" checks them on the phone"))
	} else {
		bar = bar.Right(0, canvas.Strong(fmt.Sprintf(" %d of %d", done, all)))
		filled := bar.W * done / all
		bar.Text(0, 0, canvas.Success.Text(strings.Repeat("━", filled)), canvas.Border.Text(strings.Repeat("┄", bar.W-filled)))
	}
	ch.locators.Draw(rows, ch.focus == locatorsPanel)
}

func drawLocator(c canvas.Canvas, l calibrate.Standing) {
	sign, word := stateOf(l)
	if isLeft(l) && l.Suggestion != nil {
		word = confidence(l.Suggestion)
	}
	c = c.Right(0, canvas.Plain(" "), word)
	end := c.Text(0, 0, sign, canvas.Plain(" "+shortName(l)))
	if c.W >= 50 {
		c.Text(max(end, 22)+2, 0, canvas.Muted.Text(l.Description))
	}
}

func stateOf(l calibrate.Standing) (sign, word canvas.Span) {
	switch {
	case isAbsent(l):
		return canvas.Muted.Text("-"), canvas.Muted.Text("no app")
	case l.Works():
		return canvas.Success.Strong("✓"), canvas.Success.Text(string(l.Outcome))
	case l.State == calibrate.Drifted:
		return canvas.Warning.Strong("!"), canvas.Warning.Text("drifted")
	case l.State == calibrate.Missing:
		return canvas.Warning.Strong("○"), canvas.Warning.Text("needed")
	case l.Needed():
		return canvas.Danger.Strong("✗"), canvas.Danger.Text("missing")
	case isUnreached(l):
		return canvas.Muted.Text("·"), canvas.Muted.Text("not reached")
	}
	return canvas.Muted.Text("·"), canvas.Muted.Text("unchecked")
}

func confidence(s *calibrate.Suggestion) canvas.Span {
	switch percent := fmt.Sprintf(" %.0f %%", 100*s.Confidence); {
	case s.Confident():
		return canvas.Success.Text("sure" + percent)
	case s.Confidence > 0.5:
		return canvas.Warning.Text("likely" + percent)
	default:
		return canvas.Danger.Text("guess" + percent)
	}
}

func (s *Screen) drawPhone(c canvas.Canvas) {
	frame := s.panel(phonePanel, s.env.State.DeviceName(s.device.ID))
	if s.finger.asked {
		frame.Color = canvas.Warning
	}
	inside := frame.Draw(c)
	if s.view.Picture == nil {
		widget.Empty(inside, cmp.Or(page.When(s.reading != nil, "Reading…"), "No picture."))
		return
	}
	s.view.Draw(inside, s.env.Picture, s.marks())
	status := cmp.Or(
		page.When(s.reading != nil, "reading…"), page.When(s.acting, "working…"), page.When(s.finger.moved, "as it was"),
		page.When(s.view.Zoom > 1, fmt.Sprintf("zoom ×%d", s.view.Zoom)), s.view.Picture.Size.String(),
	)
	c.Pad(1).Right(c.H-1, canvas.Muted.Text(" "+status+" "))
}

// marks boxes the control that a selector would find, and otherwise shows the very point.
func (ch *chooser) marks() phoneview.Marks {
	switch cross := ch.cross; {
	case cross == nil || !ch.checked:
		return phoneview.Marks{}
	case cross.control == nil || cross.exact:
		return phoneview.Marks{Crosshair: &cross.at}
	default:
		return phoneview.Marks{Color: canvas.Warning, Target: &core.Target{Label: cross.control.Label(), Bounds: cross.control.Visible()}}
	}
}

func (ch *chooser) drawLoupe(c canvas.Canvas) {
	inside := widget.Panel{Title: "Close up"}.Draw(c)
	if ch.cross == nil {
		widget.Empty(inside, "", canvas.Muted.Text("What lies round the crosshair shows here."))
		return
	}
	ch.loupe.Zoom = loupeZoom * max(1, ch.view.Zoom)
	marks := ch.marks()
	if marks.Target != nil {
		marks.Target.Label = "" // it would cover what the close view is for
	}
	ch.loupe.Draw(inside, ch.env.Picture, marks)
}
