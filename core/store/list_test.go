package store_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

func filtersSelect(t *testing.T, s site) {
	a := s.open("a")
	for i, edit := range []func(*core.Request){
		func(r *core.Request) { r.Risk, r.Capability = core.Commit, "messages.send" },
		func(r *core.Request) { r.State, r.Agent = core.Denied, "claude-code" },
		func(r *core.Request) { r.State, r.Device, r.Runtime = core.Running, "galaxy", "b" },
		func(r *core.Request) { r.State, r.Risk, r.Device = core.Succeeded, core.Commit, "galaxy" },
		func(r *core.Request) { r.State, r.Agent, r.Device = core.Failed, "pixel", "claude" },
	} {
		r := request(fmt.Sprint(i+1), core.Pending)
		edit(&r)
		a.add(r)
	}
	a.add(next(a.add(request("6", core.Pending)), core.Denied))
	for _, tt := range []struct {
		query core.Query
		want  string
	}{
		{core.Query{}, "6 5 4 3 2 1"},
		{core.Query{Oldest: true, Limit: 2}, "1 2"},
		{core.Query{States: []core.State{core.Pending}}, "1"},
		{core.Query{States: []core.State{core.Denied}}, "6 2"},
		{core.Query{States: []core.State{core.Running, core.Pending, core.Failed, core.Succeeded}}, "5 4 3 1"},
		{core.Query{States: []core.State{core.Expired}}, ""},
		{core.Query{Risk: core.Commit}, "4 1"},
		{core.Query{Agent: "claude"}, "6 4 3 1"},
		{core.Query{Agent: "%"}, ""},
		{core.Query{Device: "galaxy"}, "4 3"},
		{core.Query{Capability: "messages.send"}, "1"},
		{core.Query{Runtime: "b"}, "3"},
		{core.Query{Device: "galaxy", Risk: core.Commit, Search: "details", States: []core.State{core.Succeeded, core.Running}}, "4"},
	} {
		equal(t, jsonOf(t, tt.query), a.ids(tt.query), tt.want)
	}
	_, err := a.List(t.Context(), core.Query{Limit: -1})
	wantError(t, err, core.Invalid)
}

func sinceAndReadsSelect(t *testing.T, s site) {
	a := s.open("a")
	left := time.Now().Add(-time.Hour)
	add := func(id string, risk core.Risk, state core.State, at time.Duration) core.Request {
		r := request(id, state)
		r.Risk, r.CreatedAt, r.UpdatedAt = risk, left.Add(at), left.Add(at)
		return a.add(r)
	}
	late := next(add("ended-late", core.Commit, core.Pending, -time.Minute), core.Expired)
	add("old", core.Act, core.Succeeded, -time.Minute)
	add("open-read", core.Read, core.Pending, -time.Minute)
	add("read", core.Read, core.Succeeded, time.Minute)
	add("denied-read", core.Read, core.Denied, time.Minute)
	late.UpdatedAt = left.Add(time.Minute)
	a.add(late)
	for _, tt := range []struct {
		query core.Query
		want  string
	}{
		{core.Query{Since: left}, "denied-read read open-read ended-late"},
		{core.Query{Since: left, After: "read", Limit: 1}, "open-read"},
		{core.Query{Since: left, Risk: core.Commit, Search: "details", Limit: 5}, "ended-late"},
		{core.Query{Since: time.Now()}, "open-read"},
		{core.Query{HideReads: true}, "denied-read open-read old ended-late"},
		{core.Query{HideReads: true, States: []core.State{core.Succeeded}, Limit: 1}, "old"},
		{core.Query{HideReads: true, Since: left, Oldest: true, Limit: 5}, "ended-late open-read denied-read"},
	} {
		equal(t, jsonOf(t, tt.query), a.ids(tt.query), tt.want)
	}
}

func countsMatchTheList(t *testing.T, s site) {
	a := s.open("a")
	left := time.Now().Add(-time.Hour)
	for i := range 24 {
		r := request(fmt.Sprint(i), []core.State{core.Succeeded, core.Succeeded, core.Pending, core.Failed, core.Succeeded}[i%5])
		r.Agent, r.Risk = []string{"claude", "claude-code", "\x00 100%", ""}[i%4], []core.Risk{core.Read, core.Read, core.Act}[i%3]
		r.UpdatedAt = left.Add(time.Duration(i-6) * time.Minute)
		a.add(r)
	}
	for _, q := range []core.Query{
		{}, {Since: left, Risk: core.Read, States: []core.State{core.Succeeded}}, {Agent: "claude", Since: left}, {Agent: "nobody"},
	} {
		listed, err := a.List(t.Context(), q)
		check(t, err)
		want := map[string]int{}
		for _, r := range listed {
			want[r.Agent]++
		}
		got, err := a.Store.(store.Counter).CountByAgent(t.Context(), q)
		check(t, err)
		equal(t, jsonOf(t, q), got, want)
	}
}

