package calibration

import (
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Survey says how the plugins' locators, and then the user's own points, stand on a phone.
func (b *Book) Survey(ctx context.Context, ph *observe.Phone, s door.Surveying) ([]calibrate.Standing, error) {
	targets, err := b.targets(ctx, s.Plugin)
	if err != nil {
		return nil, err
	}
	if s.Screen == nil {
		return b.standingsNow(ctx, ph, targets)
	}
	standings, installed, err := b.standingsIn(ctx, ph, s.Screen.State, targets)
	app := observe.ScreenOf(*s.Screen).App()
	if err != nil || app == "" {
		return standings, err
	}
	shown, known := installed[app]
	if !known { // no target has a point in it, so its version does not matter
		shown = calibrate.ProfileOf(ph.Link().Info().Model, s.Screen.State, adb.App{Package: app})
	}
	scene := func(p calibrate.Point) calibrate.Scene {
		scene, _, _ := b.scenes.Get(ctx, sceneKey(p)) // a suggestion can do without
		return scene
	}
	for i, target := range targets {
		standings[i].Suggestion = target.Suggest(s.Screen.Tree, shown, scene)
	}
	return standings, nil
}

// targets lists one plugin's locators or, for "", every plugin's and then the user's own names.
func (b *Book) targets(ctx context.Context, plugin string) (targets []calibrate.Target, err error) {
	points, err := b.Points(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, info := range b.opts.Plugins() {
		if len(info.Locators) > 0 {
			names = append(names, info.Name)
		}
		for _, locator := range info.Locators {
			if plugin == "" || plugin == info.Name {
				targets = append(targets, points.For(info, locator))
			}
		}
	}
	switch {
	case plugin == "":
		for _, name := range points.OwnNames() {
			targets = append(targets, points.ForOwn(name))
		}
	case len(targets) == 0 && len(names) == 0:
		return nil, core.Errorf(core.NotFound, "%q has no locators, and neither has any running plugin", plugin)
	case len(targets) == 0:
		return nil, core.Errorf(core.NotFound, "no running plugin %q has locators; these do: %s", plugin, strings.Join(names, ", "))
	}
	return targets, nil
}

func (b *Book) standingsNow(ctx context.Context, ph *observe.Phone, targets []calibrate.Target) ([]calibrate.Standing, error) {
	state, err := ph.Device().State(ctx)
	if err != nil {
		return nil, core.Errorf(core.Unavailable, "%v", err)
	}
	standings, _, err := b.standingsIn(ctx, ph, state, targets)
	return standings, err
}

// standingsIn also returns the profiles of the targets' installed apps. Only
// those of apps that have a point or a finding hold a version.
func (b *Book) standingsIn(ctx context.Context, ph *observe.Phone, state adb.State, targets []calibrate.Target) ([]calibrate.Standing, map[string]calibrate.Profile, error) {
	packages, err := ph.Device().Packages(ctx)
	if err != nil {
		return nil, nil, core.Errorf(core.Unavailable, "%v", err)
	}
	walked, _, err := b.findings.Get(ctx, ph.ID)
	if err != nil {
		return nil, nil, err
	}
	wanted, needsVersion := map[string]bool{}, map[string]bool{}
	for _, target := range targets {
		_, tried := walked[target.Name()]
		for _, app := range target.Apps {
			wanted[app], needsVersion[app] = true, needsVersion[app] || tried
		}
		for _, p := range target.Points {
			needsVersion[p.Profile.App] = true
		}
	}
	installed := map[string]calibrate.Profile{}
	for _, app := range packages {
		if needsVersion[app] {
			if installed[app], err = ph.Profile(ctx, state, app); err != nil {
				return nil, nil, err
			}
		} else if wanted[app] {
			installed[app] = calibrate.ProfileOf(ph.Link().Info().Model, state, adb.App{Package: app})
		}
	}
	screens := map[string]string{}
	for _, plugin := range b.opts.Plugins() {
		for _, locator := range plugin.Locators {
			s, _ := screenOf(plugin, locator.Name)
			screens[plugin.Name+"."+locator.Name] = s.Name
		}
	}
	standings := make([]calibrate.Standing, len(targets))
	for i, target := range targets {
		s := target.Standing(installed)
		s.Screen = screens[s.Name]
		standings[i] = s.With(walked.of(target, installed[s.App]))
	}
	return standings, installed, nil
}

// AddNeeds adds to each plugin's status the locators that wait for a
// person on a phone. With no usable phone it adds nothing.
func (b *Book) AddNeeds(ctx context.Context, plugins []door.Plugin, phone func() (*observe.Phone, error)) []door.Plugin {
	if !slices.ContainsFunc(plugins, func(p door.Plugin) bool { return p.Status != nil && len(p.Locators) > 0 }) {
		return plugins
	}
	ph, err := phone()
	if err != nil {
		return plugins
	}
	targets, _ := b.targets(ctx, "")
	walked, _, _ := b.findings.Get(ctx, ph.ID)
	targets = slices.DeleteFunc(targets, func(t calibrate.Target) bool {
		return t.Plugin == "" || len(t.Points) == 0 && len(t.Locator.Selectors) > 0 && walked[t.Name()].Outcome != calibrate.Lost
	})
	if len(targets) == 0 {
		return plugins
	}
	standings, _ := b.standingsNow(ctx, ph, targets)
	for _, s := range standings {
		i := slices.IndexFunc(plugins, func(p door.Plugin) bool { return p.Name == s.Plugin && p.Status != nil })
		if i >= 0 && s.Needed() {
			plugins[i].Status.NeedsCalibration = append(plugins[i].Status.NeedsCalibration, s.Name)
		}
	}
	return plugins
}
