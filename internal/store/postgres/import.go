package postgres

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

// Import copies a SQLite store, whole or not at all, into the empty database at
// url, and returns the verification of the copy. The original is only read.
// If its journal has problems, the copy's has the same.
func Import(ctx context.Context, url string, from store.Store) (v store.Verification, err error) {
	source, ok := from.(*sqlstore.Store)
	if !ok {
		return v, core.Errorf(core.Invalid, "only a SQLite store can be imported")
	}
	opened, err := Open(ctx, url, "import")
	if err != nil {
		return v, err
	}
	defer opened.Close()
	n := opened.(*node)
	if v, err = n.Import(ctx, source); err != nil {
		return v, fmt.Errorf("copying into the database %s on %s: %w", n.config.Database, n.config.Host, err)
	}
	_ = n.exec(ctx, `ANALYZE journal, requests, search`) // or else autovacuum will, later
	return v, nil
}
