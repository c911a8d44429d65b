package journal

import (
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const widestAgent = 16

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	r, selected := s.list.Selected()
	s.phone.Show(r)
	if width := s.phone.Width(c); c.W-width >= 44 {
		var phone canvas.Canvas
		c, phone = c.SplitX(c.W - width)
		s.phone.Draw(phone)
	}
	list, details := c.SplitY(c.H / 2)
	narrowed := strings.TrimSpace(s.filters() + " " + widget.FilterNote(s.query.Search))
	note := narrowed
	if s.hidesReads() {
		note = strings.TrimSpace(note + " without reads")
	}
	if s.more || len(s.pageEnds) > 0 {
		note = strings.TrimSpace(fmt.Sprint(note, " page ", len(s.pageEnds)+1))
	}
	list = widget.Panel{Title: "Journal", Note: note, Focused: true}.Draw(list)
	s.list.Draw(list, true)
	switch {
	case selected, s.answered == 0:
	case s.problem != nil:
		widget.Empty(list, "The journal cannot be read.", canvas.Danger.Text(s.problem.Error()))
	case narrowed != "":
		widget.Empty(list, "Nothing matches.", s.env.Key(keys.Back), canvas.Plain(" shows more."))
	default:
		widget.Empty(list, "Nothing yet.", canvas.Plain("Every request is kept here, with who decided it and the screen that they saw. "),
			s.env.Key(keys.Reads), canvas.Plain(" shows or hides the reads."))
	}
	if !selected {
		widget.Panel{Title: "Request"}.Draw(details)
		return
	}
	if r != s.written {
		s.written = r
		s.details.Set(s.describe(r))
	}
	s.details.Draw(widget.Panel{Title: "Request", Note: r.ID}.Draw(details).Pad(1), s.env.Keys.Key(keys.PageDown))
}

func (s *Screen) row(c canvas.Canvas, r *core.Request) {
	at, layout := r.CreatedAt.Local(), "15:04"
	if at.Format(time.DateOnly) != c.Now().Format(time.DateOnly) {
		layout = "Jan 02"
	}
	mark := request.StateMark(r.State)
	wide := c.W >= 80
	c = c.Right(0, mark.Style.Fg.Text(fmt.Sprintf("%9s", recap.State(r))))
	x := c.Text(0, 0, canvas.Muted.Text(at.Format(layout)+" "), mark, request.RiskTag(r), canvas.Plain(" "))
	if wide {
		x = c.Sub(0, 0, x+widestAgent, 1).Text(x, 0, canvas.Accent.Text(r.Agent)) + 2
	}
	request.Lead(c, x, r)
}

func (s *Screen) describe(r *core.Request) widget.Text {
	text := request.Past(s.env.State, r, nil, s.describeFollowUp(r))
	text.Add()
	text.Field("Asked", fmt.Sprintf("%s by %s, over %s", r.CreatedAt.Local().Format(time.DateTime), r.Agent, r.Channel))
	if d := r.Decision; d != nil {
		text.Field("Decided", d.At.Local().Format(time.DateTime)+request.Decider(d))
	}
	text.Field("App", r.App)
	text.Field("Step of", r.Parent)
	text.Field("Retry of", r.RetryOf)
	if result := request.Result(r); len(result) > 0 {
		text.Heading("Result")
		text = append(text, result...)
	}
	return text
}
