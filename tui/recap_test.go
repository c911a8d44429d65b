package tui_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

const sendsFreely = "policy: [{effect: allow, risk: commit, capability: chats.send, agent: test-agent}]"

// absent is a runtime whose console has been opened once and closed.
func absent(t *testing.T, config string) *gatetest.Gate {
	t.Parallel()
	g := tillGate(t, chats{}, errands{})
	g.Run("chats.send", `{"to":"Old","text":"seen already"}`)
	consoletest.Open(t, g, consoletest.Options{}).Want("The last day", "seen already").Model.Close()
	g.SetConfig(config)
	return g
}

func nightAgentSends(t *testing.T, g *gatetest.Gate, to string) core.Request {
	t.Helper()
	agent := g.Runtime.Agent(door.Peer{Name: "night-agent", Channel: core.Stdio, Connection: "night"})
	r, err := agent.Propose(t.Context(), door.Proposal{Capability: "chats.send", Params: []byte(`{"to":"` + to + `","text":"Good night"}`)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheConsoleOpensOnWhatHappened(t *testing.T) {
	g := absent(t, sendsFreely)
	for range 3 {
		g.Run("errands.read", `{"text":"x"}`)
	}
	g.Run("errands.act", `{"text":"x"}`)
	g.Run("chats.send", `{"to":"Ana","text":"Hello"}`)
	g.Run("chats.send", `{"to":"Nobody","text":"Lost"}`)
	g.Restart()
	first, second := nightAgentSends(t, g, "Cy"), nightAgentSends(t, g, "Ben") // what expires first is first

	c := consoletest.Open(t, g, consoletest.Options{})
	c.Want("Since you last looked", "2 pending · 1 failed · 1 sent or changed · 1 act · 3 reads", "  night-agent  ", "  test-agent  ",
		`▸   ○ pending    Cy  Send "Good night"`, `✗ failed     Nobody  Send "Lost" · there is no such chat`, `✓ succeeded  Ana  Send "Hello"`)
	c.WantNo("seen already", "Errand")

	// A key that would approve only goes to the request, which must then be read.
	c.Read().Press(keys.Approve, keys.Approve, keys.Confirm).Want("▸ night-agent → Cy")
	wantState(t, c, first, core.Pending)
	c.Resize(160, 48).Want("Activity", `✗ Send "Lost"`).Read().Press(keys.Approve, keys.Confirm)
	wantState(t, c, first, core.Succeeded)
	wantState(t, c, second, core.Pending)
	c.Want("Queue (1)").Press(keys.Recap).Want("Since you last looked", "1 pending · 1 failed · 2 sent or changed")
}

func TestEachPersonHasTheirOwnLastLook(t *testing.T) {
	g := absent(t, "")
	consoletest.Open(t, g, consoletest.Options{}).Want("Nothing is waiting.").Press(keys.Recap).Want("Nothing has happened.")
	guest := g.Runtime.Operator(door.Person{Name: "guest", Role: core.Viewer})
	consoletest.Open(t, g, consoletest.Options{Operator: guest}).Want("The last day", "seen already").Model.Close()

	g.Run("errands.read", `{"text":"x"}`)
	consoletest.Open(t, g, consoletest.Options{Operator: guest}).Want("Nothing is waiting.", "Since you last looked: 1 read.")
}

func TestOneAgentsManyMessagesHideNothingElse(t *testing.T) {
	g := absent(t, sendsFreely)
	for i := range 20 {
		g.Run("chats.send", fmt.Sprintf(`{"to":"Ana","text":"n%02d"}`, i))
	}
	g.Run("chats.send", `{"to":"Nobody","text":"Lost"}`)
	g.Deny(nightAgentSends(t, g, "Ben"), "too late")
	c := consoletest.Open(t, g, consoletest.Options{}).Want("20 sent or changed", `"n19"`, "denied     Ben").WantNo(`"n00"`)
	c.Click("more sent or changed").Press(keys.Open, keys.Last).Want(`"n00"`)
}

func TestAConsoleLeftRunningHidesNothing(t *testing.T) {
	g := absent(t, sendsFreely)
	c := consoletest.Open(t, g, consoletest.Options{})
	g.Run("chats.send", `{"to":"Ana","text":"Watched"}`)
	c.Want("s: 1 new").Press(keys.Down).Pass(time.Hour).Want("Nothing is waiting.")

	g.Run("chats.send", `{"to":"Nobody","text":"Missed"}`)
	c.Want("s: 2 new").Pass(time.Hour).Want("Since you last looked", "1 failed").WantNo("Watched")
	g.Run("chats.send", `{"to":"Ben","text":"Later"}`)
	c.Until("the next", func() bool { return c.Pass(time.Second).Has("1 failed · 1 sent or changed") })

	// Nobody pressed a key, so the next console tells of both again.
	c.Model.Close()
	consoletest.Open(t, g, consoletest.Options{}).Want("1 failed · 1 sent or changed")
}

func TestTheRecapSaysWhatHoldsARequest(t *testing.T) {
	g := absent(t, sendsFreely)
	g.Run("chats.send", `{"to":"Ana","text":"Hello"}`)
	if err := g.Operator.PauseAgent(t.Context(), door.AgentPause{Agent: "test-agent", Paused: true}); err != nil {
		t.Fatal(err)
	}
	g.Until(func(r core.Request) bool { return r.Note != "" }, g.Propose("chats.send", `{"to":"Ben","text":"Hi"}`))
	consoletest.Open(t, g, consoletest.Options{}).Want(`► approved   Ben  Send "Hi" · tester has paused`)
}

func TestARetriedReadTakesThePlaceOfTheExpiredOne(t *testing.T) {
	const asks = "policy: [{effect: ask, capability: errands.read}]"
	g := absent(t, asks+"\napproval: {timeout: 1ms}")
	expired := g.Wait(g.Propose("errands.read", `{"text":"x"}`))
	g.SetConfig(asks)
	again, err := g.Operator.Retry(t.Context(), expired.ID)
	if err != nil {
		t.Fatal(err)
	}
	g.Approve(again)
	consoletest.Open(t, g, consoletest.Options{}).Want("Since you last looked: 1 read")
}

func TestAnExpiredRequestIsProposedAgainFromTheRecap(t *testing.T) {
	g := absent(t, "approval: {timeout: 1ms}")
	expired := g.Wait(g.Propose("chats.send", `{"to":"Ana","text":"Too late"}`))
	g.SetConfig("")
	c := consoletest.Open(t, g, consoletest.Options{}).Want("1 expired", "P propose again")
	c.Key("r").Want("Run a capability").Key("esc").Press(keys.Help, keys.PageDown).Want("Propose an expired request again").Key("esc")
	c.Press(keys.Retry)
	c.Until("its successor", func() bool { return c.Pass(time.Second).Has("1 pending") }).WantNo("– expired", "1 expired")
	again := g.NextPending()
	c.Press(keys.Open).Read().Press(keys.Approve, keys.Confirm)
	if wantState(t, c, again, core.Succeeded); again.RetryOf != expired.ID {
		t.Errorf("it is a retry of %q", again.RetryOf)
	}
}
