package journal

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// followUp is the listed request that has retried or undone r, or is about to. It may be nil.
func (s *Screen) followUp(r *core.Request) *core.Request {
	for _, later := range s.list.Items() {
		if request.Follows(later, r) {
			return later
		}
	}
	return nil
}

// describeFollowUp says what a person can do about a request, or has done.
func (s *Screen) describeFollowUp(r *core.Request) (text widget.Text) {
	indent := canvas.Plain("  ")
	switch later := s.followUp(r); {
	case later != nil && later.RetryOf != "":
		text.Item(indent, canvas.Plain("Proposed again as "+later.ID+": "+string(later.State)))
	case later != nil:
		text.Item(indent, canvas.Plain("Its undo is "+later.ID+": "+string(later.State)))
	case r.Undo() != nil:
		text.Item(indent, s.env.Key(keys.UndoRequest), canvas.Muted.Text(" undoes it: "), canvas.Plain(printable.Line(r.Undo().Summary)))
	case request.CanRetry(r):
		text.Item(indent, s.env.Key(keys.Retry), canvas.Muted.Text(" proposes it again"))
	}
	return text
}
