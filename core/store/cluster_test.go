package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

// postgresOnly is what only a shared store does.
var postgresOnly = map[string]func(*testing.T, site){
	"members come and go":               membersComeAndGo,
	"a name has one holder":             nameHasOneHolder,
	"each call is handled once":         callsAreHandledOnce,
	"a caller gives up":                 callerGivesUp,
	"broadcasts":                        broadcastsArriveInOrder,
	"a runtime is killed":               runtimeIsKilled,
	"a runtime taken for dead rejoins":  runtimeTakenForDeadRejoins,
	"search reaches far back":           searchReachesFarBack,
	"a SQLite store moves in whole":     storeMovesInWhole,
	"a failed move leaves nothing":      failedMoveLeavesNothing,
	"a move hides no damage":            moveHidesNoDamage,
	"mistakes in the URL are explained": urlMistakesAreExplained,
}

// member is a runtime in a cluster.
type member struct {
	handle
	store.Cluster
}

func (s site) join(name string) member {
	s.Helper()
	h := s.open(name)
	return member{h, h.Store.(store.Cluster)}
}

// hasty is the same store, with a short grace period for absent runtimes.
func (s site) hasty() site {
	s.location += "&tapgate_grace=400ms"
	return s
}

func (m member) watch() <-chan string {
	changes := make(chan string, 100)
	background(m.t, func(ctx context.Context) error {
		return m.WatchMembers(ctx, func(names []string) { changes <- strings.Join(names, " ") })
	})
	return changes
}

func (m member) listen() <-chan string {
	m.t.Helper()
	heard := make(chan string, 100)
	background(m.t, func(ctx context.Context) error {
		return m.Listen(ctx, func(from string, message []byte) { heard <- from + ":" + string(message) })
	})
	equal(m.t, "the first call", receive(m.t, heard), ":")
	return heard
}

func (m member) serve(handle func(ctx context.Context, from string, payload []byte) []byte) {
	background(m.t, func(ctx context.Context) error { return m.Serve(ctx, handle) })
}

func echo(_ context.Context, from string, payload []byte) []byte {
	return append([]byte(from), payload...)
}

// calling makes a call in the background, whose reply must be that of [echo].
func (m member) calling(ctx context.Context, runtime, payload string) <-chan error {
	return background(m.t, func(context.Context) error {
		reply, err := m.Call(ctx, runtime, []byte(payload))
		if err == nil && string(reply) != "a"+payload {
			return fmt.Errorf("the reply to %.20q is %.20q", payload, reply)
		}
		return err
	})
}

func wantNeverHandled(t *testing.T, err, kind error) {
	t.Helper()
	wantError(t, err, kind)
	equal(t, "may have been handled", errors.Is(err, core.ErrUnknown), false)
}

func membersComeAndGo(t *testing.T, s site) {
	b := s.join("b")
	changes := b.watch()
	equal(t, "members", receive(t, changes), "b")
	a := s.join("a")
	equal(t, "members", receive(t, changes), "a b")
	check(t, a.Close())
	equal(t, "members", receive(t, changes), "b")
	wantNeverHandled(t, receive(t, b.calling(t.Context(), "a", "")), core.Unavailable)
}

func nameHasOneHolder(t *testing.T, s site) {
	holders := make([]store.Store, 3)
	winners := race(t, len(holders), func(i int) (err error) { // they also race to create the tables
		holders[i], err = postgres.Open(t.Context(), s.hasty().location, "a")
		return err
	})
	equal(t, "holders", len(winners), 1)
	check(t, holders[winners[0]].Note(t.Context(), "owner", "undisturbed"))
	check(t, holders[winners[0]].Close())
	s.open("a").wantIntact(0)
}

