package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// Server speaks the adb server's protocol for the phones plugged into it.
type Server struct {
	serving sync.WaitGroup

	mu         sync.Mutex
	life       context.Context // ends when the server is killed
	kill       context.CancelFunc
	closed     bool
	listeners  []net.Listener
	plugs      []*plug
	wireless   []*wirelessPhone
	transports []*transport
	lastID     uint64
	changed    chan struct{} // closed when the list of devices may differ
}

// plug is a phone's cable, or its connection over the network.
type plug struct {
	phone          *Phone
	address, state string // address is empty over USB
}

// listing is a line of `adb devices`.
type listing struct {
	plug          *plug
	serial, state string
	usb           bool
}

// transport is a listing with its id. Its streams end when the listing changes.
type transport struct {
	listing
	id   uint64
	life context.Context
	end  context.CancelFunc
}

const stateReady = "device"

// NewServer returns a running server. Close it when done.
func NewServer(phones ...*Phone) *Server {
	s := &Server{changed: make(chan struct{})}
	s.life, s.kill = context.WithCancel(context.Background())
	for _, p := range phones {
		s.Plug(p)
	}
	return s
}

// Dial connects to the server in-process. It fails while the server is killed.
func (s *Server) Dial(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	client, server := net.Pipe()
	if !s.accept(server) {
		return nil, &net.OpError{Op: "dial", Net: "sim", Err: errors.New("connection refused")}
	}
	return client, nil
}

// Serve answers connections until the listener or the server is closed.
func (s *Server) Serve(l net.Listener) error {
	s.mu.Lock()
	s.listeners = append(s.listeners, l)
	if s.closed {
		l.Close()
	}
	s.mu.Unlock()
	return acceptAll(l, func(conn net.Conn) { s.accept(lingering{conn}) })
}

// lingering closes as adb's server does. Closing a socket that has unread data
// would reset it, and the client would lose the end of its answer.
type lingering struct{ net.Conn }

func (c lingering) Close() error {
	half, ok := c.Conn.(interface{ CloseWrite() error })
	if !ok || half.CloseWrite() != nil {
		return c.Conn.Close()
	}
	go func() {
		defer c.Conn.Close()
		_ = c.SetReadDeadline(time.Now().Add(time.Second)) // it fails only once closed
		_, _ = io.Copy(io.Discard, c.Conn)
	}()
	return nil
}

func acceptAll(l net.Listener, handle func(net.Conn)) error {
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		handle(conn)
	}
}

func (s *Server) accept(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	life := s.life
	if life.Err() != nil {
		conn.Close()
		return false
	}
	s.serving.Go(func() {
		defer conn.Close()
		defer context.AfterFunc(life, func() { conn.Close() })()
		(&session{server: s, ctx: life, conn: conn}).serve()
	})
	return true
}

// Kill drops every connection and refuses new ones, as a dead server does.
func (s *Server) Kill() { s.update(func() { s.kill() }) }

// Restart kills the server and brings it back. Transport ids are new.
func (s *Server) Restart() {
	s.update(func() {
		s.kill()
		if !s.closed {
			s.life, s.kill = context.WithCancel(context.Background())
			s.transports = nil
		}
	})
}

// Close ends the server and its listeners, and waits for running commands to end.
func (s *Server) Close() error {
	s.update(func() {
		s.closed = true
		s.kill()
		for _, l := range s.listeners {
			l.Close()
		}
		for _, pl := range s.plugs {
			pl.phone.with(func() { delete(pl.phone.watchers, s) })
		}
	})
	s.serving.Wait()
	return nil
}

// Plug attaches a phone by USB, unless it is attached.
func (s *Server) Plug(p *Phone) { s.update(func() { s.plugIn(p, "") }) }

func (s *Server) plugIn(p *Phone, address string) bool {
	if slices.ContainsFunc(s.plugs, func(pl *plug) bool { return pl.phone == p && pl.address == address }) {
		return false
	}
	p.with(func() { p.watchers[s] = func() { s.update(func() {}) } })
	s.plugs = append(s.plugs, &plug{phone: p, address: address})
	return true
}

// Unplug detaches a phone and breaks its streams. The phone keeps its state.
func (s *Server) Unplug(p *Phone) {
	s.update(func() { s.plugs = slices.DeleteFunc(s.plugs, func(pl *plug) bool { return pl.phone == p }) })
}

// SetState lists a phone as "device", "offline", "unauthorized" or any other
// state. Only the first can be used.
func (s *Server) SetState(p *Phone, state string) {
	s.update(func() {
		for _, pl := range s.plugs {
			if pl.phone == p {
				pl.state = state
			}
		}
	})
}

// update makes a change, then brings the transports in line with the plugs.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	old := s.transports
	s.transports = nil
	for _, pl := range s.plugs {
		for _, l := range pl.listings() {
			s.transports = append(s.transports, s.transportFor(l, old))
		}
	}
	for _, t := range old {
		if !slices.Contains(s.transports, t) {
			t.end()
		}
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// transportFor keeps an unchanged transport, and the id of one that only changed state.
func (s *Server) transportFor(l listing, old []*transport) *transport {
	t := &transport{listing: l}
	switch i := slices.IndexFunc(old, func(t *transport) bool { return t.plug == l.plug && t.serial == l.serial }); {
	case i < 0:
		s.lastID++
		t.id = s.lastID
	case old[i].listing == l:
		return old[i]
	default:
		t.id = old[i].id
	}
	t.life, t.end = context.WithCancel(s.life)
	return t
}

const sharedSerial = "0123456789ABCDEF"

func (pl *plug) listings() (all []listing) {
	p := pl.phone
	p.with(func() {
		l := listing{pl, cmp.Or(pl.address, p.prop("ro.serialno")), cmp.Or(pl.state, stateReady), pl.address == ""}
		if p.faults[SpacedSerial] && l.usb {
			l.serial, l.usb = fmt.Sprintf("adb-%s-AbCdEf (2)._adb-tls-connect._tcp", l.serial), false
		}
		if p.faults[Unauthorized] {
			l.state = "unauthorized"
		}
		if p.faults[NoPermissions] {
			l.state = "no permissions (user in plugdev group; are your udev rules wrong?); see [http://developer.android.com/tools/device.html]"
		}
		all = append(all, l)
		if p.faults[ListedTwice] {
			all = append(all, listing{pl, phoneIP + ":5555", l.state, false})
		}
		if p.faults[OfflineGhost] {
			all = append(all, listing{pl, "emulator-5562", "offline", false})
		}
	})
	return all
}

// phoneIP is from the range set aside for documentation.
const phoneIP = "192.0.2.10"

func (s *Server) snapshot() ([]*transport, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.transports), s.changed
}
