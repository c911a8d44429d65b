package store_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// frozen returns a copy of a store that the first release wrote. Never write
// the files in testdata/format1 again: a new format gets a folder of its own.
func frozen(t testing.TB) site {
	t.Helper()
	file, err := os.Open("testdata/format1/tapgate.db.gz")
	check(t, err)
	defer file.Close()
	packed, err := gzip.NewReader(file)
	check(t, err)
	data, err := io.ReadAll(packed)
	check(t, err)
	s := sqliteSite(t)
	check(t, os.WriteFile(s.location, data, 0o600))
	return s
}

func TestFormat1StillOpens(t *testing.T) { wantFormat1(t, frozen(t).open("a")) }

// wantFormat1 reads all that the frozen store holds, and carries on from it.
func wantFormat1(t *testing.T, a handle) {
	ctx := t.Context()
	equal(t, "the journal", a.verify(), store.Verification{Entries: 7, Requests: 3, Problems: []string{}})
	requests, err := os.ReadFile("testdata/format1/requests.jsonl")
	check(t, err)
	for line := range bytes.Lines(requests) {
		var want, got map[string]json.RawMessage // later releases may add keys
		check(t, json.Unmarshal(line, &want))
		check(t, json.Unmarshal([]byte(jsonOf(t, a.request(strings.Trim(string(want["id"]), `"`)))), &got))
		for key := range want {
			equal(t, key, string(got[key]), string(want[key]))
		}
	}
	equal(t, "settled and open, by a word", a.ids(core.Query{Search: "caf"}), "sent waiting")
	equal(t, "by filters", a.ids(core.Query{Agent: "claude", States: []core.State{core.Denied, core.Pending}}), "refused waiting")
	keyed, err := a.Keyed(ctx, "retry-1")
	check(t, err)
	equal(t, "by key", keyed.ID, "sent")
	seen, err := a.Snapshot(ctx, "waiting")
	check(t, err)
	equal(t, "the screen", []any{seen.State.App, seen.Tree.Node(0).Text, string(seen.JPEG)}, []any{"com.example.shop", "Pay", "\xff\xd8\x00Pay"})
	pause, err := a.Get(ctx, "pause", "")
	check(t, err)
	equal(t, "the record", []any{string(pause.Value), pause.Version, pause.Expires.UTC()}, []any{`"owner"`, int64(2), noon.AddDate(100, 0, 0)})
	shop := a.tables("shop", orders)
	equal(t, "the plugin's rows", shop.rows(core.Page{}), []order{{ID: "a", Item: "tea", Cents: 900, Paid: true, Placed: noon, Extra: []byte(`{"hot":true}`)}, {ID: "b"}})
	_, err = shop.Insert(ctx, "orders", order{Item: "tea"})
	wantError(t, err, core.Conflict)

	approved := next(a.request("waiting"), core.Approved)
	approved.UpdatedAt = time.Now()
	a.add(approved)
	a.wantIntact(3)
	equal(t, "pruned", a.prune(0, 1), 2)
	a.wantIntact(1)
}

func storeMovesInWhole(t *testing.T, s site) {
	old := frozen(t)
	from := old.open("a")
	v, err := postgres.Import(t.Context(), s.location, from.Store)
	check(t, err)
	equal(t, "the copy's verification", v, from.verify())
	wantFormat1(t, s.open("a"))
	_, err = postgres.Import(t.Context(), s.location, from.Store)
	wantError(t, err, core.Conflict, "already holds a store")

	_, err = sqlite.Retire(old.location)
	wantError(t, err, core.Conflict, "open")
	check(t, from.Close())
	kept, err := sqlite.Retire(old.location)
	check(t, err)
	_, err = sqlite.Open(t.Context(), old.location, "a")
	wantError(t, err, core.Invalid, "moved to PostgreSQL", filepath.Base(kept))
	check(t, os.Rename(kept, old.location))
	wantFormat1(t, old.open("a"))
}

func failedMoveLeavesNothing(t *testing.T, s site) {
	check(t, s.open("a").Close())
	from := frozen(t).open("a")
	s.tamper(`CREATE RULE lose AS ON INSERT TO records DO INSTEAD NOTHING`)
	_, err := postgres.Import(t.Context(), s.location, from.Store)
	if err == nil || !strings.Contains(err.Error(), "records differs") {
		t.Fatalf("error = %v, want the lost records noticed", err)
	}
	s.tamper(`DROP RULE lose ON records`)
	_, err = postgres.Import(t.Context(), s.location, from.Store)
	check(t, err)
	wantFormat1(t, s.open("a"))
}

func moveHidesNoDamage(t *testing.T, s site) {
	old := frozen(t)
	old.tamper(`UPDATE requests SET body = 'gone' WHERE id = 'sent'`)
	v, err := postgres.Import(t.Context(), s.location, old.open("a").Store)
	check(t, err)
	equal(t, "problems", v.Problems, []string{`request "sent" was edited`})
}
