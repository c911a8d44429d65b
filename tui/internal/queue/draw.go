package queue

import (
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	// leastMiddle is the columns that the middle keeps. The side panels give way first, then the phone.
	leastMiddle = 36
	// roomToDecide is the columns that a request gets before the side panels get any.
	roomToDecide = 60
)

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	s.refresh()
	s.recap.noteDrawn()
	if s.recap.shown {
		s.recap.draw(c)
		return
	}
	s.grants.relist(c)
	if len(s.grants.Items()) == 0 && s.focus == grantsPanel {
		s.setFocus(waitingPanel)
	}
	sideWidth, phoneWidth := s.widths(c)
	side, rest := c.SplitX(sideWidth)
	middle, phone := rest.SplitX(rest.W - phoneWidth)
	s.drawSide(side)
	s.drawMiddle(middle)
	if s.review.now.shown() {
		s.review.now.draw(phone)
	} else {
		s.review.phone.Draw(phone)
	}
}

// widths shares out the columns beside the middle. Whether the side panels show
// does not depend on the phone's panel, so that they stay put as the selection moves.
func (s *Screen) widths(c canvas.Canvas) (side, phone int) {
	side, phone = max(21, min(c.W/5, 36)), s.review.phone.Width(c)
	if s.review.now.shown() {
		phone = s.review.now.view.PanelWidth(c)
	}
	least := leastMiddle
	if len(s.env.State.Pending) > 0 {
		least = roomToDecide
	}
	if s.focus == waitingPanel && c.W-side-phone < least {
		side = 0
	}
	if !s.review.now.shown() && (!s.review.hasScreen || c.W-side-phone < leastMiddle) {
		phone = 0
	}
	return side, phone
}

func (s *Screen) frame(p panel, title, note string) widget.Panel {
	return widget.Panel{Title: title, Note: note, Focused: s.focus == p, OnClick: func() { s.setFocus(p) }}
}

func (s *Screen) drawSide(c canvas.Canvas) {
	devices, c := c.SplitY(min(max(len(s.devices.Items()), 2)+2, c.H/3))
	devices = s.frame(devicesPanel, "Devices", "").Draw(devices)
	s.devices.Draw(devices, s.focus == devicesPanel)
	if len(s.devices.Items()) == 0 {
		widget.Empty(devices, "No phone")
	}
	s.capabilities.draw(c, s.frame(capabilitiesPanel, "Capabilities", ""))
}

func deviceRow(c canvas.Canvas, d core.Device) {
	mark, condition := widget.DeviceCondition(d)
	c.Right(0, condition).Text(0, 0, mark, canvas.Plain(d.Name()))
}

func (s *Screen) drawMiddle(c canvas.Canvas) {
	roomy := c.H >= 32
	rows := c.H / 4
	if n := len(s.waiting.Items()); n > 0 { // the list takes what it needs, and the request the rest
		rows = min(max(n, 2)+2, c.H*2/5)
	}
	waiting, c := c.SplitY(max(3, rows))
	if roomy {
		var activity canvas.Canvas
		c, activity = c.SplitY(c.H - (c.H+waiting.H)/5)
		activity = widget.Panel{Title: "Activity"}.Draw(activity)
		s.drawActivity(activity)
		if len(s.env.State.Active)+len(s.env.State.Settled)+len(s.recap.earlier) == 0 {
			widget.Empty(activity, "", canvas.Muted.Text("What runs, and how it ends, is listed here."))
		}
	}
	if spare := s.drawWaiting(waiting); !roomy {
		s.drawActivity(spare)
	}
	c = s.grants.draw(c, s.frame(grantsPanel, "Grants", ""))
	switch _, selected := s.waiting.Selected(); {
	case s.focus != waitingPanel || s.review.request == nil:
		title, text := s.aboutFocus()
		s.env.DrawText(c, widget.Panel{Title: title}, &s.about, text)
	case selected:
		s.review.draw(c, len(s.marked))
	default:
		s.review.drawUnselected(c, s.selectionLost)
	}
}

// drawWaiting returns the rows of its panel that the list leaves empty.
func (s *Screen) drawWaiting(c canvas.Canvas) (spare canvas.Canvas) {
	c = s.frame(waitingPanel, "Waiting", s.waitingNote(c.Origin().X == 0)).Draw(c)
	s.waiting.Draw(c, s.focus == waitingPanel)
	rows := len(s.waiting.Items())
	if rows == 0 && s.filter != "" {
		widget.Empty(c, "Nothing matches.")
	} else if rows == 0 {
		widget.Empty(c, "Nothing is waiting.")
	}
	_, spare = c.SplitY(max(rows, 1))
	return spare
}

