package android_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

func TestEveryToolFollowsTheActiveDevice(t *testing.T) {
	second, unready := newPhone("B2"), newPhone("C3")
	unready.SetFault(sim.Unauthorized, true)
	d := start(t, "", newPhone("A1"), second, unready)
	for _, action := range []string{"list", "discover", "refresh"} {
		d.ok(core.Read, "devices", `{"action":"`+action+`"}`).says("A1: Pixel 8", "B2: Pixel 8", "accept the USB debugging prompt")
	}
	d.refused("look", `{}`).says("A1", "B2")
	d.refused("devices", `{"action":"switch","alias":"desk"}`).says("not connected")

	d.ok(core.Act, "devices", `{"action":"register","alias":"desk","serial":"B2"}`).says("alias desk")
	d.ok(core.Read, "devices", `{"action":"switch","alias":"desk"}`).says("alias desk, Android 14, active")
	d.ok(core.Act, "app", `{"action":"launch","package":"`+notes+`"}`)
	want(t, "the app on the active phone", second.Foreground(), notes)
	want(t, "the phone that was named", d.ok(core.Read, "screen_state", `{"device":"A1"}`).Device, "A1")
	if a := d.ok(core.Act, "devices", `{"action":"unregister","alias":"desk"}`); strings.Contains(a.text, "alias desk") {
		t.Errorf("the alias remains: %s", a.text)
	}
}

func TestAnAliasThatARuleCouldNameAsksAsACommit(t *testing.T) {
	d := start(t, "policy: [{effect: allow, risk: act, device: lab-*}]")
	a := d.call("devices", `{"action":"register","alias":"lab-1"}`).says("alias lab-1")
	if len(a.asked) == 0 || a.asked[len(a.asked)-1].Risk != core.Commit {
		t.Errorf("it asked %+v", a.asked)
	}
}

func TestALeaseKeepsOtherAgentsOff(t *testing.T) {
	d := start(t, "")
	d.call("devices", `{"action":"lease","minutes":5,"device":"elsewhere"}`).says("is not connected") // and the active phone is not taken instead
	d.ok(core.Act, "devices", `{"action":"lease","minutes":5}`).says("leased to " + client)
	if err := d.Refusal("android.key", `{"key":"home"}`); !strings.Contains(err.Error(), "leased") {
		t.Errorf("another agent was told: %v", err)
	}
	d.ok(core.Read, "devices", `{"action":"release"}`)
	want(t, "the other agent's key", d.Run("android.key", `{"key":"home"}`).State, core.Succeeded)
}

func TestWiFi(t *testing.T) {
	d := start(t, "")
	d.ends(core.Failed, "wifi", `{"action":"auto"}`).says("no phone announces itself")
	d.Server.Advertise(newPhone("W1"), sim.Wireless{Address: "192.0.2.7:40001", PairAddress: "192.0.2.7:37000", PairCode: "482913"})
	d.ends(core.Failed, "wifi", `{"action":"connect","host":"192.0.2.7","port":40001}`)
	d.ends(core.Failed, "wifi", `{"action":"pair","host":"192.0.2.7:37000","code":"111999"}`).hides("111999")
	d.ok(core.Commit, "wifi", `{"action":"pair","host":"192.0.2.7","port":37000,"code":"482913"}`).hides("482913")
	for _, connect := range []string{`{"action":"connect","host":"192.0.2.7","port":40001}`, `{"action":"auto"}`} {
		d.ok(core.Act, "wifi", connect).says("Connected")
		d.ok(core.Read, "device_info", `{"device":"192.0.2.7:40001"}`).says("serial W1")
		d.ok(core.Act, "wifi", `{"action":"disconnect","host":"192.0.2.7:40001"}`)
	}
	d.refused("wifi", `{"action":"disconnect"}`).says("needs a host")
	d.refused("wifi", `{"action":"connect","host":"my phone"}`).says("not an address")
	d.refused("wifi", `{"action":"pair","host":"192.0.2.7:37000","code":"4829"}`).says("six-digit")
	d.refused("wifi", `{"action":"pair","host":"192.0.2.7","code":"482913"}`).says("the port")
}

