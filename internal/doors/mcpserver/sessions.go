package mcpserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxSessions = 1000
	// idleLimit ends the session of a client that left without saying so.
	idleLimit = time.Hour
	// partingLimit is how long the calls of a session that has ended get to say so.
	partingLimit = 2 * time.Second
)

// Sessions serves MCP over streamable HTTP to one holder of a token. The
// caller checks the token, the Origin and the Host.
type Sessions struct {
	life    context.Context
	opts    Options
	handler http.Handler

	mu   sync.Mutex
	byID map[string]*server
}

type serverKey struct{}

// NewSessions returns a handler whose sessions all end when ctx does. A call
// that is held then is answered with the cause, if the request's own context lasts.
func NewSessions(ctx context.Context, opts Options) *Sessions {
	return &Sessions{life: ctx, opts: opts, byID: map[string]*server{}, handler: mcp.NewStreamableHTTPHandler(
		func(r *http.Request) *mcp.Server { return r.Context().Value(serverKey{}).(*server).mcp },
		&mcp.StreamableHTTPOptions{SessionTimeout: idleLimit, DisableLocalhostProtection: true},
	)}
}

func (h *Sessions) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get("Mcp-Session-Id")
	if id == "" {
		h.begin(w, r)
		return
	}
	h.mu.Lock()
	s := h.byID[id]
	h.mu.Unlock()
	switch {
	case s == nil:
		http.Error(w, "no such session; initialize again", http.StatusNotFound)
	case r.Method == http.MethodDelete:
		// The SDK would let held calls run on, and a person could still approve them.
		h.forget(id)
		s.close()
		w.WriteHeader(http.StatusNoContent)
	default:
		h.pass(w, r, s)
	}
}

func (h *Sessions) begin(w http.ResponseWriter, r *http.Request) {
	id := rand.Text()
	s := newServer(h.life, h.opts, id)
	h.mu.Lock()
	full := len(h.byID) >= maxSessions
	h.byID[id] = s
	h.mu.Unlock()
	if full {
		http.Error(w, fmt.Sprintf("this token has %d sessions open; close some", maxSessions), http.StatusTooManyRequests)
	} else {
		h.pass(w, r, s)
	}
	go func() {
		defer s.close()
		defer h.forget(id)
		for session := range s.mcp.Sessions() { // one, or none if the request was no initialize
			_ = s.run(session)
		}
	}()
}

func (h *Sessions) pass(w http.ResponseWriter, r *http.Request, s *server) {
	defer s.presence.enter(r.Method == http.MethodGet, s.disconnect)()
	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), serverKey{}, s))
	defer cancel()
	defer context.AfterFunc(s.life, func() { time.AfterFunc(partingLimit, cancel) })()
	if r.Method == http.MethodPost {
		s.answering.RLock()
		defer s.answering.RUnlock()
	}
	h.handler.ServeHTTP(w, r.WithContext(ctx))
}

func (h *Sessions) forget(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byID, id)
}
