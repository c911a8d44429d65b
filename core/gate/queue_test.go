package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestOnlyApprovalReachesThePhone(t *testing.T) {
	l := start(t, "")
	denied := l.Propose("lab.tap", pay)
	if denied.Risk != core.Commit || denied.Summary != `Tap "Pay" in Shop` || denied.Why == "" || denied.Target == nil {
		t.Errorf("the request reads %+v", denied)
	}
	if snapshot, err := l.Operator.Snapshot(t.Context(), denied.ID); err != nil || snapshot.Tree == nil || len(snapshot.JPEG) == 0 {
		t.Errorf("its saved screen lacks a tree or a picture: %v", err)
	}
	l.want(l.Deny(denied, "wrong card"), core.Denied, "wrong card")
	cancelled, err := l.Agent.Cancel(t.Context(), l.Propose("lab.tap", pay).ID)
	l.must(err)
	l.want(cancelled, core.Cancelled, "")
	l.wantNoInput()

	if done := l.want(l.Approve(l.Propose("lab.tap", pay)), core.Succeeded, ""); !done.Ran || done.Decision.By != "tester" {
		t.Errorf("the outcome is %+v", done)
	}
	l.wantEffects("paid")
}

func TestExpiry(t *testing.T) {
	l := start(t, "approval: {timeout: 1s}")
	req := l.want(l.Propose("lab.tap", details), core.Expired, "nobody decided")
	if _, err := l.Operator.Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true}); !errors.Is(err, core.Conflict) {
		t.Errorf("approving it afterwards: %v", err)
	}
	l.SetConfig("approval: {timeout: 1s}\n" + allowAct)
	l.must(l.Operator.Pause(t.Context(), true))
	l.want(l.Propose("lab.tap", details), core.Expired, "was approved")
	l.wantNoInput()
}

func TestFirstDecisionWins(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", details)
	var wins atomic.Int32
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() {
			operator := l.Runtime.Operator(door.Person{Name: fmt.Sprint("op", i), Role: core.Operator})
			_, err := operator.Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true})
			if err == nil {
				wins.Add(1)
			} else if !strings.Contains(err.Error(), "already approved by op") {
				t.Errorf("the loser is told %q", err)
			}
		})
	}
	racers.Wait()
	l.want(req, core.Succeeded, "")
	if l.wantEffects("details"); wins.Load() != 1 {
		t.Errorf("%d decisions won", wins.Load())
	}
}

func TestEditIsJudgedAnew(t *testing.T) {
	l := start(t, "")
	req := l.Propose("lab.tap", details)
	edited, err := l.Operator.Edit(t.Context(), door.Edit{ID: req.ID, Revision: 1, Params: json.RawMessage(pay)})
	l.must(err)
	if edited.Revision != 2 || edited.Risk != core.Commit || edited.EditedBy != "tester" {
		t.Errorf("the edited request is %+v", edited)
	}
	if _, err := l.Operator.Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true}); !errors.Is(err, core.Conflict) {
		t.Errorf("approving the old revision: %v", err)
	}
	l.want(l.Approve(edited), core.Succeeded, "")
	l.wantEffects("paid")
}

func TestBadInputIsRefusedBeforeTheQueue(t *testing.T) {
	l := start(t, "")
	for _, tt := range [][3]string{
		{"lab.tpa", details, "lab.tap"},
		{"lab.tap", `{"x":"left"}`, "x"},
		{"lab.tap", `{"x":540,"y":3}`, "off the screen"},
		{"lab.tap", `{"element":1}`, "look first"},
		{"lab.tap", `{"text":"Checkin"}`, "not on the screen"},
		{"lab.tap", `{"x":1,"y":1,"scaled":true}`, "no picture"},
		{"lab.key", `{"text":"hyperspace"}`, "hyperspace"},
		{"lab.type", `{"text":"` + strings.Repeat("a", 1<<20) + `"}`, "1 MB"},
	} {
		if err := l.Refusal(tt[0], tt[1]); !strings.Contains(err.Error(), tt[2]) {
			t.Errorf("%s %.40s: %q does not mention %q", tt[0], tt[1], err, tt[2])
		}
	}
	if all, err := l.Operator.Requests(t.Context(), core.Query{}); err != nil || len(all) > 0 {
		t.Errorf("the journal holds %v, %v", all, err)
	}
}

func TestRetriesJoin(t *testing.T) {
	l := start(t, "")
	keyed := door.Proposal{Capability: "lab.tap", Params: json.RawMessage(pay), IdempotencyKey: "order-1"}
	first := l.Propose("lab.tap", pay)
	retry := func() {
		t.Helper()
		if again, err := l.Agent.Propose(t.Context(), keyed); err != nil || again.ID != first.ID {
			t.Fatalf("the retry is %s, %v; want %s", again.ID, err, first.ID)
		}
	}
	retry()
	if other := l.proposeAs(l.agent("test-agent", "another"), "lab.tap", pay); other.ID == first.ID {
		t.Error("another connection joined the request")
	}
	l.want(l.Approve(first), core.Succeeded, "")
	l.Restart()
	retry()
	l.wantEffects("paid")

	keyed.Params = json.RawMessage(details)
	if _, err := l.Agent.Propose(t.Context(), keyed); !errors.Is(err, core.Conflict) {
		t.Errorf("the key with other parameters: %v", err)
	}
}

