package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/operation"
)

// Runtime is what a [Server] serves.
type Runtime interface {
	Agent(door.Peer) door.Agent
	Operator(door.Person) door.Operator
	Routes() []door.Route
	Store() store.Store
	Dismiss(ctx context.Context, channel core.Channel, agent, by string) error
	Close() error
}

// Options configure a [Server]. Runtime is required.
type Options struct {
	Runtime Runtime
	Version string
	// Owner names whoever comes through the operators' socket.
	Owner string
	// Mismatch says why a local client should not use this runtime, if it should not.
	Mismatch func(Identity) error
	// Stop is called when an owner asks the runtime to end. It must not block.
	Stop func()
	// Served, if set, is called after each call has been answered. It must not block.
	Served func()
	Log    *slog.Logger
}

// Server serves one runtime on any number of listeners.
type Server struct {
	opts   Options
	tokens *tokens
	// calls counts the HTTP requests answered, and settled the requests that have ended.
	calls, settled counter

	// base is the parent of every request's context. It outlives the runtime.
	base     context.Context
	cancel   context.CancelFunc
	stopping atomic.Bool
	workers  sync.WaitGroup

	mu      sync.Mutex
	servers []*http.Server
	// unused holds the connections that have asked nothing yet, which Shutdown would wait for.
	unused sync.Map
}

// NewServer returns a server with no listeners. It takes over closing the runtime.
func NewServer(opts Options) *Server {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Server{opts: opts, tokens: newTokens(opts.Runtime.Store())}
	s.base, s.cancel = context.WithCancel(context.Background())
	return s
}

// caller is who sent a request.
type caller struct {
	server *Server
	name   string
	role   core.Role
	peer   door.Peer
	// holder is nil on a private socket.
	holder *holder
	// mismatch is why a local client should not be using this runtime.
	mismatch error
}

// handler serves a request whose sender is known.
type handler func(http.ResponseWriter, *http.Request, *caller)

// guard finds out who sent a request, and passes it on if they may make it.
type guard func(next handler) http.HandlerFunc

// ServeAgents serves the agents' routes, and no others, on a private listener.
func (s *Server) ServeAgents(l net.Listener) {
	s.serve(l, s.mux(s.local(core.Agent), func(e *endpoint) bool { return e.Role == core.Agent }))
}

// ServeOperators serves the operators' routes on a private listener. Whoever
// can reach it is the owner.
func (s *Server) ServeOperators(l net.Listener) {
	local := s.local(core.Owner)
	mux := s.mux(local, func(e *endpoint) bool { return e.Role != core.Agent })
	s.mountExtras(mux, local, func(h http.Handler) http.Handler { return h })
	s.serve(l, mux)
}

func (s *Server) local(role core.Role) guard {
	return func(next handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			id, err := readIdentity(r.Header)
			if err != nil {
				s.refuse(w, err)
				return
			}
			c := &caller{server: s, name: s.opts.Owner, role: role, peer: door.Peer{
				Name: cmp.Or(id.Agent, "agent"), Channel: core.Stdio, Connection: cmp.Or(id.Connection, rand.Text()), Serial: id.Serial,
			}}
			if core.Channel(id.Channel) == core.CLI {
				c.peer.Channel = core.CLI
			}
			if s.opts.Mismatch != nil {
				c.mismatch = s.opts.Mismatch(id)
			}
			// Status shows the mismatch, and stopping is its remedy.
			if c.mismatch != nil && r.Pattern != operation.Status.Name && r.Pattern != stopRuntime.Name {
				s.refuse(w, c.mismatch)
				return
			}
			next(w, r, c)
		}
	}
}

func (s *Server) mux(identify guard, offered func(*endpoint) bool) *http.ServeMux {
	mux := http.NewServeMux()
	for _, e := range table() {
		if offered(e) {
			mux.Handle(e.Name, http.MaxBytesHandler(identify(requireRole(operation.Admitted(e.Role), e.serve)), maxBody))
		}
	}
	mux.Handle("/", identify(s.notFound))
	return mux
}

func (s *Server) notFound(w http.ResponseWriter, r *http.Request, _ *caller) {
	s.refuse(w, core.Errorf(core.NotFound, "there is no route %s %s here; see %s", r.Method, r.URL.EscapedPath(), openAPIPath))
}

func requireRole(roles []core.Role, next handler) handler {
	return func(w http.ResponseWriter, r *http.Request, c *caller) {
		if err := operation.Permit(c.name, c.role, roles); err != nil {
			c.server.refuse(w, err)
			return
		}
		next(w, r, c)
	}
}

func (s *Server) serve(l net.Listener, h http.Handler) {
	server := &http.Server{
		Handler:     s.observed(h),
		BaseContext: func(net.Listener) context.Context { return s.base },
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew {
				s.unused.Store(conn, nil)
			} else {
				s.unused.Delete(conn)
			}
		},
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.opts.Log.Handler(), slog.LevelWarn),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.servers = append(s.servers, server)
	s.workers.Go(func() {
		if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			s.opts.Log.Error("listener failed", "address", l.Addr().String(), "error", err)
		}
	})
}

// drainLimit is how long answers get to reach their clients after the runtime has closed.
const drainLimit = 5 * time.Second

// Close stops listening, closes the runtime, and only then ends the
// connections: an agent that is cut off by a shutdown has not withdrawn anything.
func (s *Server) Close() error {
	s.stopping.Store(true)
	draining, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, server := range s.servers {
		s.workers.Go(func() {
			if server.Shutdown(draining) != nil {
				_ = server.Close()
			}
		})
	}
	err := s.opts.Runtime.Close()
	s.cancel()
	for conn := range s.unused.Range {
		conn.(net.Conn).Close()
	}
	defer time.AfterFunc(drainLimit, giveUp).Stop()
	s.workers.Wait()
	return err
}
