package store_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

var (
	journalSize = flag.Int("requests", 100_000, "how many requests BenchmarkJournal saves first")
	journalFile = flag.String("keep", "", "the SQLite file in which BenchmarkJournal keeps them for its next run")
)

// percentiles times each run of f, and reports the median and the 99th percentile.
func percentiles(b *testing.B, f func()) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		f()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

var (
	vocabulary   = []string{"meeting", "invoice", "lunch", "settings", "wireless", "calendar", "photo", "reply", "order", "ticket", "battery"}
	capabilities = []string{"android.tap", "android.look", "android.type", "android.swipe", "messages.send"}
	endings      = []core.State{core.Succeeded, core.Succeeded, core.Succeeded, core.Succeeded, core.Denied, core.Failed}
)

func sample(i int) core.Request {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	word := func() string { return vocabulary[random.IntN(len(vocabulary))] }
	r := request(fmt.Sprintf("%010x", uint64(i)*0x9e3779b97f4a7c15>>24), endings[random.IntN(len(endings))])
	r.Agent, r.Device = fmt.Sprint("agent-", random.IntN(20)), fmt.Sprint("phone-", random.IntN(100))
	r.Capability, r.App = capabilities[random.IntN(len(capabilities))], "com.example."+word()
	r.Summary, r.Reason = fmt.Sprintf("Tap %q in %s", word(), word()), fmt.Sprintf("find the %s number %d", word(), i)
	r.Decision = &core.Decision{Approved: true, Kind: core.ByRule, By: "rule 2 {effect: allow, risk: act}", At: r.CreatedAt}
	return r
}

// BenchmarkDurableRequest takes one request through its three writes.
func BenchmarkDurableRequest(b *testing.B) {
	run := func(b *testing.B, s site) {
		a, i := s.open("a"), 0
		percentiles(b, func() {
			i++
			r := sample(i)
			r.State = core.Approved
			a.add(next(a.add(next(a.add(r), core.Running)), core.Succeeded))
		})
	}
	b.Run("sqlite", func(b *testing.B) { run(b, sqliteSite(b)) })
	b.Run("postgres", func(b *testing.B) { run(b, postgresSite(b, pgtest.Start(b, "fsync=on").URL(b))) })
	b.Run("three bare fsyncs", func(b *testing.B) {
		file, err := os.Create(filepath.Join(b.TempDir(), "bare"))
		check(b, err)
		defer file.Close()
		percentiles(b, func() {
			for range 3 {
				_, err := file.WriteAt(make([]byte, 4096), 0)
				check(b, err)
				check(b, file.Sync())
			}
		})
	})
}

// BenchmarkJournal reads a large journal, whose newest 1 % of requests still wait.
func BenchmarkJournal(b *testing.B) {
	full := sqliteSite(b)
	if *journalFile != "" {
		full.location = *journalFile
	}
	filler := full.open("a")
	if filler.ids(core.Query{Limit: 1}) == "" {
		const writers = 128
		race(b, writers, func(i int) (err error) {
			for ; i < *journalSize && err == nil; i += writers {
				r := sample(i)
				if i >= *journalSize/100*99 {
					r.State = core.Pending
				}
				err = filler.Save(b.Context(), store.Change{Request: r, Actor: r.Agent})
			}
			return err
		})
	}
	check(b, filler.Close())
	answers := map[string]string{} // the adapters must agree
	b.Run("sqlite", func(b *testing.B) { readJournal(b, sqliteSite(b), full, answers) })
	b.Run("postgres", func(b *testing.B) {
		server := pgtest.Start(b, "shared_buffers=128MB")
		moved, start := postgresSite(b, server.URL(b)), time.Now()
		v, err := postgres.Import(b.Context(), moved.location, full.open("a").Store)
		check(b, err)
		equal(b, "problems", v.Problems, []string{})
		b.Logf("moved %d requests in %v", v.Requests, time.Since(start))
		readJournal(b, postgresSite(b, server.URL(b)), moved, answers)
	})
}

func readJournal(b *testing.B, empty, full site, answers map[string]string) {
	startUp := func(s site) func(*testing.B) {
		check(b, s.open("a").Close())
		return func(b *testing.B) {
			percentiles(b, func() {
				a := s.open("idle")
				a.ids(core.Query{Limit: 1})
				check(b, a.Close())
			})
		}
	}
	b.Run("start-up empty", startUp(empty))
	b.Run("start-up full", startUp(full))
	a, middle := full.open("a"), sample(*journalSize/2).ID
	for _, tt := range []struct {
		name  string
		query core.Query
	}{
		{"first page", core.Query{}},
		{"middle page", core.Query{After: middle}},
		{"running requests", core.Query{States: []core.State{core.Running}, Runtime: "a"}},
		{"one state", core.Query{States: []core.State{core.Denied}}},
		{"agent and phone", core.Query{Agent: "agent-3", Device: "phone-7"}},
		{"one agent since a time", core.Query{Agent: "agent-3", Since: time.Unix(1, 0)}},
		{"word in all", core.Query{Search: "tap"}},
		{"one letter", core.Query{Search: "m", After: middle}},
		{"word in one", core.Query{Search: middle}},
		{"word in none", core.Query{Search: "zebra"}},
		{"common and rare word", core.Query{Search: "tap find " + middle}},
		{"three words and a state", core.Query{Search: "lunch photo invoice", States: []core.State{core.Failed}}},
		{"common words never together", core.Query{Search: "denied failed"}},
	} {
		tt.query.Limit = 50
		got := a.ids(tt.query)
		if want, known := answers[tt.name]; known {
			equal(b, tt.name, got, want)
		}
		answers[tt.name] = got
		b.Run(tt.name, func(b *testing.B) { percentiles(b, func() { a.ids(tt.query) }) })
	}
}
