package doctor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/doctor"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

const diary = "com.example.diary"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPhone shows a private app.
func newPhone(t *testing.T, serial string, sdk int, faults ...sim.Fault) *sim.Phone {
	phone := sim.NewPhone(sim.Options{Serial: serial, SDK: sdk, Width: 270, Height: 600, Density: 108, Apps: []sim.App{{
		Package: diary, Screens: map[string]sim.Screen{"main": func(*sim.Context) *ui.View { return ui.Title("Dear diary") }},
	}}})
	must(t, phone.Open(diary))
	for _, fault := range faults {
		phone.SetFault(fault, true)
	}
	return phone
}

func options(t *testing.T, phones ...*sim.Phone) doctor.Options {
	server := sim.NewServer(phones...)
	t.Cleanup(func() { _ = server.Close() })
	return doctor.Options{
		Config: config.Default(), ADB: adb.NewClient(adb.Options{Dial: server.Dial}),
		Runtime: func(context.Context) (door.Operator, error) { return nil, errors.New("no runtime") },
	}
}

// printed is a report in both of its forms. Whatever is not well must have a remedy.
func printed(t *testing.T, r doctor.Report) string {
	t.Helper()
	for _, s := range r.Sections {
		for _, c := range s.Checks {
			if (c.Status == android.OK) != (c.Remedy == "") {
				t.Errorf("%s: %+v", s.Title, c)
			}
		}
	}
	var text strings.Builder
	text.WriteString(r.String())
	must(t, json.NewEncoder(&text).Encode(r))
	return text.String()
}

func wantWords(t *testing.T, text string, present bool, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) != present {
			t.Errorf("%q is there: %v, in\n%s", word, !present, text)
		}
	}
}

func TestAHealthySetUpPasses(t *testing.T) {
	g := gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{android.New()}})
	o := options(t, newPhone(t, "A1", 0))
	o.Runtime = func(context.Context) (door.Operator, error) { return g.Operator, nil }
	r := doctor.Examine(t.Context(), o)
	if text := printed(t, r); !r.OK || !strings.Contains(text, "running: android") || !strings.Contains(text, "Phone A1") {
		t.Error(text)
	}

	g.SetConfig("plugins: {android: {folders: 7}}")
	g.Restart()
	r = doctor.Examine(t.Context(), o)
	if text := printed(t, r); r.OK || !strings.Contains(text, "correct plugins.android") {
		t.Error(text)
	}
}

func TestEachFailureHasItsRemedy(t *testing.T) {
	o := options(t, newPhone(t, "A1", 0, sim.Unauthorized), newPhone(t, "B2", 0, sim.InputDenied), newPhone(t, "C3", 0, sim.NoPermissions))
	o.Config, o.ConfigErr = nil, errors.New("config.yaml: line 3")
	r := doctor.Examine(t.Context(), o)
	if r.OK {
		t.Error("the report is OK")
	}
	wantWords(t, printed(t, r), true, "line 3", "no runtime", "USB debugging prompt", "Security settings", "udev")
}

func TestAPhonesReportHoldsNothingPersonal(t *testing.T) {
	const serial = "R58M1234XYZ"
	for _, tt := range []struct {
		sdk    int
		faults []sim.Fault
		ok     bool
	}{
		{26, nil, true},
		{36, []sim.Fault{sim.TalkBack, sim.WorkProfile, sim.Folded}, true},
		{34, []sim.Fault{sim.CutDump, sim.IMEDenied}, false},
	} {
		phone := newPhone(t, serial, tt.sdk, tt.faults...)
		r, err := doctor.ExaminePhone(t.Context(), options(t, phone), serial)
		must(t, err)
		text := printed(t, r)
		wantWords(t, text, true, "Pixel 8", "Physical size: 270x600")
		wantWords(t, text, false, serial, "diary", "talkback")
		if r.OK != tt.ok || fmt.Sprint(phone.Inputs()) != "[key UNKNOWN]" {
			t.Errorf("API %d: OK is %v, after the inputs %v:\n%s", tt.sdk, r.OK, phone.Inputs(), text)
		}
	}
}

func TestAnOddAnswerFailsWithoutBeingQuoted(t *testing.T) {
	phone := newPhone(t, "A1", 0)
	phone.Replay(sim.Reply{Command: "cat /proc/meminfo", Stdout: "Alice's phone"})
	phone.Replay(sim.Reply{Command: "ps -A", Stderr: "Error: user Alice is busy", ExitCode: 1})
	phone.Replay(sim.Reply{Command: "dumpsys battery", Stdout: "  level: 5\n  scale: 100\n  battery serial: GH4305\n"})
	r, err := doctor.ExaminePhone(t.Context(), options(t, phone), "A1")
	must(t, err)
	text := printed(t, r)
	wantWords(t, text, true, "FAIL  memory", "FAIL  processes", "level: 5")
	wantWords(t, text, false, "Alice", "GH4305")
}

func TestAnEmptyLogPassesAndAnUnreadableOneFails(t *testing.T) {
	for log, want := range map[string]string{"": "ok    log", "--------- beginning of main\n": "ok    log", "in another form\n": "FAIL  log"} {
		phone := newPhone(t, "A1", 0)
		phone.Replay(sim.Reply{Command: "logcat -v threadtime -t 20", Stdout: log})
		r, err := doctor.ExaminePhone(t.Context(), options(t, phone), "A1")
		must(t, err)
		wantWords(t, r.String(), true, want)
	}
}

