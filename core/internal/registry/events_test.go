package registry_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestEventsReachTheirSubscribers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		source, listener := plugin("source"), plugin("listener")
		for _, kind := range []core.EventKind{core.RequestWaiting, core.RequestDecided, core.RequestStarted, core.RequestSettled, core.DevicesChanged, "source.ping"} {
			listener.subscriptions = append(listener.subscriptions, core.Subscription{Kind: kind, Handle: func(_ context.Context, e core.Event) error {
				d.add(e.Kind)
				panic("and the next event still arrives")
			}})
		}
		b := start(t, "", source, listener)
		for _, state := range []core.State{core.Pending, core.Approved, core.Pending, core.Running, core.Failed} {
			b.Observe(core.Request{State: state})
			synctest.Wait()
		}
		b.DevicesChanged(nil)
		synctest.Wait()
		source.runtime.Load().Emit("ping", 1)
		synctest.Wait()
		d.want(t, "request.waiting, request.decided, request.waiting, request.started, request.settled, devices.changed, source.ping")
	})
}

func TestASlowHandlerBlocksNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, heard := hang(t), 0
		p := plugin("p")
		p.subscriptions = []core.Subscription{
			{Kind: core.RequestWaiting, Handle: func(context.Context, core.Event) error { stuck(); return nil }},
			{Kind: core.RequestWaiting, Handle: func(context.Context, core.Event) error { heard++; return nil }},
		}
		b, began := start(t, "", p), time.Now()
		for range 1000 {
			b.Observe(core.Request{State: core.Pending})
			synctest.Wait()
		}
		if b.close(); heard != 1000 || !time.Now().Equal(began) {
			t.Errorf("the other handler heard %d events, in %v of the fake clock", heard, time.Since(began))
		}
	})
}

func provide(t *testing.T, toolbox door.Toolbox, names ...string) string {
	t.Helper()
	var texts []string
	for _, p := range must(toolbox.Provide(t.Context(), names))(t) {
		texts = append(texts, p.Name+"="+p.Text)
	}
	return strings.Join(texts, "; ")
}

func TestEvaluatorsWriteEachAgentsOwnMemories(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recall := func(prefix string) func(context.Context, core.Turn) ([]string, error) {
			return func(_ context.Context, turn core.Turn) ([]string, error) {
				return []string{prefix + turn.Request.ID}, nil
			}
		}
		p := plugin("p")
		p.evaluators = []core.Evaluator{
			{Name: "wins", Run: recall("won ")},
			{Name: "losses", AlwaysRun: true, Run: recall("lost "), Validate: func(turn core.Turn) bool { return turn.Request.State == core.Denied }},
			{Name: "broken", AlwaysRun: true},
		}
		b := start(t, "", p)
		observe := func(agent, id string, state core.State) {
			b.Observe(core.Request{Agent: agent, Channel: core.Stdio, ID: id, State: state})
			synctest.Wait()
		}
		observe("ann", "1", core.Succeeded)
		observe("ann", "2", core.Failed)
		observe("ann", "3", core.Denied)
		observe("ann", "1", core.Succeeded)
		for i := range 60 {
			observe("bob", fmt.Sprint(i), core.Succeeded)
		}
		for i := range 60 { // a namesake's are neither shown nor make room
			b.Observe(core.Request{Agent: "ann", Channel: core.HTTP, ID: fmt.Sprint(i), State: core.Succeeded})
			synctest.Wait()
		}
		b.restart()
		if got := provide(t, b.toolbox("ann"), "memories"); got != "memories=Memories:\n- lost 3\n- won 1" {
			t.Errorf("ann remembers %q", got)
		}
		wantText(t, provide(t, b.toolbox("bob"), "memories"), "Memories:\n- won 10\n")
	})
}

func TestProviders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counting := func() func(context.Context, *core.Call) (core.Provided, error) {
			n := 0
			return func(_ context.Context, call *core.Call) (core.Provided, error) {
				n++
				return core.Provided{Text: fmt.Sprint(n, " for ", call.Request.Agent)}, nil
			}
		}
		stuck, p := hang(t), plugin("p")
		p.providers = []core.Provider{
			{Name: "live", Position: 2, Dynamic: true, Get: counting()},
			{Name: "fixed", Position: 1, Get: counting()},
			{Name: "private", Private: true, Get: counting()},
			{Name: "fails", Get: func(context.Context, *core.Call) (core.Provided, error) {
				return core.Provided{Text: "x"}, errors.New("no")
			}},
			{Name: "hangs", Get: func(context.Context, *core.Call) (core.Provided, error) { stuck(); return core.Provided{}, nil }},
			{Name: "odd", Get: func(context.Context, *core.Call) (core.Provided, error) { return core.Provided{Data: stuck}, nil }},
			{Name: "panics"},
		}
		b := start(t, "", p)
		provide(t, b.toolbox("ann"))
		wantText(t, provide(t, b.toolbox("bob")), "Memories: none.; p.fixed=1 for plugin:p; p.live=2 for bob; denials=")
		wantText(t, provide(t, b.toolbox("bob"), "p.private"), "p.private=1")
		if listed := fmt.Sprint(must(b.toolbox("bob").Providers(t.Context()))(t)); strings.Contains(listed, "p.private") || !strings.Contains(listed, "p.live") {
			t.Errorf("listed %s", listed)
		}
		_, err := b.toolbox("bob").Provide(t.Context(), []string{"scren"})
		wantText(t, err, "did you mean screen?")
	})
}
