package phoneview

import (
	"cmp"
	"image"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// Marks are drawn over a phone. Each has a shape of its own, so none needs colour.
type Marks struct {
	// Target is boxed with its label or, if it is a swipe, drawn as an arrow.
	Target *core.Target
	Color  canvas.Color // of the target; the accent if zero
	// Highlights are shown in reverse.
	Highlights []screen.Rect
	Crosshair  *screen.Point
}

// Changed is where the changes that can still be seen are, as [Marks.Highlights].
func Changed(changes []screen.Change) (areas []screen.Rect) {
	for _, change := range changes {
		if change.Kind != screen.Removed {
			areas = append(areas, change.Bounds)
		}
	}
	return areas
}

func isSwipe(t *core.Target) bool { return t.To != screen.Point{} }

// frame is the box round a target, wide enough for its label. It is empty if
// there is none in sight.
func (g grid) frame(t *core.Target) image.Rectangle {
	if t == nil || isSwipe(t) || t.Bounds.Empty() {
		return image.Rectangle{}
	}
	inner := g.cells(t.Bounds).Intersect(g.bounds())
	if inner.Empty() {
		return inner
	}
	if lack := min(canvas.Width(canvas.Plain(t.Label)), g.w/2) - inner.Dx(); lack > 0 {
		inner.Min.X, inner.Max.X = inner.Min.X-lack/2, inner.Max.X+(lack+1)/2
	}
	if inner.Dy() >= 3 {
		inner.Min.Y, inner.Max.Y = inner.Min.Y+1, inner.Max.Y-1
	}
	return g.within(inner.Inset(-1))
}

// reserved is where a target's frame and label leave no room for other words.
func (g grid) reserved(t *core.Target) image.Rectangle {
	if frame := g.frame(t); frame.Dy() <= 4 && !frame.Empty() && t.Label != "" {
		return frame
	}
	return image.Rectangle{}
}

func (m Marks) draw(c canvas.Canvas, g grid) {
	for _, r := range m.Highlights {
		if !r.Empty() {
			highlight(part(c, g.cells(r)))
		}
	}
	style := canvas.Style{Fg: cmp.Or(m.Color, canvas.Accent), Bg: canvas.Background, Bold: true}
	switch t := m.Target; {
	case t == nil:
	case isSwipe(t):
		arrow(c, g.cell(t.Point), g.cell(t.To), style)
	case !g.reserved(t).Empty():
		box := part(c, g.frame(t))
		box.Fill(canvas.Background)
		box.Box(canvas.Heavy, style)
		name := canvas.Wrap(box.W-2, canvas.Strong(t.Label))
		if len(name) > box.H-2 {
			name = []canvas.Line{{canvas.Strong(t.Label)}}
		}
		box.Sub(1, 1, box.W-2, box.H-2).Center(max(canvas.Width(name[0]...), (len(name)-1)*box.W), len(name)).Lines(name)
	default:
		part(c, g.frame(t)).Box(canvas.Heavy, style)
		if at := g.cell(t.Point); t.Point != (screen.Point{}) || t.Bounds.Empty() {
			c.Set(at.X, at.Y, canvas.Cell{Glyph: "◉", Style: style})
		}
	}
	if m.Crosshair != nil {
		crosshair(c, g.cell(*m.Crosshair))
	}
}

func highlight(c canvas.Canvas) {
	for y := range c.H {
		for x := range c.W {
			if c.At(x, y).Glyph == "▀" {
				c.Set(x, y, canvas.Cell{Glyph: " "})
			}
		}
	}
	c.Restyle(func(s *canvas.Style) { *s = canvas.Style{Fg: canvas.Accent, Bg: canvas.Background, Reverse: true} })
}

func arrow(c canvas.Canvas, from, to image.Point, style canvas.Style) {
	d := to.Sub(from)
	across, down := max(d.X, -d.X), max(d.Y, -d.Y)
	line, head := "┃", "▼"
	switch {
	case across > 2*down && d.X > 0:
		line, head = "━", "▶"
	case across > 2*down:
		line, head = "━", "◀"
	case d.Y < 0:
		head = "▲"
	}
	steps := max(across, down)
	for i := 1; i < steps; i++ {
		at := from.Add(d.Mul(i).Div(steps))
		c.Set(at.X, at.Y, canvas.Cell{Glyph: line, Style: style})
	}
	c.Set(from.X, from.Y, canvas.Cell{Glyph: "●", Style: style})
	c.Set(to.X, to.Y, canvas.Cell{Glyph: head, Style: style})
}

func crosshair(c canvas.Canvas, at image.Point) {
	style := canvas.Style{Fg: canvas.Warning, Bg: canvas.Background, Bold: true}
	for _, dx := range []int{-2, -1, 1, 2} {
		c.Set(at.X+dx, at.Y, canvas.Cell{Glyph: "─", Style: style})
	}
	c.Set(at.X, at.Y-1, canvas.Cell{Glyph: "│", Style: style})
	c.Set(at.X, at.Y+1, canvas.Cell{Glyph: "│", Style: style})
	c.Set(at.X, at.Y, canvas.Cell{Glyph: "╋", Style: style})
}
