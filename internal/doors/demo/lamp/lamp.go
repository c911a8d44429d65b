// Package lamp is the demo's case for calibration: a made-up app whose
// controls are poorly labelled, and a plugin for it that was written on a
// 1440x2960 phone.
package lamp

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
)

// Package is the app's.
const Package = "com.example.lamp"

// App has the effects brighter, dimmer, switched, timed and ordered.
func App() sim.App {
	return sim.App{Package: Package, Label: "Lamp", Screens: map[string]sim.Screen{"main": home}}
}

func home(c *sim.Context) *ui.View {
	const usual, step = 50, 10
	change, _ := strconv.Atoi(c.Get("change")) // empty is none
	// The two steps share an id and have no label, so only their place tells them apart.
	turn := func(glyph, effect string, by int) *ui.View {
		return ui.Icon(glyph, "", func() {
			c.Set("change", strconv.Itoa(max(-usual, min(change+by, 100-usual))))
			c.Effect(effect)
		}).ID("step").Size(40).Width(96).Fill(0x0b57d0).Ink(0xffffff).Center()
	}
	effect := func(kind string) func() { return func() { c.Effect(kind) } }
	return ui.Column(
		ui.Bar(nil, ui.Title("Desk lamp").Grow(), ui.Icon("•", "Power", effect("switched"))),
		ui.Column(ui.Text(fmt.Sprintf("%d %%", usual+change)).ID("level").Center()).Pad(0, 210).Center().Width(300).Height(460).Round(150).Fill(0xffe08a),
		turn("+", "brighter", step),
		turn("-", "dimmer", -step),
		ui.Row(ui.Button("Timer", effect("timed")).ID("timer"), ui.Space(), ui.Button("New bulb", effect("ordered")).ID("bulb_v2")).Pad(16, 8),
	).Gap(4)
}

// ReferenceSize is the screen that the plugin's points were taken on.
var ReferenceSize = screen.Size{Width: 1440, Height: 2960}

// Plugin has a capability for each locator, which presses it.
type Plugin struct{}

// Info implements [core.Plugin].
func (Plugin) Info() core.Info {
	byID := func(id string) []screen.Selector { return []screen.Selector{{ResourceID: id}} }
	return core.Info{
		Name: "lamp", DisplayName: "Lamp", Description: "Works the demo's made-up desk lamp.", TargetApps: []string{Package},
		Locators: []core.Locator{
			{Name: "power", Description: "the power button", Selectors: []screen.Selector{{Description: "Power"}}},
			{Name: "brighter", Description: "the + under the lamp", Reference: screen.Point{X: 720, Y: 2030}, ReferenceSize: ReferenceSize},
			{Name: "timer", Description: "the Timer button", Selectors: byID("timer")},
			// The app has been updated since, and this id is gone.
			{Name: "new_bulb", Description: "the button that orders a bulb", Selectors: byID("bulb_v1"), Commits: true},
		},
		Screens: []core.Screen{{Name: "the lamp's page", Shows: []string{"power", "brighter", "timer", "new_bulb"}}},
	}
}

// Capabilities implements [core.Plugin].
func (p Plugin) Capabilities() (all []core.Capability) {
	for _, locator := range p.Info().Locators {
		all = append(all, core.Capability{
			Name: locator.Name, Description: "Press " + locator.Description + ".", RequiresApproval: locator.Commits, Parameters: core.SchemaOf[struct{}](),
			Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
				if err := call.Phone.Do(ctx, core.Launch(Package)); err != nil {
					return core.Result{}, err
				}
				if err := call.Phone.Do(ctx, core.Tap(core.Aim{Locator: locator.Name})); err != nil {
					return core.Result{}, err
				}
				return core.Result{Text: "Pressed " + locator.Description + "."}, nil
			},
		})
	}
	return all
}
