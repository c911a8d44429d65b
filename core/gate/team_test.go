package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// teamPlugin has a capability that runs until it is stopped, and those that use the fleet.
func teamPlugin() core.Plugin {
	fleetCall := func(name string, f func(context.Context, *core.Call, string) error) core.Capability {
		return core.Capability{
			Name: name, Description: name, NoDevice: true, Parameters: core.SchemaOf[aimParams](),
			Run: core.WithParams(func(ctx context.Context, call *core.Call, p aimParams) (core.Result, error) {
				return core.Result{}, f(ctx, call, p.Text)
			}),
		}
	}
	return plugin{core.Info{Name: "team", TargetApps: []string{shopApp}}, []core.Capability{
		{Name: "linger", Description: "linger", Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			for {
				call.Progress("halfway")
				select {
				case <-time.After(50 * time.Millisecond):
				case <-ctx.Done():
					return core.Result{}, ctx.Err()
				}
			}
		}},
		{Name: "order", Description: "order", RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{Undo: core.UndoBy("team.order", struct{}{})}, call.Phone.Do(ctx, tapText("Pay"))
		}},
		{Name: "code", Description: "code", RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, call.GiveCodes(ctx, call.MaskedCodes())
		}},
		fleetCall("use", func(ctx context.Context, call *core.Call, device string) error {
			_, err := call.Fleet.Use(ctx, device)
			return err
		}),
		fleetCall("lease", func(ctx context.Context, call *core.Call, device string) error {
			return call.Fleet.Lease(ctx, device, time.Minute)
		}),
		fleetCall("alias", func(ctx context.Context, call *core.Call, device string) error {
			return call.Fleet.SetAlias(ctx, "Bench", device)
		}),
	}}
}

// pair is two runtimes on one database: the agent and the operator stand at
// near, and the phone that they work on is beside far.
type pair struct {
	near, far lab
	told      *endings
	store     string
}

// endings is a plugin that counts how often it hears of each request's end, at either runtime.
type endings struct {
	plugin
	mu    sync.Mutex
	times map[string]int
}

func (e *endings) Subscriptions() []core.Subscription {
	return []core.Subscription{{Kind: core.RequestSettled, Handle: func(_ context.Context, event core.Event) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.times[event.Request.ID]++
		return nil
	}}}
}

func (e *endings) of(req core.Request) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.times[req.ID]
}

func startPair(t *testing.T, db *pgtest.Server, config string) pair {
	url := db.URL(t)
	config = "store: \"" + url + "\"\n" + config
	told := &endings{plugin: plugin{info: core.Info{Name: "endings"}}, times: map[string]int{}}
	member := func(serial string) lab {
		phone := sim.NewPhone(sim.Options{Serial: serial, Width: 540, Height: 1200, Density: 210})
		phone.Install(shop())
		l := lab{gatetest.Start(t, gatetest.Options{
			Config: config, Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{tools(), teamPlugin(), told, sharedStore{}},
		}), t}
		l.must(phone.Open(shopApp))
		return l
	}
	p := pair{far: member("far"), told: told, store: url}
	p.near = member("near")
	p.near.eventually("both phones are listed", func() bool { return len(p.devices()) == 2 })
	return p
}

func (l lab) eventually(what string, ok func() bool) {
	l.t.Helper()
	testenv.Eventually(l.t, func() string { return testenv.Unless(ok(), "it never came about that %s", what) })
}

func (p pair) devices() []core.Device {
	devices, err := p.near.Operator.Devices(p.near.t.Context())
	p.near.must(err)
	return slices.DeleteFunc(devices, func(d core.Device) bool { return !d.Ready() })
}

func (p pair) propose(agent door.Proposer, capability, params, key string) core.Request {
	p.near.t.Helper()
	req, err := agent.Propose(p.near.t.Context(), door.Proposal{
		Capability: capability, Params: json.RawMessage(params), Device: "far", IdempotencyKey: key,
	})
	p.near.must(err)
	return req
}

