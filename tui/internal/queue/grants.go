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

// grants lists those that are in force.
type grants struct {
	env *page.Env
	widget.List[door.Grant]
}

func (gs *grants) init(env *page.Env) {
	gs.env = env
	gs.ID, gs.Row = func(g door.Grant) string { return g.ID }, gs.row
	gs.Height = func(g door.Grant, width int) int { return len(gs.scope(g, width)) }
}

// relist leaves out those that have run out, of which no event tells.
func (gs *grants) relist(c canvas.Canvas) {
	gs.Set(slices.DeleteFunc(slices.Clone(gs.env.State.Status.Grants), func(g door.Grant) bool {
		c.RedrawAt(g.ExpiresAt)
		return !g.ExpiresAt.After(c.Now())
	}))
}

// draw takes the last rows of c while there are grants, and returns the others.
func (gs *grants) draw(c canvas.Canvas, frame widget.Panel) canvas.Canvas {
	if len(gs.Items()) == 0 {
		return c
	}
	rest, c := c.SplitY(c.H - min(gs.Rows(c.W-2)+2, c.H/3))
	gs.Draw(frame.Draw(c), frame.Focused)
	return rest
}

// scope wraps, since a scope that is cut short may look narrower than it is.
func (gs *grants) scope(g door.Grant, width int) []canvas.Line {
	return canvas.Wrap(width-len(" 23h59"), canvas.Accent.Text(g.Agent), canvas.Muted.Text(" may act in "),
		canvas.Plain(cmp.Or(g.App, "every app")), canvas.Muted.Text(" on "), canvas.Plain(gs.env.State.DeviceName(g.Device)))
}

func (gs *grants) row(c canvas.Canvas, g door.Grant) {
	c.Right(0, widget.Countdown(c, g.ExpiresAt))
	c.Lines(gs.scope(g, c.W))
}

func (gs *grants) describe(g door.Grant) (text widget.Text) {
	text.Add(canvas.Strong(g.Agent + " may act without asking"))
	text.Add(canvas.Muted.Text("A commit still asks every time."))
	text.Add()
	text.Field("Phone", gs.env.State.DeviceName(g.Device))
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

func (v *review) chooseGrantLength() {
	picker := &widget.Picker{Title: "How long should a grant last?", Start: slices.Index(grantLengths, v.grantLength)}
	for _, length := range grantLengths {
		picker.Add(inWords(length), "", func() {
			v.grantLength = length
			v.env.Toast(v.env.Keys.Key(keys.Grant) + " and " + v.env.Keys.Key(keys.GrantAll) + " now grant " + inWords(length) + ".")
		})
	}
	v.env.Open(picker)
}

func inWords(d time.Duration) string {
	if d < time.Hour {
		return widget.Count(int(d.Minutes()), "minute")
	}
	return widget.Count(int(d.Hours()), "hour")
}
