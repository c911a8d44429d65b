package devices

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// keptLines is how far back the log can be scrolled or filtered.
const keptLines = 5000

// logcat is the end of one phone's log. It follows new lines unless scrolled back.
type logcat struct {
	device  string
	stop    func()
	ended   error
	all     []string
	shown   []string
	filter  string
	matches func(...string) bool

	below, height int // lines under the last in sight; lines in sight
}

func keep(lines []string, line string) []string {
	return append(lines[max(0, len(lines)-keptLines+1):], line)
}

func (l *logcat) add(line string) {
	l.all = keep(l.all, line)
	if l.matches(line) {
		l.shown = keep(l.shown, line)
		if l.below > 0 {
			l.Move(-1)
		}
	}
}

func (l *logcat) setFilter(filter string) {
	l.filter, l.matches, l.below = filter, widget.Matcher(filter), 0
	l.shown = slices.DeleteFunc(slices.Clone(l.all), func(line string) bool { return !l.matches(line) })
}

func (l *logcat) Move(n int) { l.below = max(0, min(l.below-n, len(l.shown)-l.height)) }

func (l *logcat) Page() int { return max(1, l.height) }

// follow opens a phone's log, under the filter of the one that was open.
func (s *Screen) follow(d core.Device) {
	l, filter := &logcat{device: d.ID}, ""
	if s.log != nil {
		s.log.stop()
		filter = s.log.filter
	}
	l.setFilter(filter)
	l.stop = s.env.Stream(func(ctx context.Context, post func(func())) {
		err := s.env.Operator.Logcat(ctx, d.ID, func(line string) { post(func() { l.add(line) }) })
		post(func() { l.ended = cmp.Or(err, errors.New("the log has ended")) })
	})
	s.log = l
}

func (s *Screen) closeLog() {
	if s.log != nil {
		s.log.stop()
	}
	s.log, s.logFocused = nil, false
}

func (s *Screen) logCommands() []page.Command {
	l := s.log
	if l == nil {
		return nil
	}
	switchFocus := func() { s.logFocused = !s.logFocused }
	commands := []page.Command{
		{Action: keys.Logcat, Hint: true, Label: "close log", Run: s.closeLog},
		{Action: keys.Next, Hint: true, Run: switchFocus},
		{Action: keys.Previous, Run: switchFocus},
	}
	if !s.logFocused {
		return commands
	}
	return slices.Concat(commands, s.env.Filter("Filter the log", l.filter, l.setFilter), page.Moves(l),
		[]page.Command{{Action: keys.Back, Label: "close log", Run: s.closeLog}})
}

func (s *Screen) drawLog(c canvas.Canvas) {
	l := s.log
	place := "following"
	if l.below > 0 {
		place = widget.Count(l.below, "line") + " below"
	} else if l.ended != nil {
		place = "ended"
	}
	c = widget.Panel{
		Title: "Log of " + s.env.State.DeviceName(l.device), Note: strings.TrimSpace(widget.FilterNote(l.filter) + " " + place),
		Focused: s.logFocused, OnClick: func() { s.logFocused = true },
	}.Draw(c).Pad(1)
	widget.OnWheel(c, l, 3)
	if l.ended != nil {
		c.Text(0, c.H-1, canvas.Danger.Text("✗ "+l.ended.Error()))
		c, _ = c.SplitY(c.H - 1)
	}
	var rows []canvas.Line
	l.height = 0
	for _, line := range slices.Backward(l.shown[:len(l.shown)-l.below]) {
		wrapped := canvas.Wrap(c.W, levelColor(line).Text(line))
		if len(rows) > 0 && len(rows)+len(wrapped) > c.H {
			break
		}
		rows, l.height = append(wrapped, rows...), l.height+1
	}
	c.Lines(rows)
}

// levelColor reads the level of a line in the form of adb.LogLine.
func levelColor(line string) canvas.Color {
	if words := strings.Fields(line); len(words) > 3 {
		switch words[3] {
		case "E", "F":
			return canvas.Danger
		case "W":
			return canvas.Warning
		case "V", "D":
			return canvas.Muted
		}
	}
	return canvas.Foreground
}
