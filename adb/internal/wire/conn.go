// Package wire frames the adb server's protocols: requests, shell packets and
// file transfer. It trusts no length that the peer sends.
package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
)

// The longest requests. A service name past a device's limit aborts the adb
// server, for everyone who uses it.
const (
	MaxRequest       = 65535 - 4
	MaxLegacyRequest = 4096 - 1
)

// ErrBadRequest marks a request that was refused before any of it was sent.
var ErrBadRequest = errors.New("cannot be sent")

// Refusal is the text of a FAIL reply.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Conn is one connection to the adb server. It closes when its context ends,
// and reads and writes then fail with the context's cause.
type Conn struct {
	ctx  context.Context //nolint:containedctx // the connection lives for one call
	conn net.Conn
	in   *bufio.Reader
	stop func() bool
}

// Bind ties conn to ctx.
func Bind(ctx context.Context, conn net.Conn) *Conn {
	return &Conn{ctx: ctx, conn: conn, in: bufio.NewReader(conn), stop: context.AfterFunc(ctx, func() { _ = conn.Close() })}
}

// Close ends the connection, which hangs up on a running command.
func (c *Conn) Close() {
	c.stop()
	_ = c.conn.Close()
}

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	return n, c.cause(err)
}

func (c *Conn) Write(p []byte) (int, error) {
	n, err := c.conn.Write(p)
	return n, c.cause(err)
}

func (c *Conn) cause(err error) error {
	if err != nil && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

// Request sends one request of at most limit bytes and waits for its status.
func Request(rw io.ReadWriter, request string, limit int) error {
	switch {
	case len(request) > limit:
		return fmt.Errorf("a command of %d bytes %w; the limit is %d", len(request), ErrBadRequest, limit)
	case strings.ContainsRune(request, 0):
		return fmt.Errorf("a command with a NUL character %w", ErrBadRequest)
	}
	if _, err := fmt.Fprintf(rw, "%04x%s", len(request), request); err != nil {
		return err
	}
	status, err := readText(rw, 4)
	switch {
	case err != nil || status == "OKAY":
		return err
	case status == "FAIL":
		return readRefusal(rw)
	default:
		return fmt.Errorf("the reply %q is not an adb server's", status)
	}
}

// ReadString reads a string that follows its length. Some services send a
// second FAIL in its place, which gives a [Refusal].
func ReadString(r io.Reader) (string, error) {
	head, err := readText(r, 4)
	switch {
	case err != nil:
		return "", err
	case head == "FAIL":
		return "", readRefusal(r)
	default:
		return readCounted(r, head)
	}
}

func readRefusal(r io.Reader) error {
	head, err := readText(r, 4)
	if err != nil {
		return err
	}
	text, err := readCounted(r, head)
	if err != nil {
		return err
	}
	return Refusal(text)
}

func readCounted(r io.Reader, hexLength string) (string, error) {
	n, err := strconv.ParseUint(hexLength, 16, 16)
	if err != nil {
		return "", fmt.Errorf("the length %q is not an adb server's", hexLength)
	}
	return readText(r, int(n))
}

func readText(r io.Reader, n int) (string, error) {
	buf := make([]byte, n)
	err := fill(r, buf)
	return string(buf), err
}

// fill is io.ReadFull for a place where the stream may not end.
func fill(r io.Reader, buf []byte) error {
	_, err := io.ReadFull(r, buf)
	return unexpected(err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
