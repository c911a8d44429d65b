package telegrambot

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"github.com/tapgate/tapgate/core"
)

const frameWidth = 6 // in picture pixels

var frameColour = image.NewUniform(color.RGBA{R: 255, B: 90, A: 255})

// marked returns a snapshot's picture with a frame around the target.
func marked(s core.Snapshot, target *core.Target) ([]byte, error) {
	if target == nil || s.State.Size.Width == 0 {
		return s.JPEG, nil
	}
	plain, err := jpeg.Decode(bytes.NewReader(s.JPEG))
	if err != nil {
		return nil, err
	}
	at := func(v int) int { return v * plain.Bounds().Dx() / s.State.Size.Width }
	box := image.Rect(at(target.Bounds.Left), at(target.Bounds.Top), at(target.Bounds.Right), at(target.Bounds.Bottom))
	if box.Empty() { // a bare point
		box = image.Rectangle{}.Inset(-4 * frameWidth).Add(image.Pt(at(target.Point.X), at(target.Point.Y)))
	}
	box = box.Intersect(plain.Bounds().Inset(frameWidth))

	picture := image.NewRGBA(plain.Bounds())
	draw.Draw(picture, picture.Rect, plain, image.Point{}, draw.Src)
	draw.Draw(picture, box.Inset(-frameWidth), frameColour, image.Point{}, draw.Src)
	draw.Draw(picture, box, plain, box.Min, draw.Src)
	var out bytes.Buffer
	err = jpeg.Encode(&out, picture, nil)
	return out.Bytes(), err
}
