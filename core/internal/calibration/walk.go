package calibration

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

const (
	walkTimeout = 10 * time.Minute
	// findingsLife is how long a phone's findings are kept after its last walk.
	findingsLife = 180 * 24 * time.Hour
)

// storedFinding is a finding, with the [calibrate.Target.Basis] under which it holds.
type storedFinding struct {
	calibrate.Finding
	Basis string `json:"basis"`
}

// findings are those of one phone, by PLUGIN.LOCATOR.
type findings map[string]storedFinding

func (all findings) of(t calibrate.Target, now calibrate.Profile) calibrate.Finding {
	if k, ok := all[t.Name()]; ok && k.Basis == t.Basis(now) {
		return k.Finding
	}
	return calibrate.Finding{}
}

var walkSchema = sync.OnceValue(core.SchemaOf[calibrate.Walk])

// Walk returns the capability that tries a plugin's locators on a phone, for operators alone.
func (b *Book) Walk(plugin registry.Walked) core.Capability {
	prepare := func(_ context.Context, call *core.Call, p calibrate.Walk) (core.Intent, error) {
		if call.Request.Channel != core.Console {
			return core.Intent{}, core.Errorf(core.Forbidden, "only a person checks a plugin; ask them to run `tapgate calibrate check %s`", plugin.Name)
		}
		if p.To == "" {
			return core.Intent{Summary: "Walk the screens of " + plugin.DisplayName + " and try its locators"}, nil
		}
		s, declared := screenOf(plugin.Info, p.To)
		if !declared {
			return core.Intent{}, core.Errorf(core.NotFound, "%s does not say which screen %.80q is on", plugin.Name, p.To)
		}
		return core.Intent{Summary: "Go to " + s.Name + " in " + plugin.DisplayName}, nil
	}
	run := func(ctx context.Context, call *core.Call, p calibrate.Walk) (core.Result, error) {
		w, err := newWalker(ctx, call, plugin)
		if err != nil {
			return core.Result{}, err
		}
		if s, declared := screenOf(plugin.Info, p.To); declared {
			return core.Result{}, w.visit(ctx, s.Via)
		}
		return b.checkAll(ctx, w)
	}
	return core.Capability{
		Name: calibrate.WalkCapability, Parameters: walkSchema(), Timeout: walkTimeout, Prepare: core.WithParams(prepare), Run: core.WithParams(run),
	}
}

func screenOf(plugin core.Info, locator string) (core.Screen, bool) {
	i := slices.IndexFunc(plugin.Screens, func(s core.Screen) bool { return slices.Contains(s.Shows, locator) })
	if i < 0 {
		return core.Screen{}, false
	}
	return plugin.Screens[i], true
}

// checkAll keeps its findings only if the walk came to its end.
func (b *Book) checkAll(ctx context.Context, w *walker) (core.Result, error) {
	points, err := b.Points(ctx)
	if err != nil {
		return core.Result{}, err
	}
	app, err := w.call.Phone.Device().App(ctx, w.app)
	if err != nil {
		return core.Result{}, err
	}
	c := &check{walker: w, points: points, now: calibrate.ProfileOf(w.call.Phone.Info().Model, w.before, app), found: map[string]calibrate.Finding{}}
	c.run(ctx)
	if _, err := w.call.Phone.Device().State(ctx); err != nil { // cancelled, or the phone has gone
		return core.Result{}, err
	}
	walked, names := findings{}, map[calibrate.Outcome][]string{}
	for _, locator := range w.plugin.Locators {
		target, f := points.For(w.plugin.Info, locator), c.found[locator.Name]
		f.WalkedAt = ledger.Now()
		walked[target.Name()] = storedFinding{f, target.Basis(c.now)}
		names[f.Outcome] = append(names[f.Outcome], locator.Name)
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, strings.ReplaceAll(string(outcome), "_", " ")+": "+strings.Join(names[outcome], ", "))
	}
	err = b.findings.Update(ctx, w.call.Request.Device, ledger.Now().Add(findingsLife), func(all *findings) error {
		if *all == nil {
			*all = findings{}
		}
		maps.Copy(*all, walked)
		return nil
	})
	return core.Result{Text: strings.Join(parts, "; ")}, err
}
