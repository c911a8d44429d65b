package adb

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
)

func TestSamsungsNameForWakefulness(t *testing.T) {
	o := on(30)
	o.Manufacturer = "samsung"
	b := newBench(t, o)
	b.phone.Replay(sim.Reply{Command: "dumpsys window policy", Stdout: unlockedPolicy}) // so that there is no second source
	equal(t, strings.Contains(must(b.Device.Shell(t.Context(), "dumpsys power"))(t).Stdout, "getWakefulnessLocked()=Awake"), true)
	equal(t, b.look(t).State.Awake, true)
	b.phone.Sleep()
	state := b.look(t).State
	equal(t, []any{state.Awake, len(state.Unknown)}, []any{false, 0})
}

var fieldName = regexp.MustCompile(`\b\w+=`)

// Each field is renamed in turn, as a maker or a new release may do.
func TestAMissingFieldCostsOnlyWhatDependsOnIt(t *testing.T) {
	// What may differ without a field. All others have a second source, or are not read.
	costs := map[string]string{"mCurrentFocus=": "focus", "mFocusedApp=": "focus", "package=": "focus", "ty=": "covers", "frame=": "covers", "mFrame=": "covers", "region=": "covers"}
	scenes := map[string]func(*bench){
		"typing on its side": func(b *bench) { b.phone.Rotate(1); b.openChat(t) },
		"locked":             func(b *bench) { b.phone.Lock() },
		"asleep":             func(b *bench) { b.phone.Sleep() },
	}
	for name, arrange := range scenes {
		for _, sdk := range []int{26, 29, 33, 37} {
			b := newBench(t, on(sdk), sim.EdgeHandle)
			arrange(b)
			dumps, _, err := b.Device.askEach(t.Context(), stateCommands...)
			check(t, err)
			without := func(field string) (view, bool) {
				var d [5]string
				for i, dump := range dumps {
					d[i] = fieldName.ReplaceAllStringFunc(dump, func(name string) string { return map[bool]string{true: "renamed=", false: name}[name == field] })
				}
				return parseView(d[0], d[1], d[2], d[3], d[4])
			}
			whole, _ := without("")
			for _, field := range slices.Compact(slices.Sorted(slices.Values(fieldName.FindAllString(strings.Join(dumps, "\n"), -1)))) {
				v, ok := without(field)
				got, want := v.State, whole.State
				switch {
				case field == "showing=" && sdk == 37:
					want.Locked, want.Unknown = true, []string{"locked"}
				case field == "mRotation=":
					want.Rotation = 0
				case costs[field] == "focus" && (got.App == want.App || got.App == "" || want.Locked):
					got.App, got.Activity, got.Focus, got.Beside = want.App, want.Activity, want.Focus, want.Beside
					fallthrough
				case costs[field] == "covers":
					if coversAll(got.Covers, want.Covers) {
						got.Covers, got.Beside = want.Covers, want.Beside
					}
				}
				if !ok || fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("%s on API %d, without %s\ngot  %+v\nwant %+v", name, sdk, field, got, want)
				}
			}
		}
	}
}

func TestARecordedDumpWithoutOneFieldIsStillRead(t *testing.T) {
	for _, api := range []string{"26", "29", "33", "36"} {
		windows := recorded(t, "dumpsys-window/windows-api"+api)
		id := find(regexp.MustCompile(`Window\{(\w+) u0 com.android.settings/`), windows)
		displays := plainDisplay + "  mCurrentFocus=Window{" + id + " u0 com.android.settings/.Settings}\n"
		for _, field := range slices.Compact(slices.Sorted(slices.Values(fieldName.FindAllString(windows, -1)))) {
			v, ok := parseView("mWakefulness=Awake", "", unlockedPolicy, displays, strings.ReplaceAll(windows, " "+field, " renamed="))
			// Without these, a bar, a corner or a hidden window may take a touch.
			if uncovered := len(v.Covers) == 0 || slices.Contains([]string{"ty=", "fl=", "mHasSurface="}, field); !ok || v.App != settingsApp || v.Unknown != nil || !uncovered {
				t.Errorf("API %s without %s: %+v", api, field, v.State)
			}
		}
	}
}

// coversAll reports whether nothing that was covered is now taken to be clear.
func coversAll(now, before []Cover) bool {
	return !slices.ContainsFunc(before, func(was Cover) bool {
		return !slices.ContainsFunc(now, func(c Cover) bool { return c.Bounds.Empty() || c.Bounds.Intersect(was.Bounds) == was.Bounds })
	})
}

