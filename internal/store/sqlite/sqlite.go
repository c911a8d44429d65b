// Package sqlite keeps a store in one file, for one runtime at a time.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

// FileName is the store's name in a home folder.
const FileName = "tapgate.db"

//go:embed migrations
var schema embed.FS

var _ store.Factory = Open

// Open opens the store at path, or creates it, private to the user.
func Open(ctx context.Context, path, runtime string) (store.Store, error) {
	s, err := open(ctx, path, runtime)
	if err != nil {
		return nil, fmt.Errorf("opening the store %s: %w", path, err)
	}
	return s, nil
}

func open(ctx context.Context, path, runtime string) (*sqlstore.Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	fresh, err := makePrivate(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", location(path))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	// The file remembers both settings, and takes the first only while it is empty.
	setUp := `PRAGMA journal_mode = WAL`
	if fresh {
		setUp = `PRAGMA auto_vacuum = INCREMENTAL; PRAGMA user_version = 1; ` + setUp
	}
	if _, err := db.ExecContext(ctx, setUp); err != nil {
		_ = db.Close()
		return nil, explain(err)
	}
	opened, err := os.Stat(path)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s, err := sqlstore.Open(ctx, db, sqlstore.Dialect{
		Goose: goose.DialectSQLite3, Schema: schema, Prepare: true,
		Terms: "%s", Match: "search MATCH %s", And: " AND ", Or: " OR ", Position: "instr",
		Explain: explain, Reclaim: reclaim, Erase: erase, Present: func() error { return present(path, opened) },
	}, runtime)
	if err == nil {
		_ = eraseOnce(ctx, db) // with too little room on the disk, it is tried again at the next start
	}
	return s, err
}

// makePrivate sets the mode that SQLite copies to its other files. It opens no
// file that exists: closing one would drop the locks that this process has on it.
func makePrivate(path string) (fresh bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, create(path)
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, core.Errorf(core.Invalid, "it is not a file; move it away")
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Chmod(path+suffix, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	return info.Size() == 0, nil
}

func create(path string) error {
	if _, err := os.Stat(path + retired); err == nil {
		return core.Errorf(core.Invalid, "it was moved to PostgreSQL; put that database's URL under store: in the config, "+
			"or remove %q from the name of %s to go back to the store as it was", retired, filepath.Base(path)+retired)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

const busyTimeout = "busy_timeout(10000)"

func location(path string) string {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {busyTimeout, "secure_delete(ON)", "synchronous(FULL)", "fullfsync(ON)", "cache_size(-1024)", "journal_size_limit(8388608)"},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: options.Encode()}).String()
}

func explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch failure.Code() & 0xff {
	case codes.SQLITE_CONSTRAINT:
		return core.Errorf(core.Conflict, "two rows would share an id or a value that must be unique")
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return core.Errorf(core.Unavailable, "the disk that holds tapgate's store is full or failing (%v); free some space and try again", failure)
	case codes.SQLITE_BUSY:
		return core.Errorf(core.Unavailable, "another program has locked tapgate's store; close it and try again")
	case codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT:
		return core.Errorf(core.Unavailable, "tapgate's store is damaged (%v); restore it from a backup, or run `tapgate store new` to start with an empty one", failure)
	}
	return err
}

// reclaim works in small steps, so that other writes get their turn.
func reclaim(ctx context.Context, db *sql.DB) error {
	if err := mergeIndex(ctx, db); err != nil {
		return err
	}
	for before := -1; ; {
		var free int
		if err := db.QueryRowContext(ctx, `PRAGMA freelist_count`).Scan(&free); err != nil {
			return err
		}
		if free == 0 || free == before {
			return nil
		}
		if _, err := db.ExecContext(ctx, `PRAGMA incremental_vacuum(1000)`); err != nil {
			return err
		}
		before = free
	}
}
