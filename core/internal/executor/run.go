package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/limits"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/snapshots"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const defaultTimeout = 2 * time.Minute

// run is one call into a plugin. Every way to the phone that the plugin holds
// goes through it, and none works once it is over.
type run struct {
	e        *Executor
	job      *job
	request  *request // nil for a read-only call, which is no request
	approval *approval
	ctx      context.Context
	end      context.CancelCauseFunc
	clock    limits.Clock

	stepping sync.Mutex // one changing step at a time, even if the plugin is concurrent
	steps    wait.Group
	// readPrivate says that, as a Prepare, it has read what a lock screen protects.
	readPrivate atomic.Bool

	mu sync.Mutex
	// seen is the last screen that it read with a tree, and view what its next input is aimed from.
	seen *observe.Screen
	view observe.View
	// codes were masked on the last screen that it read, and learnt are values that it has shown to be secret.
	codes    []secrets.Code
	learnt   secrets.Values
	previous []core.Result
	effects  effects
}

// effects are what a run may have done. In doubt, it did.
type effects struct {
	ran         bool            // something may have changed
	committed   bool            // a committing step may have been sent
	commits     int             // those that were tried, with the ones of its child requests
	committedOn *observe.Screen // the screen of its first committing input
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
		r.executeInline(j)
		return
	}
	if err := e.Limits.Spend(e.Running, j.caller, j.entry.Name, j.entry.RateLimit); err != nil {
		r.settle(nil, false, ledger.EndingOf(err), nil)
		return
	}
	x := newRun(r.ctx, j, r)
	result, err := x.perform()
	done, hidden := x.effectsSoFar(), append(e.Vault.Values(), x.hidden()...)
	result, unfit := x.scrubResult(hidden, result)
	if err == nil {
		err = unfit
		done.ran = done.ran || j.Risk == core.Commit // a plugin may have its effect away from the phone
	}
	var uncounted error
	if result.Budget, uncounted = e.Limits.SpendTime(e.Running, j.caller, x.clock.Used()); uncounted != nil {
		e.Log.Warn("count an agent's time", "agent", j.caller.Name, "error", uncounted)
	}
	ending := conclude(hidden.ScrubError(err), done.committed)
	if ending == nil {
		result.Undo = prepareUndo(j, result.Undo, hidden)
	} else {
		result.Undo = nil
	}
	r.settle(&result, done.ran, ending, x.screens(ending))
	if r.parent != nil {
		r.parent.addStep(j.Risk, result, done, err)
	}
}

// executeInline records the outcome even if the step is a plugin's code, and panics.
func (r *request) executeInline(j *job) {
	err := fmt.Errorf("the step was cut off; %w", core.ErrUnknown)
	defer func() {
		changes := j.Risk != core.Read && len(r.current().Options) == 0
		r.settle(nil, changes && sent(err), conclude(j.hidden.ScrubError(err), false), nil)
	}()
	err = j.inline(j.Action)
}

// perform calls the capability's Run or, if it has none, sends its input.
func (x *run) perform() (core.Result, error) {
	j := x.job
	if in := j.Input; in != nil && in.Kind == adb.Type {
		x.redact(x.request.ctx, secrets.Typing(in.Text, in.On.Tree))
	} else if j.Risk == core.Commit && j.needsScreen() && !j.entry.Generic {
		defer x.e.Vault.Spare(j.device, j.params)()
	}
	f := j.entry.Run
	if f == nil {
		f = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, call.Phone.Do(ctx, *call.Intent.Input)
		}
	}
	return callPlugin(x, cmp.Or(j.intent.Timeout, j.entry.Timeout, defaultTimeout), f)
}

// addStep takes on the outcome of a child request. Only a failed child's commit can make the parent's outcome unknown.
func (x *run) addStep(risk core.Risk, result core.Result, step effects, err error) {
	if risk == core.Commit {
		step.commits = max(step.commits, 1)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.previous = append(x.previous, result)
	x.effects.commits += step.commits
	x.effects.ran = x.effects.ran || step.ran
	x.effects.committed = x.effects.committed || step.committed && err != nil
}

// screens is the snapshot to save with a run's outcome, or nil.
func (x *run) screens(ending *ledger.Ending) *core.Snapshot {
	done := x.effectsSoFar()
	run := snapshots.Run{State: core.Succeeded, UsesScreen: x.job.needsScreen(), Ran: done.ran, Committed: done.committed, CommittedOn: done.committedOn}
	run.LastSeen, _ = x.lastSeen()
	if ending != nil {
		run.State = ending.State
	}
	return x.job.keeper(x.request.id, x.hidden()).AfterRun(x.e.Accepting, run)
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
	r.e.Ledger.Insist(r.e.Running, r.id, ledger.Update{Snapshot: screens, Apply: func(req *core.Request) error {
		req.State, req.Result, req.Ran = core.Succeeded, result, ran
		if ending != nil {
			ending.Apply(req)
			req.Ran = ran || ending.State == core.Unknown
		}
		return nil
	}})
}

func (x *run) effectsSoFar() effects {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.effects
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
