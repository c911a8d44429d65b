package screencap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
)

const width, height = 70, 90

var orange = color.RGBA{0xff, 0x82, 0x00, 0xff}

const warning = "[Warning] Multiple displays were found, but no display id was specified!\n"

func raw(pixel string, header ...uint32) string {
	b, _ := binary.Append(nil, binary.LittleEndian, append([]uint32{width, height}, header...))
	return string(b) + strings.Repeat(pixel, width*height)
}

func filled(c color.RGBA) *image.RGBA {
	return &image.RGBA{Pix: bytes.Repeat([]byte{c.R, c.G, c.B, c.A}, width*height), Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
}

func encoded() string {
	var b strings.Builder
	_ = png.Encode(&b, filled(orange))
	return b.String()
}

func decode(data string) (image.Image, error) {
	frame, err := Open(strings.NewReader(data))
	if err != nil {
		return nil, err
	}
	return frame.Image()
}

func streamed(data string) (Digest, error) {
	frame, err := Open(strings.NewReader(data))
	if err != nil {
		return Digest{}, err
	}
	return frame.Digest(0)
}

var frames = map[string]string{
	"RGBA with a colour space": raw("\xff\x82\x00\xff", rgba8888, 1),
	"RGBA from Android 8":      raw("\xff\x82\x00\xff", rgba8888),
	"RGBX":                     raw("\xff\x82\x00\x00", rgbx8888, 2),
	"RGB":                      raw("\xff\x82\x00", rgb888, 0),
	"RGB565":                   raw("\x00\xfc", rgb565, 1),
	"BGRA":                     raw("\x00\x82\xff\xff", bgra8888, 1),
	"raw after a warning":      warning + raw("\xff\x82\x00\xff", rgba8888, 1),
	"PNG amid noise":           warning + encoded() + "vendor noise\n",
}

func TestEveryFormGivesTheSamePixels(t *testing.T) {
	want := DigestOf(filled(orange), 0)
	for name, data := range frames {
		t.Run(name, func(t *testing.T) {
			img, err := decode(data)
			if err != nil {
				t.Fatal(err)
			}
			if DigestOf(img, 0) != want {
				t.Errorf("the image of %v starts with %v, want %v", img.Bounds(), img.At(0, 0), orange)
			}
			if got, err := streamed(data); got != want || err != nil {
				t.Errorf("streamed digest = %v, %v, want %v", got, err, want)
			}
		})
	}
}

func TestPartOfAPictureIsAnError(t *testing.T) {
	for _, data := range []string{frames["RGBA with a colour space"], encoded()} {
		for _, missing := range []int{1, 5, len(data) / 2, len(data) - 13} {
			if _, err := decode(data[:len(data)-missing]); err == nil {
				t.Errorf("decoded with %d of %d bytes missing", missing, len(data))
			}
			if _, err := streamed(data[:len(data)-missing]); err == nil {
				t.Errorf("digested with %d of %d bytes missing", missing, len(data))
			}
		}
	}
}

func TestNoImage(t *testing.T) {
	if _, err := decode("Capturing failed.\n"); !errors.Is(err, NoImageError("Capturing failed.\n")) {
		t.Errorf("error %v does not carry what was printed", err)
	}
	if _, err := decode(raw("\x00\x00\x00\x00", 43, 1)); !errors.Is(err, ErrFormat) {
		t.Errorf("10-bit pixels: error %v, want ErrFormat", err)
	}
}

func TestDigestSeesOnePixelBelowTheStatusBar(t *testing.T) {
	const statusBar = 4
	want := DigestOf(filled(orange), statusBar)
	for y, same := range map[int]bool{statusBar - 1: true, statusBar: false, height - 1: false} {
		img := filled(orange)
		img.SetRGBA(width-1, y, color.RGBA{0xff, 0x82, 0x01, 0xff})
		if got := DigestOf(img, statusBar) == want; got != same {
			t.Errorf("a change in row %d: same = %v, want %v", y, got, same)
		}
	}
	if want.Blank || !DigestOf(filled(color.RGBA{A: 0xff}), statusBar).Blank {
		t.Error("only the black picture is blank")
	}
}

func FuzzScreencap(f *testing.F) {
	for _, data := range frames {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if img, err := decode(data); err == nil && (img.Bounds().Empty() || img.Bounds().Dx()*img.Bounds().Dy() > maxPixels) {
			t.Errorf("decoded an image of %v", img.Bounds())
		}
		_, _ = streamed(data)
	})
}
