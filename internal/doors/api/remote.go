package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

// DefaultRate is how many requests a second each token may make.
const DefaultRate = 200

// anonymousRate is shared by all requests with a bad token. Each route that needs none has as much again.
const anonymousRate = 50

// Remote says how to serve over TCP.
type Remote struct {
	Address           string
	CertFile, KeyFile string
	// Insecure allows plain HTTP beyond loopback.
	Insecure bool
	// Hosts are the names that clients may call the server by, besides IP
	// addresses, localhost, the machine's name and those in the certificate.
	Hosts []string
	// Rate replaces [DefaultRate].
	Rate int
}

// RemoteListener is a TCP listener that is safe to serve on.
type RemoteListener struct {
	net.Listener
	// URL is where clients reach it.
	URL  string
	opts Remote
	cert *tls.Certificate
}

// Listen opens the listener. Beyond loopback it requires TLS, or Insecure.
func (o Remote) Listen() (*RemoteListener, error) {
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; write it as 127.0.0.1:8765", err)
	}
	l := &RemoteListener{opts: o}
	if o.CertFile != "" || o.KeyFile != "" {
		cert, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		l.cert = &cert
	} else if !address.IP.IsLoopback() && !o.Insecure {
		return nil, fmt.Errorf("%s is reachable from other machines, and without TLS tokens and screens would travel in the clear; "+
			"give --tls-cert and --tls-key, listen on 127.0.0.1, or pass --insecure on a network that you trust", o.Address)
	}
	if l.Listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, err
	}
	l.URL = "http://" + l.Addr().String()
	if l.cert != nil {
		l.Listener = tls.NewListener(l.Listener, &tls.Config{Certificates: []tls.Certificate{*l.cert}, MinVersion: tls.VersionTLS12})
		l.URL = "https://" + l.Addr().String()
	}
	host, _, _ := net.SplitHostPort(o.Address)
	machine, _ := os.Hostname()
	l.opts.Hosts = append([]string{"localhost", host, machine}, o.Hosts...)
	return l, nil
}

// remote guards one TCP listener.
type remote struct {
	*Server
	listener  *RemoteListener
	badTokens *rate.Limiter
	public    sync.Map // a route's pattern to its *rate.Limiter
}

func anonymousLimiter() *rate.Limiter { return rate.NewLimiter(anonymousRate, 4*anonymousRate) }

// ServeRemote serves every route, and MCP, to the holders of tokens.
func (s *Server) ServeRemote(l *RemoteListener) error {
	status, err := s.opts.Runtime.Operator(door.Person{Name: s.opts.Owner, Role: core.Viewer}).Status(s.base)
	if err != nil {
		return err
	}
	head, err := s.opts.Runtime.Store().Head(s.base)
	if err != nil {
		return err
	}
	s.workers.Go(func() { s.countEndings(s.base, status.Runtime, head) })
	s.workers.Go(func() {
		for wait.Sleep(s.base, sweepEvery) == nil {
			s.tokens.sweep(s.base)
		}
	})

	g := &remote{Server: s, listener: l, badTokens: anonymousLimiter()}
	mux := s.mux(g.identify, func(*endpoint) bool { return true })
	s.mountExtras(mux, g.identify, g.anonymous)
	// A token that sits in an agent's config must not be one that can approve.
	mux.Handle(mcpPath, g.identify(requireRole([]core.Role{core.Agent}, func(w http.ResponseWriter, r *http.Request, c *caller) {
		c.holder.mcp.ServeHTTP(w, r)
	})))
	s.serve(l, g.sameSite(mux))
	return nil
}

// sameSite keeps web pages out: one on another site sends its Origin, and one
// that has rebound its own name to this address sends that name as the Host.
func (g *remote) sameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		origin := r.Header.Get("Origin")
		_, originHost, _ := strings.Cut(origin, "://")
		switch {
		case !g.listener.answersTo(host):
			g.refuse(w, core.Errorf(core.Forbidden, "this server does not answer to the name %q; its owner can add it with --allow-host", host))
		case origin != "" && !strings.EqualFold(originHost, r.Host):
			g.refuse(w, core.Errorf(core.Forbidden, "requests from the web page at %q are refused", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (l *RemoteListener) answersTo(host string) bool {
	return net.ParseIP(host) != nil || l.cert != nil && l.cert.Leaf.VerifyHostname(host) == nil ||
		host != "" && slices.ContainsFunc(l.opts.Hosts, func(name string) bool { return strings.EqualFold(name, host) })
}

func (g *remote) anonymous(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limiter, _ := g.public.LoadOrStore(r.Pattern, anonymousLimiter())
		if g.withinRate(limiter.(*rate.Limiter), w) {
			next.ServeHTTP(w, r)
		}
	})
}

// withinRate reports whether a request is within the rate, and refuses it if not.
func (g *remote) withinRate(limiter *rate.Limiter, w http.ResponseWriter) bool {
	if limiter.Allow() {
		return true
	}
	w.Header().Set("Retry-After", "1")
	g.refuse(w, core.Errorf(core.Limited, "more than %v requests a second; try again in a moment", limiter.Limit()))
	return false
}

func (g *remote) identify(next handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, err := g.tokens.check(r.Context(), bearer(r))
		if err != nil {
			if errors.Is(err, errBadToken) {
				w.Header().Set("WWW-Authenticate", `Bearer realm="tapgate"`)
			}
			if g.withinRate(g.badTokens, w) {
				g.refuse(w, err)
			}
			return
		}
		holder := g.tokens.holderOf(token, func() *holder { return g.newHolder(token.Name) })
		if !g.withinRate(holder.limiter, w) {
			return
		}
		id, err := readIdentity(r.Header)
		if err != nil {
			g.refuse(w, err)
			return
		}
		if r.Pattern != mcpPath { // a session ends with the token too, and first answers its held calls
			ctx, cancel := wait.Until(r.Context(), holder.ctx)
			defer cancel()
			r = r.WithContext(ctx)
		}
		next(w, r, &caller{
			server: g.Server, name: token.Name, role: token.Role, holder: holder,
			peer: remotePeer(token.Name, id.Connection, id.Serial),
		})
	}
}

func bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// remotePeer puts the token's name into the connection's, so that no token can
// claim the grants of another.
func remotePeer(name, connection, serial string) door.Peer {
	return door.Peer{Name: name, Channel: core.HTTP, Connection: name + "/" + cmp.Or(connection, rand.Text()), Serial: serial}
}

func (g *remote) newHolder(name string) *holder {
	perSecond := cmp.Or(g.listener.opts.Rate, DefaultRate)
	h := &holder{limiter: rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)}
	h.ctx, h.revoke = context.WithCancelCause(g.base)
	h.mcp = mcpserver.NewSessions(h.ctx, mcpserver.Options{
		Version: g.opts.Version,
		Log:     g.opts.Log,
		Connect: func(string) door.Agent { return g.opts.Runtime.Agent(remotePeer(name, "", "")) },
	})
	return h
}
