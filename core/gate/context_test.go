package gate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestContextIsMaskedAndReachesOnlyOperators(t *testing.T) {
	type params struct {
		Key string `json:"key"`
	}
	l := start(t, "", core.Capability{
		Name: "answer", RequiresApproval: true, NoDevice: true, Secret: []string{"key"}, Parameters: core.SchemaOf[params](),
		Prepare: func(context.Context, *core.Call) (core.Intent, error) {
			return core.Intent{Summary: "Answer", To: "Ana", Context: []core.Fact{
				{Label: "Ana", Text: "dinner at eight? The door takes hunter-22"},
				{Label: "Bank", Text: "Your verification code is"}, {Label: "Bank", Text: "482913"},
				{Label: "Bank", Text: strings.Repeat("x", 478) + " Your code is 771204, and it lasts a minute"},
			}}, nil
		},
		Run: func(context.Context, *core.Call) (core.Result, error) { return core.Result{}, nil },
	})
	proposed := l.Propose("shop.answer", `{"key":"hunter-22"}`)
	shown, err := l.Operator.Request(t.Context(), proposed.ID)
	l.must(err)
	text := fmt.Sprint(shown.Context)
	if shown.To != "Ana" || !strings.Contains(text, "dinner at eight?") || !strings.HasSuffix(shown.Context[3].Text, "…") {
		t.Errorf("the operator is shown %q, %s", shown.To, text)
	}
	for _, secret := range []string{"hunter", "4829", "7712"} {
		if strings.Contains(text, secret) {
			t.Errorf("%s shows in %s", secret, text)
		}
	}
	cancelled, err := l.Agent.Cancel(t.Context(), proposed.ID)
	l.must(err)
	waited, err := l.Agent.Wait(t.Context(), door.Waiting{ID: proposed.ID}, nil)
	l.must(err)
	for _, r := range []core.Request{proposed, cancelled, waited.Request} {
		if r.Context != nil {
			t.Errorf("the agent is given %v", r.Context)
		}
	}
}

func TestARevisionOfAStepReachesTheAgentsOwnRequest(t *testing.T) {
	l := start(t, "", core.Capability{Name: "choose", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		_, err := call.Ask(ctx, core.YesOrNo("Thursday?"))
		return core.Result{}, err
	}})
	parent := l.Propose("shop.choose", "")
	step := l.NextPending()
	for _, bad := range []door.Verdict{{Reason: " "}, {Reason: "Friday", Approve: true}} {
		bad.ID, bad.Revision, bad.Revise = step.ID, step.Revision, true
		if _, err := l.Operator.Decide(t.Context(), bad); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
	l.Decide(door.Verdict{ID: step.ID, Revise: true, Reason: "say Friday"})
	if got := l.want(l.Wait(parent), core.Denied, "tester wants it revised: say Friday"); got.Revise != "say Friday" {
		t.Errorf("revise = %q", got.Revise)
	}
}
