package phoneview

import (
	"image"
	"image/color"
	"strings"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// painter draws a picture's pixels or outlines, and then its words. A terminal's
// letters are several times wider than the phone's, so words may run past their
// node into any cells that no other words have taken.
type painter struct {
	*Picture
	grid
	c      canvas.Canvas
	blocks bool
	taken  []bool
}

func (p *painter) paintPicture() {
	if p.blocks {
		p.halfBlocks()
	} else {
		p.outlines()
	}
}

func (p *painter) paintWords(reserved image.Rectangle) {
	p.taken = make([]bool, p.w*p.h)
	p.take(reserved)
	for _, l := range p.labels {
		if area := p.cells(l.bounds).Intersect(p.bounds()); !area.Empty() {
			p.write(l, area)
		}
	}
}

func fixed(c color.RGBA) canvas.Color { return canvas.RGB(c.R, c.G, c.B) }

func (p *painter) halfBlocks() {
	halves := make([]color.RGBA, 2*p.w*p.h)
	for i := range halves {
		halves[i] = p.background(p.half(i%p.w, i/p.w/2, i/p.w%2 == 1), 3)
	}
	for _, l := range p.labels {
		if l.drawn {
			p.erase(halves, l)
		}
	}
	for y := range p.h {
		for x := range p.w {
			upper, lower := fixed(halves[2*y*p.w+x]), fixed(halves[(2*y+1)*p.w+x])
			cell := canvas.Cell{Glyph: "▀", Style: canvas.Style{Fg: upper, Bg: lower}}
			if upper == lower {
				cell.Glyph = " "
			}
			p.c.Set(x, y, cell)
		}
	}
}

// erase paints over the phone's own letters, which would be a smudge at this size.
func (p *painter) erase(halves []color.RGBA, l label) {
	area := p.cells(l.bounds).Inset(-1).Intersect(p.bounds())
	if area.Empty() || l.bounds.Height() > p.Size.Height/4 {
		return
	}
	behind := p.background(l.bounds, 7)
	for y := 2 * area.Min.Y; y < 2*area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if l.bounds.Contains(p.half(x, y/2, y%2 == 1).Center()) {
				halves[y*p.w+x] = behind
			}
		}
	}
}

func (p *painter) outlines() {
	for _, bounds := range p.controls {
		if area := p.cells(bounds); area.Dy() >= 3 && area.Dx() >= 4 && area.Overlaps(p.bounds()) {
			part(p.c, area).Box(canvas.Rounded, canvas.Style{Fg: canvas.Border})
		}
	}
}

// write puts a label on the middle rows of its area, or as near as there is room.
func (p *painter) write(l label, area image.Rectangle) {
	width := canvas.Width(canvas.Plain(l.text))
	rows := min(area.Dy(), (width+area.Dx()-1)/area.Dx())
	if !l.drawn || width <= p.w-area.Min.X && area.Dy() < 3 {
		rows = 1
	}
	y := p.cell(l.bounds.Center()).Y - (rows-1)/2
	y = max(area.Min.Y, min(y, area.Max.Y-rows))
	from, to := p.room(area, y)
	if to-from < min(width, 4) && l.drawn {
		y++
		from, to = p.room(area, y)
	}
	if to-from < min(width, 4) || !l.drawn && width > to-from {
		return
	}
	span := to - from
	if rows > 1 {
		span = min(span, max(area.Dx(), (width+rows-1)/rows+2))
	}
	span = min(span, width)
	x := area.Min.X
	if !l.drawn || l.button && width < area.Dx() || width > area.Dx() && area.Dx() < p.w/4 && x > p.w/8 {
		x += (area.Dx() - span) / 2
	}
	p.lines(l, image.Rect(0, y, span, y+rows).Add(image.Pt(max(from, min(x, to-span)), 0)))
}

// lines wraps a label into a box; its last row takes what is left.
func (p *painter) lines(l label, box image.Rectangle) {
	style := p.textStyle(l)
	lines := canvas.Wrap(box.Dx(), canvas.Span{Text: l.text, Style: style})
	for i, line := range lines {
		row := image.Rect(box.Min.X, box.Min.Y+i, box.Max.X, box.Min.Y+i+1)
		last := i == box.Dy()-1 || !p.free(row.Add(image.Pt(0, 1)))
		for j := i + 1; last && j < min(len(lines), i+3); j++ {
			if n := len(line); n > 0 && !strings.HasSuffix(line[n-1].Text, " ") {
				line = append(line, canvas.Span{Text: " ", Style: style})
			}
			line = append(line, lines[j]...)
		}
		row.Max.X = row.Min.X + part(p.c, row).Text(0, 0, line...)
		p.take(image.Rect(row.Min.X-1, row.Min.Y, row.Max.X+1, row.Max.Y))
		if last {
			return
		}
	}
}

func (p *painter) textStyle(l label) canvas.Style {
	if !p.blocks {
		if l.drawn {
			return canvas.Style{Underline: l.field}
		}
		return canvas.Style{Fg: canvas.Muted}
	}
	behind, ink := p.background(l.bounds, 7), canvas.RGB(0, 0, 0)
	if brightness(behind) < 135 {
		ink = canvas.RGB(255, 255, 255)
	}
	return canvas.Style{Fg: ink, Bg: fixed(behind)}
}

// room returns the first run of free cells on a row that touches an area.
func (p *painter) room(area image.Rectangle, y int) (from, to int) {
	if y < 0 || y >= p.h {
		return 0, 0
	}
	row := p.taken[y*p.w:][:p.w]
	for from = area.Min.X; from < area.Max.X && row[from]; from++ {
	}
	if from == area.Max.X {
		return 0, 0
	}
	for to = from; to < p.w && !row[to]; to++ {
	}
	for from > 0 && !row[from-1] {
		from--
	}
	return from, to
}

func (p *painter) free(row image.Rectangle) bool {
	from, to := p.room(row, row.Min.Y)
	return from <= row.Min.X && row.Max.X <= to
}

func (p *painter) take(r image.Rectangle) {
	r = r.Intersect(p.bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p.taken[y*p.w+x] = true
		}
	}
}

func part(c canvas.Canvas, r image.Rectangle) canvas.Canvas {
	return c.Sub(r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}
