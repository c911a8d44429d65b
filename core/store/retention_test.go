package store_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

func (h handle) prune(maxAge time.Duration, maxBytes int64) int {
	h.t.Helper()
	removed, err := h.Prune(h.t.Context(), maxAge, maxBytes)
	check(h.t, err)
	return removed
}

func retentionByAge(t *testing.T, s site) {
	const old = 210 // more than one batch
	runtimes := s.rivals()
	a := runtimes[0]
	aged := func(id string, state core.State) core.Request {
		r := request(id, state)
		r.UpdatedAt = time.Now().Add(-48 * time.Hour)
		return r
	}
	waiting := a.save(store.Change{Request: aged("waiting", core.Pending), Snapshot: snapshot(t, "Pay")})
	slow := a.add(aged("slow", core.Running))
	seen := snapshot(t, "Old")
	race(t, old, func(i int) error {
		id := fmt.Sprint("old", i)
		return runtimes[i%2].Save(t.Context(), store.Change{Request: aged(id, core.Failed), Key: id, Snapshot: seen})
	})
	slow.UpdatedAt = time.Now()
	a.add(next(slow, core.Succeeded))
	runtimes[1].add(request("new", core.Denied))

	equal(t, "removed without bounds", a.prune(0, 0), 0)
	cursor, err := a.Head(t.Context())
	check(t, err)
	equal(t, "removed", a.prune(24*time.Hour, 0), old)
	equal(t, "removed again", a.prune(24*time.Hour, 0), 0)
	equal(t, "what is left", a.ids(core.Query{Search: "tap"}), "new slow waiting")
	equal(t, "all that followers hear", receive(t, a.follow(cursor)).Note, "pruned 210 acts")
	_, err = a.Keyed(t.Context(), "old7")
	wantError(t, err, core.NotFound)
	_, err = a.Snapshot(t.Context(), "waiting")
	check(t, err)
	a.wantIntact(3)

	runtimes[1].add(next(waiting, core.Approved))
	a.wantIntact(3)
	s.tamper(`DELETE FROM journal WHERE pos = (SELECT min(pos) FROM journal)`)
	a.wantProblem("was removed")
}

const day = 24 * time.Hour

// past saves a request that succeeded some time ago, with a screen and a picture in its result.
func (h handle) past(id string, risk core.Risk, ago time.Duration) {
	h.t.Helper()
	r := request(id, core.Running)
	r.Risk, r.UpdatedAt = risk, time.Now().Add(-ago)
	r = next(h.save(store.Change{Request: r, Snapshot: &core.Snapshot{JPEG: noise(fillSize / 2)}}), core.Succeeded)
	r.Result = &core.Result{Text: "done", Images: []core.Image{{MIME: "image/jpeg", Data: noise(fillSize / 2)}}}
	h.add(r)
}

func (h handle) hasPictures(id string) bool {
	h.t.Helper()
	_, err := h.Snapshot(h.t.Context(), id)
	images := h.request(id).Result.Images
	equal(h.t, "whether "+id+" has a screen, and images", err == nil, len(images) > 0)
	return err == nil
}

func (h handle) pruned() string {
	h.t.Helper()
	total, err := sqlstore.PrunedSoFar(h.t.Context(), h)
	check(h.t, err)
	return total.String() + " for " + total.Limit
}

func retentionBySize(t *testing.T, s site) {
	a := s.open("a")
	fill(a, "pending", core.Pending)
	a.past("paid", core.Commit, 0)
	a.past("tapped", core.Act, 0)
	for i := range 17 {
		a.past(fmt.Sprint(i), core.Read, 0)
	}
	const pendingScreen = fillSize * 11 / 10
	for _, step := range []struct {
		maxBytes     int64
		left, pruned string
		withPictures []string
	}{
		{5*fillSize + fillSize*3/4, "16 15 tapped paid pending", "15 reads", []string{"16", "15", "tapped", "paid"}},
		{2*fillSize + fillSize/2, "tapped paid pending", "17 reads, the pictures of 1 request", []string{"paid"}},
		{pendingScreen, "tapped paid pending", "17 reads, the pictures of 2 requests", nil},
		{-1, "paid pending", "17 reads, 1 act, the pictures of 2 requests", nil},
		{1, "pending", "17 reads, 1 act, 1 commit, the pictures of 2 requests", nil},
	} {
		if step.maxBytes < 0 {
			step.maxBytes = s.number(`SELECT size FROM head`) - 1
		}
		a.prune(0, step.maxBytes)
		equal(t, "what is left", a.ids(core.Query{}), step.left)
		equal(t, "what was pruned", a.pruned(), step.pruned+" for journal.max_size")
		for id := range strings.FieldsSeq(strings.TrimSuffix(step.left, "pending")) {
			equal(t, "whether "+id+" has pictures", a.hasPictures(id), slices.Contains(step.withPictures, id))
		}
		a.wantIntact(len(strings.Fields(step.left)))
	}
}

