package agentlist

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	widestName = 20
	// mostOpen bounds the requests in an agent's details. The Queue has them all.
	mostOpen = 10
)

func (s *Screen) agentRow(c canvas.Canvas, a door.AgentStatus) {
	mark, tag := canvas.Muted.Text("○ "), canvas.Span{}
	if a.Connections > 0 {
		mark = canvas.Success.Text("● ")
	}
	switch {
	case a.PausedBy != "":
		tag = canvas.Warning.Badge("paused")
	case len(a.Leases) > 0:
		tag = canvas.Accent.Text("has " + s.env.State.DeviceName(a.Leases[0].Device))
	}
	width := 0
	for _, other := range s.agents.Items() {
		width = max(width, min(canvas.Width(canvas.Plain(other.Name)), max(widestName, c.W/3)))
	}
	name, doing := c.Right(0, tag).SplitX(width + 4)
	name.Sub(0, 0, name.W-2, 1).Text(0, 0, mark, canvas.Strong(a.Name))
	switch now := a.Doing(); {
	case now == nil:
		doing.Text(0, 0, canvas.Muted.Text("idle"))
	case now.State.Settled():
		doing.Text(0, 0, canvas.Muted.Text("idle · last: "), request.StateMark(now.State), canvas.Muted.Text(now.Summary))
	default:
		doing.Text(0, 0, canvas.Warning.Text(string(now.State)+": "), canvas.Plain(now.Summary))
	}
}

func (s *Screen) describeAgent(c canvas.Canvas, a door.AgentStatus) (text widget.Text) {
	state := s.env.State
	if a.PausedBy != "" {
		text.Add(canvas.Warning.Strong("Paused by " + a.PausedBy + ": nothing of its runs."))
	}
	connected := "no"
	if a.Connections > 0 {
		connected = widget.Count(a.Connections, "connection")
	}
	for _, channel := range a.Channels {
		connected += " · " + string(channel)
	}
	text.Field("Connected", connected)
	text.Field("Budget", budget(a.Budget))
	for _, lease := range a.Leases {
		if lease.Turn {
			text.Field("Turn", "has "+state.DeviceName(lease.Device)+" until it rests")
		} else {
			text.Field("Lease", state.DeviceName(lease.Device)+", "+widget.Countdown(c, lease.Until).Text+" left")
		}
	}
	for _, g := range a.Grants {
		text.Field("Grant", fmt.Sprintf("may act in %s on %s, %s left", cmp.Or(g.App, "every app"), state.DeviceName(g.Device), widget.Countdown(c, g.ExpiresAt).Text))
	}
	if a.Last != nil {
		text.Field("Last", fmt.Sprintf("%s (%s, %s)", a.Last.Summary, a.Last.State, a.Last.At.Local().Format("Mon 15:04")))
	}
	for _, open := range a.Open[:min(len(a.Open), mostOpen)] {
		mark := request.StateMark(open.State)
		mark.Text += " "
		text.Item(mark, canvas.Plain(open.Summary))
		if open.Note != "" {
			text.Item(canvas.Plain("  "), canvas.Muted.Text(open.Note))
		}
	}
	if more := len(a.Open) - mostOpen; more > 0 {
		text.Add(canvas.Muted.Text(fmt.Sprintf("and %d more", more)))
	}
	return text
}

func budget(b *core.Budget) string {
	var parts []string
	if b != nil && b.StepLimit > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d steps", b.StepsUsed, b.StepLimit))
	}
	if b != nil && b.TimeLimitMS > 0 {
		parts = append(parts, fmt.Sprintf("%s of %s on the phone", time.Duration(b.TimeElapsedMS/1000)*time.Second, time.Duration(b.TimeLimitMS)*time.Millisecond))
	}
	switch {
	case parts == nil:
		return "no limit"
	case b.StepsUsed > 0:
		parts = append(parts, "refills at "+b.ResetsAt.Local().Format("15:04"))
	}
	return strings.Join(parts, ", ")
}

func (s *Screen) agentCommands() []page.Command {
	a, selected := s.agents.Selected()
	cannot := cmp.Or(s.env.State.CannotDecide(), page.When(!selected, "no agent is at work"))
	label, done := "pause agent", "Paused "
	if a.PausedBy != "" {
		label, done = "resume agent", "Resumed "
	}
	return []page.Command{
		{Action: keys.PauseAgent, Hint: true, Label: label, Disabled: cannot, Run: func() {
			s.env.Tell(done+a.Name+".", func(ctx context.Context) error {
				return s.env.Operator.PauseAgent(ctx, door.AgentPause{Agent: a.Name, Paused: a.PausedBy == ""})
			})
		}},
		{Action: keys.Disconnect, Hint: true, Disabled: cannot, Run: func() { s.disconnect(a) }},
		{Action: keys.EndLease, Hint: true, Disabled: cmp.Or(cannot, page.When(len(a.Leases) == 0, a.Name+" holds no phone")), Run: func() { s.endLease(a) }},
	}
}

func (s *Screen) disconnect(a door.AgentStatus) {
	text := widget.Say(canvas.Plain("Its requests, grants and leases end, and its calls are refused until its client connects anew. Detached requests stay in the Queue."))
	text.Add()
	text.Add(canvas.Muted.Text("To hold off a new connection too, pause the agent."))
	s.env.Open(&widget.Confirm{Title: "Disconnect " + a.Name + "?", Text: text, Yes: "Disconnect", Color: canvas.Danger, OnYes: func() {
		s.env.Tell("Disconnected "+a.Name+".", func(ctx context.Context) error { return s.env.Operator.Disconnect(ctx, a.Name) })
	}})
}

func (s *Screen) endLease(a door.AgentStatus) {
	picker := &widget.Picker{Title: "Free which phone from " + a.Name + "?"}
	for _, lease := range a.Leases {
		phone := s.env.State.DeviceName(lease.Device)
		picker.Add(phone, "", func() {
			s.env.Tell(a.Name+" no longer holds "+phone+".", func(ctx context.Context) error { return s.env.Operator.EndLease(ctx, lease.Device) })
		})
	}
	if len(picker.Choices) == 1 {
		picker.Choices[0].Pick()
		return
	}
	s.env.Open(picker)
}
