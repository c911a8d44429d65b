package queue

import (
	"cmp"
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// confirmCommands are all that can be done between a commit's two keys.
func (v *review) confirmCommands() []page.Command {
	r := v.request
	return []page.Command{
		{Action: keys.Confirm, Hint: true, Label: "confirm this commit", Disabled: v.env.State.CannotDecide(), Run: func() { v.decide(request.Approval(r)) }},
		{Action: keys.Back, Hint: true, Label: "cancel", Run: func() { v.confirming = false }},
	}
}

// takeKey sees each key first. Between a commit's two keys, one that may be
// meant as a yes is told which key is, and any other calls the commit off.
func (v *review) takeKey(key tea.KeyMsg) (taken bool) {
	is := func(a keys.Action) bool { return v.env.Keys.Is(key, a) }
	switch {
	case !v.confirming, is(keys.Confirm), is(keys.Back):
	case is(keys.Approve), is(keys.Open):
		v.env.Toast("Not approved yet: press " + v.env.Keys.Key(keys.Confirm) + " to confirm, or " + v.env.Keys.Key(keys.Back) + " to cancel.")
		return true
	default:
		v.confirming = false
	}
	return false
}

func cannotGrant(r *core.Request) string {
	return page.When(r.Risk == core.Commit, "no grant covers a commit")
}

func (v *review) grant(r *core.Request, allApps bool) {
	verdict := request.Approval(r)
	verdict.Grant, verdict.AllApps = v.grantLength, allApps
	v.approve(r, verdict)
}

// beenSeen reports whether the request on show has been in sight for long enough, and says so if not.
func (v *review) beenSeen() bool {
	switch {
	case v.screenHidden():
		v.now.hide()
		v.outOfSight()
		v.env.Toast("Not approved yet: this is the request's own screen. Check it, then press again.")
	case !v.grace.Over():
		v.grace = widget.Grace{} // so a held key never gets through
		v.env.Toast("Not approved: this request has only just appeared. Read it, then press again.")
	default:
		return true
	}
	return false
}

// approve takes the request on show as far towards a verdict as one key may.
func (v *review) approve(r *core.Request, verdict door.Verdict) {
	question := len(r.Options) > 1
	next, yes := func() { v.decide(verdict) }, "Approve"
	if verdict.Grant > 0 {
		yes = "Approve and grant"
	}
	if verdict.Harmless {
		yes = "Approve as harmless"
	}
	if question {
		next, yes = func() { v.answer(r) }, "Answer"
	}
	switch {
	case !v.beenSeen():
	case !v.whole:
		v.env.Open(&widget.Confirm{
			Title: "Read it all · " + riskInWords(r), Text: v.describeEffect(r), Yes: yes, Color: request.Color(r),
			OnYes: next,
		})
	case r.Risk == core.Commit && !question && !verdict.Harmless:
		v.confirming = true
	default:
		next()
	}
}

func (v *review) answer(r *core.Request) {
	picker := &widget.Picker{Title: r.Summary}
	for _, option := range r.Options {
		picker.Add(option, "", func() {
			verdict := request.Approval(r)
			verdict.Answer = option
			v.decide(verdict)
		})
	}
	v.env.Open(picker)
}

func (v *review) deny(requests ...*core.Request) {
	title := "Deny"
	if len(requests) > 1 {
		title = fmt.Sprint("Deny ", len(requests))
	}
	v.env.Open(&widget.Prompt{Title: title, Placeholder: "tell the agent why (optional)", OnSubmit: func(reason string) {
		verdicts := make([]door.Verdict, len(requests))
		for i, r := range requests {
			verdicts[i] = door.Verdict{ID: r.ID, Revision: r.Revision, Reason: reason}
		}
		v.decide(verdicts...)
	}})
}

// decide sends verdicts in order, since that is the order in which a phone runs them.
func (v *review) decide(verdicts ...door.Verdict) {
	v.onDecide()
	v.outOfSight()
	for _, verdict := range verdicts {
		v.decided = v.decided || verdict.ID == v.key().ID
	}
	page.Do(v.env, func(ctx context.Context) (decided []core.Request, refusal error) {
		for _, verdict := range verdicts {
			r, err := v.env.Operator.Decide(ctx, verdict)
			refusal = cmp.Or(refusal, err)
			if err == nil {
				decided = append(decided, r)
			}
		}
		return decided, refusal
	}, func(decided []core.Request, refusal error) {
		for _, r := range decided {
			v.env.State.Update(r)
		}
		switch {
		case refusal == nil:
			v.env.Toast(receipt(verdicts[0], decided))
		case len(verdicts) > 1:
			v.env.Fail(fmt.Errorf("%d of %d were decided; %w", len(decided), len(verdicts), refusal))
		default:
			v.decided = false
			v.env.Fail(refusal)
		}
	})
}

func receipt(verdict door.Verdict, decided []core.Request) string {
	what := ": " + request.Headline(&decided[0])
	if len(decided) > 1 {
		what = " " + widget.Count(len(decided), "request")
	}
	switch {
	case verdict.Revise:
		return "Sent back to " + decided[0].Agent + what
	case !verdict.Approve:
		return "Denied" + what
	case verdict.Answer != "":
		return "Answered: " + verdict.Answer
	case verdict.Harmless:
		return "Approved, and remembered as harmless" + what
	case verdict.Grant > 0:
		return fmt.Sprintf("Approved. %s may act for %s; commits still ask.", decided[0].Agent, inWords(verdict.Grant))
	}
	return "Approved" + what
}
