package phoneview

import (
	"cmp"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// scaled returns the part of the picture that a grid covers, in the terminal's own pixels.
func (p *Picture) scaled(g grid, cell image.Point, margin color.RGBA) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, g.w*cell.X, g.h*cell.Y))
	draw.Draw(img, img.Rect, image.NewUniform(margin), image.Point{}, draw.Src)
	zoom := float64(cell.X) / g.scale
	across, down := float64(p.Size.Width)/float64(p.pixels.Rect.Dx()), float64(p.Size.Height)/float64(p.pixels.Rect.Dy())
	draw.CatmullRom.Transform(img, f64.Aff3{zoom * across, 0, -zoom * g.left, 0, zoom * down, -zoom * g.top}, p.pixels, p.pixels.Rect, draw.Src, nil)
	return img
}

// pen draws marks on real pixels. Each line has a dark edge, so it shows on any picture.
type pen struct {
	*image.RGBA
	grid
	cell image.Point
}

func (m Marks) drawPixels(c canvas.Canvas, p pen) {
	accent := c.RGBA(canvas.Accent)
	for _, r := range m.Highlights {
		draw.DrawMask(p.RGBA, p.rect(r), image.NewUniform(accent), image.Point{}, image.NewUniform(color.Alpha{A: 90}), image.Point{}, draw.Over)
	}
	ink, reach := c.RGBA(cmp.Or(m.Color, canvas.Accent)), p.cell.X
	switch t := m.Target; {
	case t == nil:
	case isSwipe(t):
		from, to := p.pixel(t.Point), p.pixel(t.To)
		back := math.Atan2(float64(from.Y-to.Y), float64(from.X-to.X))
		barb := func(turn float64) image.Point {
			sin, cos := math.Sincos(back + turn)
			return to.Add(image.Pt(int(2*float64(reach)*cos), int(2*float64(reach)*sin)))
		}
		p.lines(ink, from, to, to, barb(0.5), to, barb(-0.5))
	default:
		if r := p.rect(t.Bounds).Inset(-p.weight()).Intersect(p.Rect.Inset(p.weight())); !t.Bounds.Empty() && !r.Empty() {
			right, left := image.Pt(r.Max.X, r.Min.Y), image.Pt(r.Min.X, r.Max.Y)
			p.lines(ink, r.Min, right, right, r.Max, r.Max, left, left, r.Min)
		}
		// A small control needs no cross, which would hide its words.
		if t.Bounds.Empty() || t.Point != (screen.Point{}) && p.rect(t.Bounds).Dy() > 4*p.cell.Y {
			p.cross(ink, p.pixel(t.Point))
		}
	}
	if m.Crosshair != nil {
		p.cross(c.RGBA(canvas.Warning), p.pixel(*m.Crosshair))
	}
}

func (p pen) weight() int { return max(2, p.cell.X/3) }

func (p pen) pixel(at screen.Point) image.Point {
	x, y := p.place(at.X, at.Y)
	return image.Pt(int(x*float64(p.cell.X)), int(y*float64(p.cell.Y)))
}

func (p pen) rect(r screen.Rect) image.Rectangle {
	return image.Rectangle{p.pixel(screen.Point{X: r.Left, Y: r.Top}), p.pixel(screen.Point{X: r.Right, Y: r.Bottom})}
}

// cross leaves its middle open, to show the very pixel.
func (p pen) cross(ink color.RGBA, at image.Point) {
	var ends []image.Point
	for _, way := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		ends = append(ends, at.Add(way.Mul(2*p.weight())), at.Add(way.Mul(2*p.cell.X)))
	}
	p.lines(ink, ends...)
}

// lines draws one between each pair of points.
func (p pen) lines(ink color.RGBA, ends ...image.Point) {
	for layer, paint := range []color.RGBA{{A: 0xff}, ink} {
		width, source := p.weight()+2-2*layer, image.NewUniform(paint)
		nib := image.Rect(0, 0, width, width).Sub(image.Pt(width/2, width/2))
		for i := 0; i < len(ends); i += 2 {
			way := ends[i+1].Sub(ends[i])
			steps := max(way.X, -way.X, way.Y, -way.Y, 1)
			for step := range steps + 1 {
				draw.Draw(p.RGBA, nib.Add(ends[i].Add(way.Mul(step).Div(steps))), source, image.Point{}, draw.Src)
			}
		}
	}
}
