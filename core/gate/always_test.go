package gate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

type textParams struct {
	To     string `json:"to"`
	Text   string `json:"text,omitempty"`
	Urgent bool   `json:"urgent,omitempty"`
}

// texting is a lab whose shop.text resolves names by an address book.
type texting struct {
	lab
	book *sync.Map
}

func startTexting(t *testing.T, config string) texting {
	book := new(sync.Map)
	for name, number := range map[string]string{"Sam": "+15550100", "Sammy": "+15550100", "Boss": "+15550199", "Star": "*"} {
		book.Store(name, number)
	}
	return texting{start(t, config, core.Capability{
		Name: "text", RequiresApproval: true, Headless: true, Parameters: core.SchemaOf[textParams](), Run: doing(),
		Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p textParams) (intent core.Intent, _ error) {
			if number, ok := book.Load(p.To); ok {
				intent.Resolved = map[string][]string{"to": {number.(string)}}
			}
			return intent, nil
		}),
	}, core.Capability{Name: "browse", Run: doing()}), book}
}

func (l texting) text(to string) core.Request {
	return l.Propose("shop.text", `{"to":"`+to+`","text":"hi"}`)
}

func (l lab) always(req core.Request) door.Allowed {
	l.t.Helper()
	allowed, err := l.Operator.AllowAlways(l.t.Context(), door.Allowing{ID: req.ID, Revision: req.Revision})
	l.must(err)
	l.want(req, core.Succeeded, "")
	return allowed
}

func (l lab) rules() []door.Rule {
	l.t.Helper()
	rules, err := l.Operator.Rules(l.t.Context())
	l.must(err)
	return rules
}

func (l lab) configText() string {
	text, _ := os.ReadFile(filepath.Join(l.Home, "config.yaml"))
	return string(text)
}

func TestAlwaysAllowsThatNumberAndNoOther(t *testing.T) {
	const mine = "# mine\npolicy:\n  - {effect: deny, capability: lab.key} # never"
	l := startTexting(t, mine)
	allowed := l.always(l.text("Sam"))
	if got := l.configText(); got != mine+"\n  - "+allowed.Text+"\n" || !strings.Contains(got, `to: ["+15550100"]`) || !slices.Equal(allowed.Any, []string{"text"}) {
		t.Errorf("the config is %q, and leaves free %q", got, allowed.Any)
	}
	l.want(l.text("Sammy"), core.Succeeded, "")
	l.want(l.text("Boss"), core.Pending, "")
	l.want(l.text("+15550100"), core.Pending, "") // its plugin did not resolve it
	l.want(l.Propose("shop.text", `{"to":"Sam","urgent":true}`), core.Pending, "")
	l.want(l.proposeAs(l.agent("other", "1"), "shop.text", `{"to":"Sam"}`), core.Pending, "")

	l.want(l.Propose("lab.key", `{"text":"back"}`), core.Denied, "")
	l.Restart()
	rules := l.rules()
	if len(rules) != 2 || rules[0].Decided != 1 || rules[1].Decided != 1 {
		t.Fatalf("the rules are %+v", rules)
	}
	l.must(l.Operator.RemoveRule(t.Context(), rules[1].ID))
	l.want(l.text("Sam"), core.Pending, "")
	if got := l.configText(); got != mine+"\n" {
		t.Errorf("the config is now %q", got)
	}
}

func TestWhatAnAgentWritesIsNoPattern(t *testing.T) {
	l := startTexting(t, "")
	star := l.agent("*", "1")
	l.always(l.proposeAs(star, "shop.text", `{"to":"Star"}`))
	l.want(l.proposeAs(star, "shop.text", `{"to":"Star"}`), core.Succeeded, "")
	l.want(l.proposeAs(star, "shop.text", `{"to":"Boss"}`), core.Pending, "")
	l.want(l.text("Star"), core.Pending, "")
}

func TestParamsRestrictInDoubt(t *testing.T) {
	for _, written := range []string{`"+1 (555) 01-99"`, "555 0199", "'+1555019?'", "[Boss, Mum]"} {
		t.Run(written, func(t *testing.T) {
			l := startTexting(t, "policy: [{effect: deny, capability: shop.*, params: {To: "+written+"}}]")
			l.want(l.text("Boss"), core.Denied, "")
			l.want(l.text("a stranger"), core.Denied, "")
			l.want(l.text("Sam"), core.Pending, "")
			l.want(l.Propose("shop.browse", ""), core.Succeeded, "")
		})
	}
}

func TestAMisspeltParamIsReportedAndRestricts(t *testing.T) {
	l := startTexting(t, "policy: [{effect: deny, capability: shop.text, params: {too: Boss}}]")
	l.want(l.text("Sam"), core.Denied, "")
	if status, _ := l.Operator.Status(t.Context()); len(status.Problems) != 1 || !strings.Contains(status.Problems[0], `no parameter "too"; it has text, to, urgent`) {
		t.Errorf("the problems are %q", status.Problems)
	}
}

