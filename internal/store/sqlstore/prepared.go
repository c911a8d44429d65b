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

// cached returns a querier, within tx unless that is nil, that parses each
// statement once. It forgets none, so it is only for constants.
func (s *Store) cached(tx *sql.Tx) querier {
	switch {
	case s.dialect.Prepare:
		return statementCache{s, tx}
	case tx != nil:
		return tx
	}
	return s.db
}

type statementCache struct {
	store *Store
	tx    *sql.Tx
}

func (c statementCache) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	kept, ok := c.store.prepared.Load(query)
	if !ok {
		fresh, err := c.store.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		kept, ok = c.store.prepared.LoadOrStore(query, fresh)
		if ok {
			_ = fresh.Close()
		}
	}
	if c.tx != nil {
		return c.tx.StmtContext(ctx, kept.(*sql.Stmt)), nil
	}
	return kept.(*sql.Stmt), nil
}

func (c statementCache) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (c statementCache) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}
