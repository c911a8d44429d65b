package adb

import (
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestClassifyReads(t *testing.T) {
	for _, line := range []string{
		"ls -l /sdcard", `pm list packages -3 | grep "google" | wc -l`, "getprop ro.product.model; wm size", "dumpsys battery && df -h",
		"settings get global wifi_on", "logcat -d -t 50 '*:E'", "dumpsys package com.android.settings | grep -E 'version(Name|Code)'", "date +%s",
	} {
		if class := Classify(line); class.Risk != Read || class.Inputs != nil {
			t.Errorf("Classify(%q) = %+v, want a read", line, class)
		}
	}
}

func TestClassifyCommits(t *testing.T) {
	for why, lines := range map[string][]string{
		"not a listed program": {"reboot", "ls; rm x", "ls | sh", "ls | xargs rm", "find / -delete", "/data/local/tmp/ls", "ls\nreboot", "env reboot"},
		"a use that writes": {
			"wm size 1x1", "settings put global a 1", "dumpsys battery set level 1", "logcat -c", "logcat -d -c", "logcat -d -f /sdcard/x",
			"date 01010000", "sort -o x", "uniq a b", "pm uninstall a.b", "dumpsys 'battery' unplug", "'wm size'", "date '+%s' -s 0",
		},
		"it reads other apps": {"screencap -p", "uiautomator dump", "dumpsys notification --noredact", "content query --uri content://sms"},
		"the shell does more": {
			"ls > x", "cat < x", "ls 2>&1", "echo $(reboot)", "echo `reboot`", `echo "$(reboot)"`, "echo ${ reboot;}", "echo $HOME", "ls *", "ls &", "ls |& cat",
			"PATH=/x ls", "(ls)", "{ ls; }", "ls() { reboot; }", "if ls; then ls; fi", `l\s`, "echo $'a'", "ls #\\\nreboot", "ls\rreboot", "cat <<E\nx\nE",
		},
		"not plain input": {
			"input tap 1", "input tap 1.5 2", "input tap -1 2", "input -d 1 tap 1 2", "input text a b", "input keyevent --longpress 26", "input keyevent nope",
			"input tap 1 2; ls", "input tap 1 2 | input tap 3 4", "input tap 1 2 || input tap 3 4", "am start -S -n a.b/.C", "am start -W", "am broadcast -a X",
		},
		"nothing to judge": {"", "echo 'open", strings.Repeat("(", 100_000)},
	} {
		for _, line := range lines {
			if class := Classify(line); class.Risk != Commit || class.Inputs != nil {
				t.Errorf("Classify(%.40q) = %+v, want a commit: %s", line, class, why)
			}
		}
	}
}

func TestClassifyInputs(t *testing.T) {
	at, to := screen.Point{X: 1, Y: 2}, screen.Point{X: 3, Y: 4}
	for line, want := range map[string][]Input{
		"input tap 1 2 && input text 'a%sb c'": {{Kind: Tap, At: at}, {Kind: Type, Text: "a b c"}},
		"input swipe 1 2 3 4":                  {{Kind: Swipe, At: at, To: to, Duration: 300 * time.Millisecond}},
		"input swipe 1 2 1 2 1000":             {{Kind: LongPress, At: at, Duration: time.Second}},
		"input keyevent KEYCODE_BACK 66":       {{Kind: Key, Key: "KEYCODE_BACK"}, {Kind: Key, Key: "66"}},
		`am start -W -a VIEW -d "https://example.com/?a=1&b=2" -c C --el n 5 -p a.b`: {{Kind: Start, Intent: &Intent{
			Action: "VIEW", Data: "https://example.com/?a=1&b=2", Package: "a.b", Categories: []string{"C"}, Extras: []Extra{{"n", "5", ExtraLong}},
		}}},
	} {
		equal(t, Classify(line), Class{Act, want})
	}
}
