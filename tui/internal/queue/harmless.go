package queue

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func cannotCallHarmless(r *core.Request) string {
	return page.When(r.Unrecognised == nil, "that is only for a request that asks because its control is not recognised")
}

func (v *review) callHarmless(r *core.Request) {
	verdict := request.Approval(r)
	verdict.Harmless = true
	v.approve(r, verdict)
}

// listHarmless shows the controls that were called harmless. Picking one revokes it.
func listHarmless(env *page.Env) {
	page.Try(env, env.Operator.Harmless, func(controls calibrate.Harmless) {
		if len(controls) == 0 {
			env.Toast("No control has been called harmless. " + env.Keys.Key(keys.Harmless) + " does that for one that is not recognised.")
			return
		}
		picker := &widget.Picker{Title: "Harmless controls: pick one to make it ask again"}
		for _, control := range controls {
			picker.Add(calibrate.Describe(control), "", func() {
				env.Tell("Asks again: "+calibrate.Describe(control), func(ctx context.Context) error {
					_, err := env.Operator.ChangePoints(ctx, calibrate.Change{Revoke: calibrate.Harmless{control}})
					return err
				})
			})
		}
		env.Open(picker)
	})
}
