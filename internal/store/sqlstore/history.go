package sqlstore

import (
	"context"
	"database/sql"
	"time"
)

const (
	day = 24 * time.Hour
	// longSilence is the longest stretch without an entry that counts in full
	// towards age. A longer one looks just like a clock that jumped ahead.
	longSilence = 7 * day
)

// history is when the journal was written. Its times are in Unix microseconds.
type history struct {
	now int64
	// days are the days with entries, latest first. Entries from the future are left out.
	days []span
}

type span struct{ first, last int64 }

// history also writes a note to an idle journal, so that a runtime which is merely idle leaves no long silence.
func (r *retention) history(ctx context.Context) (h history, err error) {
	now := time.Now()
	h.now = now.UnixMicro()
	h.days, err = Select(ctx, r.store, func(rows *sql.Rows, d *span) error { return rows.Scan(&d.first, &d.last) },
		`SELECT min(at), max(at) FROM journal WHERE at <= $1 GROUP BY at / $2 ORDER BY 1 DESC`, h.now, day.Microseconds())
	if err != nil || len(h.days) == 0 {
		return h, err
	}
	if last := time.UnixMicro(h.days[0].last); now.Sub(last) > longSilence-day {
		err = r.store.Note(ctx, pruner, "nothing was recorded since "+last.UTC().Format(time.DateOnly))
	}
	return h, err
}

// ago returns the time before which an entry is older than age. A long silence
// counts as longSilence and at most half of age, so no one jump of the clock ages out what was new.
func (h history) ago(age time.Duration) int64 {
	left, at := age.Microseconds(), h.now
	for _, d := range h.days {
		if at-d.last > longSilence.Microseconds() {
			at = d.last + min(longSilence, age/2).Microseconds()
		}
		if left <= at-d.first {
			break
		}
		left, at = left-(at-d.first), d.first
	}
	return at - left
}

// trusted is the latest time that has surely passed: now, unless a long silence has only just ended.
func (h history) trusted() int64 {
	if before := h.ago(longSilence); before < h.now-longSilence.Microseconds() {
		return before
	}
	return h.now
}
