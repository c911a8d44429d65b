package api

import (
	"context"
	"net/http"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/operation"
)

const (
	healthPath  = "/healthz"
	metricsPath = "/metrics"
	openAPIPath = "/v1/openapi.json"
	mcpPath     = "/mcp"
	pluginsPath = "/plugins"
)

// mountExtras adds what is not in the table. anonymous wraps what needs no token.
func (s *Server) mountExtras(mux *http.ServeMux, identify guard, anonymous func(http.Handler) http.Handler) {
	mux.Handle("GET "+healthPath, anonymous(http.HandlerFunc(s.health)))
	mux.Handle("GET "+metricsPath, identify(requireRole(operation.Admitted(core.Viewer), s.writeMetrics)))
	mux.Handle("GET "+openAPIPath, identify(func(w http.ResponseWriter, _ *http.Request, _ *caller) {
		document, err := openAPI()
		if err != nil {
			s.refuse(w, err)
			return
		}
		reply(w, http.StatusOK, document)
	}))
	mux.HandleFunc(pluginsPath+"/", func(w http.ResponseWriter, r *http.Request) {
		s.pluginMux(identify, anonymous).ServeHTTP(w, r)
	})
}

// healthLimit is shorter than the store's own patience, which a probe would not outwait.
const healthLimit = 2 * time.Second

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthLimit)
	defer cancel()
	if _, err := s.opts.Runtime.Store().Head(ctx); err != nil {
		s.opts.Log.Error("health check failed", "error", err)
		s.refuse(w, core.Errorf(core.Unavailable, "the store does not answer; see the runtime's log"))
		return
	}
	reply(w, http.StatusOK, map[string]string{"status": "ok"})
}

// pluginMux is made for each request, since plugins come and go.
func (s *Server) pluginMux(identify guard, anonymous func(http.Handler) http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/", identify(s.notFound))
	for _, route := range s.opts.Runtime.Routes() {
		guarded := anonymous(route.Handler)
		if !route.Public {
			guarded = identify(requireRole(operation.Admitted(route.Role), func(w http.ResponseWriter, r *http.Request, _ *caller) {
				route.Handler.ServeHTTP(w, r)
			}))
		}
		mux.Handle(route.Method+" "+pluginsPath+route.Path, guarded)
	}
	return mux
}
