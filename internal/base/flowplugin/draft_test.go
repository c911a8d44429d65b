package flowplugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

const header = "appId: com.example.app\nenv:\n  to: ${to || \"Ana\"}\n  sum: ${sum || \"5\"}\n---\n"

func draft(action, text string, recorded ...flowplugin.Recorded) flowplugin.Draft {
	return flowplugin.Draft{Plugin: "app", Action: action, Recorded: recorded, Source: flow.Source{File: "a.yaml", Files: map[string]string{"a.yaml": text}}}
}

// write returns the notes, the flow and the manifest on one line, once the loader has accepted them.
func write(t *testing.T, dir string, d flowplugin.Draft) string {
	t.Helper()
	written, err := d.Write(dir)
	if err == nil {
		_, err = external.Loader{}.Open(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	all := strings.Join(written.Notes, " ")
	for _, name := range written.Files {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		all += " " + string(data)
	}
	return strings.Join(strings.Fields(all), " ")
}

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == negated {
			t.Errorf("want %s in\n%s", part, got)
		}
	}
}

// shows is a screen of views, each written as CLASS/ID/TEXT. A field has the focus.
func shows(t *testing.T, views ...string) *screen.Tree {
	dump := `<hierarchy><node class="FrameLayout" package="com.example.app" bounds="[0,0][1000,2000]">`
	for i, view := range views {
		parts := strings.SplitN(view, "/", 3)
		dump += fmt.Sprintf(`<node class=%q resource-id=%q text=%q package="com.example.app" focused="%t" clickable="%t" enabled="true" bounds="[0,%d][1000,%d]"/>`,
			parts[0], parts[1], parts[2], parts[0] == "EditText", parts[0] == "Button", 400+100*i, 500+100*i)
	}
	tree, err := screen.Parse([]byte(dump + "</node></hierarchy>"))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestAFlowFileKeepsItsCommentsAndGainsLocators(t *testing.T) {
	got := write(t, t.TempDir(), draft("pay", header+`- launchApp
# the welcome page
- runFlow:
    when: {visible: Welcome}
    commands:
      - tapOn: {text: Skip, optional: true}
- tapOn: {point: "50%,90%"}
- tapOn: {text: Other, below: Amount}
- tapOn: ${to}
- inputText: ${sum}
- inputText: ${PIN}
- scrollUntilVisible: {element: {id: com.example.app:id/confirm}}
- tapOn: {id: com.example.app:id/confirm}
- back
`))
	want(t, got, "# the welcome page", "{locator: skip, optional: true}", `"selectors": [ "exact=Skip" ]`, "{locator: pay_place}", "needs calibration",
		"{text: Other, below: Amount}", "Calibrate cannot mend it", "- tapOn: ${to}", `"id=com.example.app:id/confirm" ], "commits": true`, "is taken to be",
		`"to": "string", "sum": { "type": "number"`, `"secret": [ "PIN" ]`, `"requiresApproval": true`, "!Ana", "!env:", "!confirm_2")
}

func TestACommitThatNoLocatorCanNameIsMarkedInTheFlow(t *testing.T) {
	for last, marked := range map[string]string{"- pressKey: Enter": "key: Enter commits: true", "- tapOn: Pay ${to}": "text: Pay ${to} commits: true"} {
		want(t, write(t, t.TempDir(), draft("pay", header+"- tapOn: Next\n- inputText: ${to}\n"+last)), marked, `!"commits": true`)
	}
}

func TestARecordingTiesEachValueToWhereItShowed(t *testing.T) {
	tap := func(id string, commits bool, views ...string) flowplugin.Recorded {
		return flowplugin.Recorded{On: shows(t, append(views, "Button/"+id+"/Go")...), Target: screen.Selector{ResourceID: id}, Commits: commits}
	}
	typing := func(id string) flowplugin.Recorded { return flowplugin.Recorded{On: shows(t, "EditText/"+id+"/")} }
	const steps = "- inputText: ${to}\n- tapOn: {id: next}\n- inputText: ${sum}\n- tapOn: {id: review}\n- tapOn: {id: confirm}\n"
	record := func(last ...string) string {
		return write(t, t.TempDir(), draft("pay", header+steps, typing("who"), tap("next", false, "EditText/who/Ana"),
			typing("sum"), tap("review", false, "TextView//For Ana", "EditText/sum/5"), tap("confirm", true, last...)))
	}
	want(t, record("TextView/question/Pay $5 to Ana (1.5% fee, 5.50 at most)?", "TextView//Anabel"),
		`- assertVisible: locator: question text: Pay \$${sum} to ${to} \(1\.5% fee, 5\.50 at most\)\? - tapOn: {locator: confirm}`, "!unchecked")
	want(t, record("TextView//Are you sure?"), `"unchecked": [ "to", "sum" ]`, "to is not on the screen of the committing step",
		"- assertVisible: For ${to} - assertVisible: ${sum} - tapOn: {locator: review}")
}

func TestOnlyARecordingWithNoCommitRunsUnasked(t *testing.T) {
	const steps = "appId: com.example.app\n---\n- tapOn: Account\n- tapOn: Frobnicate\n"
	unsure := flowplugin.Recorded{Commits: true, Unsure: true}
	want(t, write(t, t.TempDir(), draft("a", steps, flowplugin.Recorded{}, flowplugin.Recorded{})), `"requiresApproval": false`, "without asking")
	want(t, write(t, t.TempDir(), draft("a", steps)), `"requiresApproval": true`)
	want(t, write(t, t.TempDir(), draft("a", steps, unsure, unsure)), `"exact=Frobnicate" ], "commits": true`, `Tap "Account" is taken to only move about`)
	want(t, write(t, t.TempDir(), draft("a", steps, flowplugin.Recorded{Commits: true}, unsure)), `"exact=Account" ], "commits": true`)
}

func TestASecondActionJoinsThePluginAndReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, draft("pay", header+"- tapOn: Friends\n- tapOn: Pay\n- inputText: ${to} ${sum}\n"))
	path := filepath.Join(dir, "manifest.json")
	before, _ := os.ReadFile(path)
	before = []byte(strings.Replace(string(before), `"version": "0.1.0"`, `"version": "2.0.0", "timeoutMs": 9000`, 1))
	if err := os.WriteFile(path, before, 0o600); err != nil {
		t.Fatal(err)
	}
	misworded, stranger := draft("ask", header+"- tapOn: Ask"), draft("ask", header+"- tapOn: Ask")
	misworded.Summary, stranger.Plugin = "Ask {who}", "other"
	for says, d := range map[string]flowplugin.Draft{
		"app.pay already": draft("pay", header+"- back"), "uses {who}": misworded, "no flow plugin other": stranger, "lower-case": draft("../x", header+"- back"),
	} {
		_, err := d.Write(dir)
		after, _ := os.ReadFile(path)
		if want(t, fmt.Sprint(err), says); string(after) != string(before) {
			t.Errorf("after %v the manifest is %s", err, after)
		}
	}
	got := write(t, dir, draft("ask", header+"- tapOn: Friends\n- tapOn: Ask\n- inputText: ${to} ${sum}\n"))
	want(t, got, `"version": "2.0.0", "timeoutMs": 9000`, `"name": "app.pay"`, `"name": "app.ask"`, "locator: friends", "!friends_2", "run: app.pay", "run: app.ask")
}
