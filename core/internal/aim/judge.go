package aim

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
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/config"
)

// Judge gathers the evidence that [risk.Judge], a pure function, is handed. It is safe for concurrent use.
type Judge struct {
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
func (j *Judge) PluginsChanged() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.judge = nil
	j.era++
}

// everyPlugin includes those that are switched off: they still know which of their app's controls commit.
func (j *Judge) everyPlugin() []core.Info { return slices.Concat(j.CompiledIn(), j.Running()) }

func (j *Judge) current() *risk.Judge {
	cfg := j.Config()
	j.mu.Lock()
	judge, era, fresh := j.judge, j.era, j.judge != nil && j.config == cfg
	j.mu.Unlock()
	if fresh {
		return judge
	}
	judge = newJudge(cfg, j.everyPlugin())
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.era == era {
		j.config, j.judge = cfg, judge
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
	return "it presses " + Quote(name) + " in " + cmp.Or(plugin.DisplayName, plugin.Name) + ", which takes effect at once"
}

// AppName is what the one compiled-in plugin that is about an app calls it, or
// else the package. An installed plugin's title is no evidence of an app's name.
func (j *Judge) AppName(app string) string {
	var names []string
	for _, info := range j.CompiledIn() {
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
func (j *Judge) stringsOn(device string) func(app string) risk.Strings {
	return func(app string) risk.Strings {
		if strings := j.Strings.Get(device, app); strings != nil {
			return strings
		}
		return nil
	}
}

// WantStrings has the strings of the app on a screen read in the background, unless that screen is denied.
func (a Aimer) WantStrings(on *Screen) {
	if on.Tree != nil && a.Denied(on.Action(core.Read)) == nil {
		a.Judge.Strings.Want(a.Phone.ID, a.Phone.Link().Rig().Device, on.App())
	}
}

// InEnglish lets an app plugin's English selectors match in the phone's
// language. Only a selector that finds nothing without the app's strings waits for them.
func (a Aimer) InEnglish(ctx context.Context, tree *screen.Tree) *screen.Tree {
	const patience = 10 * time.Second
	if tree == nil || a.Entry.Generic || !a.Entry.Targets(tree.Package()) {
		return tree
	}
	strings := sync.OnceValue(func() *apk.Strings {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return a.Judge.Strings.Await(ctx, a.Phone.ID, tree.Package())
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
