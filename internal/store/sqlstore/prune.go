package sqlstore

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Retention works in two steps. It removes requests, or only their pictures,
// wherever they stand, and writes an entry for each, so that the chain tells
// its work from tampering. Then it cuts the start off the journal (checkpoint.go).
// A request's idempotency key goes with it, and may then be used again.

const (
	// pruneBatch keeps each transaction short, so that other writes get their turn.
	pruneBatch = 200
	pruner     = "retention"
	// pruned is the state in the last entry of a request that retention removed.
	pruned core.State = "pruned"
)

// tier is one kind of thing that retention can remove.
type tier struct {
	risk         core.Risk // empty for any
	onlyPictures bool
}

// tiers are in the order in which they go when the journal is too large.
var tiers = []tier{
	{risk: core.Read},
	{risk: core.Act, onlyPictures: true},
	{risk: core.Commit, onlyPictures: true},
	{risk: core.Act},
	{},
}

// sweep removes the settled requests of one tier, oldest first.
type sweep struct {
	tier
	limit    string // the config key that calls for it
	maxBytes int64  // it stops once the journal is no larger
	// It takes only requests that were made before that position, and last changed before that time.
	beforeSeq, beforeTime int64
}

// removal is what one or more transactions of a sweep did.
type removal struct {
	store.Pruned
	newest int64 // the latest time at which one of its requests had changed
	fits   bool  // the journal is within the sweep's size
}

// retention is one run of Prune.
type retention struct {
	store   *Store
	done    removal
	horizon int64 // notes from before this time go too
}

// Prune implements [store.Journal].
func (s *Store) Prune(ctx context.Context, maxAge time.Duration, maxBytes int64) (removed int, err error) {
	r := &retention{store: s, horizon: math.MinInt64}
	past, err := r.history(ctx)
	if err != nil {
		return 0, err
	}
	if err := s.Write(ctx, func(tx *Tx) error { return tx.run(`DELETE FROM records WHERE expires <= $1`, past.trusted()) }); err != nil {
		return 0, err
	}
	if maxAge > 0 {
		r.horizon = past.ago(maxAge)
		err = r.byAge(ctx, past.now)
	}
	if err == nil && maxBytes > 0 {
		err = r.bySize(ctx, maxBytes)
	}
	if err == nil {
		err = r.checkpoint(ctx)
	}
	removed = r.done.Reads + r.done.Acts + r.done.Commits
	if err != nil {
		return removed, err
	}
	defer func() { _ = s.Erase(ctx) }() // a reader may hold it up, until the next time
	if removed+r.done.Pictures == 0 {
		return 0, nil
	}
	if err := s.Note(ctx, pruner, "pruned "+r.done.String()); err != nil {
		return removed, err
	}
	return removed, s.Retry(ctx, func() error { return s.dialect.Reclaim(ctx, s.db) })
}

// byAge spares whatever was made after a young request: only a clock that was behind makes that look old.
func (r *retention) byAge(ctx context.Context, now int64) error {
	young, err := Select(ctx, r.store, ScanOne[int64], `SELECT r.seq FROM requests r JOIN journal j ON j.request = r.id AND j.version = 1
		WHERE j.at BETWEEN $1 AND $2 ORDER BY r.seq LIMIT 1`, r.horizon, now)
	if err != nil {
		return err
	}
	return r.sweep(ctx, sweep{limit: "journal.max_age", maxBytes: math.MinInt64, beforeSeq: append(young, math.MaxInt64)[0], beforeTime: r.horizon})
}

// bySize moves the horizon once it reaches the last tier, since notes last as long as commits do.
func (r *retention) bySize(ctx context.Context, maxBytes int64) error {
	for _, t := range tiers {
		size, err := Select(ctx, r.store, ScanOne[int64], `SELECT size FROM head WHERE size > $1`, maxBytes)
		if err != nil || len(size) == 0 {
			return err
		}
		r.done.newest = math.MinInt64
		if err := r.sweep(ctx, sweep{t, "journal.max_size", maxBytes, math.MaxInt64, math.MaxInt64}); err != nil {
			return err
		}
	}
	r.horizon = max(r.horizon, r.done.newest)
	if !r.done.fits {
		r.horizon = math.MaxInt64
	}
	return nil
}

func (r *retention) sweep(ctx context.Context, w sweep) error {
	r.done.fits = false
	for after := int64(0); !r.done.fits; {
		batch, err := r.candidates(ctx, w, after)
		if err != nil || len(batch) == 0 {
			return err
		}
		after = batch[len(batch)-1]
		var part removal
		if err := r.store.Write(ctx, func(tx *Tx) (err error) {
			part, err = tx.sweep(w, batch)
			return err
		}); err != nil {
			return err
		}
		r.done.add(part.Pruned)
		r.done.newest, r.done.fits = max(r.done.newest, part.newest), part.fits
	}
	return nil
}

func (r *removal) add(more store.Pruned) {
	r.Reads += more.Reads
	r.Acts += more.Acts
	r.Commits += more.Commits
	r.Pictures += more.Pictures
}

