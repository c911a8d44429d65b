// Package repeats knows a proposal that repeats an earlier one.
//
// A retry gets the request of its first try, and a proposal that equals a waiting
// one joins it, so that neither runs twice. A commit that may repeat one whose
// outcome is unknown gets a warning. Nothing here changes a request or lets one run.
package repeats

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Proposal is what tells one valid proposal from another.
type Proposal struct {
	Caller             session.Caller
	Capability, Device string
	Params             json.RawMessage // with nothing masked
	Deferred           bool
	UndoOf             string
}

// hash is the same for the equal proposals of one connection or, if they are deferred, of one agent.
func (p Proposal) hash() string {
	if p.Deferred {
		p.Caller.Connection = ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%t%s%q%q%q%s", p.Deferred, p.Caller.Key(), p.Capability, p.Device, p.UndoOf, p.Params)))
}

// Key is that by which a proposal's retries find its request, or "" if it has none.
func Key(c session.Caller, p door.Proposal) string {
	if own := cmp.Or(p.IdempotencyKey, p.RetryKey); own != "" {
		return c.Session() + own
	}
	return ""
}

// Index is safe for concurrent use.
type Index struct {
	requests store.Requests
	ledger   *ledger.Ledger
	joined   kv.Bucket[string] // by key: the request that its proposal joined
	// proposing holds the keys and hashes of the proposals that are being assessed, each with a channel that then closes.
	proposing sync.Map

	mu    sync.Mutex
	open  map[string]tracked // by request
	asked map[string]string  // by hash: the open request that a person was asked about
}

type tracked struct {
	hash   string
	params json.RawMessage
}

// New returns an index that knows no open request.
func New(s store.Store, l *ledger.Ledger) *Index {
	return &Index{
		requests: s, ledger: l, joined: kv.Bucket[string]{Records: s, Kind: "joined_key"},
		open: map[string]tracked{}, asked: map[string]string{},
	}
}

// Track hears each version of a proposal's request. It goes by the proposal that
// came with the first, so that an agent's retry still joins an edited request.
func (ix *Index) Track(p Proposal, req core.Request) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	t, known := ix.open[req.ID]
	if req.State.Settled() {
		delete(ix.open, req.ID)
		if ix.asked[t.hash] == req.ID {
			delete(ix.asked, t.hash)
		}
		return
	}
	if !known {
		t = tracked{p.hash(), p.Params}
		ix.open[req.ID] = t
	}
	if req.State == core.Pending {
		ix.asked[t.hash] = req.ID
	}
}

// Once calls propose, unless an earlier request has that key or waits with an equal
// proposal. Proposals that might repeat each other take turns, so that the second finds the first.
func (ix *Index) Once(ctx context.Context, p Proposal, key string, propose func() (core.Request, error)) (core.Request, error) {
	hash := p.hash()
	for _, name := range []string{key, hash} {
		if name == "" {
			continue
		}
		release, err := ix.reserve(ctx, name)
		if err != nil {
			return core.Request{}, err
		}
		defer release()
	}
	if key != "" {
		switch first, err := ix.Keyed(ctx, key); {
		case errors.Is(err, core.NotFound):
		case err == nil && !ix.askedFor(first, p):
			return core.Request{}, core.Errorf(core.Conflict, "that idempotency key belongs to request %s, which asked for something else; use a new key", first.ID)
		default:
			return first, err
		}
	}
	if id := ix.equal(p, hash); id != "" {
		switch waiting, err := ix.ledger.Get(ctx, id); {
		case err != nil:
			return core.Request{}, err
		case !waiting.State.Settled(): // its agent may hear of an ending before Track does
			return ix.join(ctx, p, key, waiting)
		}
	}
	return propose()
}

func (ix *Index) reserve(ctx context.Context, name string) (release func(), err error) {
	done := make(chan struct{})
	for {
		other, taken := ix.proposing.LoadOrStore(name, done)
		if !taken {
			return func() {
				ix.proposing.Delete(name)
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

// equal returns the open request with an equal proposal that a person was asked about, deferred or not.
func (ix *Index) equal(p Proposal, hash string) string {
	p.Deferred = !p.Deferred
	otherHash := p.hash()
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return cmp.Or(ix.asked[hash], ix.asked[otherHash])
}

func (ix *Index) join(ctx context.Context, p Proposal, key string, waiting core.Request) (core.Request, error) {
	switch {
	case p.Deferred && !waiting.Deferred:
		return core.Request{}, core.Errorf(core.Conflict, "the same already waits as request %s, which is not detached; cancel that first", waiting.ID)
	case key != "": // this key must go on finding it once it has run
		if err := ix.joined.Set(ctx, key, waiting.ID, ledger.Now().Add(session.Life)); err != nil {
			return core.Request{}, err
		}
	}
	return waiting, nil
}

// FirstTry answers a retry that would be refused, as when its phone has since
// gone, because "nothing ran" might then be untrue.
func (ix *Index) FirstTry(ctx context.Context, c session.Caller, entry *registry.Entry, p door.Proposal) (first core.Request, found bool) {
	key := Key(c, p)
	if key == "" {
		return first, false
	}
	first, notFound := ix.Keyed(ctx, key)
	params, invalid := entry.Validate(p.Params)
	samePhone := p.IdempotencyKey == "" || p.Device == "" || p.Device == first.Device
	return first, notFound == nil && invalid == nil && samePhone &&
		ix.askedFor(first, Proposal{Capability: entry.Name, Device: first.Device, Params: params})
}

// Keyed returns the request that was made or joined with a key.
func (ix *Index) Keyed(ctx context.Context, key string) (core.Request, error) {
	id, joined, err := ix.joined.Get(ctx, key)
	switch {
	case err != nil:
		return core.Request{}, err
	case joined:
		return ix.ledger.Get(ctx, id)
	}
	return ix.requests.Keyed(ctx, key)
}

// askedFor reports whether a request asked for what p does, as far as can still be told.
func (ix *Index) askedFor(first core.Request, p Proposal) bool {
	ix.mu.Lock()
	if t, open := ix.open[first.ID]; open {
		first.Params = t.params
	}
	ix.mu.Unlock()
	sameParams := bytes.Equal(first.Params, p.Params) || first.EditedBy != "" || secrets.IsMasked(first.Params)
	return first.Capability == p.Capability && first.Device == p.Device && sameParams
}
