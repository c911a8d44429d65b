package api

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/examples/notes"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

const testPatience = time.Minute

// site is a real runtime behind a listener, with a token named for each role.
type site struct {
	*gatetest.Gate
	t      *testing.T
	server *Server
	remote Remote
	url    string
	tokens map[core.Role]string
	wire   *cuttable
}

func newSite(t *testing.T, remote Remote) *site {
	t.Helper()
	s := &site{t: t, remote: remote, tokens: map[core.Role]string{}}
	small := sim.NewPhone(sim.Options{Width: 360, Height: 800, Density: 140}) // its pictures are cheap
	s.Gate = gatetest.Start(t, gatetest.Options{Phones: []*sim.Phone{small}, Plugins: []core.Plugin{android.New(), notes.New()}})
	s.remote.Address = "127.0.0.1:0"
	s.listen()
	t.Cleanup(func() { _ = s.server.Close() })
	for _, role := range Roles() {
		s.tokens[role] = s.newToken(string(role), role)
	}
	return s
}

func (s *site) listen() {
	s.t.Helper()
	s.server = NewServer(Options{Runtime: s.Runtime, Owner: "local", Stop: func() {}})
	l := must(s.remote.Listen())(s.t)
	s.url, s.remote.Address = l.URL, l.Addr().String()
	s.wire = &cuttable{Listener: l.Listener}
	l.Listener = s.wire
	check(s.t, s.server.ServeRemote(l))
}

// restart stops the server and the runtime, and calls meanwhile before it listens again.
func (s *site) restart(meanwhile func()) {
	s.t.Helper()
	check(s.t, s.server.Close())
	s.Restart()
	meanwhile()
	s.listen()
}

func (s *site) newToken(name string, role core.Role) string {
	s.t.Helper()
	return must((&caller{server: s.server, name: "local"}).createToken(s.t.Context(), newToken{name, role}))(s.t).Token
}

func (s *site) link(token string) Link {
	link := must(RemoteLink(s.url, token))(s.t)
	s.t.Cleanup(link.Close)
	return link
}

func (s *site) as(role core.Role) *Operator { return NewOperator(s.link(s.tokens[role]), Identity{}) }

// attend returns a connected agent, and a channel for the end of its connection.
func (s *site) attend(ctx context.Context, token string) (*Agent, <-chan error) {
	a := NewAgent(s.link(token), Identity{Connection: "c1"})
	ready, ended := make(chan bool), make(chan error, 1)
	go func() { ended <- a.Attend(ctx, func() { close(ready) }) }()
	receive(s.t, ready)
	return a, ended
}

// watch returns the events that follow the first Sync, and the end of the stream.
func (s *site) watch(o *Operator) (<-chan door.Event, <-chan error) {
	events, ended := make(chan door.Event, 1000), make(chan error, 1)
	go func() { ended <- o.Watch(s.t.Context(), door.Watching{}, func(e door.Event) { events <- e }) }()
	receive(s.t, events)
	return events, ended
}

// ask sends "METHOD /path" with headers as names and values. Of a stream it reads nothing.
func (s *site) ask(token, route, body string, headers ...string) (status int, text string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	r := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))(s.t)
	if r.Close = true; token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response := must(http.DefaultClient.Do(r))(s.t)
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return response.StatusCode, ""
	}
	return response.StatusCode, string(must(io.ReadAll(response.Body))(s.t))
}

// cuttable is a listener whose connections can be broken, as a network breaks them.
type cuttable struct {
	net.Listener
	mu    sync.Mutex
	conns []net.Conn
	// mute breaks the next connection that is about to answer.
	mute bool
}

func (c *cuttable) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conns = append(c.conns, conn)
	return mutable{conn, c}, nil
}

func (c *cuttable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		conn.Close()
	}
}

func (c *cuttable) setMute(mute bool) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was, c.mute = c.mute, mute
	return was
}

type mutable struct {
	net.Conn
	of *cuttable
}

func (m mutable) Write(data []byte) (int, error) {
	if m.of.setMute(false) {
		m.Close()
	}
	return m.Conn.Write(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func receive[T any](t *testing.T, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(testPatience):
		t.Fatal("nothing came")
	}
	return v
}

func press(key string) door.Proposal {
	return door.Proposal{Capability: "android.key", Params: []byte(`{"key":"` + key + `"}`)}
}
