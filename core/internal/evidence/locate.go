package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Locate resolves a locator on a look, and reports whether a tap on it commits.
func (s *Sources) Locate(ctx context.Context, ph *observe.Phone, own core.Info, look *adb.Observation, name string) (core.Spot, bool, error) {
	points, err := s.Calibration.Points(ctx)
	if err != nil {
		return core.Spot{}, false, err
	}
	target, ok := Target(points, own, s.Running(), name)
	if !ok {
		return core.Spot{}, false, unknownTarget(name, points)
	}
	now := calibrate.Profile{App: cmp.Or(look.Tree.Package(), look.State.App)}
	if slices.ContainsFunc(target.Points, func(p calibrate.Point) bool { return p.Profile.App == now.App }) {
		if now, err = ph.Profile(ctx, look.State, now.App); err != nil {
			return core.Spot{}, false, err
		}
	}
	spot, err := target.Resolve(look.Tree, now)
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
