package phoneview

import (
	"image"
	"math"

	"github.com/tapgate/tapgate/adb/screen"
)

// grid lays cells over a part of a phone's screen.
type grid struct {
	w, h      int
	scale     float64 // phone pixels to a column
	tall      float64 // a cell's height over its width
	left, top float64 // the phone pixel at the first cell's corner
}

// fit returns the largest grid within w by h cells, zoomed in round a point.
func fit(size screen.Size, w, h, zoom int, center screen.Point, tall float64) grid {
	width, height := float64(size.Width), float64(size.Height)
	g := grid{tall: tall, scale: max(width/float64(w), height/float64(h)/tall) / float64(zoom)}
	g.w = max(1, min(w, int(math.Round(width/g.scale))))
	g.h = max(1, min(h, int(math.Round(height/g.scale/tall))))
	spanX, spanY := float64(g.w)*g.scale, float64(g.h)*tall*g.scale
	g.left = max(0, min(float64(center.X)-spanX/2, width-spanX))
	g.top = max(0, min(float64(center.Y)-spanY/2, height-spanY))
	return g
}

// point is the phone pixel at a place measured in cells.
func (g grid) point(x, y float64) screen.Point {
	return screen.Point{X: int(g.left + x*g.scale), Y: int(g.top + y*g.tall*g.scale)}
}

func (g grid) place(x, y int) (column, row float64) {
	return (float64(x) - g.left) / g.scale, (float64(y) - g.top) / g.scale / g.tall
}

// cell is the one that holds p. It may lie outside the grid.
func (g grid) cell(p screen.Point) image.Point {
	x, y := g.place(p.X, p.Y)
	return image.Pt(int(math.Floor(x)), int(math.Floor(y)))
}

// cells are those that r mostly covers, and at least the one at its centre.
func (g grid) cells(r screen.Rect) image.Rectangle {
	x0, y0 := g.place(r.Left, r.Top)
	x1, y1 := g.place(r.Right, r.Bottom)
	area := image.Rect(int(math.Round(x0)), int(math.Round(y0)), int(math.Round(x1)), int(math.Round(y1)))
	center := g.cell(r.Center())
	if area.Dx() == 0 {
		area.Min.X, area.Max.X = center.X, center.X+1
	}
	if area.Dy() == 0 {
		area.Min.Y, area.Max.Y = center.Y, center.Y+1
	}
	return area
}

// half is the phone's area under the upper or the lower half of a cell.
func (g grid) half(x, y int, lower bool) screen.Rect {
	top := float64(y)
	if lower {
		top += 0.5
	}
	from, to := g.point(float64(x), top), g.point(float64(x+1), top+0.5)
	return screen.Rect{Left: from.X, Top: from.Y, Right: to.X, Bottom: to.Y}
}

func (g grid) bounds() image.Rectangle { return image.Rect(0, 0, g.w, g.h) }

// within moves r the least way that brings it inside the grid, and cuts what is still outside.
func (g grid) within(r image.Rectangle) image.Rectangle {
	r = r.Sub(image.Pt(max(0, r.Max.X-g.w), max(0, r.Max.Y-g.h)))
	return r.Add(image.Pt(max(0, -r.Min.X), max(0, -r.Min.Y))).Intersect(g.bounds())
}