func TestThePhoneMustBeNamedWell(t *testing.T) {
	o := options(t, newPhone(t, "A1", 0), newPhone(t, "B2", 0), newPhone(t, "C3", 0, sim.Unauthorized))
	for serial, words := range map[string]string{"": "name one with --device", "Z9": "A1, B2, C3", "C3": "USB debugging prompt"} {
		if _, err := doctor.ExaminePhone(t.Context(), o, serial); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q gave %v", serial, err)
		}
	}
}

func TestTheSimulatorLoadsACapture(t *testing.T) {
	for _, faults := range [][]sim.Fault{nil, {sim.Landscape}, {sim.SizeOverride}, {sim.Folded}, {sim.NeverIdle}} {
		observe := func(o doctor.Options) *adb.Observation {
			entries, err := o.ADB.Devices(t.Context())
			must(t, err)
			look, err := adb.Stock(o.ADB.Device(entries[0])).Observe(t.Context(), adb.ObserveOptions{Tree: true, Picture: true})
			must(t, err)
			must(t, look.PictureErr)
			return look
		}
		dir, o := filepath.Join(t.TempDir(), "bug"), options(t, newPhone(t, "R58M1234XYZ", 30, faults...))
		_, err := doctor.Capture(t.Context(), o, "", dir)
		must(t, err)
		commands, err := os.ReadFile(filepath.Join(dir, "commands.json"))
		must(t, err)
		wantWords(t, string(commands), false, "R58M1234XYZ")

		twin, err := sim.LoadCapture(dir, sim.Options{})
		must(t, err)
		real, replayed := observe(o), observe(options(t, twin))
		if replayed.State.App != diary || replayed.State.Size != real.State.Size || replayed.State.Rotation != real.State.Rotation ||
			replayed.Blank || replayed.Picture.Bounds() != real.Picture.Bounds() || real.Tree != nil && replayed.Tree.Describe() != real.Tree.Describe() {
			t.Errorf("with %v, the capture shows %+v, and the phone %+v", faults, replayed.State, real.State)
		}
		if _, err := doctor.Capture(t.Context(), o, "", dir); err == nil || !strings.Contains(err.Error(), "not empty") {
			t.Errorf("a second capture in one folder gave %v", err)
		}
	}
}

func TestACaptureKeepsToThePolicy(t *testing.T) {
	phone, dir := newPhone(t, "A1", 0), filepath.Join(t.TempDir(), "bug")
	o := options(t, phone)
	var err error
	o.Config, err = config.Parse([]byte(`policy: [{effect: deny, app: "com.example.*", agent: someone}]`), "config.yaml")
	must(t, err)
	if _, err := doctor.Capture(t.Context(), o, "", dir); err == nil || !strings.Contains(err.Error(), "policy denies") {
		t.Errorf("a denied screen gave %v", err)
	}
	must(t, phone.Open(sim.SettingsPackage))
	captured, err := doctor.Capture(t.Context(), o, "", dir)
	must(t, err)
	commands, err := os.ReadFile(filepath.Join(dir, "commands.json"))
	must(t, err)
	wantWords(t, string(commands), false, diary)
	wantWords(t, strings.Join(captured.Notes, "\n"), true, "names a denied app")
}

func TestTheHelperIsTriedAndTheRuntimesIsNoClash(t *testing.T) {
	g := gatetest.Start(t, gatetest.Options{Phones: []*sim.Phone{newPhone(t, "A1", 0)}, Rig: adb.Fastest})
	o := doctor.Options{
		Config: config.Default(), ADB: adb.NewClient(adb.Options{Dial: g.Server.Dial}),
		Runtime: func(context.Context) (door.Operator, error) { return g.Operator, nil },
	}
	install := func(o doctor.Options) {
		var apks []adb.Upload
		for _, app := range []string{adb.HelperApp, adb.HelperKeyboardApp} {
			apk := sim.APK(app, "0.21.36")
			apks = append(apks, adb.Upload{Name: app, Content: bytes.NewReader(apk), Size: int64(len(apk))})
		}
		entries, err := o.ADB.Devices(t.Context())
		must(t, err)
		must(t, o.ADB.Device(entries[0]).InstallHelper(t.Context(), apks...))
	}
	examine := func(o doctor.Options, words string) {
		t.Helper()
		r, err := doctor.ExaminePhone(t.Context(), o, "A1")
		must(t, err)
		wantWords(t, printed(t, r), true, words, `"ok":true`)
		wantWords(t, r.String(), false, "ADBKeyboard", "never comes to rest", "helper install")
	}
	video := newPhone(t, "A1", 0)
	video.SetFault(sim.NeverIdle, true)
	alone := options(t, video)
	offer, err := doctor.ExaminePhone(t.Context(), alone, "A1")
	must(t, err)
	wantWords(t, offer.String(), true, "tapgate helper install")
	install(alone)
	examine(alone, "a tree and a picture in")
	must(t, video.Uninstall(adb.HelperApp))
	offer, err = doctor.ExaminePhone(t.Context(), alone, "A1")
	must(t, err)
	wantWords(t, offer.String(), true, "tapgate helper install")
	wantWords(t, offer.String(), false, "it did not start")

	install(o)
	g.Restart()
	_, err = g.Operator.Look(t.Context(), door.Looking{})
	must(t, err)
	examine(o, "a tree and a picture in")
}
