package simapps

import (
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// dialer's effect is "called" (number).
func dialer() sim.App {
	call := func(c *sim.Context, number string) {
		c.Call(number)
		c.Go("call", "number", number)
	}
	pad := func(c *sim.Context) *ui.View {
		button := ui.Button("Call", func() { call(c, c.Get("digits")) }).ID("dialpad_voice_call_button").Enabled(c.Get("digits") != "")
		return ui.Column(ui.Space(), c.Field("digits", "").Size(28), button).Pad(24, 48).Gap(24)
	}
	inCall := func(c *sim.Context) *ui.View {
		return ui.Column(ui.Title(c.Get("number")).ID("contactgrid_contact_name").Center()).Pad(24, 96)
	}
	return sim.App{
		Package: "com.google.android.dialer", Label: "Phone", Activity: ".extensions.GoogleDialtactsActivity", System: true,
		Screens: map[string]sim.Screen{"main": pad, "call": inCall},
		Filters: []sim.Filter{
			{Action: "DIAL", Prefix: "tel:", Open: func(c *sim.Context) { c.Set("digits", c.Intent.After("tel:")) }},
			{Action: "CALL", Prefix: "tel:", Open: func(c *sim.Context) { call(c, c.Intent.After("tel:")) }},
		},
	}
}
