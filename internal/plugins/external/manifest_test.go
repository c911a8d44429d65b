//go:build unix

package external_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/external"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

func TestCoreVersionIsARealRange(t *testing.T) {
	for text, fits := range map[string]bool{
		">=0.1.0": true, "^0.2.0": true, "~0.2": true, "*": true, "v0.2.0": true, "0.1.x || 0.2.x": true, "0.1.0 - 0.3.0": true,
		"^0.1.0": false, ">=0.1.0 <0.1.5": false, ">0.2.0": false, "latest": false, "": false,
	} {
		_, err := manifest.Parse([]byte(strings.Replace(manifestWith(`"tools": []`), ">=0.1.0", text, 1)), "")
		if fits != (err == nil) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestBadManifestSaysWhy(t *testing.T) {
	cli := func(keys string) string {
		return manifestWith(`"cli": "x", "tools": [{"name": "tool.a", ` + keys + `}]`)
	}
	const unasked = `"requiresApproval": false, "parameters": {"x": "string", "y": "string?"}, `
	for text, want := range map[string][]string{
		`{"schemaVersion": "2.0", "name": "My Tool"}`:                             {"schemaVersion must be", "lower-case", "displayName is missing", "targetApps is missing", "tools is missing"},
		"{\n\"name\": \"a\",\n}":                                                  {"line 3 is not valid JSON"},
		`[]`:                                                                      {"must be an object"},
		strings.Repeat("[", 100_000):                                              {"max depth"},
		strings.Repeat(" ", 2<<20):                                                {"larger than 1 MiB"},
		manifestWith(`"tools": []`):                                               {"names no program"},
		cli(`"requiresAproval": true`):                                            {`unknown key "requiresAproval"`, "must set requiresApproval"},
		cli(`"requiresApproval": "true"`):                                         {"requiresApproval must be true or false"},
		cli(`"requiresApproval": true, "RequiresApproval": false`):                {"given twice"},
		cli(unasked + `"args": ["{z}"]`):                                          {"{z}, which is not among"},
		cli(unasked + `"args": ["--{x}"]`):                                        {"would let a parameter name an option"},
		cli(unasked + `"args": ["--to", "{y}", "{x}"]`):                           {"would shift"},
		cli(unasked + `"command": "run {x}"`):                                     {"move it to args"},
		cli(`"requiresApproval": true, "parameters": {"x": "strng"}`):             {`x: "strng" is not a type`},
		cli(`"requiresApproval": true, "parameters": {"x": {"type": "Integer"}}`): {`x: "Integer" is not a type`},
		cli(unasked + `"secret": ["pin"]`):                                        {`no parameter "pin"`},
	} {
		_, err := external.Loader{}.Open(folder(t, map[string]string{"manifest.json": text}))
		wantText(t, fmt.Sprint(err), want...)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := manifestWith(`"cli": "x", "tools": [{"name": "tool.a", "description": "Café", "requiresApproval": true}]`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for _, text := range []string{clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "requiresApproval", "RequiresApproval")} {
		pkg, err := external.Loader{}.Open(folder(t, map[string]string{"manifest.json": text, "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "\ufeffOne.\r\nTwo.\r\n"}))
		must(t, err)
		report, _ := pkg.Declared()
		wantText(t, asJSON(report), `"description":"Café"`, `"requiresApproval":true`, `"instructions":"One.\nTwo."`)
	}
}

func TestApprovalIsNeverWeakened(t *testing.T) {
	yes, no := new(true), new(false)
	for i, tt := range []struct {
		listed, own *bool
		asks        bool
	}{{no, no, false}, {nil, no, false}, {no, nil, false}, {yes, no, true}, {no, yes, true}, {yes, nil, true}, {nil, nil, true}} {
		m := manifest.Manifest{Tools: []manifest.Tool{{Name: "a.b", RequiresApproval: tt.listed}}}
		if tools, _ := m.Reconcile([]manifest.Tool{{Name: "a.b", RequiresApproval: tt.own}}); *tools[0].RequiresApproval != tt.asks {
			t.Errorf("case %d: asks is %v", i, !tt.asks)
		}
	}
}

func TestParametersInEitherForm(t *testing.T) {
	for text, want := range map[string]string{
		`{"type": "string", "n": "number[]?"}`:                         `{"type":"object","properties":{"n":{"type":"array","items":{"type":"number"}},"type":{"type":"string"}},"required":["type"]}`,
		`{"a": {"type": "string", "required": true}, "b": "a name"}`:   `{"type":"object","properties":{"a":{"type":"string"},"b":{"description":"a name"}},"required":["a"]}`,
		`{"type": "object", "properties": {"a": {"type": "integer"}}}`: `{"type":"object","properties":{"a":{"type":"integer"}}}`,
	} {
		schema, err := manifest.Tool{Parameters: json.RawMessage(text)}.Schema()
		if got := asJSON(schema); err != nil || got != want {
			t.Errorf("%s gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestPiDroidsConfigFindsItsPackages(t *testing.T) {
	root := folder(t, map[string]string{
		"config/default.json": `{"adb": {"serial": ""}, "routing": {"enabled": true, "file": "config/routes.json"},
			"plugins": {"tool": {"enabled": true, "package": "@pi-droid/plugin-tool"}, "gone": {"package": "gone"}, "path": {"package": "../x"}}}`,
		"node_modules/@pi-droid/plugin-tool/manifest.json": manifestWith(`"cli": "x", "tools": []`),
	})
	cfg, err := config.Load(filepath.Join(root, "config", "default.json"))
	must(t, err)
	for i, want := range []string{"<nil>", "tapgate plugin install gone", `"file:../x"`} {
		_, err := external.Loader{Home: t.TempDir(), ConfigPath: cfg.Path}.Load(cfg.Plugins[i])
		wantText(t, fmt.Sprint(err), want)
	}
}
