package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/door"
)

const (
	// pointsKey holds all points in one record, so that a change is atomic.
	pointsKey = "all"
	// sceneLife is how long the screen behind a point is kept, to find its control on other phones.
	sceneLife = 180 * 24 * time.Hour
)

func (r *Runtime) points(ctx context.Context) (calibrate.Points, error) {
	points, _, err := r.shelves.points.Get(ctx, pointsKey)
	return append(calibrate.Points{}, points...), err
}

func sceneKey(p calibrate.Point) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ToLower(p.Name)+" "+p.Profile.String())))
}

func (o operatorDoor) Points(ctx context.Context) (calibrate.Points, error) {
	return as(o, core.Viewer, func() (calibrate.Points, error) { return o.r.points(ctx) })
}

func (o operatorDoor) CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error) {
	ph, err := o.phoneFor(ctx, core.Operator, device)
	if err != nil {
		return nil, err
	}
	display, err := ph.Rig().Device.Display(ctx)
	if err != nil {
		return nil, core.Errorf(core.Unavailable, "%v", err)
	}
	look, s, err := o.r.observe(ctx, ph, adb.ObserveOptions{Tree: true, Picture: true})
	if err != nil {
		return nil, core.Errorf(core.Unavailable, "%v", err)
	}
	if err := o.r.refuseDenied(&job{caller: o.own.caller, entry: consoleLook, device: ph.ID()}, s.deed(core.Read)); err != nil {
		return nil, coded(err)
	}
	return calibrate.Geometry(display, look, ph.Rig().Device.ProbeInput(ctx)), nil
}

func (o operatorDoor) Mark(ctx context.Context, m door.Marking) (undo calibrate.Change, err error) {
	ph, err := o.phoneFor(ctx, core.Operator, m.Device)
	if err != nil {
		return undo, err
	}
	tree, app := m.Screen.Tree, appShown(m.Screen.Tree, m.Screen.State)
	if app == "" || m.Screen.State.Locked {
		return undo, core.Errorf(core.Invalid, "that screen shows no app; unlock the phone and open one")
	}
	taken, err := profile(ctx, ph, m.Screen.State, app)
	if err != nil {
		return undo, err
	}
	var marked calibrate.Points
	for _, place := range m.Places {
		target, known := o.r.target(nil, core.Info{}, place.Name)
		p := target.Mark(taken, tree, place.At, place.Exact)
		switch {
		case !known && !p.Own():
			return undo, core.Errorf(core.NotFound, "no running plugin has a locator %q; a name of your own has no dot", p.Name)
		case len(target.Apps) > 0 && !slices.Contains(target.Apps, app):
			return undo, core.Errorf(core.Invalid, "%s belongs in %s, and the screen shows %s; open that app first", p.Name, strings.Join(target.Apps, " or "), app)
		}
		marked = append(marked, p)
	}
	if undo, err = o.ChangePoints(ctx, calibrate.Change{Put: marked}); err != nil {
		return undo, err
	}
	for _, p := range marked {
		scene := calibrate.Scene{At: p.At, Tree: tree.Redacted()}
		if err := o.r.shelves.scenes.Set(ctx, sceneKey(p), scene, now().Add(sceneLife)); err != nil {
			o.r.log.Warn("keep the screen of a point", "point", p.Name, "error", err) // it only serves suggestions
		}
	}
	return undo, nil
}

func (o operatorDoor) ChangePoints(ctx context.Context, c calibrate.Change) (calibrate.Change, error) {
	if err := o.may(core.Operator); err != nil {
		return calibrate.Change{}, err
	}
	undo, err := o.changePoints(ctx, c)
	if err != nil {
		return undo, err
	}
	controls, err := o.changeHarmless(ctx, c)
	if err != nil {
		_, failed := o.changePoints(context.WithoutCancel(ctx), undo)
		return calibrate.Change{}, errors.Join(err, failed)
	}
	undo.Harmless, undo.Revoke = controls.Harmless, controls.Revoke
	return undo, nil
}

func (o operatorDoor) changePoints(ctx context.Context, c calibrate.Change) (undo calibrate.Change, err error) {
	err = o.r.shelves.points.Update(ctx, pointsKey, time.Time{}, func(points *calibrate.Points) (err error) {
		if *points, undo, err = points.Apply(c); err != nil {
			return core.Errorf(core.Invalid, "%v; nothing was changed", err)
		}
		return nil
	})
	if err != nil {
		return calibrate.Change{}, err
	}
	kept := map[string]bool{}
	for _, p := range c.Put {
		kept[sceneKey(p)] = true
	}
	removed := slices.DeleteFunc(slices.Clone(undo.Put), func(p calibrate.Point) bool { return kept[sceneKey(p)] })
	for _, p := range removed {
		_ = o.r.shelves.scenes.Delete(ctx, sceneKey(p)) // at worst, it lapses
	}
	o.r.watchers.touch(pluginNews)
	if entry := strings.Join(append(inWords("calibrated", c.Put), inWords("forgot", removed)...), "; "); entry != "" {
		return undo, o.r.note(ctx, o.person.Name, entry)
	}
	return undo, nil
}

// inWords spells out enough points for any change made by hand, and counts the rest.
func inWords(verb string, points calibrate.Points) (phrases []string) {
	const maxListed = 50
	for i, p := range points {
		if i == maxListed {
			return append(phrases, fmt.Sprintf("%s %d more", verb, len(points)-i))
		}
		phrase := fmt.Sprintf("%s %s at %s", verb, p.Name, p.At)
		if !p.Selector.IsZero() {
			phrase += " as " + p.Selector.String()
		}
		phrases = append(phrases, phrase+" for "+p.Profile.String())
	}
	return phrases
}
