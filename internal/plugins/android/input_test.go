package android_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestTapAimsInEveryWay(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	look := d.ok(core.Read, "look", `{}`)
	for name, arguments := range map[string]string{
		"Note 01": `{"text":"Note 01","x":1,"y":1}`,
		"Note 02": `{"element":` + look.element("Note 02") + `}`,
		"Note 03": `{"selector":"text=\"Note 03\" clickable=true"}`,
		"Note 04": fmt.Sprintf(`{"x":%s.4,"y":%s}`, look.find(`"Note 04" @(\d+)`), look.find(`"Note 04" @\d+,(\d+)`)),
	} {
		d.ok(core.Act, "tap", arguments).says(name)
		d.wantScreen("Editing " + name)
		d.ok(core.Act, "key", `{"key":"back"}`)
	}
	d.ok(core.Act, "tap", `{"text":"Note 06","long_press_ms":700}`)
	want(t, "the number of long presses", len(d.effects("held")), 1)

	d.ok(core.Act, "tap", `{"text":"Note 06"}`)
	d.ok(core.Commit, "tap", `{"resource_id":"delete"}`)
	want(t, "the number of deletions", len(d.effects("deleted")), 1)
}

func TestBadInputIsRefusedBeforeQueueing(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	for _, tt := range []struct{ tool, arguments, cause string }{
		{"tap", `{}`, "say what to tap"},
		{"tap", `{"x":5}`, "both x and y"},
		{"tap", `{"x":5,"y":1e300}`, "off the screen"},
		{"tap", `{"element":0}`, "start at 1"},
		{"tap", `{"element":2}`, "look first"},
		{"tap", `{"element":2,"text":"Note 01"}`, "keep one"},
		{"tap", `{"text":"Note"}`, "Note 02"},
		{"tap", `{"text":"Absent"}`, "not on the screen"},
		{"tap", `{"selector":"near=(text=a"}`, "selector"},
		{"tap", `{"point":"nowhere"}`, "nowhere"},
		{"type", `{"text":""}`, "clear_first"},
		{"type", `{"text":"很"}`, "ADBKeyboard"},
		{"type", `{"text":"` + strings.Repeat("a", 10_001) + `"}`, "in parts"},
		{"swipe", `{"x1":1,"y1":1,"x2":-4,"y2":1}`, "negative"},
		{"scroll", `{"direction":"sideways"}`, "direction"},
		{"key", `{"key":"4; reboot"}`, "unknown key"},
		{"app", `{"action":"launch","package":"com.android.settings; reboot"}`, "not a package name"},
		{"app", `{"action":"launch","package":"com.example.absent"}`, "not installed"},
		{"app", `{"action":"stop","package":"com.example.absent"}`, "not installed"},
		{"open_link", `{"url":"notes.example"}`, "scheme"},
		{"open_link", `{"url":"nonexistentapp12345://foo/bar"}`, "no app"},
		{"find_and_tap", `{}`, "say what to find"},
		{"scroll_find", `{}`, "say what to find"},
		{"wait", `{"gone":true}`, "what should be gone"},
	} {
		d.refused(tt.tool, tt.arguments).says(tt.cause, "Nothing ran")
	}
	want(t, "the number of inputs", len(d.Phone.Inputs()), 0)
}

func TestTypePutsExactlyTheTextInTheField(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	d.Phone.Install(sim.ADBKeyboard())
	keyboard := d.Phone.Setting("secure", "default_input_method")
	d.ok(core.Act, "tap", `{"resource_id":"search"}`)
	for _, text := range []string{`it's "50%s" #1 $HOME; a\b`, "שלום 很 ☝", strings.Repeat("50%s of it, ", 100), strings.Repeat("很", 3000)} {
		d.ok(core.Act, "type", jsonf(`{"text":%s,"clear_first":true}`, text))
		d.wantScreen(text)
	}
	want(t, "the keyboard", d.Phone.Setting("secure", "default_input_method"), keyboard)
}

func TestANewlineThatSendsIsACommit(t *testing.T) {
	d := start(t, "")
	d.ok(core.Act, "open_link", `{"url":"smsto:+15550100"}`)
	d.ok(core.Act, "tap", `{"resource_id":"compose_message_text"}`)
	d.ok(core.Commit, "type", `{"text":"at six\n"}`)
	d.ok(core.Act, "type", `{"text":"or seven"}`)
	d.ok(core.Commit, "key", `{"key":"enter"}`)
	want(t, "the number of messages", len(d.effects("sent")), 2)
}

func TestScrollAndSwipeMoveTheList(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	atTop := func() bool { return slices.Contains(d.Phone.Texts(), "Note 01") }
	d.ok(core.Act, "scroll", `{"direction":"down"}`)
	want(t, "at the top after scrolling down", atTop(), false)
	d.ok(core.Act, "swipe", `{"x1":270,"y1":300,"x2":270,"y2":1100,"duration_ms":200}`)
	want(t, "at the top after swiping down", atTop(), true)
	want(t, "the swipe's duration", d.Phone.Inputs()[1].Duration, 200*time.Millisecond)

	d.ok(core.Act, "tap", `{"resource_id":"search"}`)
	d.ok(core.Act, "scroll", `{"direction":"down","look":true}`).says(`"Search"`, "keyboard shown")
	want(t, "at the top after scrolling above the keyboard", atTop(), false)
}

