package appkit

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Quote puts text from an agent or a phone in quotes, on one line, for a summary or an error.
func Quote(text string) string { return printable.Quote(text) }

// Say is a result that is one sentence.
func Say(format string, args ...any) (core.Result, error) {
	text := fmt.Sprintf(format, args...)
	return core.Result{Text: text, LogEntry: text}, nil
}

// Report is a result that is one value, which an agent reads as JSON.
func Report(value any) (core.Result, error) {
	return core.Result{Text: jsonLine(value), Data: value}, nil
}

// Listing is a result that is a list, which an agent reads as a line of JSON each.
func Listing[T any](heading string, items []T) (core.Result, error) {
	heading = fmt.Sprintf("%s: %d", heading, len(items))
	lines := []string{heading}
	for _, item := range items {
		lines = append(lines, jsonLine(item))
	}
	return core.Result{Text: strings.Join(lines, "\n"), Data: append([]T{}, items...), LogEntry: heading}, nil
}

func jsonLine(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the runtime reports what Data cannot hold
	return printable.Line(strings.TrimSpace(b.String()))
}