func callsAreHandledOnce(t *testing.T, s site) {
	a, b := s.join("a"), s.join("b")
	calls := []<-chan error{a.calling(t.Context(), "b", ""), a.calling(t.Context(), "b", strings.Repeat("\x00\xff", 1<<19))}
	var handled atomic.Int64
	b.serve(func(ctx context.Context, from string, payload []byte) []byte {
		handled.Add(1)
		return echo(ctx, from, payload)
	})
	for i := range 30 {
		calls = append(calls, a.calling(t.Context(), "b", fmt.Sprint(i)))
	}
	for _, call := range calls {
		check(t, receive(t, call))
	}
	equal(t, "calls handled", handled.Load(), int64(len(calls)))
	_, err := a.Call(t.Context(), "b", make([]byte, store.MaxCall+1))
	wantNeverHandled(t, err, core.Invalid)
}

func callerGivesUp(t *testing.T, s site) {
	a, b := s.join("a"), s.join("b")
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	wantNeverHandled(t, receive(t, a.calling(brief, "b", "before it serves")), context.DeadlineExceeded)

	progress := make(chan string, 4)
	b.serve(func(ctx context.Context, _ string, payload []byte) []byte {
		progress <- string(payload)
		<-ctx.Done()
		progress <- "cancelled"
		return nil
	})
	ctx, giveUp := context.WithCancel(t.Context())
	call := a.calling(ctx, "b", "while it serves")
	equal(t, "the handler", receive(t, progress), "while it serves")
	giveUp()
	err := receive(t, call)
	wantError(t, err, core.ErrUnknown)
	wantError(t, err, context.Canceled)
	equal(t, "the handler", receive(t, progress), "cancelled")

	a.calling(t.Context(), "b", "from one who leaves")
	receive(t, progress)
	check(t, a.Close())
	equal(t, "the handler", receive(t, progress), "cancelled")
}

func broadcastsArriveInOrder(t *testing.T, s site) {
	name := "a" + strings.Repeat(" long", 39)
	a, b := s.join(name), s.join("b")
	heardByA, heardByB := a.listen(), b.listen()
	messages := append([]string{"", "same", "same", strings.Repeat("\xff", store.MaxBroadcast)}, awkward...)
	for _, message := range messages {
		check(t, a.Broadcast(t.Context(), []byte(message)))
	}
	for _, message := range messages {
		equal(t, "the message", receive(t, heardByB), name+":"+message)
	}
	check(t, b.Broadcast(t.Context(), []byte("hello")))
	equal(t, "the first that the sender hears", receive(t, heardByA), "b:hello")
	wantError(t, a.Broadcast(t.Context(), bytes.Repeat([]byte{1}, store.MaxBroadcast+1)), core.Invalid)
}

// doomedVariable makes the test binary a runtime that starts a request for each call, and never finishes it.
const doomedVariable = "TAPGATE_TEST_DOOMED_RUNTIME"

func serveUntilKilled(url string) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	s, err := postgres.Open(ctx, url, "doomed")
	if err == nil {
		err = s.(store.Cluster).Serve(ctx, func(ctx context.Context, _ string, id []byte) []byte {
			if s.Save(ctx, store.Change{Request: request(string(id), core.Running)}) == nil {
				<-ctx.Done()
			}
			return nil
		})
	}
	cancel()
	log.Fatal(err)
}

func runtimeIsKilled(t *testing.T, s site) {
	a := s.hasty().join("a")
	changes, entries := a.watch(), a.follow("")
	equal(t, "members", receive(t, changes), "a")
	doomed := exec.CommandContext(t.Context(), os.Args[0])
	doomed.Env, doomed.Stderr = append(os.Environ(), doomedVariable+"="+s.location), os.Stderr
	check(t, doomed.Start())
	equal(t, "members", receive(t, changes), "a doomed")
	call := a.calling(t.Context(), "doomed", "r1")
	running := receive(t, entries)
	equal(t, "the writer", running.Runtime, "doomed")

	check(t, doomed.Process.Kill())
	_ = doomed.Wait()
	unclaimed := a.calling(t.Context(), "doomed", "r2")
	equal(t, "members", receive(t, changes), "a")
	wantError(t, receive(t, call), core.ErrUnknown)
	wantNeverHandled(t, receive(t, unclaimed), core.Unavailable)
	a.add(next(*running.Request, core.Unknown))

	back := s.join("doomed")
	wantError(t, back.Save(t.Context(), store.Change{Request: next(*running.Request, core.Succeeded)}), core.Conflict, "now unknown")
	back.add(request("r3", core.Pending))
	back.wantIntact(2)
}

