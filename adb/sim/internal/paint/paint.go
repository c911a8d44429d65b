// Package paint turns a list of shapes into pixels. Equal lists give equal
// pixels, so a frame is drawn once and shared by every phone that shows it.
package paint

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"sync"

	xdraw "golang.org/x/image/draw"
)

// Shape is a picture, a line of text or else a filled box.
type Shape struct {
	Box, Clip image.Rectangle
	Color     color.RGBA
	Radius    int
	Text      string
	Font      Font
	Picture   image.Image // scaled to Box
}

// Fill returns a box of one colour.
func Fill(box image.Rectangle, c color.RGBA) Shape { return Shape{Box: box, Clip: box, Color: c} }

// Frame is everything on a display, back to front.
type Frame struct {
	Size   image.Point
	Shapes []Shape
}

// Equal reports whether two frames give the same pixels.
func (f Frame) Equal(g Frame) bool { return f.Size == g.Size && slices.Equal(f.Shapes, g.Shapes) }

type drawing struct {
	frame  Frame
	pixels func() *image.RGBA
}

// recent is shared, so that memory does not grow with the number of phones.
var recent struct {
	sync.Mutex
	drawings []drawing
}

const keptDrawings = 4

// Pixels draws the frame. The result is shared: do not change it.
func (f Frame) Pixels() *image.RGBA {
	recent.Lock()
	i := slices.IndexFunc(recent.drawings, func(d drawing) bool { return d.frame.Equal(f) })
	if i < 0 {
		older := recent.drawings[:min(len(recent.drawings), keptDrawings-1)]
		recent.drawings, i = append([]drawing{{f, sync.OnceValue(f.draw)}}, older...), 0
	}
	pixels := recent.drawings[i].pixels
	recent.Unlock()
	return pixels()
}

func (f Frame) draw() *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: f.Size})
	for _, s := range f.Shapes {
		dst := img.SubImage(s.Clip).(*image.RGBA)
		switch {
		case s.Picture != nil && s.Picture.Bounds().Size() == s.Box.Size():
			draw.Draw(dst, s.Box, s.Picture, s.Picture.Bounds().Min, draw.Over)
		case s.Picture != nil:
			xdraw.NearestNeighbor.Scale(dst, s.Box, s.Picture, s.Picture.Bounds(), draw.Over, nil)
		case s.Text != "":
			s.Font.draw(dst, s.Box.Min, s.Text, s.Color)
		default:
			fillRounded(dst, s.Box, min(s.Radius, s.Box.Dx()/2, s.Box.Dy()/2), s.Color)
		}
	}
	return img
}

func fillRounded(dst *image.RGBA, box image.Rectangle, radius int, c color.RGBA) {
	op := draw.Over
	if c.A == 0xff {
		op = draw.Src
	}
	ink := image.NewUniform(c)
	fill := func(r image.Rectangle) { draw.Draw(dst, r, ink, image.Point{}, op) }
	fill(image.Rect(box.Min.X, box.Min.Y+radius, box.Max.X, box.Max.Y-radius))
	for y := range radius {
		inset := radius - int(math.Sqrt(float64(radius*radius-(radius-y)*(radius-y))))
		fill(image.Rect(box.Min.X+inset, box.Min.Y+y, box.Max.X-inset, box.Min.Y+y+1))
		fill(image.Rect(box.Min.X+inset, box.Max.Y-y-1, box.Max.X-inset, box.Max.Y-y))
	}
}
