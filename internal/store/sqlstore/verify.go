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
		{`SELECT ` + entryColumns + `, r.version, ` + wasPruned + ` FROM journal j LEFT JOIN requests r ON r.id = j.request ORDER BY j.pos`, a.checkEntry},
		{selectStored, a.checkRequest},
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
	var dead bool
	a.Entries++
	if err := rows.Scan(e.fields(&stored, &dead)...); err != nil {
		a.problem("entry %d cannot be read: %v", e.pos, err)
		return nil
	}
	a.checkGap(e.pos)
	if !bytes.Equal(e.hash, e.link(a.reached[e.runtime])) {
		a.problem("entry %d does not fit the chain of runtime %q: it was edited, or the one before it is gone", e.pos, e.runtime)
	}
	a.pos, a.reached[e.runtime] = e.pos, e.hash
	switch {
	case e.request == "", dead && !stored.Valid:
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
	var v storedRequest
	a.Requests++
	if err := v.scan(rows); err != nil {
		a.problem("request %q cannot be read: %v", v.id, err)
	} else if problem := v.problem(); problem != "" {
		a.problem("%s", problem)
	}
	return nil
}

const selectStored = `SELECT r.seq, r.id, r.key, r.version, r.state, r.body, r.images, COALESCE(w.terms, ''), r.size, r.screen_size,
	r.screen, s.data, j.at, j.digest, j.screen
	FROM requests r LEFT JOIN waiting w ON w.seq = r.seq LEFT JOIN screens s ON s.seq = r.seq
	LEFT JOIN journal j ON j.request = r.id AND j.version = r.version`

// storedRequest is a stored request with its screen, and what its last entry says of both.
type storedRequest struct {
	replaced
	screenData                     []byte
	at                             sql.NullInt64
	recordedDigest, recordedScreen []byte
}

func (v *storedRequest) scan(rows *sql.Rows) error {
	return rows.Scan(&v.seq, &v.id, &v.key, &v.version, &v.state, &v.body, &v.images, &v.waiting, &v.size, &v.screenSize,
		&v.screen, &v.screenData, &v.at, &v.recordedDigest, &v.recordedScreen)
}

// problem is empty if the request is as its entry says.
func (v *storedRequest) problem() string {
	var screen []byte
	if v.screenData != nil {
		screen = hashOf(string(v.screenData))
	}
	switch {
	case v.recordedDigest == nil:
		return fmt.Sprintf("request %q has no entry in the journal", v.id)
	case !bytes.Equal(v.digest(), v.recordedDigest):
		return fmt.Sprintf("request %q was edited", v.id)
	case !bytes.Equal(screen, v.recordedScreen) || !bytes.Equal(v.screen, v.recordedScreen):
		return fmt.Sprintf("the screen of request %q was replaced or removed", v.id)
	}
	return ""
}

func (a *audit) checkEnds() {
	a.checkGap(a.head.pos + 1)
	for _, runtime := range slices.Sorted(maps.Keys(a.reached)) {
		if !bytes.Equal(a.reached[runtime], a.ends[runtime]) {
			a.problem("the chain of runtime %q does not end on its recorded hash", runtime)
		}
	}
}
