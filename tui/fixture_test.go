package tui_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
)

const tillApp = "com.example.till"

// smallPhone is cheap to draw, and shows a till with a harmless and a committing button.
func smallPhone(t testing.TB, serial string) *sim.Phone {
	till := sim.App{Package: tillApp, Label: "Till", Activity: ".Main", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(
				ui.Title("Checkout"), ui.Text("Total: 12 EUR"),
				ui.Button("Details", func() { c.Effect("details") }), ui.Space(),
				ui.Button("Help", func() { c.Effect("help") }), ui.Space(),
				ui.Button("Pay", func() { c.Effect("paid") }),
			).Pad(16, 16).Gap(24)
		},
	}}
	opts := sim.Pixel8()
	opts.Serial, opts.Width, opts.Height, opts.Density, opts.Apps = serial, 360, 800, 160, []sim.App{till}
	phone := sim.NewPhone(opts)
	if err := phone.Open(tillApp); err != nil {
		t.Fatal(err)
	}
	return phone
}

// errands is a plugin that needs no phone.
type errands struct{ finish chan struct{} }

type errandParams struct {
	Text string `json:"text"`
}

func (errands) Info() core.Info {
	return core.Info{Name: "errands", DisplayName: "Errands", Instructions: "Run errands one at a time.", Warnings: []string{"The van is old."}}
}

func (e errands) Capabilities() []core.Capability {
	prepare := core.WithParams(func(_ context.Context, _ *core.Call, p errandParams) (core.Intent, error) {
		return core.Intent{Summary: `Errand "` + p.Text + `"`}, nil
	})
	echo := core.WithParams(func(_ context.Context, _ *core.Call, p errandParams) (core.Result, error) {
		return core.Result{Text: "did " + p.Text}, nil
	})
	schema := core.SchemaOf[errandParams]()
	return []core.Capability{
		{Name: "act", Description: "Acts.", Generic: true, NoDevice: true, Parameters: schema, Prepare: prepare, Run: echo},
		{Name: "read", Description: "Reads.", Risk: core.Read, NoDevice: true, Parameters: schema, Prepare: prepare, Run: echo},
		{
			Name: "post", Description: "Commits.", RequiresApproval: true, NoDevice: true, Parameters: schema, Prepare: prepare, Run: echo,
			Keywords: []string{"letterbox"}, RateLimit: core.RateLimit{Limit: 5, Per: 1 << 42},
		},
		{Name: "choose", Description: "Asks.", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			answer, err := call.Ask(ctx, core.Question{Title: "Which size?", Options: []string{"small", "large"}})
			return core.Result{Text: answer}, err
		}},
		{Name: "slow", Description: "Takes time.", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			call.Progress("half way")
			select {
			case <-e.finish:
			case <-ctx.Done():
			}
			return core.Result{}, nil
		}},
	}
}

func tillGate(t testing.TB, plugins ...core.Plugin) *gatetest.Gate {
	if len(plugins) == 0 {
		plugins = []core.Plugin{errands{}}
	}
	return consoletest.Gate(t, gatetest.Options{Phones: []*sim.Phone{smallPhone(t, "till")}, Plugins: plugins})
}

func atTill(t *testing.T, plugins ...core.Plugin) *consoletest.Console {
	t.Parallel()
	return consoletest.Open(t, tillGate(t, plugins...), consoletest.Options{})
}

// asks proposes as the agent, and returns once the console lists the request.
func asks(c *consoletest.Console, capability, text string) core.Request {
	r := c.Propose(capability, `{"text":"`+text+`"}`)
	c.Want(`"` + text[:min(len(text), 4)])
	return r
}

func wantState(t *testing.T, c *consoletest.Console, r core.Request, want core.State) core.Request {
	t.Helper()
	if want.Settled() {
		c.Wait(r)
	}
	got, err := c.Operator.Request(t.Context(), r.ID)
	if err != nil || got.State != want {
		t.Fatalf("%s is %s (%s, %v), want %s\n%s", r.Summary, got.State, got.Error, err, want, c.Text())
	}
	return got
}

func wantEffects(t *testing.T, c *consoletest.Console, want string) {
	t.Helper()
	var got []string
	for _, effect := range c.Phone.Effects() {
		got = append(got, effect.Kind)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the phone did %q, want %q", got, want)
	}
}

func reportSpread(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}
