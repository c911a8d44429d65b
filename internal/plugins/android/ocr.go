package android

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // saved pictures may be JPEG
	_ "image/png"
	"io"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/ocr"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	usualConfidence = 50
	maxPixels       = 40_000_000
)

type ocrParams struct {
	ScreenshotPath      string  `json:"screenshot_path,omitempty"`
	ConfidenceThreshold float64 `json:"confidence_threshold,omitempty" default:"50" range:"0 100"`
}

func (p *plugin) ocr(ctx context.Context, call *core.Call, params ocrParams) (core.Result, error) {
	picture, err := p.pictureToRead(ctx, call, params.ScreenshotPath)
	if err != nil {
		return core.Result{}, err
	}
	phrases, err := ocr.Read(ctx, picture, params.ConfidenceThreshold)
	if err != nil {
		return core.Result{}, err
	}
	return report(struct {
		Phrases []ocr.Phrase `json:"phrases"`
	}{phrases}, listPhrases(phrases)), nil
}

func (p *plugin) pictureToRead(ctx context.Context, call *core.Call, path string) (image.Image, error) {
	if path == "" {
		o, err := lookAtPicture(ctx, call)
		if err != nil {
			return nil, err
		} else if o.Blank {
			return nil, errors.New(blankNote + " android_look may still read it")
		}
		return o.Picture, nil
	}
	file, err := p.files.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var head bytes.Buffer
	size, _, err := image.DecodeConfig(io.TeeReader(file, &head))
	if err != nil || size.Width*size.Height > maxPixels {
		return nil, invalid("%s is not a PNG or JPEG picture of up to %d million pixels", printable.Quote(path), maxPixels/1_000_000)
	}
	picture, _, err := image.Decode(io.MultiReader(&head, file))
	return picture, err
}

func listPhrases(phrases []ocr.Phrase) string {
	if len(phrases) == 0 {
		return "OCR found no words."
	}
	lines := []string{"Words read by OCR, at unscaled points:"}
	for _, p := range phrases {
		lines = append(lines, fmt.Sprintf("%s @%s", printable.Quote(p.Text), p.Bounds.Center()))
	}
	return strings.Join(lines, "\n")
}
