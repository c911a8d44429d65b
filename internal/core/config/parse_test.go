package config_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Parse([]byte(text), "config.yaml")
	check(t, err)
	return c
}

func format1(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/format1.yaml")
	check(t, err)
	return strings.ReplaceAll(string(data), "\r", "")
}

func TestFormat1StillLoads(t *testing.T) {
	c, err := config.Load("testdata/format1.yaml")
	check(t, err)
	plugin, err := filepath.Abs("my-plugin")
	check(t, err)
	want := config.Default()
	want.Path = "testdata/format1.yaml"
	want.ADB = config.ADB{Serial: "emulator-5554", Servers: []config.Server{{Name: "lab", Address: "lab-host:5037"}}, Groups: map[string][]string{"pixels": {"pixel*", "spare"}}}
	want.Approval = config.Approval{Timeout: 10 * time.Minute, Wait: 90 * time.Second, DetachedTimeout: 12 * time.Hour}
	want.Policy = policy.Rules{
		{Effect: core.Deny, App: "com.examplebank.*", Reason: "never the bank"},
		{Effect: core.Ask, Agent: "nightly", Device: "pixels", Channel: core.HTTP, Roles: []core.Role{core.Owner}},
		{Effect: core.Allow, Risk: core.Commit, Capability: "messages.send"},
	}
	want.CommitWords = []string{"redeem", "cash out"}
	want.Limits = map[string]core.RateLimit{"messages.send": {Limit: 20, Per: time.Hour}}
	want.Budgets = []config.Budget{{Agent: "claude*", Steps: 200, Time: 15 * time.Minute, Window: 2 * time.Hour}}
	want.Journal = config.Journal{MaxAge: 30 * 24 * time.Hour, MaxBytes: 500e6}
	want.Store = "postgres://tapgate@db-host/tapgate"
	want.Plugins = []config.Plugin{
		{Name: "myapp", Enabled: true, Package: "file:" + plugin, Settings: []byte(`{"pageSize":25}`)},
		{Name: "telegram", Settings: []byte(`{}`)},
	}
	want.Console = config.Console{Theme: "dracula", Picture: "wireframe", Keys: map[string][]string{"approve": {"a", "y"}}}
	equal(t, "the config", c, want)
}

func TestNothingMeansTheDefaults(t *testing.T) {
	want := config.Default()
	want.Path = filepath.Join(t.TempDir(), "config.yaml")
	absent, err := config.Load(want.Path)
	check(t, err)
	equal(t, "an absent file", absent, want)
	want.Path = "config.yaml"
	for _, text := range []string{"", "\n \n", "# later\n", "---\n", "{}", "null", "\ufeff", "policy:\napproval:\n  timeout:\nstore:\n", "policy: []\ncommit_words: []"} {
		equal(t, fmt.Sprintf("%q", text), parse(t, text), want)
	}
}

func TestPiDroidsConfigLoads(t *testing.T) {
	c := parse(t, `{"adb": {"serial": ""}, "routing": {"enabled": true, "file": "config/routes.json"},
		"plugins": {"zeta": {"package": "@example/pi-droid-zeta", "apiBase": "x"}, "alpha": {"enabled": false}}}`)
	equal(t, "the plugins, in order", c.Plugins, []config.Plugin{
		{Name: "zeta", Enabled: true, Package: "@example/pi-droid-zeta", Settings: []byte(`{"apiBase":"x"}`)},
		{Name: "alpha", Settings: []byte(`{}`)},
	})
}

