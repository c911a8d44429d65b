package adb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tapgate/tapgate/adb/internal/wire"
)

// Device is one connection of one phone. Once the phone reconnects, calls fail
// with [ErrUnavailable], and the new [Entry] gives a new Device.
type Device struct {
	client *Client
	entry  Entry
	guard  Guard
	phone  *phone
}

// phone is what all Devices for one transport share.
type phone struct {
	features   atomic.Pointer[[]string]
	displays   atomic.Int64 // 0 until counted
	sdk        atomic.Int64 // 0 until read
	plainUntil atomic.Int64 // in Unix seconds; see [Device.dump]
	dumping    chan struct{}
	focus      atomic.Pointer[field] // as last read; nil after any change
	recording  atomic.Pointer[recording]
	helper     helper
}

// Device returns the phone that e lists.
func (c *Client) Device(e Entry) *Device {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.phones[e.transport()]
	if p == nil {
		p = &phone{dumping: make(chan struct{}, 1)}
		c.phones[e.transport()] = p
	}
	return &Device{client: c, entry: e, phone: p, guard: c.phoneGuard}
}

// Entry returns the line of the device list that d was made from.
func (d *Device) Entry() Entry { return d.entry }

// ServerAddress is the [Client.Address] of the server that the phone is attached to.
func (d *Device) ServerAddress() string { return d.client.Address() }

// Guarded returns a view whose every operation passes through g, once per
// call, and then through any guard that d already has.
func (d *Device) Guarded(g Guard) *Device {
	view := *d
	view.guard = func(ctx context.Context, e Effect, do func(context.Context) error) error {
		return g(ctx, e, func(ctx context.Context) error { return d.do(ctx, e, do) })
	}
	return &view
}

// do passes an operation through the guard. Only exported methods call it,
// and they never call one another.
func (d *Device) do(ctx context.Context, e Effect, operation func(context.Context) error) error {
	if d.guard == nil {
		return operation(ctx)
	}
	return d.guard(ctx, e, operation)
}

// get is do for an operation with a result.
func get[T any](ctx context.Context, d *Device, e Effect, operation func(context.Context) (T, error)) (T, error) {
	var result T
	err := d.do(ctx, e, func(ctx context.Context) (err error) {
		result, err = operation(ctx)
		return err
	})
	return result, err
}

func reads(format string, args ...any) Effect {
	return Effect{Risk: Read, Summary: fmt.Sprintf(format, args...)}
}

func acts(format string, args ...any) Effect {
	return Effect{Risk: Act, Summary: fmt.Sprintf(format, args...)}
}

func commits(format string, args ...any) Effect {
	return Effect{Risk: Commit, Summary: fmt.Sprintf(format, args...)}
}

func (e Effect) on(app string) Effect {
	e.App = app
	return e
}

// brokenLink is a failure after a service was requested: it may have run.
type brokenLink struct{ cause error }

func (b brokenLink) Error() string { return b.cause.Error() }
func (b brokenLink) Unwrap() error { return b.cause }

func broken(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return brokenLink{context.Cause(ctx)}
	}
	return brokenLink{fmt.Errorf("%w: the link to it broke (%w)", ErrUnavailable, cause)}
}

// cutOff marks an error that came after part of a change had been made.
func cutOff(err error) error {
	if err == nil || errors.Is(err, ErrCutOff) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrCutOff, err)
}

// cutOffIf is cutOff for a step that may, or may not, be a change's first.
func cutOffIf(partlyDone bool, err error) error {
	if partlyDone {
		return cutOff(err)
	}
	return err
}

// open starts a service on the phone.
func (d *Device) open(ctx context.Context, service string) (*wire.Conn, error) {
	features, err := d.features(ctx)
	if err != nil {
		return nil, err
	}
	limit := wire.MaxLegacyRequest
	if slices.Contains(features, "shell_v2") {
		limit = wire.MaxRequest
	}
	conn, err := d.client.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := wire.Request(conn, d.selector("host:transport-id:%d", "host:transport:%s"), wire.MaxRequest); err != nil {
		conn.Close()
		return nil, d.unavailable(ctx, err)
	}
	if err := wire.Request(conn, service, limit); err != nil {
		conn.Close()
		return nil, d.serviceError(ctx, err)
	}
	return conn, nil
}

func (d *Device) serviceError(ctx context.Context, err error) error {
	if errors.Is(err, wire.ErrBadRequest) {
		return invalid("%w", err)
	}
	// "closed" also answers a request that reached a phone just before it went away.
	if refusal, ok := errors.AsType[wire.Refusal](err); ok && refusal != "closed" {
		return d.unavailable(ctx, err)
	}
	return broken(ctx, err)
}

// selector addresses the phone by transport id where the server gives them.
func (d *Device) selector(byID, bySerial string) string {
	if d.entry.TransportID == 0 {
		return fmt.Sprintf(bySerial, d.entry.Serial)
	}
	return fmt.Sprintf(byID, d.entry.TransportID)
}

func (d *Device) features(ctx context.Context) ([]string, error) {
	if known := d.phone.features.Load(); known != nil {
		return *known, nil
	}
	list, err := d.client.query(ctx, d.client.connect, d.selector("host-transport-id:%d:features", "host-serial:%s:features"))
	if err != nil {
		return nil, d.unavailable(ctx, err)
	}
	features := strings.Split(list, ",")
	d.phone.features.Store(&features)
	return features, nil
}

func (d *Device) unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	refusal, refused := errors.AsType[wire.Refusal](err)
	if !refused {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	// The server's own text goes on to suggest adb commands.
	for _, state := range []string{"unauthorized", "offline", "authorizing", "connecting"} {
		if strings.Contains(string(refusal), state) {
			return fmt.Errorf("%w: %s is %s; %s", ErrUnavailable, d.entry.Serial, state, Entry{Serial: d.entry.Serial, State: state}.Remedy())
		}
	}
	return fmt.Errorf("%w: %s was disconnected (%s)", ErrUnavailable, d.entry.Serial, excerpt(string(refusal)))
}

// beforeChange confirms that the transport id still means this phone, since a
// restarted server numbers its phones afresh.
func (d *Device) beforeChange(ctx context.Context) error {
	d.phone.focus.Store(nil)
	list, err := d.client.query(ctx, d.client.connect, "host:devices-l")
	if err != nil {
		return d.unavailable(ctx, err)
	}
	for _, e := range parseEntries(list) {
		if e.Serial == d.entry.Serial && (d.entry.TransportID == 0 || e.TransportID == d.entry.TransportID) {
			return nil
		}
	}
	return fmt.Errorf("%w: %s was disconnected", ErrUnavailable, d.entry.Serial)
}
