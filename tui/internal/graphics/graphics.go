// Package graphics puts a frame's real pixels on a terminal, by the Kitty
// graphics protocol or as Sixel.
//
// A frame's text never touches a cell that shows pixels, and pixels are sent
// only for the cells that nothing covers. So a picture is neither erased before
// it is replaced nor left under a dialog.
package graphics

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"hash/maphash"
	"image"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
)

const (
	// kittyRows is the height of a piece: a mark that moves costs only the pieces that it crosses.
	kittyRows  = 2
	kittyChunk = 4096 // the protocol's limit
	// sixelSide is the largest picture that xterm shows whole.
	sixelSide = 1000
)

var seed = maphash.MakeSeed()

// Layer is the pixels that a terminal now shows. The zero Layer shows none.
type Layer struct {
	mode   phoneview.Mode
	pieces []piece
	lastID int
	packer *zlib.Writer
}

type piece struct {
	cells image.Rectangle
	sum   uint64
	id    int // for Kitty
}

// Update returns what to write after a frame's text, for the terminal to show its pixels.
func (l *Layer) Update(frame *canvas.Frame, mode phoneview.Mode) string {
	var out strings.Builder
	if mode != l.mode {
		out.WriteString(l.Clear())
		l.mode = mode
	}
	if !mode.Pixels() {
		return out.String()
	}
	most := image.Pt(1<<16, kittyRows)
	if cell := frame.Display.Cell; mode == phoneview.Sixel {
		most = image.Pt(sixelSide/cell.X, max(1, sixelSide/cell.Y/6*6))
	}
	patches, before := frame.Patches(most), l.pieces
	l.pieces = make([]piece, len(patches))
	for i, patch := range patches {
		l.pieces[i] = piece{cells: patch.Cells, sum: checksum(patch.Pixels)}
	}
	// A Sixel terminal may keep only its last few images, so they all go again together.
	if mode == phoneview.Sixel && slices.Equal(before, l.pieces) {
		return out.String()
	}
	for i, patch := range patches {
		now := &l.pieces[i]
		old := slices.IndexFunc(before, func(p piece) bool { return p.cells == now.cells })
		if old < 0 {
			erase(&out, now.cells)
		} else if mode == phoneview.Kitty && before[old].sum == now.sum {
			now.id = before[old].id
			before = slices.Delete(before, old, old+1)
			continue
		}
		out.WriteString(ansi.CursorPosition(now.cells.Min.X+1, now.cells.Min.Y+1))
		if mode == phoneview.Sixel {
			out.WriteString(sixel(patch.Pixels))
		} else {
			now.id = l.kitty(&out, patch)
		}
	}
	return out.String() + remove(before)
}

// Clear forgets what is shown, and returns what removes it. Sixel needs
// nothing for that: text replaces it.
func (l *Layer) Clear() string {
	gone := l.pieces
	l.pieces = nil
	return remove(gone)
}

func remove(pieces []piece) string {
	var out strings.Builder
	for _, p := range pieces {
		if p.id != 0 {
			out.WriteString(ansi.KittyGraphics(nil, fmt.Sprintf("a=d,d=I,i=%d,q=2", p.id)))
		}
	}
	return out.String()
}

// erase takes away the text that was there before the picture.
func erase(out *strings.Builder, cells image.Rectangle) {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		out.WriteString(ansi.CursorPosition(cells.Min.X+1, y+1) + ansi.EraseCharacter(cells.Dx()))
	}
}

func row(img *image.RGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

func checksum(img *image.RGBA) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for y := range img.Rect.Dy() {
		_, _ = h.Write(row(img, y)) // it never fails
	}
	return h.Sum64()
}

// kitty shows a patch at the cursor under a new ID, and asks for no answer.
func (l *Layer) kitty(out *strings.Builder, patch canvas.Patch) (id int) {
	var packed bytes.Buffer
	if l.packer == nil {
		l.packer, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	}
	l.packer.Reset(&packed)
	size := patch.Pixels.Rect.Size()
	for y := range size.Y {
		_, _ = l.packer.Write(row(patch.Pixels, y)) // a buffer takes all
	}
	_ = l.packer.Close()
	l.lastID++
	control := fmt.Sprintf("a=T,f=32,o=z,s=%d,v=%d,c=%d,r=%d,i=%d,C=1,", size.X, size.Y, patch.Cells.Dx(), patch.Cells.Dy(), l.lastID)
	for data := base64.StdEncoding.AppendEncode(nil, packed.Bytes()); len(data) > 0; control = "" {
		chunk := data[:min(len(data), kittyChunk)]
		data = data[len(chunk):]
		out.WriteString(ansi.KittyGraphics(chunk, fmt.Sprintf("%sq=2,m=%d", control, min(1, len(data)))))
	}
	return l.lastID
}
