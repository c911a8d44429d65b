// Package journal is the console's screen for every request, past and present,
// with the screens before and after each.
package journal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	pageSize = 50
	// rereadGap keeps a busy runtime from being asked for the page after every change.
	rereadGap = 500 * time.Millisecond
)

// Screen is the Journal.
type Screen struct {
	env   *page.Env
	query core.Query
	reads bool // the person has asked for them
	// pageEnds holds the last ID of each page before this one.
	pageEnds []string

	list    widget.List[*core.Request]
	more    bool // there is an older page
	problem error
	details widget.Pager
	written *core.Request // whose details those are
	phone   request.Phone

	pages           page.Serial[[]core.Request]
	reread          page.Timer
	asked, answered int // a count of changes to the query; the one that the list answers
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env, phone: request.Phone{Env: env}, asked: 1}
	s.list = widget.List[*core.Request]{
		ID: func(r *core.Request) string { return r.ID }, Row: s.row,
		OnSelect: func(*core.Request) { s.details.Rewind() },
	}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() { s.load() }

// Hide implements [page.Screen].
func (s *Screen) Hide() { s.reread.Stop() }

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	changed := e.Kind == door.RequestChanged || e.Kind == door.Sync
	if changed && s.env.Front == s && s.reread.Stopped() {
		s.env.After(&s.reread, rereadGap, s.load)
	}
}

func (s *Screen) load() {
	query, asked := s.query, s.asked
	query.HideReads = s.hidesReads()
	query.Limit = pageSize + 1
	if len(s.pageEnds) > 0 {
		query.After = s.pageEnds[len(s.pageEnds)-1]
	}
	s.pages.Do(s.env, func(ctx context.Context) ([]core.Request, error) {
		return s.env.Operator.Requests(ctx, query)
	}, func(found []core.Request, err error) {
		if asked != s.asked {
			return // the page for the new query is asked for next
		}
		rows := make([]*core.Request, min(len(found), pageSize))
		for i := range rows {
			rows[i] = &found[i]
		}
		s.list.Set(rows)
		if s.answered != asked {
			s.list.Move(-pageSize)
		}
		s.answered, s.more, s.problem = asked, len(found) > pageSize, err
	})
}

func (s *Screen) goToPage(pageEnds []string) {
	s.pageEnds = pageEnds
	s.asked++
	s.load()
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	older := page.Command{Action: keys.Older, Hint: true, Disabled: page.When(!s.more, "this is the oldest page"), Run: func() {
		if s.answered == s.asked {
			s.goToPage(append(s.pageEnds, s.list.Items()[pageSize-1].ID))
		}
	}}
	newer := page.Command{Action: keys.Newer, Hint: true, Disabled: page.When(len(s.pageEnds) == 0, "this is the newest page"), Run: func() {
		s.goToPage(s.pageEnds[:len(s.pageEnds)-1])
	}}
	commands := s.env.Filter("Search", s.query.Search, func(words string) {
		s.query.Search = words
		s.goToPage(nil)
	})
	commands[0].Label = "search"
	commands = slices.Concat(commands, s.filterCommands(), []page.Command{
		older, newer, {Action: keys.Verify, Hint: true, Run: s.verify}, {Action: keys.Refresh, Run: s.load},
	})
	if r, ok := s.list.Selected(); ok {
		commands = append(request.FollowUps(s.env, r, &s.phone, s.followUp(r) == nil), commands...)
		commands = append(commands, s.env.ReadAll(r, s.describe))
	}
	return append(commands, page.Browse(&s.list, &s.details)...)
}

func (s *Screen) verify() {
	s.env.Toast("Checking the journal…")
	page.Try(s.env, s.env.Operator.Verify, func(v store.Verification) {
		if len(v.Problems) == 0 {
			s.env.Toast(fmt.Sprintf("✓ The journal is intact: %s.", widget.Count(v.Requests, "request")))
			return
		}
		var text widget.Text
		for _, problem := range v.Problems {
			text.Item(canvas.Danger.Strong("✗ "), canvas.Plain(problem))
		}
		s.env.Open(&widget.Confirm{Title: "The journal has been altered", Text: text, Color: canvas.Danger})
	})
}
