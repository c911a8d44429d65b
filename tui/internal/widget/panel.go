// Package widget holds the parts that the console's screens are made of. They
// take data and a canvas, report through callbacks, and never touch a runtime.
package widget

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/dustin/go-humanize/english"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// Panel is a titled frame.
type Panel struct {
	Title   string
	Note    string // at the other end of the title: a count, a filter
	Focused bool
	Color   canvas.Color // of the frame, if not the usual one
	OnClick func()       // hears of clicks that nothing inside takes
}

// Draw draws the frame along c's edge and returns what lies inside it.
func (p Panel) Draw(c canvas.Canvas) canvas.Canvas {
	frame, title := canvas.Border, canvas.Muted.Strong(" "+p.Title+" ")
	if p.Focused {
		frame, title = canvas.Accent, canvas.Accent.Badge(p.Title)
	}
	if p.Color != 0 {
		frame, title.Style.Fg = p.Color, p.Color
	}
	c.Box(canvas.Rounded, canvas.Style{Fg: frame})
	top := c.Row(0).Pad(1)
	_, rest := top.SplitX(top.Text(0, 0, title))
	if p.Note != "" {
		rest.Right(0, canvas.Muted.Text(" "+p.Note+" "))
	}
	if p.OnClick != nil {
		c.OnClick(p.OnClick)
	}
	return c.Sub(1, 1, c.W-2, c.H-2)
}

// Empty fills a panel that has nothing to list with what to do about that.
func Empty(c canvas.Canvas, title string, advice ...canvas.Span) {
	c = c.Pad(1)
	var lines []canvas.Line
	if title != "" {
		lines = canvas.Wrap(c.W, canvas.Strong(title))
	}
	if len(advice) > 0 {
		lines = append(lines, canvas.Wrap(c.W, advice...)...)
	}
	c.Lines(lines)
}

// Button draws a key with its label, and returns the column after it.
func Button(c canvas.Canvas, x int, key, label string, color canvas.Color, press func()) int {
	span := color.Badge(key + " " + label)
	if color == canvas.Muted {
		span.Style = canvas.Style{Fg: color, Bg: canvas.Surface}
	}
	end := c.Text(x, 0, span)
	c.Sub(x, 0, end-x, 1).OnClick(press)
	return end + 1
}

// Countdown is the time left until a deadline, as 4:12. It keeps c's frame current.
func Countdown(c canvas.Canvas, deadline time.Time) canvas.Span {
	// All countdowns turn together, so that many cost one frame a second.
	second := c.Now().Truncate(time.Second)
	left := max(0, int(deadline.Sub(second)/time.Second))
	if left > 0 {
		c.RedrawAt(second.Add(time.Second))
	}
	switch {
	case left >= 3600:
		return canvas.Muted.Text(fmt.Sprintf("%dh%02d", left/3600, left/60%60))
	case left < 30:
		return canvas.Warning.Strong(fmt.Sprintf("0:%02d", left))
	}
	return canvas.Muted.Text(fmt.Sprintf("%d:%02d", left/60, left%60))
}

// Count is a number with its noun: "1 agent", "2 agents".
func Count(n int, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(n, noun, noun+"s"))
}

// Matcher returns a test for whether every word of a filter is in one of some
// texts, in any letter case.
func Matcher(filter string) func(texts ...string) bool {
	words := strings.Fields(strings.ToLower(filter))
	return func(texts ...string) bool {
		if len(words) == 0 {
			return true
		}
		all := strings.ToLower(strings.Join(texts, " "))
		for _, word := range words {
			if !strings.Contains(all, word) {
				return false
			}
		}
		return true
	}
}

// Toast draws a message over the last rows of c. Only a failure takes more than one.
func Toast(c canvas.Canvas, color canvas.Color, message string) {
	lines := []canvas.Line{{color.Strong(message)}}
	if color == canvas.Danger {
		lines = canvas.Wrap(c.W-2, lines[0]...)
		lines = lines[:min(len(lines), c.H/3)]
	}
	_, box := c.SplitY(c.H - len(lines))
	box.Fill(canvas.Surface)
	box.OnMouse(func(tea.MouseEvent) bool { return true })
	box.Pad(1).Lines(lines)
}

// FilterNote is a panel's Note while it is filtered.
func FilterNote(filter string) string {
	if filter == "" {
		return ""
	}
	return "/" + filter
}
