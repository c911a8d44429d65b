package api

import (
	"context"
	"maps"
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

// holderOf returns the token's holder, which create makes at its first use.
func (t *tokens) holderOf(token storedToken, create func() *holder) *holder {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := string(token.Hash)
	if t.holders[key] == nil {
		t.holders[key] = create()
	}
	return t.holders[key]
}

// sweep ends the connections of tokens that are no longer in the store.
func (t *tokens) sweep(ctx context.Context) {
	t.mu.Lock()
	gone := maps.Clone(t.holders)
	t.mu.Unlock()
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
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, holder := range gone {
		holder.revoke(errBadToken)
		delete(t.holders, key)
	}
}
