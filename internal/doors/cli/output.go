package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tapgate/tapgate/internal/base/printable"
)

// print writes v with --json, and otherwise the text, made safe for a terminal.
func (p *program) print(v any, text string) error {
	if p.json {
		return p.printJSON(v, "  ")
	}
	_, err := fmt.Fprintln(p.stdout, printable.Lines(strings.TrimRight(text, "\n")))
	return err
}

// note writes what is no part of the result, such as progress.
func (p *program) note(format string, args ...any) {
	fmt.Fprintln(p.stderr, printable.Line(p.notePrefix+fmt.Sprintf(format, args...)))
}

// printList writes an array with --json, and otherwise a table or, with no items, ifEmpty.
func printList[T any](p *program, items []T, ifEmpty string, header []string, row func(T) []string) error {
	switch {
	case len(items) == 0:
		return p.print([]T{}, ifEmpty)
	case p.json:
		return p.print(items, "")
	}
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return p.print(nil, table(rows))
}

// table aligns rows. No cell can spill into another, or onto the next line.
func table(rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(printable.Line(cell), "-")
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // a Builder cannot fail
	return b.String()
}

// facts are the labelled lines that describe one thing.
type facts [][]string

// add leaves out the values that are empty.
func (f *facts) add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			*f = append(*f, []string{label, value})
			label = " "
		}
	}
}

func (f facts) String() string { return table(f) }

// printJSON writes one line if indent is empty.
func (p *program) printJSON(v any, indent string) error {
	data, err := marshal(v, "", indent)
	if err == nil {
		_, err = p.stdout.Write(append(data, '\n'))
	}
	return err
}

// marshal also escapes the invisible characters that JSON lets stand, since it may go to a terminal.
func marshal(v any, prefix, indent string) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	safe := make([]byte, 0, plain.Len())
	for _, r := range strings.TrimSpace(plain.String()) {
		if r <= '~' || !printable.Disguised(string(r)) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe, nil
}

// left is the time until t, in whole seconds.
func left(t time.Time) string { return max(time.Until(t), 0).Round(time.Second).String() }

func when(t time.Time) string { return t.Local().Format(time.DateTime) }
