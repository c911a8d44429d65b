package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"time"
)

const (
	// followerLag is how long an entry stays in its place, so that no follower misses it.
	followerLag = 10 * time.Minute
	// carried is the state of a note that was moved, which followers have already heard.
	carried = "carried"
	// wasPruned is the condition that retention removed the request of the entry j.
	wasPruned = `EXISTS (SELECT 1 FROM journal p WHERE p.request = j.request AND p.state = 'pruned')`
)

// cut says how much to take off the start of the journal.
type cut struct {
	last    int64 // the newest position when it began
	horizon int64 // entries before this time are not kept for their own sake
	// compact goes on past the entries that are kept, by moving them to the end.
	compact bool
}

// oldEntry is an entry with what depends on it.
type oldEntry struct {
	entry
	stored sql.NullInt64 // the version of its request
	dead   bool          // its request was pruned
}

// checkpoint cuts off the entries that are no longer needed. Moving those
// between them is costly, so that waits until there is much to gain.
func (r *retention) checkpoint(ctx context.Context) error {
	cuts, err := Select(ctx, r.store, func(rows *sql.Rows, c *cut) error { return rows.Scan(&c.last, &c.compact) },
		`SELECT pos, (SELECT count(*) FROM journal p JOIN journal j ON j.request = p.request AND j.version < p.version WHERE p.state = 'pruned')
		> 2 * (SELECT count(*) FROM requests) FROM head`)
	c, err := first(cuts, err, headless)
	c.horizon = r.horizon
	for entries := pruneBatch; err == nil && entries == pruneBatch; {
		err = r.store.Write(ctx, func(tx *Tx) (err error) {
			entries, err = tx.cut(c)
			return err
		})
	}
	return err
}

// cut takes off one batch. It stops at an entry that does not fit its chain or
// has lost its request: to move or drop that would hide the damage.
func (tx *Tx) cut(c cut) (entries int, err error) {
	checkpoints, oldest, err := tx.oldest(c.last)
	if err != nil {
		return 0, err
	}
	for _, e := range oldest {
		sound := e.pos == tx.head.pruned+1 && bytes.Equal(e.hash, e.link(checkpoints[e.runtime])) &&
			(e.request == "" || e.stored.Valid != e.dead)
		needless := e.dead || e.at < c.horizon
		if !sound || !needless && !c.compact || time.Since(time.UnixMicro(e.at)).Abs() < followerLag {
			break
		}
		entries++
		tx.head.pruned, checkpoints[e.runtime] = e.pos, e.hash
		if !e.dead {
			tx.head.size -= e.size()
		}
		if !needless || e.stored.Valid && e.stored.Int64 == e.version {
			if err := tx.carry(e.entry); err != nil {
				return 0, err
			}
		}
	}
	if entries == 0 {
		return 0, nil
	}
	for runtime, hash := range checkpoints {
		if err := tx.run(`UPDATE chains SET checkpoint = $1 WHERE runtime = $2`, hash, runtime); err != nil {
			return 0, err
		}
	}
	return entries, tx.run(`DELETE FROM journal WHERE pos <= $1`, tx.head.pruned)
}

// carry writes an entry again at the end, with its own time and actor.
func (tx *Tx) carry(e entry) error {
	if e.request == "" {
		e.state = carried
	} else if e.note == "" {
		e.note = "carried past a checkpoint"
	}
	return tx.append(e)
}

// oldest returns the first entries, and the hash that comes before them in each chain.
func (tx *Tx) oldest(last int64) (checkpoints map[string][]byte, oldest []oldEntry, err error) {
	checkpoints = map[string][]byte{}
	if err := each(tx.ctx, tx.sql, `SELECT runtime, checkpoint FROM chains`, nil, func(rows *sql.Rows) error {
		var runtime string
		var hash []byte
		err := rows.Scan(&runtime, &hash)
		checkpoints[runtime] = hash
		return err
	}); err != nil {
		return nil, nil, err
	}
	err = each(tx.ctx, tx.sql, `SELECT `+entryColumns+`, r.version, `+wasPruned+`
		FROM journal j LEFT JOIN requests r ON r.id = j.request
		WHERE j.pos > $1 AND j.pos <= $2 ORDER BY j.pos LIMIT $3`, []any{tx.head.pruned, last, pruneBatch},
		func(rows *sql.Rows) error {
			var e oldEntry
			err := rows.Scan(e.fields(&e.stored, &e.dead)...)
			oldest = append(oldest, e)
			return err
		})
	return checkpoints, oldest, err
}
