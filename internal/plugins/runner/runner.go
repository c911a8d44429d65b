// Package runner carries out steps: those of plans, macros, flows and flow plugins.
//
// It reaches the phone only through a [core.Call], so the gate judges every
// input. It waits for what has not appeared yet, and never sends an input twice
// of its own accord.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
)

// Options say how to run. All are optional.
type Options struct {
	// Send carries out an input that was aimed on a look, which is nil if it needed none.
	// By default it is Phone.Do: a step of the running capability itself.
	Send func(ctx context.Context, on *adb.Observation, in core.Input) error
	// Describe words a step as it begins. By default the step words itself.
	Describe func(*flow.Step) string
	// Begin hears of each step before it runs.
	Begin func(*flow.Step)
	// Patience is how long an element may take to appear. By default it is as in Maestro.
	Patience time.Duration
	// KeepScreen adds the screen to the report of a failure.
	KeepScreen bool
	// Carried is how many bytes of pictures and trees the result already holds.
	Carried int
}

// Report is what a run came to, as far as it got.
type Report struct {
	flow.Report
	// Results are those of the runCapability steps.
	Results []core.Result
	// Images are the pictures that Report.Pictures names.
	Images []core.Image
}

// Run carries out a flow, and stops at the first step that fails. The error is
// that step's, and the report says which it was.
func Run(ctx context.Context, call *core.Call, f *flow.Flow, opts Options) (Report, error) {
	if len(f.Missing) > 0 {
		return Report{}, core.Errorf(core.Invalid, "the variable %s has no value", f.Missing[0])
	}
	began := time.Now()
	r := &run{Options: opts, call: call, lastInput: began}
	err := r.block(ctx, f.Steps, f.Finally)
	if failed, ok := errors.AsType[*failure](err); ok {
		r.Failure, err = &failed.Failure, failed.cause
		r.Failure.Error, r.Failure.Missed = err.Error(), missed(err)
		if failed.jpeg != nil {
			r.Pictures, r.Images = append(r.Pictures, flow.FailurePicture), append(r.Images, core.Image{MIME: "image/jpeg", Data: failed.jpeg})
		}
	}
	r.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return r.Report, err
}

type run struct {
	Options
	Report
	call      *core.Call
	depth     int
	lastInput time.Time
	copied    *string
	// seen is the screen that the step under way last read.
	seen *adb.Observation
}

// failure is the error of a step, on its way out of the groups around it.
type failure struct {
	flow.Failure
	cause error
	jpeg  []byte
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

// miss says that the screen was not as the flow expects. Only that is excused
// by optional or tried again by retry: never a denial or an unknown outcome.
type miss struct {
	message string
	sought  *flow.Selector
}

func (m *miss) Error() string { return m.message }

func missed(err error) bool {
	_, is := errors.AsType[*miss](err)
	return is
}

// block runs steps and then, unless something worse than a miss stopped them, the last ones.
func (r *run) block(ctx context.Context, steps, finally []flow.Step) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = r.step(ctx, &steps[i])
	}
	if len(finally) == 0 || err != nil && !missed(err) {
		return err
	}
	late := r.block(ctx, finally, nil)
	if late != nil && !missed(late) {
		return late
	}
	return cmp.Or(err, late)
}

var errSkipped = errors.New("skipped")

func (r *run) step(ctx context.Context, s *flow.Step) error {
	if r.Begin != nil {
		r.Begin(s)
	}
	i, words := len(r.Steps), s.String()
	number := fmt.Sprintf("%d. ", i+1) // which also tells a step from an equal one before it
	if r.Describe != nil {
		words, number = r.Describe(s), ""
	}
	r.call.Progress(number + strings.Repeat("› ", r.depth) + words)
	r.Steps, r.seen = append(r.Steps, flow.Outcome{Position: s.At, Step: words, Depth: r.depth, Status: flow.Passed}), nil
	err := context.Cause(ctx)
	if i >= flow.MaxRun {
		err = core.Errorf(core.Limited, "the flow has run %d steps, which is the limit", flow.MaxRun)
	}
	if err == nil {
		r.depth++
		err = r.do(ctx, s)
		r.depth--
	}
	switch _, inner := errors.AsType[*failure](err); {
	case err == nil:
		return nil
	case errors.Is(err, errSkipped), s.Optional && missed(err):
		r.Steps[i].Status = flow.Skipped
		return nil
	case !inner:
		err = r.failure(ctx, r.Steps[i], err)
	}
	r.Steps[i].Status = flow.Failed
	return err
}

