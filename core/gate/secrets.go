package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
)

// revealTimeout bounds the wait for another runtime to open what it sealed.
const revealTimeout = 3 * time.Second

// revealed returns a waiting request with the typed text that the journal masks.
// Only the request's own runtime holds the key.
func (r *Runtime) revealed(ctx context.Context, c caller, req core.Request) core.Request {
	var err error
	switch {
	case req.Sealed == nil:
	case req.Runtime == r.id || r.team.Node == nil:
		err = r.vault.Reveal(&req)
	default:
		ctx, cancel := context.WithTimeout(ctx, revealTimeout)
		defer cancel()
		var open core.Request
		if open, err = revealErrand.at(ctx, r, req.Runtime, c, req); err == nil {
			req = open
		}
	}
	if req.Sealed = nil; err != nil {
		req.Warnings = append([]string{"The text that it would type cannot be shown: " + err.Error()}, req.Warnings...)
	}
	return req
}

// forOperator reveals the requests of a list of waiting ones. Any other list is the journal.
func (o operatorDoor) forOperator(ctx context.Context, requests []core.Request, waiting bool) []core.Request {
	for i := range requests {
		if !waiting {
			requests[i].Sealed = nil
		}
		requests[i] = o.r.revealed(ctx, o.own.caller, requests[i])
	}
	return requests
}

// forProposer adds to the caller's own request the codes that a person gave it.
func (p proposer) forProposer(ctx context.Context, req core.Request) core.Request {
	if req.Sealed = nil; !p.caller.owns(req) || !secrets.MayHaveGiven(req) {
		return req
	}
	given := p.r.vault.Given(req.ID)
	if req.Runtime != p.r.id && p.r.team.Node != nil {
		given, _ = givenErrand.at(ctx, p.r, req.Runtime, p.caller, req.ID) // it can ask again
	}
	if given != "" {
		result := *req.Result
		result.Text += "\n" + given
		req.Result = &result
	}
	return req
}

var (
	revealErrand = newErrand("reveal", func(_ context.Context, v visit, req core.Request) (core.Request, error) {
		err := v.r.vault.Reveal(&req)
		return req, err
	})
	givenErrand = newErrand("given_codes", func(_ context.Context, v visit, id string) (string, error) {
		return v.r.vault.Given(id), nil
	})
)

// reader names whom codes are masked for: a connection at a phone.
func (j *job) reader() string { return j.caller.seat() + j.device }

func (h gateHandle) MaskedCodes() []core.MaskedCode { return h.x.r.vault.Withheld(h.x.job.reader()) }

func (h gateHandle) GiveCodes(ctx context.Context, codes []core.MaskedCode) error {
	x := h.x
	ctx, done, err := h.enterRequest(ctx, "give a one-time code")
	if err != nil {
		return err
	}
	defer done()
	root := x.ticket
	for root.parent != nil {
		root = root.parent.ticket
	}
	return x.permit(ctx, deed{risk: core.Commit, summary: "Tell the agent a one-time code"}, func(context.Context, deed) error {
		return x.r.vault.Give(x.job.reader(), root.id, codes)
	})
}

func (h gateHandle) HasSecret(capability string, params json.RawMessage) bool {
	entry, err := h.x.r.plugins.Lookup(capability)
	return err == nil && len(secrets.InParams(core.Capability{Secret: entry.Secret}, params)) > 0
}

func (x *run) learn(values secrets.Values) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.learnt = append(x.learnt, values...)
}

// redact records what a step has shown of some values, such as the field that
// text lands in, also in the requests that it is a step of.
func (x *run) redact(ctx context.Context, values secrets.Values) {
	x.learn(values)
	x.r.vault.Learn(values)
	if x.ticket == nil || len(values) == 0 {
		return
	}
	// A store that cannot be written holds the step up anyway.
	_, err := x.r.change(ctx, x.ticket.id, update{actor: runtimeActor, apply: func(req *core.Request) error {
		if !x.hiddenValues().Record(req, x.job.wording(req)) {
			return errMoved
		}
		return nil
	}})
	if err == nil && values.HasPassword() {
		x.r.erase(ctx)
	}
	if parent := x.ticket.parent; parent != nil {
		parent.redact(ctx, values)
	}
}

// erase removes from the store's files what has been deleted or overwritten.
func (r *Runtime) erase(ctx context.Context) {
	if eraser, ok := r.store.(store.Eraser); ok {
		if err := eraser.Erase(ctx); err != nil && ctx.Err() == nil {
			r.log.Warn("erase deleted data", "error", err)
		}
	}
}

// wording is what a job's request says, with nothing masked.
func (j *job) wording(req *core.Request) secrets.Wording {
	return secrets.Wording{Params: j.params, Summary: j.summary, Reason: cmp.Or(j.reason, req.Reason), Details: j.intent.Details}
}
