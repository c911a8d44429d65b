package recap

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Name is what a kind of group is called, after its count.
func Name(kind string) string {
	if kind == Changed {
		return "sent or changed"
	}
	return kind
}

// Count is a group in a few words: "2 expired".
func Count(g door.RecapGroup) string { return fmt.Sprint(g.Count, " ", Name(g.Kind)) }

// Routine counts what is in no group: "3 acts · 41 reads". It is empty if there is none.
func Routine(a door.AgentRecap) string {
	var parts []string
	if a.Acts > 0 {
		parts = append(parts, english.Plural(a.Acts, "act", ""))
	}
	if a.Reads > 0 {
		parts = append(parts, english.Plural(a.Reads, "read", ""))
	}
	return strings.Join(parts, " · ")
}

// State is a request's state, except that one that was sent back is not called denied.
func State(r *core.Request) string {
	if r.Revise != "" {
		return "sent back"
	}
	return string(r.State)
}

// Cause is why a request ended badly or is held, where its state does not say it.
func Cause(r *core.Request) string {
	if r.State == core.Expired || r.Revise != "" {
		return r.Revise
	}
	if r.State == core.Approved {
		return r.Note
	}
	return r.Error
}

// Start says when a recap starts: "14:02, 3 hours ago".
func Start(since, now time.Time) string {
	if now.Sub(since) < time.Minute {
		return Clock(since, now) + ", just now"
	}
	return Clock(since, now) + ", " + humanize.RelTime(since, now, "ago", "")
}

// Clock is a local time, with its date unless that is today's.
func Clock(t, now time.Time) string {
	t, now = t.Local(), now.Local()
	switch {
	case t.Year() != now.Year() && now.Sub(t) > 180*24*time.Hour:
		return t.Format("2006-01-02 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("Jan 2 15:04")
	}
	return t.Format("15:04")
}
