package flows

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

// RequireApp fails if the action's app is not on the phone.
func (a *Action) RequireApp(ctx context.Context, call *core.Call) error {
	installed, err := call.Phone.Device().Installed(ctx, a.outline.App)
	if err == nil && !installed {
		return core.Errorf(core.Unavailable, "%s is not installed on this phone; ask the person to install it", a.outline.App)
	}
	return err
}

// load fills in the flow's variables. A parameter that was left out is empty.
func (a *Action) load(call *core.Call) (*flow.Flow, error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(call.Params, &given); err != nil {
		return nil, err
	}
	source := a.outline.Source
	source.Env = map[string]string{}
	schema, _ := a.Schema()
	for name, parameter := range a.parameters {
		text := manifest.Plain(given[name])
		if number, err := strconv.ParseFloat(text, 64); err == nil && parameter.Type != "string" && strings.ContainsAny(text, "eE") {
			text = strconv.FormatFloat(number, 'f', -1, 64) // no app reads 1e3
		}
		source.Env[name] = text
		if strings.TrimSpace(text) == "" && slices.Contains(schema.Required, name) {
			return nil, core.Errorf(core.Invalid, "%s is blank; give it some text", name)
		}
	}
	f, err := source.Load(call.Request.Device)
	if err == nil {
		err = a.checkSteps(f)
	}
	if err != nil {
		return nil, core.Errorf(core.Invalid, "%v", err)
	}
	return f, nil
}

// Prepare adds the flow's steps to what the operator reads, and ties the approval to its files.
func (a *Action) Prepare(ctx context.Context, call *core.Call, intent core.Intent) (core.Intent, error) {
	f, err := a.load(call)
	if err != nil {
		return core.Intent{}, err
	}
	intent.App, intent.Binding = f.App, a.binding()
	intent.Details = append(intent.Details, f.Outline(a.describe)...)
	if len(a.Unchecked) > 0 {
		intent.Details = append(intent.Details, "Not checked on the screen of the committing step: "+strings.Join(a.Unchecked, ", "))
	}
	return intent, a.RequireApp(ctx, call)
}

// binding covers all that decides what a run does, other than its parameters.
func (a *Action) binding() string {
	declared, _ := json.Marshal([]any{a.Tool, a.manifest.Locators}) // plain data always encodes
	source := a.outline.Source
	source.Env = map[string]string{"manifest": string(declared)}
	return source.Hash()
}

// describe leaves a secret out itself, since the gate would not know it once it is quoted.
func (a *Action) describe(s *flow.Step) string {
	words := s.String()
	if i := slices.IndexFunc(s.Uses, func(name string) bool { return slices.Contains(a.Secret, name) }); i >= 0 && len(s.Steps) == 0 {
		words = fmt.Sprintf("%s, with the secret %s", s.Command, s.Uses[i])
	}
	if a.commits(s) {
		words += ", which commits"
	}
	return words
}

// Run carries out the flow. patience is how long an element may take to appear.
func (a *Action) Run(ctx context.Context, call *core.Call, patience time.Duration) (core.Result, error) {
	f, err := a.load(call)
	if err != nil {
		return core.Result{}, err
	}
	g := &guard{Action: a, phone: call.Phone, values: f.Source.Env, patience: patience}
	var report runner.Report
	run := func(approval context.Context) (err error) {
		g.approval = approval
		report, err = runner.Run(ctx, call, f, runner.Options{Begin: g.begin, Send: g.send, Describe: a.describe, Patience: patience})
		return err
	}
	if *a.RequiresApproval {
		// The approval is taken before the first step and kept aside, so that no step on the way can spend it.
		err = call.Phone.Commit(ctx, call.Request.Summary, run)
	} else {
		err = run(nil)
	}
	if at := report.Failure; at != nil {
		return core.Result{}, fmt.Errorf("%s stopped at %s (%s): %w", a.Name, at.Position, at.Step, err)
	} else if err != nil {
		return core.Result{}, err
	}
	lines := []string{"Done: " + call.Request.Summary}
	if g.approval != nil && a.marksCommit(f) {
		lines[0] = "The flow ended without coming to its committing step."
	}
	result := core.Result{LogEntry: lines[0], Images: report.Images}
	for _, name := range slices.Sorted(maps.Keys(report.Read)) {
		lines, result.Data = append(lines, name+": "+printable.Quote(report.Read[name])), report.Read
	}
	result.Text = strings.Join(lines, "\n")
	return result, nil
}
