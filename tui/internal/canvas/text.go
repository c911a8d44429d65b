package canvas

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/tapgate/tapgate/internal/base/printable"
)

// Span is text in one style. The text is raw: it is escaped when it is drawn.
type Span struct {
	Text  string
	Style Style
}

// Line is spans side by side.
type Line []Span

// glyphs yields what a terminal would show of s, escaped, with each one's width.
func glyphs(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for s := printable.Line(s); s != ""; {
			glyph, width := s[:1], 1
			if s[0] >= utf8.RuneSelf || len(s) > 1 && s[1] >= utf8.RuneSelf {
				glyph, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
			}
			s = s[len(glyph):]
			if width == 0 { // a mark with nothing to sit on
				glyph, width = "◌"+glyph, 1
			}
			if !yield(glyph, width) {
				return
			}
		}
	}
}

// Width is the number of cells that spans take.
func Width(spans ...Span) int {
	total := 0
	for _, span := range spans {
		for _, width := range glyphs(span.Text) {
			total += width
		}
	}
	return total
}

// Wrap breaks spans into lines of at most width cells: at newlines, else after
// spaces, else within a word. Nothing else is left out.
func Wrap(width int, spans ...Span) []Line {
	w := wrapper{width: max(width, 2), lines: []Line{nil}}
	for _, span := range spans {
		for i, paragraph := range strings.Split(span.Text, "\n") {
			if i > 0 {
				w.newLine()
			}
			for word := range strings.SplitAfterSeq(paragraph, " ") {
				w.word(word, span.Style)
			}
		}
	}
	return w.lines
}

type wrapper struct {
	width, used int
	lines       []Line
}

func (w *wrapper) newLine() { w.lines, w.used = append(w.lines, nil), 0 }

func (w *wrapper) word(word string, style Style) {
	letters := strings.TrimSuffix(word, " ")
	width := Width(Plain(letters))
	if width > w.width {
		w.longWord(letters, style)
	} else if letters != "" {
		w.add(letters, width, style)
	}
	if letters != word {
		if letters != "" && w.used == w.width {
			w.used++ // the break stands for this space
			return
		}
		w.add(" ", 1, style)
	}
}

func (w *wrapper) longWord(word string, style Style) {
	var piece strings.Builder
	filled := 0
	for glyph, width := range glyphs(word) {
		if w.used+filled+width > w.width {
			w.add(piece.String(), filled, style)
			w.newLine()
			piece.Reset()
			filled = 0
		}
		piece.WriteString(glyph)
		filled += width
	}
	w.add(piece.String(), filled, style)
}

func (w *wrapper) add(text string, width int, style Style) {
	if text == "" {
		return
	}
	if w.used+width > w.width {
		w.newLine()
	}
	w.used += width
	line := &w.lines[len(w.lines)-1]
	if n := len(*line); n > 0 && (*line)[n-1].Style == style {
		(*line)[n-1].Text += text
	} else {
		*line = append(*line, Span{text, style})
	}
}
