package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/doors/daemon"
)

// window is a terminal emulator's end of a pseudo-terminal.
type window struct {
	*os.File
	t *testing.T
}

// openWindow starts a program as the only one in a new terminal.
func openWindow(t *testing.T, cmd *exec.Cmd) window {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	check(err)
	w := window{os.NewFile(uintptr(fd), "ptmx"), t}
	t.Cleanup(func() { _ = w.Close() })
	check(w.SetReadDeadline(time.Now().Add(time.Minute)))
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	check(err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	defer tty.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = tty, tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	return w
}

// press types keys, and reads until a text is written.
func (w window) press(keys, until string) {
	w.t.Helper()
	_, err := w.WriteString(keys)
	var written []byte
	for buffer := make([]byte, 4096); !bytes.Contains(written, []byte(until)); {
		if err != nil {
			w.t.Fatalf("%q was never written: %v\n%q", until, err, written)
		}
		var n int
		n, err = w.Read(buffer)
		written = append(written, buffer[:n]...)
	}
}

func TestClosingTheTerminalKeepsAnUnsavedRecording(t *testing.T) {
	t.Parallel()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, home := sim.NewServer(sim.NewPhone(sim.Options{Width: 360, Height: 800, Density: 140})), t.TempDir()
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() {
		_ = daemon.Home(home).Stop(context.Background())
		_ = server.Close()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	console := exec.CommandContext(ctx, "tapgate", "explore")
	console.Env = []string{"PATH=" + os.Getenv("PATH"), "TAPGATE_HOME=" + home, "TERM=screen", fmt.Sprint("ANDROID_ADB_SERVER_PORT=", l.Addr().(*net.TCPAddr).Port)}

	w := openWindow(t, console)
	w.press("", "Settings")
	w.press("R", "REC 0")
	w.press("b", "REC 1")
	_ = w.Close()
	ended := console.Wait()

	kept, _ := filepath.Glob(filepath.Join(home, "recordings", "*.yaml"))
	if len(kept) != 1 || ctx.Err() != nil {
		t.Fatalf("%q were kept, and the console ended with %v", kept, ended)
	}
	if f, err := flow.LoadFile(kept[0], nil); err != nil || f.Steps[0].Command != flow.Back {
		t.Errorf("the recording is %+v (%v)", f, err)
	}
}
