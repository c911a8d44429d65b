package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/otp"
)

const (
	defaultTimeout = 2 * time.Minute
	maxResultBytes = 16 << 20
	// drainTimeout is how long a step that is under way may take to notice that its run is over.
	drainTimeout = 30 * time.Second
)

// run is one call into a plugin. Every way to the phone that the plugin holds
// goes through it, and none works once it is over.
type run struct {
	r      *Runtime
	job    *job
	ticket *ticket // nil for a read-only call, which is no request
	// preparing marks the read-only call whose request may yet ask a person.
	preparing bool
	ctx       context.Context
	end       context.CancelCauseFunc
	clock     clock

	stepping sync.Mutex // one changing step at a time, even if the plugin is concurrent
	steps    sync.WaitGroup

	readPrivate atomic.Bool
	codes       atomic.Pointer[[]secrets.Code] // those masked on the screen that it last read

	mu       sync.Mutex
	over     bool
	seen     *sight
	view     view
	learnt   secrets.Values
	previous []core.Result
	// commitLeft is the one committing step that its approval covers.
	commitLeft bool
	// readable holds the apps that a person has let it read.
	readable map[string]bool
	// ran: something may have changed. committed: a committing step may have been sent.
	ran, committed bool
}

func (r *Runtime) newRun(ctx context.Context, j *job, t *ticket) *run {
	x := &run{r: r, job: j, ticket: t, commitLeft: t != nil && j.risk == core.Commit, readable: map[string]bool{}}
	x.ctx, x.end = context.WithCancelCause(ctx)
	if j.shot != nil {
		x.seen, x.view = j.shot.on, viewOf(j.shot.on)
	}
	return x
}

func (x *run) call() *core.Call {
	j := x.job
	call := &core.Call{Gate: gateHandle{x}, Params: j.params, Intent: j.intent, Fleet: fleetHandle{x}}
	if x.ticket == nil {
		call.Request = core.Request{
			Capability: j.entry.Name, Device: j.device, Agent: j.caller.Name, Channel: j.caller.Channel, Connection: j.caller.Connection,
		}
	} else {
		call.Request = x.ticket.request()
		if parent := x.ticket.parent; parent != nil {
			call.Previous = parent.results()
		}
	}
	if j.device != "" {
		call.Phone = phoneHandle{x}
	}
	return call
}

var errOver = core.Errorf(core.Forbidden, "the request has ended, and with it the plugin's hold on the phone")

// contain calls into a plugin, and returns even if the plugin does not.
func contain[T any](x *run, limit time.Duration, f func(context.Context, *core.Call) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	name := x.job.entry.Name
	done := make(chan outcome, 1)
	x.clock.start(limit, func() { x.end(fmt.Errorf("%s did not finish within %s", name, limit)) })
	defer x.finish()
	go func() {
		out := outcome{err: fmt.Errorf("%s stopped without a result", name)}
		defer func() {
			if p := recover(); p != nil {
				x.r.log.Error("plugin panicked", "capability", name, "panic", x.job.hidden.Scrub(fmt.Sprint(p)), "stack", string(debug.Stack()))
				out.err = fmt.Errorf("%s crashed: %v", name, p)
			}
			done <- out
		}()
		out.value, out.err = f(x.ctx, x.call())
	}()

	var out outcome
	select {
	case out = <-done:
	case <-x.ctx.Done():
		x.drain()
		select { // a plugin that heeds its context may yet know its outcome
		case out = <-done:
		case <-time.After(time.Second):
			out.err = x.ctx.Err()
		}
	}
	if x.ctx.Err() != nil && out.err != nil {
		out.err = cutShort(out.err, context.Cause(x.ctx))
	}
	return out.value, out.err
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

// enter admits one use of a handle, which ends with the run at the latest.
func (x *run) enter(ctx context.Context) (context.Context, func(), error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.over || x.ctx.Err() != nil {
		return nil, nil, errOver
	}
	x.steps.Add(1)
	ctx, cancel := until(ctx, x.ctx)
	return ctx, func() {
		cancel()
		x.steps.Done()
	}, nil
}

// drain takes the handles away, and waits for the steps that are under way.
func (x *run) drain() {
	x.mu.Lock()
	already := x.over
	x.over = true
	x.mu.Unlock()
	if already {
		return
	}
	x.end(errOver)
	idle := make(chan struct{})
	go func() {
		x.steps.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(drainTimeout):
	}
}

func (x *run) finish() {
	x.clock.stop()
	x.drain()
}

func (x *run) lastSight() *sight {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.seen
}

func (x *run) saw(s *sight) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.seen, x.view = s, viewOf(s)
}

