package executor

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/store/kv"
)

func retryKey(c session.Caller, p door.Proposal) string {
	if own := cmp.Or(p.IdempotencyKey, p.RetryKey); own != "" {
		return c.Session() + own
	}
	return ""
}

// joined holds, for a retry key, the request that its proposal joined.
func (e *Executor) joined() kv.Bucket[string] {
	return kv.Bucket[string]{Records: e.Store, Kind: "joined_key"}
}

// reserve makes proposals with the same key take turns, so that a retry finds the first.
func (e *Executor) reserve(ctx context.Context, key string) (release func(), err error) {
	done := make(chan struct{})
	for {
		other, taken := e.proposing.LoadOrStore(key, done)
		if !taken {
			return func() {
				e.proposing.Delete(key)
				close(done)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// firstTry finds the request that a proposal repeats: the one with its retry key, or an equal one that waits.
func (e *Executor) firstTry(ctx context.Context, j *job, key string) (core.Request, bool, error) {
	if key != "" {
		first, err := e.keyed(ctx, key)
		if err == nil && !j.repeats(first) {
			return core.Request{}, false, core.Errorf(core.Conflict,
				"that idempotency key belongs to request %s, which asked for something else; use a new key", first.ID)
		}
		if !errors.Is(err, core.NotFound) {
			return first, err == nil, err
		}
	}
	otherKey := j.proposalKey(!j.deferred)
	e.mu.Lock()
	r := cmp.Or(e.asked[j.key], e.asked[otherKey])
	e.mu.Unlock()
	if r == nil {
		return core.Request{}, false, nil
	}
	if j.deferred && !r.current().Deferred {
		return core.Request{}, false, core.Errorf(core.Conflict, "the same already waits as request %s, which is not detached; cancel that first", r.id)
	}
	if key != "" { // this key must go on finding it once it has run
		if err := e.joined().Set(ctx, key, r.id, ledger.Now().Add(session.Life)); err != nil {
			return core.Request{}, false, err
		}
	}
	return r.current(), true, nil
}

// OrFirstTry answers a retry whose phone has since gone, because "nothing ran"
// might then be untrue. Any other proposal gets its refusal.
func (e *Executor) OrFirstTry(ctx context.Context, c session.Caller, p door.Proposal, refusal error) (core.Request, error) {
	entry, err := e.Plugins.Lookup(p.Capability)
	if key := retryKey(c, p); key != "" && err == nil {
		first, notFound := e.keyed(ctx, key)
		params, invalid := entry.Validate(p.Params)
		j := &job{e: e, entry: entry, params: params, device: first.Device}
		samePhone := p.IdempotencyKey == "" || p.Device == "" || p.Device == first.Device
		if notFound == nil && invalid == nil && j.repeats(first) && samePhone {
			return first, nil
		}
	}
	return core.Request{}, refusal
}

func (e *Executor) keyed(ctx context.Context, key string) (core.Request, error) {
	id, joined, err := e.joined().Get(ctx, key)
	switch {
	case err != nil:
		return core.Request{}, err
	case joined:
		return e.Ledger.Get(ctx, id)
	}
	return e.Store.Keyed(ctx, key)
}

func (j *job) repeats(first core.Request) bool {
	if r := j.e.request(first.ID); r != nil {
		first.Params = r.job.Load().params // with nothing masked
	}
	sameParams := bytes.Equal(first.Params, j.params) || first.EditedBy != "" || secrets.IsMasked(first.Params)
	return first.Capability == j.entry.Name && first.Device == j.device && sameParams
}
