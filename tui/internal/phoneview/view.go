// Package phoneview draws a phone's screen in a terminal: in real pixels, as half
// blocks with the tree's words laid over them, or as a wireframe of text alone.
package phoneview

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// usualTall is a cell's height over its width, where the terminal has not said.
const usualTall = 2

// Mode is a way to draw a phone.
type Mode string

// The modes.
const (
	Kitty     Mode = "kitty"
	Sixel     Mode = "sixel"
	Blocks    Mode = "blocks"
	Wireframe Mode = "wireframe"
)

// Pixels reports whether the mode shows real pixels.
func (m Mode) Pixels() bool { return m == Kitty || m == Sixel }

// Modes lists what a terminal can show, best first, given its ways to show real pixels.
func Modes(colors bool, pixels ...Mode) []Mode {
	if colors {
		return slices.Concat(pixels, []Mode{Blocks, Wireframe})
	}
	return []Mode{Wireframe}
}

// Choose returns the mode that the config names, or the best that the terminal
// can show if it names none or one that needs more.
func Choose(name string, available []Mode) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(name)))
	if all := Modes(true, Kitty, Sixel); mode != "" && !slices.Contains(all, mode) {
		return "", fmt.Errorf("console.picture: there is no picture mode %q; use one of %v", name, all)
	}
	if slices.Contains(available, mode) {
		return mode, nil
	}
	return available[0], nil
}

// View shows one [Picture]. Its zero value shows nothing. What lies under the
// marks is painted once and kept, so moving a mark costs little.
type View struct {
	Picture *Picture
	// Zoom magnifies round Center. Below 2, the whole screen is in sight.
	Zoom   int
	Center screen.Point
	// OnMouse, if set, hears of mouse events on the phone, with the pixel under each.
	OnMouse func(e tea.MouseEvent, at screen.Point) bool

	painted painting
	// bare is the picture in cells, and labelled a copy with the words that the target leaves room for.
	bare, labelled layer
	reserved       image.Rectangle
	// plain is the picture in real pixels, and marked a copy to draw on.
	plain, marked *image.RGBA
}

type layer struct {
	canvas.Canvas
	frame canvas.Frame
}

func (l *layer) reset(g grid) canvas.Canvas {
	l.Canvas = l.frame.Reset(g.w, g.h, time.Time{})
	return l.Canvas
}

// painting is all that the kept picture depends on.
type painting struct {
	picture *Picture
	grid    grid
	blocks  bool
	// For real pixels: a cell's size, and the colour of what the picture leaves of its last cells.
	cell   image.Point
	margin color.RGBA
}

func (v *View) empty() bool {
	return v.Picture == nil || v.Picture.Size.Width <= 0 || v.Picture.Size.Height <= 0
}

// Width is how many columns the whole screen takes at that height. Without a
// picture, it is that of a usual phone held upright.
func (v *View) Width(height int) int {
	size := screen.Size{Width: 9, Height: 20}
	if !v.empty() {
		size = v.Picture.Size
	}
	return int(math.Round(cmp.Or(v.painted.grid.tall, usualTall) * float64(height*size.Width) / float64(size.Height)))
}

// PanelWidth is how many of c's columns the screen takes with a frame round it, beside other panels.
func (v *View) PanelWidth(c canvas.Canvas) int { return min(v.Width(c.H-2)+2, c.W*2/5) }

// Draw draws the phone in the middle of c, as large as fits.
func (v *View) Draw(c canvas.Canvas, mode Mode, marks Marks) {
	if v.empty() || c.W == 0 || c.H == 0 {
		return
	}
	if mode.Pixels() && v.Picture.pixels != nil {
		c = v.drawPixels(c, marks)
	} else {
		c = v.drawCells(c, mode, marks)
	}
	if v.OnMouse != nil {
		c.OnMouse(func(e tea.MouseEvent) bool { return v.OnMouse(e, v.pointAt(e.X, e.Y)) })
	}
}

func (v *View) drawCells(c canvas.Canvas, mode Mode, marks Marks) canvas.Canvas {
	g := fit(v.Picture.Size, c.W, c.H, max(1, v.Zoom), v.Center, usualTall)
	want := painting{picture: v.Picture, grid: g, blocks: mode != Wireframe && v.Picture.pixels != nil}
	p, reserved := painter{Picture: v.Picture, grid: g, blocks: want.blocks}, g.reserved(marks.Target)
	if want != v.painted {
		p.c = v.bare.reset(g)
		p.paintPicture()
	}
	if want != v.painted || reserved != v.reserved {
		v.painted, v.reserved, p.c = want, reserved, v.labelled.reset(g)
		p.c.Copy(v.bare.Canvas)
		p.paintWords(reserved)
	}
	c = c.Center(g.w, g.h)
	c.Copy(v.labelled.Canvas)
	marks.draw(c, g)
	return c
}

func (v *View) drawPixels(c canvas.Canvas, marks Marks) canvas.Canvas {
	cell := c.CellSize()
	g := fit(v.Picture.Size, c.W, c.H, max(1, v.Zoom), v.Center, float64(cell.Y)/float64(cell.X))
	if want := (painting{picture: v.Picture, grid: g, cell: cell, margin: c.RGBA(canvas.Background)}); want != v.painted {
		v.painted, v.plain = want, v.Picture.scaled(g, cell, want.margin)
		v.marked = image.NewRGBA(v.plain.Rect)
	}
	copy(v.marked.Pix, v.plain.Pix)
	marks.drawPixels(c, pen{v.marked, g, cell})
	c = c.Center(g.w, g.h)
	c.Pixels(v.marked)
	return c
}

// pointAt is the phone pixel in the middle of a cell of the picture, as last drawn.
func (v *View) pointAt(x, y int) screen.Point {
	return v.painted.picture.Clamp(v.painted.grid.point(float64(x)+0.5, float64(y)+0.5))
}

// Shows reports whether a phone pixel was in sight when the picture was last drawn.
func (v *View) Shows(p screen.Point) bool {
	return v.painted.picture != nil && v.painted.grid.cell(p).In(v.painted.grid.bounds())
}
