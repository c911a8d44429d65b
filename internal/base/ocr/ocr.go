// Package ocr reads words off a picture with the tesseract program.
package ocr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

const timeout = 40 * time.Second

var errNoTesseract = errors.New("the tesseract program is not installed; ask the person to install it, or read the picture yourself")

// Phrase is words that stand together on one line.
type Phrase struct {
	Text       string      `json:"text"`
	Bounds     screen.Rect `json:"bounds"`
	Confidence float64     `json:"confidence"` // of its weakest word
}

// Read returns the words of at least that confidence. Tesseract is given pixels and
// never a file, which it would take for a list of other files if it were text.
func Read(ctx context.Context, picture image.Image, confidence float64) ([]Phrase, error) {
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
	ctx, cancel := context.WithTimeout(ctx, timeout)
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
func parsePhrases(table string, least float64) []Phrase {
	const block, word, left, confidence, text = 2, 5, 6, 10, 11
	phrases, lastLine := []Phrase{}, ""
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
			phrases = append(phrases, Phrase{Text: cells[text], Bounds: r, Confidence: sure})
		}
		lastLine = line
	}
	return phrases
}

func (p *Phrase) extend(word string, r screen.Rect, confidence float64) {
	p.Text += " " + word
	p.Bounds.Top, p.Bounds.Right, p.Bounds.Bottom = min(p.Bounds.Top, r.Top), r.Right, max(p.Bounds.Bottom, r.Bottom)
	p.Confidence = min(p.Confidence, confidence)
}
