// Package gatetest runs a real runtime on simulated phones, for testing plugins
// and anything else that stands at its doors.
package gatetest

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/core/config"
)

// patience bounds every wait. It is long because it only matters to a failing test.
const patience = 60 * time.Second

// Options say what to start. All are optional.
type Options struct {
	Plugins []core.Plugin
	// Phones default to one Pixel 8.
	Phones []*sim.Phone
	// Config is the text of config.yaml.
	Config string
	// Load, Rig and Log are as in [gate.Options].
	Load func(config.Plugin) (core.Plugin, error)
	Rig  func(*adb.Device) *adb.Rig
	Log  *slog.Logger
}

// Gate is a running runtime, with an agent and an operator at its doors. Its
// methods fail the test on any error that they do not return.
type Gate struct {
	Home    string
	Phone   *sim.Phone // the first
	Server  *sim.Server
	Runtime *gate.Runtime
	// Agent is "test-agent" on stdio. Operator is "tester", an owner.
	Agent    door.Agent
	Operator door.Operator

	t    testing.TB
	opts Options
}

// Start starts a runtime that stops with the test.
func Start(t testing.TB, opts Options) *Gate {
	t.Helper()
	if len(opts.Phones) == 0 {
		opts.Phones = []*sim.Phone{sim.NewPhone(sim.Pixel8())}
	}
	g := &Gate{Home: t.TempDir(), Phone: opts.Phones[0], Server: sim.NewServer(opts.Phones...), t: t, opts: opts}
	t.Cleanup(func() { _ = g.Server.Close() })
	g.SetConfig(opts.Config)
	g.open()
	t.Cleanup(func() { g.check(g.Runtime.Close()) })
	return g
}

func (g *Gate) open() {
	g.t.Helper()
	live, err := config.Watch(filepath.Join(g.Home, "config.yaml"))
	g.check(err)
	g.Runtime, err = gate.Open(context.Background(), gate.Options{
		Home: g.Home, Version: "test", Config: live, Plugins: g.opts.Plugins, Load: g.opts.Load, Rig: g.opts.Rig, Log: g.opts.Log,
		ADB: adb.NewClient(adb.Options{Dial: g.Server.Dial}),
	})
	g.check(err)
	g.Agent = g.Runtime.Agent(door.Peer{Name: "test-agent", Channel: core.Stdio, Connection: "test"})
	g.Operator = g.Runtime.Operator(door.Person{Name: "tester", Role: core.Owner})
}

// Restart stops the runtime and starts another on the same home and phones.
func (g *Gate) Restart() {
	g.t.Helper()
	g.check(g.Runtime.Close())
	g.open()
}

// SetConfig replaces config.yaml.
func (g *Gate) SetConfig(text string) {
	g.t.Helper()
	path := filepath.Join(g.Home, "config.yaml")
	longAgo := time.Now().Add(-time.Minute) // a file that has been still applies at once
	g.check(os.WriteFile(path+".new", []byte(text+"\n"), 0o600))
	g.check(os.Chtimes(path+".new", longAgo, longAgo))
	g.check(os.Rename(path+".new", path))
}

func (g *Gate) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *Gate) propose(capability, params string) (core.Request, error) {
	return g.Agent.Propose(g.t.Context(), door.Proposal{Capability: capability, Params: json.RawMessage(params)})
}

// Propose proposes as the agent. params is JSON, or empty.
func (g *Gate) Propose(capability, params string) core.Request {
	g.t.Helper()
	req, err := g.propose(capability, params)
	if err != nil {
		g.t.Fatalf("propose %s %s: %v", capability, params, err)
	}
	return req
}

// Refusal proposes something that must be refused before it is queued, and returns the error.
func (g *Gate) Refusal(capability, params string) error {
	g.t.Helper()
	req, err := g.propose(capability, params)
	if err == nil {
		g.t.Fatalf("%s %s was not refused: %s is %s %s", capability, params, req.Summary, req.State, req.Error)
	}
	return err
}

// Calibrate saves a place on the screen that the first phone shows now, as a
// person would, for PLUGIN.LOCATOR or for a name of the user's own.
func (g *Gate) Calibrate(name string, at screen.Point) {
	g.t.Helper()
	look, err := g.Operator.Look(g.t.Context(), door.Looking{Device: g.Phone.Serial()})
	g.check(err)
	_, err = g.Operator.Mark(g.t.Context(), door.Marking{Device: g.Phone.Serial(), Screen: look, Places: []door.Place{{Name: name, At: at}}})
	g.check(err)
}

// Approve approves that revision of a request.
func (g *Gate) Approve(req core.Request) core.Request {
	g.t.Helper()
	return g.Decide(door.Verdict{ID: req.ID, Revision: req.Revision, Approve: true})
}

// Deny denies a request.
func (g *Gate) Deny(req core.Request, reason string) core.Request {
	g.t.Helper()
	return g.Decide(door.Verdict{ID: req.ID, Reason: reason})
}

// Decide gives any verdict.
func (g *Gate) Decide(v door.Verdict) core.Request {
	g.t.Helper()
	req, err := g.Operator.Decide(g.t.Context(), v)
	g.check(err)
	return req
}

// Wait returns a request once it is settled.
func (g *Gate) Wait(req core.Request) core.Request {
	g.t.Helper()
	outcome, err := g.Operator.Wait(g.t.Context(), door.Waiting{ID: req.ID, Hold: patience}, nil)
	g.check(err)
	if got := outcome.Request; !got.State.Settled() {
		g.t.Fatalf("%s is still %s %s", got.Summary, got.State, got.Note)
	}
	return outcome.Request
}

// Run proposes, approves if asked, and returns the settled request. The test
// fails if a person is asked about it again, or about one of its steps.
func (g *Gate) Run(capability, params string) core.Request {
	g.t.Helper()
	req := g.Propose(capability, params)
	if req.State == core.Pending {
		g.Approve(req)
	}
	last := g.Until(func(r core.Request) bool {
		return r.ID == req.ID && r.State.Settled() || (r.ID == req.ID || r.Parent == req.ID) && r.State == core.Pending
	}, req)
	if last.State == core.Pending {
		g.t.Fatalf("%s asked again: %s (%s) %v", capability, last.Summary, last.Why, last.Changes)
	}
	return g.Wait(req)
}

// NextPending returns the oldest request that waits for a person, once there is one.
func (g *Gate) NextPending() core.Request {
	g.t.Helper()
	return g.Until(func(r core.Request) bool { return r.State == core.Pending })
}

// Until returns the first request that satisfies ok, among those that are open,
// those that change from now on, and the given ones as they now stand.
func (g *Gate) Until(ok func(core.Request) bool, also ...core.Request) core.Request {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	defer cancel()
	var found *core.Request
	g.check(g.Operator.Watch(ctx, door.Watching{}, func(e door.Event) {
		seen := e.Open
		if e.Request != nil {
			seen = append(seen, *e.Request)
		}
		for _, req := range also {
			if current, err := g.Operator.Request(ctx, req.ID); err == nil {
				seen = append(seen, current)
			}
		}
		if i := slices.IndexFunc(seen, ok); i >= 0 && found == nil {
			found = &seen[i]
			cancel()
		}
	}))
	if found == nil {
		open, _ := g.Operator.Requests(g.t.Context(), core.Query{Limit: 3})
		g.t.Fatalf("no request came to the awaited state; the newest are %+v", open)
	}
	return *found
}
