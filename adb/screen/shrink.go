package screen

import (
	"image"
	"sync"
)

// shrink gives each new pixel the mean of the area that it covers. The
// scalers of x/image/draw either skip pixels, which breaks small text, or
// need a buffer of some 50 MB for a screenshot.
func shrink(img image.Image, size Size) *image.RGBA {
	const bandHeight = 200
	src, dst := pixels(img), image.NewRGBA(image.Rect(0, 0, size.Width, size.Height))
	columns, rows := coverage(src.Rect.Dx(), size.Width), coverage(src.Rect.Dy(), size.Height)
	var bands sync.WaitGroup
	for top := 0; top < size.Height; top += bandHeight {
		bands.Go(func() { shrinkBand(dst.Pix[top*dst.Stride:], src, rows[top:min(top+bandHeight, size.Height)], columns) })
	}
	bands.Wait()
	return dst
}

func shrinkBand(out []byte, src *image.RGBA, rows, columns [][]share) {
	sums := make([]uint32, 4*src.Rect.Dx())
	for _, row := range rows {
		blend(sums, src.Pix, src.Stride, row)
		for _, shares := range columns {
			var r, g, b uint32
			for _, s := range shares {
				p := sums[4*s.at:][:3]
				r, g, b = r+p[0]*s.weight, g+p[1]*s.weight, b+p[2]*s.weight
			}
			out[0], out[1], out[2], out[3] = uint8(r>>(2*weightBits)), uint8(g>>(2*weightBits)), uint8(b>>(2*weightBits)), 0xff
			out = out[4:]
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
