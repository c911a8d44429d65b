package sim_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb/sim"
)

func TestCommands(t *testing.T) {
	const settings, contacts = "am start -n com.android.settings/.Settings", "content insert --uri content://com.android.contacts/"
	tests := []struct {
		sdk  int
		line string
		want string // parts of the merged output and "exit N", between bars
	}{
		{30, "input tap x 1", "Invalid arguments for command: tap|exit 0"},
		{31, "input tap x 1", "Invalid arguments for command: tap|exit 255"},
		{29, "input keycombination 113 29", "Error: Unknown command: keycombination|exit 0"},
		{34, "input text 'שלום'", "NullPointerException: Attempt to get length of null array|exit 255"},
		{34, "input text 中文'输入", "/system/bin/sh: no closing quote|exit 1"},
		{26, "screencap | wc -c", "10368012\n"},
		{30, "screencap | wc -c", "10368016\n"},
		{36, "screencap -d 7", "Capturing failed.|exit 1"},
		{29, "screenrecord --time-limit 0 /sdcard/a.mp4", "exit 2"},
		{34, "uiautomator dump /system/a.xml; ls /system", "dumped to: /system/a.xml|NOT \na.xml"},
		{33, "uiautomator dump /dev/tty", `bounds="[0,0][1080,2274]"|NOT hint=|</hierarchy>UI hierchary`},
		{36, "uiautomator dump /dev/tty", `bounds="[0,0][1080,2400]" drawing-order="1" hint=""`},
		{34, "wm size 720x1600; wm user-rotation lock 1; wm size; dumpsys window displays", "Physical size: 1080x2400\nOverride size: 720x1600\n|base=720x1600 420dpi cur=1600x720"},
		{28, "dumpsys window windows", "mCurrentFocus=Window{|mFrame=[0,0][1080,2400]|ty=BASE_APPLICATION"},
		{29, "dumpsys window windows", "NOT mCurrentFocus"},
		{31, settings + "; dumpsys activity activities", "mResumedActivity: ActivityRecord{|com.android.settings/.Settings t"},
		{33, "dumpsys activity activities", "topResumedActivity=|NOT mResumedActivity"},
		{34, "input keyevent SLEEP; dumpsys power; dumpsys window policy", "mWakefulness=Asleep|showing=true"},
		{34, "am start -a android.intent.action.VIEW -d nonexistentapp12345://foo/bar", "unable to resolve Intent|exit 0"},
		{36, "am start -n com.android.settings/.Nope", "Error type 3\nError: Activity class {com.android.settings/com.android.settings.Nope} does not exist.|exit 1"},
		{34, "am start -W -a android.settings.WIFI_SETTINGS", "Status: ok\nLaunchState: COLD\nActivity: com.android.settings/.SubSettings"},
		{34, settings + "; " + settings, "Warning: Activity not started, its current task has been brought to the front"},
		{34, settings + "; pidof com.android.settings >/dev/null && am force-stop com.android.settings && ! pidof com.android.settings", "exit 0"},
		{34, "cmd package resolve-activity --brief -a android.intent.action.MAIN -c android.intent.category.LAUNCHER com.android.settings", "isDefault=true\ncom.android.settings/.Settings\n"},
		{34, "cmd package resolve-activity --brief -a android.intent.action.MAIN org.none", "No activity found\nexit 0"},
		{34, "monkey -p com.android.settings 1; settings get system accelerometer_rotation", "Events injected: 1\n|\n1\nexit 0"},
		{34, "monkey -p org.none 1", "monkey aborted.|exit 252"},
		{34, "pm path org.none", "exit 1"},
		{34, "pm grant com.android.settings a.B; dumpsys package com.android.settings", "a.B: granted=true"},
		{34, "pm uninstall com.android.settings", "Failure [|exit 1"},
		{34, "cmd clipboard-manager", "Can't find service|exit 20"},
		{29, "cmd wifi status", "No shell command implementation.\nexit 0"},
		{34, "svc wifi disable; cmd wifi status; settings get global wifi_on; settings get global none", "Wifi is disabled\n0\nnull\n"},
		{34, "cmd notification set_dnd on; settings get global zen_mode", "2\n"},
		{34, "cmd notification post -t Hi tag 'a b'; dumpsys notification --noredact", "android.title=String (Hi)|android.text=String (a b)"},
		{34, "cmd notification post -t Hi tag secret; dumpsys notification", "String [length=6]|NOT secret"},
		{34, "cmd media_session volume --set 3; input keyevent VOLUME_UP; cmd media_session volume --get", "volume is 4 in range [0..25]"},
		{34, "media volume --get", "media: inaccessible or not found|exit 127"},
		{34, "ime set org.none/.X", "Unknown input method|exit 255"},
		{34, "dumpsys battery set level 5; dumpsys battery", "UPDATES STOPPED|  level: 5\n"},
		{28, "content query --uri content://sms", "Permission Denial: opening provider|exit 0"},
		{34, `content query --uri content://sms/inbox --projection _id:subject:body --where "body LIKE '%?' AND NOT _id IN (4)"`, "Row: 0 _id=2, subject=NULL, body=Lunch on Friday?\nexit 0"},
		{34, "content query --uri content://sms --where 'nope=1'", "no such column: nope|exit 0"},
		{34, "content delete --uri content://sms; content query --uri content://sms/1 --projection body", "Thanks"},
		{30, contacts + "data --bind data1:s:a:b", "[ERROR] Binding not well formed|exit 0"},
		{34, contacts + "raw_contacts --bind account_name:s:x; " + contacts + `data --bind raw_contact_id:i:4 --bind mimetype:s:vnd.android.cursor.item/phone_v2 --bind 'data1:s:1\:2';` +
			"content query --uri content://com.android.contacts/data/phones --projection contact_id:data1 --sort '_id DESC'", "Row: 0 contact_id=4, data1=1:2\n"},
		{34, "locksettings set-pin 42; locksettings verify --old 42; locksettings verify --old 7", "Pin set to '42'\nLock credential verified successfully\nOld password '7' didn't match\nexit 255"},
		{34, "log -t A -p w one; log -t A two; log -t B -p e three; logcat -d A:W '*:S'", "03-02 12:00:00.000  1312  1312 W A       : one\nexit 0"},
		{34, "log one; log two; logcat -t 1", "two|NOT one"},
		{34, "getevent -lp", "ABS_MT_POSITION_Y     : value 0, min 0, max 2399,"},
		{29, "getprop ro.build.version.release; getprop none; date +%F", "10\n\n2026-03-02\n"},
		{34, "am start -n com.android.settings/.SubSettings", "SecurityException: Permission Denial|not exported|exit 255"},
		{34, "content insert --uri content://settings/system --bind name:s:user_rotation --bind value:i:1; dumpsys window displays", "cur=2400x1080"},
		{34, `s=$(pm install-create | tr -d 'a-zS:[] '); printf 'PK\003\004' | pm install-write -S 4 $s base - && pm install-commit $s; pm list packages -3`, "\nSuccess\npackage:com.example.app\n"},
		{34, "echo hello >/sdcard/Download/a.txt; tar -cf - -C /sdcard Download", "Download/a.txt\x00|ustar|hello\n"},
		{34, "kill 1", "Operation not permitted|exit 1"},
		{34, "ps -A; cat /proc/meminfo", "S com.android.systemui\n|MemTotal:"},
	}
	for _, tt := range tests {
		t.Run(fmt.Sprint(tt.sdk, " ", tt.line), func(t *testing.T) {
			b := start(t, sim.Options{SDK: tt.sdk})
			output := b.exec("sh -c '" + strings.ReplaceAll(tt.line, "'", `'\''`) + "'; echo exit $?")
			wantIn(t, output, strings.Split(tt.want, "|")...)
		})
	}
}

