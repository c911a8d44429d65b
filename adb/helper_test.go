package adb

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func apksOf(packages ...string) (apks []Upload) {
	for _, pkg := range packages {
		apk := sim.APK(pkg, "0.21.36")
		apks = append(apks, Upload{Name: pkg, Content: bytes.NewReader(apk), Size: int64(len(apk))})
	}
	return apks
}

func (b *bench) helped(t testing.TB) *bench {
	t.Helper()
	b.Rig = Fastest(b.Device)
	check(t, b.Device.InstallHelper(t.Context(), apksOf(HelperApp, HelperKeyboardApp)...))
	b.phone.Forget()
	return b
}

func (b *bench) has(t testing.TB, pkg string) bool {
	return must(b.Device.Installed(t.Context(), pkg))(t)
}

func TestTheHelperReadsWhatStockCommandsRead(t *testing.T) {
	scenes := map[string]func(*testing.T, *bench){
		"the keyboard": func(t *testing.T, b *bench) { b.openChat(t) },
		"a dialog":     func(_ *testing.T, b *bench) { b.phone.ShowDialog(sim.Dialog{Title: "Pay?"}) },
		"the shade":    func(t *testing.T, b *bench) { check(t, b.Device.ShowPanel(t.Context(), PanelNotifications)) },
		"the lock":     func(_ *testing.T, b *bench) { b.phone.Lock() },
		"a checkbox":   func(_ *testing.T, b *bench) { b.phone.SetFault(sim.Unlabelled, true) },
		"on its side":  func(_ *testing.T, b *bench) { b.phone.Rotate(1) },
	}
	for name, arrange := range scenes {
		for _, sdk := range []int{30, 34, 35} {
			t.Run(fmt.Sprint(name, " on ", sdk), func(t *testing.T) {
				b := newBench(t, on(sdk), sim.EdgeHandle)
				arrange(t, b)
				want := b.look(t)
				b.helped(t).phone.SetFault(sim.NeverIdle, true)
				got := b.look(t)
				check(t, got.TreeErr)
				equal(t, got.State, want.State)
				equal(t, outlineOf(got.Tree), outlineOf(want.Tree))
				equal(t, [3]int{b.ran("uiautomator"), b.ran("am instrument"), b.ran("dumpsys window windows")}, [3]int{0, 1, 1})
				equal(t, b.phone.Listened(), nil)
			})
		}
	}
}

// outlineOf leaves out what only one reader gives: hints, long presses, the drawing
// order, and a mark on a view that cannot be checked.
func outlineOf(tree *screen.Tree) (views []string) {
	for n := range tree.All() {
		views = append(views, fmt.Sprintln(tree.Rotation, n.Order, n.Package, n.Class, n.ResourceID, n.Text, n.Description, n.Bounds,
			n.Clickable, n.Checkable, n.Checkable && n.Checked, n.Enabled, n.Focused, n.Scrollable, n.Password))
	}
	return views
}

func TestTheHelperGivesRecordedScreensAlike(t *testing.T) {
	b := newBench(t, sim.Options{})
	stock := b.Rig
	b.helped(t)
	for _, path := range must(filepath.Glob(testenv.Corpus(t, "screens", "*", "*.xml")))(t) {
		check(t, b.phone.ShowDump(must(os.ReadFile(path))(t), nil))
		want, got := must(stock.tree(t.Context()))(t), must(b.tree(t.Context()))(t)
		if got.Rotation = want.Rotation; !slices.Equal(outlineOf(got), outlineOf(want)) {
			t.Errorf("%s reads differently", path)
		}
	}
}

// answer is what am prints for an XML in that many chunks, of which it gives those listed.
func answer(xml string, count int, given []int, result ...string) Output {
	var b strings.Builder
	for _, i := range given {
		payload := base64.StdEncoding.EncodeToString([]byte(xml[i*len(xml)/count : (i+1)*len(xml)/count]))
		fmt.Fprintf(&b, "INSTRUMENTATION_STATUS: chunkCount=%d\r\nINSTRUMENTATION_STATUS: chunkIndex=%d\r\nINSTRUMENTATION_STATUS: payloadBase64=%s\r\nINSTRUMENTATION_STATUS_CODE: 1\r\n", count, i, payload)
	}
	for _, field := range result {
		b.WriteString("INSTRUMENTATION_RESULT: " + field + "\r\n")
	}
	return Output{Stdout: b.String()}
}

