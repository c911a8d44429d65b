package screen_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func filled(width, height int, c color.Color) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

func TestCompressKeepsPlacesAndMarksThem(t *testing.T) {
	img := filled(1080, 2400, color.White)
	draw.Draw(img, image.Rect(1000, 2320, 1080, 2400), image.Black, image.Point{}, draw.Src)
	original := bytes.Clone(img.Pix)
	picture, err := screen.Reduce(img).Compress(page(t, view("Button", "[300,600][900,900]", `clickable="true"`)).Elements())
	if err != nil {
		t.Fatal(err)
	}
	got, err := jpeg.Decode(bytes.NewReader(picture.JPEG))
	if err != nil || got.Bounds().Size() != image.Pt(706, 1568) || picture.Size.String() != "706x1568" {
		t.Fatalf("got %s, %v", picture.Size, err)
	}
	green := func(x, y float64) uint32 {
		_, g, _, _ := got.At(int(x*picture.Scale), int(y*picture.Scale)).RGBA()
		return g >> 8
	}
	if corner, inside, tag := green(1078, 2398), green(600, 750), green(302, 615); corner > 20 || inside < 240 || tag > 100 {
		t.Errorf("green in the black corner is %d, inside the button %d, on its number %d", corner, inside, tag)
	}
	if !bytes.Equal(img.Pix, original) {
		t.Error("Compress drew on the screenshot")
	}
}

func TestADecodedJPEGIsReducedLikeItsPixels(t *testing.T) {
	img := filled(1081, 2401, color.RGBA{200, 30, 30, 255})
	draw.Draw(img, image.Rect(540, 1200, 1081, 2401), image.NewUniform(color.RGBA{20, 60, 220, 255}), image.Point{}, draw.Src)
	decode := func(data []byte, err error) image.Image {
		t.Helper()
		decoded, decodeErr := jpeg.Decode(bytes.NewReader(data))
		if err != nil || decodeErr != nil {
			t.Fatal(err, decodeErr)
		}
		return decoded
	}
	reduced := func(img image.Image) image.Image {
		p, err := screen.Reduce(img).Compress(nil)
		return decode(p.JPEG, err)
	}
	var frame bytes.Buffer
	err := jpeg.Encode(&frame, img, nil)
	got, want := reduced(decode(frame.Bytes(), err)), reduced(img)
	if got.Bounds() != want.Bounds() {
		t.Fatalf("got %v, want %v", got.Bounds(), want.Bounds())
	}
	for _, at := range []image.Point{{0, 0}, {340, 1000}, {365, 1000}, {500, 770}, {500, 800}, want.Bounds().Max.Sub(image.Pt(1, 1))} {
		a, b := color.RGBAModel.Convert(got.At(at.X, at.Y)).(color.RGBA), color.RGBAModel.Convert(want.At(at.X, at.Y)).(color.RGBA)
		if max(a.R, b.R)-min(a.R, b.R) > 12 || max(a.B, b.B)-min(a.B, b.B) > 12 {
			t.Errorf("at %v got %v, want %v", at, a, b)
		}
	}
}

func TestCompressLimits(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 1568, 1568))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for _, img := range []image.Image{noise, image.NewGray(image.Rect(5, 5, 6, 9000))} {
		p, err := screen.Reduce(img).Compress(nil)
		if size := base64.StdEncoding.EncodedLen(len(p.JPEG)); err != nil || size > 1_000_000 || max(p.Size.Width, p.Size.Height) > 1568 {
			t.Errorf("%v: got %s in %d bytes, %v", img.Bounds(), p.Size, size, err)
		}
	}
	if _, err := screen.Reduce(&image.RGBA{}).Compress(nil); err == nil {
		t.Error("an empty picture was compressed")
	}
}

func TestBlank(t *testing.T) {
	img := filled(1080, 2400, color.Black)
	draw.Draw(img, image.Rect(0, 0, 1080, 130), image.White, image.Point{}, draw.Src)
	if !screen.Blank(img) {
		t.Error("black under a status bar is not blank")
	}
	if img.Set(20, 1200, color.Gray{Y: 90}); screen.Blank(img) {
		t.Error("a dark screen with something on it is blank")
	}
}

func TestBlankRecordings(t *testing.T) {
	for name, want := range map[string]bool{"systemui/shade-vivo-zh.png": true, "settings/display-vivo-zh-toggled.png": false} {
		data, err := os.ReadFile(testenv.Corpus(t, "screens", filepath.FromSlash(name)))
		if err != nil {
			t.Fatal(err)
		}
		if img, err := png.Decode(bytes.NewReader(data)); err != nil || screen.Blank(img) != want {
			t.Errorf("%s: Blank is not %t (%v)", name, want, err)
		}
	}
}

func BenchmarkCompress(b *testing.B) {
	img, marks := filled(1440, 2960, color.White), page(b, list("a", "b", "c", "d")).Elements()
	for b.Loop() {
		if _, err := screen.Reduce(img).Compress(marks); err != nil {
			b.Fatal(err)
		}
	}
}
