// Package canvas is the grid of cells that the console draws on.
//
// Two guarantees hold for whatever is drawn: it stays inside its canvas, so no
// frame exceeds the terminal, and its text is escaped, so nothing that an agent
// or a phone wrote can move the cursor or hide.
package canvas

import (
	"image"
	"image/color"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// Cell is one place on the terminal. The second half of a wide glyph has no Glyph.
type Cell struct {
	Glyph string
	Style Style
}

// Frame is one picture of the whole terminal, with what the mouse does on it.
type Frame struct {
	// Display outlasts a Reset.
	Display Display

	pictures      []Patch
	width, height int
	cells         []Cell
	zones         []zone
	now, stale    time.Time
	hover         bool
	nearest       map[color.RGBA]ansi.IndexedColor // in the 256-colour palette
}

type zone struct {
	area   image.Rectangle
	origin image.Point
	handle func(tea.MouseEvent) bool
}

// Reset blanks the frame at a size, and returns a canvas over all of it.
func (f *Frame) Reset(width, height int, now time.Time) Canvas {
	width, height = max(width, 0), max(height, 0)
	cells := slices.Grow(f.cells[:0], width*height)[:width*height]
	*f = Frame{Display: f.Display, width: width, height: height, cells: cells, now: now, nearest: f.nearest}
	c := Canvas{W: width, H: height, frame: f, clip: image.Rect(0, 0, width, height)}
	for i := range cells {
		cells[i] = Cell{Glyph: " "}
	}
	return c
}

// Stale is when the frame must be drawn again; zero if time does not change it.
func (f *Frame) Stale() time.Time { return f.stale }

// Mouse offers an event to the handlers under it, last drawn first.
func (f *Frame) Mouse(e tea.MouseEvent) {
	at := image.Pt(e.X, e.Y)
	for _, z := range slices.Backward(f.zones) {
		e.X, e.Y = at.X-z.origin.X, at.Y-z.origin.Y
		if at.In(z.area) && z.handle(e) {
			return
		}
	}
}

// Canvas is a rectangle of a frame, W cells by H, with its own origin.
type Canvas struct {
	W, H   int
	frame  *Frame
	origin image.Point
	clip   image.Rectangle
}

// Sub returns a part of c.
func (c Canvas) Sub(x, y, w, h int) Canvas {
	c.W, c.H, c.origin = max(w, 0), max(h, 0), c.origin.Add(image.Pt(x, y))
	c.clip = c.clip.Intersect(image.Rectangle{c.origin, c.origin.Add(image.Pt(c.W, c.H))})
	return c
}

// Row returns one row of c.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.W, 1) }

// SplitX returns the first w columns of c, and the rest.
func (c Canvas) SplitX(w int) (left, right Canvas) {
	w = max(0, min(w, c.W))
	return c.Sub(0, 0, w, c.H), c.Sub(w, 0, c.W-w, c.H)
}

// SplitY returns the first h rows of c, and the rest.
func (c Canvas) SplitY(h int) (top, bottom Canvas) {
	h = max(0, min(h, c.H))
	return c.Sub(0, 0, c.W, h), c.Sub(0, h, c.W, c.H-h)
}

// Pad leaves out n columns on either side.
func (c Canvas) Pad(n int) Canvas { return c.Sub(n, 0, c.W-2*n, c.H) }

// Center returns a part in the middle of c, of at most that size.
func (c Canvas) Center(w, h int) Canvas {
	w, h = min(w, c.W), min(h, c.H)
	return c.Sub((c.W-w)/2, (c.H-h)/2, w, h)
}

// Origin is where c begins on the terminal.
func (c Canvas) Origin() image.Point { return c.origin }

// Now is the time of the frame.
func (c Canvas) Now() time.Time { return c.frame.now }

// RedrawAt asks for another frame at t. Nothing else makes the console tick.
func (c Canvas) RedrawAt(t time.Time) {
	if f := c.frame; !c.clip.Empty() && t.After(f.now) && (f.stale.IsZero() || t.Before(f.stale)) {
		f.stale = t
	}
}

// OnMouse hands f the mouse events on c, in c's coordinates, until the next
// frame. An event for which f returns false goes on to what lies beneath.
func (c Canvas) OnMouse(f func(tea.MouseEvent) bool) {
	c.frame.zones = append(c.frame.zones, zone{c.clip, c.origin, f})
}

// WantHover asks for mouse events while no button is down, until the next frame.
func (c Canvas) WantHover() { c.frame.hover = true }

// Hover reports whether anything on the frame wants them.
func (f *Frame) Hover() bool { return f.hover }

// OnClick calls f when the left button is pressed on c.
func (c Canvas) OnClick(f func()) {
	c.OnMouse(func(e tea.MouseEvent) bool {
		if Clicked(e) {
			f()
		}
		return Clicked(e)
	})
}

// Clicked reports whether e is a press of the left button.
func Clicked(e tea.MouseEvent) bool {
	return e.Action == tea.MouseActionPress && e.Button == tea.MouseButtonLeft
}

// Wheel is -1 for a turn of the wheel up, 1 for one down, and otherwise 0.
func Wheel(e tea.MouseEvent) int {
	switch e.Button {
	case tea.MouseButtonWheelUp:
		return -1
	case tea.MouseButtonWheelDown:
		return 1
	}
	return 0
}

// At returns a cell, or the zero Cell outside c.
func (c Canvas) At(x, y int) Cell {
	if p := c.origin.Add(image.Pt(x, y)); p.In(c.clip) {
		return c.frame.cells[p.Y*c.frame.width+p.X]
	}
	return Cell{}
}

// Set writes one cell, unescaped: it is for the console's own glyphs. What is
// left of a wide glyph that it cuts becomes a space.
func (c Canvas) Set(x, y int, cell Cell) {
	p := c.origin.Add(image.Pt(x, y))
	if !p.In(c.clip) {
		return
	}
	row := c.frame.cells[p.Y*c.frame.width:][:c.frame.width]
	if row[p.X].Glyph == "" && p.X > 0 {
		row[p.X-1].Glyph = " "
	}
	if p.X+1 < len(row) && row[p.X+1].Glyph == "" {
		row[p.X+1].Glyph = " "
	}
	if cell.Style.Bg == 0 {
		cell.Style.Bg = row[p.X].Style.Bg
	}
	row[p.X] = cell
}

// Restyle changes the style of every cell of c.
func (c Canvas) Restyle(change func(*Style)) {
	for y := c.clip.Min.Y; y < c.clip.Max.Y; y++ {
		for x := c.clip.Min.X; x < c.clip.Max.X; x++ {
			change(&c.frame.cells[y*c.frame.width+x].Style)
		}
	}
}

// Fill blanks c in a colour.
func (c Canvas) Fill(bg Color) {
	for y := range c.H {
		for x := range c.W {
			c.Set(x, y, Cell{" ", Style{Bg: bg}})
		}
	}
}

// Copy draws what is on another canvas.
func (c Canvas) Copy(from Canvas) {
	for y := range from.H {
		for x := range from.W {
			c.Set(x, y, from.At(x, y))
		}
	}
}

// Text draws spans on one row and returns the column after them. What does
// not fit ends in an ellipsis.
func (c Canvas) Text(x, y int, spans ...Span) int {
	last := -1
	for _, span := range spans {
		for glyph, width := range glyphs(span.Text) {
			if x+width > c.W {
				if x >= c.W {
					x = last
				}
				c.Set(x, y, Cell{"…", span.Style})
				return c.W
			}
			if width == 2 && (c.At(x, y) == Cell{} || c.At(x+1, y) == Cell{}) {
				glyph, width = " ", 1 // half of it would be clipped
			}
			c.Set(x, y, Cell{glyph, span.Style})
			if width == 2 {
				c.Set(x+1, y, Cell{"", span.Style})
			}
			last, x = x, x+width
		}
	}
	return x
}

// Right draws spans at the end of a row, and returns the columns before them.
func (c Canvas) Right(y int, spans ...Span) Canvas {
	x := max(0, c.W-Width(spans...))
	c.Text(x, y, spans...)
	return c.Sub(0, 0, x-1, c.H)
}

// Lines draws lines from the top.
func (c Canvas) Lines(lines []Line) {
	for y, line := range lines[:min(len(lines), c.H)] {
		c.Text(0, y, line...)
	}
}

// Box draws a frame along c's edge from six glyphs: the corners in reading
// order, then the horizontal and the vertical line.
func (c Canvas) Box(parts [6]string, style Style) {
	for x := range c.W {
		c.Set(x, 0, Cell{parts[4], style})
		c.Set(x, c.H-1, Cell{parts[4], style})
	}
	for y := range c.H {
		c.Set(0, y, Cell{parts[5], style})
		c.Set(c.W-1, y, Cell{parts[5], style})
	}
	for i, corner := range parts[:4] {
		c.Set(i%2*(c.W-1), i/2*(c.H-1), Cell{corner, style})
	}
}

// The kinds of [Canvas.Box].
var (
	Rounded = [6]string{"╭", "╮", "╰", "╯", "─", "│"}
	Heavy   = [6]string{"┏", "┓", "┗", "┛", "━", "┃"}
)
