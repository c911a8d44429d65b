package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/plugins"
)

func padPhones(t testing.TB, count int) (phones []*sim.Phone) {
	for i := range count {
		phones = append(phones, padPhone(t, fmt.Sprint("pad", i), sim.Timing{}))
	}
	return phones
}

// cpuTime is the time that processes have spent on a processor, in ticks of 10 ms.
func cpuTime(t testing.TB, pids ...int) (total time.Duration) {
	for _, pid := range pids {
		_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))(t)), ") ")
		for _, ticks := range strings.Fields(stat)[11:13] {
			total += time.Duration(must(strconv.Atoi(ticks))(t)) * 10 * time.Millisecond
		}
	}
	return total
}

// BenchmarkIdle measures a runtime at rest: alone, and then with a console open. Run it with -benchtime 1x.
func BenchmarkIdle(b *testing.B) {
	program := built(b)
	for _, count := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(count, "phones"), func(b *testing.B) {
			const settle, measure = 10 * time.Second, 30 * time.Second
			m := withPhones(b, "", padPhones(b, count)...)
			m.program = program
			m.tapgate("run", "android.look", "--device", "pad0")
			pid := must(m.operator().Status(b.Context()))(b).PID
			time.Sleep(settle)
			b.ReportMetric(residentMB(b, pid), "MB")

			c := m.console("idle", 160, 48)
			c.want("Waiting")
			consolePID := must(strconv.Atoi(strings.TrimSpace(c.tmux("display-message", "-p", "#{pane_pid}"))))(b)
			time.Sleep(settle)
			before := cpuTime(b, pid, consolePID)
			time.Sleep(measure)
			b.ReportMetric(100*(cpuTime(b, pid, consolePID)-before).Seconds()/measure.Seconds(), "%core")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func carryOut(t testing.TB, agent door.Agent, p door.Proposal, decide func(core.Request)) core.Request {
	req, err := agent.Propose(t.Context(), p)
	if err != nil {
		t.Error(err)
		return req
	}
	if req.State == core.Pending {
		decide(req)
	}
	outcome, err := agent.Wait(t.Context(), door.Waiting{ID: req.ID}, nil)
	if err != nil {
		t.Error(err)
	}
	return outcome.Request
}

// BenchmarkSoak makes b.N requests of every ending, from connections that come
// and go, and prints what the process holds. Run it with -benchtime 100000x.
func BenchmarkSoak(b *testing.B) {
	const workers, perConnection, samples = 4, 25, 5
	phones := padPhones(b, workers)
	g := gatetest.Start(b, gatetest.Options{Plugins: plugins.Builtin(), Phones: phones, Config: "policy: [{effect: allow, capability: android.key}]"})
	connection := func(worker, id int) {
		agent := g.Runtime.Agent(door.Peer{Name: "soak", Channel: core.Stdio, Connection: fmt.Sprint(id)})
		ctx, leave := context.WithCancel(b.Context())
		_ = agent.Attend(ctx, func() { // it fails only when the runtime stops
			defer leave()
			for n := range perConnection {
				k, p := tap{phones[worker].Serial(), n}, door.Proposal{Capability: "android.key", Params: json.RawMessage(`{"key":"volume_up"}`)}
				switch n % 5 {
				case 0:
					p = door.Proposal{Capability: "android.look"}
				case 3:
					p = door.Proposal{Capability: "android.tap", Params: json.RawMessage(k.params())}
				}
				p.Device = k.device
				req := carryOut(b, agent, p, func(req core.Request) {
					_, _ = g.Operator.Decide(ctx, door.Verdict{ID: req.ID, Revision: 1, Approve: !k.refused()}) // its ending tells
				})
				if req.State != core.Succeeded && (req.State != core.Denied || !k.refused()) {
					b.Errorf("%s is %s: %s", req.Summary, req.State, req.Error)
				}
			}
		})
		phones[worker].Forget()
	}
	rounds := b.N / samples / workers / perConnection
	for sample := 0; sample < samples && rounds > 0; sample++ {
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for round := range rounds {
					connection(worker, (sample*rounds+round)*workers+worker)
				}
			})
		}
		group.Wait()
		time.Sleep(time.Second) // for the last connections to close
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.Logf("%6d requests: %.1f MB live, %.0f MB resident, %d goroutines, %d open files", (sample+1)*rounds*workers*perConnection,
			float64(memory.HeapAlloc)/1e6, residentMB(b, os.Getpid()), runtime.NumGoroutine(), len(must(os.ReadDir("/proc/self/fd"))(b)))
	}
}
