package sqlstore

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// One INSERT of an import takes rows until it passes either bound.
const (
	importValues = 5000
	importBytes  = 4 << 20
)

// relation is a table in SQL.
type relation struct{ name, columns string }

// relations hold all of a store but its plugins' tables and its search index.
var relations = []relation{
	{"head", "pos, pruned, size"},
	{"chains", "runtime, hash, checkpoint, stamp"},
	{"journal", "pos, runtime, at, actor, note, request, version, state, digest, screen, hash"},
	{"requests", "seq, id, key, version, state, screen, size, screen_size, body, images"},
	{"screens", "seq, data"},
	{"waiting", "seq, terms"},
	{"records", "kind, key, value, version, expires"},
}

// Import copies another store into s, which must be empty, in one transaction.
// Before that commits, every row is read back and the copy's journal is verified.
func (s *Store) Import(ctx context.Context, from *Store) (store.Verification, error) {
	var a audit
	err := from.snapshotOf(ctx, func(source *sql.Tx) error {
		begun, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = begun.Rollback() }()
		if err := (&Tx{ctx: ctx, sql: begun, store: s}).fillFrom(source); err != nil {
			return err
		}
		if err := a.run(ctx, begun); err != nil {
			return err
		}
		return begun.Commit()
	})
	if err != nil {
		return store.Verification{}, s.dialect.Explain(from.dialect.Explain(err))
	}
	return a.Verification, nil
}

func (tx *Tx) fillFrom(source *sql.Tx) error {
	if err := tx.lock(); err != nil {
		return err
	}
	var writers int // every write leaves a row in "chains"
	if err := tx.scan(`SELECT count(*) FROM chains`, nil, &writers); err != nil {
		return err
	}
	if writers > 0 {
		return core.Errorf(core.Conflict, "it already holds a store, and two cannot be merged; use an empty database, or an empty schema with ?search_path=NAME")
	}
	if err := tx.run(`DELETE FROM head`); err != nil {
		return err
	}
	own, err := tx.createTablesOf(source)
	if err != nil {
		return err
	}
	for _, r := range slices.Concat(relations, own) {
		if err := tx.copy(source, r); err != nil {
			return err
		}
	}
	return tx.reindex(source)
}

func (tx *Tx) createTablesOf(source *sql.Tx) (created []relation, err error) {
	err = each(tx.ctx, source, `SELECT plugin, definition FROM plugin_tables`, nil, func(rows *sql.Rows) error {
		var t table
		var definition []byte
		if err := rows.Scan(&t.plugin, &definition); err != nil {
			return err
		}
		if err := json.Unmarshal(definition, &t.Table); err != nil {
			return err
		}
		created = append(created, relation{t.sqlName(), sqlColumns(t.columnNames())})
		return tx.extend(t)
	})
	return created, err
}

func (tx *Tx) copy(source *sql.Tx, r relation) error {
	to := inserter{tx: tx, into: r}
	sent, err := r.read(tx.ctx, source, to.add)
	if err == nil {
		err = to.flush()
	}
	if err != nil {
		return err
	}
	arrived, err := r.read(tx.ctx, tx.sql, func([]any) error { return nil })
	if err == nil && arrived != sent {
		return fmt.Errorf("the copy of table %s differs from the original", r.name)
	}
	return err
}

// fingerprint sums up rows, in whatever order they come.
type fingerprint struct {
	rows int
	sum  [32]byte
}

func (r relation) read(ctx context.Context, db querier, visit func([]any) error) (f fingerprint, err error) {
	fields := make([]string, 1+strings.Count(r.columns, ","))
	err = each(ctx, db, `SELECT `+r.columns+` FROM `+r.name, nil, func(rows *sql.Rows) error {
		values, err := scanAll(rows, len(fields))
		if err != nil {
			return err
		}
		for i, value := range values {
			switch value := value.(type) {
			case []byte:
				fields[i] = "b" + string(value)
				if value == nil { // empty, and not to be sent as NULL
					values[i] = []byte{}
				}
			case string:
				fields[i] = "s" + value
			default:
				fields[i] = fmt.Sprint("v", value)
			}
		}
		f.rows++
		subtle.XORBytes(f.sum[:], f.sum[:], hashOf(fields...))
		return visit(values)
	})
	return f, err
}

// reindex builds the search index from the requests, since SQLite's keeps no text.
func (tx *Tx) reindex(source *sql.Tx) error {
	to := inserter{tx: tx, into: relation{"search", "rowid, terms"}, last: tx.store.dialect.Terms}
	err := each(tx.ctx, source, `SELECT seq, body FROM requests`, nil, func(rows *sql.Rows) error {
		var seq int64
		var body sql.RawBytes
		if err := rows.Scan(&seq, &body); err != nil {
			return err
		}
		var r core.Request
		if readable := decode(body, &r) == nil; !readable || !r.State.Settled() { // verifying names one that is damaged
			return nil
		}
		return to.add([]any{seq, termsOf(r).forIndex()})
	})
	if err != nil {
		return err
	}
	return to.flush()
}

// inserter adds many rows with each statement.
type inserter struct {
	tx   *Tx
	into relation
	last string // wraps the placeholder of each row's last value, if set

	args  arguments
	rows  []string
	bytes int
}

func (in *inserter) add(values []any) error {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = in.args.bind(value)
		switch value := value.(type) {
		case []byte:
			in.bytes += len(value)
		case string:
			in.bytes += len(value)
		}
	}
	if in.last != "" {
		marks[len(marks)-1] = fmt.Sprintf(in.last, marks[len(marks)-1])
	}
	in.rows = append(in.rows, "("+strings.Join(marks, ", ")+")")
	if len(in.args) < importValues && in.bytes < importBytes {
		return nil
	}
	return in.flush()
}

func (in *inserter) flush() error {
	if len(in.rows) == 0 {
		return nil
	}
	err := in.tx.runBuilt(`INSERT INTO `+in.into.name+` (`+in.into.columns+`) VALUES `+strings.Join(in.rows, ", "), in.args...)
	in.args, in.rows, in.bytes = nil, nil, 0
	return err
}
