package android

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/worded"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

const (
	maxFlows = 200
	// flowTimeout is a last resort: each of a flow's waits and repeats has its own bound.
	flowTimeout = 6 * time.Hour
)

func flowCapability() core.Capability {
	return core.Capability{
		Name:        "flow",
		Description: "Run flows in Maestro's YAML on one approval, each up to its first failure. A step that sends or deletes still asks.",
		Parameters:  schema.Of[flow.Batch](),
		Similes:     words("test, maestro, scenario"),
		Keywords:    words("yaml, assert, end to end"),
		Prepare:     core.WithParams(prepareBatch),
		Run:         core.WithParams(runBatch),
	}
}

func loadBatch(call *core.Call, batch flow.Batch) (flows []*flow.Flow, err error) {
	if len(batch.Flows) == 0 || len(batch.Flows) > maxFlows {
		return nil, invalid("there are %d flows; give from 1 to %d", len(batch.Flows), maxFlows)
	}
	steps := 0
	for _, source := range batch.Flows {
		f, err := source.Load(call.Request.Device)
		if err != nil {
			return nil, asInvalid(err)
		}
		steps += len(roughSteps(f))
		if steps > flow.MaxRun {
			return nil, invalid("the flows have more than %d steps; run fewer at once", flow.MaxRun)
		}
		if err := checkVariables(f, "add %s to its env"); err != nil {
			return nil, err
		}
		flows = append(flows, f)
	}
	return flows, nil
}

func checkVariables(f *flow.Flow, remedy string) error {
	if len(f.Missing) == 0 {
		return nil
	}
	return invalid("%s has no value for %s; "+remedy, printable.Quote(f.Name), strings.Join(f.Missing, ", "), f.Missing[0])
}

func prepareBatch(ctx context.Context, call *core.Call, batch flow.Batch) (core.Intent, error) {
	flows, err := loadBatch(call, batch)
	if err != nil {
		return core.Intent{}, err
	}
	intent, err := intendFlows(call, either(len(flows) == 1, "Run the flow "+printable.Quote(flows[0].Name), "Run "+count(len(flows), "flow")), flows...)
	for i, f := range flows {
		maskVariables(call, batch.Flows[i].Env, f)
		intent.Flows = append(intent.Flows, f.Source.Hash()) // of what was loaded, never of the caller's word
		err = cmp.Or(err, checkTyping(ctx, call, roughSteps(f)))
	}
	return intent, err
}

func runBatch(ctx context.Context, call *core.Call, batch flow.Batch) (core.Result, error) {
	flows, err := loadBatch(call, batch)
	if err != nil {
		return core.Result{}, err
	}
	return runFlows(ctx, call, runner.Options{Patience: millis(batch.PatienceMS), KeepScreen: true}, flows...)
}

// intendFlows checks every step before any is queued, and words it for the operator.
func intendFlows(call *core.Call, title string, flows ...*flow.Flow) (core.Intent, error) {
	intent, steps := core.Intent{App: flows[0].App, Roams: true, Timeout: flowTimeout}, 0
	for _, f := range flows {
		if err := mayAlso(call, lookCapability, f.App, core.Read); err != nil {
			return core.Intent{}, err
		}
		maskVariables(call, f.Source.Env, f)
		if len(flows) > 1 {
			intent.Details = append(intent.Details, "The flow "+printable.Quote(f.Name)+":")
		}
		for _, s := range f.All() {
			if err := checkFlowStep(call, f, s); err != nil {
				return core.Intent{}, fmt.Errorf("%s: %w", s.At, err)
			}
			steps++
		}
		intent.Details = append(intent.Details, f.Outline(describeFlowStep)...)
	}
	intent.Summary = fmt.Sprintf("%s of %s", title, count(steps, "step"))
	return intent, nil
}

// describeFlowStep words a runCapability as it would read in a plan.
func describeFlowStep(s *flow.Step) string {
	if s.Command == flow.RunCapability {
		if words, err := (step{s.Text, s.Params}).describe(); err == nil {
			return s.Worded(words)
		}
	}
	return s.String()
}

// checkFlowStep also holds a step to the rules on the tool whose work the runner does itself.
func checkFlowStep(call *core.Call, f *flow.Flow, s *flow.Step) error {
	switch s.Command {
	case flow.InputText:
		return maskTyped(call, f.Source, s.Text)
	case flow.RunCapability:
		maskPassed(call, f.Source, s)
		own := step{s.Text, s.Params}
		if err := call.Validate(s.Text, s.Params); err != nil || len(f.Missing) > 0 {
			return err
		}
		_, err := own.describe()
		return err
	case flow.LaunchApp, flow.StopApp, flow.KillApp, flow.ClearState:
		maskPassed(call, f.Source, s)
		if s.Resume && !s.Clear && len(s.Permissions)+len(s.Extras) == 0 {
			return nil
		}
		return mayAlso(call, appCapability, s.App, core.Act)
	case flow.TakeScreenshot:
		return mayAlso(call, screenshotCapability, f.App, core.Read)
	}
	return nil
}