func TestWhatNoDumpSaysFailsClosed(t *testing.T) {
	const power, policy, displays, windows = "dumpsys power", "dumpsys window policy", "dumpsys window displays", "dumpsys window windows"
	for _, tt := range []struct {
		silent, unknown []string
		closed          func(State) bool
	}{
		{[]string{power}, nil, func(s State) bool { return s.Awake }},
		{[]string{policy}, []string{"locked"}, func(s State) bool { return s.Awake && s.Locked }},
		{[]string{power, policy}, []string{"awake", "locked"}, func(s State) bool { return !s.Awake && s.App != "" }},
		{[]string{windows}, []string{"windows"}, func(s State) bool { return s.App != "" && len(s.Covers) == 1 && s.Covers[0].Bounds.Empty() }},
		{[]string{displays}, nil, func(s State) bool { return s.App == "" && s.Size.Height == 800 }},
		{[]string{displays, windows}, []string{"size", "windows"}, func(s State) bool { return s.Awake && s.Size == screen.Size{} }},
	} {
		b := newBench(t, small)
		for _, line := range tt.silent {
			b.phone.Replay(sim.Reply{Command: line})
		}
		if look := b.look(t); look.Tree == nil || look.Picture == nil || !slices.Equal(look.State.Unknown, tt.unknown) || !tt.closed(look.State) {
			t.Errorf("without %q: %+v, %v", tt.silent, look.State, look.TreeErr)
		}
	}
}

func TestTheLockOnAndroid17(t *testing.T) {
	b := newBench(t, on(37))
	lock := func() Lock { return must(b.Device.Lock(t.Context()))(t) }
	equal(t, lock(), Lock{})
	check(t, b.Device.SetPIN(t.Context(), secret, ""))
	equal(t, lock(), Lock{Secure: true})
	check(t, b.Device.ClearLock(t.Context(), secret))

	b.phone.Replay(sim.Reply{Command: "dumpsys lock_settings", Stdout: "User State:\n  User 10\n    CredentialType: NONE\n  User 0\n    CredentialType: PATTERN\n"})
	equal(t, lock(), Lock{Secure: true})

	b.phone.Replay(sim.Reply{Command: "dumpsys lock_settings", Stdout: "User State:\n  User 0\n  User 10\n    CredentialType: NONE\n"})
	b.phone.Forget()
	equal(t, lock(), Lock{Secure: true, Unknown: []string{"secure"}})
	wantError(t, b.Device.SetPIN(t.Context(), secret, ""), ErrUnsupported, "does not say")
	equal(t, b.ran("locksettings"), 0)
}

func TestABusyAppDoesNotHoldUpTheState(t *testing.T) {
	for sdk, want := range map[int]time.Duration{30: time.Second, 31: 0, 37: 0} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, on(sdk), sim.BusyApp).openChat(t)
			start := time.Now()
			equal(t, must(b.Device.State(t.Context()))(t).Keyboard, true)
			equal(t, time.Since(start), want)
		})
	}
}

func TestACutoutDoesNotHideTheLowestControls(t *testing.T) {
	chat := func(sdk int) *bench {
		b := newBench(t, on(sdk), sim.Cutout)
		check(t, b.Send(t.Context(), Input{Kind: Start, Intent: &Intent{Action: "android.intent.action.SENDTO", Data: "smsto:5550100"}}))
		return b
	}
	want := chat(34).node(t, draft).Bounds
	for sdk := 28; sdk <= 34; sdk++ {
		b := chat(sdk)
		if look := b.look(t); sdk <= android10 { // only the helper can read them there
			equal(t, look.Unread, screen.Rect{Top: 713, Right: 360, Bottom: 758})
			b.helped(t)
		}
		equal(t, []any{b.node(t, draft).Bounds, b.look(t).Unread}, []any{want, screen.Rect{}})
	}
	equal(t, newBench(t, on(28)).look(t).Unread, screen.Rect{})
}

func TestThePlainDumpStandsInWhereEveryWindowCannotBeRead(t *testing.T) {
	b := newBench(t, on(31))
	b.phone.Replay(sim.Reply{Command: "uiautomator dump --windows /dev/tty", Stdout: "UI hierchary dumped to: /dev/tty\n"})
	check(t, b.look(t).TreeErr)
	check(t, b.look(t).TreeErr)
	equal(t, b.ran("--windows"), 1)
}

func TestTheSystemsWindowsAreNoSecondApp(t *testing.T) {
	for _, sdk := range []int{26, 33, 35} {
		b := newBench(t, on(sdk), sim.EdgeHandle)
		check(t, b.phone.Open(settingsApp))
		look := b.look(t)
		equal(t, []any{look.State.App, len(look.State.Beside), len(look.State.Covers), len(look.Tree.Roots)}, []any{settingsApp, 0, 1, 1})
	}
}

func TestMobileDataWithTwoSIMSlots(t *testing.T) {
	b := newBench(t, small, sim.DualSIM)
	on := func() [2]bool {
		return [2]bool{must(b.Device.Switch(t.Context(), MobileData))(t), must(b.Device.Network(t.Context()))(t).MobileData}
	}
	check(t, b.Device.SetSwitch(t.Context(), MobileData, false))
	equal(t, on(), [2]bool{})

	b.phone.PutSetting("global", "multi_sim_data_call", "3") // whose switch was never touched
	equal(t, on(), [2]bool{true, true})

	b.phone.SetFault(sim.DualSIM, false)
	b.phone.PutSetting("global", "mobile_data2", "0") // left over
	equal(t, on(), [2]bool{true, true})
}
