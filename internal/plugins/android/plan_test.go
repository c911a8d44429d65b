package android_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

const (
	launchNotes = `{"capability":"android.app","params":{"action":"launch","package":"` + notes + `"}}`
	openNote    = `{"capability":"tap","params":{"text":"Note 02"}}`
	tapBody     = `{"capability":"android_tap","params":{"selector":"id=body"}}`
	typeMilk    = `{"capability":"type","params":{"text":"milk"}}`
	tapDelete   = `{"capability":"tap","params":{"text":"Delete"}}`
)

func steps(all ...string) string { return `{"steps":[` + strings.Join(all, ",") + `]}` }

func TestAPlanAsksOnceAndListsItsSteps(t *testing.T) {
	d := start(t, "")
	a := d.ok(core.Act, "plan", `{"look":true,`+steps(launchNotes, openNote, tapBody, typeMilk)[1:]).says("4. Done", `EditText "milk"`)
	want(t, "what the operator read", strings.Join(a.Details, "; "), `1. Open `+notes+`; 2. Tap "Note 02"; 3. Tap id=body; 4. Type "milk"`)
	d.wantScreen("milk")
}

func TestAPlansCommitAsksOnItsOwn(t *testing.T) {
	d := start(t, "")
	plan := d.Propose("android.plan", steps(launchNotes, openNote, tapDelete, tapBody))
	d.Approve(plan)
	child := d.NextPending()
	want(t, "the step's risk", child.Risk, core.Commit)
	d.Deny(child, "keep it")
	plan = d.Wait(plan)
	if plan.State != core.Failed || !plan.Ran || !strings.Contains(plan.Error, "step 3 of 4 (steps 1 to 2 ran, and the rest did not run)") || !strings.Contains(plan.Error, "keep it") {
		t.Errorf("the plan is %s: %s", plan.State, plan.Error)
	}
	want(t, "the number of inputs", len(d.Phone.Inputs()), 1)
}

func TestAPlanWaitsForATargetButNeverRepeatsAnInput(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	d.Phone.SetFault(sim.SecureWindow, true) // so that each look reads the tree
	d.afterCommands(3, "uiautomator", func() { d.Phone.ReplaceText("Note 02", "Later") })
	d.ok(core.Act, "plan", steps(`{"capability":"tap","params":{"text":"Later"}}`))
	d.wantScreen("Editing Later")

	d.Phone.SetFault(sim.CutAfterInput, true)
	d.ends(core.Unknown, "plan", steps(tapBody, typeMilk)).says("step 1 of 2")
	want(t, "the number of inputs", len(d.Phone.Inputs()), 2)
}

func TestAPlanIsCheckedWholeBeforeItIsQueued(t *testing.T) {
	d := start(t, "")
	for last, cause := range map[string]string{
		`{"capability":"android.tapp"}`:                                 "android.tap",
		`{"capability":"type"}`:                                         "text",
		`{"capability":"key","params":{"key":"nope"}}`:                  "unknown key",
		`{"capability":"tap","params":{"element":3}}`:                   "by text or selector",
		`{"capability":"plan","params":` + steps(tapDelete) + `}`:       "cannot be a step",
		`{"capability":"macro","params":{"action":"run","name":"any"}}`: "cannot be a step",
	} {
		d.refused("plan", steps(launchNotes, last)).says("step 2", cause)
	}
	d.refused("plan", steps(`{"capability":"wait","text":"Saved"}`)).says("only capability and params")
	d.refused("plan", steps()).says("from 1 to 50")
	want(t, "the app in front is the notes", d.Phone.Foreground() == notes, false)
}

func TestSecretsInStepsAreNotRecorded(t *testing.T) {
	d := start(t, "")
	step := jsonf(`{"capability":"lock_clear","params":{"credential":%s}}`, `hunter"2<x>`)
	d.call("plan", steps(step)).hides("hunter")
	d.call("macro", jsonf(`{"action":"save","name":"unlock","macro":%s}`, steps(step))).hides("hunter")
}

func (d *desk) macroPath(name string) string {
	return filepath.Join(d.Home, "data", "android", "macros", name)
}

