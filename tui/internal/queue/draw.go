package queue

import (
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// leastReview is the columns that the request keeps. The side panels give way first, then the phone.
const leastReview = 36

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	s.refresh()
	s.listGrants(c)
	sideWidth := max(21, min(c.W/5, 36))
	phoneWidth := min(s.review.phone.Width(c.H), c.W*2/5)
	if s.focus == waitingPanel && c.W-sideWidth-phoneWidth < leastReview {
		sideWidth = 0
	}
	if c.W-sideWidth-phoneWidth < leastReview {
		phoneWidth = 0
	}
	side, rest := c.SplitX(sideWidth)
	middle, phone := rest.SplitX(rest.W - phoneWidth)
	s.drawSide(side)
	s.drawMiddle(middle)
	s.review.phone.Draw(phone)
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
	if n := len(s.grants.Items()); n > 0 {
		var grants canvas.Canvas
		c, grants = c.SplitY(c.H - min(n+2, c.H/2))
		s.grants.Draw(s.frame(grantsPanel, "Grants", "").Draw(grants), s.focus == grantsPanel)
	}
	cs := &s.capabilities
	c = s.frame(capabilitiesPanel, "Capabilities", widget.FilterNote(cs.search)).Draw(c)
	cs.list.Draw(c, s.focus == capabilitiesPanel)
	if len(cs.list.Items()) == 0 && cs.search != "" {
		widget.Empty(c, "Nothing matches.")
	}
}

func (s *Screen) deviceRow(c canvas.Canvas, d core.Device) {
	mark, condition := widget.DeviceCondition(d)
	c.Right(0, condition).Text(0, 0, mark, canvas.Plain(d.Name()))
}

func (s *Screen) drawMiddle(c canvas.Canvas) {
	roomy := c.H >= 32
	waiting, c := c.SplitY(max(3, c.H/4))
	var activity canvas.Canvas
	if roomy {
		c, activity = c.SplitY(c.H - waiting.H)
		activity = widget.Panel{Title: "Activity"}.Draw(activity)
		if s.drawActivity(activity); len(s.env.State.Active)+len(s.env.State.Settled) == 0 {
			widget.Empty(activity, "", canvas.Muted.Text("What runs, and how it ends, is listed here."))
		}
	}
	note := widget.FilterNote(s.filter)
	if len(s.marked) > 0 {
		note = fmt.Sprint(len(s.marked), " marked")
	}
	waiting = s.frame(waitingPanel, "Waiting", note).Draw(waiting)
	s.waiting.Draw(waiting, s.focus == waitingPanel)
	rows := len(s.waiting.Items())
	if rows == 0 && s.filter != "" {
		widget.Empty(waiting, "Nothing matches.")
	} else if rows == 0 {
		widget.Empty(waiting, "Nothing is waiting.")
	}
	if _, spare := waiting.SplitY(max(rows, 1)); !roomy {
		s.drawActivity(spare)
	}
	if s.focus == waitingPanel && s.review.request != nil {
		s.drawReview(c)
		return
	}
	title, text := s.aboutFocus()
	s.about.Set(text)
	s.about.Draw(widget.Panel{Title: title}.Draw(c).Pad(1), s.env.Keys.Key(keys.PageDown))
}

func (s *Screen) requestRow(c canvas.Canvas, r *core.Request) {
	end := canvas.Line{widget.Countdown(c, r.ExpiresAt)}
	if c.W >= 64 {
		end = slices.Insert(end, 0, canvas.Muted.Text(fmt.Sprintf("%.16s · %.16s  ", r.Agent, s.env.State.DeviceName(r.Device))))
	}
	tag := request.RiskTag(r)
	if s.marked[request.KeyOf(r)] {
		tag = canvas.Accent.Strong(fmt.Sprintf("■ %-4s", r.Risk))
	}
	c.Right(0, end...).Text(0, 0, tag, canvas.Plain(" "), canvas.Plain(r.Summary))
}

// drawActivity lists what is running, then what has ended, the newest first.
func (s *Screen) drawActivity(c canvas.Canvas) {
	state, y := s.env.State, 0
	for _, requests := range [][]*core.Request{state.Active, state.Settled} {
		for _, r := range slices.Backward(requests) {
			if y >= c.H {
				return
			}
			row, words := c.Row(y).Pad(1), canvas.Line{canvas.Muted.Text(r.Summary)}
			if news := request.News(state, r); news != "" && !r.State.Settled() {
				words = canvas.Line{canvas.Plain(news), canvas.Muted.Text(" · "), words[0]}
			}
			row.Right(0, canvas.Muted.Text(string(r.State))).Text(1, 0, slices.Insert(words, 0, request.StateMark(r.State))...)
			y++
		}
	}
}

// aboutFocus describes what is selected in a side panel or, failing that, what to do next.
func (s *Screen) aboutFocus() (title string, text widget.Text) {
	if d, ok := s.devices.Selected(); ok && s.focus == devicesPanel {
		return d.Name(), widget.DeviceFacts(d)
	}
	if c, ok := s.capabilities.list.Selected(); ok && s.focus == capabilitiesPanel {
		return "Capability", describeCapability(c)
	}
	if g, ok := s.grants.Selected(); ok && s.focus == grantsPanel {
		return "Grant", s.describeGrant(g)
	}
	return "Request", s.advice()
}

func (s *Screen) advice() (text widget.Text) {
	state := s.env.State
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
		if i := slices.IndexFunc(state.Devices, func(d core.Device) bool { return d.LacksHelper && d.Ready() }); i >= 0 {
			text.Add()
			text = append(text, widget.HelperOffer(state.Devices[i])...)
		}
		return text
	}
	text.Add(canvas.Strong("Connect an agent"))
	text.Add(canvas.Plain("Give it the MCP server "), canvas.Accent.Text("tapgate mcp"), canvas.Plain(" and what it wants to do appears here."))
	text.Add()
	text.Add(s.env.Key(keys.Run), canvas.Plain(" runs a capability yourself."))
	return text
}
