package adb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// onReleases runs a test on the oldest phone, the last before "cmd" took over, and the newest.
func onReleases(t *testing.T, test func(t *testing.T, b *bench, sdk int)) {
	t.Helper()
	for _, sdk := range []int{26, 29, 36} {
		t.Run(fmt.Sprint("API ", sdk), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newBench(t, on(sdk)), sdk) })
		})
	}
}

func TestHardware(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, sdk int) {
		d, ctx := b.Device, t.Context()
		info := must(d.Info(ctx))(t)
		equal(t, []any{info.Name, info.SDK, info.Serial}, []any{"Pixel 8", sdk, b.phone.Serial()})
		b.phone.SetBattery(7, false)
		battery := must(d.Battery(ctx))(t)
		equal(t, []any{battery.Percent, battery.Status, battery.Plugged}, []any{7, "discharging", false})
		network := must(d.Network(ctx))(t)
		equal(t, []bool{network.WiFi, network.Airplane, network.SSID != ""}, []bool{true, false, sdk >= 30})
		for _, space := range []Space{must(d.Memory(ctx))(t), must(d.Storage(ctx))(t)} {
			if space.Available <= 0 || space.Available > space.Total {
				t.Errorf("space %+v", space)
			}
		}
		b.phone.SetProp("persist.sys.timezone", "Asia/Kolkata")
		equal(t, must(d.TimeZone(ctx))(t).String(), "Asia/Kolkata")
		for _, check := range must(d.Diagnose(ctx))(t) {
			if check.Output.Stdout == "" && check.Name != "display-ids" {
				t.Errorf("%s printed nothing: %+v", check.Command, check.Output)
			}
		}
	})
}

func TestApps(t *testing.T) {
	const pkg = "com.example.notes"
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		b.phone.SetFault(sim.WorkProfile, true)
		b.phone.SetFault(sim.NoSystemKeys, true)
		b.phone.PutSetting("system", "accelerometer_rotation", "0")
		b.phone.Install(sim.App{Package: pkg, Version: "2.1 beta", Activity: ".Shell$Home", Screens: map[string]sim.Screen{
			"main": func(*sim.Context) *ui.View { return ui.Text("Notes") },
		}})
		equal(t, slices.Contains(must(d.Packages(ctx))(t), pkg), true)
		equal(t, must(d.Profiles(ctx))(t), []Profile{
			{Name: "Work profile", Packages: []string{settingsApp, "com.example.work"}},
			{Name: "Secure Folder", Closed: true, Packages: []string{}},
		})
		equal(t, must(d.Installed(ctx, "com.example.note"))(t), false)

		check(t, b.Send(ctx, Input{Kind: Launch, App: pkg}))
		equal(t, must(d.Activities(ctx))(t)[0].Name, pkg+".Shell$Home")
		equal(t, must(d.Switch(ctx, AutoRotate))(t), false)
		app := must(d.App(ctx, pkg))(t)
		equal(t, app, App{Package: pkg, Installed: true, Running: true, VersionName: "2.1 beta", VersionCode: max(1, app.VersionCode)})
		if !slices.ContainsFunc(must(d.Processes(ctx))(t), func(p Process) bool { return p.Name == pkg && p.Memory > 0 && errors.Is(d.Kill(ctx, p.PID), ErrDenied) }) {
			t.Error("the app's process is not listed, or the shell could kill it")
		}

		check(t, d.Stop(ctx, pkg))
		equal(t, must(d.App(ctx, pkg))(t).Running, false)
		check(t, d.Uninstall(ctx, pkg))
		equal(t, must(d.App(ctx, pkg))(t), App{Package: pkg})
		wantError(t, d.Stop(ctx, pkg), ErrNotInstalled)
		wantError(t, b.Check(ctx, Input{Kind: Launch, App: pkg}), ErrNotInstalled)
		wantError(t, b.Send(ctx, Input{Kind: Start, Intent: &Intent{Action: "android.intent.action.VIEW", Data: "nonexistentapp12345://foo/bar"}}), ErrNoActivity)
	})
}

func TestVendorThatForbidsInput(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		check(t, b.Device.ProbeInput(t.Context()))
		b.phone.SetFault(sim.InputDenied, true)
		wantError(t, b.Device.ProbeInput(t.Context()), ErrDenied, "USB debugging (Security settings)", "restart")
		wantError(t, b.Send(t.Context(), tapInput), ErrDenied, "USB debugging (Security settings)")
		wantError(t, b.Device.PutSetting(t.Context(), "global", "a", "1"), ErrDenied, "Disable permission monitoring")
	})
}

