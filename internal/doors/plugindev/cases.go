package plugindev

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/core"
)

const (
	casesFile    = "tests.yaml"
	maxCasesFile = 1 << 20
)

var endings = []core.State{core.Succeeded, core.Failed, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Unknown}

// testCase is one request to a plugin, on a phone and a runtime of its own.
type testCase struct {
	Name     string `yaml:"name"`
	Run      string `yaml:"run"`
	Params   values `yaml:"params"`
	Settings values `yaml:"settings"`
	// Screen is a saved dump for the phone to show.
	Screen string `yaml:"screen"`
	// Decisions answer, in order, every time that a person is asked.
	Decisions []string `yaml:"decisions"`
	Want      wanted   `yaml:"want"`
}

type wanted struct {
	State core.State `yaml:"state"`
	Error string     `yaml:"error"`
	// Summary is a part of what the person is asked to approve.
	Summary string `yaml:"summary"`
	Data    any    `yaml:"data"`
	// Each is a part of one effect or input, in order. No effects are wanted
	// unless some are listed; inputs are compared only if they are.
	Effects []string `yaml:"effects"`
	Inputs  []string `yaml:"inputs"`
}

type values map[string]any

func readCases(path string) (cases []testCase, err error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("it has no tests; write %s, as `tapgate plugin new` does, or give its package.json a test script", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxCasesFile+1))
	if err != nil || len(data) > maxCasesFile {
		return nil, cmp.Or(err, fmt.Errorf("%s is larger than 1 MiB; shorten it", path))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	for {
		var more []testCase
		if err := decoder.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w\nIt is a list of tests with the keys name, run, params, settings, screen, decisions and want (state, error, summary, data, effects, inputs)", path, err)
		}
		cases = append(cases, more...)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no tests", path)
	}
	for i, c := range cases {
		if c.Run == "" || slices.ContainsFunc(c.Decisions, func(d string) bool { return d != "approve" && d != "deny" }) {
			return nil, fmt.Errorf("%s: test %d needs run, and each of its decisions must be approve or deny", path, i+1)
		}
		if c.Want.State != "" && !slices.Contains(endings, c.Want.State) {
			return nil, fmt.Errorf("%s: test %d wants the state %q; use one of %v", path, i+1, c.Want.State, endings)
		}
	}
	return cases, nil
}

// differences lists the ways in which an outcome is not the wanted one.
func (w wanted) differences(req core.Request, effects, inputs []string) (found []string) {
	if state := cmp.Or(w.State, core.Succeeded); req.State != state || !strings.Contains(req.Error, w.Error) {
		found = append(found, fmt.Sprintf("it ended as %s %q; want %s %q", req.State, req.Error, state, w.Error))
	}
	if !strings.Contains(req.Summary, w.Summary) {
		found = append(found, fmt.Sprintf("its summary is %q; want it to hold %q", req.Summary, w.Summary))
	}
	var got, want any
	result := cmp.Or(req.Result, &core.Result{})
	if err := errors.Join(result.Decode(&got), core.Result{Data: w.Data}.Decode(&want)); err != nil || want != nil && !holds(got, want) {
		found = append(found, fmt.Sprintf("its data is %.500s; want it to hold %s", asJSON(got), asJSON(w.Data)))
	}
	if !slices.EqualFunc(effects, w.Effects, strings.Contains) {
		found = append(found, fmt.Sprintf("the effects were %q; want %q", effects, w.Effects))
	}
	if w.Inputs != nil && !slices.EqualFunc(inputs, w.Inputs, strings.Contains) {
		found = append(found, fmt.Sprintf("the inputs were %q; want %q", inputs, w.Inputs))
	}
	return found
}

// holds is equality, except that an object may have more keys than are wanted.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && holds(object[key], value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, holds)
	}
	return reflect.DeepEqual(got, want)
}

func asJSON(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		return []byte(err.Error())
	}
	return data
}
