package policy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const bank = "com.examplebank.app"

func TestDecide(t *testing.T) {
	tap := policy.Facts{Agent: "claude", Device: []string{"serial1", "pixel", "lab"}, App: bank, Capability: "android.tap", Risk: core.Act, Channel: core.Stdio, Generic: true}
	risk := func(r core.Risk) func(*policy.Facts) { return func(f *policy.Facts) { f.Risk = r } }
	blindRead := func(f *policy.Facts) { f.Risk, f.App, f.AppUnknown = core.Read, "", true }
	allow, ask, deny := core.Allow, core.Ask, core.Deny
	for _, tt := range []struct {
		name  string
		rules policy.Rules
		edit  func(*policy.Facts)
		want  core.Effect
		rule  int
	}{
		{"a read runs", nil, risk(core.Read), allow, 0},
		{"a generic act asks", nil, nil, ask, 0},
		{"a plugin's act runs", nil, func(f *policy.Facts) { f.Generic = false }, allow, 0},
		{"a plugin's commit asks", nil, func(f *policy.Facts) { f.Generic, f.Risk = false, core.Commit }, ask, 0},
		{"all keys match", policy.Rules{{Effect: allow, Agent: "CL*", Device: "lab", App: "com.*.app", Capability: "android.ta?", Risk: core.Act, Channel: core.Stdio}}, nil, allow, 1},
		{"one key differs", policy.Rules{{Effect: allow, Agent: "x"}, {Effect: allow, Device: "x"}, {Effect: allow, App: "com"}, {Effect: allow, Capability: "x.*"}, {Effect: allow, Risk: core.Read}, {Effect: allow, Channel: core.HTTP}}, nil, ask, 0},
		{"the last rule denies", policy.Rules{{Effect: allow}, {Effect: ask}, {Effect: deny, App: "com.examplebank.*"}}, risk(core.Read), deny, 3},
		{"an exact rule allows a commit", policy.Rules{{Effect: allow, Risk: core.Commit, Capability: "android.tap"}}, risk(core.Commit), allow, 1},
		{"asking about acts leaves that rule alone", policy.Rules{{Effect: ask, Risk: core.Act}, {Effect: allow, Risk: core.Commit, Capability: "android.tap"}}, risk(core.Commit), allow, 2},
		{"denying acts denies commits", policy.Rules{{Effect: deny, Risk: core.Act}}, risk(core.Commit), deny, 1},
		{"denying acts leaves reads", policy.Rules{{Effect: deny, Risk: core.Act}}, risk(core.Read), allow, 0},
		{"an app's rule skips what concerns no app", policy.Rules{{Effect: deny, App: "*"}}, func(f *policy.Facts) { f.App, f.Risk = "", core.Read }, allow, 0},
		{"a denied family of packages has its head", policy.Rules{{Effect: deny, App: bank + ".*"}}, nil, deny, 1},
		{"so has one that asks", policy.Rules{{Effect: ask, App: "*.app.*"}}, risk(core.Read), ask, 1},
		{"but not one that allows", policy.Rules{{Effect: allow, App: bank + ".*"}}, nil, ask, 0},
		{"nor does it take a longer name", policy.Rules{{Effect: deny, App: "com.example.*"}}, risk(core.Read), allow, 0},
		{"a denial reaches a capability that does the same", policy.Rules{{Effect: deny, Capability: "x.y"}}, func(f *policy.Facts) { f.Includes = []string{"x.y"} }, deny, 1},
		{"leave does not", policy.Rules{{Effect: allow, Capability: "x.y"}}, func(f *policy.Facts) { f.Includes = []string{"x.y"} }, ask, 0},
		{"reading an app beside another asks", policy.Rules{{Effect: ask, App: "x.y"}}, func(f *policy.Facts) { f.Risk, f.AlsoRead = core.Read, []string{"x.y"} }, ask, 1},
		{"an unknown app can be read", policy.Rules{{Effect: deny, App: bank, Agent: "another"}}, blindRead, allow, 0},
		{"unless it might be a denied one", policy.Rules{{Effect: allow}, {Effect: deny, App: bank}}, blindRead, ask, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			facts := tap
			if tt.edit != nil {
				tt.edit(&facts)
			}
			if got := tt.rules.Decide(facts); got.Effect != tt.want || got.Rule != tt.rule {
				t.Errorf("Decide = %+v, want %s by rule %d", got, tt.want, tt.rule)
			}
		})
	}
}

func TestRulingNamesItsRule(t *testing.T) {
	rules := policy.Rules{{Effect: core.Allow}, {Effect: core.Deny, App: "com.examplebank.*", Channel: core.CLI, Reason: "never the bank"}}
	got := rules.Decide(policy.Facts{App: bank, Channel: core.CLI, Risk: core.Read})
	if got.By != "rule 2 {effect: deny, app: com.examplebank.*, channel: cli}" || got.Reason != "never the bank" || got.Kind != core.ByRule {
		t.Errorf("Decide = %+v", got)
	}
}

