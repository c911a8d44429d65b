package calibration

import (
	"cmp"
	"context"
	"errors"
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

// kept is a finding, with the [calibrate.Target.Basis] under which it holds.
type kept struct {
	calibrate.Finding
	Basis string `json:"basis"`
}

// findings are those of one phone, by PLUGIN.LOCATOR.
type findings map[string]kept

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
		return b.tryAll(ctx, w)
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

// tryAll keeps its findings only if the walk came to its end.
func (b *Book) tryAll(ctx context.Context, w *walker) (core.Result, error) {
	points, err := b.Points(ctx)
	if err != nil {
		return core.Result{}, err
	}
	app, err := w.call.Phone.Device().App(ctx, w.app)
	if err != nil {
		return core.Result{}, err
	}
	t := &trial{walker: w, points: points, now: calibrate.ProfileOf(w.call.Phone.Info().Model, w.began, app), found: map[string]calibrate.Finding{}}
	t.run(ctx)
	if _, err := w.call.Phone.Device().State(ctx); err != nil { // cancelled, or the phone has gone
		return core.Result{}, err
	}
	walked, names := findings{}, map[calibrate.Outcome][]string{}
	for _, locator := range w.plugin.Locators {
		target, f := points.For(w.plugin.Info, locator), t.found[locator.Name]
		f.WalkedAt = ledger.Now()
		walked[target.Name()] = kept{f, target.Basis(t.now)}
		names[f.Outcome] = append(names[f.Outcome], locator.Name)
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, strings.ReplaceAll(string(outcome), "_", " ")+": "+strings.Join(names[outcome], ", "))
	}
	return core.Result{Text: strings.Join(parts, "; ")}, b.findings.Update(ctx, w.call.Request.Device, ledger.Now().Add(findingsLife), func(all *findings) error {
		if *all == nil {
			*all = findings{}
		}
		maps.Copy(*all, walked)
		return nil
	})
}

// trial is a walk that notes what it finds.
type trial struct {
	*walker
	points calibrate.Points
	now    calibrate.Profile
	found  map[string]calibrate.Finding // by locator
}

// ranks order the outcomes of a locator that is on several screens: being seen once is enough.
var ranks = map[calibrate.Outcome]int{calibrate.NotReached: 1, calibrate.Lost: 2, calibrate.Found: 3, calibrate.Marked: 3}

func (t *trial) note(locator string, outcome calibrate.Outcome, why string) {
	if ranks[outcome] > ranks[t.found[locator].Outcome] {
		t.found[locator] = calibrate.Finding{Outcome: outcome, Why: why}
	}
}

func (t *trial) seen(locator string) bool {
	return ranks[t.found[locator].Outcome] == ranks[calibrate.Found]
}

func (t *trial) run(ctx context.Context) {
	var unplaced []string
	for _, l := range t.plugin.Locators {
		if _, declared := screenOf(t.plugin.Info, l.Name); !declared {
			unplaced = append(unplaced, l.Name)
		}
	}
	screens := t.plugin.Screens
	if len(screens) == 0 {
		screens = []core.Screen{{Name: "its first screen"}}
	}
	for len(screens) > 0 && ctx.Err() == nil {
		via := screens[0].Via
		var here, elsewhere []core.Screen
		for _, s := range screens {
			if sameWay(s.Via, via) {
				here = append(here, s)
			} else {
				elsewhere = append(elsewhere, s)
			}
		}
		t.call.Progress(t.plugin.DisplayName + ": " + here[0].Name)
		t.try(ctx, here, unplaced)
		screens = elsewhere
	}
	for _, name := range unplaced {
		t.note(name, calibrate.NotReached, "its plugin does not say which screen it is on")
	}
	t.finish(ctx)
}

// try goes to screens that share one way, and looks for their locators and for those that have no screen.
func (t *trial) try(ctx context.Context, screens []core.Screen, unplaced []string) {
	via := screens[0].Via
	sure, all := shownOn(screens, via)
	err := t.visit(ctx, via)
	spotted := false
	if err == nil {
		if len(sure) == 0 && len(via) > 0 {
			sure = all // a page that is still loading shows none of them
		}
		err = t.search(ctx, func() bool {
			for _, name := range slices.Concat(all, unplaced) {
				if t.spot(ctx, name) && slices.Contains(all, name) {
					spotted = true
				}
			}
			return !slices.ContainsFunc(sure, func(name string) bool { return !t.seen(name) })
		})
	}
	if err == nil && !spotted && len(sure) > 0 {
		err = t.doubt(ctx)
	}
	for _, s := range screens {
		for _, name := range s.Shows {
			switch {
			case t.seen(name):
			case err != nil:
				t.note(name, calibrate.NotReached, err.Error())
			case s.Needs != "":
				t.note(name, calibrate.NotReached, "it shows only with "+s.Needs)
			default:
				_, miss := t.locate(ctx, name)
				t.note(name, calibrate.Lost, cmp.Or(ambiguity(miss), "nothing matches")+" on "+s.Name)
				t.blocked = append(t.blocked, blockedWay{append(slices.Clip(via), core.Move{Tap: name}), notOnTheWay(name)})
			}
		}
	}
}

// spot notes a locator if it is on the screen, and reports whether it is.
func (t *trial) spot(ctx context.Context, name string) bool {
	if _, err := t.locate(ctx, name); err != nil {
		return false
	}
	target, outcome := t.points.For(t.plugin.Info, t.locator(name)), calibrate.Marked
	hasPoint := slices.ContainsFunc(target.Points, func(p calibrate.Point) bool { return p.Profile == t.now })
	target.Points = nil
	if _, err := target.Resolve(t.look.Tree, t.now); !hasPoint && (err == nil || len(t.repeated(name, err)) > 0) {
		outcome = calibrate.Found
	}
	t.note(name, outcome, "")
	return true
}

// doubt says why a screen that shows none of its locators may not be the one that was meant.
func (t *trial) doubt(ctx context.Context) error {
	if err := t.obstacle(); err != nil {
		return err
	}
	if status := t.plugin.Status(ctx, t.call); !status.Ready {
		return errors.New(cmp.Or(status.Message, t.plugin.DisplayName+" says that it is not ready"))
	}
	if t.idleTap {
		return errors.New("the last tap on the way changed nothing")
	}
	return nil
}
