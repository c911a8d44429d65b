package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/internal/wire"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// callTimeout bounds a call that has no reason to take longer.
const callTimeout = 30 * time.Second

// Waits between attempts to reach a server that has gone.
const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// Options says how to reach the adb server. The zero value does as adb does.
type Options struct {
	// Address is HOST:PORT or a value for ADB_SERVER_SOCKET. When it is empty,
	// adb's own variables decide. Only the server that they name is ever
	// started: another port of this machine may be a tunnel that is down.
	Address string
	// Dial replaces the network, and no server is ever started.
	Dial func(ctx context.Context) (net.Conn, error)
}

// Client talks to one adb server. It holds no connection between calls. Calls
// about the server start one on this machine if none runs.
type Client struct {
	address string
	dial    func(ctx context.Context) (net.Conn, error)
	start   func(ctx context.Context) error // nil if the server is not ours to start
	// readOnly and phoneGuard are set by [Client.Restricted].
	readOnly   bool
	phoneGuard Guard

	mu     sync.Mutex
	phones map[transport]*phone
}

// NewClient returns a client without connecting. A bad address fails every call.
func NewClient(o Options) *Client {
	c := &Client{address: cmp.Or(o.Address, "in-process"), dial: o.Dial, phones: map[transport]*phone{}}
	if o.Dial != nil {
		return c
	}
	c.address = cmp.Or(o.Address, addressFromEnvironment())
	e, err := parseEndpoint(c.address)
	if err != nil {
		c.dial = func(context.Context) (net.Conn, error) { return nil, err }
		return c
	}
	c.address = e.String()
	c.dial = func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{Timeout: callTimeout}).DialContext(ctx, e.network, e.address)
	}
	if own, _ := parseEndpoint(addressFromEnvironment()); e == own && e.listen != "" {
		c.start = e.startServer
	}
	return c
}

// Restricted returns a client for the server alone: every call on a [Device]
// that it makes is refused. At Read, it attaches and detaches no phone either.
func (c *Client) Restricted(risk Risk) *Client {
	refuse := func(_ context.Context, e Effect, _ func(context.Context) error) error {
		return invalid("this client is for the adb server alone; use the call's phone to: %s", e.Summary)
	}
	return &Client{address: c.address, dial: c.dial, start: c.start, readOnly: risk == Read, phoneGuard: refuse, phones: map[transport]*phone{}}
}

// change asks the server to attach, detach or pair a phone.
func (c *Client) change(ctx context.Context, request string) (string, error) {
	if c.readOnly {
		return "", invalid("a read cannot change which phones are attached")
	}
	return c.query(ctx, c.connectOrStart, request)
}

// Address names the server. Two spellings of one address give the same name.
func (c *Client) Address() string { return c.address }

// Devices lists every phone that the server knows, ready or not.
func (c *Client) Devices(ctx context.Context) ([]Entry, error) {
	list, err := c.query(ctx, c.connectOrStart, "host:devices-l")
	if err != nil {
		return nil, err
	}
	return c.keepOnly(parseEntries(list)), nil
}

// Track calls report with the whole list, at once and on each change, until
// ctx ends. While the server cannot be reached it reports no phones and the
// error, and keeps trying.
func (c *Client) Track(ctx context.Context, report func([]Entry, error)) {
	delay, reported := firstRetry, ""
	for {
		err := c.track(ctx, func(entries []Entry) {
			delay, reported = firstRetry, ""
			report(entries, nil)
		})
		if ctx.Err() != nil {
			return
		}
		if err.Error() != reported {
			reported = err.Error()
			report(c.keepOnly(nil), err)
		}
		if wait.Sleep(ctx, delay) != nil {
			return
		}
		delay = min(2*delay, lastRetry)
	}
}

func (c *Client) track(ctx context.Context, report func([]Entry)) error {
	ctx, watch := withWatchdog(ctx)
	defer watch.close()
	conn, err := c.connectOrStart(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	err = wire.Request(conn, "host:track-devices-l", wire.MaxRequest)
	for err == nil {
		var list string
		if list, err = wire.ReadString(conn); err == nil {
			watch.rest()
			report(c.keepOnly(parseEntries(list)))
		}
	}
	return fmt.Errorf("%w at %s: %w", ErrNoServer, c.address, err)
}

// keepOnly forgets what was learned about phones that are no longer listed.
func (c *Client) keepOnly(entries []Entry) []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := map[transport]*phone{}
	for _, e := range entries {
		if p := c.phones[e.transport()]; p != nil {
			kept[e.transport()] = p
		}
	}
	c.phones = kept
	return entries
}

func (c *Client) connect(ctx context.Context) (*wire.Conn, error) {
	conn, err := c.dial(ctx)
	switch {
	case err == nil:
		return wire.Bind(ctx, conn), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, fmt.Errorf("%w at %s: %w", ErrNoServer, c.address, err)
	}
}

func (c *Client) connectOrStart(ctx context.Context) (*wire.Conn, error) {
	conn, err := c.connect(ctx)
	if c.start == nil || !errors.Is(err, ErrNoServer) {
		return conn, err
	}
	if err := c.start(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
	}
	return c.connect(ctx)
}

// query asks the server itself for one string.
func (c *Client) query(ctx context.Context, connect func(context.Context) (*wire.Conn, error), request string) (string, error) {
	ctx, cancel := withTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := connect(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var reply string
	if err = wire.Request(conn, request, wire.MaxRequest); err == nil {
		reply, err = wire.ReadString(conn)
	}
	if err != nil {
		return "", fmt.Errorf("adb server at %s: %w", c.address, err)
	}
	return reply, nil
}
