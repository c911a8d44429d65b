package gate_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	shopApp  = "com.example.shop"
	settings = "com.android.settings"
)

// shop has a harmless button, a committing one, and a password field.
func shop() sim.App {
	return sim.App{Package: shopApp, Label: "Shop", Activity: ".Main", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(
				ui.Title("Checkout"), ui.Text("Total: 12 EUR").ID("total"), ui.Text("10:41").ID("clock"),
				ui.Button("Details", func() { c.Effect("details") }).ID("details"),
				ui.Button("Pay", func() { c.Effect("paid") }).ID("pay"),
				c.Field("note", "Note"), c.Field("password", "Password").Password().Desc("Password"),
				ui.Button("Sign in", func() { c.Effect("signed in", "password", c.Get("password")) }),
				ui.Button("Reveal", func() { c.Set("revealed", c.Get("password")) }), ui.Text(c.Get("revealed")+c.Saved()["receipt"]),
			).Pad(16, 16).Gap(8)
		},
	}}
}

type plugin struct {
	info         core.Info
	capabilities []core.Capability
}

func (p plugin) Info() core.Info                 { return p.info }
func (p plugin) Capabilities() []core.Capability { return p.capabilities }

type aimParams struct {
	Text    string `json:"text,omitempty"`
	Element int    `json:"element,omitempty"`
	X       int    `json:"x,omitempty"`
	Y       int    `json:"y,omitempty"`
	Scaled  bool   `json:"scaled,omitempty"`
}

type planParams struct {
	Taps []string `json:"taps"`
}

func inputTool(name string, input func(aimParams) core.Input) core.Capability {
	return core.Capability{
		Name: name, Description: name, Generic: true, Parameters: core.SchemaOf[aimParams](),
		Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p aimParams) (core.Intent, error) {
			return core.Intent{Input: new(input(p))}, nil
		}),
	}
}

func tapText(text string) core.Input {
	return core.Tap(core.Aim{Selector: screen.Selector{Text: text}})
}

// tools are the least that stands in for the generic tools.
func tools() core.Plugin {
	return plugin{core.Info{Name: "lab"}, []core.Capability{
		inputTool("tap", func(p aimParams) core.Input {
			in := tapText(p.Text)
			in.At, in.On.Element, in.On.Scaled = screen.Point{X: p.X, Y: p.Y}, p.Element, p.Scaled
			return in
		}),
		inputTool("type", func(p aimParams) core.Input { return core.Type(p.Text) }),
		inputTool("key", func(p aimParams) core.Input { return core.Key(p.Text) }),
		inputTool("launch", func(p aimParams) core.Input { return core.Launch(p.Text) }),
		{Name: "look", Description: "look", Risk: core.Read, Generic: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			look, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true, Picture: true})
			if err != nil {
				return core.Result{}, err
			}
			return core.Result{Text: look.Tree.Describe(), Data: look.Picture != nil}, call.Phone.Shown(ctx, look, 0.5)
		}},
		{
			Name: "plan", Description: "plan", Generic: true, Parameters: core.SchemaOf[planParams](),
			Prepare: func(context.Context, *core.Call) (core.Intent, error) { return core.Intent{Roams: true}, nil },
			Run: core.WithParams(func(ctx context.Context, call *core.Call, p planParams) (core.Result, error) {
				for _, text := range p.Taps {
					params, _ := json.Marshal(aimParams{Text: text})
					if _, err := call.Step(ctx, "lab.tap", params); err != nil {
						return core.Result{}, err
					}
				}
				return core.Result{}, nil
			}),
		},
	}}
}

// lab is a runtime whose phone shows the shop. Extra capabilities belong to a plugin "shop" for that app.
type lab struct {
	*gatetest.Gate
	t *testing.T
}

func start(t *testing.T, config string, extra ...core.Capability) lab {
	t.Helper()
	t.Parallel()
	return startAlone(t, config, extra...)
}

// startAlone is start for a synctest bubble, which cannot run in parallel.
func startAlone(t *testing.T, config string, extra ...core.Capability) lab {
	t.Helper()
	phone := sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210})
	phone.Install(shop())
	for i := range extra {
		extra[i].Description = extra[i].Name
	}
	shopPlugin := plugin{core.Info{Name: "shop", DisplayName: "Shop", TargetApps: []string{shopApp}}, extra}
	l := lab{gatetest.Start(t, gatetest.Options{Config: config, Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{tools(), shopPlugin}}), t}
	l.must(phone.Open(shopApp))
	return l
}

// doing is a Run that makes these inputs.
func doing(inputs ...core.Input) func(context.Context, *core.Call) (core.Result, error) {
	return func(ctx context.Context, call *core.Call) (core.Result, error) {
		for _, in := range inputs {
			if err := call.Phone.Do(ctx, in); err != nil {
				return core.Result{}, err
			}
		}
		return core.Result{}, nil
	}
}

const (
	details  = `{"text":"Details"}`
	pay      = `{"text":"Pay"}`
	allowAct = "policy: [{effect: allow, risk: act}]"
)

func (l lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l lab) want(req core.Request, state core.State, inError string) core.Request {
	l.t.Helper()
	if state.Settled() {
		req = l.Wait(req)
	}
	if req.State != state || !strings.Contains(req.Error, inError) {
		l.t.Fatalf("%s is %s (%q), want %s (%q)", req.Summary, req.State, req.Error, state, inError)
	}
	return req
}

func (l lab) wantEffects(want ...string) {
	l.t.Helper()
	var got []string
	for _, e := range l.Phone.Effects() {
		got = append(got, e.Kind)
	}
	if !slices.Equal(got, want) {
		l.t.Errorf("the phone did %q, want %q", got, want)
	}
}

func (l lab) wantNoInput() {
	l.t.Helper()
	if inputs := l.Phone.Inputs(); len(inputs) > 0 {
		l.t.Errorf("the phone received %v", inputs)
	}
}

// held returns a request once it says that it waits for that.
func (l lab) held(req core.Request, note string) core.Request {
	l.t.Helper()
	return l.Until(func(r core.Request) bool { return r.ID == req.ID && strings.Contains(r.Note, note) })
}

func (l lab) agent(name, connection string) door.Agent {
	return l.Runtime.Agent(door.Peer{Name: name, Channel: core.Stdio, Connection: connection})
}

func (l lab) proposeAs(agent door.Proposer, capability, params string) core.Request {
	l.t.Helper()
	req, err := agent.Propose(l.t.Context(), door.Proposal{Capability: capability, Params: json.RawMessage(params)})
	l.must(err)
	return req
}

func (l lab) treeReads() (count int) {
	for _, command := range l.Phone.Commands() {
		if strings.Contains(command, "uiautomator") {
			count++
		}
	}
	return count
}
