//go:build unix

package external_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func lab(t *testing.T, settings string) *gatetest.Gate {
	t.Helper()
	testenv.Program(t, "node")
	return start(t, "lab", "testdata/lab", settings)
}

func valueOf[T any](t *testing.T, req core.Request) T {
	t.Helper()
	wantEnd(t, req, core.Succeeded, "")
	var data struct{ Value T }
	must(t, req.Result.Decode(&data))
	return data.Value
}

func callOf(name, args string) string { return fmt.Sprintf(`{"name": %q, "args": [%s]}`, name, args) }

func wantEffects(t *testing.T, g *gatetest.Gate, n int) {
	t.Helper()
	if effects := g.Phone.Effects(); len(effects) != n {
		t.Fatalf("the phone's effects are %v, want %d", effects, n)
	}
}

func TestPackageIsListedWithTheStricterApproval(t *testing.T) {
	g := lab(t, "")
	plugin := listed(t, g)
	wantText(t, asJSON(plugin), `"version":"1.2.3"`, `"instructions":"Ask before you send."`,
		"lab.pid is not in the manifest", "disagree on whether lab.send requires approval", "lab.ghost is in the manifest but not",
		`"message":"Lab plugin loaded"`, `"remaining":3,"limit":5,"resets_at":"2030-01-02T03:04:05Z"`, `"tries":"2"`)
	wantText(t, g.Refusal("lab.ghost", "").Error(), "there is no capability")

	req := g.Propose("lab.send", `{"text": "it's $5; ok"}`)
	if req.State != core.Pending || req.Risk != core.Commit || len(g.Phone.Inputs()) > 0 {
		t.Fatalf("before approval it is a %s that is %s, and the phone got %v", req.Risk, req.State, g.Phone.Inputs())
	}
	wantEnd(t, g.Wait(g.Approve(req)), core.Succeeded, "")
	wantEffects(t, g, 1)
	wantText(t, g.Phone.Effects()[0].String(), `text="it's $5; ok"`)
}

func TestModuleKeepsPiDroidsShapes(t *testing.T) {
	g := lab(t, "")
	names := valueOf[[]string](t, g.Run("lab.exports", ""))
	if len(names) != 51+1 {
		t.Errorf("the module has %d exports, want pi-droid's 51 and a default: %v", len(names), names)
	}
	typings, err := os.ReadFile("../../doors/plugindev/templates/node/pi-droid.d.ts")
	must(t, err)
	for _, name := range names {
		explained := regexp.MustCompile(`\*/\s+export (function|class) ` + name + `\b`)
		if name != "default" && !explained.Match(typings) {
			t.Errorf("pi-droid.d.ts does not explain %s", name)
		}
	}
	wantText(t, dataOf(t, g.Run("lab.nest", "")), `[["lab"],"Lab plugin loaded",[],"Error: the plugin lab is already registered",false]`)
	wantText(t, asJSON(valueOf[any](t, g.Run("lab.queue", ""))), `[[{"decision":"timeout","id":"brief","source":"timeout"}],1,{"n":1},null]`)
	g.Phone.SetBattery(41, true)
	must(t, g.Phone.WriteFile("/sdcard/note.txt", []byte("milk")))
	app, pulled := `"`+sim.MessagesPackage+`"`, filepath.Join(t.TempDir(), "note")
	for _, step := range [][3]string{
		{"ensureReady", `{"packageName": ` + app + `}`, `{"launched":true,"wasAsleep":false}`},
		{"getScreenState", "", `"foregroundPackage":` + app + `,"hasOverlay":false,"keyboardVisible":false,"locked":false,"orientation":"portrait"`},
		{"waitForActivity", app + `, "ConversationList"`, "true"},
		{"getActivityStack", "", `"packageName":` + app},
		{"getAppInfo", app, `{"foreground":true,"packageName":` + app + `,"running":true}`},
		{"getRunningApps", "", app},
		{"listPackages", `"messaging"`, "[" + app + "]"},
		{"getBatteryInfo", "", `"charging":true,"level":41`},
		{"getNetworkInfo", "", `"airplaneMode":false`},
		{"getDeviceInfo", "", `"sdkVersion":34`},
		{"listDevices", "", `"serial":"` + g.Phone.Serial() + `","state":"device"`},
		{"waitForElement", `{"resourceId": "start_chat_fab"}`, `"text":"Start chat"`},
		{"waitForElement", `{"text": "start chat"}, {"timeout": 0}`, "null"},
		{"scrollToFind", `{"text": "Nowhere"}, {"maxScrolls": 1}`, "null"},
		{"annotatedScreenshot", "", `"displayText":"Start chat"`},
		{"adbShell", `"am start -a android.intent.action.SENDTO -d smsto:+15550100 -p ` + sim.MessagesPackage + `"`, `""`},
		{"findAndTap", `{"resourceId": "compose_message_text"}`, `"clickable":true`},
		{"isKeyboardVisible", "", "true"},
		{"adbShell", `"getprop ro.build.version.sdk | head -1"`, `"34"`},
		{"adb", `["pull", "/sdcard/note.txt", ` + asJSON(pulled) + `]`, "pulled"},
		{"stopApp", app, "null"},
		{"getAppInfo", app, `"running":false`},
	} {
		wantText(t, asJSON(valueOf[any](t, g.Run("lab.call", callOf(step[0], step[1])))), step[2])
	}
	if note, _ := os.ReadFile(pulled); string(note) != "milk" {
		t.Errorf("the pulled file holds %q", note)
	}
	for _, step := range [][3]string{
		{"tap", "-1, 5", "Invalid coordinate"},
		{"tap", `5, 5, {"serial": "another-phone"}`, `cannot reach "another-phone"`},
		{"adbShell", `"getprop | grep no-such-thing"`, "exit code 1"},
		{"adb", `["reboot"]`, "not this reboot"},
	} {
		wantEnd(t, g.Run("lab.call", callOf(step[0], step[1])), core.Failed, step[2])
	}
}