func TestHides(t *testing.T) {
	for _, tt := range []struct {
		rule policy.Rule
		want bool
	}{
		{policy.Rule{Capability: "bank.*"}, true},
		{policy.Rule{App: "com.examplebank.*"}, true},
		{policy.Rule{Risk: core.Act}, true},
		{policy.Rule{Risk: core.Commit}, false},
		{policy.Rule{Device: "pixel"}, false},
		{policy.Rule{Agent: "another"}, false},
		{policy.Rule{App: "com.android.*"}, false},
	} {
		tt.rule.Effect = core.Deny
		if got := (policy.Rules{tt.rule}).Hides(policy.Facts{Agent: "claude", Capability: "bank.open", Risk: core.Act}, []string{bank}); got != tt.want {
			t.Errorf("%v hides it = %v, want %v", tt.rule, got, tt.want)
		}
	}
}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// The names are few, so that rules often match.
var anyRules = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) policy.Rule {
	r := policy.Rule{
		Effect:     oneOf(t, "effect", core.Allow, core.Allow, core.Allow, core.Ask, core.Ask, core.Deny),
		Agent:      oneOf(t, "agent", "", "", "", "*", "claude"),
		Device:     oneOf(t, "device", "", "", "", "lab"),
		App:        oneOf(t, "app", "", "", "*", bank),
		Capability: oneOf(t, "capability", "", "*", "android.*", "android.ta?", "android.tap"),
		Risk:       oneOf(t, "risk", "", core.Read, core.Act, core.Commit),
		Channel:    oneOf(t, "channel", "", "", "", core.Stdio),
	}
	if r.Effect == core.Ask {
		r.Roles = oneOf(t, "roles", nil, []core.Role{core.Operator}, []core.Role{core.Owner}, []core.Role{core.Owner, core.Operator})
	}
	return r
}), 0, 10)

func anyFacts(t *rapid.T) policy.Facts {
	return policy.Facts{
		Agent: oneOf(t, "agent", "claude", "a/b"), Device: oneOf(t, "device", []string{"pixel", "lab"}, nil),
		App: oneOf(t, "app", bank, "com.android.settings", ""), Capability: oneOf(t, "capability", "android.tap", "android.tap", "messages.send"),
		Risk: oneOf(t, "risk", core.Read, core.Act, core.Commit), Channel: oneOf(t, "channel", core.Stdio, core.HTTP), Generic: oneOf(t, "generic", true, false),
	}
}

// always checks a property on many policies, and on many actions under each.
func always(t *testing.T, property func(*rapid.T, policy.Rules, policy.Facts)) {
	rapid.Check(t, func(t *rapid.T) {
		rules := anyRules.Draw(t, "rules")
		for range 20 {
			property(t, rules, anyFacts(t))
		}
	})
}

// strictness orders rulings by how hard they make it to run.
func strictness(r core.Ruling) int {
	ownersOnly := r.Effect == core.Ask && slices.Equal(r.Roles, []core.Role{core.Owner})
	return slices.Index([]bool{r.Effect == core.Allow, r.Effect == core.Ask && !ownersOnly, ownersOnly, r.Effect == core.Deny}, true)
}

func TestTheStrictestRuleWinsInAnyOrder(t *testing.T) {
	always(t, func(t *rapid.T, rules policy.Rules, f policy.Facts) {
		want := -1
		for _, rule := range rules {
			if alone := (policy.Rules{rule}).Decide(f); alone.Kind == core.ByRule {
				want = max(want, strictness(alone))
			}
		}
		if want < 0 {
			want = strictness(policy.Rules{}.Decide(f))
		}
		if got := rapid.Permutation(rules).Draw(t, "order").Decide(f); strictness(got) != want {
			t.Fatalf("Decide = %+v, want strictness %d", got, want)
		}
	})
}

func TestOnlyAnExactRuleAllowsACommit(t *testing.T) {
	always(t, func(t *rapid.T, rules policy.Rules, f policy.Facts) {
		f.Risk = core.Commit
		got := rules.Decide(f)
		if got.Effect == core.Allow && (got.Rule == 0 || rules[got.Rule-1].Risk != core.Commit || rules[got.Rule-1].Capability != f.Capability) {
			t.Fatalf("allowed by %s", got.By)
		}
	})
}

func TestACommitKeepsTheRestrictionsOfAnAct(t *testing.T) {
	always(t, func(t *rapid.T, rules policy.Rules, f policy.Facts) {
		f.Risk = core.Act
		act := rules.Decide(f)
		f.Risk = core.Commit
		if commit := rules.Decide(f); strictness(act) > 1 && strictness(commit) < strictness(act) {
			t.Fatalf("the act gets %+v, but the commit %+v", act, commit)
		}
	})
}

func TestAnUnknownAppGainsNothing(t *testing.T) {
	always(t, func(t *rapid.T, rules policy.Rules, known policy.Facts) {
		unknown := known
		unknown.App, unknown.AppUnknown = "", true
		if got := rules.Decide(unknown); got.Effect == core.Allow && (known.Risk != core.Read || rules.Decide(known).Effect != core.Allow) {
			t.Fatalf("allowed by %s", got.By)
		}
	})
}

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			pattern, name := rapid.StringMatching(`[aÉ/.\[*?]{1,5}`).Draw(t, "pattern"), rapid.StringMatching(`[Aé/.\[*\n]{0,5}`).Draw(t, "name")
			expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
			if got, want := policy.Match(pattern, name), regexp.MustCompile(`(?is)^`+expression+`$`).MatchString(name); got != want {
				t.Fatalf("Match(%q, %q) = %v", pattern, name, got)
			}
		}
	})
}
