package android_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
)

const (
	notesFlow = "appId: " + notes + "\n---\n"
	toBody    = "- tapOn: Note 02\n- tapOn: {id: body}\n"
)

func batch(env map[string]string, flows ...string) flow.Batch {
	b := flow.Batch{PatienceMS: 1}
	for _, commands := range flows {
		b.Flows = append(b.Flows, flow.Source{File: "f.yaml", Env: env, Files: map[string]string{
			"f.yaml": notesFlow + commands, "open.yaml": notesFlow + "- tapOn: Note ${N}",
		}})
	}
	return b
}

func encoded(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// flow runs flows as the client, whose every request is approved.
func (d *desk) flow(b flow.Batch) (a answer, reports flow.Reports) {
	d.t.Helper()
	a = d.call("plugin_action", `{"plugin":"android","action":"flow","params":`+encoded(b)+`}`)
	if a.Result != nil {
		must(d.t, a.Result.Decode(&reports))
	}
	return a, reports
}

// shell runs a command on the phone, past the gate.
func (d *desk) shell(line string) string {
	client := adb.NewClient(adb.Options{Dial: d.Server.Dial})
	entries, err := client.Devices(d.t.Context())
	must(d.t, err)
	out, err := client.Device(entries[0]).Shell(d.t.Context(), line)
	must(d.t, err)
	return out.Stdout
}

func TestEachCommandHasItsEffect(t *testing.T) {
	shows := func(text string) func(*desk) bool {
		return func(d *desk) bool { return slices.Contains(d.Phone.Texts(), text) }
	}
	did := func(kind string, times int) func(*desk) bool {
		return func(d *desk) bool { return len(d.effects(kind)) == times }
	}
	scrolled := func(d *desk) bool { return !shows("Note 01")(d) && d.Phone.Foreground() == notes }
	running := func(d *desk) bool { return d.shell("pidof "+notes) != "" }
	camera := func(granted bool) func(*desk) bool {
		return func(d *desk) bool {
			return strings.Contains(d.shell("dumpsys package "+notes), fmt.Sprint("CAMERA: granted=", granted))
		}
	}
	for _, tt := range []struct {
		name, commands string
		commits        int
		effect         func(*desk) bool
	}{
		{"launchApp restarts", "- tapOn: Note 02\n- launchApp", 0, shows("Notes")},
		{"launchApp resumes", "- tapOn: Note 02\n- pressKey: Home\n- launchApp: {stopApp: false}", 0, shows("Editing Note 02")},
		{"launchApp grants nothing unasked", "- launchApp", 0, camera(false)},
		{"launchApp grants what is asked", "- launchApp: {permissions: {all: deny, camera: allow}}", 1, camera(true)},
		{"launchApp clears", "- launchApp: {clearState: true}", 1, did("cleared", 1)},
		{"launchApp with arguments", "- launchApp: {arguments: {n: 4, who: a b}}", 1, func(d *desk) bool {
			return strings.Contains(strings.Join(d.Phone.Commands(), "\n"), "--ei n 4 --es who 'a b'")
		}},
		{"stopApp", "- stopApp", 0, func(d *desk) bool { return !running(d) }},
		{"killApp", "- pressKey: Home\n- killApp", 0, func(d *desk) bool { return !running(d) }},
		{"killApp spares the app in front", "- killApp", 0, running},
		{"clearState", "- clearState", 1, did("cleared", 1)},
		{"openLink", "- openLink: https://notes.example/${N}", 0, shows("Editing https://notes.example/03")},
		{"tapOn", "- tapOn: {text: Note.*, index: 3}", 0, shows("Editing Note 03")},
		{"tapOn a point", "- tapOn: {text: Note 04, point: '90%,50%'}", 0, shows("Editing Note 04")},
		{"tapOn again", "- tapOn: Note 02\n- tapOn: {text: Delete, repeat: 2}", 2, did("deleted", 2)},
		{"longPressOn", "- longPressOn: Note 02", 0, did("held", 1)},
		{"doubleTapOn", "- tapOn: Note 02\n- doubleTapOn: Delete", 1, did("deleted", 2)},
		{"doubleTapOn always asks", "- doubleTapOn: {id: search}", 1, shows("Notes")},
		{"inputText", toBody + "- inputText: $(id) ${N}", 0, shows("$(id) 03")},
		{"eraseText", toBody + "- inputText: milky\n- eraseText: 2", 0, shows("mil")},
		{"eraseText all", toBody + "- inputText: milk\n- eraseText\n- inputText: tea", 0, shows("tea")},
		{"pressKey", "- pressKey: Home", 0, func(d *desk) bool { return d.Phone.Foreground() != notes }},
		{"back", "- tapOn: Note 02\n- back", 0, shows("Notes")},
		{"hideKeyboard", toBody + "- hideKeyboard\n- back", 0, shows("Notes")},
		{"hideKeyboard with none", "- tapOn: Note 02\n- hideKeyboard", 0, shows("Editing Note 02")},
		{"scroll", "- scroll", 0, scrolled},
		{"scrollUntilVisible", "- scrollUntilVisible: {element: Note 30, timeout: 600000}\n- tapOn: Note 30", 0, shows("Editing Note 30")},
		{"swipe", "- swipe: {direction: UP}", 0, scrolled},
		{"swipe from an element", "- swipe: {direction: UP, from: Note 08}", 0, scrolled},
		{"swipe between points", "- swipe: {start: '50%,80%', end: '50%,30%'}", 0, scrolled},
		{"copyTextFrom and pasteText", "- copyTextFrom: .* 05\n" + toBody + "- pasteText", 0, shows("Note 05")},
		{"runFlow", "- runFlow: {file: open.yaml, when: {visible: Notes}}", 0, shows("Editing Note 03")},
		{"runFlow skipped", "- runFlow: {file: open.yaml, when: {notVisible: Notes}}", 0, shows("Notes")},
		{"repeat", toBody + "- repeat: {times: 3, commands: [inputText: a]}", 0, shows("aaa")},
		{"repeat while", toBody + "- repeat: {while: {notVisible: aa}, commands: [inputText: a]}", 0, shows("aa")},
		{"optional", "- tapOn: {text: Absent, optional: true}\n- tapOn: Note 02", 0, shows("Editing Note 02")},
		{"runCapability", "- runCapability: {name: android.tap, params: {text: 'Note ${N}'}}", 0, shows("Editing Note 03")},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			d := start(t, "")
			d.open(notes)
			d.shell("pm revoke " + notes + " android.permission.CAMERA")
			a, _ := d.flow(batch(map[string]string{"N": "03"}, tt.commands))
			if a.State != core.Succeeded || !tt.effect(d) {
				t.Fatalf("%s, and the phone shows %q", a.text, d.Phone.Texts())
			}
			if len(a.asked) != 1+tt.commits {
				t.Errorf("it asked %d times, want %d: %+v", len(a.asked), 1+tt.commits, a.asked[len(a.asked)-1])
			}
		})
	}
}

func TestChecksPassAndFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		d.open(notes)
		cases := [][2]string{
			{"- assertVisible: note 01", ""},
			{"- assertVisible: Note 1", `"Note 1" is not on the screen; the nearest: TextView "Note 01"`},
			{"- tapOn: A long line which is like nothing at all here", `is not on the screen`},
			{"- assertNotVisible: Note 40", ""},
			{"- assertNotVisible: Notes", "still on the screen"},
			{"- extendedWaitUntil: {visible: Absent, timeout: 1}", "not on the screen"},
			{"- assertNotVisible: {locator: typo}", "there is no locator"},
			{"- retry: {commands: [tapOn: Absent]}", "not on the screen"},
			{"- scrollUntilVisible: {element: Absent, direction: UP}", "the list has ended"},
		}
		var flows []string
		for _, c := range cases {
			flows = append(flows, c[0])
		}
		a, reports := d.flow(batch(nil, flows...))
		want(t, "the state", a.State, core.Failed)
		want(t, "the number of approvals", len(a.asked), 1)
		for i, c := range cases {
			switch f := reports.Flows[i].Failure; {
			case (f == nil) != (c[1] == ""):
				t.Errorf("%s ends with %+v", c[0], f)
			case f != nil && (!strings.Contains(f.Error, c[1]) || f.Line != 3 || f.Tree.Package() != notes || len(reports.Flows[i].Pictures) != 1):
				t.Errorf("%s fails with %s, want %q and its screen", c[0], f.Error, c[1])
			}
		}
		d.Phone.SetFault(sim.NeverIdle, true)
		a, _ = d.flow(batch(nil, "- assertNotVisible: {text: Absent, optional: true}"))
		a.says("cannot be read")
	})
}

func TestWaitsOutlastAChangingScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		d.open(notes)
		d.afterCommands(3, "uiautomator", func() { d.Phone.ReplaceText("Note 02", "Later") })
		a, _ := d.flow(batch(nil, "- extendedWaitUntil: {visible: Later, notVisible: Note 02, timeout: 60000}"))
		want(t, "the state", a.State, core.Succeeded)

		var frame atomic.Int32
		d.Phone.OnCommand(func(line string) {
			if strings.Contains(line, "uiautomator") && frame.Load() < 5 {
				n := frame.Add(1)
				d.Phone.ReplaceText(fmt.Sprint("Note 0", n+2), strings.Repeat("z", int(n)))
			}
		})
		a, _ = d.flow(batch(nil, "- waitForAnimationToEnd: {timeout: 60000}\n- assertVisible: zzzzz"))
		want(t, "the state", a.State, core.Succeeded)
	})
}

func TestTakeScreenshot(t *testing.T) {
	d := start(t, "")
	a, reports := d.flow(batch(nil, "- launchApp\n- takeScreenshot: a/whole\n- takeScreenshot: {path: field, cropOn: {id: search}}"))
	want(t, "the paths", strings.Join(reports.Flows[0].Pictures, " "), "a/whole.png field.png")
	whole, err := png.DecodeConfig(bytes.NewReader(a.images[0].Data))
	must(t, err)
	field, err := png.DecodeConfig(bytes.NewReader(a.images[1].Data))
	must(t, err)
	if whole.Width != 540 || whole.Height != 1200 || field.Height > 150 {
		t.Errorf("the pictures are %+v and %+v", whole, field)
	}
}

func TestAFlowsPasswordIsKeptNowhere(t *testing.T) {
	const password = `hunter"2 & co`
	login := sim.App{Package: notes, Label: "Notes", Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
		return ui.Column(c.Field("password", "Password").Password())
	}}}
	d := start(t, "", sim.NewPhone(sim.Options{Width: 360, Height: 800, Density: 160, Apps: []sim.App{login}}))
	a, reports := d.flow(batch(map[string]string{"WORD": password}, "- launchApp\n- tapOn: {id: password}\n- inputText: ${WORD}\n- assertVisible: Welcome"))
	want(t, "the step that failed", reports.Flows[0].Failure.Line, 6)
	journal, err := d.Operator.Requests(t.Context(), core.Query{})
	must(t, err)
	if kept := a.text + encoded(journal); strings.Contains(kept, "hunter") {
		t.Errorf("the password shows in %s", kept)
	}
}

func TestAFlowsPasswordIsMaskedHoweverItIsWritten(t *testing.T) {
	d := start(t, "")
	for _, commands := range []string{
		"- inputText: sunshine${N}",
		"- runFlow: {env: {OWN: sunshine}, commands: [inputText: '${N}-${OWN}']}",
		"- runCapability: {name: android.type, params: {text: '${WORD}!'}}",
		"- launchApp: {arguments: {password: '${WORD}'}}",
		"- assertNotVisible: ${MY_PASSWORD}",
		"- back",
	} {
		env := map[string]string{"N": "03"}
		if !strings.Contains(commands, "sunshine") {
			env["WORD"], env["MY_PASSWORD"] = "sunshine", "moonlight"
		}
		if kept := encoded(d.Deny(d.Propose("android.flow", encoded(batch(env, commands))), "")); strings.Contains(kept, "sunshine") || strings.Contains(kept, "moonlight") {
			t.Errorf("the password shows in %s", kept)
		}
	}
}

func TestAFlowIsHeldToTheRulesOfTheAppThatShows(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	for tool, commands := range map[string]string{"look": "- copyTextFrom: Note 01", "screenshot": "- takeScreenshot: a", "ui_dump": "- assertVisible: Gone"} {
		d.SetConfig("policy: [{effect: deny, app: " + notes + ", capability: android." + tool + "}]")
		b := batch(nil, commands)
		b.Flows[0].Files["f.yaml"] = "appId: com.android.settings\n---\n" + commands
		a, reports := d.flow(b)
		if report := reports.Flows[0]; a.State != core.Failed || len(a.Result.Images)+len(report.Read) > 0 || report.Failure.Tree != nil {
			t.Errorf("with %s denied it is %s, and gave %d pictures and %+v", tool, a.State, len(a.Result.Images), report)
		}
	}
}

func TestRetryNeverRepeatsACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		for i, commit := range []string{"tapOn: Delete", "runCapability: {name: android.tap, params: {text: Delete}}", "clearState"} {
			a, _ := d.flow(batch(nil, "- launchApp\n- tapOn: Note 02\n- retry: {maxRetries: 3, commands: ["+commit+", assertVisible: Gone]}"))
			a.says("would repeat a committing step")
			want(t, "the number of commits", len(d.effects("deleted"))+len(d.effects("cleared")), i+1)
		}
	})
}

func TestRetryRepeatsWhatOnlyNavigates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		d.open(notes)
		a, _ := d.flow(batch(nil, "- tapOn: Note 02\n- tapOn: Delete\n- retry: {maxRetries: 3, commands: [tapOn: {id: body}, inputText: a, assertVisible: aaa]}"))
		want(t, "the state", a.State, core.Succeeded)
		d.wantScreen("aaa")
	})
}

func TestADenialIsNeitherOptionalNorRetried(t *testing.T) {
	d := start(t, "")
	run := d.Approve(d.Propose("android.flow", encoded(batch(nil, "- launchApp\n- tapOn: Note 02\n- retry: {commands: [tapOn: {text: Delete, optional: true}]}\n- back"))))
	d.Deny(d.NextPending(), "keep it")
	if run = d.Wait(run); run.State != core.Failed || !strings.Contains(run.Error, "keep it") {
		t.Errorf("the run is %s: %s", run.State, run.Error)
	}
	d.wantScreen("Editing Note 02")
}

func TestAFlowIsHeldToTheRulesOnEachTool(t *testing.T) {
	d := start(t, "policy: [{effect: deny, capability: android.key}, {effect: deny, capability: android.app}, {effect: deny, capability: android.screenshot}]")
	d.open(notes)
	for _, commands := range []string{"- back", "- stopApp", "- takeScreenshot: a", "- runCapability: android.flow"} {
		if a, _ := d.flow(batch(nil, commands)); !a.isError || len(a.images) > 0 {
			t.Errorf("%s ran: %s", commands, a.text)
		}
	}
	d.wantScreen("Notes")
}

func TestAFlowIsSavedAndRunAsAMacro(t *testing.T) {
	d := start(t, "")
	d.ok(core.Act, "macro", jsonf(`{"action":"save","name":"open","macro":%s}`, notesFlow+"- launchApp\n- tapOn: Note ${N}"))
	d.ok(core.Read, "macro", `{"action":"list"}`).says("open (2 steps)", "it needs N")
	d.refused("macro", `{"action":"run","name":"open"}`).says("no value for N")
	d.ok(core.Act, "macro", `{"action":"run","name":"open","env":["N=05"],"look":true}`).says("Editing Note 05")
	d.refused("macro", jsonf(`{"action":"save","name":"in","macro":%s}`, notesFlow+"- tapOn: Password\n- inputText: abc")).says("seems to type a password")
}

func TestAFlowsPasswordInALinkIsKeptNowhere(t *testing.T) {
	d := start(t, "")
	for _, password := range []string{"sesame", "open sesame&1"} {
		a, _ := d.flow(batch(map[string]string{"PASSWORD": password}, "- openLink: https://notes.example/in?key=${PASSWORD}"))
		want(t, "the state", a.State, core.Succeeded)
		journal, err := d.Operator.Requests(t.Context(), core.Query{})
		must(t, err)
		if kept := a.text + encoded(journal); strings.Contains(kept, "sesame") {
			t.Errorf("the password shows in %s", kept)
		}
	}
}

func TestAFlowWordsACapabilityAsAPlanDoes(t *testing.T) {
	req := start(t, "").Propose("android.flow", encoded(batch(nil, `
- runCapability: {name: android.tap, params: {text: Note 02}, optional: true}
- runCapability: {name: android.settings, params: {action: get, setting: wifi}}`)))
	want(t, "the steps", strings.Join(req.Details, "\n"), "1. Tap \"Note 02\", if it can\n2. Run android.settings with action \"get\", setting \"wifi\"")
}