func TestCommittingStepsAsk(t *testing.T) {
	g := lab(t, "")
	deny := func(parent core.Request, summary string) core.Request {
		t.Helper()
		step := g.NextPending()
		if step.Parent != parent.ID || step.Risk != core.Commit || !strings.Contains(step.Summary, summary) {
			t.Fatalf("asked about the %s %q of %q, want a commit %q of %s", step.Risk, step.Summary, step.Parent, summary, parent.ID)
		}
		g.Deny(step, "not now")
		defer wantEffects(t, g, 0)
		return g.Wait(parent)
	}
	beat, err := g.Agent.Cycle(t.Context(), door.Cycling{Plugin: "lab"})
	must(t, err)
	wantEnd(t, deny(beat, "Send SMS"), core.Denied, "not now")
	wantEnd(t, deny(g.Propose("lab.sneak", `{"text": "hi"}`), "Send SMS"), core.Denied, "not now")
	wantText(t, deny(g.Propose("lab.shrug", ""), "Send SMS").Result.Text, "one of its steps failed", "denied")

	send := valueOf[struct{ Center struct{ X, Y int } }](t, g.Run("lab.call", callOf("waitForElement", `{"description": "Send SMS"}`))).Center
	for line, summary := range map[string]string{
		fmt.Sprintf("input tap %d %d", send.X, send.Y): "Send SMS",
		"getprop; rm /sdcard/x":                        "rm /sdcard/x",
	} {
		wantEnd(t, deny(g.Propose("lab.call", callOf("adbShell", asJSON(line))), summary), core.Denied, "")
	}

	beat, err = g.Agent.Cycle(t.Context(), door.Cycling{Plugin: "lab"})
	must(t, err)
	g.Approve(g.NextPending())
	wantEnd(t, g.Wait(beat), core.Succeeded, "")
	wantEffects(t, g, 1)
}

func TestCodeLeftRunningCannotBorrowAnotherRequest(t *testing.T) {
	g := lab(t, "")
	wantEnd(t, g.Run("lab.leave_tap", ""), core.Succeeded, "")
	wantText(t, valueOf[string](t, g.Run("lab.release_tap", "")), "no request is running")
	if inputs := g.Phone.Inputs(); len(inputs) > 0 {
		t.Errorf("the phone got %v", inputs)
	}
}

func TestMisbehavingProcessHarmsNothing(t *testing.T) {
	g := lab(t, "")
	for _, tt := range []struct {
		action   string
		state    core.State
		cause    string
		restarts bool
	}{
		{"throw", core.Failed, "out of cheese", false},
		{"chatter", core.Succeeded, "", false},
		{"huge", core.Failed, "15 MiB", false},
		{"crash", core.Failed, "SyntaxError", true},
		{"hang", core.Failed, "did not finish within", true},
		{"spin", core.Failed, "did not finish within", true},
		{"endless_line", core.Failed, "more than 16 MiB", true},
		{"send_and_crash", core.Unknown, "crashed", true},
	} {
		before, offspring := valueOf[int](t, g.Run("lab.pid", "")), valueOf[int](t, g.Run("lab.breed", ""))
		wantEnd(t, g.Run("lab."+tt.action, ""), tt.state, tt.cause)
		if tt.restarts {
			wantGone(t, before)
			wantGone(t, offspring)
		}
		if after := valueOf[int](t, g.Run("lab.pid", "")); (after != before) != tt.restarts {
			t.Errorf("after %s its process went from %d to %d", tt.action, before, after)
		}
	}
	wantEffects(t, g, 1) // what was cut off is not run again
	last := valueOf[int](t, g.Run("lab.pid", ""))
	must(t, g.Runtime.Close())
	wantGone(t, last)
}

