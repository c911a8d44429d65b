package rules_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

func TestWhatAGrantCovers(t *testing.T) {
	cfg := &config.Config{Policy: policy.Rules{{Effect: core.Deny, App: "bank"}, {Effect: core.Ask, App: "mail"}}}
	s := storetest.Open(t)
	r := rules.New(s, s, func() *config.Config { return cfg }, func(id string) []string { return []string{id} }, nil)
	req := core.Request{Agent: "ann", Channel: core.Stdio, Connection: "1", Device: "phone"}
	subject := rules.Subject{Caller: session.Of(req), Device: "phone", Entry: &registry.Entry{Name: "lab.tap", Capability: core.Capability{Generic: true}}}
	everywhere := door.Verdict{Grant: time.Hour, AllApps: true}
	want := func(name string, a aim.Action, effect core.Effect) {
		t.Helper()
		if ruling, err := r.Consult(t.Context(), subject, a); ruling.Effect != effect || (err != nil) != (effect == core.Deny) {
			t.Errorf("%s: got %+v and %v, want %s", name, ruling, err, effect)
		}
	}
	act := aim.Action{Risk: core.Act, App: "shop"}

	lost := errors.New("another operator was first")
	if err := r.Grant(t.Context(), req, everywhere, "kim", func() error { return lost }); !errors.Is(err, lost) {
		t.Fatal(err)
	}
	want("a grant whose approval failed", act, core.Ask)

	if err := r.Grant(t.Context(), req, everywhere, "kim", func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	want("an act", act, core.Allow)
	want("a commit", aim.Action{Risk: core.Commit, App: "shop"}, core.Ask)
	want("an unknown app", aim.Action{Risk: core.Act, AppUnknown: true}, core.Ask)
	want("an app that a rule asks about", aim.Action{Risk: core.Act, App: "mail"}, core.Ask)
	want("a denied app beside it", aim.Action{Risk: core.Act, App: "shop", AlsoShown: []string{"bank"}}, core.Deny)
	subject.Caller.Connection = "2"
	want("another connection", act, core.Ask)
}
