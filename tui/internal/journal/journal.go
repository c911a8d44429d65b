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
	// afters holds the last ID of each page before this one.
	afters []string

	list    widget.List[*core.Request]
	more    bool // there is an older page
	problem error
	details widget.Pager
	written *core.Request // whose details those are
	phone   request.Phone

	shown, loading, due bool
	asked, answered     int // a count of changes to the query; the one that the list answers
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

// Show implements [page.Shower].
func (s *Screen) Show() {
	s.shown = true
	s.load()
}

// Hide implements [page.Shower].
func (s *Screen) Hide() { s.shown = false }

// Event implements [page.Watcher].
func (s *Screen) Event(e door.Event) {
	if e.Kind == door.RequestChanged || e.Kind == door.Sync {
		s.loadSoon()
	}
}

func (s *Screen) loadSoon() {
	if !s.shown || s.due {
		return
	}
	s.due = true
	s.env.After(rereadGap, func() {
		if s.due = false; s.loading {
			s.loadSoon()
		} else {
			s.load()
		}
	})
}

// load keeps one call in flight, and asks again if the query changed meanwhile.
func (s *Screen) load() {
	if s.loading {
		return
	}
	s.loading = true
	query, asked := s.query, s.asked
	query.HideReads = s.hidesReads()
	if query.Limit = pageSize + 1; len(s.afters) > 0 {
		query.After = s.afters[len(s.afters)-1]
	}
	page.Do(s.env, func(ctx context.Context) ([]core.Request, error) {
		return s.env.Operator.Requests(ctx, query)
	}, func(found []core.Request, err error) {
		if s.loading = false; asked != s.asked {
			s.load()
			return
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

func (s *Screen) turnTo(afters []string) {
	s.afters = afters
	s.asked++
	s.load()
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	older := page.Command{Action: keys.Older, Hint: true, Run: func() {
		if s.answered == s.asked {
			s.turnTo(append(s.afters, s.list.Items()[pageSize-1].ID))
		}
	}}
	if !s.more {
		older.Disabled = "this is the oldest page"
	}
	newer := page.Command{Action: keys.Newer, Hint: true, Run: func() { s.turnTo(s.afters[:len(s.afters)-1]) }}
	if len(s.afters) == 0 {
		newer.Disabled = "this is the newest page"
	}
	commands := s.env.Filter("Search", s.query.Search, func(words string) {
		s.query.Search = words
		s.turnTo(nil)
	})
	commands[0].Label = "search"
	commands = slices.Concat(commands, s.narrowCommands(), []page.Command{
		older, newer, {Action: keys.Verify, Hint: true, Run: s.verify}, {Action: keys.Refresh, Run: s.load},
	})
	if r, ok := s.list.Selected(); ok {
		commands = append(append(s.requestCommands(r), commands...), page.Command{Action: keys.Open, Label: "read it all", Run: func() {
			s.env.Open(&widget.Confirm{Title: "Request " + r.ID, Text: s.describe(r)})
		}})
	}
	return append(commands, page.Browse(&s.list, &s.details)...)
}

func (s *Screen) verify() {
	s.env.Toast("Checking the journal…")
	page.Do(s.env, s.env.Operator.Verify, func(v store.Verification, err error) {
		switch {
		case err != nil:
			s.env.Fail(err)
		case len(v.Problems) == 0:
			s.env.Toast(fmt.Sprintf("✓ The journal is intact: %s.", widget.Count(v.Requests, "request")))
		default:
			var text widget.Text
			for _, problem := range v.Problems {
				text.Item(canvas.Danger.Strong("✗ "), canvas.Plain(problem))
			}
			s.env.Open(&widget.Confirm{Title: "The journal has been altered", Text: text, Color: canvas.Danger})
		}
	})
}
