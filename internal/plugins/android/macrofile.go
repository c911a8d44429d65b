package android

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapgate/tapgate/internal/base/flow"
)

const maxMacroBytes = 256 << 10

type macro struct {
	Name, Description string
	Steps             []step
	// Flow is set for a macro in Maestro's YAML. Its Steps are then only an outline.
	Flow *flow.Flow
}

// macroFile is a macro as YAML or JSON holds it.
type macroFile struct {
	Name        string     `json:"name" yaml:"name,omitempty"`
	Description string     `json:"description" yaml:"description,omitempty"`
	Steps       []fileStep `json:"steps" yaml:"steps"`
}

// fileStep names a capability or, in pi-droid's files, the type of a gesture.
type fileStep struct {
	Capability string         `json:"capability" yaml:"capability,omitempty"`
	Type       string         `json:"type" yaml:"type,omitempty"`
	Params     fileParameters `json:"params" yaml:"params,omitempty,flow"`
}

type fileParameters map[string]any

// UnmarshalYAML keeps text as it is written, where YAML would make a number of 007.
func (p *fileParameters) UnmarshalYAML(node *yaml.Node) error {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		name, value := node.Content[i].Value, node.Content[i+1]
		if slices.Contains([]string{"text", "key", "value"}, name) && value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
			value.Tag = "!!str"
		}
	}
	return node.Decode((*map[string]any)(p))
}

// gestures gives, for each of pi-droid's types, the parameters that the tool
// of that name calls otherwise.
var gestures = map[string]map[string]string{
	"tap":   {"duration": "long_press_ms"},
	"swipe": {"duration": "duration_ms"},
	"key":   {"keycode": "key"},
	"type":  {},
	"wait":  {},
}

// parseMacro reads the text of a file of that name, whose subflows are in dir.
func parseMacro(data []byte, dir place, name string, env []string) (macro, error) {
	if len(data) > maxMacroBytes {
		return macro{}, fmt.Errorf("it is larger than %d KiB", maxMacroBytes>>10)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case err != nil:
		return macro{}, err
	case flowHeader.Match(data):
		return parseFlow(data, dir, name, env)
	case len(env) > 0:
		return macro{}, errors.New("only a flow has variables; leave env out")
	}
	file, err := decodeMacro(data)
	if errors.Is(err, io.EOF) {
		return macro{}, errors.New("it is empty; a macro has a list of steps")
	} else if err != nil {
		return macro{}, err
	}
	m := macro{Name: file.Name, Description: file.Description}
	for i, written := range file.Steps {
		s, err := written.step()
		if err != nil {
			return macro{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		m.Steps = append(m.Steps, s)
	}
	return m, nil
}

var flowHeader = regexp.MustCompile(`(?mi)^appId *:`)

func parseFlow(data []byte, dir place, name string, env []string) (macro, error) {
	opts := flow.Options{Env: map[string]string{}, Open: func(file string) (io.ReadCloser, error) {
		if file == name {
			return io.NopCloser(bytes.NewReader(data)), nil
		}
		return dir.child(filepath.FromSlash(file)).open()
	}}
	for _, pair := range env {
		variable, value, ok := strings.Cut(pair, "=")
		if !ok || !flow.IsVariable(variable) {
			return macro{}, errors.New("each item of env is NAME=VALUE")
		}
		opts.Env[variable] = value
	}
	f, err := flow.Load(name, opts)
	return macro{Name: f.Name, Description: f.App, Steps: roughSteps(f), Flow: f}, err
}

// decodeMacro reads JSON as JSON, since YAML lacks two of its escapes.
func decodeMacro(data []byte) (file macroFile, err error) {
	if json.Valid(data) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		return file, decoder.Decode(&file)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var mistyped *yaml.TypeError
	if err := decoder.Decode(&file); errors.Is(err, io.EOF) || errors.As(err, &mistyped) {
		return file, err
	} else if err != nil {
		return file, fmt.Errorf("%w; look for tabs, no-break spaces and lines of ``` that came with a paste", err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return file, errors.New("something follows the macro; a file holds one")
	}
	return file, nil
}

func (f fileStep) step() (step, error) {
	if (f.Capability == "") == (f.Type == "") {
		return step{}, errors.New("give it a capability, such as android.tap")
	}
	if f.Type != "" {
		if err := f.adoptGesture(); err != nil {
			return step{}, err
		}
	}
	params, err := json.Marshal(f.Params)
	return step{Capability: f.Capability, Params: params}, err
}

func (f *fileStep) adoptGesture() error {
	renamed, known := gestures[f.Type]
	if !known {
		return fmt.Errorf("unknown type %q; use tap, swipe, key, type or wait", f.Type)
	}
	f.Capability = pluginName + "." + f.Type
	for theirs, ours := range renamed {
		if value := f.Params[theirs]; value != nil {
			f.Params[ours] = value
		}
		delete(f.Params, theirs)
	}
	if code, ok := f.Params["key"]; ok {
		f.Params["key"] = fmt.Sprint(code)
	}
	if f.Type == "wait" {
		f.Params = nil // a fixed pause becomes a wait for the screen to rest
	}
	return nil
}

func (m macro) encode(w io.Writer) error {
	if m.Flow != nil {
		_, err := io.WriteString(w, m.Flow.Source.Files[m.Flow.Source.File])
		return err
	}
	file := macroFile{Name: m.Name, Description: m.Description}
	for _, s := range m.Steps {
		written := fileStep{Capability: s.name()}
		if err := json.Unmarshal(s.params(), &written.Params); err != nil {
			return err
		}
		file.Steps = append(file.Steps, written)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(file), encoder.Close())
}
