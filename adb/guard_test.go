package adb

import (
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
)

const (
	secret   = "918273"
	aFile    = "/sdcard/a.txt"
	eventsAt = "content://com.android.calendar/events"
)

func upload(content string) Upload {
	return Upload{Name: "upload", Content: strings.NewReader(content), Size: int64(len(content))}
}

// operations gives the risk of every method of Device, and arguments after its context.
func operations() map[Risk]map[string][]any {
	values := []Value{Text("title", "x")}
	return map[Risk]map[string][]any{
		Read: {
			"Activities": nil, "App": {settingsApp}, "Battery": nil, "Brightness": nil, "CallState": nil, "DND": nil, "DarkTheme": nil, "Diagnose": nil, "Display": nil,
			"Find": {"/sdcard", "*"}, "FollowLog": {LogOptions{}, func(LogLine) {}}, "HelperStatus": nil, "Identity": nil, "Info": nil, "Installed": {settingsApp},
			"List": {"/sdcard"}, "Lock": nil, "Log": {LogOptions{}}, "MediaSessions": nil, "Memory": nil,
			"Launchable": nil, "Network": nil, "Notifications": nil, "Packages": nil, "Profiles": nil, "ProbeInput": nil, "Processes": nil,
			"Pull": {aFile, io.Discard, Progress(nil)}, "Query": {Query{URI: eventsAt}}, "ReadFile": {aFile, 1}, "RealPath": {aFile}, "Recents": nil, "Recording": nil,
			"APKs": {settingsApp}, "ReadParts": {aFile}, "Permissions": {settingsApp},
			"Resolve": {launcherIntent(settingsApp)}, "Run": {"ls"}, "Setting": {"global", "wifi_on"}, "Stat": {aFile}, "State": nil,
			"Storage": nil, "Switch": {WiFi}, "TimeZone": nil, "Touches": {func(screen.Point) {}}, "UnicodeKeyboard": nil, "Volume": {"music"},
		},
		Act: {"Reclaim": {settingsApp}, "RestoreKeyboard": nil, "PressMedia": {MediaPause}, "ShowPanel": {PanelNotifications}, "Stop": {settingsApp}, "StopRecording": nil},
		Commit: {
			"Call": {"+15550100"}, "HangUp": nil,
			"ClearLock": {secret}, "ClearLog": nil, "Compress": {aFile, "/sdcard/a.tgz"}, "Copy": {aFile, "/sdcard/b"}, "Delete": {eventsAt, "_id=1"},
			"InstallHelper": nil, "RemoveHelper": nil, "Insert": {eventsAt, values}, "Install": {upload("x")}, "Kill": {99}, "Move": {aFile, "/sdcard/b"},
			"Push": {upload("x"), "/sdcard/b", false}, "PutSetting": {"global", "a", "1"}, "Remove": {aFile, false}, "SetBrightness": {9},
			"SetDND": {DNDAlarms}, "SetDarkTheme": {DarkOn}, "SetPIN": {secret, secret}, "SetPattern": {secret, secret}, "SetSwitch": {Bluetooth, true}, "SetVolume": {"music", 1},
			"ClearData": {settingsApp}, "SetPermissions": {settingsApp, map[string]bool{"android.permission.CAMERA": true}},
			"Shell": {"ls"}, "StartRecording": {time.Second}, "Uninstall": {settingsApp}, "Update": {eventsAt, "_id=1", values},
		},
	}
}

func invoke(ctx context.Context, d *Device, method string, args []any) error {
	in := []reflect.Value{reflect.ValueOf(ctx)}
	for _, arg := range args {
		in = append(in, reflect.ValueOf(arg))
	}
	out := reflect.ValueOf(d).MethodByName(method).Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return err
}

var errRefused = errors.New("refused")

func refuse(context.Context, Effect, func(context.Context) error) error { return errRefused }

func TestEveryMethodPassesTheGuardOnce(t *testing.T) {
	covered := []string{"Entry", "Guarded", "ServerAddress"}
	for risk, methods := range operations() {
		for method, args := range methods {
			covered = append(covered, method)
			t.Run(method, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { passesGuardOnce(t, risk, method, args) })
			})
		}
	}
	for method := range reflect.TypeFor[*Device]().Methods() {
		if !slices.Contains(covered, method.Name) {
			t.Errorf("the risk of %s is not tested", method.Name)
		}
	}
}

