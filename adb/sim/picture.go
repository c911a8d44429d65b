package sim

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/adb/sim/internal/paint"
)

var (
	black = color.RGBA{A: 0xff}
	scrim = color.RGBA{A: 0x80}
)

func blackFrame(size image.Point) paint.Frame {
	return paint.Frame{Size: size, Shapes: []paint.Shape{paint.Fill(image.Rectangle{Max: size}, black)}}
}

// frame returns what a screenshot shows.
func (p *Phone) frame() paint.Frame {
	s := p.scene()
	whole, f := image.Rectangle{Max: s.size}, blackFrame(s.size)
	if p.asleep {
		return f
	}
	p.cursorOff = p.faults[BlinkingCursor] && !p.cursorOff
	layers := s.layers()
	if p.secure(s.active().act) {
		layers = s.bars[:1]
	}
	for _, l := range layers {
		switch {
		case l.act == nil:
		case l.act.floating:
			f.Shapes = append(f.Shapes, paint.Fill(whole, scrim))
		case l.act.recorded != nil && l.act.recorded.current(p).picture != nil:
			f.Shapes = append(f.Shapes, paint.Shape{Box: whole, Clip: whole, Picture: l.act.recorded.picture})
			if l.act == s.active().act {
				return f // it has its own bars
			}
			continue
		}
		f.Shapes = append(f.Shapes, l.Shapes(!p.cursorOff)...)
	}
	if p.faults[HugeScreen] {
		f.Shapes = append(f.Shapes, paint.Shape{Box: whole, Clip: whole, Picture: grain()})
	}
	return f
}

func (p *Phone) secure(a *activity) bool {
	return p.faults[SecureWindow] || slices.Contains(a.app.Secure, a.screen)
}

// grain is a translucent noise that defeats compression, as a photograph does.
var grain = sync.OnceValue(func() image.Image {
	img := image.NewRGBA(image.Rect(0, 0, 720, 1520))
	random := rand.New(rand.NewPCG(1, 1))
	const opacity = 0x50
	for i := range img.Pix {
		img.Pix[i] = pick(i%4 == 3, opacity, uint8(random.IntN(opacity)))
	}
	return img
})

// pngCache keeps a phone's last screenshot, since encoding costs far more than drawing.
type pngCache struct {
	mu      sync.Mutex
	frame   paint.Frame
	encoded []byte
}

func (c *pngCache) encode(f paint.Frame) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.frame.Equal(f) {
		var b bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, f.Pixels()) // a buffer takes every write
		c.frame, c.encoded = f, b.Bytes()
	}
	return c.encoded
}
