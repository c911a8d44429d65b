package screen

import (
	"encoding/binary"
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

// Four channels are summed at once, each in 16 bits of one word. A channel times
// weights that add up to 1<<weightBits cannot overflow into the next.
const (
	weightBits = 8
	lanes      = 0x00ff00ff00ff00ff
	halves     = 0x0080008000800080 // to round
)

// shrinkBand writes only its own rows, so the race detector need not watch each pixel.
//
//go:norace
func shrinkBand(out []byte, src *image.RGBA, rows, columns [][]share) {
	sums := make([]uint64, src.Rect.Dx())
	for _, row := range rows {
		blend(sums, src.Pix, src.Stride, row)
		for _, shares := range columns {
			sum := uint64(halves)
			for _, s := range shares {
				sum += sums[s.at] >> weightBits & lanes * s.weight
			}
			sum = sum >> weightBits & lanes
			binary.LittleEndian.PutUint32(out, uint32(sum|sum>>24)|0xff000000)
			out = out[4:]
		}
	}
}

// blend sets sums to the weighted sum of some rows.
//
//go:norace
func blend(sums []uint64, pix []byte, stride int, rows []share) {
	for i := range sums {
		sums[i] = halves
	}
	for _, row := range rows {
		line := pix[row.at*stride:]
		for i := range sums {
			p := uint64(binary.LittleEndian.Uint32(line[4*i : 4*i+4]))
			sums[i] += (p&0x00ff00ff | p&0xff00ff00<<24) * row.weight
		}
	}
}

// share is one old row's or column's part in a new one.
type share struct {
	at     int
	weight uint64 // the shares of a new row or column add up to 1<<weightBits
}

func coverage(from, to int) [][]share {
	all, shares := make([][]share, to), make([]share, 0, from+to)
	for i := range all {
		start, given := i*from, 0 // in units of 1/to of an old pixel
		for at := start / to; at*to < start+from; at++ {
			upTo := min((at+1)*to-start, from) << weightBits / from
			shares = append(shares, share{at, uint64(upTo - given)})
			given = upTo
		}
		all[i], shares = shares, shares[len(shares):]
	}
	return all
}
