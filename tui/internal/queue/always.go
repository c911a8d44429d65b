package queue

import (
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// cannotAlways gives the reasons that show in the request. The runtime has the last word.
func (s *Screen) cannotAlways(r *core.Request) string {
	switch {
	case s.env.State.Status.You.Role != core.Owner:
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
func (s *Screen) always(r *core.Request) {
	if !s.beenSeen() {
		return
	}
	effect := s.describeEffect(r)
	if s.review.whole {
		effect = widget.Text{{Text: []canvas.Span{canvas.Strong(request.Headline(r))}}}
	}
	page.Do(s.env, func(ctx context.Context) (door.Suggestion, error) {
		return s.env.Operator.SuggestRule(ctx, r.ID)
	}, func(suggestion door.Suggestion, err error) {
		switch {
		case err != nil:
			s.env.Fail(err)
		case suggestion.Revision == r.Revision && s.review.key() == request.KeyOf(r) && !s.env.Covered():
			s.env.Open(&widget.Confirm{
				Title: "Always allow this?", Text: slices.Concat(effect, s.describeSuggestion(suggestion)),
				Yes: "Approve, and write the rule", Color: request.Color(r), Sudden: true,
				OnAnswer: func(yes bool) {
					if yes {
						s.allowAlways(r)
					}
				},
			})
		}
	})
}

func (s *Screen) describeSuggestion(offer door.Suggestion) (text widget.Text) {
	text.Heading("From now on, without asking")
	text = append(text, request.Rule(s.env.State, offer.Rule)...)
	if len(offer.Any) > 0 {
		text.Item(canvas.Warning.Strong("! "), canvas.Warning.Text("The agent may choose any "+strings.Join(offer.Any, " and any ")+"."))
	}
	if startsSteps(offer.Rule) {
		text.Item(canvas.Warning.Strong("! "), canvas.Warning.Text("The rule only lets it start. Each of its steps then asks by itself, unless another rule or a grant allows that step."))
	}
	text.Add()
	text.Add(canvas.Muted.Text("The rule goes into " + offer.Config))
	return text
}

// startsSteps reports whether a rule is for a plan or a macro. Only a person's approval covers their steps.
func startsSteps(rule policy.Rule) bool {
	return rule.Capability == "android.plan" || rule.Capability == "android.macro" && slices.Contains(rule.Params["action"], "run")
}

func (s *Screen) allowAlways(r *core.Request) {
	s.review.outOfSight()
	s.review.decided = s.review.key().ID == r.ID
	page.Do(s.env, func(ctx context.Context) (door.Allowed, error) {
		return s.env.Operator.AllowAlways(ctx, door.Allowing{ID: r.ID, Revision: r.Revision})
	}, func(allowed door.Allowed, err error) {
		if err != nil {
			s.review.decided = false
			s.env.Fail(err)
			return
		}
		s.env.State.Update(allowed.Request)
		s.env.Toast("Approved, and always allowed. " + s.env.Keys.Key(keys.ShowAgents) + " lists the rules.")
	})
}
