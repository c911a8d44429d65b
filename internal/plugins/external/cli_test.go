//go:build unix

package external_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

const toolScript = `case $1 in
words) shift; printf '['; printf '"%s",' "$@"; printf '"%s"]' "$ANDROID_SERIAL" ;;
stdin) cat ;;
settings) echo "$TAPGATE_PLUGIN_SETTINGS" ;;
fail) echo '{"ok": true}'; echo 'no such note' >&2; exit 2 ;;
regret) echo '{"success": false, "error": "sold out"}' ;;
prose) echo done ;;
flood) yes ;;
hang) sleep 600 & echo $! > "$TAPGATE_PLUGIN_DIR/pid"; wait ;;
esac`

func tool(t *testing.T) *gatetest.Gate {
	return start(t, "tool", folder(t, map[string]string{"tool.sh": toolScript, "manifest.json": manifestWith(`
"cli": ["sh", "tool.sh"], "maxOutputBytes": 4096, "tools": [
  {"name": "tool.words", "requiresApproval": true, "command": "words", "args": [["--limit", "{limit}"], "--tag={tag}", "{text}", "--", "{rest}"],
   "parameters": {"text": "string", "limit": "integer?", "tag": "string?", "rest": "string[]?"}},
  {"name": "tool.offline", "requiresApproval": false, "requiresDevice": false, "command": "words a"},
  {"name": "tool.stdin", "requiresApproval": false, "command": "stdin", "stdin": true, "parameters": {"text": "string"}},
  {"name": "tool.settings", "requiresApproval": false, "readOnly": true, "command": "settings"},
  {"name": "tool.fail", "requiresApproval": true, "command": "fail"},
  {"name": "tool.regret", "requiresApproval": true, "command": "regret"},
  {"name": "tool.prose", "requiresApproval": false, "command": "prose"},
  {"name": "tool.flood", "requiresApproval": false, "command": "flood"},
  {"name": "tool.hang", "requiresApproval": true, "command": "hang", "timeoutMs": 4000}]`)}), "colour: red")
}

func TestProgramGetsItsArgumentsAndItsPhone(t *testing.T) {
	g := tool(t)
	phone := g.Phone.Serial()
	for _, tt := range [][3]string{
		{"words", `{"text": "a b; $(id) {tag}"}`, `["a b; $(id) {tag}","--","` + phone + `"]`},
		{"words", `{"text": "", "limit": 3, "tag": "-x", "rest": ["-a", "b"]}`, `["--limit","3","--tag=-x","","--","-a","b","` + phone + `"]`},
		{"offline", "", `["a",""]`},
		{"stdin", `{"text": "-x"}`, `{"text":"-x"}`},
		{"settings", "", `{"colour":"red"}`},
	} {
		if got := dataOf(t, g.Run("tool."+tt[0], tt[1])); got != tt[2] {
			t.Errorf("%s %s gave %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
	req := g.Propose("tool.words", `{"text": "a b"}`)
	wantEnd(t, req, core.Pending, "")
	wantText(t, strings.Join(req.Details, "\n"), "Runs on this computer: sh tool.sh words 'a b' --")

	wantText(t, g.Refusal("tool.words", `{"text": "--delete"}`).Error(), "would take it for an option")
	wantText(t, g.Refusal("tool.words", `{"text": "a", "limit": -1}`).Error(), "would take it for an option")
	wantText(t, g.Refusal("tool.words", `{"text": "a\u0000"}`).Error(), "NUL")
	wantText(t, g.Refusal("tool.words", `{}`).Error(), "text")
}

func TestAnUndeclaredPasswordReachesTheProgramButNotTheJournal(t *testing.T) {
	g := start(t, "tool", folder(t, map[string]string{"tool.sh": `echo "$1" > "$TAPGATE_PLUGIN_DIR/got"; echo {}`, "manifest.json": manifestWith(`
"cli": ["sh", "tool.sh"], "tools": [{"name": "tool.login", "requiresApproval": true, "summary": "Sign in with {password}",
  "args": ["--password={password}"], "parameters": {"password": "string"}}]`)}), "")
	req := g.Run("tool.login", `{"password": "sesame"}`)
	wantEnd(t, req, core.Succeeded, "")
	if strings.Contains(asJSON(req), "sesame") {
		t.Errorf("the password is in %s", asJSON(req))
	}
	got, err := os.ReadFile(filepath.Join(g.Home, "data", "tool", "got"))
	must(t, err)
	wantText(t, string(got), "--password=sesame")
}

func TestMisbehavingProgramHarmsNothing(t *testing.T) {
	g := tool(t)
	for _, tt := range []struct {
		action string
		state  core.State
		cause  string
	}{
		{"fail", core.Failed, "exit code 2: no such note"},
		{"regret", core.Failed, "sold out"},
		{"prose", core.Failed, `printed "done" in place of one JSON value`},
		{"flood", core.Failed, "printed more than 4096 bytes"},
		{"hang", core.Unknown, "did not finish within"},
	} {
		req := g.Run("tool."+tt.action, "")
		if wantEnd(t, req, tt.state, tt.cause); !req.Ran {
			t.Errorf("%s is reported as not run", tt.action)
		}
	}
	text, err := os.ReadFile(filepath.Join(g.Home, "data", "tool", "pid"))
	must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(t, err)
	wantGone(t, pid)
	wantEnd(t, g.Run("tool.offline", ""), core.Succeeded, "")
}

func TestMissingProgramIsRefusedBeforeAnyoneIsAsked(t *testing.T) {
	dir := folder(t, map[string]string{"manifest.json": manifestWith(`"cli": "sh", "tools": [{"name": "tool.x", "requiresApproval": true}]`)})
	g := start(t, "tool", dir, "cli_command: ./absent")
	wantText(t, g.Refusal("tool.x", "").Error(), "cannot run ./absent")
	if status := listed(t, g).Status; status.Ready {
		t.Errorf("its status is %+v", status)
	}
}

func TestAProgramThatNpmInstalledWithThePackageIsFound(t *testing.T) {
	for _, bin := range []string{"node_modules/.bin/tool-cli", "node_modules/@some/tool/node_modules/.bin/tool-cli"} {
		root := folder(t, map[string]string{
			"node_modules/@some/tool/manifest.json": manifestWith(`"cli": "tool-cli", "tools": [{"name": "tool.x", "requiresApproval": false}]`),
			bin:                                     "#!/bin/sh\n",
		})
		must(t, os.Chmod(filepath.Join(root, bin), 0o700))
		wantText(t, listed(t, start(t, "tool", filepath.Join(root, "node_modules/@some/tool"), "")).Status.Message, "runs "+filepath.Join(root, bin))
	}
}

func TestValuesNeverBecomeOptions(t *testing.T) {
	tool := manifest.Tool{Args: []manifest.Words{{"{a}{b}"}, {"--to={a}"}, {"-n", "{b}"}}}
	text := rapid.StringOf(rapid.RuneFrom([]rune("-= {}ab'\"\n$é")))
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		argv, err := tool.Argv(json.RawMessage(asJSON(map[string]string{"a": a, "b": b})))
		dashed := strings.HasPrefix(a, "-") || strings.HasPrefix(b, "-")
		if dashed != (err != nil) || !dashed && !slices.Equal(argv, []string{a + b, "--to=" + a, "-n", b}) {
			t.Fatalf("got %q, %v", argv, err)
		}
	})
}
