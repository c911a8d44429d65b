package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/tapgate/tapgate/internal/doors/api"
)

// maxLog is the size past which a start sets the log aside.
const maxLog = 10 << 20

// Link returns the way to a socket. If nothing answers there and serve is not
// empty, it runs this program with those arguments, in the background. It
// brings a runtime back with the config that it had, so that no rule is lost.
func (h Home) Link(socket Socket, serve ...string) api.Link {
	var lastConfig atomic.Value
	dial := func(ctx context.Context) (net.Conn, error) {
		conn, err := h.dial(ctx, socket)
		if err == nil {
			path, _ := os.ReadFile(h.run(configMark)) // there is none for the default
			lastConfig.Store(string(path))
		}
		return conn, err
	}
	if len(serve) == 0 {
		return api.LocalLink(dial, nil)
	}
	return api.LocalLink(dial, func(ctx context.Context) error {
		if path, _ := lastConfig.Load().(string); path != "" && !slices.Contains(serve, "--config") {
			return h.start(ctx, append(slices.Clip(serve), "--config", path))
		}
		return h.start(ctx, serve)
	})
}

func (h Home) start(ctx context.Context, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	lock, err := h.lockStart(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if h.Running(ctx) {
		return nil
	}
	log, err := h.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	logged, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	exited, err := h.spawn(args, log)
	if err != nil {
		return fmt.Errorf("start the runtime: %w", err)
	}
	err = poll(ctx, func() (bool, error) {
		select {
		case exit := <-exited:
			if !h.Running(ctx) {
				return false, h.startError(io.NewSectionReader(log, logged, 64<<10), exit)
			}
		default:
		}
		return h.Running(ctx), nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the runtime did not start within %s; see %s", startLimit, h.Log())
	}
	return err
}

func (h Home) openLog() (*os.File, error) {
	if info, err := os.Stat(h.Log()); err == nil && info.Size() > maxLog {
		_ = os.Rename(h.Log(), h.Log()+".1") // at worst it grows on
	}
	return os.OpenFile(h.Log(), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
}

func (h Home) spawn(args []string, log *os.File) (exited <-chan error, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = string(h), log, log, detached()
	// The runtime serves every client, so it takes neither the phone nor the token of this one.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ANDROID_SERIAL=") || strings.HasPrefix(v, "TAPGATE_TOKEN=")
	}), "TAPGATE_HOME="+string(h))
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exit := make(chan error, 1)
	go func() { exit <- cmd.Wait() }()
	return exit, nil
}

// startError finds why a runtime did not start: its error follows its log records.
func (h Home) startError(log io.Reader, exit error) error {
	text, _ := io.ReadAll(log)
	if _, cause, ok := strings.Cut("\n"+string(text), "\ntapgate: "); ok {
		return errors.New(strings.TrimSpace(cause))
	}
	return fmt.Errorf("the runtime ended as it started (%v); see %s", exit, h.Log()) //nolint:errorlint // exit may be nil
}

// Stop ends the runtime, and returns once it has let go of the home folder.
func (h Home) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// With this lock no client starts the next runtime before the end of this one is seen.
	lock, err := h.lockStart(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return h.stop(ctx)
}

func (h Home) stop(ctx context.Context) error {
	link := h.Link(Operators)
	defer link.Close()
	if err := api.NewOperator(link, api.Identity{}).Stop(ctx); err != nil && h.Running(ctx) {
		return err
	}
	lock := flock.New(h.run(runtimeLock))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return fmt.Errorf("the runtime has not ended: %w; see %s", err, h.Log())
	}
	return nil
}
