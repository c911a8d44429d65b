package fleet_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// homeKey is a plugin that presses Home, without asking.
type homeKey struct{}

func (homeKey) Info() core.Info { return core.Info{Name: "home"} }

func (homeKey) Capabilities() []core.Capability {
	return []core.Capability{{Name: "press", Description: "Press Home.", Prepare: func(context.Context, *core.Call) (core.Intent, error) {
		return core.Intent{Input: new(core.Key("home"))}, nil
	}}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAServerThatDiesMidActionAffectsOnlyItsPhones(t *testing.T) {
	home, sockets := t.TempDir(), testenv.ShortTempDir(t)
	phones, servers := map[string]*sim.Phone{}, map[string]*sim.Server{}
	text := "policy: [{effect: allow, risk: act}]\nadb:\n  servers:\n"
	for _, name := range []string{"east", "west"} {
		listener, err := net.Listen("unix", filepath.Join(sockets, name))
		check(t, err)
		phones[name] = sim.NewPhone(sim.Options{Serial: name + "-1"})
		server := sim.NewServer(phones[name])
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		servers[name] = server
		text += fmt.Sprintf("  - {name: %s, address: %q}\n", name, "localfilesystem:"+listener.Addr().String())
	}
	check(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(text), 0o600))
	live, err := config.Watch(filepath.Join(home, "config.yaml"))
	check(t, err)
	runtime, err := gate.Open(t.Context(), gate.Options{Home: home, Config: live, Plugins: []core.Plugin{homeKey{}}})
	check(t, err)
	defer runtime.Close()

	agent := runtime.Agent(door.Peer{Name: "agent", Channel: core.Stdio, Connection: "test"})
	press := func(device string) string {
		request, err := agent.Propose(t.Context(), door.Proposal{Capability: "home.press", Device: device})
		if err != nil {
			return err.Error()
		}
		outcome, err := agent.Wait(t.Context(), door.Waiting{ID: request.ID, Hold: time.Minute}, nil)
		check(t, err)
		return string(outcome.Request.State)
	}
	once := func(device string, want core.State) {
		t.Helper()
		if got := press(device); got != string(want) {
			t.Fatalf("a key on %s gave %q, want %s", device, got, want)
		}
	}
	var news wait.Signal
	go func() {
		_ = runtime.Operator(door.Person{Name: "kim", Role: core.Viewer}).Watch(t.Context(), door.Watching{}, func(e door.Event) {
			if e.Kind != door.RequestChanged {
				news.Fire()
			}
		})
	}()
	until := func(device, want string) {
		t.Helper()
		for timeout := time.After(time.Minute); ; {
			changed := news.Next()
			got := press(device)
			if strings.Contains(got, want) {
				return
			}
			select {
			case <-changed:
			case <-timeout:
				t.Fatalf("a key on %s still gives %q, not %q", device, got, want)
			}
		}
	}

	phones["west"].OnInput(func(sim.Input) { servers["west"].Kill() })
	once("west-1", core.Unknown)
	phones["west"].OnInput(func(sim.Input) {})
	until("west-1", "adb server west")
	once("east-1", core.Succeeded)
	servers["west"].Restart()
	until("west-1", string(core.Succeeded))
	if east, west := phones["east"].Inputs(), phones["west"].Inputs(); len(east) != 1 || len(west) != 2 {
		t.Errorf("the phones got %v and %v", east, west)
	}
}

func TestAHundredIdlePhonesAreLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		phones := make([]*sim.Phone, 100)
		for i := range phones {
			phones[i] = sim.NewPhone(sim.Options{Serial: fmt.Sprint("P", i)})
		}
		g := gatetest.Start(t, gatetest.Options{Phones: phones})
		devices, err := g.Operator.Devices(t.Context())
		check(t, err)
		if len(devices) != len(phones) {
			t.Fatalf("%d phones are listed", len(devices))
		}
		go func() { _ = g.Agent.Attend(t.Context(), func() {}) }()
		time.Sleep(time.Minute)
		for _, p := range phones {
			p.Forget()
		}
		time.Sleep(10 * time.Minute)
		for i, p := range phones {
			if commands := p.Commands(); len(commands) > 0 {
				t.Fatalf("idle phone %d was sent %q", i, commands)
			}
		}
	})
}
