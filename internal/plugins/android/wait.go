package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

const (
	longestWaitMS = 120_000 // as in the range of timeout_ms
	// spareTime lets the read that is under way when a wait ends finish.
	spareTime = time.Minute
)

func waitTools() []core.Capability {
	return []core.Capability{{
		Name:        "wait",
		Description: "Wait until an element appears or, with none named, the screen stops changing. Returns the screen.",
		Parameters:  schema.Of[waitParams](),
		Timeout:     millis(longestWaitMS) + spareTime,
		Includes:    []string{lookCapability, observeCapability},
		Tool:        tool(groupAutomate, core.Read),
		Similes:     words("wait for element, wait until loaded"),
		Keywords:    words("appear, disappear, spinner, settle"),
		Prepare:     core.WithParams(prepareWait),
		Run:         core.WithParams(runWait),
	}, {
		Name:        "wait_activity",
		Description: "Wait until an app, or one of its activities, is in front.",
		Parameters:  schema.Of[activityParams](),
		Timeout:     millis(longestWaitMS) + spareTime,
		Tool:        tool(groupAutomate, core.Read),
		Similes:     words("wait for app"),
		Keywords:    words("foreground, started"),
		Prepare:     core.WithParams(prepareWaitActivity),
		Run:         core.WithParams(waitActivity),
	}}
}

// sought is a control to look for.
type sought struct {
	named
	Selector string `json:"selector,omitempty"`
}

func (s sought) parse() (screen.Selector, error) {
	switch {
	case s.Selector == "":
		return s.selector(), nil
	case s.named != named{}:
		return screen.Selector{}, invalid("give a selector, or text and resource_id, but not both")
	}
	return parseSelector(s.Selector)
}

type waitLimit struct {
	TimeoutMS int `json:"timeout_ms,omitempty" default:"10000" range:"0 120000"`
}

// timeout takes 0 for the default, since some clients fill in every parameter.
func (w waitLimit) timeout() time.Duration { return millis(cmp.Or(w.TimeoutMS, 10_000)) }

type waitParams struct {
	sought
	Gone bool `json:"gone,omitempty" jsonschema:"until it disappears"`
	waitLimit
}

func (p waitParams) condition() (string, error) {
	s, err := p.parse()
	switch {
	case err != nil:
		return "", err
	case s.IsZero() && p.Gone:
		return "", invalid("say what should be gone: text, resource_id or selector")
	case s.IsZero():
		return "the screen is at rest", nil
	}
	return s.String() + either(p.Gone, " is gone", " is on the screen"), nil
}

func prepareWait(_ context.Context, _ *core.Call, p waitParams) (core.Intent, error) {
	condition, err := p.condition()
	return core.Intent{Summary: "Wait until " + condition}, err
}

func runWait(ctx context.Context, call *core.Call, p waitParams) (core.Result, error) {
	s, _ := p.parse() // prepareWait has checked both
	condition, _ := p.condition()
	var last *adb.Observation
	holds, err := runner.Poll(ctx, p.timeout(), func() (bool, error) {
		earlier := last
		var err error
		if last, err = call.Phone.Look(ctx, adb.ObserveOptions{Tree: true}); err != nil || last.Tree == nil {
			return false, err
		}
		if s.IsZero() {
			return earlier != nil && earlier.Tree != nil && runner.Unmoved(earlier, last), nil
		}
		return len(last.Tree.FindAll(s)) > 0 != p.Gone, nil
	})
	if err != nil {
		return core.Result{}, err
	}
	if holds {
		return showAfter(ctx, call, last, "Now "+condition+".")
	}
	late := fmt.Errorf("%v passed without seeing that %s", p.timeout(), condition)
	if last.Tree == nil {
		return core.Result{}, fmt.Errorf("%w: %w", late, last.TreeErr)
	}
	result, err := show(ctx, call, last, view{})
	return result, errors.Join(late, err)
}

// showAfter gives the agent a screen under a line of news.
func showAfter(ctx context.Context, call *core.Call, o *adb.Observation, news string) (core.Result, error) {
	result, err := show(ctx, call, o, view{})
	result.Text = news + "\n" + result.Text
	return result, err
}

type activityParams struct {
	Package  string `json:"package"`
	Activity string `json:"activity,omitempty"`
	waitLimit
}

// class also takes an activity as a look names it: PACKAGE/.Class.
func (p activityParams) class() string { return strings.TrimPrefix(p.Activity, p.Package+"/") }

func (p activityParams) String() string { return strings.TrimSuffix(p.Package+"/"+p.class(), "/") }

func prepareWaitActivity(_ context.Context, _ *core.Call, p activityParams) (core.Intent, error) {
	return core.Intent{Summary: fmt.Sprintf("Wait until %s is in front", p), App: p.Package}, checkPackage(p.Package)
}

func waitActivity(ctx context.Context, call *core.Call, p activityParams) (core.Result, error) {
	var state adb.State
	front, err := runner.Poll(ctx, p.timeout(), func() (_ bool, err error) {
		state, err = call.Phone.Device().State(ctx)
		return state.App == p.Package && strings.Contains(state.Activity, p.class()), err
	})
	if err != nil {
		return core.Result{}, err
	}
	state = hiddenFrom(call).state(state)
	result := report(state, describeState(state))
	if !front {
		return result, fmt.Errorf("%v passed, and %s is not in front; %s is", p.timeout(), p, cmp.Or(state.App, "an unknown app"))
	}
	return result, nil
}
