package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

// Reply is what a command line printed on a real phone: an entry of commands.json.
type Reply struct {
	Command  string `json:"command"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
}

// Replay answers a command with a fixed reply from now on: when it is the
// whole line, or one simple command of a longer line, joined by single spaces.
func (p *Phone) Replay(r Reply) { p.with(func() { p.replies[r.Command] = r }) }

func (p *Phone) replyTo(line string) (r Reply, ok bool) {
	p.with(func() { r, ok = p.replies[line] })
	return r, ok
}

func (r Reply) play(streams shell.IO) int {
	fmt.Fprint(streams.Stdout, r.Stdout)
	fmt.Fprint(streams.Stderr, r.Stderr)
	return r.ExitCode
}

// LoadCapture makes a phone from a folder saved from a real one. It shows
// screen.xml with screen.png, if that is there, and replays commands.json,
// from whose outputs it takes its model, size, density and API level.
// o gives all that the capture does not say.
func LoadCapture(dir string, o Options) (*Phone, error) {
	xml, xmlErr := os.ReadFile(filepath.Join(dir, "screen.xml"))
	commands, commandsErr := os.ReadFile(filepath.Join(dir, "commands.json"))
	picture, pictureErr := os.ReadFile(filepath.Join(dir, "screen.png"))
	if errors.Is(pictureErr, fs.ErrNotExist) {
		pictureErr = nil
	}
	if err := cmp.Or(xmlErr, commandsErr, pictureErr); err != nil {
		return nil, fmt.Errorf("%w; a capture is a folder with screen.xml and commands.json, as `tapgate capture` saves it", err)
	}
	var replies []Reply
	if err := json.Unmarshal(bytes.TrimPrefix(commands, []byte("\ufeff")), &replies); err != nil {
		return nil, fmt.Errorf("%s: %w; expected an array of {command, stdout, stderr, exit_code}", filepath.Join(dir, "commands.json"), err)
	}
	p := NewPhone(o.from(replies))
	for _, r := range replies {
		p.Replay(r)
	}
	if err := p.ShowDump(xml, picture); err != nil {
		return nil, fmt.Errorf("capture %s: %w", dir, err)
	}
	return p, nil
}

func (o Options) from(replies []Reply) Options {
	outputs := ""
	for _, r := range replies {
		outputs += r.Stdout + "\n"
		if prop := regexp.MustCompile(`^getprop (\S+)$`).FindStringSubmatch(r.Command); prop != nil {
			outputs += fmt.Sprintf("[%s]: [%s]\n", prop[1], bytes.TrimSpace([]byte(r.Stdout)))
		}
	}
	// Of a physical value and an override, the later is the one in use.
	last := func(expr string) string {
		for _, match := range slices.Backward(regexp.MustCompile(expr).FindAllStringSubmatch(outputs, -1)) {
			return match[1]
		}
		return ""
	}
	text := func(field *string, prop string) { *field = cmp.Or(last(`\[`+prop+`\]: \[(.*)\]`), *field) }
	number := func(field *int, expr string) {
		n, _ := strconv.Atoi(last(expr))
		*field = cmp.Or(n, *field)
	}
	text(&o.Model, "ro.product.model")
	text(&o.Manufacturer, "ro.product.manufacturer")
	text(&o.Product, "ro.product.name")
	number(&o.SDK, `\[ro.build.version.sdk\]: \[(\d+)\]`)
	number(&o.Width, `(?:Physical|Override) size: (\d{1,4})x`)
	number(&o.Height, `(?:Physical|Override) size: \d+x(\d{1,4})`)
	number(&o.Density, `(?:Physical|Override) density: (\d{1,3})`)
	return o
}
