package gate_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

const frobnicate = `{"text":"Frobnicate"}`

// oddShop has buttons that no word list knows, in English and in a made-up language.
func oddShop(pkg string) sim.App {
	return sim.App{
		Package: pkg, Languages: map[string]sim.Translations{"eo": {"Delete": "Zorblat", "Settings": "Quenya"}},
		Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
			buttons := ui.Each([]string{"Frobnicate", "Defenestrate", "Delete", "Settings"}, func(label string) *ui.View {
				return ui.Button(label, func() { c.Effect(label) })
			})
			return ui.Column(buttons...).Pad(16, 120).Gap(40)
		}},
	}
}

func (l lab) show(app sim.App) {
	l.t.Helper()
	l.Phone.Install(app)
	l.must(l.Phone.Open(app.Package))
}

func harmless(req core.Request) door.Verdict {
	return door.Verdict{ID: req.ID, Revision: req.Revision, Approve: true, Harmless: true}
}

// unrecognised proposes a tap that must wait as not recognised.
func (l lab) unrecognised(params string) core.Request {
	l.t.Helper()
	req := l.Propose("lab.tap", params)
	if req.State != core.Pending || req.Risk != core.Commit || req.Unrecognised == nil {
		l.t.Fatalf("%s is a %s that is %s (%s), with the control %v", req.Summary, req.Risk, req.State, req.Why, req.Unrecognised)
	}
	return req
}

// notTeachable checks that a request waits, and cannot be approved as harmless.
func (l lab) notTeachable(req core.Request) {
	l.t.Helper()
	_, err := l.Operator.Decide(l.t.Context(), harmless(req))
	if req.State != core.Pending || req.Unrecognised != nil || !errors.Is(err, core.Invalid) {
		l.t.Fatalf("%s is %s (%s), with the control %v; calling it harmless gave %v", req.Summary, req.State, req.Why, req.Unrecognised, err)
	}
	l.Deny(req, "") // it fails unless the request still waits
}

func TestHarmlessIsRememberedForOneControlUntilRevoked(t *testing.T) {
	l := start(t, allowAct)
	l.show(oddShop(shopApp))
	cursor, err := l.Runtime.Store().Head(t.Context())
	l.must(err)
	req := l.unrecognised(frobnicate)
	viewer := l.Runtime.Operator(door.Person{Name: "vi", Role: core.Viewer})
	_, decideErr := viewer.Decide(t.Context(), harmless(req))
	_, importErr := viewer.ChangePoints(t.Context(), calibrate.Change{Harmless: calibrate.Harmless{*req.Unrecognised}})
	if !errors.Is(decideErr, core.Forbidden) || !errors.Is(importErr, core.Forbidden) {
		t.Errorf("a viewer got %v and %v", decideErr, importErr)
	}
	l.want(l.Decide(harmless(req)), core.Succeeded, "")

	l.Restart()
	if again := l.want(l.Propose("lab.tap", frobnicate), core.Succeeded, ""); again.Risk != core.Act || again.Unrecognised != nil {
		t.Errorf("it is now a %s", again.Risk)
	}
	l.Deny(l.unrecognised(`{"text":"Defenestrate"}`), "")
	l.notTeachable(l.Propose("lab.tap", `{"text":"Delete"}`))
	l.show(oddShop("com.example.other"))
	l.Deny(l.unrecognised(frobnicate), "")

	l.show(oddShop(shopApp))
	l.Phone.ShowDialog(sim.Dialog{Message: "Pay €250?", Buttons: []string{"Cancel", "Frobnicate"}})
	l.notTeachable(l.Propose("lab.tap", frobnicate))

	l.show(oddShop(shopApp))
	listed, err := l.Operator.Harmless(t.Context())
	if l.must(err); !slices.Equal(listed, calibrate.Harmless{*req.Unrecognised}) {
		t.Fatalf("the harmless controls are %v", listed)
	}
	_, err = l.Operator.ChangePoints(t.Context(), calibrate.Change{Revoke: listed})
	l.must(err)
	l.unrecognised(frobnicate)
	l.wantEffects("Frobnicate", "Frobnicate")

	want := []string{`tester called harmless: tap on "frobnicate"`, `tester no longer harmless: tap on "frobnicate"`}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_ = l.Runtime.Store().Follow(ctx, cursor, func(e store.Entry) {
		if len(want) > 0 && strings.HasPrefix(strings.ToLower(e.Actor+" "+e.Note), want[0]) {
			if want = want[1:]; len(want) == 0 {
				cancel()
			}
		}
	})
	if len(want) > 0 {
		t.Errorf("the journal lacks %q", want)
	}
}

