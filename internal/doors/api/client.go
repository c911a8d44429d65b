package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/operation"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Link is the way to a runtime.
type Link struct {
	base, token string
	http        *http.Client
	// start starts a runtime that is not running. It is nil if the client cannot.
	start func(context.Context) error
}

// LocalLink returns a link to a private socket. start, which may be nil, is called
// when nothing answers there.
func LocalLink(dial func(context.Context) (net.Conn, error), start func(context.Context) error) Link {
	return Link{base: "http://localhost", start: start, http: newHTTPClient(&http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
	})}
}

// RemoteLink returns a link to a runtime that was started with --listen.
func RemoteLink(server, token string) (Link, error) {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Link{}, core.Errorf(core.Invalid, "%q is not a server's URL; write it as https://HOST:PORT", server)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	return Link{base: strings.TrimRight(server, "/"), token: strings.TrimSpace(token), http: newHTTPClient(transport)}, nil
}

func newHTTPClient(transport *http.Transport) *http.Client {
	transport.MaxIdleConnsPerHost, transport.IdleConnTimeout = 16, time.Minute
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Close drops the link's idle connections.
func (l Link) Close() { l.http.CloseIdleConnections() }

// client calls a runtime under one identity.
type client struct {
	Link
	id Identity
}

// lostError is a call that got no answer.
type lostError struct {
	cause error
	// sent means that the runtime may have acted on it.
	sent bool
	// unstarted means that cause is why a local runtime could not be started.
	unstarted bool
}

func (e *lostError) Error() string {
	switch {
	case e == errStopping || e.unstarted:
		return e.cause.Error()
	case e.sent:
		return fmt.Sprintf("the connection to the runtime was lost (%v)", e.cause)
	}
	return fmt.Sprintf("the runtime cannot be reached: %v", e.cause)
}

func (e *lostError) Unwrap() []error { return []error{core.Unavailable, e.cause} }

// Unreached reports whether err means that no runtime answered.
func Unreached(err error) bool {
	_, lost := errors.AsType[*lostError](err)
	return lost
}

var errStopping = &lostError{cause: errors.New("the runtime was stopped"), sent: true}

// open sends a request and returns the body of a good answer. With autostart, it
// starts a local runtime that is not running.
func (c *client) open(ctx context.Context, e *endpoint, in any, autostart bool) (io.ReadCloser, error) {
	response, err := c.roundTrip(ctx, e, in)
	if lost, ok := errors.AsType[*lostError](err); ok && !lost.sent && autostart && c.start != nil {
		if err := c.start(ctx); err != nil {
			return nil, &lostError{cause: err, unstarted: true}
		}
		response, err = c.roundTrip(ctx, e, in)
	}
	// A request over the server's rate has not been looked at, so any may be sent again.
	for began := time.Now(); err == nil && throttled(response) && time.Since(began) < retryLimit; {
		response.Body.Close()
		if err = wait.Sleep(ctx, longestPause); err == nil {
			response, err = c.roundTrip(ctx, e, in)
		}
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, refusalIn(response)
}

func throttled(r *http.Response) bool {
	return r.StatusCode == http.StatusTooManyRequests && r.Header.Get("Retry-After") != "" && r.Header.Get("WWW-Authenticate") == ""
}

func (c *client) roundTrip(ctx context.Context, e *endpoint, in any) (*http.Response, error) {
	target, err := e.target(in)
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	if e.hasBody() {
		if err := encode(&body, in); err != nil {
			return nil, core.Errorf(core.Invalid, "%v", err)
		}
	}
	if body.Len() > maxBody {
		return nil, errTooLarge
	}
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(traced, e.method, c.base+target, &body)
	if err != nil {
		return nil, err
	}
	c.id.write(request.Header)
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, &lostError{cause: errors.Unwrap(err), sent: connected.Load()}
	}
	return response, nil
}

func refusalIn(response *http.Response) error {
	if response.Header.Get(stoppingHeader) != "" {
		return errStopping
	}
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
	err := decodeRefusal(data, response.Status)
	if _, ours := errors.AsType[*core.Error](err); !ours && response.StatusCode >= http.StatusInternalServerError {
		return &lostError{cause: err, sent: true} // a proxy whose runtime is away
	}
	return err
}

func decodeRefusal(data []byte, status string) error {
	var refusal core.Error
	if json.Unmarshal(data, &refusal) != nil || refusal.Code == "" {
		return fmt.Errorf("the server answered %s, but not as tapgate does; check its URL", status)
	}
	return &refusal
}

// attempt makes a call, and repeats one that was cut off if that is safe. Its error
// wraps [core.ErrUnknown] if the runtime may have acted without saying so.
func (c *client) attempt(ctx context.Context, e *endpoint, call *operation.Call, repeatable bool) error {
	var down outage
	for sent := false; ; {
		err := c.once(ctx, e, call)
		lost, isLost := errors.AsType[*lostError](err)
		sent = sent || isLost && lost.sent
		switch {
		case err == nil || !sent:
			return err
		case isLost && repeatable && down.pause(ctx, lost) == nil && down.length() < retryLimit:
			continue
		case e.method == http.MethodGet:
			return err
		default:
			return fmt.Errorf("%w, so %w", err, core.ErrUnknown)
		}
	}
}

func (c *client) once(ctx context.Context, e *endpoint, call *operation.Call) error {
	body, err := c.open(ctx, e, call.Input, true)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return &lostError{cause: err, sent: true}
	}
	if err := json.Unmarshal(data, call.Output); err != nil {
		return fmt.Errorf("the server's answer is not tapgate's (%w); check its URL", err)
	}
	return nil
}

// follow reads a stream once, to its end.
func (c *client) follow(ctx context.Context, e *endpoint, call *operation.Call, autostart bool) error {
	body, err := c.open(ctx, e, call.Input, autostart)
	if err == nil {
		defer body.Close()
		err = readEvents(idleLimited{body}, call.Receive)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