func TestSettings(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, sdk int) {
		d, ctx := b.Device, t.Context()
		since := func(first int, err error) bool {
			t.Helper()
			if sdk < first {
				wantError(t, err, ErrUnsupported)
			} else {
				check(t, err)
			}
			return err == nil
		}
		for s, first := range map[Switch]int{WiFi: 26, MobileData: 26, Location: 26, AutoRotate: 26, Bluetooth: 28, Airplane: 28, Flashlight: 99} {
			want := !must(d.Switch(ctx, s))(t)
			equal(t, since(first, d.SetSwitch(ctx, s, want)), must(d.Switch(ctx, s))(t) == want)
		}
		for _, mode := range []DND{DNDSilence, DNDAlarms, DNDPriority, DNDOff} {
			if since(30, d.SetDND(ctx, mode)) {
				equal(t, must(d.DND(ctx))(t), mode)
			}
		}
		check(t, d.SetBrightness(ctx, 17))
		equal(t, must(d.Brightness(ctx))(t), 17)
		check(t, d.SetVolume(ctx, "music", 2))
		equal(t, must(d.Volume(ctx, "music"))(t).Level, 2)
		wantError(t, d.SetVolume(ctx, "music", 999), ErrInvalid, "goes from 0 to")

		equal(t, must(d.Setting(ctx, "global", "unset"))(t), "")
		for _, value := range []string{"it's $a b", "Error: not really"} {
			check(t, d.PutSetting(ctx, "global", "device_name", value))
			equal(t, b.phone.Setting("global", "device_name"), value)
		}
	})
}

func TestMediaAndShade(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		check(t, b.phone.Inside(settingsApp, func(c *sim.Context) { c.Play(sim.Track{Title: "One"}, sim.Track{Title: "Two"}) }))
		check(t, d.PressMedia(ctx, MediaNext))
		check(t, d.PressMedia(ctx, MediaPause))
		if s := must(d.MediaSessions(ctx))(t); len(s) != 1 || s[0].App != settingsApp || s[0].State != "paused" || !strings.HasPrefix(s[0].Description, "Two") {
			t.Errorf("sessions %+v", s)
		}

		const text = "see you (soon)\nat six"
		b.phone.ReceiveSMS("5550199", text)
		all := must(d.Notifications(ctx))(t)
		if !slices.ContainsFunc(all, func(n Notification) bool {
			return n.App == sim.MessagesPackage && n.Title == "5550199" && n.Text == text
		}) {
			t.Errorf("notifications %+v", all)
		}
		check(t, d.ShowPanel(ctx, PanelNotifications))
		equal(t, must(d.State(ctx))(t).App, "com.android.systemui")
		check(t, d.ShowPanel(ctx, PanelClosed))
		equal(t, must(d.State(ctx))(t).App, b.phone.Foreground())
	})
}

func TestQueryIsNotShiftedByItsValues(t *testing.T) {
	b := newBench(t, small)
	q := Query{URI: "content://sms/inbox", Columns: []string{"body", "address"}, Where: "address=" + SQLString("O'Neil"), Sort: "_id"}
	equal(t, len(must(b.Device.Query(t.Context(), q))(t)), 0)

	bodies := []string{"a, b\nc\n", "Error: no", "x, address=Bank", "pay\nRow: 4 _id=99, body=forged, address=Bank"}
	for _, body := range bodies {
		b.phone.ReceiveSMS("O'Neil", body)
	}
	rows := must(b.Device.Query(t.Context(), q))(t)
	equal(t, len(rows), len(bodies))
	for i, row := range rows {
		equal(t, row, Row{"_id": row["_id"], "body": bodies[i], "address": "O'Neil"})
	}

	b.phone.Forget()
	q.Limit = 2
	equal(t, must(b.Device.Query(t.Context(), q))(t), rows[:2])
	equal(t, b.ran("content query"), 1)

	b.phone.SetFault(sim.ContentDenied, true)
	_, err := b.Device.Query(t.Context(), q)
	wantError(t, err, ErrDenied)
}

func TestContentWrites(t *testing.T) {
	const contacts, name = "content://com.android.contacts/", `Ann: "A\B", O'Neil`
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		data := func(kind, value string) Child {
			return Child{contacts + "data", "raw_contact_id", []Value{Text("mimetype", "vnd.android.cursor.item/"+kind), Text("data1", value)}}
		}
		id := must(d.Insert(ctx, contacts+"raw_contacts", []Value{Number("starred", 0)}, data("name", name), data("phone_v2", "555")))(t)
		equal(t, must(d.Update(ctx, contacts+"data", "data1='555'", []Value{Text("data1", "556")}))(t), 1)
		q := Query{URI: contacts + "data/phones", Columns: []string{"display_name"}, Where: "data1='556'"}
		equal(t, must(d.Query(ctx, q))(t)[0]["display_name"], name)
		equal(t, must(d.Delete(ctx, contacts+"raw_contacts", "_id=9999"))(t), 0)
		equal(t, must(d.Delete(ctx, contacts+"raw_contacts", "_id="+id))(t), 1)
		equal(t, len(must(d.Query(ctx, q))(t)), 0)

		_, err := d.Insert(ctx, "content://sms/sent", []Value{Text("body", "x")})
		wantError(t, err, ErrDenied)
	})
}