func TestScreenrecordFinishesItsFileOnlyWhenInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, sim.Options{})
		for signal, want := range map[string]string{"INT": "moov", "9": "NOT moov"} {
			wantIn(t, b.exec("screenrecord /sdcard/a.mp4 & sleep 1; pkill -"+signal+" -f a.mp4; wait; cat /sdcard/a.mp4"), "ftyp", want)
		}
	})
}

func TestGeteventReportsAFingerInPanelUnits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, sim.Options{})
		b.Rotate(1)
		conn := b.open("exec:getevent -l -c 3 /dev/input/event2")
		synctest.Wait()
		b.exec("input tap 1 1")
		b.Touch(0x200, 79)
		wantIn(t, string(must(io.ReadAll(conn))), "ABS_MT_POSITION_X    000003e8", "ABS_MT_POSITION_Y    00000200")
	})
}

func TestLogcatFollows(t *testing.T) {
	b := start(t, sim.Options{})
	conn := b.open("exec:logcat | grep -m1 later")
	b.Log('I', "Test", "later")
	wantIn(t, take(conn, 48), ": later")
}

func TestMediaSession(t *testing.T) {
	b := start(t, sim.Options{})
	must(0, b.Inside(sim.SettingsPackage, func(c *sim.Context) { c.Play(sim.Track{Title: "One"}, sim.Track{Title: "Two", Artist: "Duo"}) }))
	wantIn(t, b.exec("cmd media_session dispatch next; input keyevent MEDIA_PLAY_PAUSE; dumpsys media_session"), "state=PAUSED(2)", "description=Two, Duo, null")
}
