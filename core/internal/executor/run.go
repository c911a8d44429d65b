package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/contain"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	defaultTimeout = 2 * time.Minute
	// drainTimeout is how long a step that is under way may take to notice that its run is over.
	drainTimeout = 30 * time.Second
)

var errOver = core.Errorf(core.Forbidden, "the request has ended, and with it the plugin's hold on the phone")

// run is one call into a plugin. Every way to the phone that the plugin holds
// goes through it, and none works once it is over.
type run struct {
	e        *Executor
	job      *job
	request  *request // nil for a read-only call, which is no request
	approval *approval
	ctx      context.Context
	end      context.CancelCauseFunc
	clock    clock

	stepping sync.Mutex // one changing step at a time, even if the plugin is concurrent
	steps    wait.Group
	// readPrivate says that, as a Prepare, it has read what a lock screen protects.
	readPrivate atomic.Bool

	mu sync.Mutex
	// seen is the last screen that it read with a tree, and view what its next input is aimed from.
	seen *observe.Screen
	view observe.View
	// committedOn is the screen of its first committing input.
	committedOn *observe.Screen
	// codes were masked on the last screen that it read, and learnt are values that it has shown to be secret.
	codes    []secrets.Code
	learnt   secrets.Values
	previous []core.Result
	// ran: something may have changed. committed: a committing step may have been sent.
	ran, committed bool
	// commits counts those that were tried, with the ones of its child requests.
	commits int
}

func newRun(ctx context.Context, j *job, r *request) *run {
	x := &run{e: j.e, job: j, request: r, approval: newApproval(j, r)}
	x.ctx, x.end = context.WithCancelCause(ctx)
	if j.Input != nil {
		x.saw(j.Input.On)
	}
	return x
}

// execute runs a request that is recorded as running, and records its outcome.
func (r *request) execute() {
	e, j := r.e, r.job.Load()
	if j.inline != nil {
		// The outcome is recorded even if the step is a plugin's code, and panics.
		err := fmt.Errorf("the step was cut off; %w", core.ErrUnknown)
		defer func() {
			changes := j.Risk != core.Read && len(r.current().Options) == 0
			r.settle(nil, changes && sent(err), conclude(j.hidden.ScrubError(err), false), nil)
		}()
		err = j.inline(j.Action)
		return
	}
	if err := e.Limits.Spend(e.Life, j.caller, j.entry.Name, j.entry.RateLimit); err != nil {
		r.settle(nil, false, ledger.EndingOf(err), nil)
		return
	}
	x := newRun(r.ctx, j, r)
	endSparing := func() {}
	if in := j.Input; in != nil && in.Kind == adb.Type {
		x.redact(r.ctx, secrets.Typing(in.Text, in.On.Tree))
	} else if j.Risk == core.Commit && j.needsScreen() && !j.entry.Generic {
		endSparing = e.Vault.Spare(j.device, j.params)
	}
	f := j.entry.Run
	if f == nil {
		f = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, call.Phone.Do(ctx, *call.Intent.Input)
		}
	}
	result, err := callPlugin(x, cmp.Or(j.intent.Timeout, j.entry.Timeout, defaultTimeout), f)
	endSparing()

	x.mu.Lock()
	ran, committed, commits := x.ran, x.committed, x.commits
	x.mu.Unlock()
	hidden := append(e.Vault.Values(), x.hidden()...)
	result, unfit := x.scrubResult(hidden, result)
	var uncounted error
	if result.Budget, uncounted = e.Limits.SpendTime(e.Life, j.caller, x.clock.used()); uncounted != nil {
		e.Log.Warn("count an agent's time", "agent", j.caller.Name, "error", uncounted)
	}
	if err == nil {
		err = unfit
		ran = ran || j.Risk == core.Commit // a plugin may have its effect away from the phone
	}
	ending := conclude(hidden.ScrubError(err), committed)
	if ending == nil {
		result.Undo = prepareUndo(j, result.Undo, hidden)
	} else {
		result.Undo = nil
	}
	r.settle(&result, ran, ending, x.screens(ending))
	if p := r.parent; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if j.Risk == core.Commit {
			commits = max(commits, 1)
		}
		p.previous, p.commits = append(p.previous, result), p.commits+commits
		p.ran, p.committed = p.ran || ran, p.committed || committed && err != nil
	}
}