func TestTheValueIsMatchedAgainWhenItRuns(t *testing.T) {
	l := startTexting(t, `policy: [{effect: allow, risk: commit, capability: shop.text, params: {to: "+15550100"}}]`)
	l.must(l.Operator.Pause(t.Context(), true))
	req := l.held(l.want(l.text("Sam"), core.Approved, ""), "paused")
	l.book.Store("Sam", "+15550199")
	l.must(l.Operator.Pause(t.Context(), false))
	if again := l.NextPending(); again.ID != req.ID || again.Resolved["to"][0] != "+15550199" {
		t.Errorf("%s asks, resolved as %v", again.ID, again.Resolved)
	}
}

func TestAlwaysOnAnActNamesItsApp(t *testing.T) {
	l := start(t, "")
	l.always(l.Propose("lab.tap", details))
	l.want(l.Propose("lab.tap", details), core.Succeeded, "")
	l.Deny(l.want(l.Propose("lab.tap", pay), core.Pending, ""), "")
	if rule := l.rules()[0]; rule.App != shopApp || rule.Device != l.Phone.Serial() || rule.Channel != core.Stdio {
		t.Errorf("the rule is %s", rule)
	}
}

func TestAlwaysIsRefused(t *testing.T) {
	const config = "policy: [{effect: ask, capability: shop.text, params: {to: Boss}, agent: test-agent}]"
	l := startTexting(t, config)
	sam, operator := l.text("Sam"), l.Runtime.Operator(door.Person{Name: "p", Role: core.Operator})
	for _, tt := range []struct {
		want     string
		by       door.Operator
		req      core.Request
		revision int
	}{
		{"needs the owner role", operator, sam, 1},
		{"has changed", l.Operator, sam, 2},
		{"send, buy or delete anything", l.Operator, l.Propose("lab.tap", pay), 1},
		{"would allow any text and any to", l.Operator, l.text("a stranger"), 1},
		{"would overrule it", l.Operator, l.text("Boss"), 1},
		{"ends with a space", l.Operator, l.proposeAs(l.agent("test-agent ", "1"), "shop.text", `{"to":"Sam"}`), 1},
	} {
		_, err := tt.by.AllowAlways(t.Context(), door.Allowing{ID: tt.req.ID, Revision: tt.revision})
		if req, _ := l.Operator.Request(t.Context(), tt.req.ID); err == nil || !strings.Contains(err.Error(), tt.want) || req.State != core.Pending {
			t.Errorf("got %v and a request that is %s, want %q", err, req.State, tt.want)
		}
	}
	rule := l.rules()[0]
	if err := operator.RemoveRule(t.Context(), rule.ID); !errors.Is(err, core.Forbidden) || l.configText() != config+"\n" || rule.Decided != 2 {
		t.Errorf("an operator removes %+v: %v, and the config is %q", rule, err, l.configText())
	}
}

func TestNoRuleIsWrittenOverALostConfig(t *testing.T) {
	l := startTexting(t, "policy: [{effect: deny, capability: lab.key}]")
	req := l.text("Sam")
	l.must(os.Remove(filepath.Join(l.Home, "config.yaml")))
	if _, err := l.Operator.AllowAlways(t.Context(), door.Allowing{ID: req.ID, Revision: 1}); !errors.Is(err, core.Conflict) || l.configText() != "" {
		t.Errorf("got %v, and the config %q", err, l.configText())
	}
}

func TestExplainKnowsOfParamsAndGrants(t *testing.T) {
	l := startTexting(t, `policy: [{effect: allow, risk: commit, capability: shop.text, params: {to: "+15550100"}}]`)
	l.Decide(door.Verdict{ID: l.Propose("lab.tap", details).ID, Revision: 1, Approve: true, Grant: time.Hour})
	for k, want := range map[door.Case]core.Decider{
		{Capability: "shop.text", Params: `{"to":"Sam"}`}:                               core.ByRule,
		{Capability: "shop.text", Params: `{"to":"Boss"}`}:                              core.ByDefault,
		{Capability: "shop.text"}:                                                       core.ByDefault,
		{Capability: "lab.tap", App: shopApp, Agent: "test-agent", Channel: core.Stdio}: core.ByGrant,
		{Capability: "lab.tap", App: shopApp, Agent: "test-agent", Channel: core.HTTP}:  core.ByDefault,
		{Capability: "lab.tap", App: settings, Agent: "test-agent"}:                     core.ByDefault,
	} {
		if ruling, err := l.Operator.Explain(t.Context(), k); err != nil || ruling.Kind != want {
			t.Errorf("%+v: got %+v, %v; want a ruling by %s", k, ruling, err, want)
		}
	}
}