// waitingNote says what is out of sight, and the key that shows it.
func (s *Screen) waitingNote(sideHidden bool) string {
	switch {
	case len(s.marked) > 0:
		return fmt.Sprint(len(s.marked), " marked")
	case s.filter != "":
		return widget.FilterNote(s.filter)
	case s.recap.news > 0:
		return fmt.Sprintf("%s: %d new", s.env.Keys.Key(keys.Recap), s.recap.news)
	case sideHidden:
		return s.env.Keys.Key(keys.Next) + ": phones, capabilities"
	}
	return ""
}

// requestRow leads with who asks and whom it reaches. Neither may crowd out the other, or the summary.
func (s *Screen) requestRow(c canvas.Canvas, r *core.Request) {
	tag := request.RiskTag(r)
	if s.marked[request.KeyOf(r)] {
		tag = canvas.Accent.Strong(fmt.Sprintf("■ %-4s", r.Risk))
	}
	left := widget.Countdown(c, r.ExpiresAt)
	left.Text = fmt.Sprintf(" %5s", left.Text)
	end := canvas.Line{tag, left}
	if state := s.env.State; c.W >= 80 && len(state.Devices) > 1 {
		end = slices.Insert(end, 0, canvas.Muted.Text(fmt.Sprintf("%.16s  ", state.DeviceName(r.Device))))
	}
	most := max(8, c.W*2/7)
	c = c.Right(0, end...)
	x := c.Sub(0, 0, most, 1).Text(0, 0, canvas.Accent.Text(r.Agent))
	if r.To != "" {
		x = c.Sub(0, 0, x+len(" > ")+most, 1).Text(x, 0, canvas.Muted.Text(" → "), canvas.Strong(r.To))
	}
	c.Text(x+2, 0, canvas.Plain(request.Headline(r)))
}

// drawActivity lists what is running, then what has ended, the newest first. It
// goes on with the recap, so that it is not empty when the console opens.
func (s *Screen) drawActivity(c canvas.Canvas) {
	state, y := s.env.State, 0
	for _, requests := range [][]*core.Request{state.Active, state.Settled, s.recap.earlier} {
		for _, r := range slices.Backward(requests) {
			if y >= c.H {
				return
			}
			row, words := c.Row(y).Pad(1), canvas.Line{canvas.Muted.Text(request.Headline(r))}
			if news := request.News(state, r); news != "" && !r.State.Settled() {
				words = canvas.Line{canvas.Plain(news), canvas.Muted.Text(" · "), words[0]}
			}
			row.Right(0, canvas.Muted.Text(recap.State(r))).Text(1, 0, slices.Insert(words, 0, request.StateMark(r.State))...)
			y++
		}
	}
}

// aboutFocus describes what is selected in a side panel or, failing that, what to do next.
func (s *Screen) aboutFocus() (title string, text widget.Text) {
	if d, ok := s.devices.Selected(); ok && s.focus == devicesPanel {
		return d.Name(), widget.DeviceFacts(d)
	}
	if e, ok := s.capabilities.list.Selected(); ok && s.focus == capabilitiesPanel {
		return e.describe()
	}
	if g, ok := s.grants.Selected(); ok && s.focus == grantsPanel {
		return "Grant", s.grants.describe(g)
	}
	return "Request", advice(s.env)
}

func advice(env *page.Env) (text widget.Text) {
	state := env.State
	if !state.Synced {
		return nil
	}
	if len(state.Devices) == 0 {
		text = append(widget.NoPhone(), widget.Paragraph{})
	}
	for _, d := range state.Devices {
		if !d.Ready() {
			text.Add(canvas.Warning.Strong(d.Name() + " is " + d.State))
			text.Add(canvas.Plain(d.Remedy))
			text.Add()
		}
	}
	if len(state.Status.Agents) > 0 {
		text.Add(canvas.Plain("When an agent wants to do something on a phone, it appears here for you to approve or deny."))
	} else {
		text.Add(canvas.Strong("Connect an agent"))
		text.Add(canvas.Plain("Give it the MCP server "), canvas.Accent.Text("tapgate mcp"), canvas.Plain(" and what it wants to do appears here."))
		text.Add()
		text.Add(env.Key(keys.Run), canvas.Plain(" runs a capability yourself."))
	}
	if i := slices.IndexFunc(state.Devices, func(d core.Device) bool { return d.LacksHelper && d.Ready() }); i >= 0 {
		text.Add()
		text = append(text, widget.HelperOffer(state.Devices[i])...)
	}
	return text
}