func TestOnlyAWholeAnswerIsATree(t *testing.T) {
	const xml = "<hierarchy rotation=\"0\"><node text=\"é😃\x07 checked=&quot;\" bounds=\"[0,0][9,9]\"><node checked=\"false\"/></node></hierarchy>"
	all := make([]int, len(xml))
	for i := range all {
		all[i] = i
	}
	root := must(parseSnapshot(answer(xml, len(xml), all, "ok=true")))(t).Roots[0]
	equal(t, []any{root.Text, root.Checkable, root.Children[0].Checkable}, []any{`é😃. checked="`, false, true})

	for _, tt := range []struct {
		out  Output
		kind error
		word string
	}{
		{answer(xml, 3, []int{0, 2}, "ok=true"), nil, "damaged"},
		{answer(xml, 3, []int{0, 1}, "ok=true"), nil, "stops short"},
		{answer(xml, 1, []int{0}), nil, "stops short"},
		{answer(xml, 1, []int{0}, "ok=true", "truncated=true"), screen.ErrTooLarge, ""},
		{answer(xml, 1, nil, "shortMsg=Process crashed."), errHelperKilled, ""},
		{answer(xml, 1, nil, "message=Timed out", "ok=false"), nil, "Timed out"},
	} {
		_, err := parseSnapshot(tt.out)
		wantError(t, err, tt.kind, tt.word)
	}
}

func TestAScreenThatCannotBeReadIsNoFailureOfTheHelper(t *testing.T) {
	for fault, want := range map[sim.Fault]error{sim.LockedAsleep: ErrNoWindow, sim.AutomationTaken: ErrAutomationBusy} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, small, fault).helped(t)
			wantError(t, b.look(t).TreeErr, want)
			equal(t, []any{b.Quick(), b.ran("uiautomator")}, []any{true, 0})
		})
	}
}

func TestStockCommandsStandInForAFailedHelper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, small).helped(t)
		check(t, b.phone.Uninstall(HelperApp))
		check(t, b.look(t).TreeErr)
		check(t, b.look(t).TreeErr)
		equal(t, []any{b.Quick(), b.ran("am instrument"), must(b.Device.HelperStatus(t.Context()))(t).Sound()}, []any{false, 1, false})

		check(t, b.Device.Install(t.Context(), apksOf(HelperApp)[0]))
		time.Sleep(helperRest + time.Second)
		check(t, b.look(t).TreeErr)
		equal(t, []any{b.Quick(), b.ran("uiautomator"), must(b.Device.HelperStatus(t.Context()))(t).Sound()}, []any{true, 2, true})
	})
}

func TestPackagesThatOthersInstalledAreNotRun(t *testing.T) {
	b := newBench(t, small).openChat(t)
	b.Rig = Fastest(b.Device)
	b.phone.Install(sim.App{Package: HelperApp})
	b.phone.Install(sim.App{Package: HelperKeyboardApp})
	check(t, b.look(t).TreeErr)
	wantError(t, b.typeIn(t.Context(), "é"), ErrUntypable, "helper")
	equal(t, []any{b.ran("am instrument"), b.LacksHelper()}, []any{0, true})
}

func TestAHelperThatWasReplacedIsNotRun(t *testing.T) {
	update := func(pkg string) func(*testing.T, *bench) {
		return func(t *testing.T, b *bench) {
			check(t, b.Device.Install(t.Context(), upload(string(sim.APK(pkg, "0.21.36"))+"and more code")))
		}
	}
	for name, tt := range map[string]struct {
		change func(*testing.T, *bench)
		doubt  string
	}{
		"nothing":      {func(*testing.T, *bench) {}, ""},
		"the reader":   {update(HelperApp), "not the ones"},
		"the keyboard": {update(HelperKeyboardApp), "not the ones"},
		"an added split": {func(t *testing.T, b *bench) {
			base := must(b.Device.APKs(t.Context(), HelperApp))(t).Paths[0]
			check(t, b.phone.WriteFile("/sdcard/split.apk", []byte("more code")))
			b.phone.Replay(sim.Reply{Command: "pm path --user 0 " + HelperApp, Stdout: "package:" + base + "\npackage:/sdcard/split.apk\n"})
		}, "not the ones"},
		"a file that cannot be read": {func(_ *testing.T, b *bench) {
			b.phone.Replay(sim.Reply{Command: "pm path --user 0 " + HelperApp, Stdout: "package:/data/app/gone/base.apk\n"})
		}, "cannot be checked"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, small).helped(t).openChat(t)
			tt.change(t, b)
			b.Device.phone.helper = helper{} // as on a new connection
			b.phone.Forget()
			check(t, b.look(t).TreeErr)
			check(t, b.look(t).TreeErr)
			sound := tt.doubt == ""
			equal(t, []any{b.ran("am instrument") > 0, b.CanType(t.Context(), "é") == nil, b.ran("sha256sum")}, []any{sound, sound, 1})
			if status := must(b.Device.HelperStatus(t.Context()))(t); status.Sound() != sound || !strings.Contains(status.String(), tt.doubt) {
				t.Errorf("the helper %s", status)
			}
		})
	}
}