func stepOf(name string, params any) step {
	data, _ := json.Marshal(params) // plain data always encodes
	return step{Capability: name, Params: data}
}

// roughSteps are a flow's steps as far as [refusePasswords] and [checkTyping] read them.
func roughSteps(f *flow.Flow) (steps []step) {
	for _, s := range f.All() {
		next := step{Capability: "key"}
		switch s.Command {
		case flow.TapOn:
			next = stepOf("tap", tapParams{Selector: s.Target.String()})
		case flow.InputText:
			next = stepOf("type", typeParams{Text: s.Text})
		case flow.RunCapability:
			next = step{s.Text, s.Params}
		case flow.EraseText, flow.AssertVisible, flow.AssertNotVisible, flow.ExtendedWaitUntil, flow.WaitForAnimationToEnd:
			next.Capability = "wait"
		}
		steps = append(steps, next)
	}
	return steps
}

// runFlows goes on to the next flow after a failure, unless its outcome is unknown.
func runFlows(ctx context.Context, call *core.Call, opts runner.Options, flows ...*flow.Flow) (core.Result, error) {
	opts.Send = func(ctx context.Context, on *adb.Observation, in core.Input) error {
		return sendAsTool(ctx, call, on, in)
	}
	reading := *call
	reading.Phone = asTools{call.Phone, call}
	var reports flow.Reports
	var lines, failures []string
	var images []core.Image
	kind := core.ErrFailed
	for _, f := range flows {
		call.Progress("Flow " + printable.Quote(f.Name))
		ran, err := runner.Run(ctx, &reading, f, opts)
		reports.Flows, images = append(reports.Flows, ran.Report), append(images, ran.Images...)
		for _, image := range ran.Images {
			opts.Carried += len(image.Data)
		}
		line := fmt.Sprintf("%s passed, in %s.", printable.Quote(f.Name), count(len(ran.Steps), "step"))
		if at := ran.Failure; at != nil {
			line = fmt.Sprintf("%s stopped at %s (%s), and the rest of it did not run: %v", printable.Quote(f.Name), at.Position, at.Step, err)
			failures = append(failures, line)
			opts.Carried += len(at.Tree.XML())
		}
		lines = append(lines, line)
		for _, name := range slices.Sorted(maps.Keys(ran.Read)) {
			lines = append(lines, fmt.Sprintf("It read %s as %s.", printable.Quote(ran.Read[name]), name))
		}
		if errors.Is(err, core.ErrUnknown) || errors.Is(err, adb.ErrCutOff) {
			kind = core.ErrUnknown
		}
		if errors.Is(kind, core.ErrUnknown) || err != nil && ctx.Err() != nil {
			break
		}
	}
	result := report(reports, lines...)
	result.Images = images
	if len(failures) > 0 {
		return result, worded.Error(strings.Join(failures, "; "), kind)
	}
	return result, nil
}

// sendAsTool makes an input the request of the tool that an agent would call, so that the rules on that tool hold.
func sendAsTool(ctx context.Context, call *core.Call, on *adb.Observation, in core.Input) error {
	var s step
	switch {
	case in.Kind == adb.Tap, in.Kind == adb.LongPress:
		p := tapParams{Point: in.On.Locator, LongPressMS: int(in.Duration.Milliseconds()), Double: in.Double}
		if in.On.Node != nil {
			p.Selector = pinned(on.Tree, in.On.Node).String()
		} else if p.Point == "" {
			p.X, p.Y = new(float64(in.At.X)), new(float64(in.At.Y))
		}
		s = stepOf("tap", p)
	case in.On.Scroll != "":
		s = stepOf("scroll", scrollParams{Direction: in.On.Scroll})
	case in.Kind == adb.Swipe:
		s = stepOf("swipe", swipeParams{X1: float64(in.At.X), Y1: float64(in.At.Y), X2: float64(in.To.X), Y2: float64(in.To.Y), DurationMS: int(in.Duration.Milliseconds())})
	case in.Kind == adb.Type:
		s = stepOf("type", typeParams{Text: in.Text, ClearFirst: in.Clear})
	case in.Kind == adb.Key:
		s = stepOf("key", keyParams{Key: in.Key})
	case in.Kind == adb.Launch:
		s = stepOf("app", appParams{Action: "launch", Package: in.App})
	case in.Intent.Data != "":
		s = stepOf("open_link", linkParams{URL: in.Intent.Data, Package: in.Intent.Package})
	default: // no tool launches with arguments
		return call.Phone.Do(ctx, in)
	}
	_, err := call.Step(ctx, s.name(), s.Params)
	return err
}

// pinned names a node by its words too, so that whatever takes its place is not tapped instead.
func pinned(tree *screen.Tree, n *screen.Node) screen.Selector {
	if exact := flow.TextOf(n); exact != "" && !n.Editable() {
		s := screen.Selector{TextExact: exact, ResourceID: n.ResourceID}
		if found := tree.FindAll(s); slices.Contains(found, n) {
			if len(found) > 1 {
				s.Nth = slices.Index(found, n) + 1
			}
			return s
		}
	}
	return tree.SelectorFor(n)
}
