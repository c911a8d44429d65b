package e2e

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestRulesAndAgentsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	m := withPhones(t, "", sim.NewPhone(sim.Pixel8()))
	says := func(want string, args ...string) {
		t.Helper()
		if got := m.tapgate(args...); !strings.Contains(got, want) {
			t.Fatalf("tapgate %v prints %q, want %q", args, got, want)
		}
	}
	text := func() core.Request {
		return decode[core.Request](t, m.tapgate("run", "messages.send", "to=Sam", "text=hi", "--no-wait", "--json"))
	}
	first := text()
	says(`"paused": "cli"`, "agents", "pause", "cli", "--json")
	says("It allows any text.", "policy", "suggest", first.ID)
	says(`params: {to: ["+15550102"]}`, "approve", first.ID, "--always")
	says("rule 1", "policy", "explain", "messages.send", "to=Sam Lee", "text=x")
	says("ask every time", "policy", "explain", "messages.send", "to=Alex", "text=x")
	if agents := decode[[]door.AgentStatus](t, m.tapgate("agents", "--json")); len(agents) != 1 || agents[0].PausedBy == "" || agents[0].Doing().State != core.Approved {
		t.Errorf("the agents are %+v", agents)
	}
	says("Resumed", "agents", "resume", "cli")
	says("approved by rule 1", "run", "messages.send", "to=Sam", "text=again")

	rules := decode[[]door.Rule](t, m.tapgate("policy", "list", "--json"))
	if len(rules) != 1 || rules[0].Decided != 1 {
		t.Fatalf("the rules are %+v", rules)
	}
	says("Removed", "policy", "remove", rules[0].ID)
	if again := text(); again.State != core.Pending {
		t.Errorf("with no rule, it is %s", again.State)
	}
}
