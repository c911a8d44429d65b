package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// locate resolves a locator on a look, and reports whether a tap on it commits.
func (r *Runtime) locate(_ context.Context, j *job, _ phone, look *adb.Observation, name string) (core.Spot, bool, error) {
	plugin, locator, ok := r.locator(j.entry.Plugin, name)
	if !ok {
		return core.Spot{}, false, core.Errorf(core.NotFound, "there is no locator or named point %q", name)
	}
	for _, selector := range locator.Selectors {
		node, err := look.Tree.Find(selector)
		if errors.Is(err, screen.ErrNotFound) {
			continue
		}
		if err != nil {
			return core.Spot{}, false, err
		}
		if at, reachable := look.Tree.Aim(node); reachable {
			return core.Spot{Point: at, Node: node}, locator.Commits, nil
		}
	}
	return core.Spot{}, false, notFound{errors.Join(screen.ErrNotFound, core.Errorf(core.NotFound,
		"%s (%s) was not found; if it is on the screen, ask the person to run `tapgate calibrate %s`", locator.Name, locator.Description, plugin.Name))}
}

// locator finds one of own's locators, or another plugin's by "PLUGIN.NAME".
func (r *Runtime) locator(own core.Info, name string) (core.Info, core.Locator, bool) {
	for _, info := range append([]core.Info{own}, r.plugins.Infos()...) {
		short, prefixed := strings.CutPrefix(name, info.Name+".")
		i := slices.IndexFunc(info.Locators, func(l core.Locator) bool { return l.Name == short })
		if i >= 0 && (prefixed || info.Name == own.Name) {
			return info, info.Locators[i], true
		}
	}
	return core.Info{}, core.Locator{}, false
}
