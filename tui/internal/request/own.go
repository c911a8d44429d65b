package request

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// lookAgain is how soon a commit that has returned to pending is noticed.
const lookAgain = time.Second

// Run does something as the operator, through the gate. params is anything that
// JSON can hold. A commit is shown for confirmation first, and withdrawn if the
// person says no. done gets the settled request, and an error unless it
// succeeded; a proposal that was refused has no ID.
func Run(env *page.Env, device, capability string, params any, done func(core.Request, error)) {
	RunWithWhy(env, "", device, capability, params, done)
}

// RunWithWhy is [Run] for a caller that may know why it commits, where the gate cannot.
func RunWithWhy(env *page.Env, why, device, capability string, params any, done func(core.Request, error)) {
	propose(env, why, func(ctx context.Context) (core.Request, error) {
		encoded, err := json.Marshal(params)
		if err != nil {
			return core.Request{}, err
		}
		return env.Operator.Propose(ctx, door.Proposal{Capability: capability, Params: encoded, Device: device})
	}, done)
}

// propose sees the request that call makes to its end, and asks about it if it is pending.
func propose(env *page.Env, why string, call func(context.Context) (core.Request, error), done func(core.Request, error)) {
	page.Do(env, call, func(r core.Request, err error) {
		if err != nil {
			done(r, err)
			return
		}
		if r.State == core.Pending {
			shown := r
			if why != "" && r.Unrecognised != nil {
				shown.Why, shown.Unrecognised = why, nil
			}
			Confirm(env, shown)
		}
		await(env, r, done)
	})
}

// Confirm asks about one of the operator's own requests, and withdraws it on a no.
func Confirm(env *page.Env, r core.Request) {
	answer := func(call func(context.Context) (core.Request, error)) func() {
		return func() { page.Try(env, call, func(core.Request) {}) } // whoever awaits the request tells how it ends
	}
	env.Open(&widget.Confirm{
		Title: "Confirm", Text: Describe(env.State, &r, nil), Yes: "Do it", Color: Color(&r), Sudden: true,
		OnYes: answer(func(ctx context.Context) (core.Request, error) { return env.Operator.Decide(ctx, Approval(&r)) }),
		OnNo:  answer(func(ctx context.Context) (core.Request, error) { return env.Operator.Cancel(ctx, r.ID) }),
	})
}

// Approval approves a request at the revision that it has.
func Approval(r *core.Request) door.Verdict {
	return door.Verdict{ID: r.ID, Revision: r.Revision, Approve: true}
}

// await asks again about each new revision.
func await(env *page.Env, r core.Request, done func(core.Request, error)) {
	env.Stream(func(ctx context.Context, post func(func())) {
		var err error
		for asked := KeyOf(&r); err == nil && !r.State.Settled(); {
			if now := r; now.State == core.Pending && KeyOf(&now) != asked {
				asked = KeyOf(&now)
				post(func() { Confirm(env, now) })
			}
			var outcome door.Outcome
			if outcome, err = env.Operator.Wait(ctx, door.Waiting{ID: r.ID, Hold: lookAgain}, nil); err == nil {
				r, err = outcome.Request, ctx.Err()
			}
		}
		if err == nil && r.State != core.Succeeded {
			err = fmt.Errorf("%s: %s: %s", r.Summary, r.State, r.Error)
		}
		post(func() { done(r, err) })
	})
}

// Form asks for a capability's parameters, runs it and reports how it ended.
// The form comes back as it was typed if they are refused.
func Form(env *page.Env, device string, c door.Capability) {
	form := &widget.Form{Title: c.Name, About: c.Description, Submit: "Run", Schema: c.Parameters, Secret: c.Secret}
	if c.NoDevice {
		device = ""
	} else if device != "" {
		form.Title += " on " + env.State.DeviceName(device)
	}
	form.OnSubmit = func(params json.RawMessage) {
		Run(env, device, c.Name, params, func(r core.Request, err error) {
			if r.ID == "" {
				env.Open(form.Refused(err))
				return
			}
			if err == nil {
				r.Summary += env.Record(c, r)
			}
			report(env, r, err)
		})
	}
	env.Open(form)
}

// Result is what a request gave its proposer, as text.
func Result(r *core.Request) (text widget.Text) {
	switch {
	case r.Result == nil:
	case r.Result.Text != "":
		text.Add(canvas.Plain(r.Result.Text))
	case r.Result.Data != nil:
		data, _ := json.MarshalIndent(r.Result.Data, "", "  ") // it came as JSON
		text.Add(canvas.Plain(string(data)))
	}
	return text
}

// report tells the person how their own request ended.
func report(env *page.Env, r core.Request, err error) {
	result := Result(&r)
	switch {
	case err != nil:
		env.Fail(err)
	case len(result) == 0 || env.Covered():
		env.Toast("Done: " + r.Summary)
	default:
		env.Open(&widget.Confirm{Title: r.Summary, Text: result})
	}
}
