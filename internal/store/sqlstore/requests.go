package sqlstore

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// requestOverhead is roughly what a request takes in indexes.
const requestOverhead = 600

// save is a change, encoded before the write lock is taken.
type save struct {
	row
	actor  string
	at     time.Time
	terms  terms
	screen []byte
}

// replaced is what a change replaces. Its version is 0 if the request is new.
type replaced struct {
	row
	screen           []byte // the digest
	size, screenSize int64
}

// Save implements [store.Requests].
func (s *Store) Save(ctx context.Context, c store.Change) error {
	change, err := encode(c)
	if err != nil {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.save(change) })
}

func encode(c store.Change) (change save, err error) {
	if c.Request.ID == "" || c.Request.State == "" || c.Request.Version < 1 {
		return change, core.Errorf(core.Invalid, "a request needs an ID, a state and a version from 1 up")
	}
	change = save{actor: storable(c.Actor), at: cmp.Or(c.Request.UpdatedAt, time.Now()), terms: termsOf(c.Request)}
	change.row, err = rowOf(c.Request)
	if err == nil && c.Snapshot != nil {
		change.screen, err = compress(storedScreens{*c.Snapshot, c.Snapshot.Later})
	}
	if err != nil {
		return change, core.Errorf(core.Invalid, "request %s cannot be stored: %v", c.Request.ID, err)
	}
	change.key = keyOf(c.Key)
	if !change.state.Settled() {
		change.waiting = change.terms.forScan()
	}
	return change, nil
}

func (tx *Tx) save(c save) error {
	var old replaced
	if err := tx.scan(`SELECT seq, key, version, state, screen, size, screen_size FROM requests WHERE id = $1`, []any{c.id},
		&old.seq, &old.key, &old.version, &old.state, &old.screen, &old.size, &old.screenSize); err != nil {
		return err
	}
	c.seq = cmp.Or(old.seq, tx.head.pos+1)
	if c.version > 1 {
		c.key = old.key
	}
	screen, screenSize := old.screen, old.screenSize
	if c.screen != nil {
		screen, screenSize = hashOf(string(c.screen)), int64(len(c.screen))
	}
	e := entry{at: c.at.UnixMicro(), actor: c.actor, request: c.id, version: c.version, state: c.state, digest: c.digest(), screen: screen}
	switch {
	case old.version == 0 && c.version > 1:
		return core.Errorf(core.NotFound, "there is no request %s", c.id)
	case c.version != old.version+1:
		return tx.repeated(e, c.screen != nil, old)
	case old.version > 0 && old.state.Settled():
		return core.Errorf(core.Conflict, "request %s has ended as %s, and cannot change", c.id, old.state)
	}
	size := int64(requestOverhead + len(c.body) + len(c.images))
	if err := tx.putRow(c.row, screen, size, screenSize); err != nil {
		return err
	}
	tx.head.size += size + screenSize - old.size - old.screenSize
	if c.screen != nil {
		if err := tx.run(`INSERT INTO screens (seq, data) VALUES ($1, $2) ON CONFLICT (seq) DO UPDATE SET data = excluded.data`, c.seq, c.screen); err != nil {
			return err
		}
	}
	if err := tx.index(c); err != nil {
		return err
	}
	return tx.append(e)
}

// repeated succeeds if this runtime has already made this very change.
func (tx *Tx) repeated(e entry, withScreen bool, old replaced) error {
	var digest, screen []byte
	err := tx.scan(`SELECT digest, screen FROM journal WHERE request = $1 AND version = $2 AND runtime = $3 AND actor = $4`,
		[]any{e.request, e.version, tx.store.runtime, e.actor}, &digest, &screen)
	if err != nil || bytes.Equal(digest, e.digest) && (!withScreen || bytes.Equal(screen, e.screen)) {
		return err
	}
	return core.Errorf(core.Conflict, "request %s has changed, and is now %s; read it again", e.request, old.state)
}

func (tx *Tx) putRow(r row, screen []byte, size, screenSize int64) error {
	args := []any{r.seq, r.version, string(r.state), screen, size, screenSize, r.body, r.images}
	if r.version > 1 {
		return tx.run(`UPDATE requests SET version = $2, state = $3, screen = $4, size = $5, screen_size = $6, body = $7, images = $8 WHERE seq = $1`, args...)
	}
	n, err := tx.exec(tx.store.cached(tx.sql), `INSERT INTO requests (seq, version, state, screen, size, screen_size, body, images, id, key)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (key) WHERE key IS NOT NULL DO NOTHING`, append(args, r.id, r.key))
	if err == nil && n == 0 {
		return core.Errorf(core.Conflict, "another request already has that key")
	}
	return err
}

// index keeps an open request in "waiting", and enters it in the search index
// only once it has settled: that index is costly to change.
func (tx *Tx) index(c save) error {
	if !c.state.Settled() {
		return tx.run(`INSERT INTO waiting (seq, terms) VALUES ($1, $2) ON CONFLICT (seq) DO UPDATE SET terms = excluded.terms`, c.seq, c.waiting)
	}
	if err := tx.run(`DELETE FROM waiting WHERE seq = $1`, c.seq); err != nil {
		return err
	}
	return tx.run(`INSERT INTO search (rowid, terms) VALUES ($1, `+fmt.Sprintf(tx.store.dialect.Terms, "$2")+`)`, c.seq, c.terms.forIndex())
}

// Request implements [store.Requests].
func (s *Store) Request(ctx context.Context, id string) (core.Request, error) {
	found, err := Select(ctx, s, scanWhole, `SELECT body, images FROM requests WHERE id = $1`, storable(id))
	return first(found, err, "there is no request %.80q", id)
}

// Keyed implements [store.Requests].
func (s *Store) Keyed(ctx context.Context, key string) (core.Request, error) {
	found, err := Select(ctx, s, scanWhole, `SELECT body, images FROM requests WHERE key = $1`, keyOf(key))
	return first(found, err, "no request has that key")
}

// storedScreens is one document, so that a request's screens are hashed and pruned together.
type storedScreens struct {
	core.Snapshot
	Later *core.Screens `json:"later,omitempty"`
}

// Snapshot implements [store.Requests].
func (s *Store) Snapshot(ctx context.Context, id string) (core.Snapshot, error) {
	found, err := Select(ctx, s, ScanOne[[]byte], `SELECT data FROM screens JOIN requests USING (seq) WHERE id = $1`, storable(id))
	data, err := first(found, err, "no screen was saved with request %.80q, or retention has removed it", id)
	var stored storedScreens
	if err == nil {
		err = expand(data, &stored)
	}
	stored.Snapshot.Later = stored.Later
	return stored.Snapshot, err
}

func scanWhole(rows *sql.Rows, r *core.Request) error {
	var body, images sql.RawBytes
	if err := rows.Scan(&body, &images); err != nil {
		return err
	}
	if err := decode(body, r); err != nil || len(images) == 0 || r.Result == nil {
		return err
	}
	return expand(images, &r.Result.Images)
}
