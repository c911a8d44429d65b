package demo

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/plugins"
)

func TestAReturnAfterAbsenceAndARuleBeingMade(t *testing.T) {
	d, err := start(t.Context(), gate.Options{Plugins: plugins.Builtin()}, (*Demo).beAway, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	}()
	night, err := d.Operator.Recap(t.Context(), core.Query{Agent: nightAgent})
	total := recap.Total(night.Agents...)
	var counts []string
	for _, group := range total.Groups {
		counts = append(counts, recap.Count(group))
	}
	if got := strings.Join(counts, ", "); err != nil || !night.LastLook || total.Reads != 3 || got != "1 pending, 1 failed, 1 expired, 1 sent or changed" {
		t.Fatalf("the night was %s, with %d reads (%v)", got, total.Reads, err)
	}

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var asked []string
	err = d.Operator.Watch(ctx, door.Watching{}, func(e door.Event) {
		if e.Request != nil {
			e.Open = []core.Request{*e.Request}
		}
		for _, r := range e.Open {
			if r.Device != galaxy || r.State != core.Pending || slices.Contains(asked, r.Reason) {
				continue
			}
			if asked = append(asked, r.Reason); len(asked) > 1 {
				stop()
			} else if _, err := d.Operator.AllowAlways(ctx, door.Allowing{ID: r.ID, Revision: r.Revision}); err != nil {
				t.Error(err)
				stop()
			}
		}
	})
	if steps := textSam().steps; err != nil || !slices.Equal(asked, []string{steps[0].reason, steps[2].reason}) || len(d.phones[galaxy].Effects()) != 2 {
		t.Errorf("the person was asked %q (%v), and the phone did %v", asked, err, d.phones[galaxy].Effects())
	}
}
