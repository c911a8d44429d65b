package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func (l lab) screens(req core.Request) core.Screens {
	l.t.Helper()
	screens, err := l.Operator.Screens(l.t.Context(), req.ID)
	l.must(err)
	return screens
}

func shows(s *core.Snapshot, text string) bool {
	return s != nil && strings.Contains(s.Tree.Describe(), text)
}

// revealing is a commit after which the shop shows a text.
func revealing(l *lab, name string, text func(payParams) string) core.Capability {
	return core.Capability{
		Name: name, RequiresApproval: true, Parameters: core.SchemaOf[payParams](), Secret: []string{"code"},
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p payParams) (core.Result, error) {
			err := call.Phone.Do(ctx, tapText("Pay"))
			return core.Result{}, errors.Join(err, l.Phone.Inside(shopApp, func(c *sim.Context) { c.Saved()["receipt"] = text(p) }))
		}),
	}
}

func TestACommitKeepsTheScreensBeforeAndAfterIt(t *testing.T) {
	var l lab
	l = start(t, "", revealing(&l, "buy", func(payParams) string { return "Thank you" }))
	bought := l.want(l.Run("shop.buy", `{"to":"shop"}`), core.Succeeded, "")
	if s := l.screens(bought); !shows(s.Before, "Checkout") || shows(s.Before, "Thank you") || !shows(s.After, "Thank you") || len(s.After.JPEG) == 0 {
		t.Errorf("a plugin's commit keeps %+v", s)
	}
	if _, err := l.Operator.Snapshot(t.Context(), bought.ID); !errors.Is(err, core.NotFound) {
		t.Errorf("it seems to have been decided on a screen: %v", err)
	}

	tap := l.Propose("lab.tap", pay)
	approved, err := l.Operator.Snapshot(t.Context(), tap.ID)
	l.must(err)
	if s := l.screens(l.want(l.Approve(tap), core.Succeeded, "")); !s.Before.At.Equal(approved.At) || len(s.Before.JPEG) == 0 || !s.After.At.After(approved.At) {
		t.Errorf("a tap keeps %+v", s)
	}

	if v, err := l.Operator.Verify(t.Context()); err != nil || len(v.Problems) > 0 {
		t.Errorf("the journal has %q, %v", v.Problems, err)
	}
	_, err = l.Runtime.Store().Prune(t.Context(), 0, 1)
	l.must(err)
	if s, _ := l.Operator.Screens(t.Context(), bought.ID); s != (core.Screens{}) {
		t.Error("pruning left its screens")
	}
}

func TestAKeptScreenHoldsNoSecret(t *testing.T) {
	var l lab
	l = start(t, "", revealing(&l, "buy", func(p payParams) string { return "Paid: " + p.To + " " + p.Code }),
		revealing(&l, "verify", func(payParams) string { return "Your verification code is 481516" }))
	for _, tt := range []struct{ capability, params, kept, secret string }{
		{"shop.buy", `{"to":"shop","code":"s3cret-code"}`, "Paid: shop", "s3cret-code"},
		{"shop.verify", `{"to":"shop"}`, "verification code", "481516"},
		{"shop.buy", `{"to":"your login code is 234267"}`, "login code", "234267"},
	} {
		if after := l.screens(l.Run(tt.capability, tt.params)).After; !shows(after, tt.kept) || shows(after, tt.secret) {
			t.Errorf("%s keeps no screen that has %q without %q", tt.params, tt.kept, tt.secret)
		} else if tt.secret == "s3cret-code" && len(after.JPEG) > 0 {
			t.Error("the picture of a secret is kept")
		}
	}
}

func TestAFailureKeepsTheScreenThatItFailedOn(t *testing.T) {
	var l lab
	giveUp := func(name string, risk core.Risk, first func(context.Context, *core.Call) error) core.Capability {
		return core.Capability{Name: name, Risk: risk, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, errors.Join(first(ctx, call), core.ErrFailed)
		}}
	}
	l = start(t, "",
		giveUp("early", core.Act, func(context.Context, *core.Call) error { return nil }),
		giveUp("read", core.Read, func(ctx context.Context, call *core.Call) error {
			_, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
			return err
		}),
		giveUp("stray", core.Act, func(ctx context.Context, call *core.Call) error {
			return errors.Join(call.Phone.Do(ctx, tapText("Details")), l.Phone.Open(settings))
		}))
	if s := l.screens(l.want(l.Run("shop.early", ""), core.Failed, "")); s != (core.Screens{}) {
		t.Errorf("one that never came to the screen keeps %+v", s)
	}
	reads := l.treeReads()
	if s := l.screens(l.want(l.Run("shop.read", ""), core.Failed, "")); !shows(s.After, "Checkout") || l.treeReads() != reads+1 {
		t.Errorf("a read keeps %+v, after %d readings", s, l.treeReads()-reads)
	}

	tap := l.Propose("lab.tap", pay)
	if s := l.screens(l.want(l.Run("shop.stray", ""), core.Failed, "")); s.After == nil || s.After.State.App != settings || len(s.After.JPEG) == 0 {
		t.Errorf("an act keeps %+v", s)
	}
	if s := l.screens(l.want(l.Approve(tap), core.Stale, "")); !shows(s.Before, "Checkout") || s.After == nil || s.After.State.App != settings {
		t.Errorf("a stale tap keeps %+v", s)
	}

	l.must(l.Phone.Open(shopApp))
	l.SetConfig("policy: [{effect: deny, app: " + settings + "}]")
	if s := l.screens(l.want(l.Run("shop.stray", ""), core.Failed, "")); s.After != nil {
		t.Error("a denied app's screen is kept")
	}
}

func TestAPlainActReadsNoScreenAfterwards(t *testing.T) {
	l := start(t, allowAct)
	done := l.want(l.Run("lab.tap", details), core.Succeeded, "")
	if commands := l.Phone.Commands(); l.screens(done).After != nil || l.treeReads() != 1 {
		t.Errorf("it kept a screen, or read another: %q", commands)
	}
}
