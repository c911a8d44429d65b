package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"time"
)

const (
	// pruneBatch keeps each transaction short, so that other writes get their turn.
	pruneBatch = 200
	pruner     = "retention"
)

// bounds say which entries must go.
type bounds struct {
	before   int64 // in Unix microseconds
	maxBytes int64
	last     int64 // the newest position when pruning began
}

// oldEntry is an entry with what goes with it.
type oldEntry struct {
	entry
	seq   sql.NullInt64 // of its request, if this is the request's last entry
	bytes sql.NullInt64
}

// Prune implements [store.Journal].
func (s *Store) Prune(ctx context.Context, maxAge time.Duration, maxBytes int64) (removed int, err error) {
	now := time.Now()
	b := bounds{before: math.MinInt64, maxBytes: math.MaxInt64}
	if maxAge > 0 {
		b.before = now.Add(-maxAge).UnixMicro()
	}
	if maxBytes > 0 {
		b.maxBytes = maxBytes
	}
	err = s.Write(ctx, func(tx *Tx) error {
		b.last = tx.head.pos
		return tx.run(`DELETE FROM records WHERE expires <= $1`, now.UnixMicro())
	})
	for entries := pruneBatch; err == nil && entries == pruneBatch; {
		var requests int
		if err = s.Write(ctx, func(tx *Tx) (err error) {
			entries, requests, err = tx.prune(b)
			return err
		}); err == nil {
			removed += requests
		}
	}
	if err != nil || removed == 0 {
		return removed, err
	}
	if err := s.Note(ctx, pruner, fmt.Sprintf("pruned the oldest settled requests (%d)", removed)); err != nil {
		return removed, err
	}
	return removed, s.Retry(ctx, func() error { return s.dialect.Reclaim(ctx, s.db) })
}

// prune cuts one batch off the start of the journal.
func (tx *Tx) prune(b bounds) (entries, requests int, err error) {
	oldest, err := tx.oldest(b.last)
	if err != nil {
		return 0, 0, err
	}
	checkpoints := map[string][]byte{}
	var settled []any
	for _, e := range oldest {
		if e.at >= b.before && tx.head.size <= b.maxBytes {
			break
		}
		entries++
		tx.head.pruned, checkpoints[e.runtime] = e.pos, e.hash
		tx.head.size -= e.size()
		switch {
		case !e.seq.Valid:
		case e.state.Settled():
			settled = append(settled, e.seq.Int64)
			tx.head.size -= e.bytes.Int64
		default: // an open request stays, so what vouches for it moves to the end
			e.at, e.note = time.Now().UnixMicro(), "carried past a checkpoint"
			if err := tx.append(e.entry); err != nil {
				return 0, 0, err
			}
		}
	}
	if entries == 0 {
		return 0, 0, nil
	}
	return entries, len(settled), tx.cut(checkpoints, settled)
}

func (tx *Tx) oldest(last int64) (oldest []oldEntry, err error) {
	err = each(tx.ctx, tx.sql, `SELECT `+entryColumns+`, r.seq, r.size + r.screen_size
		FROM journal j LEFT JOIN requests r ON r.id = j.request AND r.version = j.version
		WHERE j.pos > $1 AND j.pos <= $2 ORDER BY j.pos LIMIT $3`, []any{tx.head.pruned, last, pruneBatch},
		func(rows *sql.Rows) error {
			var e oldEntry
			err := rows.Scan(e.fields(&e.seq, &e.bytes)...)
			oldest = append(oldest, e)
			return err
		})
	return oldest, err
}

func (tx *Tx) cut(checkpoints map[string][]byte, settled []any) error {
	for runtime, hash := range checkpoints {
		if err := tx.run(`UPDATE chains SET checkpoint = $1 WHERE runtime = $2`, hash, runtime); err != nil {
			return err
		}
	}
	if len(settled) > 0 {
		var args arguments
		list := args.bindAll(settled)
		for _, from := range []string{"requests WHERE seq", "screens WHERE seq", "search WHERE rowid"} {
			if err := tx.runBuilt(`DELETE FROM `+from+` IN `+list, args...); err != nil {
				return err
			}
		}
	}
	return tx.run(`DELETE FROM journal WHERE pos <= $1`, tx.head.pruned)
}
