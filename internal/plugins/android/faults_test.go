package android_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/jpeg"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// harmless faults must not show in an agent's work at all.
var harmless = []sim.Fault{
	sim.DroppedKeys, sim.CutText, sim.DollarIME, sim.SurrogateEmoji, sim.MultipleDisplays, sim.Folded, sim.NoGetDisplays,
	sim.LegacyShell, sim.FlakyDump, sim.DumpWarning, sim.SizeOverride, sim.Landscape, sim.UpsideDown, sim.BlinkingCursor,
	sim.StaleFocus, sim.SpacedSerial, sim.OfflineGhost, sim.SharedSerial, sim.ListedTwice, sim.NoSystemKeys,
	sim.ContentDenied, sim.Cutout, sim.EdgeHandle, sim.BusyApp,
}

// noticeable faults each have a test of what the agent is told. The notes are open.
var noticeable = map[sim.Fault]func(d *desk, switchOn func()){
	sim.IMEDenied: func(d *desk, switchOn func()) {
		d.Phone.Install(sim.ADBKeyboard())
		switchOn()
		d.refused("type", `{"text":"é"}`).says("Security settings").hides("install ADBKeyboard")
	},
	sim.DualSIM: func(d *desk, switchOn func()) {
		switchOn()
		d.ok(core.Commit, "settings", `{"action":"set","setting":"mobile_data","value":"off"}`)
		d.ok(core.Read, "settings", `{"action":"get","setting":"mobile_data"}`).says("off")
	},
	sim.InstallRestricted: func(d *desk, switchOn func()) {
		switchOn()
		must(d.t, os.MkdirAll(d.shared(""), 0o700))
		must(d.t, os.WriteFile(d.shared("a.apk"), sim.APK("com.example.a", "1"), 0o600))
		d.ends(core.Failed, "install", jsonf(`{"action":"install","apk_path":%s}`, d.shared("a.apk"))).says("Install via USB")
	},
	sim.HugeScreen: picturesFitAndPointsLand,
	sim.TallScreen: picturesFitAndPointsLand,
	sim.SecureWindow: func(d *desk, switchOn func()) {
		switchOn()
		d.ok(core.Read, "look", `{"include_image":true}`).says("secure", `"Note 01"`)
		shown, err := d.Operator.Snapshot(d.t.Context(), d.Propose("android.tap", `{"text":"Note 01"}`).ID)
		must(d.t, err)
		want(d.t, "the operator's picture is flagged as blank", shown.Blank, true)
	},
	sim.CutScreenshot:   fails("screenshot", `{}`, "cut short"),
	sim.NeverIdle:       fails("ui_dump", `{}`, "never comes to rest"),
	sim.AutomationTaken: fails("ui_dump", `{}`, "automation"),
	sim.EmptyDump:       fails("ui_dump", `{}`, "no window"),
	sim.CutDump:         fails("ui_dump", `{}`, "cut"),
	sim.InputDenied:     fails("tap", `{"text":"Note 01"}`, "USB debugging (Security settings)"),
	sim.Unauthorized:    unusable("accept the USB debugging prompt"),
	sim.NoPermissions:   unusable("udev"),
	sim.StalledTransfer: aBrokenPullLeavesNoFile,
	sim.TalkBack: func(d *desk, switchOn func()) {
		d.ok(core.Read, "preflight", `{}`).says("ok accessibility")
		switchOn()
		d.ok(core.Read, "preflight", `{}`).says("is ready", "warn accessibility")
	},
	sim.WorkProfile: func(d *desk, switchOn func()) {
		const work, elsewhere = `"package":"com.example.work"}`, `outside the profile "Work profile"`
		switchOn()
		d.ok(core.Act, "app", `{"action":"launch","package":"`+notes+`"}`)
		d.ok(core.Read, "device_info", `{"what":"apps"}`).says(notes, `2 apps in the profile "Work profile"`, "com.example.work", `"Secure Folder" does not let`)
		d.ok(core.Read, "app", `{"action":"status",`+work).says(elsewhere)
		d.refused("app", `{"action":"launch",`+work).says(elsewhere)
		d.refused("install", `{"action":"uninstall",`+work).says(elsewhere)

		d.SetConfig(`policy: [{effect: deny, app: com.example.work}]`)
		d.ok(core.Read, "device_info", `{"what":"apps"}`).hides("com.example.work")
		d.refused("record", `{"action":"start"}`).says("may not read")
	},
	sim.Unlabelled: func(d *desk, switchOn func()) {
		switchOn()
		d.ok(core.Commit, "tap", `{"element":`+d.ok(core.Read, "look", `{}`).find(`\[(\d+)\] CheckBox`)+`}`)
	},
	sim.ShiftedLayout: func(d *desk, switchOn func()) {
		number := d.ok(core.Read, "look", `{}`).element("Note 03")
		switchOn()
		d.ok(core.Act, "tap", `{"element":`+number+`}`)
		d.wantScreen("Editing Note 03")
	},
	sim.KeyboardOverlap: func(d *desk, switchOn func()) {
		switchOn()
		d.ok(core.Act, "open_link", `{"url":"smsto:+15550100"}`)
		d.ok(core.Act, "tap", `{"resource_id":"compose_message_text"}`)
		d.ends(core.Stale, "tap", `{"resource_id":"compose_message_text"}`).says("keyboard covers")
		want(d.t, "the number of taps", len(d.Phone.Inputs()), 1)
	},
	sim.LockedAsleep: func(d *desk, switchOn func()) {
		request := d.Propose("android.tap", `{"text":"Note 01"}`)
		switchOn()
		d.Approve(request)
		d.Until(func(r core.Request) bool { return r.State == core.Approved && r.Note != "" }, request)
		want(d.t, "a tap on the lock screen", slices.ContainsFunc(d.Phone.Inputs(), func(in sim.Input) bool { return in.Kind == sim.Tap }), false)
		d.Phone.SetFault(sim.LockedAsleep, false)
		want(d.t, "the state once unlocked", d.Wait(request).State, core.Succeeded)
	},
	sim.CutAfterInput: func(d *desk, switchOn func()) {
		switchOn()
		d.ends(core.Unknown, "tap", `{"text":"Note 01"}`)
		want(d.t, "the number of taps", len(d.Phone.Inputs()), 1)
	},
}

