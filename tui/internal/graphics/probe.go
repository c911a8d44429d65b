package graphics

import (
	"image"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"github.com/tapgate/tapgate/tui/internal/phoneview"
)

// questions ask for Kitty graphics, a cell's size and the device attributes,
// and last for the cursor's place, which every terminal answers. The line is
// then cleared of what a terminal that knows none of them has printed.
const questions = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" + "\x1b[16t" + "\x1b[c" + "\x1b[6n" + "\r\x1b[K"

const (
	patience = 2 * time.Second
	// maxCell is more pixels than any font's cell has on a side.
	maxCell = 256
)

// Support is what a terminal can do with real pixels. The zero Support can do nothing.
type Support struct {
	Modes []phoneview.Mode // best first
	// Cell returns a cell's present size in pixels, which changes with the font.
	Cell func() image.Point
}

// Probe asks a terminal, before anything else reads it. One that does not answer shows no pixels.
func Probe(in, out *os.File) Support {
	// A multiplexer answers for itself, not for the terminal that shows it.
	if name := os.Getenv("TERM"); os.Getenv("TMUX") != "" || strings.HasPrefix(name, "screen") || strings.HasPrefix(name, "tmux") || name == "dumb" {
		return Support{}
	}
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return Support{}
	}
	defer func() { _ = term.Restore(int(in.Fd()), state) }() // the console sets it up anew
	reader, err := cancelreader.NewReader(in)
	if err != nil {
		return Support{}
	}
	defer reader.Close()
	defer time.AfterFunc(patience, func() { reader.Cancel() }).Stop()
	return Ask(reader, out, func() image.Point { return cellSize(out) })
}

// Ask is [Probe] on a terminal that is ready for it. measure, which may return
// zero, is a cell's size as the system knows it.
func Ask(in io.Reader, out io.Writer, measure func() image.Point) Support {
	_, err := io.WriteString(out, questions)
	var answers []byte
	for last, buffer := regexp.MustCompile(`\x1b\[\d+;\d+R`), make([]byte, 256); err == nil && !last.Match(answers); {
		var n int
		n, err = in.Read(buffer)
		answers = append(answers, buffer[:n]...)
	}
	var cell image.Point
	if m := regexp.MustCompile(`\x1b\[6;(\d+);(\d+)t`).FindStringSubmatch(string(answers)); m != nil {
		cell.Y, _ = strconv.Atoi(m[1]) // too large a number is refused below
		cell.X, _ = strconv.Atoi(m[2])
	}
	plausible := image.Rect(2, 2, maxCell, maxCell)
	s := Support{Cell: func() image.Point {
		if now := measure(); now.In(plausible) {
			cell = now
		}
		return cell
	}}
	if !s.Cell().In(plausible) {
		return Support{}
	}
	if strings.Contains(string(answers), "\x1b_Gi=31;OK") {
		s.Modes = append(s.Modes, phoneview.Kitty)
	}
	if m := regexp.MustCompile(`\x1b\[\?([\d;]+)c`).FindStringSubmatch(string(answers)); m != nil && slices.Contains(strings.Split(m[1], ";")[1:], "4") {
		s.Modes = append(s.Modes, phoneview.Sixel)
	}
	return s
}
