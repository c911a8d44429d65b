package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var loadRequests = flag.Int("load", 0, "how many requests the load run makes; 0 skips it")

// node is a runtime that listens on loopback, beside its own phones.
type node struct {
	*machine
	address string
	runtime *process
}

func (n *node) serve() {
	n.runtime = n.start(self(n.t), "serve", "--listen", n.address)
	testenv.Eventually(n.t, func() string { return testenv.Unless(n.home.Running(n.t.Context()), "the runtime did not start") })
}

func (n *node) link(name string, role core.Role) api.Link {
	token := must(n.operator().CreateToken(n.t.Context(), name, role))(n.t)
	link := must(api.RemoteLink("http://"+n.address, token.Token))(n.t)
	n.t.Cleanup(link.Close)
	return link
}

// tapOverHTTP repeats its proposal, under one key, through any outage.
func tapOverHTTP(ctx context.Context, agent *api.Agent, k tap) (req core.Request, err error) {
	p := door.Proposal{Capability: "android.tap", Device: k.device, Params: json.RawMessage(k.params()), IdempotencyKey: fmt.Sprint(k), Detached: true}
	for req.ID == "" || !req.State.Settled() {
		var outcome door.Outcome
		if req.ID == "" {
			outcome.Request, err = agent.Propose(ctx, p)
		} else {
			outcome, err = agent.Wait(ctx, door.Waiting{ID: req.ID}, nil)
		}
		switch {
		case err == nil:
			req = outcome.Request
		case passing(err) && ctx.Err() == nil:
			pause(ctx)
		default:
			return req, err
		}
	}
	if req.State == core.Stale { // if this fails, the next tap is stale too
		if look, err := agent.Propose(ctx, door.Proposal{Capability: "android.look", Device: k.device}); err == nil {
			_, _ = agent.Wait(ctx, door.Waiting{ID: look.ID}, nil)
		}
	}
	return req, nil
}

// TestLoad runs two runtimes on PostgreSQL. Every request waits for three racing
// operators, and half are for a phone beside the other runtime. One runtime is killed
// and started again, and later the database is. The journal is then held against what
// the phones received, and what agents and operators were told.
func TestLoad(t *testing.T) {
	const phones, agents, operators = 100, 200, 3
	if *loadRequests == 0 {
		t.Skip("the load run takes minutes; ask for it with -load 20000")
	}
	total := *loadRequests / agents * agents
	db, l := pgtest.Start(t, "fsync=on", "synchronous_commit=on", "full_page_writes=on"), newLedger(t)
	config := fmt.Sprintf("store: %q\napproval: {timeout: 1h}", db.URL(t))
	serial := func(i int) string { return fmt.Sprintf("pad%03d", i%phones) }
	var nodes [2]*node
	for i := range nodes {
		var own []*sim.Phone
		for p := i; p < phones; p += len(nodes) {
			own = append(own, padPhone(t, serial(p), sim.Timing{}))
			l.watch(own[len(own)-1], func(tap) {})
		}
		nodes[i] = &node{machine: withPhones(t, config, own...), address: "127.0.0.1:" + freePort(t)}
		nodes[i].serve()
	}
	for _, n := range nodes {
		testenv.Eventually(t, func() string {
			devices := slices.DeleteFunc(must(n.operator().Devices(t.Context()))(t), func(d core.Device) bool { return !d.Ready() })
			return testenv.Unless(len(devices) == phones, "%d phones are ready", len(devices))
		})
	}

	ctx, cancel := context.WithCancel(t.Context())
	var operating, proposing sync.WaitGroup
	defer operating.Wait()
	defer proposing.Wait()
	defer cancel()
	for i := range operators {
		o := api.NewOperator(nodes[i%len(nodes)].link(fmt.Sprint("operator", i), core.Operator), api.Identity{})
		operating.Go(func() { l.operate(ctx, o) })
	}
	var clients []*api.Agent
	for i := range agents {
		link := nodes[i/phones].link(fmt.Sprint("agent", i), core.Agent)
		clients = append(clients, api.NewAgent(link, api.Identity{Connection: "load"}))
	}
	var latencies []time.Duration
	began := time.Now()
	for i, agent := range clients {
		proposing.Go(func() {
			for n := i / phones; n < total/phones; n += agents / phones {
				k, proposed := tap{serial(i), n}, time.Now()
				req, err := tapOverHTTP(ctx, agent, k)
				if err != nil {
					t.Errorf("%v: %v", k, err)
				}
				l.with(func() { l.told[k], latencies = req, append(latencies, time.Since(proposed)) })
			}
		})
	}

	reach := func(count int) {
		for last := -1; l.ended() < count; {
			last = l.ended()
			testenv.Eventually(t, func() string { return testenv.Unless(l.ended() > last, "the run is stuck after %d requests", last) })
		}
		t.Logf("%d requests after %s", count, time.Since(began).Round(time.Second))
	}
	reach(total * 2 / 5)
	nodes[1].runtime.kill()
	testenv.Eventually(t, func() string {
		running := must(nodes[0].operator().Requests(ctx, core.Query{States: []core.State{core.Running}}))(t)
		status := must(nodes[0].operator().Status(ctx))(t)
		orphaned := slices.ContainsFunc(running, func(req core.Request) bool { return req.Runtime != status.Runtime })
		return testenv.Unless(len(status.Team) == 0 && !orphaned, "the dead runtime's requests still run")
	})
	nodes[1].serve()
	reach(total * 3 / 5)
	db.Crash(t)
	reach(total)
	elapsed := time.Since(began)
	cancel()

	endings := l.audit(nodes[0].operator(), total)
	slices.Sort(latencies)
	t.Logf("%d requests in %s, %.0f a second; from proposal to outcome p50 %s, p99 %s; they ended %v", total, elapsed.Round(time.Second),
		float64(total)/elapsed.Seconds(), latencies[total/2].Round(time.Millisecond), latencies[total*99/100].Round(time.Millisecond), endings)
}
