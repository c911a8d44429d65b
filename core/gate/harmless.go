package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/store"
)

// harmless holds the operators' word under pointsKey. It is read anew for each
// verdict that needs it, so that every runtime of a team goes by the same.
func (r *Runtime) harmless() store.Shelf[calibrate.Harmless] {
	return store.Shelf[calibrate.Harmless]{Records: r.store, Kind: "harmless"}
}

// calledHarmless answers for the judge. If the store cannot be read, the control asks.
func (r *Runtime) calledHarmless(ctx context.Context, control core.ControlKey) bool {
	controls, _, err := r.harmless().Get(ctx, pointsKey)
	return err == nil && slices.Contains(controls, control)
}

func (o operatorDoor) Harmless(ctx context.Context) (calibrate.Harmless, error) {
	return as(o, core.Viewer, func() (calibrate.Harmless, error) {
		controls, _, err := o.r.harmless().Get(ctx, pointsKey)
		return append(calibrate.Harmless{}, controls...), err
	})
}

// changeHarmless makes the part of a change that concerns controls. No control
// stays harmless unless the journal says who called it so.
func (o operatorDoor) changeHarmless(ctx context.Context, c calibrate.Change) (undo calibrate.Change, err error) {
	if len(c.Harmless)+len(c.Revoke) == 0 {
		return undo, nil
	}
	apply := func(ctx context.Context, c calibrate.Change) (undo calibrate.Change, err error) {
		err = o.r.harmless().Update(ctx, pointsKey, time.Time{}, func(controls *calibrate.Harmless) (err error) {
			if *controls, undo, err = controls.Apply(c); err != nil {
				return core.Errorf(core.Invalid, "%v; nothing was changed", err)
			}
			return nil
		})
		return undo, err
	}
	if undo, err = apply(ctx, c); err != nil {
		return calibrate.Change{}, err
	}
	var entry []string
	for _, control := range undo.Revoke {
		entry = append(entry, "called harmless: "+calibrate.Describe(control))
	}
	for _, control := range undo.Harmless {
		entry = append(entry, "no longer harmless: "+calibrate.Describe(control))
	}
	if entry == nil {
		return undo, nil
	}
	if err := o.r.note(ctx, o.person.Name, strings.Join(entry, "; ")); err != nil {
		_, failed := apply(context.WithoutCancel(ctx), calibrate.Change{Revoke: undo.Revoke})
		return calibrate.Change{}, errors.Join(err, failed)
	}
	return undo, nil
}
