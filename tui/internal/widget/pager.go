package widget

import (
	"fmt"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// Paragraph is text that wraps under its lead, such as a bullet or a label.
type Paragraph struct {
	Lead canvas.Span
	Text canvas.Line
	// Quoted repeats the lead on every line.
	Quoted bool
}

// Text is paragraphs, one under another.
type Text []Paragraph

// Say is a text of one paragraph.
func Say(spans ...canvas.Span) Text { return Text{{Text: spans}} }

// Add appends a paragraph; with no spans, an empty line.
func (t *Text) Add(spans ...canvas.Span) { t.Item(canvas.Span{}, spans...) }

// Item appends a paragraph with a lead.
func (t *Text) Item(lead canvas.Span, spans ...canvas.Span) {
	*t = append(*t, Paragraph{Lead: lead, Text: spans})
}

// Field appends a labelled value, unless the value is empty.
func (t *Text) Field(label, value string) {
	if value != "" {
		t.Item(Label(label), canvas.Plain(value))
	}
}

// Label is the lead of a [Text.Field].
func Label(name string) canvas.Span { return canvas.Muted.Text(fmt.Sprintf("%-10s ", name)) }

// Warn appends a warning.
func (t *Text) Warn(words string) { t.Item(canvas.Warning.Strong("! "), canvas.Warning.Text(words)) }

// Heading starts a section.
func (t *Text) Heading(title string) {
	t.Add()
	t.Add(canvas.Accent.Strong(title))
}

// Wrap returns all of the text as lines of at most width cells.
func (t Text) Wrap(width int) []canvas.Line {
	var lines []canvas.Line
	for _, p := range t {
		lead, indent := p.Lead, canvas.Width(p.Lead)
		if indent > width/2 {
			p.Text, lead, indent = append(canvas.Line{lead}, p.Text...), canvas.Span{}, 0
		}
		blank := canvas.Plain(fmt.Sprintf("%*s", indent, ""))
		for _, line := range canvas.Wrap(width-indent, p.Text...) {
			lines = append(lines, append(canvas.Line{lead}, line...))
			if !p.Quoted {
				lead = blank
			}
		}
	}
	return lines
}

// Pager shows text whole: it wraps, scrolls, and says when there is more.
type Pager struct {
	text               Text
	lines              []canvas.Line
	width, top, height int
}

// Set replaces the text and keeps the place in it.
func (p *Pager) Set(text Text) { p.text, p.lines = text, nil }

// Rewind goes back to the top.
func (p *Pager) Rewind() { p.top = 0 }

// Move implements [Mover].
func (p *Pager) Move(n int) { p.top = max(0, min(p.top+n, len(p.lines)-p.height)) }

// Page implements [Mover].
func (p *Pager) Page() int { return max(1, p.height) }

// Bottom is the number of lines down to the last one in sight.
func (p *Pager) Bottom() int { return min(p.top+p.height, len(p.lines)) }

// Height is the number of lines that the text takes in that many columns.
func (p *Pager) Height(width int) int {
	if p.lines == nil || width != p.width {
		p.width, p.lines = width, p.text.Wrap(width)
	}
	return len(p.lines)
}

// Draw draws the lines in sight. more names the key that scrolls on.
func (p *Pager) Draw(c canvas.Canvas, more string) {
	p.height = c.H
	scrolls := p.Height(c.W) > c.H
	if scrolls {
		p.height = max(0, c.H-1)
	}
	p.Move(0)
	c.Lines(p.lines[p.top:p.Bottom()])
	if below := len(p.lines) - p.Bottom(); below > 0 {
		c.Right(c.H-1, canvas.Warning.Text(fmt.Sprintf("↓ %s (%s)", Count(below, "more line"), more)))
	} else if scrolls {
		c.Right(c.H-1, canvas.Muted.Text("↑ "+Count(p.top, "line")+" above"))
	}
	OnWheel(c, p, 3)
}

// Scrolls reports whether the text was longer than its place when last drawn.
func (p *Pager) Scrolls() bool { return len(p.lines) > p.height }
