package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
)

// counter counts by labels. These come from the route table and the states,
// never from a client, so their number is bounded.
type counter struct {
	mu       sync.Mutex
	byLabels map[string]int
}

func (c *counter) add(labels string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byLabels == nil {
		c.byLabels = map[string]int{}
	}
	c.byLabels[labels]++
}

func (c *counter) values() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.byLabels)
}

// statusWriter remembers the status of its response.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets [http.ResponseController] flush.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// observed counts and logs every request, and turns new ones away during a shutdown.
func (s *Server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w, start := &statusWriter{ResponseWriter: plain, status: http.StatusOK}, time.Now()
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if s.stopping.Load() {
			s.refuse(w, errStopping)
			return
		}
		next.ServeHTTP(w, r)
		if s.opts.Served != nil {
			s.opts.Served()
		}

		route := cmp.Or(r.Pattern, "/")
		s.calls.add(fmt.Sprintf(`{route=%q,status="%d"}`, route, w.status))
		level := slog.LevelDebug
		if w.status == http.StatusUnauthorized || w.status == http.StatusForbidden || w.status == http.StatusInternalServerError {
			level = slog.LevelWarn
		}
		s.opts.Log.Log(r.Context(), level, "http", "route", route, "status", w.status, "remote", r.RemoteAddr, "ms", time.Since(start).Milliseconds())
	})
}

// countEndings counts the requests that this runtime settles, until ctx ends.
func (s *Server) countEndings(ctx context.Context, runtime, after string) {
	err := s.opts.Runtime.Store().Follow(ctx, after, func(e store.Entry) {
		if e.Request != nil && e.Runtime == runtime && e.State.Settled() {
			s.settled.add(fmt.Sprintf(`{state=%q,risk=%q}`, e.State, e.Request.Risk))
		}
	})
	if err != nil && !s.stopping.Load() {
		s.opts.Log.Error("requests are no longer counted", "error", err)
	}
}

func (s *Server) writeMetrics(w http.ResponseWriter, r *http.Request, c *caller) {
	operator := s.opts.Runtime.Operator(door.Person{Name: c.name, Role: c.role})
	status, err := operator.Status(r.Context())
	if err != nil {
		s.refuse(w, err)
		return
	}
	devices, err := operator.Devices(r.Context())
	if err != nil {
		s.refuse(w, err)
		return
	}
	ready := len(slices.DeleteFunc(slices.Clone(devices), func(d core.Device) bool { return !d.Ready() }))
	paused := 0
	if status.Paused {
		paused = 1
	}

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	gauge := func(name, help string, value int) { writeFamily(w, name, "gauge", help, map[string]int{"": value}) }
	gauge("start_time_seconds", "When the runtime started.", int(status.StartedAt.Unix()))
	gauge("paused", "1 while dispatch is paused.", paused)
	gauge("requests_pending", "Requests that wait for a person.", status.Pending)
	gauge("agents", "Agents' connections.", len(status.Agents))
	gauge("operators", "Consoles that watch the queue.", status.Operators)
	gauge("grants", "Grants in force.", len(status.Grants))
	gauge("problems", "Problems that need a person.", len(status.Problems))
	writeFamily(w, "devices", "gauge", "Phones.", map[string]int{`{ready="true"}`: ready, `{ready="false"}`: len(devices) - ready})
	writeFamily(w, "requests_total", "counter", "Requests that this runtime has settled.", s.settled.values())
	writeFamily(w, "http_requests_total", "counter", "HTTP requests answered.", s.calls.values())
}

func writeFamily(w io.Writer, name, kind, help string, samples map[string]int) {
	fmt.Fprintf(w, "# HELP tapgate_%s %s\n# TYPE tapgate_%[1]s %[3]s\n", name, help, kind)
	for _, labels := range slices.Sorted(maps.Keys(samples)) {
		fmt.Fprintf(w, "tapgate_%s%s %d\n", name, labels, samples[labels])
	}
}
