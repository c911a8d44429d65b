package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/base/contain"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// drainTimeout is how long a step that is under way may take to notice that its run is over.
const drainTimeout = 30 * time.Second

var errOver = core.Errorf(core.Forbidden, "the request has ended, and with it the plugin's hold on the phone")

// callPlugin returns even if the plugin does not.
func callPlugin[T any](x *run, limit time.Duration, f func(context.Context, *core.Call) (T, error)) (T, error) {
	name := x.job.entry.Name
	x.clock.Start(limit, func() { x.end(fmt.Errorf("%s did not finish within %s", name, limit)) })
	drain := sync.OnceFunc(x.drain)
	defer drain()
	defer x.clock.Stop() // for good: it is never resumed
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

// call is all that a plugin is given.
func (x *run) call() *core.Call {
	j := x.job
	call := &core.Call{Gate: gateHandle{x, j.caller.Memory(x.e.Store, j.entry.Plugin.Name)}, Params: j.params, Intent: j.intent, Fleet: fleetHandle{x}}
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

// Peek calls f with a read-only phone, or with none if there is no usable one. It makes no request.
func (e *Executor) Peek(ctx context.Context, peer door.Peer, info core.Info, device string, f func(context.Context, *core.Call) error) error {
	const timeout = 30 * time.Second
	j := &job{e: e, caller: session.Caller{Peer: peer}, entry: &registry.Entry{Name: info.Name + ".status", Plugin: info}}
	j.Risk = core.Read
	if ph, err := e.Phones.Choose(ctx, j.caller, device); err == nil {
		j.device = ph.ID
	} else if device != "" {
		return err
	}
	if j.checkHolds(ctx) != nil {
		j.device = ""
	}
	_, err := callPlugin(newRun(ctx, j, nil), timeout, func(ctx context.Context, call *core.Call) (struct{}, error) {
		return struct{}{}, f(ctx, call)
	})
	return j.hidden.ScrubError(err)
}
