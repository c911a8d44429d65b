package store_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

type damage struct{ statements, problem string }

// The journal of verifyFinds: 1 r1 pending, 2 r1 denied, 3 a note, 4 r2 pending, 5 a note.
var damages = map[string]damage{
	"an edited actor":          {`UPDATE journal SET actor = 'someone else' WHERE pos = 2`, "entry 2 does not fit"},
	"an edited last entry":     {`UPDATE journal SET note = 'paused' WHERE pos = 5`, "entry 5 does not fit"},
	"a removed entry":          {`DELETE FROM journal WHERE pos = 3`, "entry 3 was removed"},
	"a removed first entry":    {`DELETE FROM journal WHERE pos = 1`, "entry 1 was removed"},
	"a truncated journal":      {`DELETE FROM journal WHERE pos > 3`, "entries 4 to 5 were removed"},
	"a head wound back":        {`DELETE FROM journal WHERE pos = 5; UPDATE head SET pos = 4`, "does not end on its recorded hash"},
	"a pretended pruning":      {`DELETE FROM journal WHERE pos = 1; UPDATE head SET pruned = 1`, "entry 2 does not fit"},
	"an edited request":        {`UPDATE requests SET body = replace(body, 'denied', 'succeeded')`, `request "r1" was edited`},
	"a removed request":        {`DELETE FROM requests WHERE id = 'r1'`, `request "r1" was removed`},
	"a request wound back":     {`UPDATE requests SET version = 1 WHERE id = 'r1'`, "earlier version"},
	"a forged request":         {`UPDATE requests SET id = 'r9' WHERE id = 'r2'`, `request "r9" has no entry`},
	"a request kept off lists": {`DELETE FROM waiting`, `request "r2" was edited`},
	"a replaced screen":        {`UPDATE screens SET data = 'x'`, `screen of request "r1"`},
	"a removed screen":         {`DELETE FROM screens; UPDATE requests SET screen = NULL`, `screen of request "r1"`},
}

func verifyFinds(t *testing.T, s site, d damage) {
	a := s.open("a")
	a.add(next(a.save(store.Change{Request: request("r1", core.Pending), Snapshot: snapshot(t, "Pay")}), core.Denied))
	check(t, a.Note(t.Context(), "owner", "paused"))
	a.add(request("r2", core.Pending))
	check(t, a.Note(t.Context(), "owner", "resumed"))
	a.wantIntact(2)

	s.tamper(d.statements)
	a.wantProblem(d.problem)
	if a.Note(t.Context(), "owner", "carried on") == nil && len(a.verify().Problems) == 0 {
		t.Error("a later write hid the damage")
	}
}

func (h handle) wantProblem(phrase string) {
	h.t.Helper()
	if problems := strings.Join(h.verify().Problems, "\n"); !strings.Contains(problems, phrase) {
		h.t.Fatalf("problems = %q, want %q", problems, phrase)
	}
}

func eachRuntimeHasAChain(t *testing.T, s site) {
	for i, runtime := range []string{"a", "b", "a", "b"} {
		h := s.open(runtime)
		h.add(request(fmt.Sprint("r", i), core.Pending))
		h.wantIntact(i + 1)
		check(t, h.Close())
	}
	s.tamper(`UPDATE journal SET hash = 'x' WHERE pos = 1`)
	problems := s.open("c").verify().Problems
	equal(t, "problems", len(problems), 2)
	for i, pos := range []int{1, 3} {
		if want := fmt.Sprintf(`entry %d does not fit the chain of runtime "a"`, pos); !strings.HasPrefix(problems[i], want) {
			t.Errorf("problem = %q, want %q", problems[i], want)
		}
	}
}

func followMissesNothing(t *testing.T, s site) {
	const writers, each = 6, 15
	runtimes := s.rivals()
	a := runtimes[0]
	check(t, a.Note(t.Context(), "owner", "before the cursor"))
	start, err := a.Head(t.Context())
	check(t, err)
	live := a.follow(start)
	race(t, writers, func(w int) error {
		for i := range each {
			r := request(fmt.Sprint(w, "-", i), core.Running)
			for _, version := range []core.Request{r, next(r, core.Succeeded)} {
				if err := runtimes[w%2].Save(t.Context(), store.Change{Request: version}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	check(t, runtimes[1].Note(t.Context(), "owner", "the end"))

	late := runtimes[1].follow(start) // catches up over several pages
	states := map[string][]core.State{}
	for range 2 * writers * each {
		e := receive(t, live)
		equal(t, "the order that both followers see", receive(t, late).Cursor, e.Cursor)
		states[e.Request.ID] = append(states[e.Request.ID], e.State)
	}
	for id, seen := range states {
		equal(t, "the states of "+id, seen, []core.State{core.Running, core.Succeeded})
	}
	last := receive(t, live)
	end, err := a.Head(t.Context())
	check(t, err)
	equal(t, "the last entry", []any{last.Cursor, last.Actor, last.Note, last.Request == nil}, []any{end, "owner", "the end", true})
	equal(t, "the first entry", receive(t, a.follow("")).Note, "before the cursor")
}

// To wait for a cursor of another store would skip every entry up to it.
func foreignCursorIsRefused(t *testing.T, s site) {
	a := s.open("a")
	check(t, a.Note(t.Context(), "owner", "paused"))
	for _, cursor := range []string{"x", "-1", "1 OR 1", "2", strings.Repeat("9", 30)} {
		ended := background(t, func(ctx context.Context) error { return a.Follow(ctx, cursor, func(store.Entry) {}) })
		wantError(t, receive(t, ended), core.Invalid, "not a cursor")
	}
}
