package widget

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// Dialog lies over a screen and takes every key until it closes.
type Dialog interface {
	// Draw gets the whole terminal. press acts as if that key had been pressed.
	Draw(c canvas.Canvas, m keys.Map, press func(key string))
	// Key handles a key, and reports whether the dialog is finished.
	Key(key tea.KeyMsg, m keys.Map) (closed bool)
}

const dialogWidth = 76

// DialogBox clears a framed place with that many rows in the middle of c, and fades the rest.
func DialogBox(c canvas.Canvas, panel Panel, rows int) canvas.Canvas {
	c.Restyle(func(s *canvas.Style) {
		if !s.Fg.Fixed() {
			*s = canvas.Style{Fg: canvas.Border, Bg: s.Bg}
		}
	})
	box := c.Center(dialogWidth, rows+2)
	box.Fill(canvas.Background)
	panel.Focused = true
	return panel.Draw(box).Pad(1)
}

func dialogInnerWidth(c canvas.Canvas) int { return min(c.W, dialogWidth) - 4 }

// Prompt asks for one line of text, on the last row of the terminal.
type Prompt struct {
	Title       string
	Value       string // what it starts with
	Placeholder string
	// OnChange, if set, hears of each edit, and of Value again if the prompt is cancelled.
	OnChange func(text string)
	// OnSubmit, if set, hears of the text when enter is pressed.
	OnSubmit func(text string)

	in *input
}

func (p *Prompt) input() *input {
	if p.in == nil {
		p.in = newInput(p.Value, p.Placeholder)
	}
	return p.in
}

// Draw implements [Dialog].
func (p *Prompt) Draw(c canvas.Canvas, _ keys.Map, press func(string)) {
	row := c.Row(c.H - 1)
	row.Fill(canvas.Background)
	row, buttons := row.SplitX(row.W - len("  enter OK   esc Cancel "))
	x := Button(buttons, 1, "enter", "OK", canvas.Accent, func() { press("enter") })
	Button(buttons, x, "esc", "Cancel", canvas.Muted, func() { press("esc") })
	_, field := row.SplitX(row.Text(0, 0, canvas.Accent.Badge(p.Title)) + 1)
	p.input().draw(field, true)
}

// Key implements [Dialog].
func (p *Prompt) Key(key tea.KeyMsg, _ keys.Map) bool {
	switch {
	case key.Type == tea.KeyEnter:
		tell(p.OnSubmit, p.input().Value())
		return true
	case key.Type == tea.KeyEsc:
		tell(p.OnChange, p.Value)
		return true
	case p.input().key(key):
		tell(p.OnChange, p.in.Value())
	}
	return false
}

func tell[T any](f func(T), value T) {
	if f != nil {
		f(value)
	}
}

func run(f func()) {
	if f != nil {
		f()
	}
}

// Confirm shows a text whole and, if it has a Yes, asks about it. Enter never
// says yes, and the confirm key scrolls on until the end has been in sight.
type Confirm struct {
	Title string
	Text  Text
	Yes   string // what saying yes does: "Send it"
	Color canvas.Color
	// Sudden marks a question that did not follow a key at once. It cannot be
	// confirmed for [ReadingTime].
	Sudden bool
	// OnYes and OnNo, if set, hear how it was closed.
	OnYes, OnNo func()

	pager *Pager
	read  bool
	grace Grace
}

// Draw implements [Dialog].
func (d *Confirm) Draw(c canvas.Canvas, m keys.Map, press func(string)) {
	if d.pager == nil {
		d.pager = &Pager{text: d.Text}
	}
	lines := d.pager.Height(dialogInnerWidth(c))
	box := DialogBox(c, Panel{Title: d.Title, Color: d.Color}, lines+2)
	body, _ := box.SplitY(box.H - 2)
	d.pager.Draw(body, m.Key(keys.PageDown))
	d.read = d.read || d.pager.Bottom() == lines
	buttons, x, no := box.Row(box.H-1), 0, "Close"
	if d.Yes != "" {
		yes, label, color := m.Key(keys.Confirm), d.Yes, cmp.Or(d.Color, canvas.Accent)
		d.grace.InSight(c)
		if d.early() {
			label, color = "…", canvas.Muted
		}
		if !d.read {
			label = "Read on"
		}
		x, no = Button(buttons, 0, yes, label, color, func() { press(yes) }), "Cancel"
	}
	Button(buttons, x, "esc", no, canvas.Muted, func() { press("esc") })
}

func (d *Confirm) early() bool { return d.Sudden && !d.grace.Over() }

// Key implements [Dialog].
func (d *Confirm) Key(key tea.KeyMsg, m keys.Map) bool {
	yes := d.Yes != "" && m.Is(key, keys.Confirm)
	switch {
	case yes && d.early():
		d.grace = Grace{}
	case yes && !d.read:
		d.pager.Move(d.pager.Page())
	case yes:
		run(d.OnYes)
		return true
	case key.Type == tea.KeyEsc, key.String() == "n", m.Is(key, keys.Quit),
		d.Yes == "" && (key.Type == tea.KeyEnter || m.Is(key, keys.Help)):
		run(d.OnNo)
		return true
	default:
		MoveByKey(d.pager, key, m)
	}
	return false
}

// Movements returns what each movement key does to m.
func Movements(m Mover) map[keys.Action]func() {
	const far = 1 << 30
	return map[keys.Action]func(){
		keys.Up:       func() { m.Move(-1) },
		keys.Down:     func() { m.Move(1) },
		keys.PageUp:   func() { m.Move(-m.Page()) },
		keys.PageDown: func() { m.Move(m.Page()) },
		keys.First:    func() { m.Move(-far) },
		keys.Last:     func() { m.Move(far) },
	}
}

// MoveByKey moves a list or a text, if the key is one of the movement keys.
func MoveByKey(mover Mover, key tea.KeyMsg, m keys.Map) {
	for action, move := range Movements(mover) {
		if m.Is(key, action) {
			move()
		}
	}
}
