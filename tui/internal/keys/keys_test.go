package keys

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

const preface = `# Keys

<!-- Generated: go test ./tui/internal/keys -update -->

Press ~?~ in the console for the keys of the screen you are on, or ~:~ to find a command by name.

To rebind an action, list its keys in ~config.yaml~. A key is one character, or a name such as ~enter~, ~space~, ~pgup~, ~f2~, ~ctrl+x~ or ~alt+x~. The console refuses to start on an unknown action, or on a key that would mean two things on one screen.

~~~yaml
console:
  keys:
    approve: [A]
    down: [down, ctrl+n]
~~~

In a prompt, a picker or a form, ~enter~ accepts, ~esc~ cancels, and ~tab~ and the arrows move. These cannot be rebound.
`

func TestReferenceIsCurrent(t *testing.T) {
	var want strings.Builder
	want.WriteString(strings.ReplaceAll(preface, "~", "`"))
	for _, scope := range []Scope{Everywhere, Queue, Devices, Explore, Calibrate, Plugins, Journal, Past, Agents} {
		heading := fmt.Sprintf("\n## %s\n\n| Keys | Action | Does |\n|---|---|---|\n", scope)
		for _, b := range table {
			if b.Scope == scope {
				fmt.Fprintf(&want, "%s| `%s` | `%s` | %s |\n", heading, strings.Join(b.Keys, "` `"), b.Action, b.Help)
				heading = ""
			}
		}
	}
	path := filepath.Join(testenv.Root(), "docs", "keys.md")
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want.String() {
		t.Errorf("docs/keys.md has drifted from the table (%v); run: go test ./tui/internal/keys -update", err)
	}
}

func TestEveryDefaultKeyCanBePressed(t *testing.T) {
	m, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range m {
		for _, name := range b.Keys {
			if key, ok := Parse(name); !ok || !m.Is(key, b.Action) {
				t.Errorf("%q does not mean %s", name, b.Action)
			}
		}
	}
}

func TestAConfigThatUsesTheHarmlessKeyStillLoads(t *testing.T) {
	if m, err := New(map[string][]string{"deny": {"h"}}); err != nil || m.Key(Deny) != "h" || m.Key(Harmless) != "alt+h" {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestAConfigThatUsesTheKeysOfRulesAndAgentsStillLoads(t *testing.T) {
	if m, err := New(map[string][]string{"approve": {"A"}, "verify": {"7"}}); err != nil || m.Key(Always) != "alt+A" || m.Key(ShowAgents) != "alt+7" {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestRebinding(t *testing.T) {
	tests := []struct{ name, action, key, wantKey, wantErr string }{
		{"another letter", "approve", "Z", "Z", ""},
		{"as people type it", " Grant-All", "Ctrl+G", "ctrl+g", ""},
		{"alt keeps the letter's case", "deny", "Alt+D", "alt+D", ""},
		{"a key of another screen", "approve", "f", "f", ""},
		{"unknown action", "aprove", "A", "", `no action "aprove"; the actions are approve,`},
		{"unknown key", "approve", "banana", "", `"banana" is not a key`},
		{"one key for both steps of a commit", "confirm", "a", "", `"a" would mean both approve and confirm`},
		{"a key that works everywhere", "verify", "q", "", `"q" would mean both verify and quit`},
		{"a key of the Queue for its summary", "retry", "r", "", `"r" would mean both run and retry`},
		{"the way out", "approve", "ctrl+c", "", "ctrl+c always closes"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, err := New(map[string][]string{tt.action: {tt.key}})
			if tt.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), tt.wantErr) {
					t.Fatalf("error = %v, want %q", err, tt.wantErr)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var changed []string
			for i, b := range m {
				if b.Keys[0] != table[i].Keys[0] {
					changed = append(changed, b.Keys...)
				}
			}
			if len(changed) != 1 || changed[0] != tt.wantKey {
				t.Errorf("new keys = %q, want %q", changed, tt.wantKey)
			}
		})
	}
}
