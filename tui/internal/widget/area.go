package widget

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// lineBreak stands for a newline in an [input], which would turn one into a space.
const lineBreak = '\u2028'

// area is an [input] that wraps, and whose text may have several lines.
type area struct {
	*input
	width, top int // as last drawn
}

// holdable reports whether an area would give a text back unchanged.
func holdable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && unicode.IsControl(r) || r == lineBreak || r == utf8.RuneError
	})
}

func (a *area) text() string { return strings.ReplaceAll(a.Value(), string(lineBreak), "\n") }

func (a *area) setText(text string) {
	a.SetValue(strings.ReplaceAll(text, "\n", string(lineBreak)))
	a.CursorEnd()
}

// rows returns where each row starts, and then the end. A row ends with its
// space or line break, and the text with a space for the cursor to stand on.
func (a *area) rows(width int) (text []rune, starts []int) {
	text, starts = append([]rune(a.Value()), ' '), []int{0}
	used, word := 0, 0
	for i := 0; i < len(text); i++ {
		start, blank := starts[len(starts)-1], text[i] == ' ' || text[i] == lineBreak
		if blank {
			used++
		} else {
			used += canvas.Width(canvas.Plain(string(text[i])))
		}
		full := used > width || used == width && !blank // leaves room for the space after it
		switch {
		case full && i > start:
			if word > start {
				i = word
			}
			starts, used = append(starts, i), 0
			i--
		case text[i] == lineBreak:
			starts, used = append(starts, i+1), 0
		case blank:
			word = i + 1
		}
	}
	return text, append(starts, len(text))
}

func (a *area) height(width int) int {
	_, starts := a.rows(width)
	return len(starts) - 1
}

func (a *area) cursorRow(starts []int) int {
	next, _ := slices.BinarySearch(starts, a.Position()+1)
	return next - 1
}

// moveRow takes the cursor a row up or down, and reports whether there was one.
func (a *area) moveRow(step int) bool {
	_, starts := a.rows(a.width)
	from := a.cursorRow(starts)
	to := from + step
	if a.masked || to < 0 || to >= len(starts)-1 {
		return false
	}
	a.SetCursor(min(starts[to]+a.Position()-starts[from], starts[to+1]-1))
	return true
}

// key edits the text, and reports whether that changed it.
func (a *area) key(key tea.KeyMsg) bool {
	switch {
	case a.masked:
	case key.Type == tea.KeyCtrlJ, key.Type == tea.KeyEnter && key.Alt:
		key = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{lineBreak}}
	case key.Type == tea.KeyRunes: // a terminal pastes a newline as a carriage return
		pasted := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(key.Runes))
		key.Runes = []rune(strings.ReplaceAll(pasted, "\n", string(lineBreak)))
	}
	return a.input.key(key)
}

func (a *area) draw(c canvas.Canvas, focused bool) {
	a.width = c.W
	text, starts := a.rows(c.W)
	if a.masked || len(starts) == 2 {
		a.input.draw(c, focused)
		return
	}
	c.Fill(canvas.Surface)
	at, row := a.Position(), a.cursorRow(starts)
	a.top = max(0, min(max(a.top, row-c.H+1), row, len(starts)-1-c.H))
	if !focused {
		a.top = 0
	}
	shown := func(from, to int) string { return strings.ReplaceAll(string(text[from:to]), string(lineBreak), " ") }
	for y := 0; y < c.H && a.top+y < len(starts)-1; y++ {
		from, to := starts[a.top+y], starts[a.top+y+1]
		if focused && a.top+y == row {
			cursor := canvas.Span{Text: shown(at, at+1), Style: canvas.Style{Reverse: true}}
			c.Text(0, y, canvas.Plain(shown(from, at)), cursor, canvas.Plain(shown(at+1, to)))
		} else {
			c.Text(0, y, canvas.Plain(shown(from, to)))
		}
	}
	scrollBar(c, a.top, len(starts)-1)
}
