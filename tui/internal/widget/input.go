package widget

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// input is one line of editable text. Its cursor does not blink, so it costs no frames.
type input struct {
	textinput.Model
	masked bool
}

func newInput(value, placeholder string) *input {
	in := &input{Model: textinput.New()}
	in.Cursor.SetMode(cursor.CursorStatic)
	in.Focus()
	in.SetValue(value)
	in.Placeholder = placeholder
	return in
}

// key edits the text, and reports whether that changed it.
func (in *input) key(key tea.KeyMsg) bool {
	before := in.Value()
	if key.Type == tea.KeyRunes {
		key.Paste = true // or a burst of letters such as "end" would read as that key
	}
	in.Model, _ = in.Update(key)
	return in.Value() != before
}

func (in *input) draw(c canvas.Canvas, focused bool) {
	c.Fill(canvas.Surface)
	text, at := []rune(in.Value()), in.Position()
	if in.masked {
		text = []rune(strings.Repeat("•", len(text)))
	}
	if len(text) == 0 {
		c.Text(1, 0, canvas.Muted.Text(in.Placeholder))
	}
	if !focused {
		c.Text(0, 0, canvas.Plain(string(text)))
		return
	}
	start := max(0, at-c.W)
	for start < at && canvas.Width(canvas.Plain(string(text[start:at]))) > c.W-2 {
		start++
	}
	text = append(text, ' ')
	c.Text(0, 0, canvas.Plain(string(text[start:at])),
		canvas.Span{Text: string(text[at]), Style: canvas.Style{Reverse: true}},
		canvas.Plain(strings.TrimRight(string(text[at+1:]), " ")))
}