func TestHarmlessOutweighsNoRule(t *testing.T) {
	for _, rule := range []string{"{effect: ask, app: " + shopApp + "}", "{effect: ask, risk: commit, roles: [owner]}", "{effect: deny, risk: commit}"} {
		t.Run(rule, func(t *testing.T) {
			l := start(t, allowAct)
			l.show(oddShop(shopApp))
			l.Wait(l.Decide(harmless(l.unrecognised(frobnicate))))
			l.SetConfig("policy: [{effect: allow, risk: act}, " + rule + "]")
			for _, params := range []string{frobnicate, `{"text":"Defenestrate"}`} {
				if req := l.Propose("lab.tap", params); strings.Contains(rule, "deny") {
					l.want(req, core.Denied, "policy")
				} else {
					l.notTeachable(req)
				}
			}
			l.wantEffects("Frobnicate")
		})
	}
}

func TestHarmlessOutweighsNoDeclaration(t *testing.T) {
	t.Parallel()
	press := inputTool("press", func(p aimParams) core.Input { return tapText(p.Text) })
	press.RequiresApproval = true
	declaring := plugin{core.Info{Name: "shop", TargetApps: []string{shopApp}, Locators: []core.Locator{{Name: "order", Description: "order", Commits: true}}}, []core.Capability{press}}
	l := lab{gatetest.Start(t, gatetest.Options{Config: allowAct, Plugins: []core.Plugin{tools(), declaring}}), t}
	l.show(oddShop(shopApp))
	l.notTeachable(l.Propose("shop.press", frobnicate))

	for _, params := range []string{frobnicate, `{"text":"Defenestrate"}`} {
		req := l.unrecognised(params)
		if params == frobnicate {
			l.Wait(l.Decide(harmless(req)))
		} else {
			l.Deny(req, "")
		}
		l.Calibrate("shop.order", req.Target.Point)
		l.notTeachable(l.Propose("lab.tap", params))
	}
}

func (l lab) riskOf(label string) core.Risk {
	l.t.Helper()
	req := l.Propose("lab.tap", `{"text":"`+label+`"}`)
	l.Deny(req, "")
	if req.Unrecognised != nil {
		return ""
	}
	return req.Risk
}

func TestTheAppsOwnStringsReachTheJudge(t *testing.T) {
	l := start(t, "")
	l.show(oddShop(shopApp))
	l.Phone.SetLanguage("eo")
	release := make(chan struct{})
	l.Phone.OnCommand(func(line string) {
		if strings.HasPrefix(line, "dd ") {
			<-release
		}
	})
	l.want(l.Propose("lab.look", ""), core.Succeeded, "")
	early := l.riskOf("Quenya")
	if close(release); early != "" {
		t.Errorf("before the strings came, it was known to be %s", early)
	}
	l.eventually("the strings are at hand", func() bool { return l.riskOf("Quenya") == core.Act })
	if got := l.riskOf("Zorblat"); got != core.Commit {
		t.Errorf("Delete, translated, is %q", got)
	}
}

func TestNoStringsAreReadFromADeniedApp(t *testing.T) {
	const bank = "com.example.bank"
	l := start(t, "policy: [{effect: deny, app: "+bank+"}]")
	l.show(oddShop(bank))
	l.want(l.Propose("lab.look", ""), core.Denied, "")
	l.want(l.Propose("lab.tap", frobnicate), core.Denied, "")
	if _, err := l.Operator.Look(t.Context(), door.Looking{}); err == nil {
		t.Error("the operator's look was allowed")
	}
	l.show(oddShop(shopApp))
	l.want(l.Propose("lab.look", ""), core.Succeeded, "")
	asked := func(pkg string) bool {
		return slices.ContainsFunc(l.Phone.Commands(), func(line string) bool { return strings.Contains(line, "pm path") && strings.Contains(line, pkg) })
	}
	l.eventually("the allowed app, which came later, is read", func() bool { return asked(shopApp) })
	if asked(bank) {
		t.Error("the denied app was read")
	}
}