// The entries of pruned reads lie behind a commit's, and must not pile up there.
func retentionCompacts(t *testing.T, s site) {
	runtimes := s.rivals()
	a := runtimes[0]
	a.past("paid", core.Commit, 2*day)
	for i := range 10 {
		runtimes[i%2].past(fmt.Sprint(i), core.Read, day)
	}
	cursor, err := a.Head(t.Context())
	check(t, err)
	equal(t, "removed", a.prune(0, fillSize*3/2), 10)
	equal(t, "entries: the commit's, one for each read, and a note", a.verify().Entries, 2+10+1)
	equal(t, "the commit's pictures", a.hasPictures("paid"), true)
	equal(t, "all that followers hear", receive(t, a.follow(cursor)).Note, "pruned 10 reads")
	a.wantIntact(1)
	s.tamper(`DELETE FROM requests`)
	a.wantProblem(`request "paid" was removed`)
}

func TestNotesLastAsLongAsCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sqliteSite(t)
		a := s.open("a")
		check(t, a.Note(t.Context(), "owner", "paused"))
		time.Sleep(time.Second)
		a.past("paid", core.Commit, 0)
		for i := range 3 {
			a.past(fmt.Sprint(i), core.Read, 0)
		}
		const notes = `SELECT count(*) FROM journal WHERE note = 'paused' AND pos > 9`
		time.Sleep(time.Hour)
		a.prune(0, fillSize*3/2)
		equal(t, "notes carried past the reads", s.number(notes), 1)
		time.Sleep(time.Hour)
		a.prune(0, 1000)
		equal(t, "notes left after the commit", s.number(notes), 0)
		a.wantIntact(0)
	})
}

// damagesBeforePruning are to the journal of damageOutlastsPruning: 1 and 2 a commit, then six reads.
var damagesBeforePruning = map[string]damage{
	"a commit passed off as a read": {`UPDATE requests SET body = replace(body, '"commit"', '"read"') WHERE id = 'paid'`, `request "paid" was edited`},
	"a replaced screen":             {`UPDATE screens SET data = 'x' WHERE seq = 1`, `screen of request "paid"`},
	"a removed commit":              {`DELETE FROM requests WHERE id = 'paid'`, `request "paid" was removed`},
	"an edited entry":               {`UPDATE journal SET actor = 'someone else' WHERE pos = 2`, "entry 2 does not fit"},
	"a removed entry":               {`DELETE FROM journal WHERE pos = 1`, "entry 1 was removed"},
	"a pretended pruning": {
		`DELETE FROM requests WHERE id = 'paid'; UPDATE journal SET state = 'pruned' WHERE pos = 2`, "entry 2 does not fit",
	},
}

func damageOutlastsPruning(t *testing.T, s site, d damage) {
	a := s.open("a")
	a.past("paid", core.Commit, day)
	for i := range 6 {
		a.past(fmt.Sprint(i), core.Read, day)
	}
	s.tamper(d.statements)
	equal(t, "removed", a.prune(0, fillSize/2), 6)
	a.wantProblem(d.problem)
}

func clockAheadAgesNothingOut(t *testing.T, s site) {
	for _, maxAge := range []time.Duration{90 * day, day} {
		a := s.open("a")
		if a.ids(core.Query{}) == "" {
			a.past("paid", core.Commit, 365*day)
			scene := store.Record{Kind: "scene", Key: "send", Version: 1, Expires: time.Now().Add(-185 * day)}
			check(t, a.Put(t.Context(), scene))
		}
		equal(t, "removed at the jump", a.prune(maxAge, 0), 0)
		a.past(fmt.Sprint("since", maxAge), core.Read, 0)
		equal(t, "removed once there are new entries", a.prune(maxAge, 0), 0)
		equal(t, "records kept for when the clock is put right", s.number(`SELECT count(*) FROM records`), 1)
		check(t, a.Close())
	}
}

func clockBehindAgesNothingOut(t *testing.T, s site) {
	a := s.open("a")
	a.past("old", core.Commit, 5*day)
	a.past("young", core.Commit, day)
	a.past("misdated", core.Commit, 365*day)
	a.past("ahead", core.Commit, -365*day)
	a.prune(3*day, 0)
	equal(t, "what is left", a.ids(core.Query{}), "ahead misdated young")
	equal(t, "what was pruned", a.pruned(), "1 commit for journal.max_age")
	a.wantIntact(3)
}

func TestAnIdleJournalStillAges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := sqliteSite(t).open("a")
		a.past("paid", core.Commit, 0)
		days := 0
		for ; days < 100 && a.prune(30*day, 0) == 0; days++ {
			time.Sleep(day)
		}
		equal(t, "the day on which it went", days, 31)
		a.wantIntact(0)
	})
}

const fillSize = 100_000

// fill saves a request with a screen of about fillSize bytes that do not compress.
func fill(h handle, id string, state core.State) {
	h.t.Helper()
	h.save(store.Change{Request: request(id, state), Snapshot: &core.Snapshot{JPEG: noise(fillSize)}})
}

func noise(size int) []byte {
	data := make([]byte, size)
	rand.Read(data)
	return data
}
