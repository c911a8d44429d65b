package demo

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/plugins"
)

func noPrologue(*Demo, context.Context) error { return nil }

// operate decides every request of a demo, and returns them as they ended, once each phone has had enough.
func operate(t *testing.T, approve bool, enough func(serial string) int) (*Demo, map[string][]core.Request) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	d, err := start(ctx, gate.Options{Plugins: plugins.Builtin()}, noPrologue, 0)
	if err != nil {
		t.Fatal(err)
	}
	ended := map[string][]core.Request{}
	full := func(serial string) bool { return len(ended[serial]) == enough(serial) }
	decide := func(r core.Request) {
		if r.State == core.Pending && !full(r.Device) {
			_, _ = d.Operator.Decide(ctx, door.Verdict{ID: r.ID, Revision: r.Revision, Approve: approve}) // one may be seen twice
		}
	}
	err = d.Operator.Watch(ctx, door.Watching{}, func(e door.Event) {
		for _, r := range e.Open {
			decide(r)
		}
		if r := e.Request; r != nil {
			if decide(*r); e.State.Settled() && !full(r.Device) {
				ended[r.Device] = append(ended[r.Device], *r)
			}
		}
		if full(pixel) && full(galaxy) {
			cancel()
		}
	})
	if closing := d.Close(); err != nil || closing != nil || !full(pixel) || !full(galaxy) {
		t.Fatalf("%v, %v, after %+v", err, closing, ended)
	}
	if _, err := os.Stat(d.Home); !os.IsNotExist(err) {
		t.Errorf("%s is left behind", d.Home)
	}
	return d, ended
}

func TestEveryStepWorksTwice(t *testing.T) {
	steps := map[string][]step{}
	for _, serial := range []string{pixel, galaxy, pixel, galaxy} {
		for _, s := range script(serial) {
			steps[serial] = append(steps[serial], s.steps...)
		}
	}
	d, ended := operate(t, true, func(serial string) int { return len(steps[serial]) })
	for serial, requests := range ended {
		for i, r := range requests {
			worked := r.State == core.Succeeded || strings.Contains(r.Error, "tapgate calibrate lamp") // as that scene intends
			if want := steps[serial][i].reason; !worked || r.Reason != want || r.Agent != agentName {
				t.Fatalf("step %d on %s should %q; got %q by %s, %s %s", i+1, serial, want, r.Reason, r.Agent, r.State, r.Error)
			}
		}
	}
	if effects := d.phones[pixel].Effects(); len(effects) == 0 || effects[0].Fields["text"] != "see you at six" {
		t.Errorf("the effects are %v", effects)
	}
}

func TestTheAgentReactsToADenial(t *testing.T) {
	reasons := map[string][]string{}
	for _, serial := range []string{pixel, galaxy} {
		for _, s := range script(serial) {
			for steps := s.steps; len(steps) > 0; steps = steps[0].ifDenied {
				reasons[serial] = append(reasons[serial], steps[0].reason)
			}
		}
	}
	d, ended := operate(t, false, func(serial string) int { return len(reasons[serial]) })
	for serial, requests := range ended {
		for i, r := range requests {
			if r.Reason != reasons[serial][i] || i == 1 && !strings.HasPrefix(r.Reason, "you said no") {
				t.Errorf("request %d on %s says %q", i+1, serial, r.Reason)
			}
		}
		if effects := d.phones[serial].Effects(); len(effects) > 0 {
			t.Errorf("on %s there was %v", serial, effects)
		}
	}
}
