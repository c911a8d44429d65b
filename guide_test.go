//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/daemon"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// TestPluginGuide types the commands of docs/plugins.md, and is the person who approves.
func TestPluginGuide(t *testing.T) {
	guide, err := os.ReadFile("docs/plugins.md")
	if err != nil {
		t.Fatal(err)
	}
	sent := func(phone *sim.Phone) bool {
		effects := phone.Effects()
		return len(effects) == 1 && effects[0].Fields["text"] == "see you at six"
	}
	for _, kind := range []struct {
		name, needs string
		done        func(*sim.Phone) bool
	}{
		{"flow", "sh", sent},
		{"Node", "node", sent},
		{"CLI", "adb", func(phone *sim.Phone) bool { return phone.Setting("system", "screen_off_timeout") == "120000" }},
		{"Go", "go", sent},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, kind.needs)
			steps := regexp.MustCompile("(?s)### A " + kind.name + " plugin\n\n```sh\n(.*?)```").FindSubmatch(guide)
			if steps == nil {
				t.Fatal("the guide has no such steps")
			}
			n := newNewcomer(t)
			asked := n.follow(string(steps[1]), func() {
				if kind.done(n.phone) {
					t.Error("it was done before it was approved")
				}
			})
			if asked != 1 || !kind.done(n.phone) {
				t.Errorf("a person was asked %d times, and the phone's effects are %v", asked, n.phone.Effects())
			}
		})
	}
}

// newcomer has an empty folder, a home, a simulated phone and no network.
type newcomer struct {
	t     *testing.T
	dir   string
	env   []string
	phone *sim.Phone
}

func newNewcomer(t *testing.T) *newcomer {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	n := &newcomer{t: t, dir: t.TempDir(), phone: sim.NewPhone(sim.Pixel8())}
	server, home := sim.NewServer(n.phone), testenv.ShortTempDir(t)
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() {
		_ = daemon.Home(home).Stop(context.Background())
		_ = server.Close()
	})
	n.env = append(os.Environ(), "TAPGATE_HOME="+home, "GOPROXY=off", "GOWORK=off", "ANDROID_SERIAL="+n.phone.Serial(),
		"ADB_SERVER_SOCKET=tcp:"+l.Addr().String(), "ANDROID_ADB_SERVER_PORT="+strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	return n
}

func (n *newcomer) shell(script string) *exec.Cmd {
	cmd := exec.CommandContext(n.t.Context(), "sh", "-exc", script)
	cmd.Dir, cmd.Env = n.dir, n.env
	return cmd
}

// follow runs the steps. While the last one waits it approves, with the same build of tapgate.
func (n *newcomer) follow(steps string, beforeApproval func()) (asked int) {
	lines := strings.Split(strings.TrimSpace(steps), "\n")
	first, last := lines[:len(lines)-1], lines[len(lines)-1]
	out, err := n.shell(strings.Join(append(first, "pwd > "+n.dir+"/cwd"), "\n")).CombinedOutput()
	if err != nil {
		n.t.Fatalf("%v\n%s", err, out)
	}
	cwd, _ := os.ReadFile(n.dir + "/cwd")
	n.dir = strings.TrimSpace(string(cwd))

	var said bytes.Buffer
	run, ended := n.shell(last), make(chan error, 1)
	run.Stdout, run.Stderr = &said, &said
	go func() { ended <- run.Run() }()
	for tapgate := strings.Fields(last)[0]; ; {
		select {
		case err := <-ended:
			if err != nil {
				n.t.Fatalf("%v\n%s", err, &said)
			}
			return asked
		case <-time.After(200 * time.Millisecond):
		}
		var queue []core.Request
		if out, err := n.shell(tapgate + " queue --json").Output(); err != nil || json.Unmarshal(out, &queue) != nil {
			n.t.Fatalf("read the queue: %v\n%s", err, out)
		}
		for _, req := range queue {
			if req.State != core.Pending {
				continue
			}
			asked++
			beforeApproval()
			if out, err := n.shell(tapgate + " approve " + req.ID).CombinedOutput(); err != nil {
				n.t.Fatalf("%v\n%s", err, out)
			}
		}
	}
}
