package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/cli"
	"github.com/tapgate/tapgate/internal/doors/daemon"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

const (
	// beTapgate makes the test binary the program, which spares a second link.
	beTapgate = "TAPGATE_E2E_PROGRAM"
	// patience is long because it only matters to a failing test.
	patience = 90 * time.Second
)

func TestMain(m *testing.M) {
	if os.Getenv(beTapgate) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t testing.TB) *net.TCPListener {
	l := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func portOf(l net.Listener) string { return strconv.Itoa(l.Addr().(*net.TCPAddr).Port) }

func freePort(t testing.TB) string {
	l := listen(t)
	defer l.Close()
	return portOf(l)
}

// machine is one user's computer: a home folder, and an adb server's port of its own.
type machine struct {
	t    testing.TB
	home daemon.Home
	env  []string
	// program is its tapgate: the test binary, unless the test installs another.
	program string
}

func newMachine(t testing.TB, adbPort, config string) *machine {
	dir := testenv.ShortTempDir(t)
	m := &machine{t: t, home: daemon.Home(dir), program: self(t), env: []string{
		beTapgate + "=1", "TAPGATE_HOME=" + dir, "HOME=" + dir, "TMPDIR=" + dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=xterm-256color",
		// The adb server keeps to itself: no discovery, no emulator ports, no USB phone.
		"ANDROID_ADB_SERVER_PORT=" + adbPort, "ADB_MDNS=0", "ADB_EMU=0", "ADB_USB=0", "ADB_LOCAL_TRANSPORT_MAX_PORT=0",
	}}
	m.configure(config)
	t.Cleanup(func() {
		if log, _ := os.ReadFile(m.home.Log()); t.Failed() {
			t.Logf("the runtime's log ends:\n%s", log[max(0, len(log)-3000):])
		}
		_ = m.home.Stop(context.Background()) // none may be running
	})
	return m
}

// withPhones is a machine whose adb server is the simulator's.
func withPhones(t testing.TB, config string, phones ...*sim.Phone) *machine {
	server, l := sim.NewServer(phones...), listen(t)
	go server.Serve(l) //nolint:errcheck // it ends with the listener
	t.Cleanup(func() { _ = server.Close() })
	return newMachine(t, portOf(l), config)
}

func (m *machine) configure(config string) {
	path, longAgo := filepath.Join(string(m.home), "config.yaml"), time.Now().Add(-time.Minute) // a file that has been still applies at once
	check(m.t, os.WriteFile(path+".new", []byte(config+"\n"), 0o600))
	check(m.t, os.Chtimes(path+".new", longAgo, longAgo))
	check(m.t, os.Rename(path+".new", path))
}

func self(t testing.TB) string { return must(os.Executable())(t) }

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = string(m.home), m.env
	return cmd
}

// run returns what a program prints, and fails the test if the program does.
func (m *machine) run(program string, args ...string) string {
	m.t.Helper()
	var complaints bytes.Buffer
	cmd := m.command(program, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("%s %q: %v\n%s%s", filepath.Base(program), args, err, out, &complaints)
	}
	return string(out)
}

func (m *machine) tapgate(args ...string) string {
	m.t.Helper()
	return m.run(m.program, args...)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// operator is a client that never starts a runtime.
func (m *machine) operator() *api.Operator {
	link := m.home.Link(daemon.Operators)
	m.t.Cleanup(link.Close)
	return api.NewOperator(link, api.Identity{})
}

// process is a program that runs until it is killed or the test ends.
type process struct {
	cmd   *exec.Cmd
	stdin io.Writer
	kill  func()

	mu    sync.Mutex
	lines []string
}

func (m *machine) start(program string, args ...string) *process {
	m.t.Helper()
	p := &process{cmd: m.command(program, args...)}
	p.stdin = must(p.cmd.StdinPipe())(m.t)
	out := bufio.NewScanner(must(p.cmd.StdoutPipe())(m.t))
	out.Buffer(nil, 4<<20)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(m.t, p.cmd.Start())
	go func() {
		for out.Scan() {
			p.mu.Lock()
			p.lines = append(p.lines, out.Text())
			p.mu.Unlock()
		}
	}()
	p.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		_ = p.cmd.Wait() // killed
	})
	m.t.Cleanup(p.kill)
	return p
}

func (p *process) output() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lines[:len(p.lines):len(p.lines)]
}

// The pad is one large harmless button. Request n taps point n of it, so the
// phone's own record says which requests reached it, and how often.
const padWidth, padCorner = 100, 60

func padPoint(n int) (x, y int) { return padCorner + n%padWidth, padCorner + n/padWidth }

func padNumber(x, y int) int { return x - padCorner + (y-padCorner)*padWidth }

func padPhone(t testing.TB, serial string, timing sim.Timing) *sim.Phone {
	const app = "com.example.pad"
	phone := sim.NewPhone(sim.Options{Serial: serial, Width: 240, Height: 400, Density: 120, Timing: timing, Apps: []sim.App{{
		Package: app, Screens: map[string]sim.Screen{"main": func(*sim.Context) *ui.View { return ui.Column(ui.Button("Details", func() {}).Height(400)) }},
	}}})
	check(t, phone.Open(app))
	return phone
}

// passing reports whether an error may be an outage's, so that trying again is right.
func passing(err error) bool {
	return errors.Is(err, core.Unavailable) || errors.Is(err, core.ErrUnknown) || errors.Is(err, core.Limited)
}

func pause(ctx context.Context) {
	select {
	case <-time.After(50 * time.Millisecond):
	case <-ctx.Done():
	}
}
