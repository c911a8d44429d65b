package android

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/worded"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

const (
	maxSteps    = 50
	timePerStep = 3 * time.Minute
)

func planTool() core.Capability {
	parameters := schema.Of[planParams]()
	oneStep := parameters.Properties["steps"].Items
	oneStep.Properties["params"] = &jsonschema.Schema{Type: "object"}
	oneStep.AdditionalProperties = nil // some model APIs refuse the keyword, so a step checks itself
	return core.Capability{
		Name:        "plan",
		Description: "Run several steps on one approval, stopping at the first failure. Name targets by text or selector, not by number. A step that sends or deletes still asks.",
		Parameters:  parameters,
		Tool:        tool(groupAutomate, core.Commit),
		Similes:     words("batch, sequence, several steps"),
		Keywords:    words("approve once, chain, workflow"),
		Examples: []core.Example{{Goal: "open the network settings", Params: []byte(`{"steps":[` +
			`{"capability":"android.app","params":{"action":"launch","package":"com.android.settings"}},` +
			`{"capability":"android.tap","params":{"text":"Network"}}],"look":true}`)}},
		Prepare: core.WithParams(preparePlan),
		Run:     core.WithParams(runPlan),
	}
}

type step struct {
	Capability string          `json:"capability" jsonschema:"such as android.tap or messages.send"`
	Params     json.RawMessage `json:"params,omitempty"`
}

// UnmarshalJSON refuses a parameter that was put beside params, where it would be lost.
func (s *step) UnmarshalJSON(data []byte) error {
	type plain step
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*plain)(s)); err != nil {
		return invalid("a step has only capability and params: %v", err)
	}
	return nil
}

// name also takes a generic tool as "tap" or "android_tap".
func (s step) name() string {
	if strings.Contains(s.Capability, ".") {
		return s.Capability
	}
	return pluginName + "." + strings.TrimPrefix(s.Capability, pluginName+"_")
}

func (s step) params() json.RawMessage {
	if len(s.Params) == 0 || string(s.Params) == "null" {
		return json.RawMessage("{}")
	}
	return s.Params
}

type planParams struct {
	Steps []step `json:"steps"`
	thenLook
}

func preparePlan(ctx context.Context, call *core.Call, p planParams) (core.Intent, error) {
	intent, err := intendSteps(call, "Run a plan", p.Steps)
	if err != nil {
		return intent, err
	}
	return intent, checkTyping(ctx, call, p.Steps)
}

// checkTyping refuses text that the phone has no keyboard for, unless an earlier step may install one.
func checkTyping(ctx context.Context, call *core.Call, steps []step) error {
	for i, s := range steps {
		var p typeParams
		switch {
		case strings.HasSuffix(s.name(), ".install"):
			return nil
		case s.name() == pluginName+".type" && json.Unmarshal(s.params(), &p) == nil:
			if err := adb.Fastest(call.Phone.Device()).Check(ctx, core.Type(p.Text).Input); errors.Is(err, adb.ErrUntypable) {
				return invalid("step %d: %v", i+1, err)
			}
		}
	}
	return nil
}

func runPlan(ctx context.Context, call *core.Call, p planParams) (core.Result, error) {
	return runSteps(ctx, call, p.Steps, p.thenLook)
}

// intendSteps checks every step before any is queued, and words it for the operator.
func intendSteps(call *core.Call, title string, steps []step) (core.Intent, error) {
	if len(steps) == 0 || len(steps) > maxSteps {
		return core.Intent{}, invalid("there are %d steps; give from 1 to %d", len(steps), maxSteps)
	}
	intent := core.Intent{
		Summary: fmt.Sprintf("%s of %s", title, count(len(steps), "step")),
		Roams:   true, InForeground: true,
		Timeout: time.Duration(len(steps)) * timePerStep,
	}
	for i, s := range steps {
		err := call.Validate(s.name(), s.params())
		var wording string
		if err == nil {
			wording, err = s.describe()
		}
		if err != nil {
			return core.Intent{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		intent.Details = append(intent.Details, fmt.Sprintf("%d. %s", i+1, wording))
	}
	return intent, nil
}

// progress is the Data of a plan or a macro.
type progress struct {
	Steps     int `json:"steps"`
	Succeeded int `json:"succeeded"`
}

func runSteps(ctx context.Context, call *core.Call, steps []step, then thenLook) (core.Result, error) {
	f := &flow.Flow{}
	for i, s := range steps {
		f.Steps = append(f.Steps, flow.Step{Command: flow.RunCapability, At: flow.Position{Line: i}, Text: s.name(), Params: s.params()})
	}
	ran, err := runner.Run(ctx, call, f, runner.Options{Describe: func(s *flow.Step) string { return call.Intent.Details[s.At.Line] }})
	var lines []string
	var images []core.Image
	for i, result := range ran.Results {
		if ran.Steps[i].Status == flow.Failed {
			lines = append(lines, fmt.Sprintf("%d. Stopped here. %s", i+1, result.Text))
			break
		}
		if len(result.Images) > 0 {
			images = result.Images
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, resultInWords(result)))
	}
	if err != nil {
		succeeded := len(ran.Steps) - 1
		return report(progress{len(steps), succeeded}, lines...), stoppedAt(succeeded, len(steps), err)
	}
	result := report(progress{len(steps), len(steps)}, lines...)
	result.Images = images
	return then.after(ctx, call, result), nil
}

func resultInWords(r core.Result) string {
	if r.Text != "" || r.Data == nil {
		return r.Text
	}
	data, _ := json.Marshal(r.Data) // the gate has stored it as JSON
	return string(data)
}

// stoppedAt says which steps ran. Only an unknown outcome passes to the plan as
// it is: "stale" would tell the agent that nothing ran.
func stoppedAt(i, steps int, cause error) error {
	ran := "no step had run before it"
	if i > 0 {
		ran = either(i == 1, "step 1 ran", fmt.Sprintf("steps 1 to %d ran", i))
	}
	if i+1 < steps {
		ran += ", and the rest did not run"
	}
	kind := either(errors.Is(cause, core.ErrUnknown), core.ErrUnknown, core.ErrFailed)
	return worded.Error(fmt.Sprintf("stopped at step %d of %d (%s): %v", i+1, steps, ran, cause), kind)
}
