package screen

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
)

// Limits that model providers and MCP clients put on a picture.
const (
	maxPictureSide   = 1568
	maxPictureBase64 = 1_000_000
)

// Picture is a screenshot made small enough for an agent.
type Picture struct {
	JPEG  []byte  `json:"jpeg"`
	Size  Size    `json:"size"`
	Scale float64 `json:"scale"` // picture pixels per phone pixel, on both axes
}

// Reduced is a screenshot scaled to at most 1568 px a side, ready for [Reduced.Compress].
type Reduced struct {
	pixels *image.RGBA
	full   Size
	scale  float64
}

// Reduce never crops or enlarges, and keeps nothing of img. It returns nil for an empty picture.
func Reduce(img image.Image) *Reduced {
	if img == nil || img.Bounds().Empty() {
		return nil
	}
	r := &Reduced{full: Size{img.Bounds().Dx(), img.Bounds().Dy()}}
	r.scale = min(1, maxPictureSide/float64(max(r.full.Width, r.full.Height)))
	r.pixels = shrink(pixels(img), r.sizeAt(r.scale))
	return r
}

func (r *Reduced) sizeAt(scale float64) Size {
	scaled := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	return Size{scaled(r.full.Width), scaled(r.full.Height)}
}

// Compress returns a JPEG of at most 1 MB in base64, with the numbers of marks
// drawn on it. It leaves r as it was.
func (r *Reduced) Compress(marks []Element) (Picture, error) {
	if r == nil {
		return Picture{}, errors.New("the screenshot is empty")
	}
	for scale := r.scale; ; scale *= 0.75 {
		small, size := r.pixels, r.sizeAt(scale)
		if scale < r.scale {
			small = shrink(small, size)
		} else if len(marks) > 0 {
			small = &image.RGBA{Pix: bytes.Clone(small.Pix), Stride: small.Stride, Rect: small.Rect}
		}
		if err := drawMarks(small, marks, scale); err != nil {
			return Picture{}, err
		}
		for _, quality := range [...]int{75, 50} {
			var b bytes.Buffer
			if err := jpeg.Encode(&b, small, &jpeg.Options{Quality: quality}); err != nil {
				return Picture{}, fmt.Errorf("encode the screenshot: %w", err)
			}
			if base64.StdEncoding.EncodedLen(b.Len()) <= maxPictureBase64 {
				return Picture{JPEG: b.Bytes(), Size: size, Scale: scale}, nil
			}
		}
	}
}

// pixels returns img as RGBA, sharing its memory where it can. Screenshots
// are opaque, so NRGBA holds the same bytes.
func pixels(img image.Image) *image.RGBA {
	switch img := img.(type) {
	case *image.RGBA:
		return img
	case *image.NRGBA:
		return (*image.RGBA)(img)
	}
	converted := image.NewRGBA(img.Bounds())
	draw.Draw(converted, converted.Rect, img, converted.Rect.Min, draw.Src)
	return converted
}

// shrink gives each new pixel the mean of the area that it covers. The
// scalers of x/image/draw either skip pixels, which breaks small text, or
// need a buffer of some 50 MB for a screenshot.
func shrink(src *image.RGBA, size Size) *image.RGBA {
	dst := image.NewRGBA(image.Rect(0, 0, size.Width, size.Height))
	columns := coverage(src.Rect.Dx(), size.Width)
	sums := make([]uint32, 4*src.Rect.Dx())
	for y, rows := range coverage(src.Rect.Dy(), size.Height) {
		clear(sums)
		for _, row := range rows {
			for i, v := range src.Pix[row.at*src.Stride:][:len(sums)] {
				sums[i] += uint32(v) * row.weight
			}
		}
		for x, shares := range columns {
			var r, g, b uint32
			for _, s := range shares {
				p := sums[4*s.at:][:3]
				r, g, b = r+p[0]*s.weight, g+p[1]*s.weight, b+p[2]*s.weight
			}
			out := dst.Pix[y*dst.Stride+4*x:][:4]
			out[0], out[1], out[2], out[3] = uint8(r>>(2*weightBits)), uint8(g>>(2*weightBits)), uint8(b>>(2*weightBits)), 0xff
		}
	}
	return dst
}

const weightBits = 12

// share is one old row's or column's part in a new one.
type share struct {
	at     int
	weight uint32 // the shares of a new row or column add up to 1<<weightBits
}

func coverage(from, to int) [][]share {
	all, shares := make([][]share, to), make([]share, 0, from+to)
	for i := range all {
		start, given := i*from, 0 // in units of 1/to of an old pixel
		for at := start / to; at*to < start+from; at++ {
			upTo := min((at+1)*to-start, from) << weightBits / from
			shares = append(shares, share{at, uint32(upTo - given)})
			given = upTo
		}
		all[i], shares = shares, shares[len(shares):]
	}
	return all
}

// Blank reports whether img is the black picture that a secure window gives.
// The status and navigation bars may still show in it.
func Blank(img image.Image) bool {
	const darkest, barShare = 8, 12
	if img == nil || img.Bounds().Empty() {
		return false
	}
	p := pixels(img)
	width, height := p.Rect.Dx(), p.Rect.Dy()
	side := 0
	if width > height {
		side = width / barShare
	}
	for y := height / barShare; y < height-height/barShare; y++ {
		row := p.Pix[y*p.Stride:][4*side : 4*(width-side)]
		for i := 0; i < len(row); i += 4 {
			if max(row[i], row[i+1], row[i+2]) > darkest {
				return false
			}
		}
	}
	return true
}
