package tui_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

const tapDetails = `{"text":"Details"}`

func TestARuleIsMadeListedAndRemoved(t *testing.T) {
	c := atTill(t)
	first := c.Propose("android.tap", tapDetails)
	c.Want("Details").Press(keys.Always).Want("only just appeared")
	c.Read().Press(keys.Always).Want("Always allow this?", "android.tap (act)", tillApp, "test-agent, over stdio")
	c.Press(keys.Confirm) // before the rule can have been read
	wantState(t, c, first, core.Pending)
	c.Read().Press(keys.Confirm).Want("always allowed")
	wantState(t, c, first, core.Succeeded)
	wantState(t, c, c.Propose("android.tap", tapDetails), core.Succeeded)

	c.Press(keys.ShowAgents, keys.Next).Want("allow android.tap by test-agent", "It has decided 1 request")
	c.Press(keys.RemoveRule).Want("Remove rule 1").Press(keys.Confirm).Want("No rules.")
	wantState(t, c, c.Propose("android.tap", tapDetails), core.Pending)
}

func TestARuleForSeveralStepsSaysThatTheyStillAsk(t *testing.T) {
	const steps = `{"steps":[{"capability":"tap","params":{"text":"Help"}}]}`
	for capability, params := range map[string]string{"android.plan": steps, "android.macro": `{"action":"run","name":"help"}`} {
		t.Run(capability, func(t *testing.T) {
			c := atTill(t)
			c.Run("android.macro", fmt.Sprintf(`{"action":"save","name":"help","macro":%q}`, steps))
			first := c.Propose(capability, params)
			c.Want(`1. Tap "Help"`, "Queue (1)", "│ Run ").Read().Press(keys.Always).Want("Always allow this?", "Each of its steps then asks")
			c.Read().Press(keys.Confirm)
			wantState(t, c, first, core.Succeeded)
			c.Propose(capability, params)
			c.Want("Queue (1)", "A step of")
		})
	}
}

func TestNoRuleIsOffered(t *testing.T) {
	c := atTill(t)
	pay := c.Propose("android.tap", `{"text":"Pay"}`)
	c.Want("Pay").Read().WantNo("Always").Press(keys.Always).Want("no rule is offered for an input that commits")
	wantState(t, c, pay, core.Pending)

	g := tillGate(t)
	c = consoletest.Open(t, g, consoletest.Options{Operator: g.Runtime.Operator(door.Person{Name: "kim", Role: core.Operator})})
	asks(c, "errands.act", "milk")
	c.Read().Press(keys.Always).Want("only an owner writes rules")
	c.SetConfig("policy: [{effect: deny, app: com.example.till}]")
	c.Press(keys.ShowAgents, keys.Next).Want("deny  everything in " + tillApp).Press(keys.RemoveRule).Want("only an owner changes the rules")
}

func TestAGrantTakesAChosenLength(t *testing.T) {
	c := atTill(t)
	c.Propose("android.tap", tapDetails)
	c.Want("Details").Press(keys.Help).Want("Choose how long").WantNo("alt+t").Key("esc")
	c.Press(keys.GrantLength).Type("2 hours").Key("enter")
	c.Read().Press(keys.Grant).Want("test-agent may act for 2 hours")
	if grants, err := c.Operator.Grants(t.Context()); err != nil || len(grants) != 1 || time.Until(grants[0].ExpiresAt).Round(time.Hour) != 2*time.Hour {
		t.Errorf("the grants are %+v, %v", grants, err)
	}
}

func TestAgentsAreShownPausedAndDisconnected(t *testing.T) {
	c := atTill(t)
	c.SetConfig("policy: [{effect: allow, risk: act}]\nbudgets: [{steps: 10}]\nturns: {rest: 1h}")
	wantState(t, c, c.Propose("android.tap", tapDetails), core.Succeeded)
	other := c.Runtime.Agent(door.Peer{Name: "zed", Channel: core.Stdio, Connection: "z"})
	waiting, err := other.Propose(t.Context(), door.Proposal{Capability: "android.tap", Params: []byte(tapDetails)})
	if err != nil {
		t.Fatal(err)
	}
	c.Click("7 Agents").Want("has Pixel 8 until it rests", "1 of 10 steps", `approved: Tap`)
	c.Press(keys.Down).Want("test-agent is in the middle of a task")
	c.Press(keys.Up, keys.EndLease).Want("test-agent no longer holds Pixel 8")
	wantState(t, c, waiting, core.Succeeded)

	c.Until("only zed is at work", func() bool { return !c.Has("○ test-agent") }).Press(keys.PauseAgent).Want("Paused by tester")
	held, err := other.Propose(t.Context(), door.Proposal{Capability: "errands.read", Params: []byte(`{"text":"x"}`)})
	if err != nil {
		t.Fatal(err)
	}
	c.Want("tester has paused this agent").Press(keys.Disconnect).Want("Disconnect zed?").Press(keys.Confirm).Want("Disconnected zed.")
	wantState(t, c, held, core.Cancelled)
	c.Press(keys.PauseAgent).Want("No agent is at work.")
}
