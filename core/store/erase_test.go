package store_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// holds reports whether the database or its write-ahead log has those bytes.
func (s site) holds(text string) bool {
	database, _ := os.ReadFile(s.location)
	log, _ := os.ReadFile(s.location + "-wal")
	return bytes.Contains(append(database, log...), []byte(text))
}

func TestWhatIsOverwrittenOrPrunedIsErased(t *testing.T) {
	s := sqliteSite(t)
	h := s.open("a")
	r := h.add(core.Request{ID: "r1", Version: 1, State: core.Pending, Risk: core.Read, Summary: strings.Repeat("overwritten ", 2000), UpdatedAt: time.Now()})
	r.Version, r.State, r.Summary = 2, core.Denied, "xylophone"
	h.add(r)
	check(t, h.Store.(store.Eraser).Erase(t.Context()))
	if s.holds("overwritten") || !s.holds("xylophone") {
		t.Error("the files hold the old summary, or lack the new one")
	}
	if removed, err := h.Prune(t.Context(), 0, 1); removed != 1 || s.holds("ylophone") {
		t.Errorf("%d pruned (%v), and the files hold it: %t", removed, err, s.holds("ylophone"))
	}
}

func TestWhatAnEarlierReleaseDeletedIsErased(t *testing.T) {
	s := sqliteSite(t)
	check(t, s.open("a").Close())
	s.tamper(`PRAGMA user_version = 0; CREATE TABLE gone (text); INSERT INTO gone VALUES (printf('%.9000c xylophone', 'x')); DELETE FROM gone`)
	if !s.holds("xylophone") {
		t.Fatal("nothing was left to erase")
	}
	if s.open("a"); s.holds("xylophone") {
		t.Error("it is still there")
	}
}