func TestLeavingWithdrawsAllButDetachedRequests(t *testing.T) {
	l := start(t, "")
	ctx, leave := context.WithCancel(t.Context())
	ready := make(chan struct{})
	go func() { _ = l.Agent.Attend(ctx, func() { close(ready) }) }()
	<-ready
	stays, err := l.Agent.Propose(ctx, door.Proposal{Capability: "lab.tap", Params: json.RawMessage(details), Detached: true})
	l.must(err)
	goes := l.Propose("lab.tap", pay)
	leave()
	l.want(goes, core.Cancelled, "left")
	l.want(l.Approve(stays), core.Succeeded, "")
}

func TestAnAgentSeesOnlyItsOwnRequests(t *testing.T) {
	l := start(t, "")
	req, other := l.Propose("lab.tap", pay), l.agent("other", "test")
	_, waitErr := other.Wait(t.Context(), door.Waiting{ID: req.ID, Hold: -1}, nil)
	_, cancelErr := other.Cancel(t.Context(), req.ID)
	if !errors.Is(waitErr, core.NotFound) || !errors.Is(cancelErr, core.NotFound) {
		t.Errorf("another agent reads it: %v, cancels it: %v", waitErr, cancelErr)
	}
	posing := l.Runtime.Agent(door.Peer{Name: "tester", Channel: core.Console})
	l.want(l.proposeAs(posing, "lab.tap", details), core.Pending, "")
}

func TestWaitingRequestsSurviveARestart(t *testing.T) {
	l := start(t, "")
	l.Run("lab.look", "")
	pending, approved := l.Propose("lab.tap", `{"element":2}`), l.Propose("lab.tap", details)
	l.must(l.Operator.Pause(t.Context(), true))
	l.held(l.Approve(approved), "paused")
	l.Restart()

	if status, err := l.Operator.Status(t.Context()); err != nil || !status.Paused || status.Pending != 1 {
		t.Errorf("status is %+v, %v", status, err)
	}
	l.wantNoInput()
	l.must(l.Operator.Pause(t.Context(), false))
	l.want(approved, core.Succeeded, "")
	l.want(l.Approve(pending), core.Succeeded, "")
	l.want(l.Run("lab.tap", `{"element":1}`), core.Succeeded, "") // element numbers survive too
	l.wantEffects("details", "paid", "details")
}

// counter is a committing capability that needs no phone.
func counter(runs *sync.Map) core.Capability {
	return core.Capability{
		Name: "count", RequiresApproval: true, NoDevice: true, Parameters: core.SchemaOf[aimParams](),
		Run: func(_ context.Context, call *core.Call) (core.Result, error) {
			n, _ := runs.LoadOrStore(call.Request.ID, new(atomic.Int32))
			n.(*atomic.Int32).Add(1)
			return core.Result{}, nil
		},
	}
}

func TestAnAgentMayNotFloodTheQueue(t *testing.T) {
	l := start(t, "", counter(new(sync.Map)))
	for i := range 1000 {
		l.Propose("shop.count", fmt.Sprintf(`{"x":%d}`, i))
	}
	if err := l.Refusal("shop.count", `{"x":1000}`); !errors.Is(err, core.Limited) {
		t.Errorf("request 1,001: %v", err)
	}
	l.proposeAs(l.agent("other", "1"), "shop.count", "")
}

// Whatever races for a request, it runs once if it succeeded and otherwise never, and only if approved.
func TestRequestStates(t *testing.T) {
	var runs sync.Map
	l := start(t, "", counter(&runs))
	rapid.Check(t, func(rt *rapid.T) {
		req := l.Propose("shop.count", "")
		var approvals atomic.Int32
		var racers sync.WaitGroup
		for _, move := range rapid.SliceOfN(rapid.SampledFrom([]string{"approve", "deny", "cancel", "edit"}), 1, 5).Draw(rt, "moves") {
			racers.Go(func() {
				switch ctx := t.Context(); move {
				case "cancel":
					_, _ = l.Agent.Cancel(ctx, req.ID)
				case "edit":
					_, _ = l.Operator.Edit(ctx, door.Edit{ID: req.ID, Revision: 1, Params: json.RawMessage(`{"x":1}`)})
				default:
					if _, err := l.Operator.Decide(ctx, door.Verdict{ID: req.ID, Revision: 1, Approve: move == "approve"}); err == nil && move == "approve" {
						approvals.Add(1)
					}
				}
			})
		}
		racers.Wait()
		_, _ = l.Agent.Cancel(t.Context(), req.ID)
		final, ran := l.Wait(req), int32(0)
		if n, ok := runs.Load(req.ID); ok {
			ran = n.(*atomic.Int32).Load()
		}
		if ran > approvals.Load() || approvals.Load() > 1 || (ran == 1) != (final.State == core.Succeeded) || ran == 1 && final.Revision != 1 {
			rt.Fatalf("%d approvals, %d runs, ending %s at revision %d", approvals.Load(), ran, final.State, final.Revision)
		}
	})
	if v, err := l.Operator.Verify(t.Context()); err != nil || len(v.Problems) > 0 {
		t.Errorf("the journal: %+v, %v", v, err)
	}
}
