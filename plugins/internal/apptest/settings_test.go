package apptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

func (l lab) wantSetting(name, want string) {
	l.t.Helper()
	namespace, key, _ := strings.Cut(name, "/")
	if got := l.Phone.Setting(namespace, key); got != want {
		l.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

// says checks part of a result's text.
func (l lab) says(req core.Request, parts ...string) {
	l.t.Helper()
	for _, part := range parts {
		if !strings.Contains(req.Result.Text, part) {
			l.t.Errorf("%s gave\n%s\nwant %s in it", req.Capability, req.Result.Text, part)
		}
	}
}

// touchedNothing checks that the last run sent no tap, swipe, key or text.
func (l lab) touchedNothing() {
	l.t.Helper()
	if inputs := l.Phone.Inputs(); len(inputs) > 0 {
		l.t.Errorf("the inputs were %v, want none", inputs)
	}
}

func TestSettings(t *testing.T) {
	onBothPhones(t, "settings", func(t *testing.T, l lab) {
		l.says(l.free("settings.open", "page", "Wi\u2011Fi"), `{"title":"Wi-Fi","on":true}`, `{"title":"Home","summary":"Connected"}`)
		l.free("settings.open", "page", "android.settings.DATE_SETTINGS")
		l.shows("Date & time")
		l.free("settings.open", "page", whatsApp)
		l.shows("WhatsApp")
		l.free("settings.open")
		l.shows("Search settings")
		l.refused("one of about, accessibility", "settings.open", "page", "wifi; reboot")
		l.refused("not installed", "settings.open", "page", "com.example.none")
		l.refused("cannot open android.settings.action.NONE directly", "settings.open", "page", "android.settings.action.NONE")

		l.Phone.Lock()
		for _, tt := range []struct{ setting, value, summary, key, stored, read string }{
			{"Mobile data", "OFF", "Turn mobile data off (on → off)", "global/mobile_data", "0", "off"},
			{"auto-rotate", "on", "Turn auto-rotate on (off → on)", "system/accelerometer_rotation", "1", "on"},
			{"Dark mode", "on", "Turn the dark theme on (off → on)", "secure/ui_night_mode", "2", "on"},
			{"dark_theme", "auto", "Use the dark theme from sunset to sunrise (on → auto)", "secure/ui_night_mode", "0", "auto"},
			{"dark theme", "off", "Turn the dark theme off (auto → off)", "secure/ui_night_mode", "1", "off"},
			{"brightness", "50%", "Set the brightness to 128 of 255, with automatic brightness off", "system/screen_brightness", "128", "128"},
			{"brightness", "auto", "Turn automatic brightness on", "system/screen_brightness_mode", "1", "auto"},
			{"screen_timeout", "1 min 30 secs", "Set the screen to turn off after 90 seconds", "system/screen_off_timeout", "90000", "90 seconds"},
			{"screen_timeout", "5 minutes", "Set the screen to turn off after 5 minutes", "system/screen_off_timeout", "300000", "5 minutes"},
			{"media_volume", "20", "Set the media volume to 20 of 25", "system/volume_music_speaker", "20", "20 of 25"},
		} {
			before := data[map[string]string](t, l.free("settings.read", "setting", tt.setting))["value"]
			l.wantContext(l.asks("settings.change", "setting", tt.setting, "value", tt.value), "Now: "+before)
			l.approved(tt.summary, "settings.change", "setting", tt.setting, "value", tt.value)
			l.wantSetting(tt.key, tt.stored)
			l.says(l.free("settings.read", "setting", tt.setting), fmt.Sprintf(`"value":%q`, tt.read))
		}
		l.says(l.free("settings.read"), `{"setting":"wifi","value":"on"}`, `{"setting":"dnd","value":"off"}`)
		l.refused("give 0 to 25", "settings.change", "setting", "media_volume", "value", "26")
		l.refused("2 minutes", "settings.change", "setting", "screen_timeout", "value", "30")
		l.refused("neither on nor off", "settings.change", "setting", "wifi", "value", "toggle")
		l.refused("no setting is called", "settings.change", "setting", "adb_enabled", "value", "0")
	})
}

func TestDarkThemeModesFollowTheRelease(t *testing.T) {
	t.Parallel()
	for sdk, refusals := range map[int]map[string]string{
		28: {"on": "needs Android 10"},
		29: {"on": "", "schedule": "needs Android 11", "dim": "not a mode"},
		30: {"schedule": "", "bedtime": "needs Android 13"},
		34: {"schedule": "", "bedtime": ""},
	} {
		l := start(t, "settings", sim.Options{SDK: sdk})
		for mode, cause := range refusals {
			if cause != "" {
				l.refused(cause, "settings.change", "setting", "dark_theme", "value", mode)
				continue
			}
			l.ends(core.Succeeded, "", "settings.change", "setting", "dark_theme", "value", mode)
			l.says(l.free("settings.read", "setting", "dark_theme"), fmt.Sprintf(`"value":%q`, mode))
		}
	}
}

func TestASettingsPageInAnotherApp(t *testing.T) {
	t.Parallel()
	const pkg, action = "com.android.permissioncontroller", "android.settings.HOME_SETTINGS"
	l := start(t, "settings", sim.Options{Apps: []sim.App{{Package: pkg, Screens: map[string]sim.Screen{"main": blank}, Filters: []sim.Filter{{Action: action}}}}})
	req := l.Propose("settings.open", params("page", action))
	step := l.Until(func(r core.Request) bool { return r.State == core.Pending || r.State.Settled() }, req)
	if step.Parent != req.ID {
		t.Fatalf("%s is %s without asking: %s", step.Summary, step.State, step.Error)
	}
	l.Approve(step)
	if req = l.Wait(req); req.State != core.Succeeded || l.Phone.Foreground() != pkg {
		t.Errorf("it is %s, with %s in front: %s", req.State, l.Phone.Foreground(), req.Error)
	}
}

func TestSettingsOnRecordedScreens(t *testing.T) {
	t.Parallel()
	l := start(t, "settings", sim.Pixel8())
	for name, rows := range map[string][]string{
		"internet-wifi-on":        {`{"title":"Wi-Fi","on":true}`, `{"title":"Saved networks","summary":"1 network"}`},
		"internet-wifi-off":       {`{"title":"Wi-Fi","on":false}`},
		"network-1080x2220":       {`{"title":"Airplane mode","on":false}`},
		"network-1280x2856":       {`{"title":"Airplane mode","on":false}`, `{"title":"VPN","summary":"None"}`},
		"network-airplane-on":     {`{"title":"Airplane mode","on":true}`},
		"home-1080x2220":          {`"title":"Connected devices"`},
		"home-1280x2856":          {`"title":"Connected devices"`},
		"display-miui":            {`{"title":"Refresh rate","summary":"60 Hz"}`},
		"display-vivo-zh-toggled": {`{"title":"竖屏锁定"}`},
		"display-vivo-zh":         {`{"title":"自动锁屏","summary":"10 分钟"}`, `{"title":"竖屏锁定"}`}, // its switches report no position
	} {
		l.replays("settings/" + name + ".xml")
		l.says(l.free("settings.open"), rows...)
	}
}

func TestQuickSettings(t *testing.T) {
	onBothPhones(t, "quicksettings", func(t *testing.T, l lab) {
		l.approved("Turn the flashlight on (off → on)", "quicksettings.flashlight", "state", "on")
		l.wantSetting("secure/flashlight_enabled", "1")
		l.approved("Turn the flashlight on (already on)", "quicksettings.flashlight", "state", "on")
		l.touchedNothing()
		if slices.Contains(l.Phone.Texts(), "Flashlight") {
			t.Error("the panel was left open")
		}
		if req := l.approved("Turn Wi-Fi off (on → off)", "quicksettings.wifi", "state", "off"); len(req.Warnings) > 0 {
			t.Errorf("over USB, it warned %q", req.Warnings)
		}
		l.wantSetting("global/wifi_on", "0")
		l.approved("Turn Bluetooth off (on → off)", "quicksettings.bluetooth", "state", "off")
		l.wantSetting("global/bluetooth_on", "0")
		l.approved("Turn Do Not Disturb on (off → on)", "quicksettings.dnd", "state", "on")
		l.wantSetting("global/zen_mode", "1") // alarms still sound
		l.says(l.free("quicksettings.state"), `"wifi":"off"`, `"bluetooth":"off"`, `"dnd":"priority"`, `"flashlight":"on"`, `"mobile_data":"on"`)
		l.approved("Turn Do Not Disturb off (on → off)", "quicksettings.dnd", "state", "off")
		l.wantSetting("global/zen_mode", "0")
		l.approved("Turn the flashlight off (on → off)", "quicksettings.flashlight", "state", "off")
		l.wantSetting("secure/flashlight_enabled", "0")
	})
}

func TestWhatFallsBackOnTheScreenWaitsForTheUnlock(t *testing.T) {
	t.Parallel()
	l := startWith(t, builtin("quicksettings"), sim.GalaxyS9(), builtin("settings"), builtin("messages"))
	l.refused("use quicksettings.dnd", "settings.change", "setting", "dnd", "value", "on")
	l.Phone.Lock()
	waiting := []core.Request{
		l.Approve(l.Propose("quicksettings.dnd", params("state", "on"))),
		l.Propose("messages.conversations", params("from_screen", true)),
	}
	held := l.Until(func(r core.Request) bool { return r.ID == waiting[0].ID && (r.Note != "" || r.State.Settled()) }, waiting[0])
	if held.State != core.Approved {
		t.Fatalf("on a locked phone, %s is %s: %s", held.Summary, held.State, held.Error)
	}
	l.Phone.Unlock()
	for _, req := range waiting {
		if req = l.Wait(req); req.State != core.Succeeded {
			t.Errorf("%s is %s: %s", req.Summary, req.State, req.Error)
		}
	}
	l.wantSetting("global/zen_mode", "1")
}

func TestAFlashlightThatIsMissingOrStaysOff(t *testing.T) {
	t.Parallel()
	l := start(t, "quicksettings", sim.Pixel8())
	l.Phone.OnInput(func(sim.Input) { l.Phone.PutSetting("secure", "flashlight_enabled", "0") })
	l.ends(core.Unknown, "still off", "quicksettings.flashlight", "state", "on")
	if inputs := l.Phone.Inputs(); len(inputs) != 1 {
		t.Errorf("the inputs were %v, want one", inputs)
	}
	l.Phone.ReplaceText("Flashlight", "Torch")
	l.ends(core.Failed, "tapgate calibrate quicksettings", "quicksettings.flashlight", "state", "on")
	l.touchedNothing()
}

func TestCuttingOffWirelessADBIsWarnedOf(t *testing.T) {
	t.Parallel()
	l := startWith(t, builtin("settings"), sim.Options{Serial: "adb-SIM1-abc._adb-tls-connect._tcp"}, builtin("quicksettings"))
	for _, tt := range []struct {
		capability, params string
		warns              bool
	}{
		{"quicksettings.wifi", params("state", "off"), true},
		{"quicksettings.wifi", params("state", "on"), false},
		{"quicksettings.bluetooth", params("state", "off"), false},
		{"settings.change", params("setting", "wifi", "value", "off"), true},
		{"settings.change", params("setting", "airplane", "value", "on"), true},
	} {
		req := l.Propose(tt.capability, tt.params)
		if warns := kit.Contains(strings.Join(req.Warnings, " "), "cut tapgate off"); warns != tt.warns || req.State != core.Pending {
			t.Errorf("%s is %s, with the warnings %q", req.Summary, req.State, req.Warnings)
		}
	}
}
