package executor

import (
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/registry"
)

func TestWhatAnApprovalCovers(t *testing.T) {
	tap := func(risk core.Risk, app string) aim.Action {
		return aim.Action{Risk: risk, App: app, Input: &aim.Input{Input: adb.Input{Kind: adb.Tap}}}
	}
	asks := core.Ruling{Effect: core.Ask, Kind: core.ByDefault}
	byRule, forOwners := core.Ruling{Effect: core.Ask, Kind: core.ByRule}, core.Ruling{Effect: core.Ask, Kind: core.ByRule, Roles: []core.Role{core.Owner}}
	act, commit := tap(core.Act, "shop"), tap(core.Commit, "shop")
	for name, tt := range map[string]struct {
		by      core.Decider
		ruling  core.Ruling
		steps   []aim.Action
		covered int
	}{
		"acts and one commit":              {core.ByOperator, asks, []aim.Action{act, act, commit, act, commit}, 4},
		"an act in another app":            {core.ByOperator, asks, []aim.Action{tap(core.Act, "bank")}, 0},
		"a commit in another app":          {core.ByOperator, asks, []aim.Action{tap(core.Commit, "bank")}, 0},
		"a step in an unknown app":         {core.ByOperator, asks, []aim.Action{{Risk: core.Act, AppUnknown: true}}, 0},
		"a stored secret":                  {core.ByOperator, asks, []aim.Action{{Risk: core.Commit, App: "shop", MustAsk: true}}, 0},
		"a step reserved for owners":       {core.ByOperator, forOwners, []aim.Action{commit}, 0},
		"a rule's one commit":              {core.ByRule, asks, []aim.Action{commit, commit}, 1},
		"a rule's, where another one asks": {core.ByRule, byRule, []aim.Action{commit}, 0},
	} {
		j := &job{Action: aim.Action{Risk: core.Commit, App: "shop"}, entry: &registry.Entry{Plugin: core.Info{TargetApps: []string{"shop"}}}}
		r := &request{}
		r.latest.Store(&core.Request{Decision: &core.Decision{Kind: tt.by, Role: core.Operator}})
		a, covered := newApproval(j, r), 0
		for _, step := range tt.steps {
			if step.Strays = a.strays(step); !a.covers(t.Context(), step, tt.ruling) {
				break
			}
			covered++
		}
		if covered != tt.covered {
			t.Errorf("%s: %d steps are covered, want %d", name, covered, tt.covered)
		}
	}
}
