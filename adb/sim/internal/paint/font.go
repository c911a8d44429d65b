package paint

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"

	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Font is a Go font at a size in pixels.
type Font struct {
	Size int
	Bold bool
}

// LineHeight is the distance between two lines.
func (f Font) LineHeight() int { return f.Size * 4 / 3 }

// Width measures one line.
func (f Font) Width(line string) int {
	width := 0
	for _, r := range line {
		width += f.glyph(r).advance
	}
	return width
}

// Wrap breaks text into lines that fit width, at spaces where it can.
func (f Font) Wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		start, afterSpace, used := 0, 0, 0
		for i, r := range paragraph {
			advance := f.glyph(r).advance
			if used+advance > width && i > start && r != ' ' {
				if afterSpace <= start {
					afterSpace = i
				}
				lines = append(lines, paragraph[start:afterSpace])
				start, used = afterSpace, f.Width(paragraph[afterSpace:i])
			}
			used += advance
			if r == ' ' {
				afterSpace = i + 1
			}
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

func (f Font) draw(dst *image.RGBA, at image.Point, line string, c color.RGBA) {
	ink := image.NewUniform(c)
	at.Y += f.Size
	for _, r := range line {
		g := f.glyph(r)
		draw.DrawMask(dst, g.mask.Rect.Add(at), ink, image.Point{}, g.mask, g.mask.Rect.Min, draw.Over)
		at.X += g.advance
	}
}

// glyph is a character's mask, placed relative to the start of its baseline.
type glyph struct {
	mask    *image.Alpha
	advance int
}

var (
	glyphsMu sync.RWMutex
	glyphs   = map[uint64]glyph{}
	regular  = typeface(goregular.TTF)
	medium   = typeface(gomedium.TTF)
)

func typeface(ttf []byte) func() (*opentype.Font, error) {
	return sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(ttf) })
}

func (f Font) glyph(r rune) glyph {
	key := uint64(f.Size)<<33 | uint64(uint32(r)) // a struct would be slow to hash, and every layout comes here
	if f.Bold {
		key |= 1 << 32
	}
	glyphsMu.RLock()
	g, ok := glyphs[key]
	glyphsMu.RUnlock()
	if !ok {
		g = f.rasterize(r)
		glyphsMu.Lock()
		glyphs[key] = g
		glyphsMu.Unlock()
	}
	return g
}

func (f Font) rasterize(r rune) glyph {
	load := regular
	if f.Bold {
		load = medium
	}
	outlines, err := load()
	if err != nil {
		panic(err) // the fonts are compiled in
	}
	face, _ := opentype.NewFace(outlines, &opentype.FaceOptions{Size: float64(f.Size), DPI: 72})
	box, mask, from, advance, ok := face.Glyph(fixed.Point26_6{}, r)
	if !ok {
		return f.placeholder(r)
	}
	g := glyph{image.NewAlpha(box), advance.Round()}
	draw.Draw(g.mask, box, mask, from, draw.Src)
	return g
}

// placeholder stands in for a character that the Go fonts lack. It spells the
// code point in dots, so that different text still gives different pixels.
func (f Font) placeholder(r rune) glyph {
	const side = 5
	cell := max(f.Size/(side+1), 1)
	mask := image.NewAlpha(image.Rect(0, -side*cell, side*cell, 0))
	for bit := range side * side {
		if r>>bit&1 == 0 {
			dot := image.Rect(0, 0, cell, cell).Add(image.Pt(bit%side*cell, (bit/side-side)*cell))
			draw.Draw(mask, dot, image.Opaque, image.Point{}, draw.Src)
		}
	}
	return glyph{mask, f.Size}
}
