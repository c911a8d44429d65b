package adb

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func recorded(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Corpus(t, "outputs", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// must(f())(t) is f's result, in a test that cannot go on without it.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// wantError checks an error's kind, unless that is nil, and its words. Only
// one that is wanted as ErrCutOff may be that.
func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("error %v, want %v", err, kind)
	}
	if errors.Is(err, ErrCutOff) && !errors.Is(kind, ErrCutOff) {
		t.Errorf("error %q says that something may have happened", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q lacks %q", err, word)
		}
	}
}

const (
	unlockedPolicy = "    KeyguardServiceDelegate\n      showing=false\n"
	plainDisplay   = "  Display: mDisplayId=0\n    init=1080x2400 420dpi cur=1080x2400 app=1080x2274\n"
)

func TestRecordedWindows(t *testing.T) {
	power := recorded(t, "dumpsys-power/awake-filtered")
	for api := 26; api <= 36; api++ {
		t.Run(fmt.Sprint("API ", api), func(t *testing.T) {
			windows, displays := recorded(t, fmt.Sprint("dumpsys-window/windows-api", api)), plainDisplay
			if api >= 29 { // the focus moved to a dump that was not recorded
				id := find(regexp.MustCompile(`Window\{(\w+) u0 com.android.settings/`), windows)
				displays += "  mCurrentFocus=Window{" + id + " u0 com.android.settings/com.android.settings.Settings}\n"
			}
			v, ok := parseView(power, "", unlockedPolicy, displays, strings.ReplaceAll(windows, " mRotation=0", " mRotation=3"))
			want := State{
				App: "com.android.settings", Activity: "com.android.settings.Settings", Focus: "com.android.settings/com.android.settings.Settings",
				Awake: true, Size: screen.Size{Width: 1080, Height: 2400}, Density: 420, Rotation: 3,
			}
			equal(t, v.State, want)
			if !ok || v.secure || v.statusBar < 60 || v.statusBar > 140 {
				t.Errorf("ok %v, secure %v, status bar of %d", ok, v.secure, v.statusBar)
			}
		})
	}
}

func TestRecordedPopup(t *testing.T) {
	const app = "dev.jasonpearson.automobile.playground"
	windows := strings.Replace(recorded(t, "dumpsys-window/windows-popup"), "\n  mRotation=0", "\n  mRotation=1", 1)
	focusOn := func(window string) State {
		v, _ := parseView("", "", "", plainDisplay+"  mCurrentFocus=Window{"+window+"}\n", windows)
		return v.State
	}
	equal(t, focusOn("").Rotation, 1) // not that of the task snapshot above it
	if s := focusOn("ddf8489 u0 Pop-Up Window"); s.App != app || s.Focus != "Pop-Up Window" || len(s.Covers) != 0 {
		t.Errorf("a focused popup belongs to its app and is not covered: %+v", s)
	}
	if s := focusOn("10634fe u0 " + app + "/x"); len(s.Covers) != 1 || s.Covers[0].Name != "Pop-Up Window" || s.Covers[0].Bounds.Empty() {
		t.Errorf("the popup alone covers the window under it: %+v", s.Covers)
	}
}

func TestRecordedFocus(t *testing.T) {
	v, _ := parseView("", "mInputShown=true", "", plainDisplay+recorded(t, "dumpsys-window/focus-filtered"), "")
	equal(t, v.Activity, "com.android.launcher3.uioverrides.QuickstepLauncher")
	equal(t, v.Covers, []Cover{{Name: "unknown"}, {Name: "keyboard", Keyboard: true}})
	if !v.Locked || v.Awake {
		t.Error("a phone that does not say so was taken to be awake and unlocked")
	}
}

func TestRecordedProps(t *testing.T) {
	sdks := map[string]int{"8": 26, "9": 28, "10": 29, "11": 30, "12": 31, "13": 33, "14": 34, "15": 35, "16": 36}
	files := must(filepath.Glob(testenv.Corpus(t, "outputs", "getprop", "*.txt")))(t)
	equal(t, len(files), 11)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		out, release := recorded(t, "getprop/"+name), name[strings.LastIndex(name, "-")+1:]
		props := parseProps(out)
		info := infoFrom(props)
		if len(props) != strings.Count(out, "]: [") || info.SDK != sdks[release] || !strings.HasPrefix(info.Android, release) || info.Name == "" || info.Manufacturer == "" {
			t.Errorf("%s: %d properties, %+v", name, len(props), info)
		}
	}
	equal(t, strings.Count(parseProps(recorded(t, "getprop/samsung-s9-10"))["persist.sys.boot.reason.history"], "\n"), 2)
}

