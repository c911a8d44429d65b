// Package daemon runs the one runtime of a home folder, and lets clients find,
// start and stop it.
//
// A file lock, which the system frees however its holder ends, makes the
// runtime the only one. A second lock lets one process at a time start it.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tapgate/tapgate/internal/base/wait"
)

// Home is the absolute path of a home folder.
type Home string

// Socket is one of a runtime's two private sockets.
type Socket string

// The sockets. Nothing on the agents' one can decide.
const (
	Agents    Socket = "agent.sock"
	Operators Socket = "operator.sock"
)

// The other files in the run folder.
const (
	runtimeLock  = "runtime.lock"
	startLock    = "start.lock"
	onDemandMark = "on-demand" // there while a runtime that a client started is running
	configMark   = "config"    // holds the path of the running one's config, unless that is the default
)

const (
	// startLimit bounds a start or a stop, on a busy machine.
	startLimit = time.Minute
	pollEvery  = 10 * time.Millisecond
	// maxSocketPath is what every system's socket address can hold.
	maxSocketPath = 100
)

// Config is the default config file.
func (h Home) Config() string { return filepath.Join(string(h), "config.yaml") }

// Log is the file that a runtime in the background logs to.
func (h Home) Log() string { return filepath.Join(string(h), "tapgate.log") }

func (h Home) run(name string) string { return filepath.Join(string(h), "run", name) }

// prepare makes the run folder private, whatever the mode of the home itself.
func (h Home) prepare() error {
	err := os.MkdirAll(h.run(""), 0o700)
	if err == nil {
		err = os.Chmod(h.run(""), 0o700)
	}
	if err != nil {
		return fmt.Errorf("%w; set TAPGATE_HOME to a folder of your own", err)
	}
	return nil
}

// lockStart waits until no other process is starting a runtime.
func (h Home) lockStart(ctx context.Context) (*flock.Flock, error) {
	if err := h.prepare(); err != nil {
		return nil, err
	}
	lock := flock.New(h.run(startLock))
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return nil, fmt.Errorf("another process is starting the runtime: %w; see %s", err, h.Log())
	}
	return lock, nil
}

// WhileStopped runs f, and lets no runtime start until it has returned.
func (h Home) WhileStopped(f func() error) error {
	if err := h.prepare(); err != nil {
		return err
	}
	lock := flock.New(h.run(runtimeLock))
	defer lock.Close()
	switch free, err := lock.TryLock(); {
	case err != nil:
		return err
	case !free:
		return errors.New("the runtime is running; close the consoles and agents that would start it again, then run `tapgate stop`")
	}
	return f()
}

// withShortPath calls f with a path to a socket that fits in a socket's address: for a
// deep home, one through a link that lasts only as long as the call.
func withShortPath[T any](h Home, socket Socket, f func(path string) (T, error)) (none T, err error) {
	if path := h.run(string(socket)); len(path) <= maxSocketPath {
		return f(path)
	}
	parent := os.TempDir()
	if len(parent) > maxSocketPath-len("/tapgate0123456789/run/"+Operators) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "tapgate")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Symlink(h.run(""), filepath.Join(dir, "run"))
	}
	if err != nil {
		return none, fmt.Errorf("%s is too long a path for a socket, and linking to it failed: %w; set TAPGATE_HOME to a shorter one", h, err)
	}
	return f(filepath.Join(dir, "run", string(socket)))
}

func (h Home) dial(ctx context.Context, socket Socket) (net.Conn, error) {
	return withShortPath(h, socket, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
}

// listen needs the runtime's lock, which proves that a socket found there is a dead one's.
func (h Home) listen(socket Socket) (net.Listener, error) {
	return withShortPath(h, socket, func(path string) (net.Listener, error) {
		_ = os.Remove(path) // listening reports what matters
		l, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		if err != nil {
			return nil, err
		}
		if err := os.Chmod(path, 0o600); err != nil {
			l.Close()
			return nil, err
		}
		l.SetUnlinkOnClose(false) // path may be gone by then
		return l, nil
	})
}

// Running reports whether a runtime answers. It starts none.
func (h Home) Running(ctx context.Context) bool {
	conn, err := h.dial(ctx, Operators)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// poll repeats done until it holds, and returns its error or that of ctx.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := wait.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}
