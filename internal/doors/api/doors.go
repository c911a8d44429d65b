package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/operation"
)

// Agent is a runtime's door for agents, over HTTP.
type Agent struct {
	door.Agent
	client *client
}

// NewAgent does not connect until it is used.
func NewAgent(link Link, id Identity) *Agent {
	c := &client{link, id}
	return &Agent{operation.Agent(c.carrier(true)), c}
}

// Attend carries on across restarts of the runtime. It calls ready only once.
func (a *Agent) Attend(ctx context.Context, ready func()) error {
	return a.client.keepFollowing(ctx, func(carry operation.Carrier, heard func()) error {
		return operation.Agent(carry).Attend(ctx, func() {
			heard()
			if ready != nil {
				ready()
				ready = nil
			}
		})
	}, func(error) {})
}

// Wait carries on across a restart of the runtime, within the same hold.
func (a *Agent) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	return a.client.wait(ctx, w, progress, func(carry operation.Carrier) door.Proposer { return operation.Agent(carry) })
}

// Operator is a runtime's door for operators, over HTTP.
type Operator struct {
	door.Operator
	client *client
}

// NewOperator does not connect until it is used.
func NewOperator(link Link, id Identity) *Operator {
	c := &client{link, id}
	return &Operator{operation.Operator(c.carrier(true)), c}
}

// Stop asks the runtime to end, and does not wait for it.
func (o *Operator) Stop(ctx context.Context) error {
	return stopRuntime.Send(ctx, o.client.carrier(true), none{})
}

// Wait carries on across a restart of the runtime, within the same hold.
func (o *Operator) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	return o.client.wait(ctx, w, progress, func(carry operation.Carrier) door.Proposer { return operation.Operator(carry) })
}

// Watch reports a lost connection as a [door.Disconnected] event, and resumes
// from the last cursor that it saw.
func (o *Operator) Watch(ctx context.Context, w door.Watching, f func(door.Event)) error {
	return o.client.keepFollowing(ctx, func(carry operation.Carrier, heard func()) error {
		return operation.Operator(carry).Watch(ctx, w, func(event door.Event) {
			// The changes that were missed follow a Sync, so its cursor is only a first one.
			heard()
			if event.Cursor != "" && (event.Kind != door.Sync || w.After == "") {
				w.After = event.Cursor
			}
			f(event)
		})
	}, func(err error) { f(door.Event{Kind: door.Disconnected, Message: err.Error()}) })
}

// carrier takes calls to the runtime. With autostart, a stream starts a local one that is not running; any other call does.
func (c *client) carrier(autostart bool) operation.Carrier {
	return func(ctx context.Context, call *operation.Call) error {
		e := endpointOf(call.Operation)
		if e.Streams {
			return c.follow(ctx, e, call, autostart)
		}
		repeatable := e.method == http.MethodGet || e.method == http.MethodPut || call.Place().Where == operation.Cancelling
		if p, ok := call.Input.(*door.Proposal); ok { // always under one key, so that it makes one request at most
			repeatable = true
			if p.IdempotencyKey == "" && p.RetryKey == "" {
				p.RetryKey = rand.Text()
			}
		}
		return c.attempt(ctx, e, call, repeatable)
	}
}

func (c *client) wait(ctx context.Context, w door.Waiting, progress func(string), at func(operation.Carrier) door.Proposer) (door.Outcome, error) {
	var down outage
	for began := time.Now(); ; w.Spent = time.Since(began) {
		attempted := time.Now()
		outcome, err := at(c.carrier(!down.stopped || down.length() > restartGrace)).Wait(ctx, w, progress)
		if err == nil {
			return outcome, nil
		}
		lost, isLost := errors.AsType[*lostError](err)
		if isLost && lost.sent && time.Since(attempted) > longestPause {
			down = outage{} // the runtime was there for a while, so this is a new outage
		}
		if !isLost || down.pause(ctx, err) != nil || down.length() > max(retryLimit, w.Hold-time.Since(began)) {
			return door.Outcome{}, cmp.Or(ctx.Err(), err)
		}
	}
}
