package gate_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

func TestAPluginsControlSettlesOnlyWhatIsNotRecognised(t *testing.T) {
	t.Parallel()
	tap := inputTool("tap", func(p aimParams) core.Input { return tapText(p.Text) })
	tap.Generic = false
	g := gatetest.Start(t, gatetest.Options{
		Phones: []*sim.Phone{sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210, Apps: []sim.App{shop()}})},
		Plugins: []core.Plugin{tools(), plugin{capabilities: []core.Capability{tap}, info: core.Info{Name: "shop", TargetApps: []string{shopApp}, Locators: []core.Locator{
			{Name: "reveal", Selectors: []screen.Selector{{Text: "Reveal"}}}, {Name: "pay", Selectors: []screen.Selector{{Text: "Pay"}}},
		}}}},
	})
	if err := g.Phone.Open(shopApp); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		capability, label string
		want              core.Risk
	}{{"lab.tap", "Reveal", core.Commit}, {"shop.tap", "Pay", core.Commit}, {"shop.tap", "Reveal", core.Act}} {
		if req := g.Propose(tt.capability, `{"text":"`+tt.label+`"}`); req.Risk != tt.want {
			t.Errorf("%s on %s is %s because %s, want %s", tt.capability, tt.label, req.Risk, req.Why, tt.want)
		}
	}
}
