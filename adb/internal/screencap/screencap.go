// Package screencap reads what Android's screencap prints: a raw frame or a
// PNG, possibly after warnings.
package screencap

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
)

const (
	maxSide   = 1 << 14
	maxPixels = 40 << 20 // above an 8K display
	maxNoise  = 16 << 10
	// shortHeader is width, height and format. Newer releases add a colour space.
	shortHeader = 12
	pngMagic    = "\x89PNG\r\n\x1a\n"
)

// ErrFormat means that the display's pixel format is not one of the five usual
// ones. Asking for a PNG gets round it.
var ErrFormat = errors.New("the screen has an unusual pixel format")

// NoImageError means that no image came. Its text is what was printed instead.
type NoImageError string

func (e NoImageError) Error() string { return "no image came" }

// Raw pixel formats.
const (
	rgba8888 = 1 + iota
	rgbx8888
	rgb888
	rgb565
	bgra8888
)

var pixelSizes = map[uint32]int{rgba8888: 4, rgbx8888: 4, rgb888: 3, rgb565: 2, bgra8888: 4}

// Frame is an image whose header has arrived, and whose pixels have not been read.
type Frame struct {
	r             *bufio.Reader
	png           bool
	width, height int
	format        uint32
}

// Open skips any noise and reads the header. By the time it returns, the phone
// has taken the picture.
func Open(r io.Reader) (*Frame, error) {
	f := &Frame{r: bufio.NewReaderSize(r, 64<<10)}
	var noise []byte
	for len(noise) < maxNoise {
		head, err := f.r.Peek(shortHeader)
		if errors.Is(err, io.EOF) {
			return nil, NoImageError(append(noise, head...))
		} else if err != nil {
			return nil, err
		}
		if bytes.HasPrefix(head, []byte(pngMagic)) {
			return f, f.openPNG()
		}
		// Text has no NUL bytes, so it cannot pass for three small numbers.
		width, height, format := word(head), word(head[4:]), word(head[8:])
		if plausible(width, height) && format > 0 && format < 256 {
			return f, f.openRaw(int(width), int(height), format)
		}
		noise = append(noise, head[0])
		_, _ = f.r.Discard(1) // it was peeked
	}
	return nil, NoImageError(noise)
}

func word(b []byte) uint32 { return binary.LittleEndian.Uint32(b) }

func plausible(width, height uint32) bool {
	return width > 0 && height > 0 && width <= maxSide && height <= maxSide && width*height <= maxPixels
}

func (f *Frame) openPNG() error {
	head, err := f.r.Peek(24)
	if err != nil {
		return cutShort(err)
	}
	if width, height := binary.BigEndian.Uint32(head[16:]), binary.BigEndian.Uint32(head[20:]); !plausible(width, height) {
		return fmt.Errorf("a screenshot of %dx%d is larger than any display", width, height)
	}
	f.png = true
	return nil
}

func (f *Frame) openRaw(width, height int, format uint32) error {
	if pixelSizes[format] == 0 {
		return fmt.Errorf("%w (%d)", ErrFormat, format)
	}
	f.width, f.height, f.format = width, height, format
	_, err := f.r.Discard(shortHeader)
	return err
}

// Image reads the pixels. It never returns part of a picture.
func (f *Frame) Image() (image.Image, error) {
	if f.png {
		img, err := png.Decode(f.r)
		if err != nil {
			return nil, cutShort(err)
		}
		return img, nil
	}
	size := f.width * f.height * pixelSizes[f.format]
	data := make([]byte, size+4)
	n, err := io.ReadFull(f.r, data[:size])
	if err != nil {
		return nil, cutShort(err)
	}
	// Only the total says whether the first four bytes were a colour space.
	rest, err := io.ReadAll(io.LimitReader(f.r, 4))
	switch {
	case err != nil:
		return nil, cutShort(err)
	case len(rest) == 4 && isColourSpace(append(data[:n], rest...)):
		data = data[4:]
	case len(rest) > 0 && isColourSpace(data):
		return nil, cutShort(io.ErrUnexpectedEOF)
	}
	img := &image.RGBA{Pix: data[:size], Stride: 4 * f.width, Rect: image.Rect(0, 0, f.width, f.height)}
	if pixelSizes[f.format] != 4 {
		img.Pix = make([]byte, 4*f.width*f.height)
	}
	toRGBA(img.Pix, data[:size], f.format)
	return img, nil
}

// isColourSpace tells the header's fourth word from an opaque pixel.
func isColourSpace(b []byte) bool { return word(b) < 256 }

// toRGBA converts to opaque pixels. For four-byte formats dst may be src.
func toRGBA(dst, src []byte, format uint32) {
	if format == rgba8888 || format == rgbx8888 { // nearly every phone's, and only the alpha is wrong
		copy(dst, src)
		for i := 3; i < len(dst); i += 4 {
			dst[i] = 0xff
		}
		return
	}
	step := pixelSizes[format]
	for ; len(src) >= step; dst, src = dst[4:], src[step:] {
		switch format {
		case rgb565:
			r, g, b := src[1]&0xf8, src[1]<<5|src[0]>>5<<2, src[0]<<3
			dst[0], dst[1], dst[2] = r|r>>5, g|g>>6, b|b>>5
		case bgra8888:
			dst[0], dst[1], dst[2] = src[2], src[1], src[0]
		default:
			dst[0], dst[1], dst[2] = src[0], src[1], src[2]
		}
		dst[3] = 0xff
	}
}

func cutShort(err error) error { return fmt.Errorf("the screenshot is damaged or cut short: %w", err) }