func TestRecordedHardware(t *testing.T) {
	equal(t, must(parseBattery(recorded(t, "dumpsys-battery/honor-16")))(t), Battery{Present: true, Percent: 86, Status: "charging", Plugged: true, Celsius: 41})
	equal(t, must(parseBattery(recorded(t, "dumpsys-battery/no-battery")))(t), Battery{Status: "unknown"})
	equal(t, must(parseStorage(recorded(t, "df/honor-16")))(t), Space{476311552 << 10, 389255128 << 10})

	full, honor := screen.Size{Width: 1080, Height: 2400}, screen.Size{Width: 1280, Height: 2800}
	equal(t, must(parseDisplay(recorded(t, "wm-size/physical")))(t), Display{PhysicalSize: full, Size: full})
	equal(t, must(parseDisplay(recorded(t, "wm-size/override")))(t), Display{PhysicalSize: full, Size: screen.Size{Width: 720, Height: 1600}})
	equal(t, must(parseDisplay(recorded(t, "wm-size/size-and-density-honor-16")))(t), Display{honor, honor, 560, 560})
	equal(t, countDisplays(recorded(t, "dumpsys-surfaceflinger/display-id-foldable")), 2)
}

func TestRecordedApps(t *testing.T) {
	name, code := parseVersion(recorded(t, "dumpsys-package/updated-system-app"))
	equal(t, fmt.Sprint(name, " ", code), "149.0.7827.5 782700538")
	name, code = parseVersion(recorded(t, "dumpsys-package/not-installed"))
	equal(t, fmt.Sprint(name, " ", code), " 0")
	equal(t, must(parseResolved(recorded(t, "resolve-activity/brief")))(t), "com.android.deskclock/.DeskClock")

	const launcher = "com.google.android.apps.nexuslauncher"
	equal(t, parseActivities(recorded(t, "dumpsys-activity/activities-api26-tail")), []Activity{{launcher, launcher + ".NexusLauncherActivity", 5}})
	equal(t, parseActivities(recorded(t, "dumpsys-activity/activities-api36-head")),
		[]Activity{{"com.google.android.contacts", "com.android.contacts.activities.PeopleActivity", 10}})

	wantError(t, judgeStart(recorded(t, "am-start/missing-activity")), ErrNoActivity, "NoSuchActivity")
	wantError(t, judgeStart(recorded(t, "am-start/unresolved-intent")), ErrNoActivity, "com.example.missing.pkg")

	processes := parseProcesses(recorded(t, "ps/ps-A"))
	equal(t, len(processes), 12)
	equal(t, processes[3], Process{1117, "u0_a190", "com.android.systemui", 75664 << 10})
}

func TestRecordedDeviceLists(t *testing.T) {
	for name, ids := range map[string][]uint64{"one-emulator": {1}, "two-emulators": {1, 10}} {
		// The heading is the adb program's; the server sends none.
		entries := parseEntries(strings.TrimPrefix(recorded(t, "adb-devices-l/"+name), "List of devices attached"))
		equal(t, len(entries), len(ids))
		for i, e := range entries {
			if e.TransportID != ids[i] || !e.Ready() || !strings.HasPrefix(e.Model, "sdk_gphone") || !strings.HasPrefix(e.Device, "emu64") {
				t.Errorf("%s: %+v", name, e)
			}
		}
	}
}

func TestRecordedRows(t *testing.T) {
	out := strings.Replace(recorded(t, "content-query/contacts-phones"), "Row: 0 ", "Row: 0 _id=7, ", 1)
	equal(t, parseRows(out, []string{"7"}, []string{"display_name", "data1"}), []Row{{"_id": "7", "display_name": "Jane Doe", "data1": "+20 100 000 0000"}})
}

func TestRecordedNotifications(t *testing.T) {
	dump := recorded(t, "dumpsys-notification/noredact-two-records")
	want := Notification{
		Key: "0|com.mobilerun.portal|2004|null|10083", App: "com.mobilerun.portal",
		Title: "Keep Screen Awake", Text: "Monitoring the device to prevent screen sleep",
		When: time.UnixMilli(1790241326863), Actions: []string{"Stop"}, Ongoing: true,
	}
	all := parseNotifications(dump, dump)
	equal(t, len(all), 2)
	equal(t, all[0].Title, "Sign in required")
	equal(t, all[1], want)

	forged := "hi (there)\n  second line\n    NotificationRecord(0x01: pkg=com.examplebank user=UserHandle{0} id=1 tag=null importance=3 key=0|com.examplebank|1|null|1: Notification(x))\nbye"
	all = parseNotifications(dump, strings.Replace(dump, want.Text, forged, 1))
	want.Text = forged
	equal(t, all[1:], []Notification{want})
}

// Up to Android 10, a notification that pops up makes the status bar's window fill the display.
func TestAPopUpInTheStatusBarIsACover(t *testing.T) {
	bar := regexp.MustCompile(`(?s)(u0 StatusBar}:.*?)mFrame=\S+`)
	for api := 26; api <= 29; api++ {
		windows := recorded(t, fmt.Sprint("dumpsys-window/windows-api", api))
		grown := bar.ReplaceAllString(windows, "${1}mFrame=[0,0][1080,1920]")
		before, _ := parseView("", "", "", plainDisplay, windows)
		after, _ := parseView("", "", "", plainDisplay, grown)
		equal(t, []any{api, before.Covers, after.Covers}, []any{api, []Cover(nil), []Cover{{Name: "NotificationShade", Bounds: screen.Rect{Right: 1080, Bottom: 1920}}}})
	}
}
