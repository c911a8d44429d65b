package queue

import (
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// cannotAlways gives the reasons that show in the request. The runtime has the last word.
func cannotAlways(state *live.State, r *core.Request) string {
	switch {
	case state.Status.You.Role != core.Owner:
		return "only an owner writes rules"
	case r.Risk == core.Commit && r.Target != nil:
		return "no rule is offered for an input that commits: it would let the agent send, buy or delete anything"
	case r.Parent != "" || r.Channel == core.Console:
		return "a rule is offered only for an agent's own request, not for a step or a question"
	case r.Capability == "android.flow":
		return "a flow is trusted with `tapgate test --trust`"
	case r.AskedBy != "":
		return "a rule of yours asks for this, and would overrule another; remove it on the Agents screen first"
	}
	return ""
}

// always shows the narrowest rule for a request and, on a yes, writes it and approves.
func (v *review) always(r *core.Request) {
	if !v.beenSeen() {
		return
	}
	effect := v.describeEffect(r)
	if v.whole {
		effect = widget.Say(canvas.Strong(request.Headline(r)))
	}
	page.Try(v.env, func(ctx context.Context) (door.Suggestion, error) {
		return v.env.Operator.SuggestRule(ctx, r.ID)
	}, func(suggestion door.Suggestion) {
		if suggestion.Revision == r.Revision && v.key() == request.KeyOf(r) && !v.env.Covered() {
			v.env.Open(&widget.Confirm{
				Title: "Always allow this?", Text: slices.Concat(effect, describeSuggestion(v.env.State, suggestion)),
				Yes: "Approve, and write the rule", Color: request.Color(r), Sudden: true,
				OnYes: func() { v.allowAlways(r) },
			})
		}
	})
}

func describeSuggestion(state *live.State, offer door.Suggestion) (text widget.Text) {
	text.Heading("From now on, without asking")
	text = append(text, request.Rule(state, offer.Rule)...)
	if len(offer.Any) > 0 {
		text.Warn("The agent may choose any " + strings.Join(offer.Any, " and any ") + ".")
	}
	if offer.Note != "" {
		text.Warn(offer.Note)
	}
	text.Add()
	text.Add(canvas.Muted.Text("The rule goes into " + offer.Config))
	return text
}

func (v *review) allowAlways(r *core.Request) {
	v.outOfSight()
	v.decided = v.key().ID == r.ID
	page.Do(v.env, func(ctx context.Context) (door.Allowed, error) {
		return v.env.Operator.AllowAlways(ctx, door.Allowing{ID: r.ID, Revision: r.Revision})
	}, func(allowed door.Allowed, err error) {
		if err != nil {
			v.decided = false
			v.env.Fail(err)
			return
		}
		v.env.State.Update(allowed.Request)
		v.env.Toast("Approved, and always allowed. " + v.env.Keys.Key(keys.ShowAgents) + " lists the rules.")
	})
}
