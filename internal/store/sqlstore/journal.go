package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"strconv"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

const (
	entryColumns = `j.pos, j.runtime, j.at, j.actor, j.note, j.request, j.version, j.state, j.digest, j.screen, j.hash`
	// entryOverhead is roughly what an entry takes, less its note.
	entryOverhead = 200
	followPage    = 64
)

// entry is a row of the journal: a note, a change of a request, or both when
// retention wrote it. Followers hear only the first two kinds.
type entry struct {
	pos     int64 // counts the entries of all runtimes, without gaps
	runtime string
	at      int64
	actor   string
	note    string
	request string
	version int64
	state   core.State
	digest  []byte
	screen  []byte
	hash    []byte
}

func (e *entry) fields(more ...any) []any {
	return append([]any{&e.pos, &e.runtime, &e.at, &e.actor, &e.note, &e.request, &e.version, &e.state, &e.digest, &e.screen, &e.hash}, more...)
}

// link returns the entry's hash, given that of its runtime's entry before.
// It has no key, since a key in the same home folder would stop nobody who can write there.
func (e *entry) link(previous []byte) []byte {
	return hashOf(string(previous), number(e.pos), e.runtime, number(e.at), e.actor, e.note,
		e.request, number(e.version), string(e.state), string(e.digest), string(e.screen))
}

func (e *entry) size() int64 { return int64(entryOverhead + len(e.note)) }

func (tx *Tx) append(e entry) error {
	tx.head.pos++
	tx.head.size += e.size()
	e.pos, e.runtime = tx.head.pos, tx.store.runtime
	tx.hash = e.link(tx.hash)
	return tx.run(`INSERT INTO journal (pos, runtime, at, actor, note, request, version, state, digest, screen, hash)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		e.pos, e.runtime, e.at, e.actor, e.note, e.request, e.version, string(e.state), e.digest, e.screen, tx.hash)
}

// Note implements [store.Journal].
func (s *Store) Note(ctx context.Context, actor, text string) error {
	e := entry{at: time.Now().UnixMicro(), actor: storable(actor), note: storable(text)}
	return s.Write(ctx, func(tx *Tx) error { return tx.append(e) })
}

// Head implements [store.Journal].
func (s *Store) Head(ctx context.Context) (string, error) {
	found, err := Select(ctx, s, ScanOne[string], `SELECT pos FROM head`)
	return first(found, err, headless)
}

// Follow implements [store.Journal]. An empty cursor is before the first entry.
func (s *Store) Follow(ctx context.Context, after string, f func(store.Entry)) error {
	foreign := core.Errorf(core.Invalid, "%.40q is not a cursor of this journal; start again without one", after)
	pos, err := strconv.ParseUint("0"+after, 10, 63)
	if err != nil {
		return foreign
	}
	checked := false
	return s.Tail(ctx, &s.Appended, func() (bool, error) {
		if !checked { // waiting for a position still to come would skip every entry up to it
			reached, err := Select(ctx, s, ScanOne[int64], `SELECT pos FROM head WHERE pos >= $1`, pos)
			if len(reached) == 0 {
				return false, cmp.Or(err, foreign)
			}
			checked = true
		}
		page, err := Select(ctx, s, scanEntry, `SELECT j.pos, j.runtime, j.at, j.actor, j.note, j.state, r.body
			FROM journal j LEFT JOIN requests r ON r.id = j.request
			WHERE j.pos > $1 AND (j.request = '' AND j.state = '' OR j.note = '' AND r.id IS NOT NULL) ORDER BY j.pos LIMIT $2`, pos, followPage)
		for _, e := range page {
			f(e)
			pos, _ = strconv.ParseUint(e.Cursor, 10, 63)
		}
		return len(page) == followPage, err
	})
}

func scanEntry(rows *sql.Rows, e *store.Entry) error {
	var at int64
	var body sql.RawBytes
	if err := rows.Scan(&e.Cursor, &e.Runtime, &at, &e.Actor, &e.Note, &e.State, &body); err != nil {
		return err
	}
	e.At = time.UnixMicro(at)
	if len(body) == 0 {
		return nil
	}
	e.Request = new(core.Request)
	return decode(body, e.Request)
}
