package queue

import (
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func cannotMark(r *core.Request) string {
	return page.When(r.Risk == core.Commit, "a commit is decided on its own")
}

func (s *Screen) toggleMark(r *core.Request) {
	if key := request.KeyOf(r); s.marked[key] {
		delete(s.marked, key)
	} else {
		s.marked[key] = true
	}
	s.waiting.Move(1)
}

func (s *Screen) markAll() {
	for _, r := range s.waiting.Items() {
		if cannotMark(r) == "" {
			s.marked[request.KeyOf(r)] = true
		}
	}
}

// markedCommands take over approve and deny while there are marks.
func (s *Screen) markedCommands() []page.Command {
	if len(s.marked) == 0 {
		return nil
	}
	cannot, count := s.env.State.CannotDecide(), fmt.Sprint(" ", len(s.marked))
	return []page.Command{
		{Action: keys.Approve, Hint: true, Label: "approve" + count, Disabled: cannot, Run: s.approveMarked},
		{Action: keys.Deny, Hint: true, Label: "deny" + count, Disabled: cannot, Run: func() { s.review.deny(s.markedRequests()...) }},
		{Action: keys.Back, Hint: true, Label: "unmark", Run: func() { clear(s.marked) }},
	}
}

func (s *Screen) markedRequests() (marked []*core.Request) {
	for _, r := range s.env.State.Pending {
		if s.marked[request.KeyOf(r)] {
			marked = append(marked, r)
		}
	}
	return marked
}

// approveMarked shows each of them whole first, since a mark takes no reading.
func (s *Screen) approveMarked() {
	var text widget.Text
	var verdicts []door.Verdict
	for _, r := range s.markedRequests() {
		verdicts = append(verdicts, request.Approval(r))
		for i, paragraph := range request.Describe(s.env.State, r, nil) {
			lead := "    " + paragraph.Lead.Text
			if i == 0 {
				lead = fmt.Sprintf("%2d. ", len(verdicts))
			}
			if len(paragraph.Text) > 0 {
				text.Item(canvas.Span{Text: lead, Style: paragraph.Lead.Style}, paragraph.Text...)
			}
		}
	}
	s.env.Open(&widget.Confirm{
		Title: "Approve " + widget.Count(len(verdicts), "request"), Text: text, Yes: "Approve all", Sudden: true,
		OnYes: func() { s.review.decide(verdicts...) },
	})
}
