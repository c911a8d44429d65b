package shell

import (
	"context"
	"strings"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// pursuit is the built-in agent's work on a goal. It reports in a banner, so
// that it never takes the keyboard from someone who is deciding a request.
type pursuit struct {
	goal   string
	steps  widget.Text
	latest canvas.Span
	stop   func() // nil once it has ended
}

func (p *pursuit) report(lead string, words canvas.Span) {
	p.latest = words
	p.steps.Item(canvas.Muted.Text(lead), words)
}

func (m *Model) goalCommand() page.Command {
	if m.pursuit != nil {
		return page.Command{Action: keys.Goal, Label: "agent's steps", Run: m.showPursuit}
	}
	command := page.Command{Action: keys.Goal, Disabled: m.env.State.CannotDecide()}
	command.Run = func() {
		m.Open(&widget.Prompt{Title: "Goal", Placeholder: "what should the built-in agent do?", OnSubmit: func(goal string) {
			if strings.TrimSpace(goal) != "" {
				m.pursue(goal)
			}
		}})
	}
	return command
}

func (m *Model) pursue(goal string) {
	phone, _ := m.env.Phone()
	p := &pursuit{goal: goal, latest: canvas.Plain(goal)}
	m.pursuit = p
	p.stop = m.Stream(func(ctx context.Context, post func(func())) {
		err := m.env.Operator.Pursue(ctx, door.Goal{Text: goal, Device: phone.ID}, func(step door.Step) {
			post(func() { p.report(string(step.Kind)+": ", canvas.Plain(step.Text)) })
		})
		post(func() {
			if p.stop = nil; err != nil {
				p.report("stopped: ", canvas.Danger.Text("✗ "+err.Error()))
			}
		})
	})
}

func (m *Model) showPursuit() {
	p := m.pursuit
	dialog := &widget.Confirm{Title: "Goal: " + p.goal, Text: p.steps}
	if stop := p.stop; stop == nil {
		m.pursuit = nil
	} else {
		dialog.Yes, dialog.OnAnswer = "Stop the agent", func(yes bool) {
			if yes {
				stop()
				m.pursuit = nil
			}
		}
	}
	m.Open(dialog)
}

// drawPursuit draws the agent's last step, if it has a goal, and returns the rows below.
func (m *Model) drawPursuit(c canvas.Canvas) canvas.Canvas {
	p := m.pursuit
	if p == nil {
		return c
	}
	row, rest := c.SplitY(1)
	row.Fill(canvas.Surface)
	row.OnClick(m.showPursuit)
	badge := canvas.Accent.Badge("AGENT")
	if p.stop == nil {
		badge = canvas.Muted.Badge("AGENT ENDED")
	}
	row.Pad(1).Right(0, m.env.Key(keys.Goal), canvas.Muted.Text(" read")).Text(0, 0, badge, canvas.Plain(" "), p.latest)
	return rest
}
