package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

func TestAnUngatedPluginCannotCommit(t *testing.T) {
	l := start(t, "", core.Capability{Name: "browse", Run: doing(tapText("Details"), tapText("Pay"))})
	parent := l.Propose("shop.browse", "")
	child := l.NextPending()
	if child.Parent != parent.ID || child.Risk != core.Commit || child.Summary != `Tap "Pay" in Shop` {
		t.Errorf("the child is %+v", child)
	}
	l.want(l.Run("lab.tap", details), core.Succeeded, "") // the phone is free while it waits
	l.Deny(child, "no")
	if done := l.want(parent, core.Denied, "no"); !done.Ran {
		t.Error("it claims that nothing ran")
	}
	l.wantEffects("details", "details")
}

func TestAnApprovalCoversOneCommit(t *testing.T) {
	l := start(t, "", core.Capability{Name: "buy", RequiresApproval: true, Run: doing(tapText("Details"), tapText("Pay"), tapText("Pay"))})
	parent := l.Approve(l.Propose("shop.buy", ""))
	second := l.NextPending()
	l.wantEffects("details", "paid")
	l.Phone.ReplaceText("12 EUR", "99 EUR")
	l.Approve(second)
	l.want(l.Approve(l.NextPending()), core.Succeeded, "") // a step is rechecked like any request
	l.want(parent, core.Succeeded, "")
	l.wantEffects("details", "paid", "paid")
}

func TestAnApprovalCoversOnlyItsApps(t *testing.T) {
	l := start(t, "", core.Capability{Name: "buy", RequiresApproval: true, Run: doing(core.Launch(settings))})
	parent := l.Approve(l.Propose("shop.buy", ""))
	if child := l.NextPending(); child.App != settings {
		t.Errorf("the child is %+v", child)
	}
	_, err := l.Agent.Cancel(t.Context(), parent.ID)
	l.must(err)
	l.want(parent, core.Cancelled, "")
	if open, _ := l.Operator.Requests(t.Context(), core.Query{States: []core.State{core.Pending}}); len(open) > 0 || l.Phone.Foreground() != shopApp {
		t.Errorf("%d requests still wait, and %s is in front", len(open), l.Phone.Foreground())
	}
}

func TestDeviceCommandsAreGatedToo(t *testing.T) {
	shell := func(ctx context.Context, call *core.Call) (core.Result, error) {
		_, err := call.Phone.Device().Shell(ctx, "input tap 1 1")
		return core.Result{}, err
	}
	l := start(t, "", core.Capability{Name: "peek", Risk: core.Read, Run: shell}, core.Capability{Name: "browse", Run: shell})
	l.want(l.Propose("shop.peek", ""), core.Failed, "may only read")
	parent := l.Propose("shop.browse", "")
	l.Deny(l.NextPending(), "")
	l.want(parent, core.Denied, "")
	l.wantNoInput()
}

func TestAPlanAsksOnceAndItsCommitAgain(t *testing.T) {
	l := start(t, "")
	plan := l.Approve(l.Propose("lab.plan", `{"taps":["Details","Details","Pay","Details"]}`))
	step := l.NextPending()
	if l.wantEffects("details", "details"); step.Capability != "lab.tap" || step.Risk != core.Commit {
		t.Errorf("the step that asks is %+v", step)
	}
	l.Approve(step)
	l.want(plan, core.Succeeded, "")
	l.wantEffects("details", "details", "paid", "details")
}

func TestAPluginThatBreaks(t *testing.T) {
	tests := []struct {
		name  string
		first []core.Input
		then  func(ctx context.Context) error
		want  core.State
	}{
		{"panics", nil, func(context.Context) error { panic("oops") }, core.Failed},
		{"panics after an act", []core.Input{tapText("Details")}, func(context.Context) error { panic("oops") }, core.Failed},
		{"panics after a commit", []core.Input{tapText("Pay")}, func(context.Context) error { panic("oops") }, core.Unknown},
		{"errs after a commit", []core.Input{tapText("Pay")}, func(context.Context) error { return errors.New("oops") }, core.Unknown},
		{"knows that its commit failed", []core.Input{tapText("Pay")}, func(context.Context) error { return core.ErrFailed }, core.Failed},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			l := start(t, "", core.Capability{Name: "buy", RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
				if result, err := doing(tt.first...)(ctx, call); err != nil {
					return result, err
				}
				return core.Result{}, tt.then(ctx)
			}})
			l.want(l.Run("shop.buy", ""), tt.want, "")
			l.want(l.Run("lab.tap", details), core.Succeeded, "")
		})
	}
}

func TestAPluginThatHangsLosesThePhone(t *testing.T) {
	wake, late := make(chan struct{}), make(chan error)
	l := start(t, "", core.Capability{Name: "browse", Timeout: 10 * time.Millisecond, Run: func(_ context.Context, call *core.Call) (core.Result, error) {
		<-wake
		late <- call.Phone.Do(context.Background(), tapText("Details"))
		return core.Result{}, nil
	}})
	l.want(l.Propose("shop.browse", ""), core.Failed, "did not finish")
	close(wake)
	if err := <-late; err == nil {
		t.Error("its late tap was accepted")
	}
	l.wantNoInput()
}

func TestAQuestionStopsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 2 * time.Second
		l := startAlone(t, "", core.Capability{Name: "browse", Timeout: limit, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			answer, err := call.Ask(ctx, core.YesOrNo("Gift wrap?"))
			return core.Result{Text: answer}, err
		}})
		parent := l.Propose("shop.browse", "")
		question := l.NextPending()
		time.Sleep(limit + limit/10)
		l.Decide(door.Verdict{ID: question.ID, Revision: 1, Approve: true, Answer: "no"})
		if done := l.want(parent, core.Succeeded, ""); done.Result.Text != "no" {
			t.Errorf("the plugin heard %q", done.Result.Text)
		}
	})
}

func TestACommitOnAScreenThatChangedSinceThePluginReadItIsStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lab
		l = startAlone(t, "", core.Capability{Name: "buy", RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			if _, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true}); err != nil {
				return core.Result{}, err
			}
			l.Phone.ReplaceText("12 EUR", "99 EUR")
			time.Sleep(600 * time.Millisecond) // its look is no longer the present
			return doing(tapText("Pay"))(ctx, call)
		}})
		l.want(l.Run("shop.buy", ""), core.Stale, "text changed")
		l.wantNoInput()
	})
}

func TestPauseStopsARunningPlugin(t *testing.T) {
	var l lab
	l = start(t, "", core.Capability{Name: "browse", Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		if err := l.Operator.Pause(ctx, true); err != nil {
			return core.Result{}, err
		}
		return doing(tapText("Details"))(ctx, call)
	}})
	req := l.held(l.Propose("shop.browse", ""), "paused")
	l.wantNoInput()
	l.must(l.Operator.Pause(t.Context(), false))
	l.want(req, core.Succeeded, "")
}

func TestAnOpeningControlIsFreeOnlyOnTheWayToTheCommitInItsOwnApp(t *testing.T) {
	t.Parallel()
	for app, want := range map[string][]string{shopApp: {"paid", "signed in"}, settings: nil} {
		phone := sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210})
		phone.Install(shop())
		info := core.Info{Name: "shop", TargetApps: []string{app}, Locators: []core.Locator{
			{Name: "pay", Opens: true, Selectors: []screen.Selector{{Text: "Pay"}}},
		}}
		buy := core.Capability{Name: "buy", Description: "buy", RequiresApproval: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			err := call.Phone.Do(ctx, tapText("Pay"))
			if err == nil {
				err = call.Phone.Commit(ctx, "Sign in", func(ctx context.Context) error { return call.Phone.Do(ctx, tapText("Sign in")) })
			}
			if err == nil {
				err = call.Phone.Do(ctx, tapText("Pay"))
			}
			return core.Result{}, err
		}}
		l := lab{gatetest.Start(t, gatetest.Options{Config: allowAct, Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{plugin{info, []core.Capability{buy}}}}), t}
		l.must(phone.Open(shopApp))
		req := l.Approve(l.Propose("shop.buy", ""))
		if next := l.Until(func(r core.Request) bool { return r.State == core.Pending && r.Parent == req.ID || r.State.Settled() }, req); next.State != core.Pending {
			t.Errorf("in %s, nothing asked: %s is %s", app, next.Summary, next.State)
		}
		l.wantEffects(want...)
	}
}

func TestTryingAgainDoesNotPayOnAScreenThatNobodyApproved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lab
		l = startAlone(t, "", core.Capability{
			Name: "buy",
			Prepare: func(context.Context, *core.Call) (core.Intent, error) {
				return core.Intent{Input: new(tapText("Pay"))}, nil
			},
			Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
				l.Phone.ReplaceText("12 EUR", "99 EUR")
				time.Sleep(time.Second)
				if err := call.Phone.Do(ctx, *call.Intent.Input); !errors.Is(err, core.ErrStale) {
					return core.Result{}, err
				}
				return core.Result{}, call.Phone.Do(ctx, *call.Intent.Input)
			},
		})
		l.want(l.Run("shop.buy", ""), core.Stale, "text changed")
		l.wantNoInput()
	})
}

func TestAnEditedStepKeepsItsParentsSecretOutOfItsLink(t *testing.T) {
	type link struct {
		URL      string `json:"url,omitempty"`
		Password string `json:"password,omitempty"`
	}
	l := start(t, "", core.Capability{
		Name: "open", RequiresApproval: true, Parameters: core.SchemaOf[link](), Run: doing(),
	}, core.Capability{
		Name: "sign_in", Secret: []string{"password"}, Parameters: core.SchemaOf[link](),
		Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return call.Step(ctx, "shop.open", []byte(`{"url":"shop://in?p=hunter2!x"}`))
		},
	})
	parent := l.Propose("shop.sign_in", `{"password":"hunter2!x"}`)
	step := l.NextPending()
	edited, err := l.Operator.Edit(t.Context(), door.Edit{ID: step.ID, Revision: step.Revision, Params: []byte(`{"url":"shop://login?p=hunter2!x"}`)})
	l.must(err)
	if done := l.want(l.Approve(edited), core.Succeeded, ""); strings.Contains(string(done.Params)+done.Summary, "hunter2") {
		t.Errorf("the journal keeps %s, as %q", done.Params, done.Summary)
	}
	l.want(parent, core.Succeeded, "")
}
