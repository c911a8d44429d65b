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

// goal is the built-in agent's work on what the person has asked of it. It reports in
// a banner, so that it never takes the keyboard from someone who is deciding a request.
type goal struct {
	env    *page.Env
	text   string // empty while there is no goal
	steps  widget.Text
	latest canvas.Span
	stop   func() // nil once the work has ended
}

func (g *goal) command() page.Command {
	if g.text != "" {
		return page.Command{Action: keys.Goal, Label: "agent's steps", Run: g.showSteps}
	}
	return page.Command{Action: keys.Goal, Disabled: g.env.State.CannotDecide(), Run: func() {
		g.env.Open(&widget.Prompt{Title: "Goal", Placeholder: "what should the built-in agent do?", OnSubmit: g.start})
	}}
}

func (g *goal) start(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	phone, _ := g.env.Phone()
	g.text, g.steps, g.latest = text, nil, canvas.Plain(text)
	g.stop = g.env.Stream(func(ctx context.Context, post func(func())) {
		err := g.env.Operator.Pursue(ctx, door.Goal{Text: text, Device: phone.ID}, func(step door.Step) {
			post(func() { g.report(string(step.Kind)+": ", canvas.Plain(step.Text)) })
		})
		post(func() {
			g.stop = nil
			if err != nil {
				g.report("stopped: ", canvas.Danger.Text("✗ "+err.Error()))
			}
		})
	})
}

func (g *goal) report(lead string, words canvas.Span) {
	g.latest = words
	g.steps.Item(canvas.Muted.Text(lead), words)
}

func (g *goal) showSteps() {
	dialog := &widget.Confirm{Title: "Goal: " + g.text, Text: g.steps}
	if stop := g.stop; stop == nil {
		g.text = ""
	} else {
		dialog.Yes = "Stop the agent"
		dialog.OnYes = func() {
			stop()
			g.text = ""
		}
	}
	g.env.Open(dialog)
}

// draw draws the agent's last step, if it has a goal, and returns the rows below.
func (g *goal) draw(c canvas.Canvas) canvas.Canvas {
	if g.text == "" {
		return c
	}
	row, rest := c.SplitY(1)
	row.Fill(canvas.Surface)
	row.OnClick(g.showSteps)
	badge := canvas.Accent.Badge("AGENT")
	if g.stop == nil {
		badge = canvas.Muted.Badge("AGENT ENDED")
	}
	row.Pad(1).Right(0, g.env.Key(keys.Goal), canvas.Muted.Text(" read")).Text(0, 0, badge, canvas.Plain(" "), g.latest)
	return rest
}
