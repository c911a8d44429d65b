package queue

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func cannotEdit(r *core.Request) string {
	return page.When(r.Parent != "", "it is a step of something that is running")
}

// edit leaves the request pending: what it has become must be read and approved like any other.
func (v *review) edit(r *core.Request, capability door.Capability) {
	form := &widget.Form{
		Title: "Edit " + r.Capability, About: request.Headline(r), Submit: "Review",
		Schema: capability.Parameters, Secret: capability.Secret, Values: r.Params, AtLongest: true,
	}
	form.OnSubmit = func(params json.RawMessage) {
		v.outOfSight()
		page.Do(v.env, func(ctx context.Context) (core.Request, error) {
			return v.env.Operator.Edit(ctx, door.Edit{ID: r.ID, Revision: r.Revision, Params: params})
		}, func(edited core.Request, err error) {
			if err != nil {
				v.env.Open(form.Refused(err))
				return
			}
			v.env.State.Update(edited)
			v.env.Toast("Edited, and not yet approved. Check it, then press " + v.env.Keys.Key(keys.Approve) + ".")
		})
	}
	v.env.Open(form)
}

func cannotRevise(r *core.Request) string {
	return page.When(r.Channel == core.Console, "no agent made this request")
}

// revise ends the request, and asks its agent for another that is changed as the person says.
func (v *review) revise(r *core.Request) {
	v.env.Open(&widget.Prompt{Title: "Revise", Placeholder: "tell the agent what to change", OnSubmit: func(change string) {
		if strings.TrimSpace(change) == "" {
			v.env.Fail(errors.New("Not sent back: say what the agent should change."))
			return
		}
		v.decide(door.Verdict{ID: r.ID, Revision: r.Revision, Revise: true, Reason: change})
	}})
}