func TestOnlyAnAppiumServerThatTapgateInstalledIsClearedAway(t *testing.T) {
	for _, ours := range []bool{true, false} {
		for _, action := range []func(*bench){func(b *bench) { b.helped(t) }, func(b *bench) { check(t, b.Device.RemoveHelper(t.Context())) }} {
			b := newBench(t, small)
			b.phone.Install(sim.App{Package: appiumApp})
			b.phone.Install(sim.App{Package: appiumApp + ".test"})
			if ours {
				check(t, b.phone.WriteFile("/data/local/tmp/tapgate-helper", nil))
			}
			equal(t, must(b.Device.HelperStatus(t.Context()))(t), HelperStatus{Appium: ours})
			action(b)
			equal(t, []bool{b.has(t, appiumApp), b.has(t, appiumApp+".test"), must(b.Device.HelperStatus(t.Context()))(t).Appium}, []bool{!ours, !ours, false})
		}
	}
}

func TestAHalfDoneInstallOrRemovalSaysSo(t *testing.T) {
	b := newBench(t, small, sim.InstallRestricted)
	wantError(t, b.Device.InstallHelper(t.Context(), apksOf(HelperApp, HelperKeyboardApp)...), ErrDenied, `"Install via USB"`)

	b.phone.SetFault(sim.InstallRestricted, false)
	wantError(t, b.Device.InstallHelper(t.Context(), append(apksOf(HelperApp), upload("no APK"))...), ErrCutOff, "NOT_APK")
	equal(t, must(b.Device.HelperStatus(t.Context()))(t).Enabled, false)

	b.helped(t).phone.Replay(sim.Reply{Command: "pm uninstall " + HelperApp, Stdout: "Failure [DELETE_FAILED_DEVICE_POLICY_MANAGER]\n", ExitCode: 1})
	wantError(t, b.Device.RemoveHelper(t.Context()), ErrCutOff, "DELETE_FAILED")
}

func TestTheHelperPassesTheGuard(t *testing.T) {
	b := newBench(t, small).helped(t).openChat(t)
	_, err := Fastest(b.Device.Guarded(refuse)).tree(t.Context())
	wantError(t, err, errRefused)
	wantError(t, Fastest(b.Device.Guarded(refuse)).CanType(t.Context(), "é"), errRefused)
	equal(t, b.phone.Commands(), nil)

	readOnly := Fastest(b.Device.Guarded(func(ctx context.Context, e Effect, do func(context.Context) error) error {
		if e.Risk != Read {
			return errRefused
		}
		return do(ctx)
	}))
	wantError(t, readOnly.Send(t.Context(), Input{Kind: Type, Text: "é"}), errRefused)
	equal(t, b.ran("ime set"), 0)
}

func TestALookWithTheHelperCostsOnePicture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, slow()).helped(t)
		b.look(t)
		for picture, want := range map[bool]time.Duration{false: sim.PhoneTiming().HelperTree, true: sim.PhoneTiming().Raw} {
			start := time.Now()
			must(b.Observe(t.Context(), ObserveOptions{Tree: true, Picture: picture}))(t)
			equal(t, time.Since(start), want)
		}
	})
}

func TestAHelperUninstalledByHandIsLacking(t *testing.T) {
	b := newBench(t, small).helped(t)
	check(t, b.phone.Uninstall(HelperApp))
	b.look(t)
	equal(t, b.LacksHelper(), true)

	b.helped(t).look(t)
	equal(t, b.LacksHelper(), false)

	check(t, b.phone.Uninstall(HelperKeyboardApp))
	must(b.Device.HelperStatus(t.Context()))(t)
	b.look(t)
	equal(t, b.LacksHelper(), true)
}