func runtimeTakenForDeadRejoins(t *testing.T, s site) {
	a, b := s.join("a"), s.join("b")
	b.serve(echo)
	changes := a.watch()
	equal(t, "members", receive(t, changes), "a b")
	s.tamper(`DELETE FROM members WHERE runtime = 'b'`)
	equal(t, "members", receive(t, changes), "a")
	s.tamper(`SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND (classid::bigint << 32 | objid::bigint) = hashtextextended(channel() || 'b', 0)`)
	equal(t, "members", receive(t, changes), "a b")
	check(t, receive(t, a.calling(t.Context(), "b", "again")))
}

func databaseRestarts(t *testing.T, s site, server *pgtest.Server) {
	a, b := s.join("a"), s.join("b")
	changes, entries, heard := a.watch(), a.follow(""), a.listen()
	equal(t, "members", receive(t, changes), "a b")
	handling, restarted := make(chan struct{}, 2), make(chan struct{})
	b.serve(func(ctx context.Context, from string, payload []byte) []byte {
		handling <- struct{}{}
		select {
		case <-restarted:
		case <-ctx.Done():
		}
		return echo(ctx, from, payload)
	})
	call := a.calling(t.Context(), "b", "across the restarts")
	receive(t, handling)

	// Notes have no version to tell a repeat by, so they show whether a write happens exactly once.
	var writers sync.WaitGroup
	var written atomic.Int64
	stop := sync.OnceFunc(func() { close(restarted); writers.Wait() })
	defer stop()
	for _, m := range []member{a, b, a, b} {
		writers.Go(func() {
			for {
				if err := m.Note(t.Context(), "writer", fmt.Sprint(written.Add(1))); err != nil {
					t.Error(err)
				}
				select {
				case <-restarted:
					return
				case <-time.After(20 * time.Millisecond):
				}
			}
		})
	}
	seen := map[string]bool{}
	hear := func(n int) {
		for len(seen) < n {
			note := receive(t, entries).Note
			equal(t, "note "+note+" was heard before", seen[note], false)
			seen[note] = true
		}
	}
	for _, restart := range []func(testing.TB){server.Restart, server.Crash} {
		hear(int(written.Load()) + 10)
		restart(t)
		equal(t, "the sign of a loss", receive(t, heard), ":")
	}
	stop()
	hear(int(written.Load()))
	equal(t, "the journal", a.verify(), store.Verification{Entries: len(seen), Problems: []string{}})
	check(t, receive(t, call))
	equal(t, "calls handled again, and changes of members", len(handling)+len(changes), 0)
	check(t, b.Broadcast(t.Context(), []byte("still here")))
	equal(t, "the message", receive(t, heard), "b:still here")
}

func urlMistakesAreExplained(t *testing.T, s site) {
	s.tamper(`CREATE TABLE head (hat TEXT)`)
	const password = "hunter2"
	_, server, _ := strings.Cut(s.location, "@")
	for url, phrase := range map[string]string{
		s.location:           "a database of its own",
		s.location + "_none": "create it",
		strings.Replace(s.location, "/postgres?", "/none?", 1): "create it",
		s.location + "&tapgate_grace=soon":                     "such as 5s",
		"postgres://tapgate:" + password + "@" + server:        "check the user and the password",
		"postgres://tapgate:" + password + "%zz@" + server:     "percent-encoded",
	} {
		_, err := postgres.Open(t.Context(), url, "a")
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), password) {
			t.Errorf("error = %v, want %q and no password", err, phrase)
		}
	}
}
