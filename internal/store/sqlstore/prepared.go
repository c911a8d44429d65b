package sqlstore

import (
	"context"
	"database/sql"
)

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// keeping returns a querier, within tx unless that is nil, that parses each
// statement once. It forgets none, so it is only for constants.
func (s *Store) keeping(tx *sql.Tx) querier {
	switch {
	case s.dialect.Prepare:
		return keeper{s, tx}
	case tx != nil:
		return tx
	}
	return s.db
}

type keeper struct {
	store *Store
	tx    *sql.Tx
}

func (k keeper) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	kept, ok := k.store.prepared.Load(query)
	if !ok {
		fresh, err := k.store.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if kept, ok = k.store.prepared.LoadOrStore(query, fresh); ok {
			_ = fresh.Close()
		}
	}
	if k.tx != nil {
		return k.tx.StmtContext(ctx, kept.(*sql.Stmt)), nil
	}
	return kept.(*sql.Stmt), nil
}

func (k keeper) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := k.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (k keeper) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := k.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}