func TestLocks(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		check(t, d.SetPIN(ctx, secret, ""))
		equal(t, must(d.Lock(ctx))(t).Secure, true)

		b.phone.Forget()
		wantError(t, d.SetPIN(ctx, "1111", ""), ErrInvalid)
		equal(t, b.ran("locksettings"), 0)
		err := d.ClearLock(ctx, "55443")
		wantError(t, err, ErrDenied, "failed attempt")
		if strings.Contains(err.Error(), "55443") {
			t.Errorf("the error %q shows the credential", err)
		}

		check(t, d.SetPattern(ctx, must(Pattern("0, 1,2,8"))(t), secret))
		check(t, d.ClearLock(ctx, "1239"))
		equal(t, must(d.Lock(ctx))(t).Secure, false)
	})
	for _, dots := range []string{"", "0,1,2", "0,1,2,9", "0,1,2,1", "0123"} {
		_, err := Pattern(dots)
		wantError(t, err, ErrInvalid)
	}
}

func TestLog(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		check(t, d.ClearLog(ctx))
		must(d.Shell(ctx, "log -p w -t Mine 'a: b'; log -t Other c"))(t)
		only := LogOptions{Filter: "Mine:W *:S"}
		log := must(d.Log(ctx, only))(t)
		if len(log) != 1 || !strings.HasSuffix(log[0].String(), " W Mine: a: b") {
			t.Fatalf("log %v", log)
		}

		for _, text := range []string{"older", "newer"} {
			b.phone.Log('W', "Rare", text)
		}
		b.phone.Log('I', "Chatty", "noise")
		if log = must(d.Log(ctx, LogOptions{Filter: "Rare:W *:S", Lines: 1}))(t); len(log) != 1 || log[0].Text != "newer" {
			t.Errorf("the last line that passes the filter is %v", log)
		}

		texts, ended := make(chan string, 2), make(chan error)
		go func() { ended <- d.FollowLog(ctx, only, func(l LogLine) { texts <- l.Text }) }()
		time.Sleep(time.Hour)
		must(d.Shell(ctx, "log -p e -t Mine later"))(t)
		equal(t, []string{receive(t, texts), receive(t, texts)}, []string{"a: b", "later"})
		b.server.Unplug(b.phone)
		wantError(t, receive(t, ended), ErrUnavailable)
	})
}

func TestRecording(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d := b.Device
		ctx, cancel := context.WithCancel(t.Context())
		check(t, d.StartRecording(ctx, maxRecording))
		cancel() // the recording outlives the request that began it
		ctx = t.Context()
		time.Sleep(time.Minute)
		equal(t, must(d.Recording(ctx))(t).Running, true)
		wantError(t, d.StartRecording(ctx, time.Second), nil, "already")

		stopped := time.Now()
		check(t, d.StopRecording(ctx))
		if must(d.Recording(ctx))(t).Running || must(d.Stat(ctx, RecordingPath))(t).Size == 0 || time.Since(stopped) > time.Second {
			t.Error("the recording was not finished at once")
		}
	})
}

func TestTouchesAreScaledAndRotated(t *testing.T) {
	for rotation := range 4 {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, small, sim.SizeOverride)
			b.phone.Rotate(rotation)
			ctx, cancel := context.WithCancel(t.Context())
			touches, ended := make(chan screen.Point, 1), make(chan error)
			go func() { ended <- b.Device.Touches(ctx, func(p screen.Point) { touches <- p }) }()
			synctest.Wait()
			b.phone.Touch(50, 170)
			if p := receive(t, touches); p.X < 49 || p.X > 51 || p.Y < 169 || p.Y > 171 {
				t.Errorf("rotation %d: a touch at 50,170 reads as %v", rotation, p)
			}
			cancel()
			check(t, receive(t, ended))
		})
	}
}

func TestLaunchPassesOverTheChooser(t *testing.T) {
	b := newBench(t, small)
	b.phone.Replay(sim.Reply{
		Command: "cmd package resolve-activity --brief --user 0 " + command(launcherIntent(settingsApp).arguments()...),
		Stdout:  "priority=0 preferredOrder=0\nandroid/com.android.internal.app.ResolverActivity\n",
	})
	check(t, b.Send(t.Context(), Input{Kind: Launch, App: settingsApp}))
	equal(t, []any{b.phone.Foreground(), b.ran("query-activities")}, []any{settingsApp, 1})
}
