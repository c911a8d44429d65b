package android_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

var outages = map[string]struct{ cut, mend func(*desk) }{
	"unplugged":     {func(d *desk) { d.Server.Unplug(d.Phone) }, func(d *desk) { d.Server.Plug(d.Phone) }},
	"server killed": {func(d *desk) { d.Server.Kill() }, func(d *desk) { d.Server.Restart() }},
}

// awaitPhone calls as an agent would, until the phone answers again.
func (d *desk) awaitPhone() {
	d.t.Helper()
	eventually(d.t, "the phone come back", func() bool { return !d.call("screen_state", `{}`).isError })
}

func TestACutMidActionIsUnknownAndMends(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			d := start(t, "")
			d.open(notes)
			d.Phone.OnInput(func(sim.Input) { outage.cut(d) })
			d.ends(core.Unknown, "tap", `{"text":"Note 01"}`).says("Do not repeat it")
			d.Phone.OnInput(func(sim.Input) {})
			if a := d.call("look", `{}`); !a.isError || a.Ran {
				t.Errorf("a look with no phone gave %s", a.text)
			}

			outage.mend(d)
			d.awaitPhone()
			want(t, "the phone", d.ok(core.Read, "look", `{}`).says("Editing Note 01").Device, "A1")
			want(t, "the number of taps", len(d.Phone.Inputs()), 1)

			d.afterCommands(1, "touch /sdcard/x", func() { outage.cut(d) })
			d.ends(core.Unknown, "shell", `{"command":"touch /sdcard/x"}`)
			outage.mend(d)
			d.awaitPhone()
			d.ok(core.Act, "key", `{"key":"home"}`)
		})
	}
}

func TestACutWhileARequestWaitsLosesNothing(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			d := start(t, "")
			d.open(notes)
			request := d.Propose("android.tap", `{"text":"Note 01"}`)
			outage.cut(d)
			outage.mend(d)
			d.awaitPhone()
			want(t, "the state", d.Wait(d.Approve(request)).State, core.Succeeded)
			want(t, "the number of taps", len(d.Phone.Inputs()), 1)
		})
	}
}

func TestACutDuringAReadIsAPlainFailure(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			d := start(t, "")
			d.afterCommands(1, "logcat", func() { outage.cut(d) })
			d.ends(core.Failed, "logcat", `{"action":"search","pattern":"."}`).says("Nothing ran")
		})
	}
}

func TestUnpluggingOnePhoneLeavesTheOthersAlone(t *testing.T) {
	other := newPhone("B2")
	d := start(t, "", newPhone("A1"), other)
	other.OnInput(func(sim.Input) { d.Server.Unplug(d.Phone) })
	d.ok(core.Act, "key", `{"key":"home","device":"B2"}`)
	if a := d.call("key", `{"key":"home","device":"A1"}`); !a.isError || a.Ran {
		t.Errorf("a key for the phone that left gave %s", a.text)
	}
	want(t, "the number of keys on the phone that stayed", len(other.Inputs()), 1)
}
