package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// npmAgent is the npm MCP client, connected to "tapgate mcp".
type npmAgent struct {
	*process
	t     testing.TB
	calls int
}

type toolReply struct {
	ID, Images int
	IsError    bool
	Text       string
}

func (m *machine) npmAgent() *npmAgent {
	return &npmAgent{process: m.start("node", filepath.Join(testenv.NodeTools(m.t), "client.mjs"), m.program, "mcp"), t: m.t}
}

func (a *npmAgent) call(tool, args string) int {
	a.calls++
	must(fmt.Fprintf(a.stdin, `{"id":%d,"tool":%q,"args":%s}`+"\n", a.calls, tool, args))(a.t)
	return a.calls
}

func (a *npmAgent) want(call int, isError bool, texts ...string) (reply toolReply) {
	a.t.Helper()
	testenv.Eventually(a.t, func() string {
		return testenv.Unless(slices.ContainsFunc(a.output(), func(line string) bool {
			return json.Unmarshal([]byte(line), &reply) == nil && reply.ID == call
		}), "call %d was never answered", call)
	})
	if reply.IsError != isError || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(reply.Text, text) }) {
		a.t.Fatalf("the agent got %+v, want %q (an error: %t)", reply, texts, isError)
	}
	return reply
}

// console is the console in a terminal.
type console struct {
	*machine
	name string
}

func (m *machine) console(name string, width, height int, args ...string) console {
	c := console{m, name}
	c.tmux(append([]string{"new-session", "-d", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height), m.program}, args...)...)
	m.t.Cleanup(c.close)
	return c
}

func (c console) tmux(args ...string) string {
	c.t.Helper()
	return c.run(testenv.Program(c.t, "tmux"), append([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(string(c.home), c.name)}, args...)...)
}

func (c console) close() {
	_ = c.command("tmux", "-S", filepath.Join(string(c.home), c.name), "kill-server").Run() // it may be closed already
}

func (c console) press(keys ...string) { c.tmux(append([]string{"send-keys"}, keys...)...) }

func (c console) shows(text string) bool { return strings.Contains(c.tmux("capture-pane", "-p"), text) }

func (c console) want(text string) {
	c.t.Helper()
	testenv.Eventually(c.t, func() string {
		return testenv.Unless(c.shows(text), "no %q on the screen:\n%s", text, c.tmux("capture-pane", "-p"))
	})
}

// pressUntil repeats a key slowly, since the console ignores one that comes
// before there was time to read, and one that is held down.
func (c console) pressUntil(key string, done func() bool) {
	c.t.Helper()
	var pressed time.Time
	testenv.Eventually(c.t, func() string {
		if done() {
			return ""
		}
		if time.Since(pressed) > time.Second {
			c.press(key)
			pressed = time.Now()
		}
		return fmt.Sprintf("%q had no effect on:\n%s", key, c.tmux("capture-pane", "-p"))
	})
}

// TestTheMainJob has nothing of ours between the parts: the npm MCP client,
// the console in tmux, and a real adb server before a screen from a real phone.
func TestTheMainJob(t *testing.T) {
	t.Parallel()
	recorded, adb := testenv.Corpus(t, "screens", "amazon", "add-to-cart-sheet.xml"), testenv.Program(t, "adb")
	m := newMachine(t, freePort(t), "")
	t.Cleanup(func() {
		_ = m.home.Stop(t.Context()) // or it would start the server again
		m.run(adb, "kill-server")
	})
	type event struct{ Event, Kind, Text string }
	phone := m.start(self(t), "sim", "--json", "--listen", "127.0.0.1:0", "--screen", recorded)
	wantInputs := func(want ...string) {
		t.Helper()
		testenv.Eventually(t, func() string {
			var got []string
			for _, line := range phone.output() {
				if e := decode[event](t, line); e.Event == "input" {
					got = append(got, e.Text)
				}
			}
			return testenv.Unless(slices.Equal(got, want), "the phone received %q, want %q", got, want)
		})
	}
	testenv.Eventually(t, func() string { return testenv.Unless(len(phone.output()) > 0, "the simulator did not start") })
	m.run(adb, "connect", decode[event](t, phone.output()[0]).Text)
	m.run(adb, "wait-for-device")

	agent, small, wide := m.npmAgent(), m.console("small", 80, 24), m.console("wide", 160, 48)
	if look := agent.want(agent.call("android_look", `{"include_image":true}`), false, "Add to cart"); look.Images != 1 {
		t.Errorf("the look has %d pictures", look.Images)
	}
	operator := m.operator()
	latest := func() core.Request { return must(operator.Requests(t.Context(), core.Query{Limit: 1}))(t)[0] }
	propose := func(reason string) int {
		call := agent.call("android_tap", fmt.Sprintf(`{"text":"Add to cart","reason":%q}`, reason))
		small.want(reason)
		wide.want(reason)
		return call
	}

	call := propose("first try")
	small.want(`Tap "Add to cart"`)
	small.pressUntil("d", func() bool { return small.shows("esc Cancel") })
	small.press("C-u", "wrong size", "Enter")
	agent.want(call, true, "denied", "wrong size", "Nothing ran")

	call = propose("second try")
	must(fmt.Fprintf(agent.stdin, `{"cancel":%d}`+"\n", call))(t)
	testenv.Eventually(t, func() string {
		return testenv.Unless(latest().State == core.Cancelled, "the request is %s", latest().State)
	})

	m.configure("approval: {timeout: 1s}")
	agent.want(agent.call("android_tap", `{"text":"Add to cart"}`), true, "expired", "Nothing ran")
	m.configure("")

	call = propose("third try")
	wantInputs()
	wide.pressUntil("a", func() bool { return wide.shows("onfirm") })
	wide.pressUntil("y", func() bool { return latest().State != core.Pending })
	agent.want(call, false, "succeeded")
	const tap = "tap 621,2545"
	wantInputs(tap)
	small.want("Nothing")

	small.close()
	wide.close()
	testenv.Eventually(t, func() string {
		return testenv.Unless(must(operator.Status(t.Context()))(t).Operators == 0, "the consoles stay connected")
	})
	m.configure("approval: {wait: 100ms}")
	held := decode[struct{ ID string }](t, agent.want(agent.call("android_key", `{"key":"back"}`), false, `"pending"`, "No operator").Text)
	wantInputs(tap)
	m.configure("")
	m.tapgate("approve", held.ID)
	agent.want(agent.call("android_request", fmt.Sprintf(`{"id":%q}`, held.ID)), false, "succeeded")
	wantInputs(tap, "key BACK")
	m.tapgate("log", "verify")
}
