package registry

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/pilot"
)

// Pursue runs the built-in agent for a person. It does not check their role.
func (r *Registry) Pursue(ctx context.Context, person door.Person, goal door.Goal, f func(door.Step)) error {
	goal, err := pilot.Check(goal)
	if err != nil {
		return err
	}
	// With no model, nothing is recorded and no phone is read.
	models := models{r.catalog}
	if _, _, err := models.choose(goal.Model); err != nil {
		return err
	}
	if err := r.opts.Store.Note(ctx, person.Name, "gave "+pilot.Name+" the goal: "+goal.Text); err != nil {
		return err
	}
	r.publish(core.Event{Kind: core.MessageReceived, Text: goal.Text})
	peer := door.Peer{Name: pilot.Name, Channel: core.Task, Connection: rand.Text(), Serial: cmp.Or(goal.Device, person.Serial)}
	run := pilot.Run{Agent: r.opts.Host.Agent(peer), Models: models, Report: func(step door.Step) {
		if step.Kind == door.Said || step.Kind == door.Answered {
			r.publish(core.Event{Kind: core.MessageSent, Text: step.Text})
			r.endTurn(core.Turn{Agent: pilot.Name, Reply: step.Text})
		}
		f(step)
	}}
	return run.Pursue(ctx, goal)
}
