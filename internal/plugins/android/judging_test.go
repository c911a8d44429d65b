package android_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
)

func TestWhatHidesItsEffectAsks(t *testing.T) {
	const app = "com.example.wallet"
	long := strings.Repeat("word ", 10) + "end"
	d := start(t, "")
	d.Phone.Install(sim.App{Package: app, Label: "Wallet", Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
		return ui.Column(ui.Text("Swipe up to pay"), ui.Switch(true, func() {}).ID("roaming"),
			c.Field("body", "Body"), ui.Button("Drafts", func() { c.Set("body", strings.ToUpper(long)) }))
	}}})
	d.open(app)
	d.ok(core.Commit, "scroll", `{"direction":"down"}`)
	d.ok(core.Commit, "key", `{"key":"volume_up"}`)
	for tool, arguments := range map[string]string{"tap": `{"resource_id":"roaming"}`, "settings": `{"action":"set","setting":"wifi","value":"off"}`} {
		if summary := d.ok(core.Commit, tool, arguments).Summary; !strings.Contains(summary, "(on → off)") {
			t.Errorf("%q does not say how the switch moves", summary)
		}
	}

	d.ok(core.Act, "tap", `{"resource_id":"body"}`)
	d.ok(core.Act, "type", `{"text":"`+long+`"}`)
	d.ok(core.Act, "type", `{"text":"mine","clear_first":true}`)
	d.ok(core.Act, "tap", `{"text":"Drafts"}`)
	d.ok(core.Commit, "type", `{"text":"not mine","clear_first":true}`)
}
