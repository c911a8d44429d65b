package helper

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/plugins/android"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func start(t *testing.T, apks string) *gatetest.Gate {
	return gatetest.Start(t, gatetest.Options{
		Plugins: []core.Plugin{New(), android.New()}, Rig: adb.Fastest, Config: fmt.Sprintf("plugins: {helper: {apks: %q}}", apks),
		Phones: []*sim.Phone{sim.NewPhone(sim.Options{SDK: 35, Width: 360, Height: 800, Density: 140})},
	})
}

func unpacked(t *testing.T) string {
	return filepath.Join(testenv.NodeTools(t), "node_modules", npmPackage)
}

func wantText(t *testing.T, req core.Request, text string) {
	t.Helper()
	if req.State != core.Succeeded || !strings.Contains(req.Result.Text, text) {
		t.Fatalf("%s is %s (%s) with %+v, want it to say %q", req.Capability, req.State, req.Error, req.Result, text)
	}
}

func TestTheRealPackagesAreInstalledUsedAndRemoved(t *testing.T) {
	g := start(t, unpacked(t))
	g.Phone.SetFault(sim.NeverIdle, true)
	readable := func() bool {
		look, err := g.Operator.Look(t.Context(), door.Looking{})
		return err == nil && look.Tree != nil
	}
	if readable() {
		t.Fatal("stock commands read a screen that never rests")
	}

	req := g.Propose("helper.install", "")
	if req.State != core.Pending || req.Risk != core.Commit || !strings.Contains(strings.Join(req.Warnings, " "), "signing key is public") {
		t.Fatalf("installing is %s as %s, with the warnings %q", req.State, req.Risk, req.Warnings)
	}
	wantText(t, g.Wait(g.Approve(req)), version+" is installed")
	if !readable() {
		t.Error("the helper did not read it")
	}
	wantText(t, g.Run("helper.status", ""), "is installed")

	wantText(t, g.Run("helper.remove", ""), "not installed")
	if readable() {
		t.Error("the helper still reads it")
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, released[0].name), sim.APK("com.example.impostor", "1"), 0o600); err != nil {
		t.Fatal(err)
	}
	g := start(t, folder)
	if req := g.Run("helper.install", ""); req.State != core.Failed || req.Ran || !strings.Contains(req.Error, "not the file") || len(g.Phone.Effects()) > 0 {
		t.Errorf("installing is %s (%s), with the effects %v", req.State, req.Error, g.Phone.Effects())
	}
}

func TestOtherWindowsReachNeitherTheAgentNorTheRecheck(t *testing.T) {
	folder := t.TempDir()
	for _, file := range released {
		if err := os.Symlink(filepath.Join(unpacked(t), "android", file.folder, "dist", file.name), filepath.Join(folder, file.name)); err != nil {
			t.Skip(err)
		}
	}
	g := start(t, folder)
	g.Phone.SetFault(sim.EdgeHandle, true)
	wantText(t, g.Run("helper.install", ""), "is installed")
	g.SetConfig("policy: [{effect: deny, app: com.google.android.apps.nexuslauncher}, {effect: deny, app: com.google.android.inputmethod.latin}]")
	if err := g.Phone.Open(sim.SettingsPackage); err != nil {
		t.Fatal(err)
	}
	g.Run("android.open_link", `{"url":"smsto:+15550100"}`)
	g.Run("android.tap", `{"resource_id":"compose_message_text"}`)
	wantText(t, g.Run("android.type", `{"text":"até já"}`), "")

	look := g.Run("android.look", "")
	wantText(t, look, "App: "+sim.MessagesPackage)
	if text := look.Result.Text; !strings.Contains(text, "keyboard shown") || strings.Contains(text, "space") || strings.Contains(text, "Edge") {
		t.Errorf("the look is\n%s", text)
	}
	if key := g.Propose("android.tap", `{"x":180,"y":650}`); key.Risk != core.Commit {
		t.Errorf("a tap on the keyboard is %s", key.Risk)
	} else {
		g.Deny(key, "")
	}

	send := g.Propose("android.tap", `{"text":"Send"}`)
	g.Phone.SetBattery(12, false) // the status bar changes
	wantText(t, g.Wait(g.Approve(send)), "")
	effects := g.Phone.Effects()
	if last := effects[len(effects)-1]; last.Fields["text"] != "até já" || len(g.Phone.Listened()) > 0 {
		t.Errorf("the last effect is %v, and the phone listened on %q", last, g.Phone.Listened())
	}
}
