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

func TestADeniedAppIsNeverLaunchedTouchedOrRead(t *testing.T) {
	l := start(t, `policy: [{effect: deny, app: "com.example.*", reason: never the shop}, {effect: allow, risk: act}]`,
		core.Capability{Name: "browse", Run: doing(tapText("Details"))})
	for _, call := range [][2]string{
		{"lab.look", ""}, {"lab.tap", details}, {"lab.tap", `{"text":"no such thing"}`}, {"lab.key", `{"text":"back"}`},
		{"lab.launch", `{"text":"` + shopApp + `"}`}, {"shop.browse", ""},
	} {
		req := l.want(l.Propose(call[0], call[1]), core.Denied, "never the shop")
		if _, err := l.Operator.Snapshot(t.Context(), req.ID); !errors.Is(err, core.NotFound) || req.Result != nil && req.Result.Text != "" {
			t.Errorf("%s kept the screen: %v, %+v", call[0], err, req.Result)
		}
	}
	if _, err := l.Operator.Look(t.Context(), door.Looking{}); !errors.Is(err, core.Forbidden) {
		t.Errorf("the console's look: %v", err)
	}
	l.wantNoInput()
	skills, err := l.Agent.Skills(t.Context(), "")
	l.must(err)
	if slices.ContainsFunc(skills, func(p door.Plugin) bool { return p.Name == "shop" && len(p.Capabilities) > 0 }) {
		t.Error("a wholly denied capability is listed")
	}
	l.want(l.Propose("lab.launch", `{"text":"`+settings+`"}`), core.Succeeded, "")
}

func TestADeniedAppIsNotSeenBehindAnothersDialog(t *testing.T) {
	l := start(t, "policy: [{effect: deny, app: "+shopApp+"}]")
	l.Phone.ShowDialog(sim.Dialog{Package: "com.android.permissioncontroller", Title: "Use the camera?"})
	l.want(l.Propose("lab.look", ""), core.Denied, "")
}

func TestAnAskRuleGuardsReading(t *testing.T) {
	l := start(t, "policy: [{effect: ask, app: "+shopApp+"}]")
	look := l.Propose("lab.look", "")
	l.Deny(l.NextPending(), "private")
	l.want(look, core.Denied, "private")
	look = l.Propose("lab.look", "")
	l.Approve(l.NextPending())
	if done := l.want(look, core.Succeeded, ""); !strings.Contains(done.Result.Text, "Checkout") {
		t.Errorf("the look is %q", done.Result.Text)
	}
}

func TestOnlyAnExactRuleAllowsACommit(t *testing.T) {
	l := start(t, `policy: [{effect: allow}, {effect: allow, risk: commit, capability: "lab.*"}]`)
	l.Deny(l.want(l.Propose("lab.tap", pay), core.Pending, ""), "")
	l.SetConfig("policy: [{effect: allow, risk: commit, capability: lab.tap}]")
	if done := l.want(l.Propose("lab.tap", pay), core.Succeeded, ""); done.Decision.Kind != core.ByRule {
		t.Errorf("it was decided by %+v", done.Decision)
	}
}

func TestOperatorsAddWords(t *testing.T) {
	l := start(t, allowAct+"\ncommit_words: [details]")
	if req := l.Propose("lab.tap", details); req.Risk != core.Commit {
		t.Errorf("it is a %s", req.Risk)
	}
}

func TestPolicyIsCheckedAgainAtDispatch(t *testing.T) {
	l := start(t, allowAct)
	l.must(l.Operator.Pause(t.Context(), true))
	allowed, approved := l.Propose("lab.tap", details), l.Approve(l.Propose("lab.tap", pay))
	l.SetConfig("policy: [{effect: deny, risk: commit}]")
	l.must(l.Operator.Pause(t.Context(), false))
	l.want(approved, core.Denied, "policy")
	if again := l.NextPending(); again.ID != allowed.ID {
		t.Errorf("%s asks", again.Summary)
	}
	l.wantNoInput()
}

func TestABrokenEditKeepsTheOldRules(t *testing.T) {
	l := start(t, "policy: [{effect: deny, risk: act}]")
	l.SetConfig("policy: [{efect: allow}]")
	l.want(l.Propose("lab.tap", details), core.Denied, "")
	if status, _ := l.Operator.Status(t.Context()); len(status.Problems) != 1 || !strings.Contains(status.Problems[0], "efect") {
		t.Errorf("the problems are %q", status.Problems)
	}
}

func TestAMisspeltCapabilityIsReported(t *testing.T) {
	l := start(t, `{limits: {lab.kye: {limit: 0}, lab.key: {limit: 0}}, policy: [{effect: deny, capability: lab.tpa},
  {effect: deny, capability: "Lab.T*"}, {effect: ask}]}`)
	status, err := l.Operator.Status(t.Context())
	l.must(err)
	if p := status.Problems; len(p) != 2 || !strings.Contains(p[0], `Rule 1 of the config has no effect: there is no capability "lab.tpa"`) ||
		!strings.Contains(p[1], "lab.kye") {
		t.Errorf("the problems are %q", p)
	}
}

