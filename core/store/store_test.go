package store_test

import (
	"context"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

// conformance is what every adapter must do. Each case gets an empty store.
var conformance = map[string]func(*testing.T, site){
	"a request comes back whole":             requestComesBackWhole,
	"a change must follow the last":          changeMustFollowTheLast,
	"one of many racing decisions wins":      oneDecisionWins,
	"a key finds its one request":            keyFindsItsRequest,
	"a screen stays with its request":        screenStaysWithItsRequest,
	"a closed store refuses":                 closedStoreRefuses,
	"since, and without reads":               sinceAndReadsSelect,
	"counts match the list":                  countsMatchTheList,
	"filters":                                filtersSelect,
	"search":                                 searchFinds,
	"pages":                                  pagesCoverEverythingOnce,
	"each runtime has its own chain":         eachRuntimeHasAChain,
	"following misses nothing":               followMissesNothing,
	"a foreign cursor is refused":            foreignCursorIsRefused,
	"retention by age":                       retentionByAge,
	"retention by size":                      retentionBySize,
	"retention compacts the journal":         retentionCompacts,
	"a clock ahead ages nothing out":         clockAheadAgesNothingOut,
	"a clock behind ages nothing out":        clockBehindAgesNothingOut,
	"records":                                recordsAreComparedAndSet,
	"records expire":                         recordsExpire,
	"a bucket loses no update":               bucketLosesNoUpdate,
	"table rows come back whole":             rowsComeBackWhole,
	"table filters, order and pages":         tableFilters,
	"table updates and deletes":              tableUpdatesAndDeletes,
	"unique indexes":                         uniqueIndexes,
	"migrating a table drops nothing":        migrationDropsNothing,
	"table names and values stay data":       namesAndValuesStayData,
	"mistakes with tables are explained":     tableMistakesAreExplained,
	"a store of a newer tapgate is refused":  newerStoreIsRefused,
	"a failing write spares those beside it": failingWriteSparesOthers,
}

func conform(t *testing.T, fresh func(*testing.T) site) {
	for name, test := range conformance {
		t.Run(name, func(t *testing.T) { test(t, fresh(t)) })
	}
	for name, damage := range damages {
		t.Run("verify finds "+name, func(t *testing.T) { verifyFinds(t, fresh(t), damage) })
	}
	for name, damage := range damagesBeforePruning {
		t.Run("pruning does not hide "+name, func(t *testing.T) { damageOutlastsPruning(t, fresh(t), damage) })
	}
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) site { return sqliteSite(t) })
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	fresh := func(t *testing.T) site { return postgresSite(t, server.URL(t)) }
	conform(t, fresh)
	for name, test := range postgresOnly {
		t.Run(name, func(t *testing.T) { test(t, fresh(t)) })
	}
	t.Run("the database restarts", func(t *testing.T) { databaseRestarts(t, fresh(t), server) })
}

func newerStoreIsRefused(t *testing.T, s site) {
	a := s.open("a")
	a.add(request("r1", core.Pending))
	check(t, a.Close())
	s.tamper(`INSERT INTO schema_version (version_id, is_applied) VALUES (999, TRUE)`)
	_, err := s.factory(t.Context(), s.location, "a")
	wantError(t, err, core.Invalid, "newer tapgate", "999", "upgrade tapgate")

	s.tamper(`DELETE FROM schema_version WHERE version_id = 999`)
	s.open("a").wantIntact(1)
}

func closedStoreRefuses(t *testing.T, s site) {
	a := s.open("a")
	following := background(t, func(ctx context.Context) error { return a.Follow(ctx, "", func(store.Entry) {}) })
	check(t, a.Close())
	wantError(t, receive(t, following), core.Unavailable, "closed")
	wantError(t, a.Note(t.Context(), "x", "y"), core.Unavailable, "closed")
	_, err := a.List(t.Context(), core.Query{})
	wantError(t, err, core.Unavailable, "closed")
}
