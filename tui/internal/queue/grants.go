package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// listGrants leaves out those that have run out, of which no event tells.
func (s *Screen) listGrants(c canvas.Canvas) {
	s.grants.Set(slices.DeleteFunc(slices.Clone(s.env.State.Status.Grants), func(g door.Grant) bool {
		c.RedrawAt(g.ExpiresAt)
		return !g.ExpiresAt.After(c.Now())
	}))
	if len(s.grants.Items()) == 0 && s.focus == grantsPanel {
		s.setFocus(waitingPanel)
	}
}

// drawGrants takes the last rows of c while there are grants, and returns the others.
func (s *Screen) drawGrants(c canvas.Canvas) canvas.Canvas {
	if len(s.grants.Items()) == 0 {
		return c
	}
	rest, c := c.SplitY(c.H - min(s.grants.Rows(c.W-2)+2, c.H/3))
	s.grants.Draw(s.frame(grantsPanel, "Grants", "").Draw(c), s.focus == grantsPanel)
	return rest
}

// grantScope wraps, since a scope that is cut short may look narrower than it is.
func (s *Screen) grantScope(g door.Grant, width int) []canvas.Line {
	return canvas.Wrap(width-len(" 23h59"), canvas.Accent.Text(g.Agent), canvas.Muted.Text(" may act in "),
		canvas.Plain(cmp.Or(g.App, "every app")), canvas.Muted.Text(" on "), canvas.Plain(s.env.State.DeviceName(g.Device)))
}

func (s *Screen) grantRow(c canvas.Canvas, g door.Grant) {
	c.Right(0, widget.Countdown(c, g.ExpiresAt))
	c.Lines(s.grantScope(g, c.W))
}

func (s *Screen) describeGrant(g door.Grant) (text widget.Text) {
	text.Add(canvas.Strong(g.Agent + " may act without asking"))
	text.Add(canvas.Muted.Text("A commit still asks every time."))
	text.Add()
	text.Field("Phone", s.env.State.DeviceName(g.Device))
	text.Field("App", cmp.Or(g.App, "every app that is not denied"))
	text.Field("Given by", g.By)
	text.Field("Until", g.ExpiresAt.Local().Format("15:04:05"))
	return text
}

// revokeCommand revokes the selected grant. From another panel, with several to
// choose from, it first goes to them.
func (s *Screen) revokeCommand() page.Command {
	command := page.Command{Action: keys.Revoke, Hint: true, Disabled: s.env.State.CannotDecide()}
	g, ok := s.grants.Selected()
	if !ok {
		command.Disabled = "there is no grant"
	}
	command.Run = func() {
		if s.focus != grantsPanel && len(s.grants.Items()) > 1 {
			s.setFocus(grantsPanel)
			return
		}
		s.env.Tell("Revoked: "+g.Agent+" asks again.", func(ctx context.Context) error { return s.env.Operator.Revoke(ctx, g.ID) })
	}
	return command
}

var grantLengths = []time.Duration{5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour}

// grantLength is how long the grants of this console last.
func (s *Screen) grantLength() time.Duration { return cmp.Or(s.chosenLength, 15*time.Minute) }

func (s *Screen) chooseGrantLength() {
	picker := &widget.Picker{Title: "How long should a grant last?", Start: slices.Index(grantLengths, s.grantLength())}
	for _, length := range grantLengths {
		picker.Choices = append(picker.Choices, widget.Choice{Label: inWords(length), Pick: func() {
			s.chosenLength = length
			s.env.Toast(s.env.Keys.Key(keys.Grant) + " and " + s.env.Keys.Key(keys.GrantAll) + " now grant " + inWords(length) + ".")
		}})
	}
	s.env.Open(picker)
}

func inWords(d time.Duration) string {
	if d < time.Hour {
		return widget.Count(int(d.Minutes()), "minute")
	}
	return widget.Count(int(d.Hours()), "hour")
}