func (x *run) results() []core.Result {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.previous[:len(x.previous):len(x.previous)]
}

// execute runs a request that is recorded as running, and records its outcome.
func (r *Runtime) execute(t *ticket) {
	j := t.work()
	if err := r.spend(r.life, j); err != nil {
		r.settle(t, nil, false, endingOf(err))
		return
	}
	x := r.newRun(t.ctx, j, t)
	if s := j.shot; s != nil && s.input.Kind == adb.Type {
		x.redact(t.ctx, secrets.Typing(s.input.Text, s.on.Tree))
	} else if j.risk == core.Commit && j.needsScreen() && !j.entry.Generic {
		defer r.vault.Spare(j.device, j.params)()
	}
	f := j.entry.Run
	if f == nil {
		f = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, call.Phone.Do(ctx, *call.Intent.Input)
		}
	}
	result, err := contain(x, cmp.Or(j.intent.Timeout, j.entry.Timeout, defaultTimeout), f)

	x.mu.Lock()
	ran, committed := x.ran, x.committed
	hide := append(r.vault.Values(), append(x.learnt, j.hidden...)...)
	x.mu.Unlock()
	result, encodeErr := x.scrubResult(hide, result)
	result.Budget = r.spendTime(r.life, j, x.clock.used())
	if err == nil {
		err = encodeErr
		ran = ran || j.risk == core.Commit // a plugin may have its effect away from the phone
	}
	r.settle(t, &result, ran, conclude(hide.ScrubError(err), committed))
	if t.parent != nil {
		t.parent.stepped(result, ran, committed && err != nil)
	}
}

// conclude returns how a run ends, or nil for success. Once a committing step
// has been sent, no error may pass for "nothing happened".
func conclude(err error, committed bool) *ending {
	switch {
	case err == nil:
		return nil
	case isUnknown(err), committed && !errors.Is(err, core.ErrFailed):
		return ends(core.Unknown, "%v", err)
	}
	return endingOf(err)
}

func (r *Runtime) settle(t *ticket, result *core.Result, ran bool, e *ending) {
	r.insist(t.id, func(req *core.Request) error {
		req.State, req.Result, req.Ran = core.Succeeded, result, ran
		if e != nil {
			e.apply(req)
			req.Ran = ran || e.state == core.Unknown
		}
		return nil
	})
}

// scrubResult makes a result fit to store: encoded, bounded and free of secrets.
func (x *run) scrubResult(h secrets.Values, result core.Result) (core.Result, error) {
	size := len(result.Text) + len(result.LogEntry)
	for _, image := range result.Images {
		size += len(image.Data)
	}
	if result.Data != nil {
		data, err := json.Marshal(result.Data)
		if err != nil {
			return core.Result{}, fmt.Errorf("its result cannot be written as JSON: %w", err)
		}
		size += len(data)
		result.Data = json.RawMessage(data)
	}
	if size > maxResultBytes {
		return core.Result{}, fmt.Errorf("its result takes %d bytes and the limit is 16 MB", size)
	}
	var seen []secrets.Code
	if last := x.codes.Load(); last != nil && (x.job.risk == core.Read || len(result.Images) > 0 || strings.Contains(result.Text, otp.Mask)) {
		seen = *last
	}
	x.r.vault.Withhold(x.job.reader(), h.ScrubResult(&result, seen))
	if x.r.vault.Given(x.ticket.id) != "" {
		result.Text = strings.TrimSpace(result.Text + "\n" + secrets.GivenNote)
	}
	return result, nil
}
