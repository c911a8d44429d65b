package screencap

import (
	"hash/maphash"
	"image"
	"image/draw"
	"io"

	"github.com/tapgate/tapgate/adb/screen"
)

// Digest stands for a picture's pixels. Digests compare with ==, within one process.
type Digest struct {
	Size image.Point
	Sum  uint64
	// Blank marks a black picture, which says nothing of the window behind it.
	Blank bool
}

var seed = maphash.MakeSeed()

// sampleStep is the spacing of the pixels that decide whether a picture is blank.
const sampleStep = 8

// Digest reads the pixels a row at a time, and sums those from row top down.
func (f *Frame) Digest(top int) (Digest, error) {
	if f.png {
		img, err := f.Image()
		if err != nil {
			return Digest{}, err
		}
		return DigestOf(img, top), nil
	}
	// A wrong guess leaves the last row short, and gives an error, not a wrong sum.
	if next, _ := f.r.Peek(4); len(next) == 4 && isColourSpace(next) {
		_, _ = f.r.Discard(4) // they were peeked
	}
	raw := make([]byte, f.width*pixelSizes[f.format])
	return digest(image.Pt(f.width, f.height), top, func(_ int, row *image.RGBA) error {
		if _, err := io.ReadFull(f.r, raw); err != nil {
			return cutShort(err)
		}
		toRGBA(row.Pix, raw, f.format)
		return nil
	})
}

// DigestOf gives what [Frame.Digest] would for the same pixels.
func DigestOf(img image.Image, top int) Digest {
	d, _ := digest(img.Bounds().Size(), top, func(y int, row *image.RGBA) error {
		draw.Draw(row, row.Rect, img, img.Bounds().Min.Add(image.Pt(0, y)), draw.Src)
		return nil
	})
	return d
}

func digest(size image.Point, top int, read func(y int, row *image.RGBA) error) (Digest, error) {
	var sum maphash.Hash
	sum.SetSeed(seed)
	row := image.NewRGBA(image.Rect(0, 0, size.X, 1))
	samples := image.NewRGBA(image.Rect(0, 0, (size.X+sampleStep-1)/sampleStep, (size.Y+sampleStep-1)/sampleStep))
	for y := range size.Y {
		if err := read(y, row); err != nil {
			return Digest{}, err
		}
		if y >= top {
			_, _ = sum.Write(row.Pix) // it never fails
		}
		for x := 0; y%sampleStep == 0 && x < size.X; x += sampleStep {
			samples.SetRGBA(x/sampleStep, y/sampleStep, row.RGBAAt(x, 0))
		}
	}
	return Digest{Size: size, Sum: sum.Sum64(), Blank: screen.Blank(samples)}, nil
}
