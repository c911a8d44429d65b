package queue

import (
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
)

const (
	// awayAfter is how long news may go without a key before the person counts as away.
	awayAfter = 5 * time.Minute
	// recapGap keeps a busy runtime from being asked for the recap after every change.
	recapGap = time.Second
)

// absence follows what the person has seen. Only opening the console or using
// the Queue counts as a look, so a console that is left running hides nothing.
type absence struct {
	unseen    bool   // a request has ended since the runtime last heard of a look
	stopTimer func() // set while news waits for a key
	news      int    // how many requests have ended notably since the recap was last up
	opened    bool   // the first recap has come
	// opening is the end of the first recap, until the Queue has been drawn with it.
	opening         time.Time
	outdated        bool // a request has changed since the recap was asked for
	due             bool // it is about to be asked for again
	asked, answered int  // only the last answer counts
}

// noteEvent brings the recap up when the console opens or reconnects, and when news goes unattended.
func (s *Screen) noteEvent(e door.Event) {
	a := &s.absence
	switch {
	case e.Kind == door.Sync:
		s.catchUp()
		return
	case e.Kind != door.RequestChanged:
		return
	case e.Request.Risk != core.Read || recap.KindOf(e.Request) != "": // a count of reads can wait
		a.outdated = true
	}
	a.unseen = a.unseen || e.State.Settled()
	if !e.State.Settled() || !s.isNews(e.Request) {
		return
	}
	if recap.KindOf(e.Request) != "" && s.focus != recapPanel {
		a.news++
	}
	if a.stopTimer == nil {
		a.stopTimer = s.env.After(awayAfter, func() {
			a.stopTimer = nil
			s.catchUp()
		})
	}
}

// isNews is false for a read, and for what the person did themselves and got.
func (s *Screen) isNews(r *core.Request) bool {
	you, d := s.env.State.Status.You.Name, r.Decision
	asDecided := d != nil && d.Kind == core.ByOperator && d.By == you && (r.State == core.Succeeded || r.State == core.Denied)
	return r.Agent != you && !asDecided && (r.Risk != core.Read || recap.KindOf(r) != "")
}

// catchUp shows what has happened since the last look, if that is more than the Queue shows anyway.
func (s *Screen) catchUp() {
	var since time.Time
	if s.focus == recapPanel {
		since = s.recap.Since // what is on show stays until it is closed
	}
	first := !s.absence.opened
	s.loadRecap(since, func() {
		others := recap.Total(slices.DeleteFunc(slices.Clone(s.recap.Agents), func(a door.AgentRecap) bool {
			return a.Agent == s.env.State.Status.You.Name
		})...)
		ended := func(g door.RecapGroup) bool { return g.Kind != recap.Pending && g.Kind != recap.Running }
		switch {
		case others.Acts > 0 || slices.ContainsFunc(others.Groups, ended):
			s.absence.unseen = true
			s.showRecap()
		case others.Reads > 0 && first:
			s.env.Toast(s.recap.title() + ": " + recap.Routine(others) + ". " + s.env.Keys.Key(keys.Recap) + " says whose.")
		}
	})
}

// loadRecap reads from a time or, if that is zero, from the last look.
func (s *Screen) loadRecap(since time.Time, then func()) {
	s.absence.outdated = false
	s.absence.asked++
	asked := s.absence.asked
	page.Do(s.env, func(ctx context.Context) (door.Recap, error) {
		return s.env.Operator.Recap(ctx, core.Query{Since: since})
	}, func(r door.Recap, err error) {
		if asked != s.absence.asked {
			return
		}
		if s.absence.answered = asked; err != nil {
			s.env.Fail(err)
			return
		}
		r.LastLook = r.LastLook || !since.IsZero() && s.recap.LastLook
		if !s.absence.opened {
			s.absence.opened, s.absence.opening = true, r.Until
		}
		s.recap.set(r, s.env.State)
		then()
	})
}

// keepCurrent reads the recap again while it is in sight, with one call in flight however busy the runtime is.
func (s *Screen) keepCurrent() {
	a := &s.absence
	if !a.outdated || a.due || a.answered != a.asked {
		return
	}
	a.due = true
	s.env.After(recapGap, func() {
		if a.due = false; a.answered == a.asked {
			s.loadRecap(s.recap.Since, func() {})
		}
	})
}

// noteDrawn counts opening the console as a look, once the Queue is in sight.
func (s *Screen) noteDrawn() {
	if until := s.absence.opening; !until.IsZero() {
		s.absence.opening = time.Time{}
		s.markSeen(until)
	}
}

// notePresence counts a key or a decision as a look at what is on show.
func (s *Screen) notePresence() {
	a := &s.absence
	if a.stopTimer != nil {
		a.stopTimer()
		a.stopTimer = nil
	}
	switch {
	case !a.opened || s.env.State.Lost != "":
	case s.focus == recapPanel && a.unseen:
		a.unseen = a.outdated || a.answered != a.asked
		s.markSeen(s.recap.Until)
	case a.unseen:
		a.unseen = false
		s.markSeen(time.Time{})
	}
}

// markSeen reports no failure, which only means that the same is shown again.
func (s *Screen) markSeen(until time.Time) {
	s.env.Go(func(ctx context.Context) func() {
		_ = s.env.Operator.MarkSeen(ctx, until)
		return func() {}
	})
}
