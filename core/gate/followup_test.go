package gate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const brief = "approval: {timeout: 1s}"

// following fails the test unless a follow-up was made.
func (l lab) following(req core.Request, err error) core.Request {
	l.t.Helper()
	l.must(err)
	return req
}

func (l lab) refused(code core.Code, words string) func(core.Request, error) {
	return func(req core.Request, err error) {
		l.t.Helper()
		if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
			l.t.Errorf("got request %q and %v, want %s (%q)", req.Summary, err, code, words)
		}
	}
}

func TestAnExpiredRequestIsProposedAgainAndJudgedAfresh(t *testing.T) {
	var price atomic.Value
	l, ctx := start(t, brief, order(&price)), t.Context()
	expired := l.want(l.Propose("shop.order", ""), core.Expired, "")

	l.SetConfig("policy: [{effect: deny, agent: test-agent}]")
	l.want(l.following(l.Operator.Retry(ctx, expired.ID)), core.Denied, "policy")

	l.SetConfig("policy: [{effect: allow, capability: shop.order}]")
	price.Store("99 EUR")
	again := l.want(l.following(l.Operator.Retry(ctx, expired.ID)), core.Pending, "")
	if again.RetryOf != expired.ID || again.Agent != "test-agent" || again.ProposedBy != "tester" || again.Summary != "Order for 99 EUR" ||
		!slices.Contains(again.Warnings, "When it was first proposed, it read: Order for 12 EUR") {
		t.Errorf("it is proposed again as %+v", again)
	}
	if twice := l.following(l.Operator.Retry(ctx, expired.ID)); twice.ID != again.ID {
		t.Error("asking twice made two requests")
	}
	l.want(l.Approve(again), core.Succeeded, "")
	l.refused(core.Conflict, again.ID)(l.Operator.Retry(ctx, expired.ID))
	l.refused(core.Invalid, "only an expired")(l.Operator.Retry(ctx, again.ID))
	l.refused(core.Forbidden, "operator role")(l.Runtime.Operator(door.Person{Name: "vi", Role: core.Viewer}).Retry(ctx, expired.ID))
	l.wantEffects("paid")
}

func TestARetryWarnsOfWhatItsAgentHasDoneSince(t *testing.T) {
	l := start(t, brief, order(new(atomic.Value)))
	expired := l.want(l.Propose("shop.order", ""), core.Expired, "")
	l.SetConfig("")
	done := l.want(l.Run("shop.order", ""), core.Succeeded, "")
	if again := l.following(l.Operator.Retry(t.Context(), expired.ID)); len(again.Warnings) != 1 || !strings.Contains(again.Warnings[0], done.ID) {
		t.Errorf("its warnings are %q", again.Warnings)
	}
}

func TestARetryAimsAtTheControlThatANumberStoodFor(t *testing.T) {
	l, ctx := start(t, "", dial(new(atomic.Value))), t.Context()
	l.Run("lab.look", "")
	look, err := l.Operator.Look(ctx, door.Looking{})
	l.must(err)
	number := 1 + slices.IndexFunc(look.Tree.Elements(), func(e screen.Element) bool { return e.Label == "Pay" })
	l.SetConfig(brief)
	tap, secret := l.Propose("lab.tap", fmt.Sprintf(`{"element":%d}`, number)), l.Propose("shop.dial", `{"to":"high","code":"s3cret-code"}`)
	l.want(tap, core.Expired, "")
	l.want(secret, core.Expired, "")
	l.SetConfig("")
	l.refused(core.Invalid, "is not kept")(l.Operator.Retry(ctx, secret.ID))

	l.must(l.Phone.Open(settings))
	l.Run("lab.look", "") // the number now stands for something else
	l.want(l.following(l.Operator.Retry(ctx, tap.ID)), core.Stale, "no longer on the screen")
	l.must(l.Phone.Open(shopApp))
	l.want(l.Approve(l.following(l.Operator.Retry(ctx, tap.ID))), core.Succeeded, "")
	l.wantEffects("paid")
}