// conclude returns how a run ends, or nil for success. Once a committing step
// has been sent, no error may pass for "nothing happened".
func conclude(err error, committed bool) *ledger.Ending {
	switch {
	case err == nil:
		return nil
	case isUnknown(err), committed && !errors.Is(err, core.ErrFailed):
		return ledger.Ends(core.Unknown, "%v", err)
	}
	return ledger.EndingOf(err)
}

// sent reports whether a change that returned err may have reached the phone.
func sent(err error) bool { return err == nil || isUnknown(err) || errors.Is(err, adb.ErrMismatch) }

func isUnknown(err error) bool {
	return errors.Is(err, adb.ErrCutOff) || errors.Is(err, core.ErrUnknown)
}

func (r *request) settle(result *core.Result, ran bool, ending *ledger.Ending, screens *core.Snapshot) {
	r.e.Ledger.Insist(r.e.Life, r.id, ledger.Update{Snapshot: screens, Apply: func(req *core.Request) error {
		req.State, req.Result, req.Ran = core.Succeeded, result, ran
		if ending != nil {
			ending.Apply(req)
			req.Ran = ran || ending.State == core.Unknown
		}
		return nil
	}})
}

// callPlugin returns even if the plugin does not.
func callPlugin[T any](x *run, limit time.Duration, f func(context.Context, *core.Call) (T, error)) (T, error) {
	name := x.job.entry.Name
	x.clock.start(limit, func() { x.end(fmt.Errorf("%s did not finish within %s", name, limit)) })
	drain := sync.OnceFunc(x.drain)
	defer drain()
	defer x.clock.stop()
	done := contain.Go(func() (T, error) { return f(x.ctx, x.call()) })

	var out contain.Outcome[T]
	select {
	case out = <-done:
	case <-x.ctx.Done():
		drain()
		select { // a plugin that heeds its context may yet know its outcome
		case out = <-done:
		case <-time.After(time.Second):
			out.Err = x.ctx.Err()
		}
	}
	if p, panicked := errors.AsType[*contain.Panic](out.Err); panicked {
		x.e.Log.Error("plugin panicked", "capability", name, "panic", x.hidden().Scrub(fmt.Sprint(p.Value)), "stack", p.Stack)
		out.Err = fmt.Errorf("%s crashed: %v", name, p.Value)
	} else if errors.Is(out.Err, contain.ErrExited) {
		out.Err = fmt.Errorf("%s stopped without a result", name)
	}
	if x.ctx.Err() != nil && out.Err != nil {
		out.Err = cutShort(out.Err, context.Cause(x.ctx))
	}
	return out.Value, out.Err
}

// cutShort puts the reason why a run was stopped in place of whatever error that caused.
func cutShort(err, cause error) error {
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("tapgate stopped, or the caller left")
	}
	if isUnknown(err) {
		return fmt.Errorf("%w; %w", cause, core.ErrUnknown)
	}
	return cause
}

func (x *run) call() *core.Call {
	j := x.job
	call := &core.Call{Gate: gateHandle{x}, Params: j.params, Intent: j.intent, Fleet: fleetHandle{x}}
	if j.device != "" {
		call.Phone = phoneHandle{x}
	}
	if x.request == nil {
		call.Request = core.Request{
			Capability: j.entry.Name, Device: j.device, Agent: j.caller.Name, Channel: j.caller.Channel, Connection: j.caller.Connection,
		}
		return call
	}
	call.Request = x.request.current()
	if p := x.request.parent; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		call.Previous = slices.Clip(p.previous)
	}
	return call
}

// enter admits one use of a handle, which ends with the run at the latest.
func (x *run) enter(ctx context.Context) (context.Context, func(), error) {
	if x.ctx.Err() != nil {
		return nil, nil, errOver
	}
	done, ok := x.steps.Add()
	if !ok {
		return nil, nil, errOver
	}
	ctx, cancel := wait.Until(ctx, x.ctx)
	return ctx, func() {
		cancel()
		done()
	}, nil
}

// drain takes the handles away, and waits for the steps that are under way.
func (x *run) drain() {
	x.end(errOver)
	idle := make(chan struct{})
	go func() {
		x.steps.Close()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(drainTimeout):
	}
}

func (x *run) lastSeen() (*observe.Screen, observe.View) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.seen, x.view
}

func (x *run) saw(s *observe.Screen) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.seen, x.view = s, s.View()
}
