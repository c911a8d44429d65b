package configedit_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/configedit"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

func TestOnlyTheRuleChanges(t *testing.T) {
	const rule = `{effect: allow, capability: a.b, params: {to: ["+15550100"]}}`
	const asJSON = `{"effect":"allow","capability":"a.b","params":{"to":["+15550100"]}}`
	add := configedit.AddRule(policy.Rule{Effect: core.Allow, Capability: "a.b", Params: map[string][]string{"to": {"+15550100"}}})
	first, second := configedit.RemoveRule(0), configedit.RemoveRule(1)
	for _, tt := range []struct {
		name          string
		edit          configedit.Edit
		before, after string
	}{
		{"empty", add, "", "policy:\n  - R\n"},
		{"no policy, no last newline", add, "# mine\nadb: {} # none", "# mine\nadb: {} # none\npolicy:\n  - R\n"},
		{"empty section", add, "Policy: # none\nadb: {}\n", "Policy: # none\n  - R\nadb: {}\n"},
		{"block", add, "policy:\n    - effect: deny # no\n      app: a.b\n\n# next\nadb:\n", "policy:\n    - effect: deny # no\n      app: a.b\n    - R\n\n# next\nadb:\n"},
		{"flush", add, "policy:\n- {effect: deny}\nadb:\n", "policy:\n- {effect: deny}\n- R\nadb:\n"},
		{"brackets", add, "policy: [{effect: deny, reason: '}'}] # no\n", "policy: [{effect: deny, reason: '}'}, R] # no\n"},
		{"empty brackets", add, "policy: []\n", "policy: [R]\n"},
		{"null", add, "policy: ~\n", "policy: [R]\n"},
		{"Windows", add, "\ufeff# é\r\npolicy:\r\n  - {effect: deny}\r\n", "\ufeff# é\r\npolicy:\r\n  - {effect: deny}\r\n  - R\r\n"},
		{"JSON", add, "{\"policy\": [\n\t{\"effect\": \"deny\"}\n]}", "{\"policy\": [\n\t{\"effect\": \"deny\"},\n\t" + asJSON + "\n]}"},
		{"JSON with no policy", add, `{"adb": {}}`, `{"policy": [` + asJSON + `], "adb": {}}`},
		{"remove block", first, "policy:\n  # bank\n  - effect: deny\n    app: a.b\n\n  # mine\n  - R\n", "policy:\n  # bank\n\n  # mine\n  - R\n"},
		{"remove the only one", first, "policy:\r\n- R\r\n# end\r\nadb:\r\n", "policy:\r\n# end\r\nadb:\r\n"},
		{"remove first in brackets", first, "policy: [R, {effect: ask}]\n", "policy: [{effect: ask}]\n"},
		{"remove last in brackets", second, "policy: [\n  {effect: ask}, # why\n  R\n]\n", "policy: [\n  {effect: ask}, # why\n]\n"},
		{"remove last of JSON", second, `{"policy": [{"effect": "ask"}, ` + asJSON + `]}`, `{"policy": [{"effect": "ask"}]}`},
		{"would break an alias", first, "policy:\n  - &a {effect: ask}\n  - *a\n", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "config.yaml")
			before, want := strings.ReplaceAll(tt.before, "R", rule), strings.ReplaceAll(tt.after, "R", rule)
			if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := configedit.Apply(file, file+".lock", tt.edit, false)
			if want == "" {
				want = before
			}
			if got, _ := os.ReadFile(file); string(got) != want || (err != nil) != (tt.after == "") {
				t.Errorf("got %q and the error %v\nwant %q", got, err, want)
			}
		})
	}
}

func TestAnyTextInARuleStaysText(t *testing.T) {
	pieces := []string{"a", "é", "*", "&", "!", "#", " #", ": ", ", ", "}", "]", "{", "'", `"`, `\`, "\n", "\r\n", "\t", "\x1b", "\u2028", "null", "~", "1", "- ", "😀"}
	random := rand.New(rand.NewPCG(16, 1))
	text := func() (s string) {
		for range 1 + random.IntN(40) {
			s += pieces[random.IntN(len(pieces))]
		}
		return "x" + s + "x"
	}
	for range 100 {
		rule := policy.Rule{Effect: core.Allow, Agent: text(), Capability: "a.b", Params: map[string][]string{"to": {text()}}}
		for _, before := range []string{"policy:\n  - {effect: deny}\n", "policy: [{effect: deny}]", `{"policy": [{"effect": "deny"}]}`} {
			after, err := configedit.AddRule(rule)(before)
			if err != nil {
				t.Fatalf("add %+v to %q: %v", rule, before, err)
			}
			if got, err := config.Parse([]byte(after), ""); err != nil || !reflect.DeepEqual(got.Policy, policy.Rules{{Effect: core.Deny}, rule}) {
				t.Fatalf("%q reads as %+v, %v; want %+v", after, got, err, rule)
			}
			if again, err := configedit.RemoveRule(1)(after); again != before {
				t.Fatalf("removing it from %q gives %q, %v", after, again, err)
			}
		}
	}
}
