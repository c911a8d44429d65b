package view

import (
	"cmp"
	"image"
	"image/color"

	"github.com/tapgate/tapgate/adb/sim/internal/paint"
)

// The colours of the stock theme.
var (
	Paper  = color.RGBA{0xfa, 0xfa, 0xfd, 0xff}
	Ink    = color.RGBA{0x1b, 0x1c, 0x20, 0xff}
	Muted  = color.RGBA{0x5f, 0x63, 0x6b, 0xff}
	Tint   = color.RGBA{0xe3, 0xe8, 0xf4, 0xff}
	Accent = color.RGBA{0x0b, 0x57, 0xd0, 0xff}
)

// Shapes returns what to draw, with or without the text cursor.
func (w *Window) Shapes(cursor bool) []paint.Shape {
	var shapes []paint.Shape
	for n := range w.All() {
		if n.Fill.A > 0 {
			shapes = append(shapes, paint.Shape{Box: n.Frame, Clip: n.Bounds, Color: n.Fill, Radius: w.px(n.Radius)})
		}
		switch n.Kind {
		case Switch:
			shapes = append(shapes, w.toggle(n)...)
		case Label, Field:
			shapes = append(shapes, w.words(n, cursor && n.Value != nil && n.Value == w.Focus)...)
		}
	}
	return shapes
}

func (w *Window) toggle(n *Node) []paint.Shape {
	track, height := Muted, n.Frame.Dy()
	knob := image.Rect(0, 0, height, height).Add(n.Frame.Min).Inset(height / 6)
	if n.Checked {
		track, knob = Accent, knob.Add(image.Pt(n.Frame.Dx()-height, 0))
	}
	return []paint.Shape{
		{Box: n.Frame, Clip: n.Bounds, Color: track, Radius: height},
		{Box: knob, Clip: n.Bounds, Color: Paper, Radius: height},
	}
}

func (w *Window) words(n *Node, cursor bool) []paint.Shape {
	font, area, ink := w.font(n.Spec), w.inner(n), cmp.Or(n.Ink, Ink)
	hinting := n.Value != nil && *n.Value == ""
	if hinting || n.Disabled {
		ink = Muted
	}
	lines := w.lines(n.Spec, area.Dx())
	line := image.Rect(0, 0, 0, font.LineHeight()).Add(image.Pt(0, area.Min.Y+max(area.Dy()-len(lines)*font.LineHeight(), 0)/2))
	var shapes []paint.Shape
	for i, text := range lines {
		width := font.Width(text)
		box := line.Add(image.Pt(area.Min.X, i*font.LineHeight()))
		if n.Center {
			box = box.Add(image.Pt((area.Dx()-width)/2, 0))
		}
		shapes = append(shapes, paint.Shape{Box: box, Clip: n.Bounds, Color: ink, Text: text, Font: font})
		if cursor && i == len(lines)-1 {
			if !hinting {
				box = box.Add(image.Pt(width, 0))
			}
			box.Max.X += w.px(2)
			shapes = append(shapes, paint.Shape{Box: box, Clip: n.Bounds, Color: Accent})
		}
	}
	return shapes
}
