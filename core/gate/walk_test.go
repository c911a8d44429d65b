package gate_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

const kioskApp = "com.example.kiosk"

func kiosk() sim.App {
	return sim.App{Package: kioskApp, Label: "Kiosk", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(
				ui.Button("Pay now", func() { c.Effect("paid") }).ID("pay"),
				ui.Button("Overview", func() { c.Effect("ordered") }).ID("order"),
				ui.Button("Help", func() {}).ID("help"),
				ui.Row(ui.Button("Knob", func() {}).ID("knob"), ui.Button("Knob", func() {}).ID("knob")),
				ui.Button("More", c.To("more")).ID("more"),
			).Pad(16, 16).Gap(8)
		},
		"more": func(*sim.Context) *ui.View {
			return ui.List(ui.Text("Top").Height(500), ui.Text("Middle").Height(500), ui.Text("Goal").ID("goal").Height(100))
		},
	}}
}

// startKiosk has a locator for each id, of which only order is declared to commit.
func startKiosk(t *testing.T, policy string, screens ...core.Screen) lab {
	t.Helper()
	info := core.Info{Name: "kiosk", TargetApps: []string{kioskApp}, Screens: screens, Settings: &jsonschema.Schema{}}
	for _, id := range []string{"pay", "order", "help", "knob", "more", "goal"} {
		info.Locators = append(info.Locators, core.Locator{Name: id, Selectors: []screen.Selector{{ResourceID: id}}, Commits: id == "order"})
	}
	phone := sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210, Apps: []sim.App{kiosk()}})
	return lab{gatetest.Start(t, gatetest.Options{
		Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{plugin{info: info}}, Config: "plugins: {kiosk: {wait_seconds: 0}}\npolicy: [" + policy + "]",
	}), t}
}

func (l lab) walk() core.Request {
	l.t.Helper()
	req, err := l.Operator.Propose(l.t.Context(), door.Proposal{Capability: "kiosk." + calibrate.WalkCapability})
	l.must(err)
	return l.Wait(req)
}

func (l lab) wantFinding(name string, outcome calibrate.Outcome, why string) {
	l.t.Helper()
	standings, err := l.Operator.Survey(l.t.Context(), door.Surveying{})
	l.must(err)
	var got calibrate.Finding
	for _, s := range standings {
		if s.Name == name {
			got = s.Finding
		}
	}
	if got.Outcome != outcome || !strings.Contains(got.Why, why) {
		l.t.Errorf("%s is %s (%s), want %s (%s)", name, got.Outcome, got.Why, outcome, why)
	}
}

func TestAWalkStopsBeforeACommitWhateverIsAllowed(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name string
		move core.Move
		why  string
	}{
		{"a declared commit", core.Move{Tap: "order"}, "order, which commits"},
		{"a declared commit, picked by selector", core.Move{Pick: []screen.Selector{{ResourceID: "order"}}}, "stopped before"},
		{"a commit that only the judge knows", core.Move{Tap: "pay"}, "stopped before"},
		{"a call", core.Move{Open: &adb.Intent{Action: "android.intent.action.CALL", Data: "tel:5550100"}}, "places a call"},
		{"a draft", core.Move{Open: &adb.Intent{Data: "sms:5550100?body=hi", Package: sim.MessagesPackage}}, "would fill in a draft"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			l := startKiosk(t, "{effect: allow, risk: commit, capability: kiosk.check_locators}", core.Screen{Name: "the end", Via: []core.Move{tt.move}, Shows: []string{"goal"}})
			l.walk()
			l.wantFinding("kiosk.goal", calibrate.NotReached, tt.why)
			requests, err := l.Operator.Requests(t.Context(), core.Query{})
			if l.must(err); len(l.Phone.Effects()) > 0 || len(requests) != 1 {
				t.Errorf("the effects are %v, in %d requests; want none, and nobody asked", l.Phone.Effects(), len(requests))
			}
		})
	}
}

func TestAWalkTellsMissingFromNotReached(t *testing.T) {
	t.Parallel()
	l := startKiosk(t, "",
		core.Screen{Name: "the start", Shows: []string{"more", "help", "knob"}},
		core.Screen{Name: "a long page", Via: []core.Move{{Tap: "more"}}, Shows: []string{"goal"}},
		core.Screen{Name: "the help", Via: []core.Move{{Tap: "help"}}, Shows: []string{}},
	)
	l.walk()
	l.wantFinding("kiosk.goal", calibrate.Found, "") // below the fold
	l.wantFinding("kiosk.pay", calibrate.Found, "")  // on no declared screen
	l.wantFinding("kiosk.knob", calibrate.Lost, "2 controls match on the start")

	l = startKiosk(t, "", core.Screen{Name: "the help", Via: []core.Move{{Tap: "help"}}, Shows: []string{"goal"}})
	l.walk()
	l.wantFinding("kiosk.goal", calibrate.NotReached, "changed nothing")

	l = startKiosk(t, "")
	l.walk()
	l.wantFinding("kiosk.more", calibrate.Found, "")
	l.wantFinding("kiosk.goal", calibrate.NotReached, "does not say which screen")
}

func TestAWalkThatCannotStartSendsNothing(t *testing.T) {
	t.Parallel()
	wantRefused := func(l lab, why string) {
		t.Helper()
		if req := l.walk(); req.State == core.Succeeded || req.Ran || !strings.Contains(req.Error, why) {
			t.Errorf("the walk is %s (%s), and ran: %v; want %q", req.State, req.Error, req.Ran, why)
		}
	}
	wantRefused(startKiosk(t, "{effect: deny, app: "+kioskApp+"}"), "the policy denies it")

	l := startKiosk(t, "")
	if err := l.Refusal("kiosk."+calibrate.WalkCapability, ""); !errors.Is(err, core.Forbidden) {
		t.Errorf("an agent's walk gave %v", err)
	}
	l.Phone.Lock()
	wantRefused(l, "locked")
	l.Phone.Unlock()
	l.must(l.Phone.Uninstall(kioskApp))
	wantRefused(l, "not installed")
	l.wantFinding("kiosk.pay", calibrate.NotReached, "not installed")
}

func TestAScreenMustBeWellFormed(t *testing.T) {
	t.Parallel()
	for want, s := range map[string]core.Screen{`names the locator "gaol"`: {Shows: []string{"gaol"}}, "exactly one of": {Via: []core.Move{{}}}} {
		if err := startKiosk(t, "", s).Refusal("kiosk."+calibrate.WalkCapability, ""); !strings.Contains(err.Error(), want) {
			t.Errorf("the plugin gave %q, want %q", err, want)
		}
	}
}

func TestAWalkWaitsOnlyOnceForAMissingLocator(t *testing.T) {
	t.Parallel()
	looks := func(screens ...core.Screen) int64 {
		l := startKiosk(t, "", screens...)
		var n atomic.Int64
		l.Phone.OnCommand(func(line string) { n.Add(int64(strings.Count(line, "uiautomator dump"))) })
		l.walk()
		l.wantFinding("kiosk.goal", calibrate.Lost, "on the start")
		return n.Load()
	}
	start := core.Screen{Name: "the start", Shows: []string{"more", "help", "goal"}}
	beyond := core.Screen{Name: "beyond", Via: []core.Move{{Tap: "goal"}}, Shows: []string{"knob"}}
	if alone, both := looks(start), looks(start, beyond); alone == 0 || both != alone {
		t.Errorf("it read the screen %d times, and %d with a way through the missing locator", alone, both)
	}
}