// Open and settled requests are indexed apart, so each text is saved in both states.
func searchFinds(t *testing.T, s site) {
	a := s.open("a")
	for i, edit := range []func(*core.Request){
		func(r *core.Request) { r.Summary = `Send "Café at six" to Team A` },
		func(r *core.Request) { r.Reason = "ПРИВЕТ from the İstanbul Straße" },
		func(r *core.Request) {
			r.Params = json.RawMessage(`{"to":["+1 555 0100"],"text":"明天下午见 🙂"}`)
		},
		func(r *core.Request) { r.Decision = &core.Decision{By: "nightshift", Reason: "NOT this OR that"} },
		func(r *core.Request) { r.Error = "internationalisation failed for 100%_of them" },
		func(r *core.Request) { r.Params = json.RawMessage(`{"amount":4711}`) },
	} {
		for prefix, state := range map[string]core.State{"open": core.Pending, "done": core.Succeeded} {
			r := request(fmt.Sprint(prefix, i), state)
			edit(&r)
			a.add(r)
		}
	}
	const none = -1
	for search, want := range map[string]int{
		"cafe": 0, "CAFÉ": 0, "cafe\u0301": 0, "six  team": 0, "caf te": 0, `"at six"`: 0, "afe": none, "six привет": none,
		"привет": 1, "istanbul": 1, "straß": 1,
		"555": 2, "0100": 2, "下午": 2, "天下午": 2, "见": 2, "🙂": 2, "午下": none,
		"nightshift": 3, "NOT": 3, "this OR": 3, "six OR nightshift": none,
		"internationalisation": 4, "100%_of": 4, "4711": 5,
		`'; DROP TABLE search; --`: none, `terms:six*`: none, "six & !nul\x00\xff": none,
	} {
		var ids []string
		if want != none {
			ids = []string{fmt.Sprint("done", want), fmt.Sprint("open", want)}
		}
		equal(t, "search for "+search, slices.Sorted(strings.FieldsSeq(a.ids(core.Query{Search: search}))), ids)
	}
	equal(t, "search by ID", a.ids(core.Query{Search: "done3"}), "done3")
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprint("w", i))
	}
	_, err := a.List(t.Context(), core.Query{Search: strings.Join(many, " ")})
	wantError(t, err, core.Invalid, "at most 100")
}

func pagesCoverEverythingOnce(t *testing.T, s site) {
	a := s.open("a")
	var oldestFirst []string
	for i := range 23 {
		oldestFirst = append(oldestFirst, a.add(request(fmt.Sprint("r", i), []core.State{core.Pending, core.Failed, core.Denied}[i%3])).ID)
	}
	a.add(next(a.request("r3"), core.Expired)) // it keeps its place
	for _, q := range []core.Query{{}, {Oldest: true}, {Search: "tap"}, {Agent: "claude", Oldest: true}} {
		var got []string
		for q.Limit = 5; ; q.After = got[len(got)-1] {
			page := strings.Fields(a.ids(q))
			equal(t, "the size of a page", len(page), min(q.Limit, len(oldestFirst)-len(got)))
			if got = append(got, page...); len(page) < q.Limit {
				break
			}
		}
		if !q.Oldest {
			slices.Reverse(got)
		}
		equal(t, jsonOf(t, q), got, oldestFirst)
	}
	_, err := a.List(t.Context(), core.Query{After: "never"})
	wantError(t, err, core.NotFound, "first page")
}

// PostgreSQL scans the nearest rows before it asks its index.
func searchReachesFarBack(t *testing.T, s site) {
	a := s.open("a")
	for _, id := range []string{"r1", "r2", "r3"} {
		a.add(request(id, core.Failed))
	}
	s.tamper(`INSERT INTO search SELECT n, 'other' FROM generate_series(10, 6000) n; UPDATE head SET pos = 6000`)
	a.add(request("r4", core.Failed))
	equal(t, "the first page", a.ids(core.Query{Search: "details", Limit: 3}), "r4 r3 r2")
	equal(t, "the second", a.ids(core.Query{Search: "details", Limit: 3, After: "r2"}), "r1")
	equal(t, "the oldest first", a.ids(core.Query{Search: "details", Limit: 3, After: "r1", Oldest: true}), "r2 r3 r4")
}
