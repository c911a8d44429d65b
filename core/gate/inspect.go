package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/config"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// judges keeps the judge for the current config and plugins.
type judges struct {
	mu     sync.Mutex
	config *config.Config
	judge  *risk.Judge
	era    int
	typed  typing
}

func (js *judges) forget() {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.judge = nil
	js.era++
}

func (js *judges) current(r *Runtime) *risk.Judge {
	cfg := r.config()
	js.mu.Lock()
	judge, era := js.judge, js.era
	fresh := judge != nil && js.config == cfg
	js.mu.Unlock()
	if fresh {
		return judge
	}
	// A plugin that is switched off still knows which of its app's controls commit.
	judge = newJudge(cfg, slices.Concat(r.compiledIn(), r.plugins.Infos()))
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.era == era {
		js.config, js.judge = cfg, judge
	}
	return judge
}

func infosOf(plugins []core.Plugin) []core.Info {
	infos := make([]core.Info, len(plugins))
	for i, plugin := range plugins {
		infos[i] = plugin.Info()
	}
	return infos
}

func newJudge(cfg *config.Config, plugins []core.Info) *risk.Judge {
	var controls []risk.Control
	for _, plugin := range plugins {
		for _, locator := range plugin.Locators {
			if !locator.Commits {
				continue
			}
			why := "the " + plugin.Name + " plugin declares " + locator.Name + " a committing control"
			for _, app := range plugin.TargetApps {
				for _, selector := range locator.Selectors {
					controls = append(controls, risk.Control{App: app, Selector: selector, Why: why})
				}
			}
		}
	}
	return risk.New(cfg.CommitWords, controls)
}

func (o operatorDoor) Judge(ctx context.Context, j door.Judging) ([]door.Element, error) {
	return as(o, core.Viewer, func() ([]door.Element, error) {
		harmless, err := o.Harmless(ctx)
		if err != nil {
			return nil, err
		}
		known := risk.Evidence{Strings: o.r.stringsOn(""), Harmless: harmless.Has}
		return elements(ctx, o.r.judges.current(o.r).With(known), j)
	})
}

// Inspect is [door.Phones.Judge] with no runtime, for a saved screen. One that
// has no State.Size is taken to be as large as its tree. apks are the paths of
// the files of the app on it, if they are at hand.
func Inspect(ctx context.Context, cfg *config.Config, plugins []core.Plugin, j door.Judging, apks ...string) ([]door.Element, error) {
	own, err := apk.Open(apks...)
	if err != nil {
		return nil, err
	}
	shown := j.Screen.Tree.Package()
	known := risk.Evidence{Strings: func(app string) risk.Strings {
		if app != shown || len(apks) == 0 {
			return nil
		}
		return own
	}}
	return elements(ctx, newJudge(cfg, infosOf(plugins)).With(known), j)
}

func elements(ctx context.Context, judge *risk.Judge, j door.Judging) ([]door.Element, error) {
	tree, state := j.Screen.Tree, j.Screen.State
	if state.Size == (screen.Size{}) {
		state = adb.State{App: tree.Package(), Awake: true, Size: screen.Size{Width: tree.Bounds().Right, Height: tree.Bounds().Bottom}}
	}
	all := tree.Elements()
	if j.At != nil {
		tap := adb.Input{Kind: adb.Tap, At: *j.At}
		if err := onScreen(tap, state.Size); err != nil {
			return nil, err
		}
		verdict := judge.Input(tap, state, tree)
		hit := screen.Element{Node: verdict.Target, Label: verdict.Label}
		for _, e := range all {
			if e.Node == hit.Node {
				hit.Number = e.Number
			}
		}
		return []door.Element{element(tree, hit, verdict)}, nil
	}
	tree = tree.Indexed()
	list, control := make([]door.Element, len(all)), judge.Controls(tree)
	for i, e := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		list[i] = element(tree, e, control(e.Node))
	}
	return list, nil
}

func element(tree *screen.Tree, e screen.Element, verdict risk.Verdict) door.Element {
	out := door.Element{Number: e.Number, Text: cmp.Or(e.Label, verdict.Label), Risk: higher(core.Act, core.RiskOf(verdict.Level)), Why: verdict.Why}
	if n := e.Node; n != nil {
		out.Class, out.ResourceID, out.Bounds, out.Selector = n.Class, n.ResourceID, n.Bounds, tree.SelectorFor(n).String()
	}
	return out
}
