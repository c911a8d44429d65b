package screen

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// markColours are dark enough for white digits. Neighbours differ, so that a
// number is seen to belong to its frame.
var markColours = [...]color.RGBA{{200, 0, 60, 255}, {0, 90, 210, 255}, {0, 115, 50, 255}, {130, 30, 190, 255}, {170, 75, 0, 255}}

const digitHeight = 18 // in picture pixels

// drawMarks frames each element and puts its number in a corner.
func drawMarks(dst *image.RGBA, marks []Element, scale float64) error {
	if len(marks) == 0 {
		return nil
	}
	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return fmt.Errorf("load the font for element numbers: %w", err)
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: digitHeight, DPI: 72})
	if err != nil {
		return fmt.Errorf("size the font for element numbers: %w", err)
	}
	frames := make([]image.Rectangle, len(marks))
	for i, m := range marks {
		r, at := m.Node.Visible(), func(v int) int { return int(float64(v) * scale) }
		frames[i] = image.Rect(at(r.Left), at(r.Top), at(r.Right), at(r.Bottom)).Intersect(dst.Rect)
		drawFrame(dst, frames[i], markColour(i))
	}
	var tags []image.Rectangle // drawn after every frame, so that no line crosses a number
	for i, m := range marks {
		if frames[i].Empty() {
			continue
		}
		digits := strconv.Itoa(m.Number)
		tag := placeTag(frames[i], image.Pt(font.MeasureString(face, digits).Ceil()+6, digitHeight+2), dst.Rect, tags)
		tags = append(tags, tag)
		draw.Draw(dst, tag, markColour(i), image.Point{}, draw.Src)
		pen := font.Drawer{Dst: dst, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+3, tag.Max.Y-3)}
		pen.DrawString(digits)
	}
	return nil
}

func markColour(i int) image.Image { return image.NewUniform(markColours[i%len(markColours)]) }

func drawFrame(dst *image.RGBA, r image.Rectangle, colour image.Image) {
	in := r.Inset(2)
	for _, edge := range [...]image.Rectangle{
		{r.Min, image.Pt(r.Max.X, in.Min.Y)}, {image.Pt(r.Min.X, in.Max.Y), r.Max},
		{r.Min, image.Pt(in.Min.X, r.Max.Y)}, {image.Pt(in.Max.X, r.Min.Y), r.Max},
	} {
		draw.Draw(dst, edge, colour, image.Point{}, draw.Src)
	}
}

// placeTag returns the first corner of frame that no other tag has taken.
func placeTag(frame image.Rectangle, size image.Point, picture image.Rectangle, taken []image.Rectangle) image.Rectangle {
	far, last := frame.Max.Sub(size), picture.Max.Sub(size)
	var tag image.Rectangle
	for _, at := range [...]image.Point{frame.Min, {far.X, frame.Min.Y}, {frame.Min.X, far.Y}, far} {
		at = image.Pt(max(0, min(at.X, last.X)), max(0, min(at.Y, last.Y)))
		tag = (image.Rectangle{at, at.Add(size)})
		if !slices.ContainsFunc(taken, tag.Overlaps) {
			break
		}
	}
	return tag
}
