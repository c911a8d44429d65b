package external

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/child"
)

const (
	maxPull      = 10 << 20
	shellTimeout = 30 * time.Second // adb's own
)

// need is what a session must have for a method.
type need int

const (
	nothing need = iota
	aRequest
	aPhone
)

// method is something that a process can ask of tapgate.
type method struct {
	needs   need
	changes bool
	run     func(*session, json.RawMessage) (any, error)
}

var methods = map[string]method{
	"progress":         {aRequest, false, typed(progress)},
	"ask":              {aRequest, true, typed(ask)},
	"devices":          {aRequest, false, typed(devices)},
	"program":          {nothing, false, typed(program)},
	"phone.look":       {aPhone, false, typed(look)},
	"phone.locate":     {aPhone, false, typed(locate)},
	"phone.input":      {aPhone, true, typed(input)},
	"phone.shell":      {aPhone, true, typed(shell)},
	"phone.wake":       {aPhone, true, typed(wake)},
	"phone.stop":       {aPhone, true, typed(stop)},
	"phone.app":        {aPhone, false, typed(app)},
	"phone.packages":   {aPhone, false, typed(packages)},
	"phone.pull":       {aPhone, false, typed(pull)},
	"phone.state":      reading((*adb.Device).State),
	"phone.activities": reading((*adb.Device).Activities),
	"phone.processes":  reading((*adb.Device).Processes),
	"phone.battery":    reading((*adb.Device).Battery),
	"phone.network":    reading((*adb.Device).Network),
	"phone.info":       reading((*adb.Device).Info),
}

func typed[P any](f func(*session, P) (any, error)) func(*session, json.RawMessage) (any, error) {
	return func(s *session, data json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(data, &params); err != nil {
			return nil, fmt.Errorf("wrong parameters: %w", err)
		}
		return f(s, params)
	}
}

func reading[T any](read func(*adb.Device, context.Context) (T, error)) method {
	return method{needs: aPhone, run: func(s *session, _ json.RawMessage) (any, error) { return read(s.call.Phone.Device(), s.ctx) }}
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

func progress(s *session, p struct{ Message string }) (any, error) {
	s.call.Progress(p.Message)
	return nil, nil
}

func ask(s *session, q core.Question) (any, error) { return s.call.Ask(s.ctx, q) }

func devices(s *session, _ struct{}) (any, error) {
	list, _, err := s.call.Fleet.Devices(s.ctx)
	return append([]core.Device{}, list...), err
}

// program runs a CLI for a process, under the limits of a CLI plugin.
func program(s *session, p child.Program) (any, error) {
	if len(p.Argv) == 0 || p.Argv[0] == "" {
		return nil, errors.New("no program is named; set cli_command")
	}
	ctx, cancel := context.WithTimeoutCause(s.ctx, cliTimeout, fmt.Errorf("it did not finish within %v", cliTimeout))
	defer cancel()
	var out []byte
	var err error
	s.programs.Add(1)
	switch {
	case s.call == nil:
		out, err = p.Run(ctx, nil, cliOutput)
	case s.risk == core.Read:
		out, err = runStep(ctx, s.call, core.Read, p, nil, cliOutput)
	default: // an act, which leaves the request's one commit for the phone
		out, err = runStep(ctx, s.call, core.Act, p, nil, cliOutput)
	}
	// A program that ended well without a result may have done its work.
	if err == nil && json.Valid(out) || err != nil && !errors.Is(err, child.ErrCutOff) {
		s.programs.Add(-1)
	}
	return string(out), err
}

// lookAnswer is the answer to phone.look.
type lookAnswer struct {
	State     adb.State      `json:"state"`
	Nodes     []*screen.Node `json:"nodes,omitempty"`
	XML       string         `json:"xml,omitempty"`
	TreeError string         `json:"tree_error,omitempty"`
	PNG       []byte         `json:"png,omitempty"`
}

func look(s *session, opts adb.ObserveOptions) (any, error) {
	o, err := s.call.Phone.Look(s.ctx, opts)
	if err != nil {
		return nil, err
	}
	seen := lookAnswer{State: o.State}
	if o.Tree != nil {
		tree := o.Tree.Redacted()
		seen.Nodes, seen.XML = slices.Collect(tree.All()), string(tree.XML())
	} else if o.TreeErr != nil {
		seen.TreeError = o.TreeErr.Error()
	}
	if !opts.Picture {
		return seen, nil
	}
	if o.Picture == nil {
		return nil, o.PictureErr
	}
	var encoded bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, o.Picture)
	seen.PNG = encoded.Bytes()
	return seen, err
}

