package mcpserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core/door"
)

// counted is a door that only knows whether it is attended.
type counted struct {
	door.Agent
	live atomic.Bool
}

func (c *counted) Attend(ctx context.Context, ready func()) error {
	c.live.Store(true)
	defer c.live.Store(false)
	ready()
	<-ctx.Done()
	return nil
}

func TestAnHTTPClientThatVanishesLosesItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent, session := new(counted), ""
		sessions := NewSessions(t.Context(), Options{Connect: func(string) door.Agent { return agent }})
		send := func(ctx context.Context, method, body string) {
			r, w := httptest.NewRequestWithContext(ctx, method, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
			r.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}, "Mcp-Session-Id": {session}}
			if sessions.ServeHTTP(w, r); w.Code >= http.StatusBadRequest {
				t.Fatalf("%s %s: %d %s", method, body, w.Code, w.Body)
			}
			if session == "" {
				session = w.Header().Get("Mcp-Session-Id")
			}
		}
		streamFor := func(d time.Duration) {
			ctx, cancel := context.WithTimeout(t.Context(), d)
			defer cancel()
			send(ctx, http.MethodGet, "")
		}
		want := func(what string, live bool) {
			time.Sleep(returnGrace + time.Second)
			if agent.live.Load() != live {
				t.Errorf("%s, live = %v", what, !live)
			}
		}
		send(t.Context(), http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`)
		send(t.Context(), http.MethodPost, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		want("with no stream yet", true)
		streamFor(time.Minute)
		send(t.Context(), http.MethodPost, `{"jsonrpc":"2.0","id":2,"method":"ping"}`)
		want("after a call that followed the stream's end", true)
		streamFor(time.Minute)
		want("after silence", false)
		send(t.Context(), http.MethodPost, `{"jsonrpc":"2.0","id":3,"method":"resources/read","params":{"uri":"none:"}}`)
		want("after its return", true)
	})
}
