package sqlstore

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

const (
	// Keys are kept as bytes, which every database takes and sorts alike.
	liveRecords   = ` FROM records WHERE kind = $1 AND (expires IS NULL OR expires > $2)`
	selectRecords = `SELECT kind, key, value, version, expires` + liveRecords
	maxKeySize    = 2000
)

// Get implements [store.Records].
func (s *Store) Get(ctx context.Context, kind, key string) (store.Record, error) {
	found, err := Select(ctx, s, scanRecord, selectRecords+` AND key = $3`, []byte(kind), time.Now().UnixMicro(), []byte(key))
	return first(found, err, "there is no record %.80q among %s", key, kind)
}

// All implements [store.Records].
func (s *Store) All(ctx context.Context, kind string) ([]store.Record, error) {
	return Select(ctx, s, scanRecord, selectRecords+` ORDER BY key`, []byte(kind), time.Now().UnixMicro())
}

// Put implements [store.Records].
func (s *Store) Put(ctx context.Context, r store.Record) error {
	if len(r.Kind)+len(r.Key) > maxKeySize {
		return core.Errorf(core.Invalid, "the key %.40q… is longer than %d bytes; use a shorter one", r.Key, maxKeySize)
	}
	kind, key := []byte(r.Kind), []byte(r.Key)
	expires := sql.NullInt64{Int64: r.Expires.UnixMicro(), Valid: !r.Expires.IsZero()}
	return s.Write(ctx, func(tx *Tx) error {
		var version int64
		if err := tx.scan(`SELECT version`+liveRecords+` AND key = $3`, []any{kind, time.Now().UnixMicro(), key}, &version); err != nil {
			return err
		}
		if r.Version != version+1 {
			return core.Errorf(core.Conflict, "record %.80q among %s has changed; read it again", r.Key, r.Kind)
		}
		if version == 0 {
			version = rand.Int64N(1 << 62)
		}
		return tx.run(`INSERT INTO records (kind, key, value, version, expires) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value, version = excluded.version, expires = excluded.expires`,
			kind, key, []byte(r.Value), version+1, expires)
	})
}

// Delete implements [store.Records].
func (s *Store) Delete(ctx context.Context, kind, key string) error {
	return s.Write(ctx, func(tx *Tx) error {
		return tx.run(`DELETE FROM records WHERE kind = $1 AND key = $2`, []byte(kind), []byte(key))
	})
}

func scanRecord(rows *sql.Rows, r *store.Record) error {
	var expires sql.NullInt64
	err := rows.Scan(&r.Kind, &r.Key, (*[]byte)(&r.Value), &r.Version, &expires)
	if expires.Valid {
		r.Expires = time.UnixMicro(expires.Int64)
	}
	return err
}
