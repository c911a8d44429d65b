package graphics

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

const (
	registers = 256
	// alike is the squared distance within which two colours share a register.
	alike = 100
	// keepUnset is the Sixel parameter that leaves alone the pixels below the last row.
	keepUnset = 1
)

// shade is the pixels whose colours agree in the top five bits of each channel.
type shade struct {
	count    int
	rgb      [3]int // their sums, and then their means
	register uint8
}

func shadeOf(pixel []byte) int { return int(pixel[0]>>3)<<10 | int(pixel[1]>>3)<<5 | int(pixel[2]>>3) }

// quantize gives the commonest colours a register each, and the rest the nearest.
// That keeps an interface's flat colours true, and is quick enough to follow a key.
func quantize(img *image.RGBA) (shades []shade, palette [][3]int) {
	shades = make([]shade, 1<<15)
	var used []*shade
	for y := range img.Rect.Dy() {
		for pixels := row(img, y); len(pixels) >= 4; pixels = pixels[4:] {
			s := &shades[shadeOf(pixels)]
			s.count++
			if s.count == 1 {
				used = append(used, s)
			}
			s.rgb[0] += int(pixels[0])
			s.rgb[1] += int(pixels[1])
			s.rgb[2] += int(pixels[2])
		}
	}
	slices.SortStableFunc(used, func(a, b *shade) int { return cmp.Compare(b.count, a.count) })
	for _, s := range used {
		s.rgb = [3]int{s.rgb[0] / s.count, s.rgb[1] / s.count, s.rgb[2] / s.count}
		least := 1 << 30
		for i, c := range palette {
			r, g, b := c[0]-s.rgb[0], c[1]-s.rgb[1], c[2]-s.rgb[2]
			if distance := r*r + g*g + b*b; distance < least {
				least, s.register = distance, uint8(i)
			}
		}
		// The fuller the palette, the more a colour must differ, so that a rare one still finds room.
		if n := len(palette); n < registers && least > alike*(1+n*n/2048) {
			s.register, palette = uint8(n), append(palette, s.rgb)
		}
	}
	return shades, palette
}

// sixel encodes an image in bands of six rows, each drawn once for every colour in it.
func sixel(img *image.RGBA) string {
	size := img.Rect.Size()
	shades, palette := quantize(img)
	out := fmt.Appendf(nil, `"1;1;%d;%d`, size.X, size.Y)
	percent := func(v int) int { return (100*v + 127) / 255 }
	for i, c := range palette {
		out = fmt.Appendf(out, "#%d;2;%d;%d;%d", i, percent(c[0]), percent(c[1]), percent(c[2]))
	}
	columns := make([]byte, len(palette)*size.X)
	for top := 0; top < size.Y; top += 6 {
		if top > 0 {
			out = append(out, '-')
		}
		var ends [registers]int
		for y := top; y < min(top+6, size.Y); y++ {
			pixels := row(img, y)
			for x := range size.X {
				register := int(shades[shadeOf(pixels[4*x:])].register)
				columns[register*size.X+x] |= 1 << (y - top)
				ends[register] = max(ends[register], x+1)
			}
		}
		for register, end := range ends {
			if end > 0 {
				band := columns[register*size.X:][:end]
				out = strconv.AppendInt(append(out, '#'), int64(register), 10)
				out = append(appendRuns(out, band), '$')
				clear(band)
			}
		}
	}
	return ansi.SixelGraphics(0, keepUnset, 0, out)
}

func appendRuns(out, band []byte) []byte {
	for len(band) > 0 {
		run := 1
		for run < len(band) && band[run] == band[0] {
			run++
		}
		if run > 3 {
			out = strconv.AppendInt(append(out, '!'), int64(run), 10)
		} else {
			run = 1
		}
		out, band = append(out, '?'+band[0]), band[run:]
	}
	return out
}
