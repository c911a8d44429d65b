package gate_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const (
	// noTurns is for tests of what happens once another agent has got at the phone.
	noTurns   = "\nturns: {longest: 0}"
	longTurns = "\nturns: {rest: 1h, longest: 1h}"
)

// attend holds an agent's connection open. leave closes it, and returns what ended it.
func (l lab) attend(agent door.Agent) (leave func() error) {
	ctx, cancel := context.WithCancel(l.t.Context())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- agent.Attend(ctx, func() { close(ready) }) }()
	<-ready
	return func() error {
		cancel()
		return <-ended
	}
}

func (l lab) agentStatus(name string) door.AgentStatus {
	l.t.Helper()
	agents, err := l.Operator.Agents(l.t.Context())
	l.must(err)
	if i := slices.IndexFunc(agents, func(a door.AgentStatus) bool { return a.Name == name }); i >= 0 {
		return agents[i]
	}
	return door.AgentStatus{}
}

func TestAnAgentInTheMiddleOfATaskKeepsThePhone(t *testing.T) {
	l := start(t, allowAct+longTurns)
	other, leave := l.agent("other", "1"), l.attend(l.Agent)
	paying := l.want(l.Propose("lab.tap", pay), core.Pending, "")
	waiting := l.held(l.proposeAs(other, "lab.tap", details), "test-agent is in the middle of a task")
	l.want(l.proposeAs(other, "lab.look", ""), core.Succeeded, "")
	l.want(l.Approve(paying), core.Succeeded, "")
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.want(l.proposeAs(l.Operator, "lab.tap", details), core.Succeeded, "")
	l.wantEffects("paid", "details", "details")
	l.must(leave())
	l.want(waiting, core.Succeeded, "")
	l.held(l.Propose("lab.tap", details), "other is in the middle of a task")
}

func TestADetachedRequestHoldsNoTurn(t *testing.T) {
	l := start(t, allowAct+longTurns)
	for _, params := range []string{pay, details} {
		_, err := l.Agent.Propose(t.Context(), door.Proposal{Capability: "lab.tap", Params: []byte(params), Detached: true})
		l.must(err)
	}
	l.want(l.proposeAs(l.agent("other", "1"), "lab.tap", details), core.Succeeded, "")
}

func TestATurnEndsWhenItsAgentRests(t *testing.T) {
	l := start(t, allowAct+"\nturns: {rest: 0, longest: 1h}")
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.want(l.proposeAs(l.agent("other", "1"), "lab.tap", details), core.Succeeded, "")
}

func TestAnOperatorEndsATurnOrALease(t *testing.T) {
	l := start(t, allowAct+longTurns, core.Capability{Name: "lease", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		return core.Result{}, call.Fleet.Lease(ctx, "", time.Hour)
	}})
	other := l.agent("other", "1")
	l.want(l.Run("shop.lease", ""), core.Succeeded, "")
	l.must(l.Operator.EndLease(t.Context(), ""))
	if err := l.Operator.EndLease(t.Context(), ""); !errors.Is(err, core.NotFound) {
		t.Errorf("ending no lease: %v", err)
	}
	l.want(l.proposeAs(other, "lab.tap", details), core.Succeeded, "")
	waiting := l.held(l.Propose("lab.tap", details), "other is in the middle")
	l.must(l.Operator.EndLease(t.Context(), l.Phone.Serial()))
	l.want(waiting, core.Succeeded, "")
}

func TestOneAgentIsPaused(t *testing.T) {
	l := start(t, allowAct+longTurns)
	pause := func(agent string, paused bool) error {
		return l.Operator.PauseAgent(t.Context(), door.AgentPause{Agent: agent, Paused: paused})
	}
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	if err := pause("tset-agent", true); !errors.Is(err, core.NotFound) {
		t.Errorf("a mistyped name: %v", err)
	}
	l.must(pause("test-agent", true))
	l.held(l.Propose("lab.tap", details), "paused")
	l.want(l.proposeAs(l.agent("other", "1"), "lab.tap", details), core.Succeeded, "")
	l.Restart()
	held := l.held(l.proposeAs(l.agent("test-agent", "new"), "lab.look", ""), "tester has paused this agent")
	if a := l.agentStatus("test-agent"); a.PausedBy != "tester" || len(a.Leases) > 0 {
		t.Errorf("it stands as %+v", a)
	}
	l.must(pause("test-agent", false))
	l.want(held, core.Succeeded, "")
}

func TestAnAgentIsListedAndDisconnected(t *testing.T) {
	l := start(t, "budgets: [{steps: 10}]"+longTurns)
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- l.Agent.Attend(t.Context(), func() { close(ready) }) }()
	<-ready
	l.want(l.Decide(door.Verdict{ID: l.Propose("lab.tap", details).ID, Revision: 1, Approve: true, Grant: time.Hour}), core.Succeeded, "")
	paying := l.Propose("lab.tap", pay)
	if a := l.agentStatus("test-agent"); a.Connections != 1 || a.Doing().ID != paying.ID || a.Budget.StepsUsed != 1 || len(a.Grants) != 1 || len(a.Leases) != 1 {
		t.Errorf("it stands as %+v", a)
	}
	if err := l.Runtime.Operator(door.Person{Name: "v", Role: core.Viewer}).Disconnect(t.Context(), "test-agent"); !errors.Is(err, core.Forbidden) {
		t.Errorf("a viewer disconnects it: %v", err)
	}

	l.must(l.Operator.Disconnect(t.Context(), "test-agent"))
	l.want(paying, core.Cancelled, "")
	for _, err := range []error{<-ended, l.Refusal("lab.look", ""), l.Agent.Attend(t.Context(), nil)} {
		if !errors.Is(err, core.Forbidden) || !strings.Contains(err.Error(), "tester disconnected you") {
			t.Errorf("the agent hears %v", err)
		}
	}
	if a := l.agentStatus("test-agent"); a.Name != "" {
		t.Errorf("it still stands as %+v", a)
	}
	l.want(l.proposeAs(l.agent("test-agent", "new"), "lab.tap", details), core.Pending, "")
}

func TestASecondPhoneDoesNotStopAWorkingAgent(t *testing.T) {
	l := start(t, allowAct)
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.Server.Plug(sim.NewPhone(sim.Options{Serial: "second", Width: 540, Height: 1200, Density: 210}))
	_, err := l.Operator.Look(t.Context(), door.Looking{Device: "second"})
	l.must(err)
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.wantEffects("details", "details")
	if _, err := l.agent("new", "1").Propose(t.Context(), door.Proposal{Capability: "lab.look"}); !errors.Is(err, core.Invalid) {
		t.Errorf("an agent that has used neither: %v", err)
	}
}
