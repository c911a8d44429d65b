package aim

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Locate resolves a locator on a look, and reports whether a tap on it commits.
func (a Aimer) Locate(ctx context.Context, look *adb.Observation, name string) (core.Spot, bool, error) {
	points, err := a.Judge.Calibration.Points(ctx)
	if err != nil {
		return core.Spot{}, false, err
	}
	target, ok := Target(points, a.Entry.Plugin, a.Judge.Running(), name)
	if !ok {
		return core.Spot{}, false, unknownTarget(name, points)
	}
	now := calibrate.Profile{App: cmp.Or(look.Tree.Package(), look.State.App)}
	if slices.ContainsFunc(target.Points, func(p calibrate.Point) bool { return p.Profile.App == now.App }) {
		if now, err = a.Phone.Profile(ctx, look.State, now.App); err != nil {
			return core.Spot{}, false, err
		}
	}
	spot, err := target.Resolve(look.Tree, now)
	if errors.Is(err, screen.ErrNotFound) {
		err = notFound{err}
	}
	return spot, target.Locator.Commits, err
}

// Target finds one of own's locators, another plugin's by "PLUGIN.NAME", or a point that the user named.
func Target(points calibrate.Points, own core.Info, others []core.Info, name string) (calibrate.Target, bool) {
	for _, info := range append([]core.Info{own}, others...) {
		short, prefixed := strings.CutPrefix(name, info.Name+".")
		i := slices.IndexFunc(info.Locators, func(l core.Locator) bool { return l.Name == short })
		if i >= 0 && (prefixed || info.Name == own.Name) {
			return points.For(info, info.Locators[i]), true
		}
	}
	target := points.ForOwn(name)
	return target, len(target.Points) > 0 && target.Points[0].Own()
}

func unknownTarget(name string, points calibrate.Points) error {
	const maxListed = 20
	known := "none is named yet"
	if names := points.OwnNames(); len(names) > 0 {
		known = "the named points are " + strings.Join(names[:min(len(names), maxListed)], ", ")
	}
	return core.Errorf(core.NotFound, "there is no locator or named point %q, and %s; to add it, ask the person to run `tapgate calibrate`", name, known)
}

// Profile reads the app's version anew each time: an update gives no notice.
func (ph *Phone) Profile(ctx context.Context, state adb.State, pkg string) (calibrate.Profile, error) {
	app, err := ph.Link().Rig().Device.App(ctx, pkg)
	if err != nil {
		return calibrate.Profile{}, core.Errorf(core.Unavailable, "cannot read the version of %s: %v", pkg, err)
	}
	return calibrate.ProfileOf(ph.Link().Info().Model, state, app), nil
}