func TestAMacroIsSavedAndReplayedOnAnotherPhone(t *testing.T) {
	big := sim.GalaxyS9()
	big.Serial, big.Apps = "S9", []sim.App{notesApp()}
	other := sim.NewPhone(big)
	d := start(t, "adb: {serial: A1}", newPhone("A1"), other)
	d.ok(core.Read, "macro", `{"action":"list"}`).says("0 macros")

	save := jsonf(`{"action":"save","name":"open note","macro":%s`, steps(launchNotes, openNote))
	d.ok(core.Act, "macro", save+"}")
	wantFile(t, os.ReadFile, d.macroPath("open note.yaml"), `name: open note
steps:
  - capability: android.app
    params: {action: launch, package: com.example.notes}
  - capability: android.tap
    params: {text: Note 02}
`)
	d.refused("macro", save+"}").says("already exists")
	d.ok(core.Commit, "macro", save+`,"overwrite":true}`)
	write(t, d.macroPath("bad.yaml"), "steps:\n  - capabilty: tap")
	d.ok(core.Read, "macro", `{"action":"list"}`).says("open note (2 steps)", "bad is broken", "line 2")

	d.ok(core.Act, "macro", `{"action":"run","name":"open note","device":"S9","look":true}`).says("Editing Note 02")
	want(t, "the app in front", other.Foreground(), notes)

	d.ok(core.Act, "macro", save+`,"dir":"team"}`)
	d.ok(core.Read, "macro", jsonf(`{"action":"list","dir":%s}`, d.shared("team"))).says("1 macro.")
	d.refused("macro", jsonf(`{"action":"list","dir":%s}`, d.Home)).says("outside the folders")
	d.refused("macro", `{"action":"run","name":"../../../config"}`).says("not a macro's name")
	d.refused("macro", `{"action":"run","name":"absent"}`).says("no macro")
}

func TestApprovalIsBoundToAMacrosContent(t *testing.T) {
	d := start(t, "")
	write(t, d.macroPath("m.json"), steps(launchNotes))
	request := d.Propose("android.macro", `{"action":"run","name":"m"}`)
	write(t, d.macroPath("m.json"), steps(launchNotes, openNote))
	want(t, "the state", d.Wait(d.Approve(request)).State, core.Stale)
	want(t, "the app in front is the notes", d.Phone.Foreground() == notes, false)
}

func TestMacroFilesAsPeopleSaveThem(t *testing.T) {
	const piDroid = `{
	"name": "m", "description": "a\/b \ud83d\ude00",
	"steps": [
		{"type": "tap", "params": {"x": 10.5, "y": 20, "duration": 900}},
		{"type": "swipe", "params": {"x1": 1, "y1": 2, "x2": 3, "y2": 4, "duration": null}},
		{"type": "wait", "params": {"ms": 5000}},
		{"type": "key", "params": {"keycode": 4}},
		{"type": "type", "params": {"text": "007"}}
	]
}`
	const yaml = `# by hand
steps:
- {capability: tap, params: {x: 10.5, y: 20, long_press_ms: 900}}
- capability: swipe
  params: {x1: 1, y1: 2, x2: 3, y2: 4}

- capability: wait
- capability: key
  params:
    key: 4
- capability: type
  params:
    text: 007
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(piDroid)
	must(t, err)
	d := start(t, "")
	for _, content := range []string{piDroid, "\ufeff" + piDroid, utf16, yaml, "\ufeff" + strings.ReplaceAll(yaml, "\n", "\r\n")} {
		write(t, d.macroPath("m.yml"), content)
		request := d.Propose("android.macro", `{"action":"run","name":"m"}`)
		want(t, "the steps", strings.Join(request.Details, "; "),
			`1. Long-press whatever is at 11,20; 2. Swipe from 1,2 to 3,4; 3. Wait until the screen is at rest; 4. Press BACK; 5. Type "007"`)
		d.Deny(request, "")
	}
	for content, cause := range map[string]string{
		"":                            "empty",
		"steps:\n\t- {}":              "look for tabs",
		yaml + "---\n" + yaml:         "holds one",
		`{"steps":[{"type":"fly"}]}`:  "unknown type",
		strings.Repeat("#\n", 200000): "larger than",
	} {
		write(t, d.macroPath("m.yml"), content)
		d.refused("macro", `{"action":"run","name":"m"}`).says(cause)
	}
}
