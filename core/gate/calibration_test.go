package gate_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

const padApp = "com.example.pad"

// pad has twin controls that only their place tells apart, and one that no word marks as committing.
func pad(version string) sim.App {
	return sim.App{Package: padApp, Label: "Pad", Version: version, Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(
				ui.Title("Pad"),
				ui.Row(ui.Button("Knob", func() { c.Effect("left") }), ui.Button("Knob", func() { c.Effect("right") })),
				ui.Button("Overview", func() { c.Effect("onward") }).ID("onward_v2"),
				ui.Button("More", c.To("more")),
			).Pad(16, 16).Gap(8)
		},
		"more": func(c *sim.Context) *ui.View {
			return ui.List(ui.Item(func() { c.Effect("row") }, ui.Text("Row")).Height(600))
		},
	}}
}

func padPlugin() core.Plugin {
	return plugin{core.Info{Name: "pad", TargetApps: []string{padApp}, Locators: []core.Locator{
		{Name: "right", Description: "the second knob", Reference: screen.Point{X: 400, Y: 400}, ReferenceSize: screen.Size{Width: 1080, Height: 2400}},
		{Name: "finish", Selectors: []screen.Selector{{ResourceID: "onward_v1"}}, Commits: true},
	}}, []core.Capability{{
		Name: "press", Description: "press", Parameters: core.SchemaOf[aimParams](),
		Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p aimParams) (core.Intent, error) {
			return core.Intent{Input: new(core.Tap(core.Aim{Locator: p.Text}))}, nil
		}),
	}}}
}

const (
	pressRight  = `{"text":"right"}`
	pressFinish = `{"text":"finish"}`
)

func startPad(t *testing.T) lab {
	t.Helper()
	t.Parallel()
	phone := sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210, Apps: []sim.App{pad("1.0")}})
	l := lab{gatetest.Start(t, gatetest.Options{Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{tools(), padPlugin()}}), t}
	l.must(phone.Open(padApp))
	return l
}

func (l lab) look() core.Snapshot {
	l.t.Helper()
	look, err := l.Operator.Look(l.t.Context(), door.Looking{})
	l.must(err)
	return look
}

func (l lab) node(s screen.Selector) *screen.Node {
	l.t.Helper()
	n, err := l.look().Tree.Find(s)
	l.must(err)
	return n
}

func (l lab) markRight(name string) {
	l.t.Helper()
	l.Calibrate(name, l.node(screen.Selector{Text: "Knob", Nth: 2}).Bounds.Center())
}

func (l lab) wantRefusal(params string, words ...string) {
	l.t.Helper()
	err := l.Refusal("pad.press", params)
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			l.t.Errorf("the refusal %q lacks %q", err, w)
		}
	}
	l.wantNoInput()
}

func (l lab) needsCalibration() []string {
	l.t.Helper()
	plugins, err := l.Agent.PluginStatus(l.t.Context(), "")
	l.must(err)
	return plugins[slices.IndexFunc(plugins, func(p door.Plugin) bool { return p.Name == "pad" })].Status.NeedsCalibration
}

func (l lab) survey() []calibrate.Standing {
	l.t.Helper()
	standings, err := l.Operator.Survey(l.t.Context(), door.Surveying{Screen: new(l.look())})
	l.must(err)
	return standings
}

func TestAReferencePointIsOnlySuggested(t *testing.T) {
	l := startPad(t)
	l.wantRefusal(pressRight, "not calibrated", "`tapgate calibrate pad`")
	if s := l.survey()[0].Suggestion; s == nil || s.At != (screen.Point{X: 200, Y: 200}) || s.Confident() {
		t.Errorf("the suggestion is %+v, want a guess at 200,200", s)
	}
	if got := l.needsCalibration(); !slices.Equal(got, []string{"pad.right"}) {
		t.Errorf("the status says that %q need calibration", got)
	}

	l.markRight("pad.right")
	l.Restart()
	l.want(l.Run("pad.press", pressRight), core.Succeeded, "")
	l.wantEffects("right")
	if got := l.needsCalibration(); got != nil {
		t.Errorf("the status still says that %q need calibration", got)
	}
}

// The record is frozen: it is what an earlier version left in a person's store.
func TestAStoredPointStillWorks(t *testing.T) {
	l := startPad(t)
	const record = `[{"name":"pad.right","at":{"x":150,"y":120},"over":"class=Button","profile":
		{"model":"Pixel 8","size":{"width":540,"height":1200},"density":210,"rotation":0,"app":"com.example.pad","app_version":"1.0 (539765)"}}]`
	l.must(l.Runtime.Store().Put(t.Context(), store.Record{Kind: "calibration", Key: "all", Version: 1, Value: []byte(record)}))
	l.want(l.Run("pad.press", pressRight), core.Succeeded, "")
	l.wantEffects("right")
}

