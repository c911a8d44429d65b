package privacy_test

import (
	"errors"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/privacy"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

func TestWhatAnAgentMayNotReadUnasked(t *testing.T) {
	s := storetest.Open(t)
	cfg := &config.Config{Policy: policy.Rules{
		{Effect: core.Ask, App: "mail"},
		{Effect: core.Allow, Agent: "trusted", Capability: "phone.contacts"},
	}}
	r := privacy.Reader{Rules: rules.New(s, s, func() *config.Config { return cfg }, func(string) []string { return nil }, nil)}
	r.Entry, r.Caller.Name = &registry.Entry{Name: "phone.contacts"}, "ann"

	if !r.Guarded(t.Context(), "mail") || r.Guarded(t.Context(), "shop") {
		t.Error("a rule guards mail, and only mail")
	}
	several := &screen.AmbiguousError{Candidates: []*screen.Node{{Package: "mail", Text: "Your diagnosis"}}}
	if err := r.WithholdMatches(t.Context(), several); errors.Is(err, several) {
		t.Errorf("the agent is told: %v", err)
	}
	pastLock := aim.Action{Risk: core.Read, Private: true}
	if !r.LockedOut(t.Context(), pastLock) {
		t.Error("ann may read past the lock")
	}
	r.Caller.Name = "trusted"
	if r.LockedOut(t.Context(), pastLock) {
		t.Error("the agent that a rule names may not")
	}
}
