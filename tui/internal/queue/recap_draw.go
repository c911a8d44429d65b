package queue

import (
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	leastRecap   = 80 // the columns that the list keeps beside a phone
	leastDetails = 6
)

var kindColors = map[string]canvas.Color{
	recap.Pending: canvas.Warning, recap.Unknown: canvas.Danger, recap.Failed: canvas.Danger, recap.Expired: canvas.Warning,
	recap.Changed: canvas.Success, recap.Running: canvas.Accent, recap.Stopped: canvas.Muted,
}

func (v *recapView) draw(c canvas.Canvas) {
	v.keepCurrent()
	var phone canvas.Canvas
	if width := v.phone.Width(c); c.W-width >= leastRecap {
		c, phone = c.SplitX(c.W - width)
	}
	c.RedrawAt(c.Now().Truncate(time.Minute).Add(time.Minute)) // it says how long ago that was
	headline := countLines(recap.Total(v.Agents...), c.W-4)
	around := len(headline) + 3 // the frame, and a blank row
	v.fit(c.H - around - leastDetails)
	list, details := c.SplitY(max(min(around+len(v.list.Items()), c.H-leastDetails), around+1))
	top, list := widget.Panel{Title: v.title(), Note: recap.Start(v.Since, c.Now()), Focused: true}.Draw(list).SplitY(len(headline) + 1)
	top.Pad(1).Lines(headline)
	v.list.Draw(list, true)

	row, selected := v.list.Selected()
	r := v.current(row)
	panel, text := widget.Panel{Title: "Request"}, widget.Text{}
	switch {
	case r != nil:
		panel.Note, text = r.ID, v.describe(r)
	case selected:
		panel.Title = row.agent.Agent
		text.Add(countLines(*row.agent, 1<<10)[0]...)
		text.Add(canvas.Muted.Text("Acts move about the phone, and reads change nothing. The Journal ("), v.env.Key(keys.ShowJournal), canvas.Muted.Text(") has every request."))
	}
	v.env.DrawText(details, panel, &v.details, text)
	if phone.W > 0 {
		v.phone.Show(r)
		v.phone.Draw(phone)
	}
}

// countLines says how many there are of each kind, and never parts a number from its word.
func countLines(a door.AgentRecap, width int) []canvas.Line {
	var counts []canvas.Span
	for _, group := range a.Groups {
		counts = append(counts, kindColors[group.Kind].Strong(recap.Count(group)))
	}
	if routine := recap.Routine(a); routine != "" {
		counts = append(counts, canvas.Muted.Text(routine))
	}
	if len(counts) == 0 {
		return []canvas.Line{{canvas.Strong("Nothing has happened.")}}
	}
	lines, dot := []canvas.Line{counts[:1:1]}, canvas.Muted.Text(" · ")
	for _, count := range counts[1:] {
		if last := &lines[len(lines)-1]; canvas.Width(*last...)+canvas.Width(dot, count) <= width {
			*last = append(*last, dot, count)
		} else {
			lines = append(lines, canvas.Line{count})
		}
	}
	return lines
}

func (v *recapView) drawRow(c canvas.Canvas, row recapRow) {
	r := v.current(row)
	switch {
	case row.group != nil:
		words := fmt.Sprint("… ", row.more, " more ", recap.Name(row.group.Kind))
		if row.more == row.group.Count {
			words = "… " + recap.Count(*row.group)
		}
		c.Text(2, 0, kindColors[row.group.Kind].Text(words))
		return
	case r == nil:
		c.Right(0, canvas.Muted.Text(recap.Routine(*row.agent))).Text(0, 0, canvas.Accent.Strong(row.agent.Agent))
		return
	case r.State == core.Pending:
		c = c.Right(0, widget.Countdown(c, r.ExpiresAt), canvas.Muted.Text(" left"))
	default:
		c = c.Right(0, canvas.Muted.Text(recap.Clock(r.UpdatedAt, c.Now())))
	}
	mark := request.StateMark(r.State)
	x := c.Text(2, 0, mark, mark.Style.Fg.Text(fmt.Sprintf("%-9s  ", recap.State(r))))
	x = request.Lead(c, x, r)
	if cause := recap.Cause(r); cause != "" && c.W-x > 12 {
		c.Text(x, 0, canvas.Muted.Text(" · "+cause))
	}
}