func TestAnActionReturnsTheNextScreen(t *testing.T) {
	d := start(t, "")
	list := d.ok(core.Act, "app", `{"action":"launch","package":"`+notes+`","look":true}`)
	d.ok(core.Act, "tap", `{"element":`+list.element("Note 03")+`,"look":true}`).says(`"Editing Note 03"`)

	d.Phone.OnInput(func(sim.Input) {
		d.Phone.SetFault(sim.EmptyDump, true)
		d.Phone.SetFault(sim.CutScreenshot, true)
	})
	d.ok(core.Commit, "tap", `{"text":"Delete","look":true}`).says("Done", "could not be read")
	want(t, "the number of deletions", len(d.effects("deleted")), 1)
}

func TestApps(t *testing.T) {
	d := start(t, "")
	const target = `"package":"` + notes + `"}`
	d.ok(core.Read, "app", `{"action":"status",`+target).says(`"2.5"`, "not running")
	d.ok(core.Act, "app", `{"action":"launch",`+target)
	want(t, "the app in front", d.Phone.Foreground(), notes)
	d.ok(core.Read, "app", `{"action":"status",`+target).says("in front")
	d.ok(core.Act, "app", `{"action":"stop",`+target)
	d.ok(core.Read, "app", `{"action":"status",`+target).says("not running")

	d.Phone.Sleep()
	d.ok(core.Act, "ensure_ready", `{`+target).says("App: "+notes, ", on,")
	d.Phone.Sleep()
	d.ok(core.Act, "ensure_ready", `{}`).says(", on,")

	const link = `https://notes.example/a?b='; reboot; echo '&c=$d`
	if a := d.call("open_link", jsonf(`{"url":%s}`, link)); a.isError || a.App != notes {
		t.Errorf("the link is for %q: %s", a.App, a.text)
	}
	d.wantScreen("Editing " + link)
}

// afterCommands runs f once the phone has been sent n commands that hold the words.
func (d *desk) afterCommands(n int, words string, f func()) {
	var mu sync.Mutex
	d.Phone.OnCommand(func(line string) {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(line, words) {
			if n--; n == 0 {
				f()
			}
		}
	})
}

func TestWaitsEndOnTheirCondition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		d.afterCommands(2, "uiautomator", func() { _ = d.Phone.Open(notes) })
		d.ok(core.Read, "wait", `{"text":"Note 01","timeout_ms":50000}`).says(`"Note 02"`)
		d.ok(core.Read, "wait", `{"timeout_ms":50000}`).says("at rest")
		d.ends(core.Failed, "wait", `{"text":"Note 01","gone":true,"timeout_ms":1}`).says("without seeing", "Note 02")

		d.afterCommands(2, "uiautomator", func() { d.Phone.ReplaceText("Note 02", "Later") })
		d.ok(core.Act, "find_and_tap", `{"text":"Later"}`)
		d.wantScreen("Editing Later")
		d.refused("find_and_tap", `{"description":"Absent","retries":1}`).says("not on the screen")

		d.ends(core.Failed, "wait_activity", `{"package":"com.android.settings","timeout_ms":1}`).says(notes)
		d.afterCommands(2, "dumpsys window", func() { _ = d.Phone.Open(sim.SettingsPackage) })
		d.ok(core.Read, "wait_activity", `{"package":"com.android.settings","activity":".Settings","timeout_ms":50000}`)
		d.ok(core.Read, "wait_activity", `{"package":"com.android.settings","activity":"com.android.settings/.Settings","timeout_ms":0}`)
	})
}

func TestATimeoutOfZeroIsTheDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := start(t, "")
		d.afterCommands(2, "uiautomator", func() { _ = d.Phone.Open(notes) })
		d.ok(core.Read, "wait", `{"text":"Note 01","timeout_ms":0}`)
		d.afterCommands(4, "dumpsys window", func() { _ = d.Phone.Open(sim.SettingsPackage) })
		d.ok(core.Read, "wait_activity", `{"package":"com.android.settings","timeout_ms":0}`)
	})
}

func TestScrollFind(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	d.ends(core.Failed, "scroll_find", `{"text":"Absent","direction":"up"}`).says("in 1 scroll up", "has ended")
	d.ends(core.Failed, "scroll_find", `{"text":"Note 39","max_scrolls":1}`).says("goes on")
	number := d.ok(core.Act, "scroll_find", `{"text":"Note 39"}`).find(`as element (\d+)`)
	d.ok(core.Act, "tap", `{"element":`+number+`}`)
	d.wantScreen("Editing Note 39")
}
