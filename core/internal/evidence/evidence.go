// Package evidence gathers what is known of an app beyond its screen: what plugins
// declare, the app's own strings, calibrated points and the operator's word.
//
// It decides nothing. It hands those facts to [risk.Judge], a pure function, and
// a fact that cannot be had costs a question.
package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/appstrings"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/config"
)

// Sources is safe for concurrent use.
type Sources struct {
	Config func() *config.Config
	// CompiledIn describes the plugins of the program, running or not, and Running those that run.
	CompiledIn, Running func() []core.Info
	Strings             *appstrings.Cache
	Calibration         interface {
		Points(context.Context) (calibrate.Points, error)
		Harmless(context.Context) (calibrate.Harmless, error)
	}

	mu     sync.Mutex
	judge  *risk.Judge
	config *config.Config // the one that judge was made for
	era    int
}

// PluginsChanged makes the next verdict take the plugins as they now are.
func (s *Sources) PluginsChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.judge = nil
	s.era++
}

// Judge returns the judge for an input on a phone. typed is what agents have typed into
// the field that it clears. calledHarmless is set if the verdict rests on the operator's word.
func (s *Sources) Judge(ctx context.Context, device string, typed []string, calledHarmless *bool) *risk.Judge {
	return s.current().With(risk.Evidence{Typed: typed, Strings: s.stringsOn(device), Harmless: func(control core.ControlKey) bool {
		controls, err := s.Calibration.Harmless(ctx)
		*calledHarmless = err == nil && controls.Has(control) // if the store cannot be read, the control asks
		return *calledHarmless
	}})
}

// CalibratedCommit says why a control commits, if a person marked it for a committing locator.
func (s *Sources) CalibratedCommit(ctx context.Context, control *screen.Node, on *observe.Screen) (why string, err error) {
	points, err := s.Calibration.Points(ctx)
	if err != nil || len(points) == 0 {
		return "", err
	}
	marks := func(p calibrate.Point) bool { return p.Marks(control, on.Tree, on.State) }
	for _, plugin := range s.everyPlugin() {
		for _, locator := range plugin.Locators {
			if locator.Commits && slices.ContainsFunc(points.For(plugin, locator).Points, marks) {
				return "as you calibrated it, " + whyCommits(plugin, locator.Name), nil
			}
		}
	}
	return "", nil
}

// everyPlugin includes those that are switched off: they still know which of their app's controls commit.
func (s *Sources) everyPlugin() []core.Info { return slices.Concat(s.CompiledIn(), s.Running()) }

func (s *Sources) current() *risk.Judge {
	cfg := s.Config()
	s.mu.Lock()
	judge, era, fresh := s.judge, s.era, s.judge != nil && s.config == cfg
	s.mu.Unlock()
	if fresh {
		return judge
	}
	judge = newJudge(cfg, s.everyPlugin())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.era == era {
		s.config, s.judge = cfg, judge
	}
	return judge
}

func newJudge(cfg *config.Config, plugins []core.Info) *risk.Judge {
	var controls []risk.Control
	for _, plugin := range plugins {
		for _, locator := range plugin.Locators {
			if !locator.Commits {
				continue
			}
			why := whyCommits(plugin, locator.Name)
			for _, app := range plugin.TargetApps {
				for _, selector := range locator.Selectors {
					controls = append(controls, risk.Control{App: app, Selector: selector, Why: why})
				}
			}
		}
	}
	return risk.New(cfg.CommitWords, controls)
}

// whyCommits is why a tap asks, on a control that a plugin declares as committing.
func whyCommits(plugin core.Info, locator string) string {
	name := strings.ReplaceAll(locator, "_", " ")
	return "it presses " + printable.InQuotes(name) + " in " + cmp.Or(plugin.DisplayName, plugin.Name) + ", which takes effect at once"
}

// AppName is what the one compiled-in plugin that is about an app calls it, or
// else the package. An installed plugin's title is no evidence of an app's name.
func (s *Sources) AppName(app string) string {
	var names []string
	for _, info := range s.CompiledIn() {
		if len(info.TargetApps) > 0 && info.TargetApps[0] == app {
			names = append(names, info.DisplayName)
		}
	}
	if len(names) != 1 {
		return app
	}
	return cmp.Or(names[0], app)
}

// stringsOn gives the strings that are at hand for a phone or, for "", any.
func (s *Sources) stringsOn(device string) func(app string) risk.Strings {
	return func(app string) risk.Strings {
		if strings := s.Strings.Get(device, app); strings != nil {
			return strings
		}
		return nil
	}
}

// WantStrings has the strings of the app on a screen read in the background.
func (s *Sources) WantStrings(ph *observe.Phone, on *observe.Screen) {
	if on.Tree != nil {
		s.Strings.Want(ph.ID, ph.Device(), on.App())
	}
}

// InEnglish lets an app plugin's English selectors match in the phone's
// language. Only a selector that finds nothing without the app's strings waits for them.
func (s *Sources) InEnglish(ctx context.Context, device string, plugin *registry.Entry, tree *screen.Tree) *screen.Tree {
	const patience = 10 * time.Second
	if tree == nil || plugin.Generic || !plugin.Targets(tree.Package()) {
		return tree
	}
	strings := sync.OnceValue(func() *apk.Strings {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return s.Strings.Await(ctx, device, tree.Package())
	})
	return tree.Translated(func(words string) (defaults []string) {
		for _, entry := range strings().Lookup(words) {
			if entry.Default != "" && !slices.Contains(defaults, entry.Default) {
				defaults = append(defaults, entry.Default)
			}
		}
		return defaults
	})
}
