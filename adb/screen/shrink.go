package screen

import (
	"image"
	"sync"
)

// shrink gives each new pixel the mean of the area that it covers. The
// scalers of x/image/draw either skip pixels, which breaks small text, or
// need a buffer of some 50 MB for a screenshot.
func shrink(img image.Image, size Size) *image.RGBA {
	if src, ok := img.(*image.YCbCr); ok && src.SubsampleRatio == image.YCbCrSubsampleRatio420 && src.Rect.Min == (image.Point{}) {
		return pixels(shrinkPlanes(src, size))
	}
	src, dst := pixels(img), image.NewRGBA(image.Rect(0, 0, size.Width, size.Height))
	columns := coverage(src.Rect.Dx(), size.Width)
	sums := make([]uint32, 4*src.Rect.Dx())
	for y, rows := range coverage(src.Rect.Dy(), size.Height) {
		blend(sums, src.Pix, src.Stride, rows)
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

// shrinkPlanes scales a decoded JPEG before its colours are converted, which is half the work.
func shrinkPlanes(src *image.YCbCr, size Size) *image.YCbCr {
	dst := image.NewYCbCr(image.Rect(0, 0, size.Width, size.Height), src.SubsampleRatio)
	full := Size{src.Rect.Dx(), src.Rect.Dy()}
	half := func(s Size) Size { return Size{(s.Width + 1) / 2, (s.Height + 1) / 2} }
	var luma sync.WaitGroup
	defer luma.Wait()
	luma.Go(func() { shrinkPlane(dst.Y, size, src.Y, src.YStride, full) })
	shrinkPlane(dst.Cb, half(size), src.Cb, src.CStride, half(full))
	shrinkPlane(dst.Cr, half(size), src.Cr, src.CStride, half(full))
	return dst
}

func shrinkPlane(dst []byte, to Size, src []byte, stride int, from Size) {
	columns, sums := coverage(from.Width, to.Width), make([]uint32, from.Width)
	for y, rows := range coverage(from.Height, to.Height) {
		blend(sums, src, stride, rows)
		for x, shares := range columns {
			var sum uint32
			for _, s := range shares {
				sum += sums[s.at] * s.weight
			}
			dst[y*to.Width+x] = uint8(sum >> (2 * weightBits))
		}
	}
}

// blend sets sums to the weighted sum of some rows.
func blend(sums []uint32, pix []byte, stride int, rows []share) {
	clear(sums)
	for _, row := range rows {
		for i, v := range pix[row.at*stride:][:len(sums)] {
			sums[i] += uint32(v) * row.weight
		}
	}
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