func (r *run) do(ctx context.Context, s *flow.Step) error {
	switch s.Command {
	case flow.RunFlow:
		if holds, err := r.holds(ctx, s.When); err != nil || !holds {
			return cmp.Or(err, errSkipped)
		}
		return r.block(ctx, s.Steps, s.Finally)
	case flow.Repeat:
		return r.repeat(ctx, s)
	case flow.Retry:
		return r.retry(ctx, s)
	case flow.RunCapability:
		return r.capability(ctx, s)
	case flow.LaunchApp, flow.StopApp, flow.KillApp, flow.ClearState:
		return r.app(ctx, s)
	case flow.OpenLink:
		return r.send(ctx, core.Start(adb.Intent{Action: "android.intent.action.VIEW", Data: s.Text, Package: s.App}))
	case flow.TapOn, flow.LongPressOn, flow.DoubleTapOn:
		return r.tap(ctx, s)
	case flow.InputText:
		return r.typeText(ctx, s.Text)
	case flow.PasteText:
		return r.paste(ctx)
	case flow.EraseText:
		return r.erase(ctx, s.Count)
	case flow.PressKey:
		return r.send(ctx, core.Key(s.Text))
	case flow.Back:
		return r.send(ctx, core.Key("back"))
	case flow.HideKeyboard:
		return r.hideKeyboard(ctx)
	case flow.Scroll:
		return r.send(ctx, core.Scroll(string(flow.Down)))
	case flow.ScrollUntilVisible:
		return r.scrollUntil(ctx, s)
	case flow.Swipe:
		return r.swipe(ctx, s)
	case flow.AssertVisible, flow.AssertNotVisible, flow.ExtendedWaitUntil:
		return r.expect(ctx, s.When, cmp.Or(s.Timeout, r.patience(s.Optional)))
	case flow.WaitForAnimationToEnd:
		return r.rest(ctx, s.Timeout)
	case flow.TakeScreenshot:
		return r.screenshot(ctx, s)
	case flow.CopyTextFrom:
		return r.copyText(ctx, s)
	}
	return fmt.Errorf("%s is not a command", s.Command)
}

func (r *run) repeat(ctx context.Context, s *flow.Step) error {
	for round := 0; round != s.Count; round++ {
		if holds, err := r.holds(ctx, s.When); err != nil || !holds {
			return err
		}
		if round == flow.MaxRepeats {
			return core.Errorf(core.Limited, "after %d rounds, which is the limit, %s", round, s.When)
		}
		if err := r.block(ctx, s.Steps, nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) retry(ctx context.Context, s *flow.Step) error {
	for attempt, before := 0, r.call.Commits(); ; attempt++ {
		err := r.block(ctx, s.Steps, s.Finally)
		if !missed(err) || attempt == s.Count {
			return err
		}
		if failed, ok := errors.AsType[*failure](err); ok && r.call.Commits() != before {
			failed.cause = fmt.Errorf("%w; it is not tried again, because that would repeat a committing step", failed.cause)
			return err
		}
	}
}

// targetPatience is how long android.tap, as a capability, waits for its target.
const targetPatience = 5 * time.Second

// capability proposes a tap again while its target has not appeared. Such a
// proposal is refused before it is queued, so nothing is sent twice.
func (r *run) capability(ctx context.Context, s *flow.Step) (err error) {
	var result core.Result
	found, stopped := Poll(ctx, targetPatience, func() (bool, error) {
		result, err = r.call.Step(ctx, s.Text, s.Params)
		return s.Text != "android.tap" || !errors.Is(err, core.NotFound), nil
	})
	r.Results, r.lastInput = append(r.Results, result), time.Now()
	if !found && stopped == nil {
		return &miss{message: err.Error()}
	}
	return cmp.Or(stopped, err)
}

func (r *run) send(ctx context.Context, in core.Input) error {
	defer func() { r.lastInput = time.Now() }()
	if r.Send != nil {
		return r.Send(ctx, r.seen, in)
	}
	return r.call.Phone.Do(ctx, in)
}