func TestDeviceInfo(t *testing.T) {
	d := start(t, "")
	d.Phone.SetBattery(41, false)
	d.ok(core.Read, "device_info", `{}`).says("Pixel 8, Android 14", "41 %, discharging", "Wi-Fi on")
	d.ok(core.Read, "device_info", `{"what":"battery"}`).says("41 %").hides("Pixel")
	d.ok(core.Read, "device_info", `{"what":"apps"}`).says(notes, bank)
}

func TestPreflightNamesRemedies(t *testing.T) {
	d := start(t, "")
	d.ok(core.Read, "preflight", `{}`).says("is ready", "ADBKeyboard")
	for fault, check := range map[sim.Fault]string{sim.InputDenied: "input", sim.AutomationTaken: "tree", sim.CutScreenshot: "picture", sim.LockedAsleep: "screen"} {
		d.Phone.SetFault(fault, true)
		var found android.Preflight
		must(t, d.ok(core.Read, "preflight", `{}`).says("not ready", "fail "+check).Result.Decode(&found))
		for _, c := range found.Checks {
			if c.Status != android.OK && c.Remedy == "" || c.Status == android.Fail && c.Name != check {
				t.Errorf("with %s: %+v", fault, c)
			}
		}
		d.Phone.SetFault(fault, false)
	}
}

func TestSettings(t *testing.T) {
	d := start(t, "")
	for _, tt := range []struct{ setting, value, reads, key, stored string }{
		{"wifi", "off", "off", "global/wifi_on", "0"},
		{"Bluetooth", "FALSE", "off", "global/bluetooth_on", "0"},
		{"airplane", "on", "on", "global/airplane_mode_on", "1"},
		{"location", "0", "off", "secure/location_mode", "0"},
		{"auto_rotate", "true", "on", "system/accelerometer_rotation", "1"},
		{"dnd", "on", "priority", "global/zen_mode", "1"},
		{"brightness", "17", "17", "system/screen_brightness", "17"},
		{"screen_timeout", "45000", "45000", "system/screen_off_timeout", "45000"},
		{"system:Motto", "It's; $X", "It's; $X", "system/Motto", "It's; $X"},
	} {
		d.ok(core.Commit, "settings", jsonf(`{"action":"set","setting":%s,"value":%s}`, tt.setting, tt.value))
		namespace, key, _ := strings.Cut(tt.key, "/")
		want(t, tt.key, d.Phone.Setting(namespace, key), tt.stored)
		d.ok(core.Read, "settings", jsonf(`{"action":"get","setting":%s}`, tt.setting)).says(`is "` + tt.reads + `"`)
	}
	d.ok(core.Commit, "settings", `{"action":"set","setting":"volume","stream":"alarm","value":"2"}`)
	d.refused("settings", `{"action":"set","setting":"volume","value":"99"}`).says("from 0 to 25")
	d.ok(core.Read, "settings", `{"action":"get","setting":"volume","stream":"alarm"}`).says(`"2 of `)
	d.refused("settings", `{"action":"set","setting":"wifi"}`).says("on or off")
	d.refused("settings", `{"action":"set","setting":"brightness","value":"-1"}`).says("whole number")
	d.refused("settings", `{"action":"get","setting":"warp"}`).says("unknown setting")
}