// locateAnswer is the answer to phone.locate.
type locateAnswer struct {
	At   *screen.Point `json:"at,omitempty"`
	Node *screen.Node  `json:"node,omitempty"`
	// Missing says why it was not found, and what to do.
	Missing string `json:"missing,omitempty"`
}

func locate(s *session, p struct{ Locator string }) (any, error) {
	o, err := s.call.Phone.Look(s.ctx, adb.ObserveOptions{Tree: true})
	if err != nil {
		return nil, err
	}
	spot, err := s.call.Phone.Locate(s.ctx, o, p.Locator)
	if errors.Is(err, screen.ErrNotFound) {
		return locateAnswer{Missing: err.Error()}, nil
	}
	if spot.Node != nil {
		spot.Node = o.Tree.Redacted().Node(spot.Node.Order)
	}
	return locateAnswer{At: &spot.Point, Node: spot.Node}, err
}

type inputParams struct {
	adb.Input
	DurationMS int             `json:"duration_ms"`
	Selector   screen.Selector `json:"selector"`
	Locator    string          `json:"locator"`
	Scroll     string          `json:"scroll"`
}

func input(s *session, p inputParams) (any, error) {
	switch {
	case p.Selector.IsZero() && p.Locator == "":
	case !p.Selector.IsZero() && p.Locator != "":
		return nil, errors.New("an input is aimed by a selector or by a locator; give one")
	case p.Kind != adb.Tap && p.Kind != adb.LongPress && p.Kind != adb.Swipe:
		return nil, fmt.Errorf("an input of the kind %q cannot be aimed by a selector or a locator; tap the element first", p.Kind)
	}
	p.Duration = millis(p.DurationMS)
	return nil, s.call.Phone.Do(s.ctx, core.Input{Input: p.Input, On: core.Aim{Selector: p.Selector, Locator: p.Locator, Scroll: p.Scroll}})
}

type shellParams struct {
	Command   string `json:"command"`
	TimeoutMS int    `json:"timeout_ms"`
}

// shell sends a line of inputs as inputs, so that each is judged by what it hits.
func shell(s *session, p shellParams) (any, error) {
	class := adb.Classify(p.Command)
	for _, in := range class.Inputs {
		if err := s.call.Phone.Do(s.ctx, core.Input{Input: in}); err != nil {
			return nil, err
		}
	}
	if len(class.Inputs) > 0 {
		return adb.Output{}, nil
	}
	ctx := s.ctx
	// A deadline here also runs while a person decides, so a change gets one only to outlast the usual.
	if limit := millis(p.TimeoutMS); limit > shellTimeout || limit > 0 && class.Risk == adb.Read {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	return s.call.Phone.Device().Run(ctx, p.Command)
}

func wake(s *session, _ struct{}) (any, error) { return nil, s.call.Phone.Wake(s.ctx) }

func stop(s *session, p struct{ App string }) (any, error) {
	return nil, s.call.Phone.Device().Stop(s.ctx, p.App)
}

func app(s *session, p struct{ App string }) (any, error) {
	return s.call.Phone.Device().App(s.ctx, p.App)
}

func packages(s *session, p struct{ Contains string }) (any, error) {
	list, err := s.call.Phone.Device().Packages(s.ctx)
	return slices.DeleteFunc(list, func(name string) bool {
		return !strings.Contains(strings.ToLower(name), strings.ToLower(p.Contains))
	}), err
}

func pull(s *session, p struct{ Path string }) (any, error) {
	data, more, err := s.call.Phone.Device().ReadFile(s.ctx, p.Path, maxPull)
	if more {
		return nil, fmt.Errorf("%s is larger than %d MiB", p.Path, maxPull>>20)
	}
	return append([]byte{}, data...), err
}
