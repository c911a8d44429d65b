package store_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
)

func recordsAreComparedAndSet(t *testing.T, s site) {
	runtimes := s.rivals()
	a, ctx := runtimes[0], t.Context()
	var version int64
	for range 2 {
		winners := race(t, 8, func(i int) error {
			return runtimes[i%2].Put(ctx, store.Record{Kind: "lease", Key: "pixel", Value: []byte(jsonOf(t, []int{i})), Version: version + 1})
		})
		got, err := a.Get(ctx, "lease", "pixel")
		check(t, err)
		equal(t, "the record", []string{got.Kind, got.Key, string(got.Value)}, []string{"lease", "pixel", jsonOf(t, winners)})
		version = got.Version
	}
	wantError(t, a.Put(ctx, store.Record{Kind: "lease", Key: "pixel", Version: version + 2}), core.Conflict)

	// A writer who read the old record must not overwrite one made since, after as many writes.
	check(t, a.Delete(ctx, "lease", "pixel"))
	for _, holder := range []string{"first", "second"} {
		check(t, kv.Bucket[string]{Records: a, Kind: "lease"}.Set(ctx, "pixel", holder, time.Time{}))
	}
	wantError(t, a.Put(ctx, store.Record{Kind: "lease", Key: "pixel", Value: []byte(`"late"`), Version: version + 1}), core.Conflict)
	wantError(t, a.Put(ctx, store.Record{Kind: "lease", Key: strings.Repeat("k", 2001), Version: 1}), core.Invalid, "2000 bytes")

	names := kv.Bucket[string]{Records: a, Kind: "name"}
	keys := append([]string{"", "pixel", "Pixel"}, awkward...)
	for _, key := range keys {
		check(t, names.Set(ctx, key, key, time.Time{}))
	}
	for range 2 {
		check(t, a.Delete(ctx, "lease", "pixel"))
	}
	_, err := a.Get(ctx, "lease", "pixel")
	wantError(t, err, core.NotFound)
	all, err := names.All(ctx)
	check(t, err)
	equal(t, "the other kind, in order", all, slices.Sorted(slices.Values(keys)))
}

func recordsExpire(t *testing.T, s site) {
	a, ctx := s.open("a"), t.Context()
	grants := kv.Bucket[string]{Records: a, Kind: "grant"}
	check(t, grants.Set(ctx, "over", "over", time.Now().Add(-time.Second)))
	check(t, grants.Set(ctx, "live", "live", time.Now().Add(time.Hour)))
	_, found, err := grants.Get(ctx, "over")
	check(t, err)
	all, err := grants.All(ctx)
	check(t, err)
	equal(t, "found, and listed", []any{found, all}, []any{false, []string{"live"}})

	check(t, a.Put(ctx, store.Record{Kind: "grant", Key: "over", Value: []byte(`"anew"`), Version: 1}))
	a.prune(0, 0)
	all, err = grants.All(ctx)
	check(t, err)
	equal(t, "after pruning", all, []string{"live", "anew"})
}

func bucketLosesNoUpdate(t *testing.T, s site) {
	runtimes, ctx := s.rivals(), t.Context()
	bucket := func(i int) kv.Bucket[int] { return kv.Bucket[int]{Records: runtimes[i%2], Kind: "count"} }
	race(t, 16, func(i int) error {
		return bucket(i).Update(ctx, "steps", time.Time{}, func(n *int) error { *n++; return nil })
	})
	refused := errors.New("over budget")
	wantError(t, bucket(0).Update(ctx, "steps", time.Time{}, func(n *int) error { *n = 0; return refused }), refused)
	n, _, err := bucket(0).Get(ctx, "steps")
	check(t, err)
	equal(t, "the count", n, 16)
}
