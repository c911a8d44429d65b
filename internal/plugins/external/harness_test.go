//go:build unix

package external_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/plugins/external"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// start runs the package in dir as the plugin name. settings are more keys of its entry, as YAML.
func start(t *testing.T, name, dir, settings string, phones ...*sim.Phone) *gatetest.Gate {
	t.Helper()
	dir, err := filepath.Abs(dir)
	must(t, err)
	g := gatetest.Start(t, gatetest.Options{
		Phones: phones,
		Load:   external.Loader{Home: t.TempDir(), Env: []string{"ANDROID_SERIAL=another-phone"}}.Load,
		Config: "plugins: {" + name + ": {package: " + strconv.Quote("file:"+dir) + ", " + settings + "}}",
	})
	_, _ = g.Agent.Propose(t.Context(), door.Proposal{Capability: name + ".-"}) // a proposal waits for the plugin to load
	return g
}

func listed(t *testing.T, g *gatetest.Gate) door.Plugin {
	t.Helper()
	plugins, err := g.Operator.Plugins(t.Context(), door.PluginQuery{Status: true})
	must(t, err)
	return plugins[0]
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// manifestWith is a valid manifest of the plugin "tool", short of its tools.
func manifestWith(keys string) string {
	return `{"schemaVersion": "1.0", "name": "tool", "version": "1.0.0", "displayName": "Tool", "description": "A tool",
"requiredCoreVersion": ">=0.1.0", "targetApps": [], ` + keys + `}`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func wantEnd(t *testing.T, req core.Request, state core.State, errorHolds string) {
	t.Helper()
	if req.State != state || !strings.Contains(req.Error, errorHolds) {
		t.Fatalf("%s is %s %q, want %s %q", req.Capability, req.State, req.Error, state, errorHolds)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(got, part) }); i >= 0 {
		t.Errorf("want %s in %.2000s", parts[i], got)
	}
}

// dataOf returns a successful request's data as JSON.
func dataOf(t *testing.T, req core.Request) string {
	t.Helper()
	wantEnd(t, req, core.Succeeded, "")
	return asJSON(req.Result.Data)
}

func wantGone(t *testing.T, pid int) {
	t.Helper()
	testenv.Eventually(t, func() string {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return testenv.Unless(len(state) == 0 || state[0] == 'Z', "process %d is still running", pid)
	})
}
