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

// lastLook follows what the person has seen. Only opening the console or using
// the Queue counts as a look, so a console that is left running hides nothing.
type lastLook struct {
	unseen bool       // a request has ended since the runtime last heard of a look
	away   page.Timer // runs while news waits for a key
	news   int        // how many requests have ended notably since the recap was last up
	opened bool       // the first recap has come
	// opening is the end of the first recap, until the Queue has been drawn with it.
	opening time.Time

	recaps   page.Latest[door.Recap]
	outdated bool // a request has changed since the recap was asked for
	reread   page.Timer
}

// noteEvent brings the recap up when the console opens or reconnects, and when news goes unattended.
func (v *recapView) noteEvent(e door.Event) {
	switch {
	case e.Kind == door.Sync:
		v.catchUp()
		return
	case e.Kind != door.RequestChanged:
		return
	case e.Request.Risk != core.Read || recap.KindOf(e.Request) != "": // a count of reads can wait
		v.outdated = true
	}
	v.unseen = v.unseen || e.State.Settled()
	if !e.State.Settled() || !v.isNews(e.Request) {
		return
	}
	if recap.KindOf(e.Request) != "" && !v.shown {
		v.news++
	}
	if v.away.Stopped() {
		v.env.After(&v.away, awayAfter, v.catchUp)
	}
}

// isNews is false for a read, and for what the person did themselves and got.
func (v *recapView) isNews(r *core.Request) bool {
	you, d := v.env.State.Status.You.Name, r.Decision
	asDecided := d != nil && d.Kind == core.ByOperator && d.By == you && (r.State == core.Succeeded || r.State == core.Denied)
	return r.Agent != you && !asDecided && (r.Risk != core.Read || recap.KindOf(r) != "")
}

// catchUp shows what has happened since the last look, if that is more than the Queue shows anyway.
func (v *recapView) catchUp() {
	var since time.Time
	if v.shown {
		since = v.Since // what is on show stays until it is closed
	}
	first := !v.opened
	v.load(since, func() {
		others := recap.Total(slices.DeleteFunc(slices.Clone(v.Agents), func(a door.AgentRecap) bool {
			return a.Agent == v.env.State.Status.You.Name
		})...)
		ended := func(g door.RecapGroup) bool { return g.Kind != recap.Pending && g.Kind != recap.Running }
		switch {
		case others.Acts > 0 || slices.ContainsFunc(others.Groups, ended):
			v.unseen = true
			v.show()
		case others.Reads > 0 && first:
			v.env.Toast(v.title() + ": " + recap.Routine(others) + ". " + v.env.Keys.Key(keys.Recap) + " says whose.")
		}
	})
}

// load reads from a time or, if that is zero, from the last look.
func (v *recapView) load(since time.Time, then func()) {
	v.outdated = false
	v.recaps.Do(v.env, func(ctx context.Context) (door.Recap, error) {
		return v.env.Operator.Recap(ctx, core.Query{Since: since})
	}, func(r door.Recap, err error) {
		if err != nil {
			v.env.Fail(err)
			return
		}
		r.LastLook = r.LastLook || !since.IsZero() && v.LastLook
		if !v.opened {
			v.opened, v.opening = true, r.Until
		}
		v.set(r)
		then()
	})
}

// keepCurrent reads the recap again while it is in sight, with one call in flight however busy the runtime is.
func (v *recapView) keepCurrent() {
	if !v.outdated || !v.reread.Stopped() || v.recaps.Busy() {
		return
	}
	v.env.After(&v.reread, recapGap, func() {
		if !v.recaps.Busy() {
			v.load(v.Since, func() {})
		}
	})
}

// noteDrawn counts opening the console as a look, once the Queue is in sight.
func (v *recapView) noteDrawn() {
	if until := v.opening; !until.IsZero() {
		v.opening = time.Time{}
		v.markSeen(until)
	}
}

// notePresence counts a key or a decision as a look at what is on show.
func (v *recapView) notePresence() {
	v.away.Stop()
	switch {
	case !v.opened || v.env.State.Lost != "":
	case v.shown && v.unseen:
		v.unseen = v.outdated || v.recaps.Busy()
		v.markSeen(v.Until)
	case v.unseen:
		v.unseen = false
		v.markSeen(time.Time{})
	}
}

// markSeen reports no failure, which only means that the same is shown again.
func (v *recapView) markSeen(until time.Time) {
	v.env.Go(func(ctx context.Context) func() {
		_ = v.env.Operator.MarkSeen(ctx, until)
		return func() {}
	})
}
