// Package calibration keeps what operators have taught the gate: where controls
// are on each phone, and which of them only navigate. Every change is journalled.
// It also walks a plugin's screens, and keeps which of its locators were found.
package calibration

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// pointsKey holds all points in one record, so that a change is atomic.
const pointsKey = "all"

// Options configure a [Book]. All are required.
type Options struct {
	Records store.Records
	Journal store.Journal
	Log     *slog.Logger
	Vault   *secrets.Vault
	// Plugins describes those that are running.
	Plugins func() []core.Info
	// Changed hears that the points have changed, and must not block.
	Changed func()
}

// Book is safe for concurrent use. It reads the store each time, so that every runtime of a team goes by the same.
type Book struct {
	opts     Options
	points   kv.Bucket[calibrate.Points]   // under pointsKey
	harmless kv.Bucket[calibrate.Harmless] // under pointsKey
	scenes   kv.Bucket[calibrate.Scene]
	findings kv.Bucket[findings] // by phone
}

// New returns the book that a store holds.
func New(opts Options) *Book {
	return &Book{
		opts:     opts,
		points:   kv.Bucket[calibrate.Points]{Records: opts.Records, Kind: "calibration"},
		harmless: kv.Bucket[calibrate.Harmless]{Records: opts.Records, Kind: "harmless"},
		scenes:   kv.Bucket[calibrate.Scene]{Records: opts.Records, Kind: "calibration_scene"},
		findings: kv.Bucket[findings]{Records: opts.Records, Kind: "calibration_findings"},
	}
}

// Points lists the points of every profile, newest first.
func (b *Book) Points(ctx context.Context) (calibrate.Points, error) {
	points, _, err := b.points.Get(ctx, pointsKey)
	return append(calibrate.Points{}, points...), err
}

// Mark saves places on a screen as points of the phone's present profile.
func (b *Book) Mark(ctx context.Context, by string, ph *observe.Phone, m door.Marking) (undo calibrate.Change, err error) {
	tree, app := m.Screen.Tree, observe.ScreenOf(m.Screen).App()
	if app == "" || m.Screen.State.Locked {
		return undo, core.Errorf(core.Invalid, "that screen shows no app; unlock the phone and open one")
	}
	taken, err := ph.Profile(ctx, m.Screen.State, app)
	if err != nil {
		return undo, err
	}
	var marked calibrate.Points
	for _, place := range m.Places {
		target, known := evidence.Target(nil, core.Info{}, b.opts.Plugins(), place.Name)
		p := target.Mark(taken, tree, place.At, place.Exact)
		switch {
		case !known && !p.Own():
			return undo, core.Errorf(core.NotFound, "no running plugin has a locator %q; a name of your own has no dot", p.Name)
		case len(target.Apps) > 0 && !slices.Contains(target.Apps, app):
			return undo, core.Errorf(core.Invalid, "%s belongs in %s, and the screen shows %s; open that app first", p.Name, strings.Join(target.Apps, " or "), app)
		}
		marked = append(marked, p)
	}
	if undo, err = b.Change(ctx, by, calibrate.Change{Put: marked}); err != nil {
		return undo, err
	}
	for _, p := range marked {
		scene := calibrate.Scene{At: p.At, Tree: b.concealed(ctx, tree)}
		if err := b.scenes.Set(ctx, sceneKey(p), scene, ledger.Now().Add(sceneLife)); err != nil {
			b.opts.Log.Warn("keep the screen of a point", "point", p.Name, "error", err) // it only serves suggestions
		}
	}
	return undo, nil
}

// Change is made whole or not at all, and returns the change that undoes it.
func (b *Book) Change(ctx context.Context, by string, c calibrate.Change) (calibrate.Change, error) {
	undo, err := b.changePoints(ctx, by, c)
	if err != nil {
		return undo, err
	}
	controls, err := b.changeHarmless(ctx, by, c)
	if err != nil {
		_, failed := b.changePoints(context.WithoutCancel(ctx), by, undo)
		return calibrate.Change{}, errors.Join(err, failed)
	}
	undo.Harmless, undo.Revoke = controls.Harmless, controls.Revoke
	return undo, nil
}

// changeable is the points or the harmless controls.
type changeable[T any] interface {
	Apply(calibrate.Change) (after T, undo calibrate.Change, err error)
}

func apply[T changeable[T]](ctx context.Context, stored kv.Bucket[T], c calibrate.Change) (undo calibrate.Change, err error) {
	err = stored.Update(ctx, pointsKey, time.Time{}, func(all *T) (err error) {
		if *all, undo, err = (*all).Apply(c); err != nil {
			return core.Errorf(core.Invalid, "%v; nothing was changed", err)
		}
		return nil
	})
	return undo, err
}

func (b *Book) changePoints(ctx context.Context, by string, c calibrate.Change) (calibrate.Change, error) {
	undo, err := apply(ctx, b.points, c)
	if err != nil {
		return calibrate.Change{}, err
	}
	kept := map[string]bool{}
	for _, p := range c.Put {
		kept[sceneKey(p)] = true
	}
	removed := slices.DeleteFunc(slices.Clone(undo.Put), func(p calibrate.Point) bool { return kept[sceneKey(p)] })
	for _, p := range removed {
		_ = b.scenes.Delete(ctx, sceneKey(p)) // at worst, it lapses
	}
	b.opts.Changed()
	if entry := strings.Join(append(inWords("calibrated", c.Put), inWords("forgot", removed)...), "; "); entry != "" {
		return undo, b.opts.Journal.Note(ctx, by, entry)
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
