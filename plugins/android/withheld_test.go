package android_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestADeniedAppDoesNotShowInTheShade(t *testing.T) {
	t.Parallel()
	d := start(t, denyBank)
	d.Phone.Notify(sim.Notification{Package: notes, Title: "Reminder", Text: "Buy milk"})
	d.call("key", `{"key":"notification"}`)
	want(t, "pictures of a shade without the bank", len(d.call("look", `{"include_image":true}`).images), 1)

	d.Phone.Notify(sim.Notification{Package: bank, Title: "Reminder", Text: "Your rent is overdue"})
	a := d.call("look", `{"include_image":true,"all_elements":true}`).says("Reminder", "Buy milk", "withheld").hides("overdue", "Bank")
	want(t, "pictures in a look", len(a.images), 0)
	d.ends(core.Failed, "screenshot", `{}`).says("withheld")
	d.call("tap", `{"text":"overdue"}`).says("not on the screen")
	d.ends(core.Denied, "tap", `{"selector":"withheld nth=1"}`)
	d.call("key", `{"key":"back","look":true}`).says("Settings")
}

func TestADeniedAppDoesNotShowAmongRecentApps(t *testing.T) {
	t.Parallel()
	d := start(t, denyBank)
	d.open(notes)
	d.call("key", `{"key":"recents","look":true}`).says("Notes").hides("withheld")

	d.open(bank)
	d.open(notes)
	d.call("key", `{"key":"recents","look":true}`).says("withheld").hides("Bank")
	d.ends(core.Failed, "screenshot", `{}`).says("withheld")
	d.ends(core.Denied, "tap", `{"text":"withheld"}`)
	d.call("key", `{"key":"home"}`)
	want(t, "pictures of the home screen", len(d.call("screenshot", `{}`).images), 1)
}
