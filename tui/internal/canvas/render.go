package canvas

import (
	"cmp"
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/tapgate/tapgate/themes"
)

const (
	keptColors = 1 << 14
	firstFixed = 16 // the colours before it are the user's to change
)

var fixedPalette = func() (palette color.Palette) {
	for i := firstFixed; i < 256; i++ {
		palette = append(palette, color.RGBAModel.Convert(ansi.IndexedColor(i)))
	}
	return palette
}()

// Render returns the frame as a terminal's lines, in as many colours as it has.
func (f *Frame) Render(theme themes.Theme, profile termenv.Profile) string {
	out := make([]byte, 0, 4*len(f.cells))
	if f.nearest == nil || len(f.nearest) > keptColors {
		f.nearest = map[color.RGBA]ansi.IndexedColor{}
	}
	for y := range f.height {
		if y > 0 {
			out = append(out, '\n')
		}
		var current Style
		skipped, styled := 0, false
		for _, cell := range f.cells[y*f.width:][:f.width] {
			if cell.Glyph == window {
				skipped++
				continue
			}
			if skipped > 0 {
				out, skipped = append(out, ansi.CursorForward(skipped)...), 0
			}
			if profile == termenv.Ascii {
				cell.Style.Fg, cell.Style.Bg = 0, 0
			}
			if !styled || cell.Style != current {
				current, styled = cell.Style, true
				out = f.appendStyle(out, current, &theme, profile)
			}
			out = append(out, cell.Glyph...)
		}
		out = append(out, ansi.ResetStyle...)
	}
	return string(out)
}

// String returns the frame's text alone.
func (f *Frame) String() string {
	var b strings.Builder
	for i, cell := range f.cells {
		if i > 0 && i%f.width == 0 {
			b.WriteByte('\n')
		}
		b.WriteString(cell.Glyph)
	}
	return strings.ReplaceAll(b.String(), window, " ")
}

func (f *Frame) appendStyle(out []byte, s Style, theme *themes.Theme, profile termenv.Profile) []byte {
	out = append(out, "\x1b[0"...)
	if s.Bold {
		out = append(out, ";1"...)
	}
	if s.Underline {
		out = append(out, ";4"...)
	}
	if s.Reverse {
		out = append(out, ";7"...)
	}
	if profile != termenv.Ascii {
		out = f.appendColor(out, 30, cmp.Or(s.Fg, Foreground).in(theme), profile)
		out = f.appendColor(out, 40, cmp.Or(s.Bg, Background).in(theme), profile)
	}
	return append(out, 'm')
}

func (c Color) in(theme *themes.Theme) color.RGBA {
	rgb := uint32(c)
	if c&isRole != 0 {
		rgb = theme.Colors[c&^isRole]
	}
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

// indexed is the nearest of the 240 colours that every 256-colour terminal
// agrees on. ansi.Convert256 favours hue, and would turn slate grey into navy.
func (f *Frame) indexed(c color.RGBA) ansi.IndexedColor {
	index, known := f.nearest[c]
	if !known {
		index = ansi.IndexedColor(firstFixed + fixedPalette.Index(c))
		f.nearest[c] = index
	}
	return index
}

// appendColor writes a colour for the layer whose codes start at base.
func (f *Frame) appendColor(out []byte, base int, c color.RGBA, profile termenv.Profile) []byte {
	var codes []int
	switch profile {
	case termenv.TrueColor:
		codes = []int{base + 8, 2, int(c.R), int(c.G), int(c.B)}
	case termenv.ANSI256:
		codes = []int{base + 8, 5, int(f.indexed(c))}
	default:
		n := int(ansi.Convert16(f.indexed(c)))
		codes = []int{base + n%8 + n/8*60}
	}
	for _, code := range codes {
		out = strconv.AppendInt(append(out, ';'), int64(code), 10)
	}
	return out
}
