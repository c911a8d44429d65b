package tui_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

func TestPhonesComeAndGoWithRemedies(t *testing.T) {
	c := atTill(t).Want("● Pixel 8")
	c.Server.SetState(c.Phone, "unauthorized")
	c.Want("is unauthorized", "debugging")
	c.Press(keys.ShowDevices, keys.Preflight).Want("Cannot preflight")
	c.Server.Unplug(c.Phone)
	c.Want("Attach a phone")
	c.Server.Plug(c.Phone)
	c.Want("(API 34)", "unlocked", tillApp)
}

func TestTheHelperIsOfferedForAPhoneWithoutIt(t *testing.T) {
	phone := smallPhone(t, "A1")
	c := consoletest.Start(t, gatetest.Options{Phones: []*sim.Phone{phone}, Rig: adb.Fastest})
	c.Press(keys.ShowDevices).Want("tapgate helper install --device A1")
}

func TestPreflightLogAndAlias(t *testing.T) {
	c := atTill(t).Press(keys.ShowDevices).Want("unlocked")
	c.Press(keys.Preflight).Want("Ready for agents", "taps and keys are accepted")

	c.Phone.Log('I', "Till", "drawer opened")
	c.Press(keys.Logcat).Want("drawer opened").Press(keys.Filter).Type("jam").Key("enter").WantNo("drawer opened")
	c.Phone.Log('E', "Till", "paper jam")
	c.Want("paper jam").Press(keys.Back).Want("drawer opened").Press(keys.Back).WantNo("paper jam")

	c.Press(keys.Alias).Type("counter").Key("enter").Want("● counter")
	c.Press(keys.Alias).Key("ctrl+u", "enter").Want("● Pixel 8")
}

func TestPairAndConnect(t *testing.T) {
	c := atTill(t).Press(keys.ShowDevices)
	c.Server.Advertise(smallPhone(t, "afar"), sim.Wireless{Address: "192.0.2.7:5555", PairAddress: "192.0.2.7:37000", PairCode: "481516"})
	c.Press(keys.Pair).Type("192.0.2.7:37000").Key("tab").Type("481516").Want("••••••").Key("enter")
	c.Want("Confirm").Read().Press(keys.Confirm).Want("Connect to  192.0.2.7:")
	c.Type("5555").Key("enter").Want("2 phones")
}

func TestHundredPhonesAreNarrowed(t *testing.T) {
	t.Parallel()
	g := tillGate(t)
	var phones []core.Device
	for i := range 100 {
		phones = append(phones, core.Device{
			ID: fmt.Sprint("p", i), Model: fmt.Sprint("Model-", i), State: "device", Locked: i%10 == 0,
			Server: fmt.Sprint("rack", i%4), Groups: []string{[]string{"even", "odd"}[i%2]},
		})
	}
	c := consoletest.Open(t, g, consoletest.Options{Operator: replay{g.Operator, door.Event{Kind: door.Sync, Devices: phones}}})
	c.Press(keys.ShowDevices).Want("100 phones").Press(keys.Group).Type("rack2").Key("enter").Want("25 of 100")
	c.Press(keys.Filter).Type("locked").Key("enter").Want("5 of 100", "Model-90")
	c.Press(keys.Back, keys.Back, keys.Group).Type("odd").Key("enter").Want("50 of 100")
}

func TestJournalSearchesFiltersAndPages(t *testing.T) {
	c := atTill(t).Press(keys.ShowJournal).Want("Nothing yet.")
	c.Deny(c.Propose("android.tap", `{"text":"Pay"}`), "too dear")
	c.Until("the denial", func() bool { return c.Pass(time.Second).Has("too dear") }).Want("Checkout", "┏━")
	for i := range 55 {
		c.Run("errands.read", fmt.Sprintf(`{"text":"n%02d"}`, i))
	}
	c.Press(keys.Refresh).Want("without reads", `Tap "Pay"`).WantNo("Errand")
	c.Press(keys.Filter).Type("n17").Key("enter").Want(`Errand "n17"`).Press(keys.Back).WantNo("Errand")
	c.Press(keys.Reads).Want(`"n54"`, "page 1").Press(keys.Older).Want(`"n04"`, "page 2", `Tap "Pay"`)
	c.Press(keys.Older).Want("oldest page").Press(keys.Newer).Want(`"n54"`)

	c.Press(keys.Filter).Type("n17").Key("enter").Want(`"n17"`).WantNo(`"n54"`).Press(keys.Open, keys.Last).Want("did n17").Key("esc")
	c.Press(keys.Narrow).Type("state denied").Key("enter").Want("Nothing matches.")
	c.Press(keys.Back).Want("too dear").WantNo("Errand").Press(keys.Back).Want(`"n54"`)
	c.Press(keys.Verify).Want("intact: 56 requests")
}

func TestTheHelperIsOfferedUntilItIsInstalled(t *testing.T) {
	const offer = "tapgate helper install"
	c := consoletest.Start(t, gatetest.Options{Rig: adb.Fastest}).Want("Connect an agent", offer)
	c.Phone.Install(sim.App{Package: adb.HelperApp, Version: "1"})
	c.Phone.Install(sim.App{Package: adb.HelperKeyboardApp})
	if err := c.Phone.WriteFile("/data/local/tmp/tapgate-agent-device", nil); err != nil {
		t.Fatal(err)
	}
	c.Restart()
	consoletest.Open(t, c.Gate, consoletest.Options{}).Want("Connect an agent", "Pixel 8").WantNo(offer)
}
