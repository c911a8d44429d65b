// Package postgres keeps a store in PostgreSQL 14 or later, for several
// runtimes at once. Its stores implement [store.Cluster].
//
// A runtime is a member while one connection holds the advisory lock on its
// name. A term is one unbroken membership. Calls are addressed to a term, so
// that a runtime never answers one that was made before it restarted.
package postgres

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

const (
	poolSize     = 10
	graceOption  = "tapgate_grace"
	defaultGrace = 5 * time.Second
	maxNameSize  = 200
	// timeout bounds a connection attempt, or a statement that should be instant.
	timeout = 10 * time.Second
)

//go:embed migrations
var schema embed.FS

var dialect = sqlstore.Dialect{
	Goose: goose.DialectPostgres, Schema: schema, ForUpdate: " FOR UPDATE",
	Terms: "array_to_tsvector(string_to_array(%s, ' '))", Match: "terms @@ %s::text::tsquery", And: " & ", Or: " | ",
	Unordered: true, Position: "strpos", PlanAfresh: []any{pgx.QueryExecModeCacheDescribe},
	Explain: explain, Transient: transient,
	Reclaim: func(context.Context, *sql.DB) error { return nil }, // autovacuum does
}

// settings are what the store relies on, whatever the server's defaults are.
var settings = map[string]string{
	"application_name":              "tapgate",
	"client_encoding":               "UTF8",
	"default_transaction_isolation": "read committed",
	"jit":                           "off",
	// A runtime that freezes while it writes must not hold up the others.
	"idle_in_transaction_session_timeout": "20s",
}

// node is one runtime's view of the store.
type node struct {
	*sqlstore.Store
	db     *sql.DB
	config *pgx.ConnConfig
	name   string
	grace  time.Duration

	leave   context.CancelFunc
	session sync.WaitGroup
	waiting sync.Map // a call's ID to the *wait.Signal of its reply

	mu        sync.Mutex
	term      string // of this membership
	listeners map[*listener]struct{}

	membersChanged, called, withdrawn wait.Signal
}

var (
	_ store.Factory = Open
	_ store.Cluster = (*node)(nil)
)

// Open opens the store at a postgres:// URL, creating its tables if need be,
// and joins the runtimes that use it. Its errors never show the password.
func Open(ctx context.Context, url, runtime string) (store.Store, error) {
	n, err := configure(url, runtime)
	if err != nil {
		return nil, err
	}
	if err := n.open(ctx); err != nil {
		return nil, fmt.Errorf("opening the database %s on %s: %w", n.config.Database, n.config.Host, explain(err))
	}
	return n, nil
}

func configure(url, runtime string) (*node, error) {
	if runtime == "" || len(runtime) > maxNameSize {
		return nil, core.Errorf(core.Invalid, "a runtime needs a name of at most %d bytes", maxNameSize)
	}
	config, err := pgx.ParseConfig(url)
	if err != nil { // its text can hold pieces of a password that was not escaped
		return nil, core.Errorf(core.Invalid, "the store's URL cannot be used; write postgres://USER:PASSWORD@HOST:PORT/DATABASE "+
			"with any of @ : / ? # %% in the password percent-encoded, and check its options and the files that they name")
	}
	n := &node{config: config, name: runtime, grace: defaultGrace, listeners: map[*listener]struct{}{}}
	if text, set := config.RuntimeParams[graceOption]; set {
		n.grace, err = time.ParseDuration(text)
		if err != nil || n.grace < 2*sqlstore.RetryEvery {
			return nil, core.Errorf(core.Invalid, "%s in the store's URL is %q; give a duration of at least %v, such as 5s", graceOption, text, 2*sqlstore.RetryEvery)
		}
		delete(config.RuntimeParams, graceOption)
	}
	maps.Copy(config.RuntimeParams, settings)
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = timeout
	}
	return n, nil
}

func (n *node) open(ctx context.Context) error {
	conn, err := n.connect(ctx)
	if err != nil {
		return err
	}
	if err = n.migrate(ctx, conn); err == nil {
		if err = n.join(ctx, conn); err != nil {
			_ = n.Store.Close()
		}
	}
	if err != nil {
		_ = conn.Close(ctx)
		return err
	}
	member, leave := context.WithCancel(context.Background())
	n.leave = leave
	n.session.Go(func() { n.keepSession(member, conn) })
	return nil
}

// migrate lets one runtime at a time bring the schema up to date.
func (n *node) migrate(ctx context.Context, conn *pgx.Conn) (err error) {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return core.Errorf(core.Invalid, "its encoding is %s; create one with createdb --encoding=UTF8 --template=template0", encoding)
	}
	var schemaExists bool
	if err := conn.QueryRow(ctx, `SELECT current_schema() IS NOT NULL`).Scan(&schemaExists); err != nil {
		return err
	}
	if !schemaExists {
		return core.Errorf(core.Invalid, "its search_path names no schema that this user can use; create it, or correct the store's URL")
	}
	const lock = `(hashtextextended('tapgate schema ' || current_schema(), 0))`
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock`+lock); err != nil {
		return err
	}
	n.db = stdlib.OpenDB(*n.config)
	n.db.SetMaxOpenConns(poolSize)
	n.db.SetMaxIdleConns(poolSize)
	n.db.SetConnMaxIdleTime(time.Minute)
	if n.Store, err = sqlstore.Open(ctx, n.db, dialect, n.name); err != nil {
		return err
	}
	if _, err = conn.Exec(ctx, `SELECT pg_advisory_unlock`+lock); err != nil {
		_ = n.Store.Close()
	}
	return err
}

// Close leaves the cluster once the last write is done.
func (n *node) Close() error {
	err := n.Store.Close()
	n.leave()
	n.session.Wait()
	return err
}

// exec runs a statement that is safe to repeat.
func (n *node) exec(ctx context.Context, query string, args ...any) error {
	return n.Retry(ctx, func() error {
		_, err := n.db.ExecContext(ctx, query, args...)
		return err
	})
}
