package android_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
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

func TestHomeLeadsOutOfADeniedAppAndTellsNothingOfIt(t *testing.T) {
	t.Parallel()
	d := start(t, denyBank)
	d.open(bank)
	d.ends(core.Denied, "key", `{"key":"back"}`)
	home := d.ok(core.Act, "key", `{"key":"home","look":true}`).says("Settings").hides("examplebank")
	want(t, "the summary", home.Summary, "Press HOME")
	screens, err := d.Operator.Screens(t.Context(), home.ID)
	if kept, _ := json.Marshal(screens); err != nil || strings.Contains(string(kept), "examplebank") || screens.Before != nil && len(screens.Before.JPEG) > 0 {
		t.Errorf("the journal keeps %.500s (%v)", kept, err)
	}

	d.open(bank)
	for _, rule := range []string{`app: "*"`, `capability: android.key`, `risk: act`} {
		d.SetConfig(`policy: [{effect: deny, app: "com.examplebank.*"}, {effect: deny, ` + rule + `}]`)
		want(t, "Home under "+rule, d.Propose("android.key", `{"key":"home"}`).State, core.Denied)
	}
}

func TestADeniedAppDoesNotPopUpInAPictureOnAndroid10(t *testing.T) {
	t.Parallel()
	d := start(t, denyBank, sim.NewPhone(sim.Options{SDK: 29, Width: 540, Height: 1200, Density: 210}))
	d.Phone.Notify(sim.Notification{Package: bank, Title: "Reminder", Text: "Your rent is overdue"})
	want(t, "pictures before it pops up", len(d.call("screenshot", `{}`).images), 1)

	windows, err := os.ReadFile(testenv.Corpus(t, "outputs", "dumpsys-window", "windows-api29.txt"))
	must(t, err)
	grown := strings.Replace(string(windows), "mFrame=[0,0][1080,63]", "mFrame=[0,0][1080,2400]", 1)
	d.Phone.Replay(sim.Reply{Command: "dumpsys window windows", Stdout: grown})
	d.ends(core.Failed, "screenshot", `{}`).says("withheld")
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
