package gate_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/store/sqlite"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

func TestAClockJumpExpiresWaitingRequests(t *testing.T) {
	l := start(t, "")
	l.must(l.Operator.Pause(t.Context(), true))
	pending, approved := l.Propose("lab.tap", pay), l.Approve(l.Propose("lab.tap", details))
	l.held(approved, "paused")
	l.Runtime.JumpClock(24 * time.Hour)
	l.want(pending, core.Expired, "nobody decided")
	l.want(approved, core.Expired, "could not run")
	l.wantNoInput()
}

// statusUntil returns the first status that a console hears and ok accepts. meanwhile runs once it is connected.
func (l lab) statusUntil(meanwhile func(), ok func(door.Status) bool) (found door.Status) {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), time.Minute)
	defer cancel()
	l.must(l.Operator.Watch(ctx, door.Watching{}, func(e door.Event) {
		if e.Kind == door.Sync {
			meanwhile()
		}
		if e.Status != nil && ctx.Err() == nil && ok(*e.Status) {
			found = *e.Status
			cancel()
		}
	}))
	if found.Runtime == "" {
		l.t.Fatal("the console never heard the awaited status")
	}
	return found
}

func complains(s door.Status, phrase string) bool {
	return slices.ContainsFunc(s.Problems, func(problem string) bool { return strings.Contains(problem, phrase) })
}

func TestPauseHoldsWhileTheDatabaseIsLocked(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", pay)
	db, err := sql.Open("sqlite", filepath.Join(l.Home, sqlite.FileName)+"?_txlock=immediate&_pragma=busy_timeout(60000)")
	l.must(err)
	defer db.Close()
	lock, err := db.Begin()
	l.must(err)

	l.must(l.Operator.Pause(t.Context(), true))
	status, err := l.Operator.Status(t.Context())
	if err != nil || !status.Paused || !complains(status, "cannot be recorded") {
		t.Fatalf("status = %+v, %v; want a pause that is said to be unrecorded", status, err)
	}
	l.statusUntil(func() { l.must(lock.Rollback()) }, func(s door.Status) bool { return s.Paused && !complains(s, "cannot be recorded") })
	l.Restart()
	l.held(l.Approve(req), "paused")
	l.wantNoInput()
	l.must(l.Operator.Pause(t.Context(), false))
	l.want(req, core.Succeeded, "")
}

func TestConsoleHearsThatPostgresIsDown(t *testing.T) {
	t.Parallel()
	db := pgtest.Start(t)
	l := lab{gatetest.Start(t, gatetest.Options{Config: "store: \"" + db.URL(t) + "\"", Plugins: []core.Plugin{sharedStore{}}}), t}
	l.must(l.Operator.Pause(t.Context(), true))
	down, paused := false, false
	l.statusUntil(func() { db.Stop(t) }, func(s door.Status) bool {
		if complains(s, "does not answer") && !down {
			down, paused = true, s.Paused
			db.Resume(t)
		}
		return down && !complains(s, "does not answer")
	})
	if !paused {
		t.Error("the pause was not shown during the outage")
	}
}
