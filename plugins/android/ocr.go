package android

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // saved pictures may be JPEG
	"image/png"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

const (
	usualConfidence = 50
	ocrTimeout      = 40 * time.Second
	maxPixels       = 40_000_000
)

var errNoTesseract = errors.New("the tesseract program is not installed; ask the person to install it, or read the picture yourself")

type ocrParams struct {
	ScreenshotPath      string  `json:"screenshot_path,omitempty"`
	ConfidenceThreshold float64 `json:"confidence_threshold,omitempty"`
}

// phrase is words that stand together on one line.
type phrase struct {
	Text       string      `json:"text"`
	Bounds     screen.Rect `json:"bounds"`
	Confidence float64     `json:"confidence"` // of its weakest word
}

func (p *plugin) ocr(ctx context.Context, call *core.Call, params ocrParams) (core.Result, error) {
	picture, err := p.pictureToRead(ctx, call, params.ScreenshotPath)
	if err != nil {
		return core.Result{}, err
	}
	phrases, err := recognise(ctx, picture, params.ConfidenceThreshold)
	if err != nil {
		return core.Result{}, err
	}
	return report(struct {
		Phrases []phrase `json:"phrases"`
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
		return nil, invalid("%s is not a PNG or JPEG picture of up to %d million pixels", quote(path), maxPixels/1_000_000)
	}
	picture, _, err := image.Decode(io.MultiReader(&head, file))
	return picture, err
}

// recognise runs tesseract. It is given pixels and never a file, which it would
// take for a list of other files if it were text.
func recognise(ctx context.Context, picture image.Image, confidence float64) ([]phrase, error) {
	program, err := exec.LookPath("tesseract")
	if err != nil {
		return nil, errNoTesseract
	}
	grey := image.NewGray(picture.Bounds())
	draw.Draw(grey, grey.Rect, picture, grey.Rect.Min, draw.Src)
	var in bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&in, grey); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, ocrTimeout)
	defer cancel()
	// Mode 11 finds scattered text. Threads only slow it down on a busy machine.
	cmd := exec.CommandContext(ctx, program, "stdin", "stdout", "--psm", "11", "tsv")
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr, cmd.Env = &in, &complaint, append(os.Environ(), "OMP_THREAD_LIMIT=1")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("tesseract failed (%w): %.200s", err, strings.TrimSpace(complaint.String()))
	}
	return parsePhrases(string(out), confidence), nil
}

// parsePhrases reads tesseract's table of words, joining neighbours on a line.
func parsePhrases(table string, least float64) []phrase {
	const block, word, left, confidence, text = 2, 5, 6, 10, 11
	phrases, lastLine := []phrase{}, ""
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) <= text || strings.TrimSpace(cells[text]) == "" {
			continue
		}
		var r screen.Rect
		_, err := fmt.Sscan(strings.Join(cells[left:confidence], " "), &r.Left, &r.Top, &r.Right, &r.Bottom)
		sure, _ := strconv.ParseFloat(cells[confidence], 64)
		if err != nil || sure < least {
			continue
		}
		r.Right, r.Bottom = r.Left+r.Right, r.Top+r.Bottom // the table gives a width and a height
		line := strings.Join(cells[block:word], " ")
		if n := len(phrases) - 1; line == lastLine && r.Left-phrases[n].Bounds.Right < 2*r.Height() {
			phrases[n].extend(cells[text], r, sure)
		} else {
			phrases = append(phrases, phrase{Text: cells[text], Bounds: r, Confidence: sure})
		}
		lastLine = line
	}
	return phrases
}

func (p *phrase) extend(word string, r screen.Rect, confidence float64) {
	p.Text += " " + word
	p.Bounds.Top, p.Bounds.Right, p.Bounds.Bottom = min(p.Bounds.Top, r.Top), r.Right, max(p.Bounds.Bottom, r.Bottom)
	p.Confidence = min(p.Confidence, confidence)
}

func listPhrases(phrases []phrase) string {
	if len(phrases) == 0 {
		return "OCR found no words."
	}
	lines := []string{"Words read by OCR, at unscaled points:"}
	for _, p := range phrases {
		lines = append(lines, fmt.Sprintf("%s @%s", quote(p.Text), p.Bounds.Center()))
	}
	return strings.Join(lines, "\n")
}
