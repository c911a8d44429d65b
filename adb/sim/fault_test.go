package sim_test

import (
	"flag"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func run(line string) func(bench) string { return func(b bench) string { return b.exec(line) } }

func typed(text string) func(bench) string {
	return func(b bench) string { b.exec("input text " + text); return b.Inputs()[len(b.Inputs())-1].Text + "." }
}

func listed(b bench) string { return b.host("host:devices-l") }

func composing(probe func(bench) string) func(bench) string {
	return func(b bench) string {
		b.exec("am start -d smsto:1 -a android.intent.action.SENDTO --es sms_body 😃")
		b.tap("compose_message_text")
		return probe(b)
	}
}

func stalls(b bench) string {
	conn := b.open("exec:screencap")
	must(0, conn.SetDeadline(time.Now().Add(time.Hour)))
	if _, err := io.Copy(io.Discard, conn); err != nil {
		return "stalled"
	}
	return "ended"
}

var (
	dump = run("uiautomator dump /dev/tty; echo exit $?")
	// The first picture has a Settings icon, and the second has not.
	blind = run("a=$(screencap 2>/dev/null | md5sum); pm disable-user com.android.settings; [ \"$a\" = \"$(screencap 2>/dev/null | md5sum)\" ] && echo blind")
)

var symptoms = map[sim.Fault]struct {
	probe func(bench) string
	want  string
}{
	sim.DroppedKeys:       {typed("123456789012345678"), "12346789345678."},
	sim.CutText:           {typed("filed%sthe%sexpense"), "filed the expens."},
	sim.IMEDenied:         {run("ime list -s"), "WRITE_SECURE_SETTINGS"},
	sim.DollarIME:         {run("settings get secure default_input_method"), "$Inner"},
	sim.MultipleDisplays:  {run("screencap -p"), "IDs.\n\x89PNG"},
	sim.Folded:            {blind, "blind"},
	sim.NoGetDisplays:     {run("cmd display get-displays"), "Unknown command"},
	sim.LegacyShell:       {func(b bench) string { return string(must(io.ReadAll(b.open("shell:echo")))) }, "\r\n"},
	sim.HugeScreen:        {run("wm size"), "1440x3040"},
	sim.SecureWindow:      {blind, "blind"},
	sim.CutScreenshot:     {run("screencap -p | grep -c IEND"), "0"},
	sim.StalledTransfer:   {stalls, "stalled"},
	sim.NeverIdle:         {dump, "could not get idle state.\nexit 0"},
	sim.AutomationTaken:   {dump, "Killed\nexit 137"},
	sim.FlakyDump:         {run("uiautomator dump; echo then; uiautomator dump | wc -l; logcat -d"), "childNafCheck"},
	sim.TalkBack:          {run("settings get secure enabled_accessibility_services"), "TalkBackService"},
	sim.SurrogateEmoji:    {composing(dump), "&#55357;&#56835;"},
	sim.Unlabelled:        {dump, `NAF="true" index="0" text="" resource-id="" class="android.widget.CheckBox"`},
	sim.EmptyDump:         {dump, "null root node returned by UiTestAutomationBridge.\nexit 0"},
	sim.CutDump:           {run("uiautomator dump /dev/stdout | grep -c /hierarchy"), "0"},
	sim.DumpWarning:       {dump, "Please fix.\n<?xml"},
	sim.Cutout:            {run("dumpsys window displays"), "app=540x1100"},
	sim.EdgeHandle:        {run("dumpsys window windows"), "ty=2226"},
	sim.BusyApp:           {run("dumpsys -t 1 input_method"), "DUMP TIMEOUT"},
	sim.DualSIM:           {run("svc data disable; settings get global mobile_data; settings get global mobile_data2"), "1\n0"},
	sim.InstallRestricted: {run("echo PK >/sdcard/a.apk; pm install /sdcard/a.apk"), "USER_RESTRICTED"},
	sim.TallScreen:        {run("wm size"), "1080x2424"},
	sim.SizeOverride:      {run("wm size"), "Override size: 360x800"},
	sim.Landscape:         {run("dumpsys window displays"), "cur=1200x540"},
	sim.UpsideDown:        {dump, `rotation="2"`},
	sim.ShiftedLayout:     {func(b bench) string { return b.find("workspace").Min.String() }, "(12,213)"},
	sim.KeyboardOverlap:   {composing(func(b bench) string { return b.find("Send SMS").Max.String() }), ",1144)"},
	sim.BlinkingCursor:    {composing(run("for i in 1 2; do screencap | md5sum; done | uniq | wc -l")), "2"},
	sim.StaleFocus:        {run("dumpsys window | grep -m1 mCurrentFocus"), "com.example.frozen"},
	sim.SpacedSerial:      {listed, " (2)._adb-tls-connect._tcp device product:"},
	sim.NoPermissions:     {listed, " no permissions (user in plugdev group;"},
	sim.OfflineGhost:      {listed, "emulator-5562          offline transport_id:"},
	sim.Unauthorized:      {func(b bench) string { return b.host("host:get-state") }, "FAIL device unauthorized."},
	sim.SharedSerial:      {func(b bench) string { return b.host("host:get-serialno") + b.exec("getprop ro.serialno") }, "0123456789ABCDEF0123456789ABCDEF"},
	sim.ListedTwice:       {listed, "192.0.2.10:5555        device"},
	sim.InputDenied:       {run("input tap 1 1"), "INJECT_EVENTS"},
	sim.WorkProfile:       {run("pm list packages --user 0 && pm list packages"), "access user 150"},
	sim.LockedAsleep:      {run("dumpsys power | grep -q Asleep && dumpsys window policy"), "showing=true"},
	sim.NoSystemKeys:      {run("monkey -p com.android.settings 1; echo $?"), "factor 2.0%.\n251"},
	sim.ContentDenied:     {run("content query --uri content://call_log/calls"), "Permission Denial"},
	sim.CutAfterInput:     {func(b bench) string { return "<" + b.exec("input tap 1 1; echo done") + ">" }, "<>"},
}

func TestEveryFaultShowsOnlyWhileItIsOn(t *testing.T) {
	for _, fault := range sim.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			symptom, known := symptoms[fault]
			if !known {
				t.Fatal("it has no symptom in this test")
			}
			synctest.Test(t, func(t *testing.T) {
				small := sim.Options{Width: 540, Height: 1200, Density: 160}
				faulty, cured := start(t, small), start(t, small)
				faulty.SetFault(fault, true)
				wantIn(t, symptom.probe(faulty), symptom.want)
				cured.SetFault(fault, true)
				cured.SetFault(fault, false)
				wantIn(t, symptom.probe(cured), "NOT "+symptom.want)
			})
		})
	}
}

func TestParseFault(t *testing.T) {
	if got := must(sim.ParseFault(" Never-Idle")); got != sim.NeverIdle {
		t.Errorf("ParseFault = %q", got)
	}
	if _, err := sim.ParseFault("idle"); err == nil || !strings.Contains(err.Error(), "never-idle") {
		t.Errorf("the error %v does not offer the choices", err)
	}
}

var update = flag.Bool("update", false, "rewrite the faults in docs/simulator.md")

func TestTheManualListsEveryFault(t *testing.T) {
	table := "\n| Name | The phone's behaviour |\n|---|---|\n"
	for _, fault := range sim.Faults() {
		table += "| `" + string(fault) + "` | " + fault.Describe() + " |\n"
	}
	testenv.Generated(t, "simulator.md", table, *update)
}
