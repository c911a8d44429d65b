package queue

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func cannotCallHarmless(r *core.Request) string {
	if r.Unrecognised == nil {
		return "that is only for a request that asks because its control is not recognised"
	}
	return ""
}

func (s *Screen) callHarmless(r *core.Request) {
	verdict := approval(r)
	verdict.Harmless = true
	s.approve(r, verdict)
}

// listHarmless shows the controls that were called harmless. Picking one revokes it.
func (s *Screen) listHarmless() {
	page.Do(s.env, s.env.Operator.Harmless, func(controls calibrate.Harmless, err error) {
		switch {
		case err != nil:
			s.env.Fail(err)
		case len(controls) == 0:
			s.env.Toast("No control has been called harmless. " + s.env.Keys.Key(keys.Harmless) + " does that for one that is not recognised.")
		default:
			picker := &widget.Picker{Title: "Harmless controls: pick one to make it ask again"}
			for _, control := range controls {
				picker.Choices = append(picker.Choices, widget.Choice{Label: calibrate.Describe(control), Pick: func() { s.revokeHarmless(control) }})
			}
			s.env.Open(picker)
		}
	})
}

func (s *Screen) revokeHarmless(control core.ControlKey) {
	s.env.Tell("Asks again: "+calibrate.Describe(control), func(ctx context.Context) error {
		_, err := s.env.Operator.ChangePoints(ctx, calibrate.Change{Revoke: calibrate.Harmless{control}})
		return err
	})
}
