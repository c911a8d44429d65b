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
	"sync"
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
	plain  func() (Picture, error)
}

// Reduce never crops or enlarges, and keeps nothing of img. It returns nil for an empty picture.
func Reduce(img image.Image) *Reduced {
	if img == nil || img.Bounds().Empty() {
		return nil
	}
	r := &Reduced{full: Size{img.Bounds().Dx(), img.Bounds().Dy()}}
	r.scale = min(1, maxPictureSide/float64(max(r.full.Width, r.full.Height)))
	r.pixels = shrink(img, r.sizeAt(r.scale))
	r.plain = sync.OnceValues(func() (Picture, error) { return r.compress(nil) })
	return r
}

func (r *Reduced) sizeAt(scale float64) Size {
	scaled := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	return Size{scaled(r.full.Width), scaled(r.full.Height)}
}

// Compress returns a JPEG of at most 1 MB in base64, with the numbers of marks
// drawn on it. It leaves r as it was. The picture without marks is made once.
func (r *Reduced) Compress(marks []Element) (Picture, error) {
	switch {
	case r == nil:
		return Picture{}, errors.New("the screenshot is empty")
	case len(marks) == 0:
		return r.plain()
	}
	return r.compress(marks)
}

func (r *Reduced) compress(marks []Element) (Picture, error) {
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

// Blank reports whether img is the black picture that a secure window gives.
// The status and navigation bars may still show in it.
func Blank(img image.Image) bool {
	const darkest, barShare = 8, 12
	if img == nil || img.Bounds().Empty() {
		return false
	}
	bounds := img.Bounds()
	width, height, side := bounds.Dx(), bounds.Dy(), 0
	if width > height {
		side = width / barShare
	}
	row := image.NewRGBA(image.Rect(0, 0, width-2*side, 1)) // most pictures need only the first converted
	for y := height / barShare; y < height-height/barShare; y++ {
		draw.Draw(row, row.Rect, img, bounds.Min.Add(image.Pt(side, y)), draw.Src)
		for i := 0; i < len(row.Pix); i += 4 {
			if max(row.Pix[i], row.Pix[i+1], row.Pix[i+2]) > darkest {
				return false
			}
		}
	}
	return true
}
