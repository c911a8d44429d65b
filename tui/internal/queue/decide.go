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

func (s *Screen) waitingCommands() []page.Command {
	r, selected := s.waiting.Selected()
	cannot := s.env.State.CannotDecide()
	if s.review.confirming {
		return []page.Command{
			{Action: keys.Confirm, Hint: true, Label: "confirm this commit", Disabled: cannot, Run: func() {
				s.review.confirming = false
				s.decide(approval(r))
			}},
			{Action: keys.Back, Hint: true, Label: "cancel", Run: func() { s.review.confirming = false }},
		}
	}
	switch {
	case s.adrift:
		cannot = cmp.Or(cannot, "that request has gone; press "+s.env.Keys.Key(keys.Down)+" for the next")
	case !selected:
		cannot = cmp.Or(cannot, "no request is waiting")
	}
	if !selected {
		r = &core.Request{}
	}
	commands := append(s.markedCommands(), []page.Command{
		{Action: keys.Approve, Hint: true, Disabled: cannot, Run: func() { s.approve(r, approval(r)) }},
		{Action: keys.Deny, Hint: true, Disabled: cannot, Run: func() { s.deny(r) }},
		{Action: keys.Always, Hint: true, Disabled: cmp.Or(cannot, s.cannotAlways(r)), Run: func() { s.always(r) }},
		{Action: keys.Harmless, Hint: true, Disabled: cmp.Or(cannot, cannotCallHarmless(r)), Run: func() { s.callHarmless(r) }},
		{Action: keys.Edit, Hint: true, Disabled: cmp.Or(cannot, cannotEdit(r)), Run: func() { s.edit(r) }},
		{Action: keys.Revise, Disabled: cmp.Or(cannot, cannotRevise(r)), Run: func() { s.revise(r) }},
		{Action: keys.Grant, Hint: true, Disabled: cmp.Or(cannot, cannotGrant(r)), Run: func() { s.grant(r, false) }},
		{Action: keys.GrantAll, Disabled: cmp.Or(cannot, cannotGrant(r)), Run: func() { s.grant(r, true) }},
		{Action: keys.GrantLength, Disabled: s.env.State.CannotDecide(), Run: s.chooseGrantLength},
		{Action: keys.Mark, Disabled: cmp.Or(cannot, cannotMark(r)), Run: func() { s.toggleMark(r) }},
		{Action: keys.MarkAll, Disabled: cannot, Run: s.markAll},
	}...)
	if shown := s.review.request; shown != nil {
		commands = append(commands, page.Command{Action: keys.Open, Label: "read it all", Run: func() {
			s.env.Open(&widget.Confirm{Title: "Request " + shown.ID, Text: s.describe(shown)})
		}})
	}
	commands = append(commands, s.env.Filter("Filter requests", s.filter, s.setFilter)...)
	return append(commands, page.Browse(&s.waiting, &s.review.pager)...)
}

// TakeKey implements [page.KeyTaker]: between a commit's two keys, one that
// may be meant as a yes is told which key is, and any other calls it off.
func (s *Screen) TakeKey(key tea.KeyMsg) bool {
	s.notePresence()
	is := func(a keys.Action) bool { return s.env.Keys.Is(key, a) }
	switch {
	case !s.review.confirming, is(keys.Confirm), is(keys.Back):
	case is(keys.Approve), is(keys.Open):
		s.env.Toast("Not approved yet: press " + s.env.Keys.Key(keys.Confirm) + " to confirm, or " + s.env.Keys.Key(keys.Back) + " to cancel.")
		return true
	default:
		s.review.confirming = false
	}
	return false
}

func cannotGrant(r *core.Request) string {
	if r.Risk == core.Commit {
		return "no grant covers a commit"
	}
	return ""
}

func approval(r *core.Request) door.Verdict {
	return door.Verdict{ID: r.ID, Revision: r.Revision, Approve: true}
}

func (s *Screen) grant(r *core.Request, allApps bool) {
	verdict := approval(r)
	verdict.Grant, verdict.AllApps = s.grantLength(), allApps
	s.approve(r, verdict)
}