// running returns once the agent has heard the request's progress.
func (p pair) running(req core.Request) {
	ctx, cancel := context.WithCancel(p.near.t.Context())
	defer cancel()
	_, err := p.near.Agent.Wait(ctx, door.Waiting{ID: req.ID, Hold: time.Minute}, func(message string) {
		if message == "halfway" {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		p.near.t.Fatalf("no progress came from the other runtime: %v", err)
	}
}

func TestTeam(t *testing.T) {
	t.Parallel()
	db := pgtest.Start(t)
	run := func(name, config string, f func(*testing.T, pair)) {
		t.Run(name, func(t *testing.T) { f(t, startPair(t, db, config)) })
	}

	run("a rule is written beside the phone, and an agent is stopped from afar", "", func(t *testing.T, p pair) {
		allowed := p.near.always(p.propose(p.near.Agent, "lab.tap", details, ""))
		if !strings.Contains(p.far.configText(), allowed.Text) || len(p.near.rules()) > 0 {
			t.Errorf("the configs are %q and, beside the phone, %q", p.near.configText(), p.far.configText())
		}
		pause := func(paused bool) {
			p.near.must(p.near.Operator.PauseAgent(t.Context(), door.AgentPause{Agent: "test-agent", Paused: paused}))
		}
		pause(true)
		held := p.near.held(p.propose(p.near.Agent, "lab.tap", details, ""), "paused this agent")
		pause(false)
		p.near.want(held, core.Succeeded, "")

		lingering := p.propose(p.near.Agent, "team.linger", "", "")
		p.running(lingering)
		p.near.must(p.near.Operator.Disconnect(t.Context(), "test-agent"))
		p.near.want(lingering, core.Cancelled, "")
	})

	run("typed text and a code cross runtimes, but not through the journal", "", func(t *testing.T, p pair) {
		p.far.Wait(p.far.Approve(p.propose(p.far.Agent, "lab.tap", `{"text":"Note"}`, "")))
		typing := p.propose(p.near.Agent, "lab.type", `{"text":"`+password+`"}`, "")
		shown, err := p.near.Operator.Request(t.Context(), typing.ID)
		if p.near.must(err); !strings.Contains(shown.Summary, password) {
			t.Errorf("the operator is shown %s %q", shown.Summary, shown.Warnings)
		}
		p.near.wantUnrecorded(password)

		p.far.Phone.ReplaceText("Checkout", "Your code is 482913")
		p.near.Wait(p.propose(p.near.Agent, "lab.look", "", ""))
		asked := p.near.Approve(p.propose(p.near.Agent, "team.code", "", ""))
		outcome, err := p.near.Agent.Wait(t.Context(), door.Waiting{ID: asked.ID, Hold: time.Minute}, nil)
		if p.near.must(err); !strings.Contains(outcome.Request.Result.Text, "482913") {
			t.Errorf("the agent heard %+v", outcome.Request.Result)
		}
		p.near.wantUnrecorded("482913")
	})

	run("a request is proposed, edited and approved away from its phone", "", func(t *testing.T, p pair) {
		req := p.near.want(p.propose(p.near.Agent, "lab.tap", details, ""), core.Pending, "")
		if again := p.propose(p.near.Agent, "lab.tap", details, ""); again.ID != req.ID {
			t.Errorf("a retry made request %s, want it to join %s", again.ID, req.ID)
		}
		edited, err := p.near.Operator.Edit(t.Context(), door.Edit{ID: req.ID, Revision: 1, Params: json.RawMessage(pay)})
		p.near.must(err)
		p.far.wantNoInput()
		p.near.want(p.near.Approve(edited), core.Succeeded, "")
		p.far.wantEffects("paid")
		p.near.wantNoInput()
		if _, err := p.far.Operator.Decide(t.Context(), door.Verdict{ID: req.ID}); !errors.Is(err, core.Conflict) {
			t.Errorf("a second decision = %v, want a conflict", err)
		}
	})

	run("a control is called harmless, and revoked, away from its phone", allowAct, func(t *testing.T, p pair) {
		p.far.show(oddShop(shopApp))
		req := p.propose(p.near.Agent, "lab.tap", frobnicate, "")
		p.near.want(p.near.Decide(harmless(req)), core.Succeeded, "")
		p.near.want(p.propose(p.near.Agent, "lab.tap", frobnicate, ""), core.Succeeded, "")
		_, err := p.near.Operator.ChangePoints(t.Context(), calibrate.Change{Revoke: calibrate.Harmless{*req.Unrecognised}})
		p.near.must(err)
		p.near.want(p.propose(p.near.Agent, "lab.tap", frobnicate, ""), core.Pending, "")
	})

	run("an end is told once, even before its runtime's card has arrived", "", func(t *testing.T, p pair) {
		req := p.propose(p.far.Agent, "lab.tap", details, "")
		shared := p.far.Runtime.Store()
		p.near.eventually("the card is missing", func() bool {
			p.far.must(shared.Delete(t.Context(), "runtime_card", req.Runtime))
			p.far.must(shared.(store.Cluster).Broadcast(t.Context(), []byte("{}")))
			return len(p.devices()) == 1
		})
		p.near.Deny(req, "")
		for _, l := range []lab{p.far, p.near} { // each tells of ends in order
			last, err := l.agent("later", "l").Propose(t.Context(), door.Proposal{Capability: "lab.tap", Params: json.RawMessage(pay), Device: l.Phone.Serial()})
			l.must(err)
			l.Deny(last, "")
			l.eventually("a later end is told", func() bool { return p.told.of(last) > 0 })
		}
		if times := p.told.of(req); times != 1 {
			t.Errorf("the end was told %d times", times)
		}
	})

	run("a request never reads as older than the news of it", "", func(t *testing.T, p pair) {
		const requests = 20
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var watching sync.WaitGroup
		defer watching.Wait()
		synced, ended := make(chan struct{}), 0
		watching.Go(func() {
			_ = p.far.Operator.Watch(ctx, door.Watching{RequestsOnly: true}, func(e door.Event) {
				if e.Kind == door.Sync {
					close(synced)
				} else if e.Kind == door.RequestChanged && e.State == core.Denied {
					if req, err := p.far.Operator.Request(ctx, e.Request.ID); req.State != core.Denied {
						t.Errorf("a denied request reads as %q (%v)", req.State, err)
					}
					if ended++; ended == requests {
						cancel()
					}
				}
			})
		})
		<-synced
		for i := range requests {
			[]lab{p.near, p.far}[i%2].Deny(p.propose(p.far.agent(fmt.Sprint("agent", i), "c"), "lab.tap", details, ""), "")
		}
		if watching.Wait(); ended != requests {
			t.Errorf("heard of %d ends, want %d", ended, requests)
		}
	})

	run("with a phone at each, a call must name one", allowAct, func(t *testing.T, p pair) {
		if err := p.near.Refusal("lab.tap", details); !strings.Contains(err.Error(), "2 phones") {
			t.Errorf("refusal = %v, want both phones offered", err)
		}
		p.near.want(p.near.Run("team.alias", `{"text":"far"}`), core.Succeeded, "")
		p.near.eventually("the alias shows", func() bool { return p.devices()[0].Alias == "Bench" })
		p.near.want(p.near.Run("team.use", `{"text":"bench"}`), core.Succeeded, "")
		p.near.want(p.near.Run("lab.tap", details), core.Succeeded, "")
		p.far.wantEffects("details")
	})

	run("grants, pauses and leases hold everywhere", "", func(t *testing.T, p pair) {
		req := p.propose(p.near.Agent, "lab.tap", details, "")
		p.near.want(p.near.Decide(door.Verdict{ID: req.ID, Revision: 1, Approve: true, Grant: time.Minute}), core.Succeeded, "")
		p.near.must(p.near.Operator.Pause(t.Context(), true))
		req = p.near.held(p.propose(p.near.Agent, "lab.tap", details, ""), "paused")
		p.far.wantEffects("details")
		p.near.must(p.near.Operator.Pause(t.Context(), false))
		p.near.want(req, core.Succeeded, "")

		p.near.want(p.near.Run("team.lease", `{"text":"far"}`), core.Succeeded, "")
		_, err := p.far.agent("rival", "r").Propose(t.Context(), door.Proposal{Capability: "lab.tap", Params: json.RawMessage(details), Device: "far"})
		if !errors.Is(err, core.Conflict) {
			t.Errorf("a rival on a leased phone got %v, want a conflict", err)
		}
	})

	run("an operator looks and follows the log, within their role", "", func(t *testing.T, p pair) {
		look, err := p.near.Operator.Look(t.Context(), door.Looking{Device: "far", Picture: true})
		if err != nil || len(look.JPEG) == 0 || !strings.Contains(look.Tree.Describe(), "Checkout") {
			t.Fatalf("Look = %d bytes of picture, %v", len(look.JPEG), err)
		}
		viewer := p.near.Runtime.Operator(door.Person{Name: "guest", Role: core.Viewer})
		if _, err := viewer.CheckGeometry(t.Context(), "far"); !errors.Is(err, core.Forbidden) {
			t.Errorf("a viewer's check = %v, want it forbidden", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		p.far.Phone.Log('I', "shop", "from afar")
		p.near.must(p.near.Operator.Logcat(ctx, "far", func(line string) {
			if strings.Contains(line, "from afar") {
				cancel()
			}
		}))
		if !errors.Is(ctx.Err(), context.Canceled) {
			t.Error("the log line never came")
		}
	})

	run("a cancel stops what runs elsewhere, and leaving withdraws what waits", "", func(t *testing.T, p pair) {
		req := p.propose(p.near.Agent, "team.linger", "", "")
		p.running(req)
		_, err := p.near.Agent.Cancel(t.Context(), req.ID)
		p.near.must(err)
		p.near.want(req, core.Cancelled, "cancelled it")

		connection, leave := context.WithCancel(t.Context())
		p.near.must(p.near.Agent.Attend(connection, func() {
			req = p.propose(p.near.Agent, "lab.tap", pay, "")
			p.near.eventually("the other runtime counts the agent", func() bool {
				status, err := p.far.Operator.Status(t.Context())
				return err == nil && slices.Contains(status.Agents, "test-agent") && len(status.Team) == 1
			})
			leave()
		}))
		p.near.want(req, core.Cancelled, "its agent left")
	})

	run("a runtime dies", "", func(t *testing.T, p pair) {
		waiting := p.propose(p.near.Agent, "lab.tap", pay, "")
		running := p.propose(p.near.Agent, "team.linger", "", "once")
		p.running(running)
		p.near.must(p.far.Runtime.Store().Close())
		p.near.want(running, core.Unknown, "its runtime stopped")
		p.near.eventually("the plugins hear of that", func() bool { return p.told.of(running) > 0 })
		if retry := p.propose(p.near.Agent, "team.linger", "", "once"); retry.ID != running.ID {
			t.Errorf("a retry made request %s, want %s", retry.ID, running.ID)
		}
		p.near.eventually("its phone is away, which may pass", func() bool {
			_, err := p.near.Operator.Look(t.Context(), door.Looking{Device: "far"})
			return errors.Is(err, core.Unavailable) && strings.Contains(err.Error(), "any runtime")
		})
		p.near.held(p.near.Approve(waiting), "is down")
		p.far.wantNoInput()

		p.far.Restart()
		p.near.want(waiting, core.Succeeded, "")
		p.near.eventually("its phone is back", func() bool { return len(p.devices()) == 2 })
		p.near.want(p.propose(p.near.Agent, "lab.look", "", ""), core.Succeeded, "")
		p.far.wantEffects("paid")
	})

	run("what a dead runtime left waiting expires", "approval: {timeout: 2s}", func(_ *testing.T, p pair) {
		req := p.propose(p.near.Agent, "lab.tap", pay, "")
		p.near.must(p.far.Runtime.Close())
		p.near.want(req, core.Expired, "nobody decided")
	})

	run("an undo and a retry follow their phone to another runtime", "", func(t *testing.T, p pair) {
		done := p.near.Wait(p.near.Approve(p.propose(p.near.Agent, "team.order", "", "")))
		p.far.SetConfig("store: \"" + p.store + "\"\n" + brief)
		expired := p.near.want(p.propose(p.near.Agent, "lab.tap", details, ""), core.Expired, "")
		p.far.Server.Unplug(p.far.Phone)
		p.near.Server.Plug(p.far.Phone)
		p.far.eventually("the phone has moved", func() bool {
			devices, err := p.far.Operator.Devices(t.Context())
			return err == nil && len(devices) == 2 && devices[0].Ready() && devices[0].Runtime != done.Runtime
		})
		p.far.want(p.far.Approve(p.far.following(p.far.Operator.Retry(t.Context(), expired.ID))), core.Succeeded, "")
		p.far.want(p.far.Approve(p.far.following(p.far.Operator.Undo(t.Context(), done.ID))), core.Succeeded, "")
		p.far.wantEffects("paid", "details", "paid")
	})

	run("a detached request outlasts its runtime, and its agent is told elsewhere", "", func(t *testing.T, p pair) {
		req, err := p.near.Agent.Propose(t.Context(), door.Proposal{Capability: "team.order", Device: "far", Deferred: true})
		p.near.must(err)
		p.near.must(p.far.Runtime.Close())
		p.near.held(p.near.Approve(req), "is down")
		p.far.Restart()
		p.near.want(req, core.Succeeded, "")
		p.far.wantEffects("paid")
		if own, err := p.near.agent("test-agent", "later").Deferred(t.Context()); err != nil || len(own) != 1 || own[0].State != core.Succeeded {
			t.Errorf("its agent is told of %+v, %v", own, err)
		}
	})

	run("the database restarts", "", func(t *testing.T, p pair) {
		req := p.propose(p.near.Agent, "lab.tap", pay, "")
		db.Restart(t)
		p.near.want(p.near.Approve(req), core.Succeeded, "")
		p.near.want(p.propose(p.near.Agent, "lab.look", "", ""), core.Succeeded, "")
		p.far.wantEffects("paid")
		if v, err := p.near.Operator.Verify(t.Context()); err != nil || len(v.Problems) > 0 {
			t.Errorf("Verify = %v, %v", v.Problems, err)
		}
	})
}

// sharedStore opens PostgreSQL, as the built-in plugin does.
type sharedStore struct{}

func (sharedStore) Info() core.Info                 { return core.Info{Name: "postgres"} }
func (sharedStore) Capabilities() []core.Capability { return nil }
func (sharedStore) Storage() ([]string, store.Factory) {
	return []string{"postgres", "postgresql"}, postgres.Open
}
