package queue

import (
	"cmp"
	"context"
	"slices"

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

func grantRow(c canvas.Canvas, g door.Grant) {
	c = c.Right(0, widget.Countdown(c, g.ExpiresAt))
	c.Text(0, 0, canvas.Plain(g.Agent), canvas.Muted.Text(" in "+cmp.Or(g.App, "every app")))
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
