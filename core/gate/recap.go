package gate

import (
	"cmp"
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const (
	firstRecap  = 24 * time.Hour // how far back it goes for a person who has never looked
	recapListed = 100
	recapPage   = 10_000
)

// looks holds when each person last looked, by name.
func (j journalDoor) looks() kv.Bucket[time.Time] {
	return kv.Bucket[time.Time]{Records: j.r.store, Kind: "looked"}
}

func (j journalDoor) Recap(ctx context.Context, q core.Query) (out door.Recap, err error) {
	if q.Limit < 0 {
		return out, core.Errorf(core.Invalid, "a limit cannot be negative")
	}
	out.Since, out.Until = q.Since, time.Now()
	if q.Since.IsZero() {
		if out.Since, out.LastLook, err = j.looks().Get(ctx, j.c.Name); err != nil {
			return out, err
		}
		if !out.LastLook || out.Since.After(out.Until) { // a clock that was ahead must hide nothing
			out.Since, out.LastLook = out.Until.Add(-firstRecap), false
		}
	}
	tally := recap.Tally{Listed: cmp.Or(q.Limit, recapListed)}
	q.Since, q.Limit = out.Since, 0
	reads, err := j.countReads(ctx, q)
	if err != nil {
		return out, err
	}
	for agent, n := range reads {
		tally.AddReads(agent, n)
	}
	q.HideReads, q.Limit = q.HideReads || reads != nil, recapPage
	for {
		requests, err := j.Requests(ctx, q)
		if err != nil {
			return out, err
		}
		for _, r := range requests {
			tally.Add(r)
			q.After = r.ID
		}
		if len(requests) < q.Limit {
			out.Agents = tally.Agents()
			return out, nil
		}
	}
}

// countReads counts, by agent, the reads that succeeded, which are most of a day's
// requests. It returns nil if they have to be listed instead.
func (j journalDoor) countReads(ctx context.Context, q core.Query) (map[string]int, error) {
	counter, ok := j.r.store.(store.Counter)
	if !ok || q.HideReads || q.Risk != "" || len(q.States) > 0 {
		return nil, nil
	}
	q.Risk, q.States = core.Read, []core.State{core.Expired}
	if expired, err := j.r.store.List(ctx, q); err != nil || len(expired) > 0 {
		return nil, err // a read may be its retry, which takes its place
	}
	q.States = []core.State{core.Succeeded}
	return counter.CountByAgent(ctx, q)
}

func (j journalDoor) MarkSeen(ctx context.Context, until time.Time) error {
	return j.looks().Update(ctx, j.c.Name, time.Time{}, func(mark *time.Time) error {
		now := time.Now()
		if until.IsZero() || until.After(now) {
			until = now
		}
		if until.After(*mark) || mark.After(now) {
			*mark = until
		}
		return nil
	})
}
