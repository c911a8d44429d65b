package store_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

func requestComesBackWhole(t *testing.T, s site) {
	r := request("r1", core.Succeeded)
	r.Params = json.RawMessage(`{"z":"<a href='x'>&\u0000","a":12345678901234567890}`)
	r.Reason, r.Agent, r.Details = strings.Join(awkward, " "), "nul\x00agent", awkward
	r.Decision = &core.Decision{Approved: true, Kind: core.ByOperator, By: "owner", At: r.CreatedAt}
	r.Result = &core.Result{Text: "done", Data: json.RawMessage(`{"id":9007199254740993}`), Images: []core.Image{{MIME: "image/png", Data: []byte{0, 1, 255}}}}
	first := s.open("a")
	first.add(r)
	check(t, first.Close())

	a := s.open("a")
	got := a.request("r1")
	sameJSON(t, "the request", got, r)
	equal(t, "its parameters", string(got.Params), string(r.Params))
	listed, err := a.List(t.Context(), core.Query{Agent: r.Agent})
	check(t, err)
	r.Result.Images = nil
	sameJSON(t, "the list, which has no images", listed, []core.Request{r})
	for _, id := range append(awkward, "", "r", "R1", "\xff") {
		_, err = a.Request(t.Context(), id)
		wantError(t, err, core.NotFound)
	}
	a.wantIntact(1)
}

func changeMustFollowTheLast(t *testing.T, s site) {
	a := s.open("a")
	save := func(r core.Request) error { return a.Save(t.Context(), store.Change{Request: r, Actor: r.Agent}) }
	pending := a.add(request("r1", core.Pending))
	approved := a.add(next(pending, core.Approved))

	wantError(t, save(request("r1", core.Running)), core.Conflict)
	wantError(t, save(next(pending, core.Denied)), core.Conflict, "now approved")
	wantError(t, save(next(next(approved, core.Running), core.Succeeded)), core.Conflict)
	wantError(t, save(next(request("r2", core.Pending), core.Approved)), core.NotFound)
	wantError(t, save(request("", core.Pending)), core.Invalid)
	broken := request("r3", core.Pending)
	broken.Params = json.RawMessage(`{`)
	wantError(t, save(broken), core.Invalid)
	check(t, save(approved)) // a writer who never heard the answer may repeat itself

	failed := a.add(next(approved, core.Failed))
	wantError(t, save(next(failed, core.Running)), core.Conflict, "ended as failed")
	equal(t, "what the refused writes left", a.verify(), store.Verification{Entries: 3, Requests: 1, Problems: []string{}})
}

func oneDecisionWins(t *testing.T, s site) {
	const rounds = 10
	runtimes := s.rivals()
	for round := range rounds {
		pending := runtimes[0].add(request(fmt.Sprint("r", round), core.Pending))
		winners := race(t, 8, func(i int) error {
			decided := next(pending, []core.State{core.Approved, core.Denied, core.Cancelled}[i%3])
			decided.Decision = &core.Decision{By: fmt.Sprint(i)}
			return runtimes[i%2].Save(t.Context(), store.Change{Request: decided})
		})
		equal(t, "winners", fmt.Sprint(winners), "["+runtimes[1].request(pending.ID).Decision.By+"]")
	}
	equal(t, "entries", runtimes[0].verify().Entries, 2*rounds)
	runtimes[1].wantIntact(rounds)
}

func keyFindsItsRequest(t *testing.T, s site) {
	runtimes := s.rivals()
	key := strings.Repeat(strings.Join(awkward, "\xff"), 100)
	winners := race(t, 8, func(i int) error {
		return runtimes[i%2].Save(t.Context(), store.Change{Request: request(fmt.Sprint(i), core.Pending), Key: key})
	})
	a := runtimes[0]
	equal(t, "winners", fmt.Sprint(winners), "["+a.ids(core.Query{})+"]")

	settled := a.add(next(a.request(fmt.Sprint(winners[0])), core.Denied))
	found, err := a.Keyed(t.Context(), key)
	check(t, err)
	sameJSON(t, "the key's request", found, settled)

	a.add(request("keyless", core.Pending))
	a.add(request("keyless too", core.Pending))
	for _, other := range []string{"", key + "x"} {
		_, err = a.Keyed(t.Context(), other)
		wantError(t, err, core.NotFound)
	}
	a.wantIntact(3)
}

func screenStaysWithItsRequest(t *testing.T, s site) {
	a := s.open("a")
	wantScreen := func(text string) {
		t.Helper()
		got, err := a.Snapshot(t.Context(), "r1")
		check(t, err)
		sameJSON(t, "the screen", got, snapshot(t, text))
		a.wantIntact(1)
	}
	r := a.add(request("r1", core.Pending))
	_, err := a.Snapshot(t.Context(), "r1")
	wantError(t, err, core.NotFound)

	r = a.save(store.Change{Request: next(r, core.Pending), Snapshot: snapshot(t, "Pay 12")})
	approved := a.add(next(r, core.Approved))
	wantScreen("Pay 12")
	wantError(t, a.Save(t.Context(), store.Change{Request: next(r, core.Pending), Snapshot: snapshot(t, "lost the race")}), core.Conflict)
	wantScreen("Pay 12")
	a.save(store.Change{Request: next(approved, core.Pending), Snapshot: snapshot(t, "Pay 120")})
	wantScreen("Pay 120")
}

// Writes that wait together share a transaction.
func failingWriteSparesOthers(t *testing.T, s site) {
	a := s.open("a")
	tables := a.tables("shop", orders)
	winners := race(t, 40, func(i int) error {
		if i%2 == 0 {
			return a.Save(t.Context(), store.Change{Request: request(fmt.Sprint(i), core.Pending)})
		}
		_, err := tables.Insert(t.Context(), "orders", order{ID: "same"})
		return err
	})
	equal(t, "writes that succeeded", len(winners), 21)
	a.wantIntact(20)
}
