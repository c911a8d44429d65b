package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/cluster"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/base/operation"
)

const (
	// relayTries bounds how often a proposal whose answer was lost is sent.
	relayTries = 3
	// revealTimeout bounds the wait for another runtime to open what it sealed.
	revealTimeout = 3 * time.Second
)

// Carry takes a call to the runtime that must answer it.
func (t *Team) Carry(ctx context.Context, c session.Caller, call *operation.Call) error {
	place, runtime := call.Place(), t.Runtime
	if t.node == nil {
		place = operation.Place{}
	}
	switch place.Where {
	case operation.Anywhere:
	case operation.BesidePhone:
		d, err := t.Device(ctx, c, *place.Name)
		if err != nil {
			return err
		}
		runtime, *place.Name = d.Runtime, d.ID
	case operation.NearPhone:
		if d, err := t.Device(ctx, c, *place.Name); err == nil {
			runtime = d.Runtime
		}
	case operation.WithRequest, operation.FollowingUp:
		req, err := t.Ledger.Stored(ctx, *place.Name)
		if err != nil {
			return err
		}
		runtime = req.Runtime
		if place.Where == operation.FollowingUp && req.Device != "" {
			if d, err := t.find(ctx, req.Device); err == nil {
				runtime = d.Runtime
			}
		}
	case operation.Proposing:
		return ledger.Refusal(t.propose(ctx, c, call))
	case operation.Cancelling:
		err := t.callAt(ctx, runtime, c, call)
		req := call.Output.(*core.Request)
		if err != nil || req.State != core.Running || req.Runtime == runtime {
			return err
		}
		runtime, *req = req.Runtime, core.Request{}
	}
	err := t.callAt(ctx, runtime, c, call)
	if runtime == t.Runtime {
		return err
	}
	if call.Streams && ctx.Err() != nil {
		return nil //nolint:nilerr // ending ctx is how a caller stops following
	}
	return asUnavailable(err)
}

// asUnavailable makes a refusal of a call whose answer was lost.
func asUnavailable(err error) error {
	if errors.Is(err, core.ErrUnknown) && !errors.Is(err, context.Canceled) {
		return core.Errorf(core.Unavailable, "%v", err)
	}
	return err
}

func (t *Team) propose(ctx context.Context, c session.Caller, call *operation.Call) (err error) {
	p, req := call.Input.(*door.Proposal), call.Output.(*core.Request)
	needsPhone, unknown := t.Local.NeedsPhone(p.Capability) // another runtime may have more plugins
	if unknown == nil && !needsPhone {
		return t.callAt(ctx, t.Runtime, c, call)
	}
	d, err := t.Device(ctx, c, p.Device)
	if err != nil {
		*req, err = t.Local.OrFirstTry(ctx, c, *p, cmp.Or(unknown, err))
		return err
	}
	p.Device = d.ID
	if d.Runtime != t.Runtime && p.IdempotencyKey == "" {
		p.RetryKey = cmp.Or(p.RetryKey, rand.Text())
	}
	var lost error
	for range relayTries {
		err := t.callAt(ctx, d.Runtime, c, call)
		if errors.Is(err, core.ErrUnknown) && ctx.Err() == nil {
			lost = err
		} else if lost == nil || !errors.Is(err, core.Unavailable) {
			return asUnavailable(err)
		}
	}
	*req, err = t.Local.OrFirstTry(ctx, c, *p, core.Errorf(core.Unavailable,
		"%v; the request may have been made, so check before proposing it again, or repeat its idempotency key", lost))
	return err
}

// envelope is a call's input, and who asks.
type envelope struct {
	Caller session.Caller `json:"caller"`
	Input  any            `json:"input"`
}

// callAt has a call answered at a runtime, which may be this one.
func (t *Team) callAt(ctx context.Context, runtime string, c session.Caller, call *operation.Call) error {
	switch {
	case runtime != t.Runtime && t.node != nil:
	case slices.Contains(betweenRuntimes, call.Operation):
		return call.Run(ctx, t)
	default:
		return t.Local.Answer(ctx, c, call)
	}
	var each func(json.RawMessage)
	if call.Streams {
		each = func(event json.RawMessage) { _ = call.Receive(event) } // an event of another version is let pass
	}
	return t.node.Call(ctx, runtime, call.Name, envelope{c, call.Input}, call.Output, each)
}

// answer answers another runtime, and relays nothing further.
func (t *Team) answer(ctx context.Context, asked cluster.RemoteCall) (any, error) {
	known := slices.Concat(operation.Table, betweenRuntimes)
	i := slices.IndexFunc(known, func(op *operation.Operation) bool { return op.Name == asked.Name })
	if i < 0 {
		return nil, core.Errorf(core.Unavailable, "runtime %s is tapgate %s, which cannot do %q; upgrade it", t.Runtime, t.Version, asked.Name)
	}
	call := known[i].NewCall(asked.Emit)
	got := envelope{Input: call.Input}
	if err := json.Unmarshal(asked.Input, &got); err != nil {
		return nil, err
	}
	return call.Output, t.callAt(ctx, t.Runtime, got.Caller, call)
}

type aliasing struct{ Alias, Device string }

// These are asked by one runtime of another, and at no door.
var (
	setAlias = operation.New("alias", "", func(a *aliasing) operation.Place {
		return operation.Place{Where: operation.NearPhone, Name: new(cmp.Or(a.Device, a.Alias))}
	}, "Name a phone", operation.NoOutput(func(t *Team, ctx context.Context, a aliasing) error { return t.Fleet.SetAlias(ctx, a.Alias, a.Device) }))

	reveal = operation.New("reveal", "", operation.Here, "Open the typed text that a request's runtime sealed",
		func(t *Team, _ context.Context, req core.Request) (core.Request, error) {
			err := t.Vault.Reveal(&req)
			return req, err
		})

	givenCodes = operation.New("given_codes", "", operation.Here, "Read the one-time codes that a person gave a request",
		func(t *Team, _ context.Context, id string) (string, error) { return t.Vault.Given(id), nil })

	betweenRuntimes = []*operation.Operation{setAlias.Operation, reveal.Operation, givenCodes.Operation}
)

// SetAlias names a phone at its own runtime.
func (t *Team) SetAlias(ctx context.Context, c session.Caller, alias, device string) error {
	return setAlias.Send(ctx, func(ctx context.Context, call *operation.Call) error { return t.Carry(ctx, c, call) }, aliasing{alias, device})
}

func (t *Team) carrierTo(runtime string) operation.Carrier {
	return func(ctx context.Context, call *operation.Call) error {
		return t.callAt(ctx, runtime, session.Caller{}, call)
	}
}

// Reveal returns a waiting request with the typed text that the journal masks. Only its own runtime holds the key.
func (t *Team) Reveal(ctx context.Context, req core.Request) core.Request {
	if req.Sealed == nil {
		return req
	}
	ctx, cancel := context.WithTimeout(ctx, revealTimeout)
	defer cancel()
	open, err := reveal.Call(ctx, t.carrierTo(req.Runtime), req)
	if err != nil {
		open = req
		open.Warnings = append([]string{"The text that it would type cannot be shown: " + err.Error()}, req.Warnings...)
	}
	open.Sealed = nil
	return open
}

// GivenCodes returns the one-time codes that a person gave a request. If they cannot be had, its agent can ask again.
func (t *Team) GivenCodes(ctx context.Context, req core.Request) string {
	codes, _ := givenCodes.Call(ctx, t.carrierTo(req.Runtime), req.ID)
	return codes
}
