package gate_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestRecheck(t *testing.T) {
	tests := []struct {
		name, params string
		meanwhile    func(*sim.Phone)
		want         core.State
	}{
		{"nothing changes", pay, func(*sim.Phone) {}, core.Succeeded},
		{"the clock ticks", pay, func(p *sim.Phone) { p.ReplaceText("10:41", "10:42") }, core.Succeeded},
		{"the phone dozes off", pay, (*sim.Phone).Sleep, core.Succeeded},
		{"text changes around an act", details, func(p *sim.Phone) { p.ReplaceText("12 EUR", "99 EUR") }, core.Succeeded},
		{"the target says something else", details, func(p *sim.Phone) { p.ReplaceText("Details", "Delete") }, core.Stale},
		{"another app comes up", pay, func(p *sim.Phone) { _ = p.Open(settings) }, core.Stale},
		{"the phone is turned", pay, func(p *sim.Phone) { p.Rotate(1) }, core.Stale},
		{"a dialog covers it", pay, func(p *sim.Phone) { p.ShowDialog(sim.Dialog{Title: "Rate us"}) }, core.Stale},
		{"the tree can no longer be read", pay, func(p *sim.Phone) { p.SetFault(sim.NeverIdle, true) }, core.Stale},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			l := start(t, "")
			req := l.Propose("lab.tap", tt.params)
			tt.meanwhile(l.Phone)
			done := l.want(l.Approve(req), tt.want, "")
			if done.Ran != (tt.want == core.Succeeded) || done.Ran != (len(l.Phone.Effects()) == 1) {
				t.Errorf("ran is %v, and the phone did %v", done.Ran, l.Phone.Effects())
			}
		})
	}
}

func TestChangedTextAsksOnceMore(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", pay)
	l.Phone.ReplaceText("12 EUR", "99 EUR")
	l.Approve(req)
	again := l.NextPending()
	if again.Revision != 2 || len(again.Changes) != 1 || again.Changes[0].After != "Total: 99 EUR" {
		t.Fatalf("it came back as revision %d with %+v", again.Revision, again.Changes)
	}
	l.wantNoInput()

	l.want(l.Approve(again), core.Succeeded, "")
	l.wantEffects("paid")
}

func TestAnAgentCannotChangeTheTextUnderASecondApproval(t *testing.T) {
	l := start(t, allowAct)
	l.Run("lab.tap", `{"text":"Note"}`)
	req := l.Propose("lab.tap", pay)
	for _, text := range []string{"one", "two"} {
		l.Run("lab.type", `{"text":"`+text+`"}`)
		seen := l.Approve(req)
		req = l.Until(func(r core.Request) bool { return r.ID == seen.ID && (r.Revision > seen.Revision || r.State.Settled()) })
		l.want(req, core.Pending, "")
	}
	l.wantEffects()
	l.want(l.Approve(req), core.Succeeded, "")
	l.wantEffects("paid")
}

func TestATapWithNoTreeIsStaleAfterAnotherInput(t *testing.T) {
	l := start(t, allowAct)
	l.Phone.SetFault(sim.NeverIdle, true)
	req := l.Propose("lab.tap", `{"x":100,"y":900}`)
	l.want(l.Propose("lab.key", `{"text":"page_down"}`), core.Succeeded, "")
	l.want(l.Approve(req), core.Stale, "another input")
}

func TestATapOnTheKeyboardIsNotTakenForWhatLiesBeneath(t *testing.T) {
	l := start(t, allowAct)
	l.Phone.SetFault(sim.KeyboardOverlap, true)
	before := l.want(l.Propose("lab.tap", `{"x":500,"y":1100}`), core.Pending, "")
	l.Run("lab.tap", `{"text":"Note"}`)
	l.want(l.Approve(before), core.Stale, "")
	if req := l.Propose("lab.tap", `{"x":500,"y":1100}`); req.Summary != "Tap at 500,1100 on the keyboard in Shop" {
		t.Errorf("it is shown as: %s", req.Summary)
	}
}

