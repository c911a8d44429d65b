package api

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

// sweepEvery bounds how long a connection outlives a revocation on another runtime.
const sweepEvery = time.Second

// holder is all that is live under one token.
type holder struct {
	// ctx ends when the token is revoked.
	ctx     context.Context
	revoke  context.CancelCauseFunc
	limiter *rate.Limiter
	// mcp holds this token's sessions, which no other token can name.
	mcp *mcpserver.Sessions
}

// holders keeps a holder for each token in use, by its hash.
type holders struct {
	mu     sync.Mutex
	byHash map[string]*holder
}

func (h *holders) of(token storedToken, create func() *holder) *holder {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byHash == nil {
		h.byHash = map[string]*holder{}
	}
	key := string(token.Hash)
	if h.byHash[key] == nil {
		h.byHash[key] = create()
	}
	return h.byHash[key]
}

// sweep ends the connections of tokens that are no longer in the store.
func (t *tokens) sweep(ctx context.Context) {
	t.holders.mu.Lock()
	gone := maps.Clone(t.holders.byHash)
	t.holders.mu.Unlock()
	if len(gone) == 0 {
		return
	}
	valid, err := t.shelf.All(ctx)
	if err != nil {
		return // without its store a runtime does nothing for anyone
	}
	for _, token := range valid {
		delete(gone, string(token.Hash))
	}
	t.holders.mu.Lock()
	defer t.holders.mu.Unlock()
	for key, holder := range gone {
		holder.revoke(errBadToken)
		delete(t.holders.byHash, key)
	}
}
