package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// Target is a plugin's locator, or a name of the user's own, with its points.
type Target struct {
	// Plugin is empty for a name of the user's own.
	Plugin  string       `json:"plugin,omitempty"`
	Locator core.Locator `json:"locator"`
	// Apps are the plugin's target apps.
	Apps   []string `json:"apps,omitempty"`
	Points Points   `json:"points,omitempty"`
}

// For returns the target for one of a plugin's locators.
func (ps Points) For(plugin core.Info, locator core.Locator) Target {
	t := Target{Plugin: plugin.Name, Locator: locator, Apps: plugin.TargetApps}
	t.Points = ps.Named(t.Name())
	return t
}

// ForOwn returns the target for a name of the user's own.
func (ps Points) ForOwn(name string) Target { return ps.For(core.Info{}, core.Locator{Name: name}) }

// Name is that of its points.
func (t Target) Name() string { return strings.TrimPrefix(t.Plugin+"."+t.Locator.Name, ".") }

// Resolve finds t on a screen, which may have no tree: by a selector, else by
// the point taken under the profile now. Its error is [screen.ErrNotFound] or a
// *[screen.AmbiguousError], and names the calibrate command.
func (t Target) Resolve(tree *screen.Tree, now Profile) (core.Spot, error) {
	spot, ambiguous := t.bySelector(tree, now)
	if spot.Node != nil {
		return spot, nil
	}
	p, drift, found := t.closest(now)
	if found && len(drift) == 0 && p.inPlace(tree) && (tree == nil || !t.confirmedBy(p)) {
		return core.Spot{Point: p.At, Node: tree.Hit(p.At)}, nil
	}
	what := t.Locator.Name
	if t.Locator.Description != "" {
		what += " (" + t.Locator.Description + ")"
	}
	remedy := "ask the person to run `" + strings.TrimSpace("tapgate calibrate "+t.Plugin) + "`"
	switch {
	case ambiguous != nil:
		return core.Spot{}, fmt.Errorf("%s: %w; %s", what, ambiguous, remedy)
	case !found && len(t.Locator.Selectors) == 0:
		return core.Spot{}, miss(what + " is not calibrated on this phone; " + remedy)
	case found && p.Profile.App != now.App:
		return core.Spot{}, miss(what + " was calibrated in " + p.Profile.App + ", which is not in front; open it, or " + remedy)
	case len(drift) > 0:
		return core.Spot{}, miss(what + " was not found, and its calibrated point needs checking (" + strings.Join(drift, "; ") + "); " + remedy)
	}
	return core.Spot{}, miss(what + " was not found; if it is on the screen, " + remedy)
}

// confirmedBy reports whether p was taken where the plugin's own selector
// matched. That selector works under p's profile, so when it finds nothing the
// control is not there, whatever has taken its place.
func (t Target) confirmedBy(p Point) bool {
	return slices.ContainsFunc(t.Locator.Selectors, func(s screen.Selector) bool { return s.String() == p.Selector.String() })
}

type miss string

func (m miss) Error() string { return string(m) }
func (miss) Unwrap() error   { return screen.ErrNotFound }

// bySelector puts the person's word on this very profile above the plugin's,
// and the plugin's above what was calibrated elsewhere.
func (t Target) bySelector(tree *screen.Tree, now Profile) (spot core.Spot, ambiguous error) {
	selectors := slices.Clone(t.Locator.Selectors)
	for _, p := range t.Points {
		switch {
		case p.Selector.IsZero():
		case p.Profile == now:
			selectors = slices.Insert(selectors, 0, p.Selector)
		case p.Profile.App == now.App && lasts(p.Selector):
			selectors = append(selectors, p.Selector)
		}
	}
	for _, selector := range selectors {
		node, err := tree.Find(selector)
		if errors.Is(err, screen.ErrNotFound) {
			continue
		}
		if err != nil {
			return core.Spot{}, err // a later, looser selector must not pick one of the candidates
		}
		if at, reachable := tree.Aim(node); reachable {
			return core.Spot{Point: at, Node: node}, nil
		}
	}
	return core.Spot{}, nil
}

// closest returns the point whose profile differs least from now, and how.
func (t Target) closest(now Profile) (p Point, drift []string, found bool) {
	if len(t.Points) == 0 {
		return p, nil, false
	}
	p = slices.MinFunc(t.Points, func(a, b Point) int { return cmp.Compare(a.Profile.distance(now), b.Profile.distance(now)) })
	return p, p.Profile.Drift(now), true
}

// distance ranks any profile of the same app as nearer than one of another.
func (p Profile) distance(now Profile) int {
	if p.App != now.App {
		return 10 + len(p.Drift(now))
	}
	return len(p.Drift(now))
}

// State says how a target's points stand on a phone.
type State string

// The states.
const (
	Calibrated State = "calibrated" // it has a point for this profile
	Drifted    State = "drifted"    // its points are all of other profiles
	Declared   State = "declared"   // it has only its plugin's selectors
	Missing    State = "missing"    // it has neither selector nor point
	Absent     State = "absent"     // its app is not installed
)

// Standing is how a target stands on a phone.
type Standing struct {
	Name        string `json:"name"`
	Plugin      string `json:"plugin,omitempty"`
	Description string `json:"description,omitempty"`
	Commits     bool   `json:"commits,omitempty"`
	// Selectors are the plugin's own.
	Selectors []screen.Selector `json:"selectors,omitempty"`
	// App is the installed app that it belongs in, if that is known.
	App   string `json:"app,omitempty"`
	State State  `json:"state"`
	// Screen is the one that its plugin says it is on.
	Screen string `json:"screen,omitempty"`
	Finding
	// Point is the calibrated one or, if drifted, the nearest to it.
	Point *Point   `json:"point,omitempty"`
	Drift []string `json:"drift,omitempty"`
	// Suggestion is where it seems to be on the screen that was asked about.
	Suggestion *Suggestion `json:"suggestion,omitempty"`
}

func (t Target) allApps() []string {
	apps := slices.Clone(t.Apps)
	for _, p := range t.Points {
		if !slices.Contains(apps, p.Profile.App) {
			apps = append(apps, p.Profile.App)
		}
	}
	return apps
}

// Standing judges t against the profiles of the installed apps, by package.
func (t Target) Standing(installed map[string]Profile) Standing {
	s := Standing{Name: t.Name(), Plugin: t.Plugin, Description: t.Locator.Description, Commits: t.Locator.Commits, Selectors: t.Locator.Selectors, State: Missing}
	if len(t.Locator.Selectors) > 0 {
		s.State = Declared
	}
	for _, app := range t.allApps() {
		now, ok := installed[app]
		if !ok {
			continue
		}
		s.App = cmp.Or(s.App, app)
		p, drift, found := t.closest(now)
		if !found || p.Profile.App != app || s.Point != nil && len(drift) >= len(s.Drift) {
			continue
		}
		s.App, s.State, s.Point, s.Drift = app, Calibrated, &p, drift
		if len(drift) > 0 {
			s.State = Drifted
		}
	}
	if s.App == "" && len(t.allApps()) > 0 {
		s.State = Absent
	}
	return s
}
