package helper

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func start(t *testing.T, apks string) *gatetest.Gate {
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{New()}, Config: fmt.Sprintf("plugins: {helper: {apks: %q}}", apks)})
}

func wantText(t *testing.T, req core.Request, text string) {
	t.Helper()
	if req.State != core.Succeeded || !strings.Contains(req.Result.Text, text) {
		t.Fatalf("%s is %s (%s) with %+v, want it to say %q", req.Capability, req.State, req.Error, req.Result, text)
	}
}

func TestTheRealPackagesAreInstalledUsedAndRemoved(t *testing.T) {
	g := start(t, filepath.Join(testenv.NodeTools(t), "node_modules", npmPackage))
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
