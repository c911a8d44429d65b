package holds_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestHowLongAnotherAgentWaits(t *testing.T) {
	limits := config.Default().Turns
	for _, tt := range []struct {
		name        string
		alone, busy time.Duration // how long ann works before bob comes, and in all
		least, most time.Duration
	}{
		{"until the first rests", 0, 10 * time.Second, 8*time.Second + limits.Rest, 12*time.Second + limits.Rest},
		{"within the bound", 0, time.Hour, limits.Longest - time.Second, limits.Longest + time.Second},
		{"a turn that nobody waited for has been renewed", 2*limits.Longest - 5*time.Second, time.Hour, limits.Longest / 2, limits.Longest + time.Second},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, ctx, began := storetest.Open(t), t.Context(), time.Now()
				turns := holds.NewTurns(holds.New(t.TempDir(), s, s, func() {}), config.Default)
				ann, bob := core.Request{Agent: "ann", Channel: core.Stdio, Device: "phone"}, core.Request{Agent: "bob", Channel: core.Stdio, Device: "phone"}
				for ; time.Since(began) < tt.alone+2*limits.Longest; time.Sleep(time.Second) {
					if time.Since(began) < tt.busy && turns.Await(ctx, ann) == nil { // ann always asks first
						turns.Busy(ann)
					}
					if time.Since(began) >= tt.alone && turns.Await(ctx, bob) == nil {
						break
					}
					turns.Sweep(ctx, func(string) []core.Request { return nil })
				}
				if waited := time.Since(began) - tt.alone; waited < tt.least || waited > tt.most {
					t.Errorf("bob waited %s, want %s to %s", waited, tt.least, tt.most)
				}
				if turns.Await(ctx, ann) == nil {
					t.Error("ann may go on during bob's turn")
				}
			})
		})
	}
}
