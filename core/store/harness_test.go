package store_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// patience bounds every wait. It is long because it only matters to a failing test.
const patience = 60 * time.Second

func TestMain(m *testing.M) {
	if url := os.Getenv(doomedVariable); url != "" {
		serveUntilKilled(url)
	}
	goleak.VerifyTestMain(m)
}

// site is one store, which a test can open, and edit behind its back.
type site struct {
	testing.TB
	factory  store.Factory
	driver   string
	location string
}

func sqliteSite(t testing.TB) site {
	return site{t, sqlite.Open, "sqlite", filepath.Join(t.TempDir(), sqlite.FileName)}
}

func postgresSite(t testing.TB, url string) site { return site{t, postgres.Open, "pgx", url} }

// open opens the store as a runtime, until the test ends.
func (s site) open(runtime string) handle {
	s.Helper()
	opened, err := s.factory(s.Context(), s.location, runtime)
	check(s, err)
	s.Cleanup(func() { _ = opened.Close() })
	return handle{opened, s}
}

// rivals returns two runtimes, or the same one twice where a store is for one at a time.
func (s site) rivals() [2]handle {
	s.Helper()
	a := s.open("a")
	if _, shared := a.Store.(store.Cluster); !shared {
		return [2]handle{a, a}
	}
	return [2]handle{a, s.open("b")}
}

// tamper runs statements as another program would.
func (s site) tamper(statements string) {
	s.Helper()
	db, err := sql.Open(s.driver, s.location)
	check(s, err)
	defer db.Close()
	_, err = db.ExecContext(s.Context(), statements)
	check(s, err)
}

// number reads one number from behind the store's back.
func (s site) number(query string) (n int64) {
	s.Helper()
	db, err := sql.Open(s.driver, s.location)
	check(s, err)
	defer db.Close()
	check(s, db.QueryRowContext(s.Context(), query).Scan(&n))
	return n
}

// handle is an open store whose helpers fail the test on any error.
type handle struct {
	store.Store
	t testing.TB
}

func (h handle) save(c store.Change) core.Request {
	h.t.Helper()
	check(h.t, h.Save(h.t.Context(), c))
	return c.Request
}

func (h handle) add(r core.Request) core.Request {
	h.t.Helper()
	return h.save(store.Change{Request: r, Actor: r.Agent})
}

func (h handle) request(id string) core.Request {
	h.t.Helper()
	r, err := h.Request(h.t.Context(), id)
	check(h.t, err)
	return r
}

// ids lists the IDs of a query's requests, with spaces between.
func (h handle) ids(q core.Query) string {
	h.t.Helper()
	found, err := h.List(h.t.Context(), q)
	check(h.t, err)
	ids := make([]string, len(found))
	for i, r := range found {
		ids[i] = r.ID
	}
	return strings.Join(ids, " ")
}

func (h handle) verify() store.Verification {
	h.t.Helper()
	v, err := h.Verify(h.t.Context())
	check(h.t, err)
	return v
}

func (h handle) wantIntact(requests int) {
	h.t.Helper()
	if v := h.verify(); len(v.Problems) > 0 || v.Requests != requests {
		h.t.Fatalf("Verify = %+v, want %d requests and no problem", v, requests)
	}
}

// follow delivers the entries after a cursor until the test ends.
func (h handle) follow(after string) <-chan store.Entry {
	entries := make(chan store.Entry, 1000)
	background(h.t, func(ctx context.Context) error {
		return h.Follow(ctx, after, func(e store.Entry) { entries <- e })
	})
	return entries
}

// background runs f until the test ends, and returns what it ends with.
func background(t testing.TB, f func(context.Context) error) <-chan error {
	ended := make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() { ended <- f(t.Context()) })
	t.Cleanup(running.Wait)
	return ended
}

func receive[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// race runs f in n goroutines at once, and returns those that did not lose with a [core.Conflict].
func race(t testing.TB, n int, f func(i int) error) (winners []int) {
	t.Helper()
	errs := make([]error, n)
	var racers sync.WaitGroup
	for i := range n {
		racers.Go(func() { errs[i] = f(i) })
	}
	racers.Wait()
	for i, err := range errs {
		if !errors.Is(err, core.Conflict) {
			check(t, err)
			winners = append(winners, i)
		}
	}
	return winners
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError wants an error of a kind that says each of the phrases.
func wantError(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("error = %v, want %v", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("error = %v, want it to say %q", err, phrase)
		}
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func sameJSON(t testing.TB, what string, got, want any) {
	t.Helper()
	equal(t, what, jsonOf(t, got), jsonOf(t, want))
}

func jsonOf(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return string(data)
}

func request(id string, state core.State) core.Request {
	now := time.Now()
	return core.Request{
		ID: id, Version: 1, Revision: 1, State: state, Risk: core.Act, Capability: "android.tap", Params: json.RawMessage(`{"element":3}`),
		Agent: "claude", Device: "pixel", Runtime: "a", Channel: core.Stdio, Summary: `Tap "Details"`, CreatedAt: now, UpdatedAt: now,
	}
}

func next(r core.Request, state core.State) core.Request {
	r.Version++
	r.State = state
	return r
}

func snapshot(t testing.TB, text string) *core.Snapshot {
	t.Helper()
	tree, err := screen.Parse(fmt.Appendf(nil, `<hierarchy rotation="0"><node text=%q class="android.widget.Button" bounds="[0,0][100,50]"/></hierarchy>`, text))
	check(t, err)
	return &core.Snapshot{State: adb.State{App: "com.example.shop", Awake: true}, Tree: tree, JPEG: []byte("\xff\xd8\x00" + text), At: time.Unix(1_800_000_000, 0).UTC()}
}

// awkward is text that would do harm, or be lost, if it were ever taken for SQL.
var awkward = []string{
	`'; DROP TABLE requests; --`, `" OR ""="`, `$1 ? :x @y`, `%`, `_`, `\`, `%s %[2]s`, "nul\x00byte", "two\nlines", "<&>", "日本語 🙂", "007", "1e3", " ",
}
