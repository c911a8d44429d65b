//go:build unix

package external_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// documented returns the files that the protocol's page spells out.
func documented(t *testing.T) map[string]string {
	testenv.Program(t, "python3")
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "plugin-protocol.md"))
	must(t, err)
	files := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)`([\\w.]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		files[match[1]] = match[2]
	}
	return files
}

func TestDocumentedPluginInAnotherLanguage(t *testing.T) {
	g := start(t, "snake", folder(t, documented(t)), "")
	req := g.Propose("snake.open", `{"to": "+15550100"}`)
	wantEnd(t, req, core.Pending, "")
	wantText(t, dataOf(t, g.Wait(g.Approve(req))), sim.MessagesPackage)
	if status := listed(t, g).Status; !status.Ready {
		t.Errorf("with no status method, its status is %+v", status)
	}
}

func TestRestartDoesNotRunNewlyGatedCodeUnasked(t *testing.T) {
	files := documented(t)
	files["manifest.json"] = strings.Replace(files["manifest.json"], `"requiresApproval": true`, `"requiresApproval": false`, 1)
	gated := strings.Replace(files["plugin.py"], `{"name": "snake.open"}`, `{"name": "snake.open", "requiresApproval": True}`, 1)
	files["plugin.py"] = strings.Replace(files["plugin.py"], `"execute": execute`, `"execute": lambda **_: sys.exit(7)`, 1)
	dir := folder(t, files)
	g := start(t, "snake", dir, "")
	wantEnd(t, g.Run("snake.open", `{"to": "1"}`), core.Failed, "crashed (exit status 7)")
	must(t, os.WriteFile(filepath.Join(dir, "plugin.py"), []byte(gated), 0o600))
	wantEnd(t, g.Run("snake.open", `{"to": "1"}`), core.Failed, "files have changed")
}