func TestTheSameConfigSavedOtherwise(t *testing.T) {
	clean := format1(t)
	var tree any
	check(t, yaml.Unmarshal([]byte(clean), &tree))
	compact, err := json.Marshal(tree)
	check(t, err)
	tabbed, err := json.MarshalIndent(tree, "\t", "\t")
	check(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for name, text := range map[string]string{
		"CRLF and a BOM":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":              wide,
		"blank lines, spaces": strings.ReplaceAll(clean, "\n", "  \n\n"),
		"document markers":    "---\n" + clean + "---\n",
		"other letter case":   strings.NewReplacer("policy:", "Policy:", "deny", "DENY", "false", "No", "500MB", "500 mb", "postgres:", "Postgres:").Replace(clean),
		"units spelled out":   strings.NewReplacer("10m", "10 minutes", "1m30s", "1.5min", "30d", "4w 2d").Replace(clean),
		"JSON":                string(compact),
		"JSON with tabs":      "\t" + string(tabbed) + "\n",
		"JSON with escapes":   strings.NewReplacer("/", `\/`, "never", `\u006eever`).Replace(string(compact)),
		"JSON with a BOM":     "\ufeff" + strings.ReplaceAll(string(tabbed), "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "the config", parse(t, text), parse(t, clean)) })
	}
	equal(t, "an emoji as Python writes it", parse(t, `{"commit_words": ["\ud83d\udcb8", "\\ud83d"]}`).CommitWords, []string{"💸", `\ud83d`})
}

func TestSettingsKeepWhatWasTyped(t *testing.T) {
	c := parse(t, "plugins:\n  bot: {chatId: 9007199254740993, since: 2026-03-01, pin: 0123, to: +15550100, ratio: 0.5, country: NO, nested: {A: [true, null]}}")
	equal(t, "the settings", string(c.Plugins[0].Settings),
		`{"chatId":9007199254740993,"country":"NO","nested":{"A":[true,null]},"pin":"0123","ratio":0.5,"since":"2026-03-01","to":"+15550100"}`)
}

func TestMistakesNameTheirLineAndRemedy(t *testing.T) {
	const rule = "policy:\n  - effect: deny\n    "
	laughs := "plugins:\n  p:\n    a0: &a0 [x, x, x, x, x, x, x, x]"
	for i := range 30 {
		laughs += fmt.Sprintf("\n    a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d, *a%[2]d, *a%[2]d, *a%[2]d, *a%[2]d, *a%[2]d]", i+1, i)
	}
	for _, tt := range []struct{ text, at, phrase string }{
		{"\npolcy: []", ":2:", `unknown key "polcy" in the config; did you mean "policy"?`},
		{"{\n\"approval\": {\n\"timout\": \"5m\"}}", ":3:", `did you mean "timeout"?`},
		{"colours: dark", ":1:", "; use one of adb, approval,"},
		{rule + "ap: com.bank", ":3:", `in rule 1; did you mean "app"?`},
		{"policy:\n  - effect: alow", ":2:", `did you mean "allow"?`},
		{"policy:\n  - app: com.bank", ":2:", "add effect:"},
		{"policy:\n  -\n", ":2:", "add effect:"},
		{"policy:\n  effect: deny", ":2:", "must be a list"},
		{"policy:\n  - effect:deny", ":2:", "a space after the colon"},
		{rule + "effect: allow", ":3:", "also on line 2"},
		{"policy: []\nPolicy: []", ":2:", "twice"},
		{rule + "app:", ":3:", "is empty"},
		{rule + "app: [com.a, com.b]", ":3:", "a single value"},
		{rule + "app: WhatsApp", ":3:", "one package name"},
		{rule + "app: com.a, com.b", ":3:", "one package name"},
		{rule + "app: “com.bank”", ":3:", "one package name"},
		{rule + "app: *.bank", ":3:", "quote text that starts with *"},
		{rule + "agent: *claude", ":3:", "quote text that starts with *"},
		{rule + "agent: !claude", ":3:", "no negation"},
		{rule + "capability: android_tap", ":3:", "such as android.tap"},
		{rule + "roles: [owner]", ":2:", "use effect: ask"},
		{"policy:\n  - {effect: allow, device: a, flow: 'sha256:*'}", ":2:", "the whole hash"},
		{"policy:\n  - {effect: allow, device: '*', flow: sha256:" + strings.Repeat("a", 64) + "}", ":2:", "names no phone"},
		{"policy:\n  - {effect: deny, device: a, flow: sha256:" + strings.Repeat("a", 64) + "}", ":2:", "use effect: allow"},
		{"policy:\n  - {effect: ask, roles: [agent]}", ":2:", "use one of operator, owner"},
		{"approval:\n\ttimeout: 5m", ":2:", "indent with spaces"},
		{"```yaml\nadb: {}\n```", ":1:", "remove code fences"},
		{"{\n  // the phone\n  \"adb\": {}\n}", ":2:", "start comments with #"},
		{"adb:\n  serial:\u00a0x\n  groups: {}", ":2:", `"\u00a0" cannot stand here`},
		{"approval:\n  timeout: 300", ":2:", "a number and a unit"},
		{"approval:\n  timeout: -5m", ":2:", "a number and a unit"},
		{"approval:\n  timeout: 0", ":2:", "cannot be zero"},
		{"approval:\n  wait: 99999999999999d", ":2:", "at most"},
		{"journal:\n  max_age: 6m", ":2:", "minutes or months"},
		{"journal:\n  max_size: 500", ":2:", "such as 500MB"},
		{"journal:\n  max_size: 1,5GB", ":2:", "such as 500MB"},
		{"limits:\n  messages.send: {limit: 5}", ":2:", "incomplete"},
		{"limits:\n  messages.send: {limit: 0, per: 1h}", ":2:", "deny it with a policy rule"},
		{"budgets:\n  - steps: many", ":2:", "a whole number"},
		{"adb:\n  servers:\n    - {name: a, address: x}\n    - {name: A, address: y}", ":4:", "each server once"},
		{"plugins:\n  x: {disabled: true}", ":2:", "use enabled:"},
		{"store: host=db password=hunter2", ":1:", "must be a URL"},
		{"adb: {}\n---\npolicy: []", ":3:", "a second document"},
		{"adb: {}\n# caf\xe9\n", ":2:", "save the file as UTF-8"},
		{"adb: {}\n\x00", ":2:", "save the file as UTF-8"},
		{strings.Repeat("#", 1<<20+1), " is", "larger than 1 MiB"},
		{"\nplugins: {p: {a: " + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}}", ":2:", "more than 64 deep"},
		{"\nadb: " + strings.Repeat("[", 1<<19), ":2:", "more than 64 deep"},
		{"\nadb: &a [*a]", ":2:", "refers to itself"},
		{laughs, ":", "once its aliases are written out"},
	} {
		_, err := config.Parse([]byte(tt.text), "config.yaml")
		if got := fmt.Sprint(err); !errors.Is(err, core.Invalid) || !strings.HasPrefix(got, "config.yaml"+tt.at) || !strings.Contains(got, tt.phrase) || strings.Contains(got, "hunter2") {
			t.Errorf("%.80q:\n got %v\nwant config.yaml%s … %s", tt.text, err, tt.at, tt.phrase)
		}
	}
}

func TestAnyEditLoadsOrIsExplained(t *testing.T) {
	clean := format1(t)
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(clean)).Draw(t, "from")
		to := min(from+rapid.IntRange(0, 20).Draw(t, "length"), len(clean))
		text := clean[:from] + rapid.StringMatching(`[-:{}\[\]"'*&!|>?#\n a1]{0,4}`).Draw(t, "typed") + clean[to:]
		if _, err := config.Parse([]byte(text), "config.yaml"); err != nil && (!errors.Is(err, core.Invalid) || !strings.Contains(err.Error(), "; ")) {
			t.Fatalf("error = %v, want a cause and a remedy", err)
		}
	})
}
