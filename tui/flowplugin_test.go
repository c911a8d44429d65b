package tui_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/base/simapps"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/external"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

func pocketPhone(serial string, sdk, width, height int) *sim.Phone {
	return sim.NewPhone(sim.Options{Serial: serial, SDK: sdk, Width: width, Height: height, Density: 160, Apps: []sim.App{simapps.Pocket()}})
}

// It follows docs/flow-plugins.md.
func TestAnAppWithNoPluginGetsAnApprovedCalibratedAction(t *testing.T) {
	t.Parallel()
	recent, older := pocketPhone("recent", 34, 360, 800), pocketPhone("older", 29, 400, 720)
	g := consoletest.Gate(t, gatetest.Options{Phones: []*sim.Phone{recent, older}, Load: external.Loader{}.Load})
	wireframe := config.Console{Picture: "wireframe"}
	c := atRest(consoletest.Open(t, g, consoletest.Options{
		Width: 120, Height: 36, Console: wireframe, Explore: &explore.Start{Device: "recent"},
		EnablePlugin: func(ctx context.Context, dir string) error {
			g.SetConfig(fmt.Sprintf("plugins: {pocket: {package: %q, wait_seconds: 0}}", "file:"+dir))
			return g.Operator.ManagePlugin(ctx, door.Managing{Plugin: "pocket", Action: door.Enable})
		},
	}).Want("Tree"))

	atRest(c.Press(keys.Record, keys.Launch).Want("Open an app").Type("pocket").Key("enter").Want("REC 1"))
	atRest(choose(c, "New").Press(keys.TapHere).Want("REC 2"))
	atRest(choose(c, "#recipient").Press(keys.TypeText).Type("Ana").Key("enter").Want("REC 4")).Press(keys.Parameter).Type("to").Key("enter")
	atRest(choose(c, "#amount").Press(keys.TypeText).Type("5").Key("enter").Want("REC 6")).Press(keys.Parameter).Type("amount").Key("enter")
	atRest(choose(c, "#pay").Press(keys.TapHere).Want("is a pay button", "Confirm").Read().Key("y").Want("REC 7"))
	choose(c, "You paid").Press(keys.Assert).Want("REC 8")
	choose(c, "#balance").Press(keys.ReadText).Key("enter").Want("REC 9")

	c.Press(keys.MakePlugin).Want("{to}, {amount}").Type("android.pay").Key("tab").Type("Pay ${amount} to {to}").Key("enter").Want("a plugin android already")
	c.Key("shift+tab", "ctrl+u").Type("pocket.pay").Key("enter").Want("Offer pocket.pay to agents?", "The committing step is")
	c.Key("y").Want("Agents can now propose pocket.pay").WantNo("REC")

	pay := func(phone string) core.Request {
		req, err := g.Agent.Propose(t.Context(), door.Proposal{Capability: "pocket.pay", Device: phone, Params: []byte(`{"to": "Zoe (work)", "amount": 12.5}`)})
		if err != nil {
			t.Fatal(err)
		}
		c.Key("1").Want(`Pay $12.5 to "Zoe (work)"`)
		return g.Wait(g.Approve(req))
	}
	wantPaid := func(phone *sim.Phone, req core.Request, payments int, balance string) {
		t.Helper()
		if effects := phone.Effects(); req.State != core.Succeeded || len(effects) != payments || !strings.Contains(req.Result.Text, balance) ||
			effects[payments-1].Fields["to"] != "Zoe (work)" || effects[payments-1].Fields["amount"] != "12.5" {
			t.Fatalf("it is %s %q with %+v, and the effects are %v", req.State, req.Error, req.Result, effects)
		}
	}
	wantPaid(recent, pay("recent"), 2, `balance: "$82.50"`)

	if req := pay("older"); req.State != core.Failed || !strings.Contains(req.Error, "tapgate calibrate pocket") || len(older.Effects()) > 0 {
		t.Fatalf("before calibration it is %s %q, with the effects %v", req.State, req.Error, older.Effects())
	}
	c.Model.Close()
	c = consoletest.Open(t, g, consoletest.Options{Width: 120, Height: 36, Console: wireframe, Calibrate: &calibration.Start{Plugin: "pocket", Device: "older"}})
	c.Want("enter goes on").Press(keys.Open).Want("unchecked", "w check").Press(keys.WalkScreens).Want("nothing matches on the first screen")
	// The check then goes to the missing control's screen, and its key is offered again once it is there.
	c.Want("w check", "$100.00").Press(keys.MoveCrosshair, keys.Up).Want("id=fab").Press(keys.Open).Want("Saved new_entry")
	c.Want("w check").Press(keys.WalkScreens).Want("pocket: 4 working")
	if len(older.Effects()) > 0 {
		t.Fatalf("the checks had the effects %v", older.Effects())
	}
	wantPaid(older, pay("older"), 1, `balance: "$87.50"`)
}