func TestAChangedProfileFlagsThePoint(t *testing.T) {
	for want, change := range map[string]func(*sim.Phone){
		"size was 540x1200, now 540x1000": func(p *sim.Phone) { p.Resize(540, 1000, 210) },
		"density was 210, now 200":        func(p *sim.Phone) { p.Resize(540, 1200, 200) },
		"rotation was 0°, now 180°":       func(p *sim.Phone) { p.Rotate(2) },
		"app version was 1.0":             func(p *sim.Phone) { p.Install(pad("1.1")); _ = p.Open(padApp) },
	} {
		t.Run(want, func(t *testing.T) {
			l := startPad(t)
			l.markRight("pad.right")
			change(l.Phone)
			l.wantRefusal(pressRight, "needs checking", want, "`tapgate calibrate pad`")
			s := l.survey()[0]
			if s.State != calibrate.Drifted || s.Suggestion == nil || !l.node(screen.Selector{Text: "Knob", Nth: 2}).Bounds.Contains(s.Suggestion.At) {
				t.Errorf("it stands as %s with the suggestion %+v, want drifted and on the second knob", s.State, s.Suggestion)
			}
		})
	}
}

func TestAPointIsNotUsedOnAnotherScreen(t *testing.T) {
	l := startPad(t)
	l.markRight("pad.right")
	l.must(l.Phone.Inside(padApp, func(c *sim.Context) { c.Go("more") }))
	l.wantRefusal(pressRight, "was not found")
	l.must(l.Phone.Open(settings))
	l.wantRefusal(pressRight, "calibrated in "+padApp)
}

func TestCalibrationMendsASelectorAndKeepsItsRisk(t *testing.T) {
	l := startPad(t)
	const onward = `{"text":"Overview"}`
	l.wantRefusal(pressFinish, "`tapgate calibrate pad`")
	if req := l.Deny(l.Propose("lab.tap", onward), ""); req.Risk != core.Act {
		t.Fatalf("before calibration the tap is %s", req.Risk)
	}

	l.Calibrate("pad.finish", l.node(screen.Selector{Text: "Overview"}).Bounds.Center())
	l.Phone.Resize(720, 1280, 320)
	if req := l.Deny(l.Propose("lab.tap", onward), ""); req.Risk != core.Commit {
		t.Errorf("a generic tap on the calibrated control is %s, want a commit", req.Risk)
	}
	l.want(l.Approve(l.want(l.Propose("pad.press", pressFinish), core.Pending, "")), core.Succeeded, "")
	l.wantEffects("onward")
}

func TestATapAtAPointIsJudgedAndRechecked(t *testing.T) {
	l := startPad(t)
	l.markRight("knob")
	l.Phone.ReplaceText("Knob", "Pay now")
	req := l.want(l.Propose("pad.press", `{"text":"Knob"}`), core.Pending, "")
	if req.Risk != core.Commit {
		t.Errorf("%s is %s", req.Summary, req.Risk)
	}
	l.must(l.Phone.Inside(padApp, func(c *sim.Context) { c.Go("more") }))
	l.want(l.Approve(req), core.Stale, "")
	l.wantRefusal(`{"text":"knbo"}`, "the named points are knob")
}

func TestChangingPoints(t *testing.T) {
	l := startPad(t)
	ctx, owner := t.Context(), l.Operator
	cursor, err := l.Runtime.Store().Head(ctx)
	l.must(err)
	l.markRight("knob")
	before, err := owner.Points(ctx)
	l.must(err)

	viewer := l.Runtime.Operator(door.Person{Name: "guest", Role: core.Viewer})
	if _, err := viewer.ChangePoints(ctx, calibrate.Change{Remove: before}); !errors.Is(err, core.Forbidden) {
		t.Errorf("a viewer's change gave %v", err)
	}
	for _, bad := range []door.Place{{Name: "far", At: screen.Point{X: 540}}, {Name: "pad.nothing"}, {Name: "two words"}} {
		if _, err := owner.Mark(ctx, door.Marking{Screen: l.look(), Places: []door.Place{{Name: "good"}, bad}}); err == nil {
			t.Errorf("%+v was saved", bad)
		}
	}
	undo, err := owner.Mark(ctx, door.Marking{Screen: l.look(), Places: []door.Place{{Name: "knob"}, {Name: "new"}}})
	l.must(err)
	_, err = owner.ChangePoints(ctx, undo)
	l.must(err)
	if after, _ := owner.Points(ctx); len(after) != 1 || after[0].At != before[0].At {
		t.Errorf("after refusals and an undo the points are %+v, want %+v", after, before)
	}

	following, stop := context.WithCancel(ctx)
	var first store.Entry
	_ = l.Runtime.Store().Follow(following, cursor, func(e store.Entry) {
		if first.Note == "" {
			first = e
		}
		stop()
	})
	if first.Actor != "tester" || !strings.HasPrefix(first.Note, "calibrated knob at "+before[0].At.String()) {
		t.Errorf("the journal says %+v", first)
	}
}

func TestGeometryCheck(t *testing.T) {
	for fault, want := range map[sim.Fault]string{
		"":               "",
		sim.SizeOverride: "Size:note Density:note",
		sim.Landscape:    "Rotation:note",
		sim.InputDenied:  "Input:fail",
		sim.SecureWindow: "Screenshot:note",
		sim.NeverIdle:    "Elements:note",
	} {
		t.Run(string(fault), func(t *testing.T) {
			l := startPad(t)
			if fault != "" {
				l.Phone.SetFault(fault, true)
			}
			checks, err := l.Operator.CheckGeometry(t.Context(), "")
			l.must(err)
			var got []string
			for _, c := range checks {
				if c.Grade != calibrate.Pass {
					got = append(got, c.Name+":"+string(c.Grade))
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("the checks are %+v, want %q", checks, want)
			}
		})
	}
}
