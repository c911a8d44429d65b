package request

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// lineBreak tells the end of a message's line from a line that is only wrapped.
const lineBreak = "↵"

// Headline is a request's summary for a single row.
func Headline(r *core.Request) string { return strings.Join(summaryLines(r), lineBreak) }

// summary keeps the lines of a message that the summary quotes.
func summary(r *core.Request) (text widget.Text) {
	lines := summaryLines(r)
	for i, line := range lines {
		paragraph := widget.Paragraph{Text: canvas.Line{canvas.Strong(line)}}
		if i > 0 {
			paragraph.Lead, paragraph.Quoted = canvas.Muted.Text("┆ "), true
		}
		if i < len(lines)-1 {
			paragraph.Text = append(paragraph.Text, canvas.Muted.Text(lineBreak))
		}
		text = append(text, paragraph)
	}
	return text
}

// summaryLines splits a summary at its line breaks. Plugins write them as \n,
// which is taken for one only where it cannot be what the agent wrote.
func summaryLines(r *core.Request) []string {
	words := r.Summary
	escaped := strings.Contains(words, `\n`) && !strings.Contains(words, "\n")
	if escaped && breaksLines(r.Params) {
		words = strings.ReplaceAll(words, `\n`, "\n")
	}
	return strings.Split(words, "\n")
}

// breaksLines reports whether a parameter has several lines, and none holds a backslash before an n.
func breaksLines(params json.RawMessage) bool {
	var values any
	if json.Unmarshal(params, &values) != nil {
		return false
	}
	all := fmt.Sprint(values)
	return strings.Contains(all, "\n") && !strings.Contains(all, `\n`)
}

// quotes reports whether words hold a JSON string whole, in any of the ways that summaries quote one.
func quotes(words string, value json.RawMessage) bool {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return false
	}
	spellings := []string{string(value), printable.Quote(text), printable.InQuotes(text)}
	return slices.ContainsFunc(spellings, func(quoted string) bool { return strings.Contains(words, quoted) })
}
