package android_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
)

const form = "com.example.form"

func TestTypingIntoAFormattedField(t *testing.T) {
	t.Parallel()
	d := start(t, "")
	for _, tt := range []struct {
		typed, shown string
		state        core.State
	}{{"2025550142", "(202) 555-0142", core.Succeeded}, {"1250", "12.50", core.Failed}, {"12345", "12 34", core.Failed}} {
		d.Phone.Install(sim.App{Package: form, Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
			if c.Get("number") == tt.typed { // as a TextWatcher does
				c.Set("number", tt.shown)
			}
			return ui.Column(c.Field("number", "Number").Focus())
		}}})
		d.open(form)
		want(t, "typing "+tt.typed, d.call("type", jsonf(`{"text":%s}`, tt.typed)).says("holds", tt.shown).State, tt.state)
	}
}

func TestTypingIntoAFieldThatCannotBeRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const dump = "uiautomator dump /dev/tty"
		for _, tree := range []string{"", `<hierarchy rotation="0" />`, `<hierarchy rotation="0"><node package="` + form + `" bounds="[0,0][540,1200]"/></hierarchy>`} {
			d := start(t, "")
			d.Phone.Install(sim.App{Package: form, Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
				return ui.Column(c.Field("body", "Body").Focus())
			}}})
			d.open(form)
			d.Phone.Replay(sim.Reply{Command: dump, Stdout: tree})
			d.refused("type", `{"text":"hello","clear_first":true}`).says("cannot be cleared")
			a := d.call("type", `{"text":"hello"}`).says("unchecked")
			want(t, "the state", a.State, core.Succeeded)
			want(t, "the times that it asked", len(a.asked), 1)
			d.wantScreen("hello")
		}
	})
}

func TestAScrollMovesTheListUnderAMap(t *testing.T) {
	t.Parallel()
	d := start(t, "")
	d.Phone.Install(sim.App{Package: form, Screens: map[string]sim.Screen{"main": func(*sim.Context) *ui.View {
		stops := ui.List()
		for i := range 12 {
			stops.Add(ui.Item(func() {}, ui.Text(fmt.Sprintf("Stop %02d", i))))
		}
		return ui.Column(ui.Column().Desc("Map").OnTap(func() {}).Height(660), stops)
	}}})
	d.open(form)
	d.call("scroll", `{"direction":"down"}`)
	d.wantScreen("Stop 04")
	d.call("scroll_find", `{"text":"Stop 11"}`).says("Found")
}

func TestTypingIntoARowOfBoxes(t *testing.T) {
	t.Parallel()
	d := start(t, "")
	for shown, state := range map[string]core.State{"4821": core.Succeeded, "4811": core.Failed} {
		d.Phone.Install(sim.App{Package: form, Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
			if c.Get("0") == "4821" { // as a TextWatcher does
				for i, digit := range shown {
					c.Set(fmt.Sprint(i), string(digit))
				}
			}
			return ui.Column(ui.Row(c.Field("0", "").Grow().Focus(), c.Field("1", "").Grow(), c.Field("2", "").Grow(), c.Field("3", "").Grow()))
		}}})
		d.open(form)
		want(t, "typing 4821, shown as "+shown, d.call("type", `{"text":"4821"}`).State, state)
	}
}

func TestAPlanOrFlowThatCannotBeTypedIsRefusedUnasked(t *testing.T) {
	t.Parallel()
	d := start(t, "")
	d.refused("plan", `{"steps":[{"capability":"key","params":{"key":"home"}},{"capability":"type","params":{"text":"Olá"}}]}`).says("step 2", "helper")
	d.refused("plugin_action", `{"plugin":"android","action":"flow","params":`+encoded(batch(nil, "- back\n- inputText: Olá"))+`}`).says("step 2", "helper")
}
