package sqlite

import (
	"context"
	"database/sql"
	"errors"
)

// erase empties the write-ahead log, which holds earlier copies of pages. In
// the file itself, secure_delete has overwritten what was deleted.
func erase(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// It holds up every write while it waits for readers, so it does not wait long.
	var busy, frames, moved int
	if _, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 500`); err == nil {
		err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	}
	if err == nil && busy != 0 {
		err = errors.New("the store is being read, so its log is emptied later")
	}
	_, restore := conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA `+busyTimeout)
	return errors.Join(err, restore)
}

// mergeIndex rewrites the search index a step at a time. Until then it keeps the words of deleted requests.
func mergeIndex(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for pages, before := -200, -1; ; pages = 200 { // a negative number starts a merge of everything
		var changes int
		if err := conn.QueryRowContext(ctx, `SELECT total_changes()`).Scan(&changes); err != nil {
			return err
		}
		if before >= 0 && changes-before < 2 {
			return nil
		}
		if _, err := conn.ExecContext(ctx, `INSERT INTO search (search, rank) VALUES ('merge', $1)`, pages); err != nil {
			return err
		}
		before = changes
	}
}

// eraseOnce rewrites a file that was written without secure_delete, and marks it by its user_version.
func eraseOnce(ctx context.Context, db *sql.DB) error {
	var erased bool
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&erased); err != nil || erased {
		return err
	}
	if err := mergeIndex(ctx, db); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM; PRAGMA user_version = 1`); err != nil {
		return err
	}
	return erase(ctx, db)
}