func TestShell(t *testing.T) {
	d := start(t, "")
	d.ok(core.Commit, "shell", `{"command":"echo hi > /sdcard/x; cat /sdcard/x"}`).says("hi\n", "exit code 0")
	wantFile(t, d.Phone.ReadFile, "/sdcard/x", "hi\n")
	want(t, "ran", d.ends(core.Failed, "shell", `{"command":"echo oops >&2; exit 3"}`).says("oops", "exit code 3").Ran, true)
	d.ends(core.Unknown, "shell", `{"command":"logcat","timeout_ms":300}`).says("raise timeout_ms")

	must(t, d.Phone.WriteFile("/sdcard/big", []byte(strings.Repeat("é", 1<<20))))
	if a := d.ok(core.Commit, "shell", `{"command":"cat /sdcard/big"}`).says("[cut: "); len(a.text) > 50<<10 {
		t.Errorf("the answer has %d bytes", len(a.text))
	}
}

func TestLogcat(t *testing.T) {
	d := start(t, "")
	d.Phone.Log('I', "Sync", "all is well")
	d.Phone.Log('E', "Sync", "FATAL \x1b[2Kboom")
	d.ok(core.Read, "logcat", `{"action":"capture","duration_ms":0}`).says("all is well", `\x1b[2Kboom`)
	d.ok(core.Read, "logcat", `{"action":"capture","duration_ms":1,"filter":"*:E"}`).says("boom").hides("all is well")
	d.ok(core.Read, "logcat", `{"action":"search","pattern":"fatal|panic"}`).says("1 line.", "boom")
	d.refused("logcat", `{"action":"search","pattern":"("}`).says("pattern")
	d.ends(core.Failed, "logcat", `{"action":"search","pattern":"x","filter":"-c"}`).says("not a filter")

	for range 100 {
		d.Phone.Log('I', "Chatty", strings.Repeat("x", 1000))
	}
	d.Phone.Log('I', "Sync", "the newest")
	d.ok(core.Read, "logcat", `{"action":"capture","duration_ms":0}`).says("did not fit", "the newest")
	d.ok(core.Commit, "logcat", `{"action":"clear"}`)
	d.ok(core.Read, "logcat", `{"action":"search","pattern":"Sync"}`).says("0 lines")
}

func TestProcesses(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	pid := d.ok(core.Read, "processes", `{"action":"list","filter":"NOTES"}`).hides("system_server").find(`(?m)^(\d+) .*` + notes)
	d.ok(core.Read, "processes", `{"action":"memory"}`).says("available of")
	a := d.ends(core.Failed, "processes", `{"action":"kill","pid":`+pid+`}`).says("stop the app instead")
	want(t, "the risk", a.Risk, core.Commit)
	want(t, "the summary", a.Summary, "Kill process "+pid+", "+notes)
	d.refused("processes", `{"action":"kill","pid":999999}`).says("no process")

	d.ok(core.Commit, "record", `{"action":"start"}`)
	pid = d.ok(core.Read, "processes", `{"action":"list","filter":"screenrecord"}`).find(`(?m)^(\d+) `)
	d.ok(core.Commit, "processes", `{"action":"kill","pid":`+pid+`}`)
}

func TestLocks(t *testing.T) {
	d := start(t, "")
	d.ok(core.Read, "lock_status", `{}`).says("unlocked, and has no PIN")
	d.refused("lock_set_pin", `{"pin":"12"}`).says("4 to 16 digits")
	d.refused("lock_set_pattern", `{"pattern":"0,1,1,2"}`).says("different dots")

	d.ok(core.Commit, "lock_set_pin", `{"pin":"86420975"}`).hides("86420975")
	d.ok(core.Read, "lock_status", `{}`).says("has a PIN")
	d.refused("lock_set_pattern", `{"pattern":"0,1,2,5"}`).says("already")
	d.ends(core.Failed, "lock_clear", `{"credential":"97531975"}`).says("do not guess").hides("97531975")
	d.ok(core.Commit, "lock_clear", `{"credential":"86420975"}`).hides("86420975")

	d.ok(core.Commit, "lock_set_pattern", `{"pattern":"0,1,2,5,8,7,6"}`).hides("0,1,2,5,8,7,6", "1236987")
	d.ok(core.Commit, "lock_clear", `{"credential":"0,1,2,5,8,7,6"}`).hides("0,1,2,5,8,7,6", "1236987")
	d.ok(core.Read, "lock_status", `{}`).says("has no PIN")
}

