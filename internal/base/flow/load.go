package flow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapgate/tapgate/internal/base/printable"
)

// Problem is one reason why a flow is refused.
type Problem struct {
	Position
	Message string `json:"message"`
}

// Problems is the error of [Load]: all that is wrong, one to a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = printable.Line(fmt.Sprintf("%s: %s", p.Position, p.Message))
	}
	return strings.Join(lines, "\n")
}

// Options say where a flow's files and variables come from.
type Options struct {
	// Open takes a path with slashes, from the folder that the first file's path starts in.
	Open func(name string) (io.ReadCloser, error)
	Env  map[string]string
	// Device is the value of MAESTRO_DEVICE_UDID.
	Device string
}

// LoadFile reads a flow from this computer.
func LoadFile(name string, env map[string]string) (*Flow, error) {
	return Load(filepath.Base(name), Options{Env: env, Open: func(relative string) (io.ReadCloser, error) {
		return os.Open(filepath.Join(filepath.Dir(name), filepath.FromSlash(relative)))
	}})
}

// Load reads a flow from its source, for a phone.
func (s Source) Load(device string) (*Flow, error) {
	return Load(s.File, Options{Env: s.Env, Device: device, Open: func(name string) (io.ReadCloser, error) {
		text, ok := s.Files[name]
		if !ok {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(strings.NewReader(text)), nil
	}})
}

// Load reads and checks a flow and its subflows. Its error is [Problems], and
// then the flow has only its name, app and tags.
func Load(file string, opts Options) (*Flow, error) {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	l := &loader{opts: opts, documents: map[string][]*yaml.Node{}, source: Source{File: file, Files: map[string]string{}, Env: map[string]string{}}}
	f := scope{loader: l, file: file, vars: map[string]value{
		"MAESTRO_FILENAME": {text: name}, "MAESTRO_DEVICE_UDID": {text: cmp.Or(opts.Device, "device")},
		"MAESTRO_SHARD_ID": {text: "1"}, "MAESTRO_SHARD_INDEX": {text: "0"},
	}}.flow(file, &yaml.Node{})
	f.Name = cmp.Or(f.Name, name)
	if len(l.problems) == 0 && leastRun(f.Steps)+leastRun(f.Finally) > MaxRun {
		l.problems = Problems{{Position{File: file}, fmt.Sprintf("its repeats come to more than %d steps; repeat less", MaxRun)}}
	}
	if len(l.problems) > 0 {
		return &Flow{Name: f.Name, App: f.App, Tags: f.Tags}, l.problems
	}
	f.Source, f.Missing, f.Variables = l.source, l.missing, distinct(l.used)
	return f, nil
}

// leastRun counts the steps that run whatever the screen shows, up to just past the limit.
func leastRun(steps []Step) (total int) {
	for _, s := range steps {
		inner := leastRun(s.Steps) + leastRun(s.Finally)
		switch {
		case s.When != nil && s.Command == Repeat:
		case s.Command == Repeat:
			inner *= s.Count
		case s.Command == TapOn:
			inner = s.Count - 1
		}
		total = min(total+1+inner, MaxRun+1)
	}
	return total
}

// loader is the state of one [Load].
type loader struct {
	opts      Options
	source    Source
	documents map[string][]*yaml.Node
	missing   []string
	used      []string // outside variables, once for each use
	problems  Problems
	// What has been used of the limits. Aliases and subflows can make a small file stand for a vast one.
	bytes, steps, nodes, text int
	exhausted                 bool
}

// scope is a place in a flow.
type scope struct {
	*loader
	file    string
	app     value
	vars    map[string]value
	callers []string
	depth   int
}

const maxProblems = 20

func (s scope) fail(at *yaml.Node, format string, args ...any) {
	p := Problem{Position{s.file, at.Line}, fmt.Sprintf(format, args...)}
	if !s.exhausted && len(s.problems) < maxProblems && !slices.Contains(s.problems, p) {
		s.problems = append(s.problems, p)
	}
}

// exhaust ends the reading at a limit.
func (s scope) exhaust(at *yaml.Node, format string, args ...any) {
	s.fail(at, format, args...)
	s.exhausted = true
}

// flow reads the file that the node names.
func (s scope) flow(file string, from *yaml.Node) *Flow {
	f := &Flow{}
	if slices.Contains(s.callers, file) {
		s.fail(from, "%s runs itself; use repeat instead", file)
		return f
	}
	documents, read := s.documents[file]
	if !read {
		text, err := s.read(file)
		if err != nil {
			s.fail(from, "%s cannot be read: %v", file, err)
			return f
		}
		documents = s.parse(file, text)
		s.source.Files[file], s.documents[file] = text, documents
	}
	if documents == nil {
		return f
	}
	s.file, s.callers = file, append(slices.Clip(s.callers), file)
	header := s.fields(documents[0], "the header")
	s = s.with(header.take("env"))
	if url := header.take("url"); url != nil {
		s.fail(url, "url is for web flows; tapgate runs Android apps, named by appId")
	} else if s.app = s.packageName(header.take("appId")); s.app == (value{}) {
		s.fail(documents[0], "the header has no appId; add one such as appId: com.example.app")
	}
	f.Name, f.App = s.value(header.take("name")).text, s.app.text
	for _, tag := range s.list(header.take("tags"), "tags") {
		f.Tags = append(f.Tags, s.value(tag).text)
	}
	f.Steps = append(s.commands(header.take("onFlowStart")), s.commands(documents[1])...)
	f.Finally = s.commands(header.take("onFlowComplete"))
	header.refuseSlips() // Maestro allows keys of the user's own, such as a place for anchors
	return f
}

// read returns a file's text, the same however an editor saved it.
func (l *loader) read(file string) (string, error) {
	r, err := l.opts.Open(file)
	if err != nil {
		return "", cmp.Or(errors.Unwrap(err), err)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	l.bytes += len(data)
	switch {
	case err != nil:
		return "", cmp.Or(errors.Unwrap(err), err)
	case l.bytes > MaxBytes:
		return "", fmt.Errorf("a flow and its subflows may take %d KiB; split it", MaxBytes>>10)
	case !utf8.Valid(data):
		return "", errors.New("it is not UTF-8; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// parse returns a file's header and commands, or nil.
func (s scope) parse(file, text string) (documents []*yaml.Node) {
	s.file = file
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) <= 2; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			message := err.Error()
			if m := yamlError.FindStringSubmatch(message); m != nil {
				document.Line, _ = strconv.Atoi(m[1])
				message = m[2]
			}
			s.fail(&document, "this is not YAML: %s; look for tabs, no-break spaces, a missing ---, lines of ``` and text that needs quotes", message)
			return nil
		}
		if !isNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
	switch {
	case len(documents) > 2:
		s.fail(documents[2], "something follows the commands; a file holds one flow")
	case len(documents) < 2 || documents[0].Kind != yaml.MappingNode || documents[1].Kind != yaml.SequenceNode || len(documents[1].Content) == 0:
		s.fail(&yaml.Node{Line: 1}, "a flow is a header such as appId: com.example.app, a line of ---, and a list of commands")
	default:
		return documents
	}
	return nil
}

// with adds the variables of an env block. Each is worked out from those outside the block.
func (s scope) with(env *yaml.Node) scope {
	if env == nil {
		return s
	}
	inner, block := maps.Clone(s.vars), s.fields(env, "env")
	s.nodes += len(inner)
	for _, key := range block.keys {
		inner[key.Value] = s.value(block.take(key.Value))
	}
	s.vars = inner
	return s
}