// beenSeen reports whether the request on show has been in sight for long enough, and says so if not.
func (s *Screen) beenSeen() bool {
	switch v := &s.review; {
	case s.screenHidden():
		s.now.hide()
		v.outOfSight()
		s.env.Toast("Not approved yet: this is the request's own screen. Check it, then press again.")
	case !v.grace.Over():
		v.grace = widget.Grace{} // so a held key never gets through
		s.env.Toast("Not approved: this request has only just appeared. Read it, then press again.")
	default:
		return true
	}
	return false
}

// approve takes the request on show as far towards a verdict as one key may.
func (s *Screen) approve(r *core.Request, verdict door.Verdict) {
	v, question := &s.review, len(r.Options) > 1
	next, yes := func() { s.decide(verdict) }, "Approve"
	if verdict.Grant > 0 {
		yes = "Approve and grant"
	}
	if verdict.Harmless {
		yes = "Approve as harmless"
	}
	if question {
		next, yes = func() { s.answer(r) }, "Answer"
	}
	switch {
	case !s.beenSeen():
	case !v.whole:
		s.env.Open(&widget.Confirm{
			Title: "Read it all · " + stakes(r), Text: s.describeEffect(r), Yes: yes, Color: request.Color(r),
			OnAnswer: func(yes bool) {
				if yes {
					next()
				}
			},
		})
	case r.Risk == core.Commit && !question && !verdict.Harmless:
		v.confirming = true
	default:
		next()
	}
}

func (s *Screen) answer(r *core.Request) {
	picker := &widget.Picker{Title: r.Summary}
	for _, option := range r.Options {
		picker.Choices = append(picker.Choices, widget.Choice{Label: option, Pick: func() {
			verdict := approval(r)
			verdict.Answer = option
			s.decide(verdict)
		}})
	}
	s.env.Open(picker)
}

func (s *Screen) deny(requests ...*core.Request) {
	title := "Deny"
	if len(requests) > 1 {
		title = fmt.Sprint("Deny ", len(requests))
	}
	s.env.Open(&widget.Prompt{Title: title, Placeholder: "tell the agent why (optional)", OnSubmit: func(reason string) {
		verdicts := make([]door.Verdict, len(requests))
		for i, r := range requests {
			verdicts[i] = door.Verdict{ID: r.ID, Revision: r.Revision, Reason: reason}
		}
		s.decide(verdicts...)
	}})
}

// decide sends verdicts in order, since that is the order in which a phone runs them.
func (s *Screen) decide(verdicts ...door.Verdict) {
	s.notePresence()
	s.review.outOfSight()
	for _, verdict := range verdicts {
		s.review.decided = s.review.decided || verdict.ID == s.review.key().ID
	}
	page.Do(s.env, func(ctx context.Context) (decided []core.Request, refusal error) {
		for _, verdict := range verdicts {
			r, err := s.env.Operator.Decide(ctx, verdict)
			if refusal = cmp.Or(refusal, err); err == nil {
				decided = append(decided, r)
			}
		}
		return decided, refusal
	}, func(decided []core.Request, refusal error) {
		for _, r := range decided {
			s.env.State.Update(r)
		}
		switch {
		case refusal == nil:
			s.env.Toast(receipt(verdicts[0], decided))
		case len(verdicts) > 1:
			s.env.Fail(fmt.Errorf("%d of %d were decided; %w", len(decided), len(verdicts), refusal))
		default:
			s.review.decided = false
			s.env.Fail(refusal)
		}
	})
}

func receipt(v door.Verdict, decided []core.Request) string {
	what := ": " + request.Headline(&decided[0])
	if len(decided) > 1 {
		what = " " + widget.Count(len(decided), "request")
	}
	switch {
	case v.Revise:
		return "Sent back to " + decided[0].Agent + what
	case !v.Approve:
		return "Denied" + what
	case v.Answer != "":
		return "Answered: " + v.Answer
	case v.Harmless:
		return "Approved, and remembered as harmless" + what
	case v.Grant > 0:
		return fmt.Sprintf("Approved. %s may act for %s; commits still ask.", decided[0].Agent, inWords(v.Grant))
	}
	return "Approved" + what
}