// dial sets a value, and names the way back.
func dial(value *atomic.Value) core.Capability {
	value.Store("low")
	return core.Capability{
		Name: "dial", RequiresApproval: true, Headless: true, Parameters: core.SchemaOf[payParams](), Secret: []string{"code"},
		Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p payParams) (core.Intent, error) {
			if p.To == "stuck" {
				return core.Intent{}, errors.New("it cannot be set to that")
			}
			return core.Intent{Summary: "Dial to " + p.To, Replaces: value.Load().(string)}, nil
		}),
		Run: core.WithParams(func(_ context.Context, _ *core.Call, p payParams) (core.Result, error) {
			result := core.Result{Undo: core.UndoBy("shop.dial", payParams{To: value.Swap(p.To).(string), Code: p.Code})}
			if p.To == "broken" {
				return result, core.ErrFailed
			}
			return result, nil
		}),
	}
}

func TestAnUndoPassesTheGateOnce(t *testing.T) {
	var value atomic.Value
	l, ctx := start(t, "policy: [{effect: allow, capability: shop.dial}]", dial(&value)), t.Context()
	done := l.Run("shop.dial", `{"to":"high"}`)
	told, err := l.Agent.Wait(ctx, door.Waiting{ID: done.ID}, nil)
	if l.must(err); done.Undo().Summary != "Dial to low" || told.Request.Undo().Summary != "" || string(told.Request.Undo().Params) != `{"to":"low"}` {
		t.Errorf("the operator is told %+v, and the agent %+v", done.Undo(), told.Request.Undo())
	}
	undo := l.want(l.following(l.Operator.Undo(ctx, done.ID)), core.Pending, "")
	if undo.UndoOf != done.ID || undo.Agent != "tester" || value.Load() != "high" {
		t.Errorf("the value is %s, and the undo %+v", value.Load(), undo)
	}
	l.refused(core.Invalid, "cannot be edited")(l.Operator.Edit(ctx, door.Edit{ID: undo.ID, Revision: 1, Params: []byte(`{"to":"max"}`)}))
	if l.want(l.Approve(undo), core.Succeeded, ""); value.Load() != "low" {
		t.Errorf("the value is %s", value.Load())
	}
	value.Store("high")
	l.refused(core.Conflict, "already undone")(l.Operator.Undo(ctx, done.ID))
}

func TestAnUndoLosesNoLaterChange(t *testing.T) {
	var value atomic.Value
	l, ctx := start(t, "", dial(&value)), t.Context()
	done := l.Run("shop.dial", `{"to":"high"}`)
	undo := l.following(l.Operator.Undo(ctx, done.ID))
	l.Restart()
	value.Store("medium")
	l.want(l.Approve(undo), core.Stale, "has changed since")
	if l.want(l.following(l.Operator.Undo(ctx, done.ID)), core.Stale, "has changed since"); value.Load() != "medium" {
		t.Errorf("the value is %s", value.Load())
	}
}

func TestAnUndoThatCouldNotWorkIsNotOffered(t *testing.T) {
	var value atomic.Value
	l := start(t, "", dial(&value))
	for name, tt := range map[string]struct{ was, params string }{
		"nothing changed":   {"low", `{"to":"low"}`},
		"it is refused":     {"stuck", `{"to":"low"}`},
		"it holds a secret": {"low", `{"to":"high","code":"s3cret-code"}`},
		"it failed":         {"low", `{"to":"broken"}`},
	} {
		value.Store(tt.was)
		done := l.Run("shop.dial", tt.params)
		if done.Result.Undo != nil {
			t.Errorf("%s, and yet it keeps %+v", name, done.Result.Undo)
		}
		l.refused(core.Invalid, "cannot be undone")(l.Operator.Undo(t.Context(), done.ID))
	}
}
