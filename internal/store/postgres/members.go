package postgres

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

type member struct{ name, term string }

func (n *node) members(ctx context.Context) ([]member, error) {
	return sqlstore.Select(ctx, n.Store, func(rows *sql.Rows, m *member) error { return rows.Scan(&m.name, &m.term) },
		`SELECT runtime, term FROM members ORDER BY runtime`)
}

func namesOf(members []member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}

// Members implements [store.Cluster].
func (n *node) Members(ctx context.Context) ([]string, error) {
	members, err := n.members(ctx)
	return namesOf(members), err
}

// WatchMembers implements [store.Cluster].
func (n *node) WatchMembers(ctx context.Context, f func([]string)) error {
	var told []member
	return n.Tail(ctx, &n.membersChanged, func() (bool, error) {
		members, err := n.members(ctx)
		if err == nil && (told == nil || !slices.Equal(members, told)) {
			told = members
			f(namesOf(members))
		}
		return false, err
	})
}

// absences says since when each term has been without its lock. They last for
// one session, so that time in which the database was down counts against nobody.
type absences map[string]time.Time

// removeAbsent removes the members that have been absent for the grace period.
func (n *node) removeAbsent(conn *pgx.Conn, absent absences) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// CASE fixes the order: the lock is tried only on the rows that are meant.
	rows, _ := conn.Query(ctx, `SELECT term FROM members WHERE CASE WHEN runtime <> $1 THEN pg_try_advisory_xact_lock_shared(lock) END`, n.name)
	terms, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	before := maps.Clone(absent)
	clear(absent)
	for _, term := range terms {
		since, known := before[term]
		if !known {
			since = time.Now()
		}
		absent[term] = since
		if time.Since(since) < n.grace {
			continue
		}
		// Holding its lock until the commit, this cannot cross with its return.
		_, err := conn.Exec(ctx, `DELETE FROM members WHERE CASE WHEN term = $1 THEN pg_try_advisory_xact_lock_shared(lock) END`, term)
		if err != nil && sqlState(err) != lockTimeout {
			return err
		}
	}
	return nil
}

// recheckMembers wakes all who depend on another runtime being alive.
func (n *node) recheckMembers() {
	n.membersChanged.Fire()
	n.withdrawn.Fire()
	for _, replied := range n.waiting.Range {
		replied.(*wait.Signal).Fire()
	}
}
