package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestWatchMissesNoChange(t *testing.T) {
	s := newSite(t, Remote{})
	events, _ := s.watch(s.as(core.Viewer))
	var want, got []string
	churn := func() {
		for range 5 {
			r := s.Deny(s.Propose("android.key", `{"key":"back"}`), "")
			want = append(want, r.ID+" pending", r.ID+" denied")
		}
	}
	churn()
	s.wire.cut()
	churn()
	s.restart(churn)
	churn()
	outages := 0
	for len(got) < len(want) {
		switch e := receive(t, events); e.Kind {
		case door.RequestChanged:
			got = append(got, e.Request.ID+" "+string(e.State))
		case door.Disconnected:
			outages++
		}
	}
	if !slices.Equal(got, want) || outages == 0 {
		t.Errorf("over %d outages, got\n%v\nwant\n%v", outages, got, want)
	}
}

func TestASilentStreamIsTakenForBroken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, server := io.Pipe()
		go func() {
			for range 10 {
				time.Sleep(pingEvery)
				_, _ = io.WriteString(server, ": ping\n\n")
			}
		}()
		began := time.Now()
		err := readEvents(idleLimited{body}, func(json.RawMessage) error { return nil })
		if took := time.Since(began); !Unreached(err) || !errors.Is(err, errSilent) || took != 10*pingEvery+silenceLimit {
			t.Errorf("after %v: %v", took, err)
		}
	})
}

// After a backup is restored, the console must hear of the end to start again without a cursor.
func TestWatchEndsOnACursorBeyondTheJournal(t *testing.T) {
	s := newSite(t, Remote{})
	err := s.as(core.Viewer).Watch(t.Context(), door.Watching{After: "999"}, func(door.Event) {})
	if !errors.Is(err, core.Invalid) {
		t.Errorf("got %v, want the cursor refused", err)
	}
}

func TestAConnectionSurvivesARestart(t *testing.T) {
	s := newSite(t, Remote{})
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	agent, _ := s.attend(ctx, s.tokens[core.Agent])
	s.Wait(must(agent.Propose(ctx, door.Proposal{Capability: "android.look"}))(t))
	first := must(agent.Propose(ctx, press("back")))(t)
	outcome := make(chan door.Outcome, 1)
	events, _ := s.watch(s.as(core.Viewer))
	go func() {
		o, err := agent.Wait(ctx, door.Waiting{ID: first.ID, Hold: testPatience}, nil)
		if err != nil {
			t.Error(err)
		}
		outcome <- o
	}()

	s.restart(func() {})
	s.Approve(first)
	if got := receive(t, outcome).Request; got.State != core.Succeeded {
		t.Fatalf("after the restart it is %s: %s", got.State, got.Error)
	}
	byNumber := must(agent.Propose(ctx, door.Proposal{Capability: "android.tap", Params: []byte(`{"element":1}`)}))(t)
	for restarted := false; ; { // until it has reconnected
		e := receive(t, events)
		restarted = restarted || e.Kind == door.Sync
		if restarted && e.Status != nil && len(e.Status.Agents) == 1 {
			break
		}
	}
	leave()
	if got := s.Wait(byNumber); got.State != core.Cancelled {
		t.Errorf("once its agent has left it is %s", got.State)
	}
}

func TestALostAnswer(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	s.SetConfig("policy: [{effect: allow, capability: android.key}]")
	agent := NewAgent(s.link(s.tokens[core.Agent]), Identity{Connection: "c1"})
	s.wire.setMute(true)
	s.Wait(must(agent.Propose(ctx, press("back")))(t))
	if all := must(s.Operator.Requests(ctx, core.Query{}))(t); len(all) != 1 || len(s.Phone.Inputs()) != 1 {
		t.Errorf("a proposal that was sent again made %d requests and the inputs %v", len(all), s.Phone.Inputs())
	}

	r := s.Propose("android.tap", `{"text":"Settings"}`)
	s.wire.setMute(true)
	if _, err := s.as(core.Operator).Decide(ctx, door.Verdict{ID: r.ID}); !errors.Is(err, core.ErrUnknown) {
		t.Errorf("a decision whose answer was lost: %v", err)
	}
}

func TestTheOperatorsDoorOverHTTP(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	o := s.as(core.Operator)
	shot := must(o.Look(ctx, door.Looking{Picture: true}))(t)
	elements := must(o.Judge(ctx, door.Judging{Screen: shot}))(t)
	if len(shot.JPEG) == 0 || !slices.ContainsFunc(elements, func(e door.Element) bool { return e.Text == "Settings" }) {
		t.Errorf("a picture of %d bytes with %+v", len(shot.JPEG), elements)
	}

	r := s.Propose("android.tap", `{"text":"Settings"}`)
	r = must(o.Edit(ctx, door.Edit{ID: r.ID, Revision: 1, Params: []byte(`{"text":"Messages"}`)}))(t)
	if _, err := o.Decide(ctx, door.Verdict{ID: r.ID, Revision: 1, Approve: true}); !errors.Is(err, core.Conflict) {
		t.Errorf("approving the old revision: %v", err)
	}
	s.Wait(must(o.Decide(ctx, door.Verdict{ID: r.ID, Revision: 2, Approve: true, Grant: time.Minute}))(t))
	check(t, o.Revoke(ctx, must(o.Grants(ctx))(t)[0].ID))
	found := must(o.Requests(ctx, core.Query{States: []core.State{core.Denied, core.Succeeded}, Search: "messages", Limit: 5}))(t)
	if len(found) != 1 || must(o.Snapshot(ctx, r.ID))(t).Tree == nil || len(must(o.Grants(ctx))(t)) != 0 {
		t.Errorf("found %+v, or it has no screen, or the grant stands", found)
	}
	for _, id := range []string{"..", "a/b", "", "x?y#z"} {
		if _, err := o.Request(ctx, id); !errors.Is(err, core.NotFound) || strings.Contains(err.Error(), "route") {
			t.Errorf("the request %q: %v", id, err)
		}
	}
}

func TestMetrics(t *testing.T) {
	s := newSite(t, Remote{Rate: 10_000})
	s.Deny(s.Propose("android.key", `{"key":"back"}`), "")
	s.Propose("android.key", `{"key":"home"}`)
	want := []string{
		"tapgate_requests_pending 1\n", `tapgate_devices{ready="true"} 1`, `tapgate_requests_total{state="denied",risk="act"} 1`,
		`tapgate_http_requests_total{route="GET /metrics",status="200"}`, "# TYPE tapgate_requests_total counter\n",
	}
	testenv.Eventually(t, func() string {
		_, text := s.ask(s.tokens[core.Viewer], "GET /metrics", "")
		lacks := slices.ContainsFunc(want, func(line string) bool { return !strings.Contains(text, line) })
		return testenv.Unless(!lacks, "want %q in\n%s", want, text)
	})
}
