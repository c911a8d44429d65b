package sqlstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"time"

	"github.com/tapgate/tapgate/core"
)

const (
	maxBatch       = 64
	attemptTimeout = time.Minute
)

// Tx is a write transaction. It holds the lock on the row in "head", so that
// writes commit in the order of their positions and a follower skips none.
type Tx struct {
	ctx   context.Context
	sql   *sql.Tx
	store *Store
	dirty bool

	head head
	// hash ends this runtime's chain, and stamp marks its last transaction.
	hash  []byte
	stamp string
}

// head is where the journal ends, where it starts, and how large it is.
type head struct{ pos, pruned, size int64 }

const headless = "the journal has lost its head; restore the store from a backup"

// exec returns the number of rows that the statement matched.
func (tx *Tx) exec(db querier, query string, args []any) (int, error) {
	tx.dirty = true
	result, err := db.ExecContext(tx.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// run is for a statement whose text is constant.
func (tx *Tx) run(query string, args ...any) error {
	_, err := tx.exec(tx.store.cached(tx.sql), query, args)
	return err
}

// runBuilt is for a statement that was put together for the occasion.
func (tx *Tx) runBuilt(query string, args ...any) error {
	_, err := tx.exec(tx.sql, query, args)
	return err
}

// scan reads the one row of a constant query into dest, and leaves dest alone if there is none.
func (tx *Tx) scan(query string, args []any, dest ...any) error {
	return each(tx.ctx, tx.store.cached(tx.sql), query, args, func(rows *sql.Rows) error { return rows.Scan(dest...) })
}

type job struct {
	do     func(*Tx) error
	result error
	done   chan struct{}
}

// Write commits what do writes, exactly once. do may be run again after a
// rollback, and must return any [core.Error] before it has written.
//
// ctx matters only until the write has begun, so that a caller who gives up
// still learns whether it happened. Writes that wait together share one fsync.
func (s *Store) Write(ctx context.Context, do func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	j := &job{do: do, done: make(chan struct{})}
	select {
	case s.jobs <- j:
		<-j.done
		return j.result
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return context.Cause(s.life)
	}
}

func (s *Store) writer() {
	for s.life.Err() == nil {
		select {
		case j := <-s.jobs:
			s.commit(s.gather(j))
		case <-s.life.Done():
		}
	}
}

func (s *Store) gather(batch ...*job) []*job {
	for len(batch) < maxBatch {
		select {
		case j := <-s.jobs:
			batch = append(batch, j)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) commit(batch []*job) {
	stamp, jobFailed := rand.Text(), false
	err := s.Retry(context.Background(), func() (err error) {
		jobFailed, err = s.attempt(batch, stamp)
		return err
	})
	if jobFailed && len(batch) > 1 { // one job's fault must not fail the others
		for _, j := range batch {
			s.commit([]*job{j})
		}
		return
	}
	for _, j := range batch {
		if err != nil {
			j.result = err
		}
		close(j.done)
	}
}

// attempt runs a batch in one transaction. jobFailed says that a job's own statement failed.
func (s *Store) attempt(batch []*job, stamp string) (jobFailed bool, err error) {
	ctx := context.Background()
	if s.dialect.Transient != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
	}
	err = s.transact(ctx, stamp, func(tx *Tx) error {
		for _, j := range batch {
			j.result = j.do(tx)
			if j.result != nil && !isRefusal(j.result) {
				jobFailed = s.dialect.Transient == nil || !s.dialect.Transient(j.result)
				return j.result
			}
		}
		return nil
	})
	return jobFailed, err
}

// transact skips do if a transaction with that stamp has already committed,
// which is how a commit whose acknowledgement was lost is told from a rollback.
func (s *Store) transact(ctx context.Context, stamp string, do func(*Tx) error) error {
	if s.life.Err() != nil {
		return context.Cause(s.life)
	}
	begun, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx := &Tx{ctx: ctx, sql: begun, store: s, hash: []byte{}}
	if err := tx.lock(); err != nil || tx.stamp == stamp {
		return err
	}
	before := tx.head
	if err := do(tx); err != nil || !tx.dirty {
		return err
	}
	if tx.head != before {
		defer s.Appended.Fire()
		if err := tx.run(`UPDATE head SET pos = $1, pruned = $2, size = $3`, tx.head.pos, tx.head.pruned, tx.head.size); err != nil {
			return err
		}
	}
	if err := tx.run(`INSERT INTO chains (runtime, hash, stamp) VALUES ($1, $2, $3)
		ON CONFLICT (runtime) DO UPDATE SET hash = excluded.hash, stamp = excluded.stamp`, s.runtime, tx.hash, stamp); err != nil {
		return err
	}
	return begun.Commit()
}

func (tx *Tx) lock() error {
	tx.head.pos = -1
	err := tx.scan(`SELECT pos, pruned, size FROM head`+tx.store.dialect.ForUpdate, nil, &tx.head.pos, &tx.head.pruned, &tx.head.size)
	if err != nil || tx.head.pos < 0 {
		return cmp.Or(err, core.Errorf(core.Unavailable, headless))
	}
	return tx.scan(`SELECT hash, stamp FROM chains WHERE runtime = $1`, []any{tx.store.runtime}, &tx.hash, &tx.stamp)
}