func TestALockedPhoneHoldsAnApprovedRequest(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", pay)
	l.Phone.Lock()
	l.want(l.held(l.Approve(req), "unlock"), core.Approved, "")
	l.wantEffects()
	l.Phone.Unlock()
	l.want(req, core.Succeeded, "")
	l.wantEffects("paid")
}

func TestATapWithNoTreeCommitsAndSaysSo(t *testing.T) {
	l := start(t, allowAct)
	l.Phone.SetFault(sim.NeverIdle, true)
	req := l.want(l.Propose("lab.tap", `{"x":100,"y":900}`), core.Pending, "")
	if req.Risk != core.Commit || len(req.Warnings) != 1 {
		t.Errorf("it is a %s with warnings %q", req.Risk, req.Warnings)
	}
	l.want(l.Approve(req), core.Succeeded, "")
	l.want(l.Propose("lab.key", `{"text":"back"}`), core.Succeeded, "")
}

func TestAnActAfterALookReadsNoSecondTree(t *testing.T) {
	l := start(t, allowAct)
	l.Run("lab.look", "")
	l.want(l.Propose("lab.tap", `{"element":1}`), core.Succeeded, "")
	if l.wantEffects("details"); l.treeReads() != 1 {
		t.Errorf("%d trees were read", l.treeReads())
	}
}

func TestAnOldLookAimsAtNothing(t *testing.T) {
	l := start(t, allowAct)
	l.Run("lab.look", "")
	l.Phone.ReplaceText("Details", "Filters")
	l.want(l.Propose("lab.tap", `{"element":1}`), core.Stale, "no longer")
	l.Phone.Rotate(1)
	l.want(l.Propose("lab.tap", `{"x":50,"y":50}`), core.Stale, "look again")
	l.wantNoInput()
}

func TestPointsOffThePictureAreScaled(t *testing.T) {
	l := start(t, "")
	l.Run("lab.look", "")
	at := l.Propose("lab.tap", pay).Target.Point
	if req := l.Propose("lab.tap", fmt.Sprintf(`{"x":%d,"y":%d,"scaled":true}`, at.X/2, at.Y/2)); req.Target.Label != "Pay" {
		t.Errorf("it would hit %+v", req.Target)
	}
}

func TestAnApprovalIsBound(t *testing.T) {
	var hash atomic.Value
	hash.Store("first")
	l := start(t, "", core.Capability{
		Name: "install", RequiresApproval: true, Run: doing(tapText("Pay")),
		Prepare: func(context.Context, *core.Call) (core.Intent, error) {
			return core.Intent{Binding: hash.Load().(string)}, nil
		},
	})
	req := l.Propose("shop.install", "")
	hash.Store("swapped")
	l.want(l.Approve(req), core.Stale, "has changed")
	l.wantNoInput()
}

func TestAPhoneRunsInOrderOfApproval(t *testing.T) {
	l := start(t, "")
	first, second := l.Propose("lab.tap", details), l.Propose("lab.tap", pay)
	l.must(l.Operator.Pause(t.Context(), true))
	l.Approve(second)
	l.Approve(first)
	l.must(l.Operator.Pause(t.Context(), false))
	l.Wait(first)
	l.wantEffects("paid", "details")
}

func TestAnAgentIsToldThatItIsStuck(t *testing.T) {
	l := start(t, allowAct)
	var stuck []bool
	for _, params := range []string{details, details, details, `{"text":"Reveal"}`} {
		stuck = append(stuck, len(l.Run("lab.tap", params).Warnings) > 0)
	}
	if want := []bool{false, false, true, false}; !slices.Equal(stuck, want) {
		t.Errorf("stuck: %v, want %v", stuck, want)
	}
}

func TestACutLinkIsUnknownAndNeverRetried(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", pay)
	l.Phone.SetFault(sim.CutAfterInput, true)
	if done := l.want(l.Approve(req), core.Unknown, ""); !done.Ran {
		t.Error("it claims that nothing ran")
	}
	l.wantEffects("paid")
}
