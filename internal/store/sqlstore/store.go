// Package sqlstore is the one implementation of [store.Store], for any
// database that a [Dialect] describes.
//
// A request changes by compare-and-set, in one transaction with its journal
// entry. Entries are numbered without gaps, each runtime chains its own with
// SHA-256, and an entry covers its request's content and screens. The hashes
// have no key, since one in the same home folder would stop nobody who can write there.
//
// Each dialect's migrations make these tables:
//
//   - head: the journal's first and last position, and its size.
//   - journal, chains: the entries, and each runtime's last hash and checkpoint.
//   - requests, screens: each request as JSON, and its screens as one gzipped JSON document.
//   - waiting, search: the search terms of open requests, which are scanned, and of settled ones.
//   - records: values by kind and key.
//   - plugin_tables: the definitions of the plugins' tables.
//   - schema_version: the migrations that have been applied.
//   - members, calls: on PostgreSQL, the live runtimes and the calls between them.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Dialect is all that differs between databases.
type Dialect struct {
	Goose goose.Dialect
	// Schema holds the goose migrations in its folder "migrations".
	Schema fs.FS
	// ForUpdate ends a SELECT that must lock its row.
	ForUpdate string
	// Terms turns the placeholder %s, a list of terms with spaces between, into a value for search.terms.
	Terms string
	// Match is the condition that search.terms fits the query %s, whose operators are And and Or.
	Match, And, Or string
	// Unordered says that the search index yields its matches in no order.
	Unordered bool
	// Position is the function that finds its second text in its first.
	Position string
	// PlanAfresh goes before the arguments of a query whose best plan depends on them.
	PlanAfresh []any
	// Prepare says that the driver keeps no statements of its own accord.
	Prepare bool
	// Explain turns the errors that a person can act on into a [core.Error], and returns the others as they are.
	Explain func(error) error
	// Transient reports whether an error means that the server is out of reach. It is nil if there is no server.
	Transient func(error) bool
	// Present, if set, fails once the database has been taken away, which its connections would not notice.
	Present func() error
	// Reclaim gives back the space of deleted rows.
	Reclaim func(context.Context, *sql.DB) error
	// Erase, if set, removes deleted data from the database's files.
	Erase func(context.Context, *sql.DB) error
}

const (
	// outageLimit is how long an operation waits for a server that is out of reach.
	outageLimit = 15 * time.Second
	// RetryEvery is the pause between attempts to reach it.
	RetryEvery = 200 * time.Millisecond
)

var errClosed = core.Errorf(core.Unavailable, "the store is closed")

// Store implements [store.Store].
type Store struct {
	// Appended fires when the journal may have grown.
	Appended wait.Signal

	db      *sql.DB
	dialect Dialect
	runtime string

	prepared sync.Map // a statement's text to its *sql.Stmt

	jobs    chan *job
	life    context.Context
	end     context.CancelCauseFunc
	writing sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open brings the schema up to date. It owns db, even if it fails.
func Open(ctx context.Context, db *sql.DB, dialect Dialect, runtime string) (*Store, error) {
	if err := migrate(ctx, db, dialect); err != nil {
		_ = db.Close()
		return nil, dialect.Explain(err)
	}
	s := &Store{db: db, dialect: dialect, runtime: runtime, jobs: make(chan *job)}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.writing.Go(s.writer)
	return s, nil
}

func migrate(ctx context.Context, db *sql.DB, dialect Dialect) error {
	migrations, err := fs.Sub(dialect.Schema, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect.Goose, db, migrations,
		goose.WithTableName("schema_version"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > known:
		return core.Errorf(core.Invalid, "the store was written by a newer tapgate (schema %d; this one knows %d); upgrade tapgate", current, known)
	case current < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// Halt makes every later write, and every follower, fail with cause.
func (s *Store) Halt(cause error) { s.end(cause) }

// Close waits for the write in progress.
func (s *Store) Close() error {
	s.Halt(errClosed)
	s.writing.Wait()
	return s.db.Close()
}

// Retry runs f, which must be safe to repeat, until the server answers or outageLimit has passed.
func (s *Store) Retry(ctx context.Context, f func() error) error {
	if s.dialect.Present != nil && s.life.Err() == nil {
		if err := s.dialect.Present(); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(outageLimit); ; {
		err := f()
		switch {
		case err == nil || isRefusal(err):
			return err
		case s.life.Err() != nil:
			return context.Cause(s.life)
		case ctx.Err() != nil:
			return ctx.Err()
		case s.dialect.Transient == nil || !s.dialect.Transient(err) || time.Now().After(deadline):
			return s.dialect.Explain(err)
		}
		time.Sleep(RetryEvery)
	}
}

// Tail calls step now and whenever signal fires, until ctx or the store ends.
// step returns true if there is more to do at once. Outages only delay it.
func (s *Store) Tail(ctx context.Context, signal *wait.Signal, step func() (more bool, err error)) error {
	for {
		fired := signal.Next()
		var again <-chan time.Time
		more, err := step()
		switch {
		case errors.Is(err, core.Unavailable):
			again = time.After(RetryEvery)
		case err != nil:
			return err
		case more:
			continue
		}
		select {
		case <-fired:
		case <-again:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.life.Done():
			return context.Cause(s.life)
		}
	}
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*core.Error](err)
	return ok
}

func each(ctx context.Context, db querier, query string, args []any, visit func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Select returns a value for each row, and never nil without an error. Its query must be a constant.
func Select[T any](ctx context.Context, s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	return selectFrom(ctx, s, s.cached(nil), scan, query, args)
}

func selectFrom[T any](ctx context.Context, s *Store, db querier, scan func(*sql.Rows, *T) error, query string, args []any) (all []T, err error) {
	err = s.Retry(ctx, func() error {
		all = []T{}
		return each(ctx, db, query, args, func(rows *sql.Rows) error {
			all = append(all, *new(T))
			return scan(rows, &all[len(all)-1])
		})
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// first returns the first of the values that [Select] found, or a [core.NotFound].
func first[T any](all []T, err error, format string, args ...any) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if len(all) == 0 {
		return value, core.Errorf(core.NotFound, format, args...)
	}
	return all[0], nil
}

// ScanOne reads a row of one column, for [Select].
func ScanOne[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// snapshotOf runs f on a view of the store that no write disturbs.
func (s *Store) snapshotOf(ctx context.Context, f func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return f(tx)
}

// arguments collects the values of a statement that is built in pieces.
type arguments []any

// bind returns the placeholder of a new argument.
func (a *arguments) bind(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

func (a *arguments) bindAll(values []any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = a.bind(value)
	}
	return fmt.Sprintf("(%s)", strings.Join(marks, ", "))
}

// storable replaces what PostgreSQL's text cannot hold.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
