package registry_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

// texter is a plugin that works in Messages.
func texter() *fake {
	p := plugin("p")
	p.info.TargetApps = []string{sim.MessagesPackage}
	return p
}

// withDraft starts a runtime whose phone is one tap from sending a message.
func withDraft(t *testing.T, config string, p *fake) *gatetest.Gate {
	phone := sim.NewPhone(sim.Pixel8())
	check(t, phone.Open(sim.MessagesPackage))
	check(t, phone.Inside(sim.MessagesPackage, func(c *sim.Context) {
		c.Go("chat", "number", "5550100", "compose_message_text", "a private draft")
	}))
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{p}, Phones: []*sim.Phone{phone}, Config: config})
}

func tapSend(ctx context.Context, call *core.Call) error {
	send, err := screen.ParseSelector("id=Compose:Draft:Send")
	if err != nil {
		return err
	}
	return call.Phone.Do(ctx, core.Tap(core.Aim{Selector: send}))
}

func wantUntouched(t *testing.T, g *gatetest.Gate) {
	t.Helper()
	if inputs, effects := g.Phone.Inputs(), g.Phone.Effects(); len(inputs)+len(effects) > 0 {
		t.Errorf("the phone got %v and did %v", inputs, effects)
	}
}

func awaitTask(t *testing.T, g *gatetest.Gate, state string) {
	t.Helper()
	time.Sleep(10 * time.Second) // of the fake clock
	synctest.Wait()
	tasks := must(g.Operator.Plugins(t.Context(), door.PluginQuery{}))(t)[0].Tasks
	if len(tasks) != 1 || !strings.HasPrefix(tasks[0].State, state) {
		t.Fatalf("the tasks are %+v, want one that is %s", tasks, state)
	}
}

func TestAHeartbeatThatTapsSendMustAsk(t *testing.T) {
	for name, risk := range map[string]core.Risk{"as an act": core.Act, "calling itself a commit": core.Commit} {
		t.Run(name, func(t *testing.T) {
			p := texter()
			p.heartbeat = core.Heartbeat{Risk: risk, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
				return core.Result{}, tapSend(ctx, call)
			}}
			g := withDraft(t, `policy: [{effect: allow, capability: "p.*"}]`, p)
			cycle := must(g.Agent.Cycle(t.Context(), door.Cycling{Plugin: "p"}))(t)
			step := g.NextPending()
			if step.Parent != cycle.ID || step.Risk != core.Commit {
				t.Fatalf("what waits is %+v", step)
			}
			wantUntouched(t, g)
			g.Approve(step)
			if done := g.Wait(cycle); done.State != core.Succeeded || len(g.Phone.Effects()) != 1 {
				t.Errorf("once approved it was %s %s, and did %v", done.State, done.Error, g.Phone.Effects())
			}
		})
	}
}

func TestAScheduledHeartbeatPassesTheGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := texter()
		p.heartbeat.Run = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, tapSend(ctx, call)
		}
		g := withDraft(t, "plugins: {p: {heartbeat: 1s}}", p)
		step := g.NextPending()
		if step.Agent != "plugin:p" || step.Channel != core.Task || step.Capability != "p.heartbeat" {
			t.Errorf("what waits is %+v", step)
		}
		check(t, g.Operator.ManagePlugin(t.Context(), door.Managing{Plugin: "p", Action: door.Disable}))
		if ended := g.Wait(step); ended.State != core.Cancelled {
			t.Errorf("the step of a disabled plugin is %s", ended.State)
		}
		wantUntouched(t, g)
	})
}

func TestATaskThatTapsSendMustAskAndIsNotRepeatedOnceDenied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := texter()
		p.workers = []core.Worker{{Name: "w", Risk: core.Act, Run: func(ctx context.Context, call *core.Call, _ core.TaskSpec) (time.Duration, error) {
			return 0, tapSend(ctx, call)
		}}}
		g := withDraft(t, "", p)
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w"}))
		step := g.NextPending()
		wantText(t, g.Refusal("p.task_w", `{"task":"t"}`), "only run by its own plugin")
		g.Deny(step, "no")
		awaitTask(t, g, "paused")
		wantUntouched(t, g)
	})
}

func TestATaskReadsThePhoneAndSetsItsPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, apps := texter(), make(chan string, 1)
		p.workers = []core.Worker{{Name: "w", Risk: core.Read, Run: func(ctx context.Context, call *core.Call, _ core.TaskSpec) (time.Duration, error) {
			look, err := call.Phone.Look(ctx, adb.ObserveOptions{})
			if err != nil {
				return 0, err
			}
			apps <- look.State.App
			return time.Hour, nil
		}}}
		g := withDraft(t, "", p)
		check(t, service[core.Tasks](t, p).Schedule(t.Context(), core.TaskSpec{Name: "t", Worker: "w"}))
		awaitTask(t, g, "next in 59m")
		wantText(t, <-apps, sim.MessagesPackage)
	})
}