// candidates asks the search index, which holds the settled requests and knows their risk.
func (r *retention) candidates(ctx context.Context, w sweep, after int64) ([]int64, error) {
	args := arguments{after, w.beforeSeq, pruneBatch}
	query := `SELECT search.rowid FROM search WHERE search.rowid > $1 AND search.rowid < $2`
	if w.risk != "" {
		query += ` AND ` + fmt.Sprintf(r.store.dialect.Match, args.bind(filtersOf(core.Query{Risk: w.risk})[0]))
	}
	if w.onlyPictures {
		query += ` AND EXISTS (SELECT 1 FROM requests WHERE seq = search.rowid AND (screen_size > 0 OR images IS NOT NULL))`
	}
	return selectFrom(ctx, r.store, r.store.db, ScanOne[int64], query+` ORDER BY search.rowid LIMIT $3`, args)
}

func (tx *Tx) sweep(w sweep, batch []int64) (done removal, err error) {
	for _, seq := range batch {
		if tx.head.size <= w.maxBytes {
			break
		}
		var v storedRequest
		var req core.Request
		if err := each(tx.ctx, tx.store.cached(tx.sql), selectStored+` WHERE r.seq = $1`, []any{seq}, v.scan); err != nil {
			return done, err
		}
		// One that was tampered with stays, for verification to name.
		sound := v.problem() == "" && decode([]byte(v.body), &req) == nil
		if !sound || !v.state.Settled() || v.at.Int64 >= w.beforeTime || w.risk != "" && req.Risk != w.risk {
			continue
		}
		if w.onlyPictures {
			done.Pictures++
			err = tx.removePictures(v)
		} else {
			done.count(req.Risk)
			err = tx.remove(v)
		}
		if err != nil {
			return done, err
		}
		done.newest = max(done.newest, v.at.Int64)
	}
	done.fits = tx.head.size <= w.maxBytes
	return done, tx.tally(done.Pruned, w.limit)
}

func (r *removal) count(risk core.Risk) {
	switch risk {
	case core.Read:
		r.Reads++
	case core.Commit:
		r.Commits++
	default:
		r.Acts++
	}
}

// removePictures makes a new version of the row, whose entry keeps the request's time and so its age.
func (tx *Tx) removePictures(v storedRequest) error {
	tx.head.size -= int64(len(v.images)) + v.screenSize
	size := v.size - int64(len(v.images))
	v.version, v.images = v.version+1, nil
	if err := tx.putRow(v.row, nil, size, 0); err != nil {
		return err
	}
	if err := tx.run(`DELETE FROM screens WHERE seq = $1`, v.seq); err != nil {
		return err
	}
	return tx.append(entry{at: v.at.Int64, actor: pruner, note: "pictures pruned", request: v.id, version: v.version, state: v.state, digest: v.digest()})
}

// remove leaves the request's entries to the next checkpoint. They no longer count towards the journal's size.
func (tx *Tx) remove(v storedRequest) error {
	for _, from := range []string{"requests WHERE seq", "screens WHERE seq", "search WHERE rowid"} {
		if err := tx.run(`DELETE FROM `+from+` = $1`, v.seq); err != nil {
			return err
		}
	}
	if err := tx.append(entry{at: time.Now().UnixMicro(), actor: pruner, note: string(pruned), request: v.id, version: v.version + 1, state: pruned}); err != nil {
		return err
	}
	var entries, notes int64
	err := tx.scan(`SELECT count(*), sum(length(note)) FROM journal WHERE request = $1`, []any{v.id}, &entries, &notes)
	tx.head.size -= v.size + v.screenSize + entries*entryOverhead + notes
	return err
}

// The record in which Prune keeps its running totals.
const prunedKind, prunedKey = "pruned", "total"

// PrunedSoFar returns the totals, which are zero if nothing was ever removed.
func PrunedSoFar(ctx context.Context, records store.Records) (store.Pruned, error) {
	total, _, err := kv.Bucket[store.Pruned]{Records: records, Kind: prunedKind}.Get(ctx, prunedKey)
	return total, err
}

// tally adds to the totals that [PrunedSoFar] reads.
func (tx *Tx) tally(more store.Pruned, limit string) error {
	if more == (store.Pruned{}) {
		return nil
	}
	kind, key := []byte(prunedKind), []byte(prunedKey)
	var value []byte
	if err := tx.scan(`SELECT value FROM records WHERE kind = $1 AND key = $2`, []any{kind, key}, &value); err != nil {
		return err
	}
	var total removal
	_ = json.Unmarshal(value, &total.Pruned) // there is none at first
	total.add(more)
	total.At, total.Limit = time.Now().UTC(), limit
	value, err := json.Marshal(total.Pruned)
	if err != nil {
		return err
	}
	return tx.run(`INSERT INTO records (kind, key, value, version) VALUES ($1, $2, $3, 1)
		ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value, version = records.version + 1`, kind, key, value)
}

// Erase implements [store.Eraser].
func (s *Store) Erase(ctx context.Context) error {
	if s.dialect.Erase == nil {
		return nil
	}
	return s.dialect.Erase(ctx, s.db)
}
