package sim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestEveryRecordedScreenIsServedAsRecorded(t *testing.T) {
	b := start(t, sim.Options{})
	for _, name := range must(filepath.Glob(testenv.Corpus(t, "screens", "*", "*.xml"))) {
		xml := must(os.ReadFile(name))
		if err := b.ShowDump(xml, nil); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if b.exec("uiautomator dump >/dev/null; cat /sdcard/window_dump.xml") != string(xml) {
			t.Errorf("%s came back changed", name)
		}
	}
	b.exec("input keyevent HOME")
	b.tap("Settings", "Battery")
}

func corpusFile(t *testing.T, name string) []byte { return must(os.ReadFile(testenv.Corpus(t, name))) }

func TestARecordedScreenBringsItsPictureAndSize(t *testing.T) {
	b := start(t, sim.Options{})
	picture := corpusFile(t, "screens/settings/home-1080x2220.png")
	must(0, b.ShowDump(corpusFile(t, "screens/settings/home-1080x2220.xml"), picture))
	wantIn(t, b.exec("wm size; dumpsys window displays"), "1080x2220\n", "u0 com.android.settings/")
	got, want := must(png.Decode(strings.NewReader(b.exec("screencap -p")))), must(png.Decode(bytes.NewReader(picture)))
	for y := range 2220 {
		if fmt.Sprint(got.At(200, y).RGBA()) != fmt.Sprint(want.At(200, y).RGBA()) {
			t.Fatalf("pixel 200,%d is %v, want %v", y, got.At(200, y), want.At(200, y))
		}
	}
	b.ReplaceText("Network & internet", "Wires & waves")
	b.tap("Wires & waves", "Wires & waves")
}

func TestLoadCapture(t *testing.T) {
	dir := t.TempDir()
	if _, err := sim.LoadCapture(dir, sim.Options{}); err == nil || !strings.Contains(err.Error(), "screen.xml") {
		t.Errorf("an empty folder gave %v", err)
	}
	commands := must(json.MarshalIndent([]sim.Reply{
		{Command: "getprop", Stdout: string(corpusFile(t, "outputs/getprop/samsung-s9-10.txt"))},
		{Command: "wm size", Stdout: "Physical size: 1440x2960\nOverride size: 1080x2220\n"},
		{Command: "ime list -s", Stderr: "denied\n", ExitCode: 255},
	}, "", " "))
	commands = append([]byte("\ufeff"), bytes.ReplaceAll(commands, []byte("\n"), []byte("\r\n"))...)
	must(0, os.WriteFile(filepath.Join(dir, "commands.json"), commands, 0o600))
	must(0, os.WriteFile(filepath.Join(dir, "screen.xml"), corpusFile(t, "screens/gmail/welcome-1080x2220.xml"), 0o600))

	b := attach(t, must(sim.LoadCapture(dir, sim.Options{})))
	wantIn(t, listed(b), "model:SM_G9600")
	wantIn(t, b.exec("getprop ro.build.version.sdk; wm size | tail -1; dumpsys window displays"), "29\nOverride size: 1080x2220\n", "cur=1080x2220", "com.google.android.gm/")
	if _, stderr, code := b.shell("ime list -s"); stderr != "denied\n" || code != 255 {
		t.Errorf("the replay gave %q and exit code %d", stderr, code)
	}
}

func TestADumpWithNoViewsCanBeShown(t *testing.T) {
	const empty = `<hierarchy rotation="0" />`
	b := start(t, sim.Options{})
	must(0, b.ShowDump([]byte(empty), nil))
	wantIn(t, b.exec("uiautomator dump /dev/tty; wm size"), empty, "1080x2400")
	if b.ShowDump([]byte("<html/>"), nil) == nil {
		t.Error("a web page was shown")
	}
}
