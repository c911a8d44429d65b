package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// order pays whatever its price is by then.
func order(price *atomic.Value) core.Capability {
	price.Store("12 EUR")
	return core.Capability{
		Name: "order", RequiresApproval: true, Run: doing(tapText("Pay")),
		Prepare: func(context.Context, *core.Call) (core.Intent, error) {
			return core.Intent{Summary: "Order for " + price.Load().(string), Binding: price.Load().(string)}, nil
		},
	}
}

func (l lab) deferAs(agent door.Agent, capability, params string) (core.Request, error) {
	return agent.Propose(l.t.Context(), door.Proposal{Capability: capability, Params: json.RawMessage(params), Deferred: true})
}

func (l lab) deferred(agent door.Agent, capability string) core.Request {
	l.t.Helper()
	req, err := l.deferAs(agent, capability, "{}")
	l.must(err)
	return req
}

func TestADeferredRequestOutlivesItsConnectionAndItsRuntime(t *testing.T) {
	l := start(t, "", order(new(atomic.Value)))
	morning := l.agent("claude", "morning")
	connected, leave := context.WithCancel(t.Context())
	var req core.Request
	l.must(morning.Attend(connected, func() {
		req = l.deferred(morning, "shop.order")
		l.proposeAs(morning, "lab.tap", details)
		leave()
	}))
	if life := req.ExpiresAt.Sub(req.CreatedAt); life != 12*time.Hour {
		t.Errorf("it waits %s", life)
	}
	l.Restart()
	evening := l.agent("claude", "evening")
	for _, again := range []core.Request{l.deferred(evening, "shop.order"), l.proposeAs(evening, "shop.order", "{}")} {
		if again.ID != req.ID {
			t.Errorf("the same proposal made a second request, %s", again.ID)
		}
	}
	l.want(l.Approve(req), core.Succeeded, "")
	l.wantEffects("paid")

	if own, err := evening.Deferred(t.Context()); err != nil || len(own) != 1 || own[0].ID != req.ID || own[0].State != core.Succeeded {
		t.Errorf("its agent is told of %+v, %v", own, err)
	}
	for _, other := range []door.Agent{l.agent("other", "morning"), l.Runtime.Agent(door.Peer{Name: "claude", Channel: core.HTTP, Connection: "morning"})} {
		listed, err := other.Deferred(t.Context())
		if _, hidden := other.Wait(t.Context(), door.Waiting{ID: req.ID}, nil); err != nil || len(listed) > 0 || !errors.Is(hidden, core.NotFound) {
			t.Errorf("another agent is told of %+v (%v, %v)", listed, err, hidden)
		}
	}
}

func TestADeferredRequestAsksAgainIfItComesToMeanSomethingElse(t *testing.T) {
	var price atomic.Value
	l := start(t, "approval: {detached_timeout: 2h}", order(&price))
	req := l.deferred(l.Agent, "shop.order")
	l.Restart()
	price.Store("99 EUR")
	again := l.want(l.approveAndSee(req), core.Pending, "")
	if c := again.Changes; again.Summary != "Order for 99 EUR" || len(c) != 1 || c[0].Before != "Order for 12 EUR" || again.ExpiresAt.Sub(req.CreatedAt) != 2*time.Hour {
		t.Errorf("it asks again as %+v", again)
	}
	l.wantEffects()
	l.want(l.approveAndSee(again), core.Succeeded, "")
	l.wantEffects("paid")
}

func TestADeferredRequestWaitsForTheUnlockWithoutHoldingUpOthers(t *testing.T) {
	var price atomic.Value
	l := start(t, "", order(&price), core.Capability{
		Name: "radio", Headless: true, RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, call.Phone.Device().SetSwitch(ctx, adb.Bluetooth, false)
		},
	})
	req := l.deferred(l.Agent, "shop.order")
	l.Phone.Lock()
	l.held(l.Approve(req), "locked")
	l.want(l.Run("shop.radio", ""), core.Succeeded, "")
	price.Store("99 EUR")
	l.Phone.Unlock()
	if again := l.NextPending(); again.ID != req.ID || again.Summary != "Order for 99 EUR" {
		t.Errorf("after the unlock, this waits: %+v", again)
	}
}

func TestWhatCannotBeDeferred(t *testing.T) {
	intending := func(name string, intent core.Intent) core.Capability {
		return core.Capability{Name: name, Run: doing(), Prepare: func(context.Context, *core.Call) (core.Intent, error) { return intent, nil }}
	}
	l := start(t, "", order(new(atomic.Value)), intending("press", core.Intent{Input: new(tapText("Pay"))}), intending("here", core.Intent{InForeground: true}))
	for capability, params := range map[string]string{"lab.tap": pay, "lab.plan": `{"taps":["Pay"]}`, "shop.press": "{}", "shop.here": "{}"} {
		if _, err := l.deferAs(l.Agent, capability, params); !errors.Is(err, core.Invalid) || !strings.Contains(err.Error(), "without detach") {
			t.Errorf("%s: %v", capability, err)
		}
	}
	waiting := l.Propose("shop.order", "")
	if _, err := l.deferAs(l.Agent, "shop.order", "{}"); !errors.Is(err, core.Conflict) || !strings.Contains(err.Error(), waiting.ID) {
		t.Errorf("deferring what already waits: %v", err)
	}
}
