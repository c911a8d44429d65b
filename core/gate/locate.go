package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
)

// locate resolves a locator on a look, and reports whether a tap on it commits.
func (r *Runtime) locate(ctx context.Context, j *job, ph phone, look *adb.Observation, name string) (core.Spot, bool, error) {
	points, err := r.points(ctx)
	if err != nil {
		return core.Spot{}, false, err
	}
	target, ok := r.target(points, j.entry.Plugin, name)
	if !ok {
		return core.Spot{}, false, unknownTarget(name, points)
	}
	app := appShown(look.Tree, look.State)
	now := calibrate.Profile{App: app}
	if slices.ContainsFunc(target.Points, func(p calibrate.Point) bool { return p.Profile.App == app }) {
		if now, err = profile(ctx, ph, look.State, app); err != nil {
			return core.Spot{}, false, err
		}
	}
	spot, err := target.Resolve(r.inEnglish(ctx, j, look.Tree), now)
	if errors.Is(err, screen.ErrNotFound) {
		err = notFound{err}
	}
	return spot, target.Locator.Commits, err
}

// target finds one of own's locators, another plugin's by "PLUGIN.NAME", or a point that the user named.
func (r *Runtime) target(points calibrate.Points, own core.Info, name string) (calibrate.Target, bool) {
	for _, info := range append([]core.Info{own}, r.plugins.Infos()...) {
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

// openers are the controls that a step may take, on its plugin's word, to only
// open a form: for a tap in the plugin's own app, on the way to its approved commit.
func (x *run) openers(ctx context.Context, s *shot) (selectors []screen.Selector) {
	j, target := x.job, s.verdict.Target
	x.mu.Lock()
	ahead := j.risk == core.Commit && !x.committed && x.group(ctx) == nil
	x.mu.Unlock()
	if !ahead || s == j.shot || s.input.Kind != adb.Tap || target == nil || !j.targets(target.Package) {
		return nil
	}
	for _, l := range j.entry.Plugin.Locators {
		if l.Opens {
			selectors = append(selectors, l.Selectors...)
		}
	}
	return selectors
}

func appShown(tree *screen.Tree, state adb.State) string { return cmp.Or(tree.Package(), state.App) }

// profile reads the app's version anew each time: an update gives no notice.
func profile(ctx context.Context, ph phone, state adb.State, pkg string) (calibrate.Profile, error) {
	app, err := ph.Rig().Device.App(ctx, pkg)
	if err != nil {
		return calibrate.Profile{}, core.Errorf(core.Unavailable, "cannot read the version of %s: %v", pkg, err)
	}
	return calibrate.ProfileOf(ph.Info().Model, state, app), nil
}

// calibratedCommit says why an input commits if it lands on the control that a
// person marked for a committing locator, whichever tool makes it.
func (r *Runtime) calibratedCommit(ctx context.Context, s *shot) (why string, err error) {
	if s.verdict.Target == nil || s.knownCommit() || s.input.Kind == adb.Swipe {
		return "", nil
	}
	points, err := r.points(ctx)
	if err != nil || len(points) == 0 {
		return "", err
	}
	marks := func(p calibrate.Point) bool { return p.Marks(s.verdict.Target, s.on.Tree, s.on.State) }
	for _, plugin := range slices.Concat(r.compiledIn(), r.plugins.Infos()) {
		for _, locator := range plugin.Locators {
			if locator.Commits && slices.ContainsFunc(points.For(plugin, locator).Points, marks) {
				return "the target is calibrated as " + locator.Name + ", which the " + plugin.Name + " plugin declares a committing control", nil
			}
		}
	}
	return "", nil
}
