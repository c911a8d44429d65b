package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var crashRequests = flag.Int("crash", 200, "how many requests the crash test makes")

// mcpAgent is one "tapgate mcp", which must outlast every crash.
func (m *machine) mcpAgent() *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	session := must(client.Connect(m.t.Context(), &mcp.CommandTransport{Command: m.command(self(m.t), "mcp")}, nil))(m.t)
	m.t.Cleanup(func() { _ = session.Close() })
	return session
}

var (
	succeeded = regexp.MustCompile(`Request (\w+) succeeded`)
	standing  = regexp.MustCompile(`^\{"state":"(\w+)","id":"(\w+)"`)
)

// tapOverMCP does as the tools' answers say until the request has ended. It looks first, since others use the phone too.
func tapOverMCP(ctx context.Context, session *mcp.ClientSession, k tap) (req core.Request, err error) {
	if _, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "android_look"}); err != nil {
		return req, err
	}
	call := &mcp.CallToolParams{Name: "android_tap", Arguments: json.RawMessage(fmt.Sprintf(`%s,"idempotency_key":"%d"}`, strings.TrimSuffix(k.params(), "}"), k.n))}
	for !req.State.Settled() || req.ID == "" {
		result, err := session.CallTool(ctx, call)
		if err != nil {
			return req, err
		}
		text := result.Content[len(result.Content)-1].(*mcp.TextContent).Text
		if found := succeeded.FindStringSubmatch(text); found != nil {
			req = core.Request{ID: found[1], State: core.Succeeded}
		} else if found := standing.FindStringSubmatch(text); found != nil {
			req = core.Request{ID: found[2], State: core.State(found[1])}
			call = &mcp.CallToolParams{Name: "android_request", Arguments: map[string]string{"id": req.ID}}
		} else {
			return req, fmt.Errorf("the agent was told: %s", text)
		}
	}
	return req, nil
}

// killer kills runtimes that the test's own clients have started.
type killer struct {
	operator *api.Operator
	kills    atomic.Int64
}

func (k *killer) kill(ctx context.Context) {
	if status, err := k.operator.Status(ctx); err == nil && syscall.Kill(status.PID, syscall.SIGKILL) == nil {
		k.kills.Add(1)
	}
}

func TestSIGKILLLosesNothingAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	const agents, seed = 8, 1
	total := *crashRequests
	phone := padPhone(t, "pad", sim.Timing{Input: 2 * time.Millisecond})
	m := withPhones(t, "approval: {wait: 1s, timeout: 1h}\nturns: {longest: 0}", phone) // the agents must interleave
	m.tapgate("devices")
	ctx, cancel := context.WithTimeout(t.Context(), patience+time.Duration(total)*time.Second)
	var background, proposing sync.WaitGroup
	defer background.Wait()
	defer cancel()

	l, k := newLedger(t), &killer{operator: m.operator()}
	// These die at the worst moment: the phone has the tap, and the runtime has not heard.
	worst := func(k tap) bool { return k.n%50 == 25 }
	l.watch(phone, func(tapped tap) {
		if worst(tapped) {
			k.kill(ctx)
		}
	})
	background.Go(func() { l.operate(ctx, m.operator()) })
	background.Go(func() {
		random := rand.New(rand.NewPCG(seed, seed))
		for next := 0; next < total && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if l.ended() >= next+5 {
				time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
				k.kill(ctx)
				next = l.ended() + random.IntN(15)
			}
		}
	})
	for agent := range agents {
		session := m.mcpAgent()
		proposing.Go(func() {
			for n := agent; n < total; n += agents {
				req, err := tapOverMCP(ctx, session, tap{"pad", n})
				if err != nil {
					t.Errorf("tap %d: %v", n, err)
					return
				}
				l.with(func() { l.told[tap{"pad", n}] = req })
			}
		})
	}
	proposing.Wait()
	cancel()
	background.Wait()

	m.tapgate("devices")
	endings := l.audit(m.operator(), total)
	t.Logf("%d kills over %d requests, which ended %v", k.kills.Load(), total, endings)
	if endings[core.Unknown] == 0 || endings[core.Succeeded] < total/2 {
		t.Errorf("the requests ended %v, want some cut off and most carried out", endings)
	}
}

func TestWithTheDiskFullNothingRunsUnrecorded(t *testing.T) {
	t.Parallel()
	phone := padPhone(t, "pad", sim.Timing{})
	m := withPhones(t, "policy: [{effect: allow, capability: android.key}]", phone)
	propose := func(n int) core.Request {
		x, y := padPoint(n)
		return decode[core.Request](t, m.tapgate("run", "android.tap", fmt.Sprint("x=", x), fmt.Sprint("y=", y), "--no-wait", "--json"))
	}
	ctx, o := t.Context(), m.operator()
	undecided, approved := propose(1), propose(2)
	phone.Lock()
	m.tapgate("approve", approved.ID)
	wait := func(id string, ok func(core.Request) bool) {
		t.Helper()
		testenv.Eventually(t, func() string {
			req := must(o.Request(ctx, id))(t)
			return testenv.Unless(ok(req), "request %s is %s %s %s", id, req.State, req.Note, req.Error)
		})
	}
	wait(approved.ID, func(req core.Request) bool { return req.Note == core.NoteLocked })

	// To the runtime, a limit of one byte a file is a full disk.
	pid := must(o.Status(ctx))(t).PID
	var roomy unix.Rlimit
	check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &roomy))
	check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: roomy.Max}, nil))
	phone.Unlock()
	testenv.Eventually(t, func() string {
		problems := must(o.Status(ctx))(t).Problems
		return testenv.Unless(strings.Contains(strings.Join(problems, " "), "cannot be written"), "the problems are %q", problems)
	})
	if out, err := m.command(self(t), "run", "android.key", "key=back").CombinedOutput(); err == nil || !strings.Contains(string(out), "unrecorded") {
		t.Errorf("an allowed request gave %v: %s", err, out)
	}
	if _, err := o.Decide(ctx, door.Verdict{ID: undecided.ID, Revision: 1, Approve: true}); !passing(err) {
		t.Errorf("an approval gave %v, want it refused", err)
	}
	if inputs := phone.Inputs(); len(inputs) > 0 {
		t.Fatalf("the phone received %v", inputs)
	}

	check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &roomy, nil))
	wait(approved.ID, func(req core.Request) bool { return req.State == core.Succeeded })
	wait(undecided.ID, func(req core.Request) bool { return req.State == core.Pending })
	if inputs := phone.Inputs(); len(inputs) != 1 || padNumber(inputs[0].X, inputs[0].Y) != 2 {
		t.Errorf("with room again, the phone received %v, want only the approved tap", inputs)
	}
	m.tapgate("log", "verify")
}
