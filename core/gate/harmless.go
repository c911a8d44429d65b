package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/store"
)

// harmless holds the operators' word under pointsKey. It is read anew for each
// verdict that needs it, so that every runtime of a team goes by the same.
func (r *Runtime) harmless() store.Shelf[calibrate.Harmless] {
	return store.Shelf[calibrate.Harmless]{Records: r.store, Kind: "harmless"}
}

// operatorsWord answers for the judge of a shot. If the store cannot be read, the control asks.
func (r *Runtime) operatorsWord(ctx context.Context, s *shot) func(core.ControlKey) bool {
	s.calledHarmless = false
	return func(control core.ControlKey) bool {
		controls, _, err := r.harmless().Get(ctx, pointsKey)
		s.calledHarmless = err == nil && controls.Has(control)
		return s.calledHarmless
	}
}

// knownCommit reports whether there is evidence that a shot commits, and not just none that it is harmless.
func (s *shot) knownCommit() bool {
	return s.verdict.Level == adb.Commit && !s.verdict.Unrecognised
}

// unrecognised returns a job's control if nothing else makes the job a commit,
// and if remembering it would keep nothing that must stay hidden.
func unrecognised(j *job) *core.ControlKey {
	if j.shot == nil || j.appUnknown || !j.inline && declaredDeed(j).risk == core.Commit {
		return nil
	}
	control := j.shot.verdict.Teachable
	if calibrate.CheckControl(control) != nil || j.hidden.Scrub(control.Label) != control.Label {
		return nil
	}
	return &control
}

// callHarmless remembers the control of a request that has just been approved.
func (o operatorDoor) callHarmless(ctx context.Context, req core.Request) error {
	if _, err := o.changeHarmless(ctx, calibrate.Change{Harmless: calibrate.Harmless{*req.Unrecognised}}); err != nil {
		return fmt.Errorf("request %s was approved, but its control will ask again: %w", req.ID, err)
	}
	return nil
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