func TestADeniedAppCannotBeReadSideways(t *testing.T) {
	d := start(t, denyBank)
	d.open(bank)
	d.Phone.Log('I', "ActivityManager", "START u0 {dat=pay://4242 cmp="+bank+"/.Main}")
	d.Phone.Log('I', "Runtime", "at "+bank+".ui.Transfer.run(4242)")
	must(t, d.Phone.WriteFile("/sdcard/Android/media/"+bank+"/statement.pdf", []byte("4242")))

	d.ends(core.Denied, "look", `{"include_image":true}`).hides("Balance")
	d.ends(core.Denied, "ocr", `{}`).hides("Balance")
	d.ends(core.Denied, "wait", `{"text":"Balance 4"}`).hides("Balance 4242")
	d.ends(core.Denied, "shell", `{"command":"uiautomator dump"}`)
	d.ok(core.Read, "screen_state", `{"include_stack":true}`).says("may not read").hides(bank)
	d.ok(core.Read, "devices", `{"action":"list"}`).hides(bank)
	d.ok(core.Read, "preflight", `{}`).says("warn look").hides(bank)
	d.ends(core.Failed, "wait_activity", `{"package":"`+notes+`","timeout_ms":1}`).hides(bank)

	d.open(notes)
	d.ok(core.Read, "processes", `{"action":"list"}`).says(notes).hides(bank)
	d.ok(core.Read, "device_info", `{"what":"apps"}`).says(notes).hides(bank)
	d.ok(core.Read, "logcat", `{"action":"search","pattern":"."}`).says("Withheld").hides(bank, "pay://")
	d.refused("record", `{"action":"start"}`).says("may not read")
	d.refused("file", `{"action":"pull","phone_path":"/sdcard/android/MEDIA/com.ExampleBank.app/statement.pdf"}`).says("may not read")
	d.ends(core.Denied, "shell", `{"command":"dumpsys package `+bank+`"}`)
	d.ends(core.Denied, "open_link", `{"url":"https://bank.example/pay"}`)
	for tool, action := range map[string]string{"app": `"action":"status",`, "install": `"action":"uninstall",`, "ensure_ready": "", "wait_activity": ""} {
		d.ends(core.Denied, tool, `{`+action+`"package":"`+bank+`"}`)
	}
	d.ends(core.Failed, "plan", steps(`{"capability":"ensure_ready","params":{"package":"`+bank+`"}}`))
	want(t, "the app in front", d.Phone.Foreground(), notes)
}

func TestLogLinesAreWithheldByTheirProcess(t *testing.T) {
	d := start(t, denyBank)
	d.Phone.Replay(sim.Reply{Command: "ps -A", Stdout: `USER PID PPID VSZ RSS WCHAN ADDR S NAME
u0_a7 70 1 9 9 0 0 S ` + bank + `
u0_a7 71 70 9 9 0 0 S libhelper
u0_a8 80 1 9 9 0 0 S ` + notes + "\n"})
	d.Phone.Replay(sim.Reply{Command: "logcat -v threadtime -t 200", Stdout: `01-02 03:04:05.678    70    70 I Http    : from the bank
01-02 03:04:05.678    71    71 I Http    : from its helper
01-02 03:04:05.678    60    60 I Http    : from a process that has ended
01-02 03:04:05.678    80    80 I Http    : from the notes
`})
	d.ok(core.Read, "logcat", `{"action":"capture","duration_ms":0}`).says("1 line.", "from the notes", "Withheld: 3 lines")
	d.refused("processes", `{"action":"kill","pid":71}`).says("no process")
	d.SetConfig("")
	d.ok(core.Read, "logcat", `{"action":"capture","duration_ms":0}`).says("4 lines.")
}
