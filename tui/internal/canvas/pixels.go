package canvas

import (
	"image"
	"image/color"
	"slices"

	"github.com/tapgate/tapgate/themes"
)

// window is the glyph of a cell through which real pixels show. No text can hold it.
const window = "\x00"

// Display is what real pixels need to know of the terminal.
type Display struct {
	Cell  image.Point // in pixels; zero where the terminal shows none
	Theme *themes.Theme
}

// Patch is a rectangle of cells, with the pixels that fill it exactly.
type Patch struct {
	Cells  image.Rectangle
	Pixels *image.RGBA
}

// CellSize is a cell's size in pixels, or zero where the terminal shows none.
func (c Canvas) CellSize() image.Point { return c.frame.Display.Cell }

// RGBA is a colour as real pixels have it.
func (c Canvas) RGBA(of Color) color.RGBA { return of.in(c.frame.Display.Theme) }

// Pixels fills c with an image of its size. Whatever is drawn afterwards covers it.
func (c Canvas) Pixels(img *image.RGBA) {
	for y := range c.H {
		for x := range c.W {
			c.Set(x, y, Cell{Glyph: window})
		}
	}
	c.frame.pictures = append(c.frame.pictures, Patch{image.Rect(0, 0, c.W, c.H).Add(c.origin), img})
}

// Patches returns the real pixels that nothing covers, in pieces of at most that many cells.
func (f *Frame) Patches(most image.Point) (patches []Patch) {
	for _, picture := range f.pictures {
		for _, cells := range f.windows(picture.Cells, most) {
			at, cell := cells.Sub(picture.Cells.Min), f.Display.Cell
			part := image.Rect(at.Min.X*cell.X, at.Min.Y*cell.Y, at.Max.X*cell.X, at.Max.Y*cell.Y)
			patches = append(patches, Patch{cells, picture.Pixels.SubImage(part).(*image.RGBA)})
		}
	}
	return patches
}

// windows joins each row's runs of uncovered cells to those just above them.
func (f *Frame) windows(area image.Rectangle, most image.Point) (found []image.Rectangle) {
	area = area.Intersect(image.Rect(0, 0, f.width, f.height))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; {
			from := x
			for x < area.Max.X && x-from < most.X && f.cells[y*f.width+x].Glyph == window {
				x++
			}
			above := slices.IndexFunc(found, func(r image.Rectangle) bool {
				return r.Min.X == from && r.Max == image.Pt(x, y) && r.Dy() < most.Y
			})
			switch {
			case x == from:
				x++
			case above >= 0:
				found[above].Max.Y++
			default:
				found = append(found, image.Rect(from, y, x, y+1))
			}
		}
	}
	return found
}