func TestALimitFitsANameWithCapitals(t *testing.T) {
	l := start(t, "limits: {shop.lookAround: {limit: 1, per: 1h}}", core.Capability{Name: "lookAround", Run: doing()})
	l.want(l.Run("shop.lookAround", ""), core.Succeeded, "")
	if err := l.Refusal("shop.lookAround", ""); !errors.Is(err, core.Limited) {
		t.Errorf("the second run: %v", err)
	}
}

func TestGrants(t *testing.T) {
	l := start(t, "")
	grant := func(req core.Request, allApps bool) {
		l.want(l.Decide(door.Verdict{ID: req.ID, Revision: 1, Approve: true, Grant: time.Hour, AllApps: allApps}), core.Succeeded, "")
	}
	grant(l.Propose("lab.tap", details), false)
	l.Restart()
	if done := l.want(l.Propose("lab.tap", details), core.Succeeded, ""); done.Decision.Kind != core.ByGrant {
		t.Errorf("it was decided by %+v", done.Decision)
	}
	l.want(l.Propose("lab.tap", pay), core.Pending, "")
	l.want(l.proposeAs(l.agent("test-agent", "another"), "lab.tap", details), core.Pending, "")

	grant(l.want(l.Propose("lab.launch", `{"text":"`+settings+`"}`), core.Pending, ""), true)
	l.want(l.Propose("lab.key", `{"text":"home"}`), core.Succeeded, "")
	grants, err := l.Operator.Grants(t.Context())
	l.must(err)
	for _, g := range grants {
		l.must(l.Operator.Revoke(t.Context(), g.ID))
	}
	l.want(l.Propose("lab.key", `{"text":"home"}`), core.Pending, "")
}

func TestExplainTakesThePhoneThatARequestWould(t *testing.T) {
	l := start(t, `policy: [{effect: deny, device: "?*"}]`)
	l.want(l.Propose("lab.tap", details), core.Denied, "")
	ruling, err := l.Operator.Explain(t.Context(), door.Case{Capability: "lab.tap"})
	if err != nil || ruling.Effect != core.Deny || ruling.Rule != 1 {
		t.Errorf("got %+v, %v; want a denial by rule 1", ruling, err)
	}
}

func TestRulesNameWhoMayApprove(t *testing.T) {
	l := start(t, "policy: [{effect: ask, risk: commit, roles: [owner]}]")
	req := l.Propose("lab.tap", pay)
	for _, role := range []core.Role{core.Agent, core.Viewer, core.Operator} {
		person := l.Runtime.Operator(door.Person{Name: "p", Role: role})
		if _, err := person.Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true}); !errors.Is(err, core.Forbidden) {
			t.Errorf("%s approves: %v", role, err)
		}
	}
	l.want(l.Approve(req), core.Succeeded, "")
}

func TestRateLimitsAndBudgetsPersist(t *testing.T) {
	l := start(t, "budgets: [{agent: frugal, steps: 1, window: 1h}]",
		core.Capability{Name: "browse", Run: doing(), RateLimit: core.RateLimit{Limit: 1, Per: time.Hour}})
	l.want(l.Run("shop.browse", ""), core.Succeeded, "")
	if b := l.Wait(l.proposeAs(l.agent("frugal", "1"), "lab.look", "")).Result.Budget; b == nil || b.StepsUsed != 1 || b.StepLimit != 1 {
		t.Errorf("the budget reads %+v", b)
	}
	l.Restart()
	if err := l.Refusal("shop.browse", ""); !errors.Is(err, core.Limited) {
		t.Errorf("past the rate limit: %v", err)
	}
	if _, err := l.agent("frugal", "2").Propose(t.Context(), door.Proposal{Capability: "lab.look"}); !errors.Is(err, core.Limited) {
		t.Errorf("past the budget: %v", err)
	}
	l.SetConfig("limits: {shop.browse: {limit: 2, per: 1h}}")
	l.want(l.Run("shop.browse", ""), core.Succeeded, "")
}

func TestTheWheelHoldsAgentsOff(t *testing.T) {
	l := start(t, allowAct)
	l.must(l.Operator.Wheel(t.Context(), door.Wheel{For: time.Hour}))
	agents := l.held(l.Propose("lab.tap", details), "driving")
	own := l.want(l.proposeAs(l.Operator, "lab.tap", pay), core.Pending, "") // a commit is confirmed, even the operator's
	l.want(l.Approve(own), core.Succeeded, "")
	l.must(l.Operator.Wheel(t.Context(), door.Wheel{}))
	l.want(agents, core.Succeeded, "")
	l.wantEffects("paid", "details")
}

func TestALeaseKeepsOtherAgentsOut(t *testing.T) {
	l := start(t, allowAct, core.Capability{Name: "lease", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		return core.Result{}, call.Fleet.Lease(ctx, "", time.Hour)
	}})
	other := l.agent("other", "1")
	earlier := l.proposeAs(other, "lab.tap", pay)
	l.want(l.Run("shop.lease", ""), core.Succeeded, "")
	l.held(l.Approve(earlier), "leased to test-agent")
	if _, err := other.Propose(t.Context(), door.Proposal{Capability: "lab.tap", Params: []byte(details)}); !errors.Is(err, core.Conflict) {
		t.Errorf("the other agent's tap: %v", err)
	}
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.wantEffects("details")
}