func fails(tool, arguments, cause string) func(*desk, func()) {
	return func(d *desk, switchOn func()) {
		switchOn()
		d.ends(core.Failed, tool, arguments).says(cause)
	}
}

func unusable(remedy string) func(*desk, func()) {
	return func(d *desk, switchOn func()) {
		switchOn()
		eventually(d.t, "the phone go", func() bool { return d.call("screen_state", `{}`).State == "" })
		d.refused("look", `{}`).says(remedy)
	}
}

func picturesFitAndPointsLand(d *desk, switchOn func()) {
	switchOn()
	a := d.ok(core.Read, "look", `{"include_image":true}`)
	picture, err := jpeg.DecodeConfig(bytes.NewReader(a.images[0].Data))
	must(d.t, err)
	number := func(pattern string) float64 {
		n, err := strconv.ParseFloat(a.find(pattern), 64)
		must(d.t, err)
		return n
	}
	scale := float64(picture.Height) / number(`Screen: \d+x(\d+)`)
	if size := base64.StdEncoding.EncodedLen(len(a.images[0].Data)); size > 1e6 || picture.Height > 1568 ||
		math.Abs(number(`Screen: (\d+)`)*scale-float64(picture.Width)) > 1 {
		d.t.Errorf("the picture is %dx%d in %d bytes", picture.Width, picture.Height, size)
	}
	d.ok(core.Act, "tap", fmt.Sprintf(`{"x":%f,"y":%f,"scaled":true}`, number(`"Note 15" @(\d+)`)*scale, number(`"Note 15" @\d+,(\d+)`)*scale))
	d.wantScreen("Editing Note 15")
}

// writeANote launches, looks, taps and types, as most jobs do.
func writeANote(d *desk) {
	const text = "filed the expense 123456789012345678"
	d.Phone.Install(sim.ADBKeyboard())
	keyboard := d.Phone.Setting("secure", "default_input_method")
	d.ok(core.Act, "app", `{"action":"launch","package":"`+notes+`"}`)
	look := d.ok(core.Read, "look", `{"include_image":true}`).says("App: "+notes, "Picture: ").hides("black")
	d.ok(core.Act, "tap", `{"element":`+look.element("Search")+`}`)
	d.ok(core.Act, "type", `{"text":"`+text+`"}`)
	d.ok(core.Act, "type", `{"text":"😃"}`)
	d.wantScreen(text + "😃")
	want(d.t, "the keyboard", d.Phone.Setting("secure", "default_input_method"), keyboard)
}

func tinyPhone(sdk int) *sim.Phone {
	return sim.NewPhone(sim.Options{SDK: sdk, Width: 270, Height: 600, Density: 108, Apps: []sim.App{notesApp()}})
}

func TestEveryFault(t *testing.T) {
	for _, fault := range sim.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			switch test := noticeable[fault]; {
			case test != nil:
				d := start(t, "")
				d.open(notes)
				test(d, func() { d.Phone.SetFault(fault, true) })
			case slices.Contains(harmless, fault):
				phone := tinyPhone(0)
				phone.SetFault(fault, true)
				phone.SetFault(sim.Folded, fault == sim.Folded || fault == sim.NoGetDisplays)
				writeANote(start(t, "", phone))
			default:
				t.Error("no test says what an agent sees of this fault")
			}
		})
	}
}

func TestEveryRelease(t *testing.T) {
	for sdk := 26; sdk <= 37; sdk++ {
		t.Run(fmt.Sprint("API ", sdk), func(t *testing.T) {
			t.Parallel()
			d := start(t, "", tinyPhone(sdk))
			d.Phone.Rotate(sdk % 4)
			writeANote(d)
			d.ok(core.Read, "preflight", `{}`).says("is ready")
		})
	}
}

// Up to Android 13 a dump ends above the navigation bar, and the display does not.
func TestTheWholeDisplayTakesTaps(t *testing.T) {
	d := start(t, "", tinyPhone(29))
	d.open(notes)
	if a := d.call("tap", `{"x":269,"y":599}`); a.isError {
		t.Errorf("the last pixel: %s", a.text)
	}
	d.call("tap", `{"x":269,"y":600}`).says("270x600")
	want(t, "the number of taps", len(d.Phone.Inputs()), 1)
}

func TestOldAimsAreRefused(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	d.ok(core.Read, "look", `{"include_image":true}`)
	d.Phone.Rotate(2)
	d.ends(core.Stale, "tap", `{"x":100,"y":300}`).says("look again")
	d.Phone.Rotate(0)

	number := d.ok(core.Read, "look", `{}`).element("Note 01")
	d.ok(core.Act, "scroll", `{"direction":"down"}`)
	d.ends(core.Stale, "tap", `{"element":`+number+`}`).says("no longer on the screen")
	d.ok(core.Act, "key", `{"key":"home"}`)
	d.ends(core.Stale, "tap", `{"element":`+number+`}`)
	want(t, "the number of inputs", len(d.Phone.Inputs()), 2)
}