func TestAHeartbeatThatPanicsEndsOnlyItsOwnRequest(t *testing.T) {
	p := texter()
	p.heartbeat.Run = func(context.Context, *core.Call) (core.Result, error) { panic("boom") }
	g := withDraft(t, "", p)
	ended := g.Wait(must(g.Agent.Cycle(t.Context(), door.Cycling{Plugin: "p"}))(t))
	wantText(t, ended.State, "failed")
	wantText(t, g.Run("p.go", "").State, "succeeded")
}

func TestAPluginThatFloodsItsOutputEndsOnlyItsOwnRequest(t *testing.T) {
	flood := strings.Repeat("x", 16<<20+1)
	p := texter()
	p.capabilities = append(p.capabilities, core.Capability{Name: "result", Run: func(_ context.Context, call *core.Call) (core.Result, error) {
		for range 10_000 {
			call.Progress("more")
		}
		return core.Result{Text: flood}, nil
	}}, core.Capability{Name: "error", Run: func(context.Context, *core.Call) (core.Result, error) {
		return core.Result{}, errors.New(flood[:1<<20])
	}})
	g := withDraft(t, "", p)
	for capability, want := range map[string]string{"p.result": "the limit is 16 MB", "p.error": "xxx (cut short)"} {
		ended := g.Run(capability, "")
		if ended.State != core.Failed || len(ended.Error) > 64<<10 || !strings.Contains(ended.Error, want) || ended.Result != nil && ended.Result.Text != "" {
			t.Errorf("%s is %s, with an error of %d bytes: %.100s", capability, ended.State, len(ended.Error), ended.Error)
		}
	}
	wantText(t, g.Run("p.go", "").State, "succeeded")
}

func TestAProviderCannotTouchThePhone(t *testing.T) {
	p := texter()
	p.providers = []core.Provider{{Name: "sly", Dynamic: true, Get: func(ctx context.Context, call *core.Call) (core.Provided, error) {
		return core.Provided{Text: tapSend(ctx, call).Error()}, nil
	}}}
	g := withDraft(t, "", p)
	wantText(t, provide(t, g.Agent, "p.sly"), "may only read")
	wantUntouched(t, g)
}

func TestTheScreenProviderObeysThePolicy(t *testing.T) {
	looker := plugin("android")
	looker.capabilities[0].Name, looker.capabilities[0].Risk = "look", core.Read
	g := withDraft(t, "", looker)
	wantText(t, provide(t, g.Agent, "screen"), "a private draft")
	wantText(t, provide(t, g.Agent, "device"), "Pixel 8")
	for _, rule := range []string{
		`{effect: deny, app: "com.google.*"}`, `{effect: ask, risk: read, app: "com.google.*"}`,
		`{effect: deny, capability: android.look}`, `{effect: deny, agent: test-agent}`,
	} {
		g.SetConfig("policy: [" + rule + "]")
		if got := provide(t, g.Agent); strings.Contains(got, "draft") || strings.Contains(got, sim.MessagesPackage) {
			t.Errorf("under %s the agent read %s", rule, got)
		}
	}
}

func TestAnAgentIsToldOnlyOfItsOwnRequests(t *testing.T) {
	p := plugin("p")
	p.capabilities[0].RequiresApproval = true
	g := gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{p}})
	g.Deny(g.Propose("p.go", ""), "not on Sundays")
	waiting := g.Propose("p.go", "")
	wantText(t, provide(t, g.Agent, "waiting"), waiting.ID+", pending")
	wantText(t, provide(t, g.Agent, "denials"), "not on Sundays")
	for _, name := range []string{"other", ""} {
		other := g.Runtime.Agent(door.Peer{Name: name, Channel: core.Stdio, Connection: "2"})
		wantText(t, provide(t, other, "waiting", "denials"), "Recently denied: none.; waiting=Your open requests: none.")
	}
}

func TestStatusCarriesRateLimits(t *testing.T) {
	p := plugin("p")
	p.capabilities[0].RateLimit = core.RateLimit{Limit: 5, Per: time.Hour}
	g := gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{p}})
	g.Run("p.go", "")
	status := must(g.Agent.PluginStatus(t.Context(), ""))(t)[0].Status
	wantText(t, *status, "{true  [{p.go 4 5 ")
}

func TestAskingOutsideAnAction(t *testing.T) {
	p := plugin("p")
	g := gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{p}})
	approvals, refused := service[core.Approvals](t, p), make(chan error)
	go func() {
		_, err := approvals.Ask(t.Context(), core.ApproveOrDeny("May I?"))
		refused <- err
	}()
	question := g.NextPending()
	wantText(t, question.Summary, "May I?")
	g.Deny(question, "never")
	if err := <-refused; !errors.Is(err, core.Forbidden) {
		t.Errorf("a denial came back as %v", err)
	}
	wantText(t, g.Refusal("p.ask_operator", `{"title":"Trust me?"}`), "only run by its own plugin")
}
