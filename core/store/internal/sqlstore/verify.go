package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/tapgate/tapgate/core/store"
)

const maxProblems = 100

// audit is one run of Verify. Its memory does not grow with the journal.
type audit struct {
	store.Verification
	head head
	// ends holds the hash that each chain should end on, and reached the last one seen.
	ends, reached map[string][]byte
	pos           int64
}

// Verify implements [store.Journal].
func (s *Store) Verify(ctx context.Context) (store.Verification, error) {
	var a audit
	err := s.Retry(ctx, func() error {
		return s.snapshotOf(ctx, func(tx *sql.Tx) error { return a.run(ctx, tx) })
	})
	return a.Verification, err
}

func (a *audit) run(ctx context.Context, tx *sql.Tx) error {
	*a = audit{ends: map[string][]byte{}, reached: map[string][]byte{}}
	a.Problems = []string{}
	for _, pass := range []struct {
		query string
		check func(*sql.Rows) error
	}{
		{`SELECT pos, pruned FROM head`, a.readHead},
		{`SELECT runtime, hash, checkpoint FROM chains`, a.readChain},
		{`SELECT ` + entryColumns + `, r.version FROM journal j LEFT JOIN requests r ON r.id = j.request ORDER BY j.pos`, a.checkEntry},
		{`SELECT r.seq, r.id, r.key, r.version, r.state, r.body, r.images, COALESCE(w.terms, ''), r.screen, s.data, j.digest, j.screen
			FROM requests r LEFT JOIN waiting w ON w.seq = r.seq LEFT JOIN screens s ON s.seq = r.seq
			LEFT JOIN journal j ON j.request = r.id AND j.version = r.version`, a.checkRequest},
	} {
		if err := each(ctx, tx, pass.query, nil, pass.check); err != nil {
			return err
		}
	}
	a.checkEnds()
	return nil
}

func (a *audit) problem(format string, args ...any) {
	switch problem := fmt.Sprintf(format, args...); {
	case len(a.Problems) < maxProblems && !slices.Contains(a.Problems, problem):
		a.Problems = append(a.Problems, problem)
	case len(a.Problems) == maxProblems:
		a.Problems = append(a.Problems, "and more")
	}
}

func (a *audit) readHead(rows *sql.Rows) error {
	err := rows.Scan(&a.head.pos, &a.head.pruned)
	a.pos = a.head.pruned
	return err
}

func (a *audit) readChain(rows *sql.Rows) error {
	var runtime string
	var end, checkpoint []byte
	err := rows.Scan(&runtime, &end, &checkpoint)
	a.ends[runtime], a.reached[runtime] = end, checkpoint
	return err
}

func (a *audit) checkEntry(rows *sql.Rows) error {
	var e entry
	var stored sql.NullInt64
	a.Entries++
	if err := rows.Scan(e.fields(&stored)...); err != nil {
		a.problem("entry %d cannot be read: %v", e.pos, err)
		return nil
	}
	a.checkGap(e.pos)
	if !bytes.Equal(e.hash, e.link(a.reached[e.runtime])) {
		a.problem("entry %d does not fit the chain of runtime %q: it was edited, or the one before it is gone", e.pos, e.runtime)
	}
	a.pos, a.reached[e.runtime] = e.pos, e.hash
	switch {
	case e.request == "":
	case !stored.Valid:
		a.problem("request %q was removed", e.request)
	case stored.Int64 < e.version:
		a.problem("request %q was put back to an earlier version", e.request)
	}
	return nil
}

func (a *audit) checkGap(next int64) {
	switch {
	case next == a.pos+2:
		a.problem("entry %d was removed", a.pos+1)
	case next > a.pos+2:
		a.problem("entries %d to %d were removed", a.pos+1, next-1)
	case next <= a.pos:
		a.problem("entry %d lies outside the journal's recorded ends", a.pos)
	}
}

func (a *audit) checkRequest(rows *sql.Rows) error {
	var r row
	var recorded entry
	var screen, data []byte
	a.Requests++
	if err := rows.Scan(&r.seq, &r.id, &r.key, &r.version, &r.state, &r.body, &r.images, &r.waiting,
		&screen, &data, &recorded.digest, &recorded.screen); err != nil {
		a.problem("request %q cannot be read: %v", r.id, err)
		return nil
	}
	var actual []byte
	if data != nil {
		actual = hashOf(string(data))
	}
	switch {
	case recorded.digest == nil:
		a.problem("request %q has no entry in the journal", r.id)
	case !bytes.Equal(r.digest(), recorded.digest):
		a.problem("request %q was edited", r.id)
	case !bytes.Equal(actual, recorded.screen) || !bytes.Equal(screen, recorded.screen):
		a.problem("the screen of request %q was replaced or removed", r.id)
	}
	return nil
}

func (a *audit) checkEnds() {
	a.checkGap(a.head.pos + 1)
	for _, runtime := range slices.Sorted(maps.Keys(a.reached)) {
		if !bytes.Equal(a.reached[runtime], a.ends[runtime]) {
			a.problem("the chain of runtime %q does not end on its recorded hash", runtime)
		}
	}
}