func passesGuardOnce(t *testing.T, risk Risk, method string, args []any) {
	t.Helper()
	b := newBench(t, small)
	check(t, b.phone.WriteFile(aFile, []byte("text")))
	wantError(t, invoke(t.Context(), b.Device.Guarded(refuse), method, args), errRefused)
	equal(t, b.phone.Streams().Opened, 0)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // ends those that follow a stream
	defer cancel()
	var effects []Effect
	err := invoke(ctx, b.Device.Guarded(func(ctx context.Context, e Effect, do func(context.Context) error) error {
		effects = append(effects, e)
		return do(ctx)
	}), method, args)
	if len(effects) != 1 || effects[0].Risk != risk || effects[0].Summary == "" || strings.Contains(effects[0].Summary, secret) {
		t.Errorf("effects %+v, want one of risk %v with no secret in it", effects, risk)
	}
	if risk == Read && (err != nil || len(b.phone.Effects()) > 0) {
		t.Errorf("the read gave the error %v, and had the effects %v", err, b.phone.Effects())
	}
	<-ctx.Done() // a recording runs out
}

func TestAGuardCannotBeShed(t *testing.T) {
	b := newBench(t, small).openChat(t)
	d := b.Device.Guarded(func(ctx context.Context, e Effect, do func(context.Context) error) error {
		if e.Risk == Commit {
			return errRefused
		}
		return do(ctx)
	})
	d = d.Guarded(func(ctx context.Context, _ Effect, do func(context.Context) error) error { return do(ctx) })
	for _, in := range []Input{
		tapInput, {Kind: Swipe}, {Kind: Key, Key: "enter"}, {Kind: Type, Text: "x"},
		{Kind: Launch, App: settingsApp}, {Kind: Start, Intent: &Intent{Action: "android.settings.SETTINGS"}},
	} {
		wantError(t, Stock(d).Send(t.Context(), in), errRefused)
	}
	_, err := d.Run(t.Context(), "input tap 5 100")
	wantError(t, err, ErrInvalid)
	_, err = d.Run(t.Context(), "ls; input tap 5 100")
	wantError(t, err, errRefused)
	equal(t, len(b.phone.Inputs()), 0)
	equal(t, b.phone.Foreground(), sim.MessagesPackage)
}

func TestArgumentsNeverRunAsCommands(t *testing.T) {
	b := newBench(t, small)
	const hostile = "com.android.settings; reboot"
	for method, args := range map[string][]any{
		"Stop": {hostile}, "Uninstall": {"--all"}, "Setting": {"global", "-x"}, "Kill": {-1}, "Log": {LogOptions{Filter: "-c"}},
		"Remove": {"-rf", true}, "Delete": {eventsAt, " "}, "Query": {Query{URI: eventsAt, Columns: []string{"a:b"}}},
		"Copy": {"/sdcard/a", "/sdcard/a/b"}, "SetSwitch": {Switch(hostile), true}, "ShowPanel": {Panel(hostile)}, "SetPIN": {"--old", ""},
	} {
		wantError(t, invoke(t.Context(), b.Device, method, args), ErrInvalid)
	}
	for _, in := range []Input{{Kind: Launch, App: hostile}, {Kind: Key, Key: "4; reboot"}, {Kind: Tap, At: screen.Point{X: -1}}, {Kind: Start}, {Kind: Type}, {}} {
		wantError(t, b.Check(t.Context(), in), ErrInvalid)
		wantError(t, b.Send(t.Context(), in), ErrInvalid)
	}
	equal(t, len(b.phone.Commands()), 0)

	const body = "x'; input keyevent 3; echo '\nError: $(id) & #"
	check(t, b.Send(t.Context(), Input{Kind: Start, Intent: &Intent{
		Action: "android.intent.action.SENDTO", Data: "smsto:1", Extras: []Extra{{Key: "sms_body", Value: body}},
	}}))
	equal(t, b.node(t, draft).Text, body)
}