func TestCliPluginClass(t *testing.T) {
	g := lab(t, "task_budget: {stepLimit: 4}")
	run := func(script string) core.Request { return g.Run("lab.cli", `{"script": `+asJSON(script)+`}`) }
	req := run(`echo "{\"phone\": \"$ANDROID_SERIAL\"}"`)
	wantText(t, dataOf(t, req)+req.Result.LogEntry, `"phone":"`+g.Phone.Serial()+`"}`, `"actionType":"cli"`, `"stepsUsed":1`, `"stepLimit":4`)
	wantText(t, dataOf(t, run("echo [7]")), `"data":[7]`, `"stepsUsed":1`)
	wantEnd(t, run("echo Sent."), core.Unknown, "not valid JSON")
	if req = run(`echo '{"error": "no"}' >&2; exit 3`); !req.Ran {
		t.Error("a program that ran and failed is reported as not run")
	}
	wantEnd(t, req, core.Failed, `exit code 3: {"error": "no"}`)
	wantEnd(t, run("yes"), core.Unknown, "printed more than")
}

func TestInitialize(t *testing.T) {
	wantText(t, listed(t, lab(t, "refuse: true")).Error, "no token is set")

	g := lab(t, "probe: true")
	wantText(t, listed(t, g).Status.Message, "starts with its next request")
	wantEnd(t, g.Run("lab.pid", ""), core.Succeeded, "")
	wantText(t, listed(t, g).Status.Metadata["model"], "Pixel 8")
}

func TestPackageThatCannotLoadSaysWhy(t *testing.T) {
	testenv.Program(t, "node")
	plugin := func(name, action string) string {
		return fmt.Sprintf(`import "@artemisai/pi-droid"; export default () => ({name: %q, execute() {}, getCapabilities: () => [{name: %q}]})`, name, action)
	}
	for want, code := range map[string]string{
		"check that it is built":       `import "no-such-dependency"`,
		"node --check":                 `export default (`,
		`and its code "other"`:         plugin("other", "other.x"),
		`"android.tap" must be named`:  plugin("tool", "android.tap"),
		"the manifest that it exports": plugin("tool", "tool.x") + "\nexport const pluginManifest = {}",
	} {
		dir := folder(t, map[string]string{
			"package.json": `{"name": "p", "version": "1.0.0", "type": "module", "main": "dist/main.js", "piDroid": {"manifest": ` + manifestWith(`"tools": []`) + `}}`,
			"dist/main.js": code,
		})
		wantText(t, listed(t, start(t, "tool", dir, "")).Error, want)
	}
}

func TestAnEmptyOrUnknownSelectorMatchesNothing(t *testing.T) {
	g := lab(t, "")
	const button = `{"text": "On off", "contentDesc": "", "resourceId": "a:id/onoff", "clickable": true}`
	for selector, cause := range map[string]string{
		`{"id": "onoff"}`: `unknown key "id"`, `{"clickable": true, "txt": "On"}`: `unknown key "txt"`, `{"text": 0}`: "needs a string",
		`{}`: "asks for nothing", `{"text": ""}`: "asks for nothing", `{"text": " "}`: "asks for nothing", `{"index": 0}`: "asks for nothing",
		`"On"`: "asks for nothing", `null`: "asks for nothing",
	} {
		for _, name := range []string{"waitForElement", "findAndTap", "scrollToFind"} {
			wantEnd(t, g.Run("lab.call", callOf(name, selector)), core.Failed, cause)
		}
		if found := valueOf[[]any](t, g.Run("lab.call", callOf("findElements", "["+button+"], "+selector))); len(found) > 0 {
			t.Errorf("%s finds %v", selector, found)
		}
	}
	if inputs := g.Phone.Inputs(); len(inputs) > 0 {
		t.Errorf("the phone got %v", inputs)
	}
}
