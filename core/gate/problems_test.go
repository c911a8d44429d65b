package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func (l lab) wantProblem(part string) {
	l.t.Helper()
	status, err := l.Operator.Status(l.t.Context())
	l.must(err)
	if all := strings.Join(status.Problems, "\n"); !strings.Contains(all, part) || len(status.Problems) != min(1, len(part)) {
		l.t.Errorf("the problems are %q, want %q", status.Problems, part)
	}
}

func TestWhatNamesNothingIsReported(t *testing.T) {
	l := start(t, "")
	for _, tt := range [][2]string{
		{"policy: [{effect: deny, app: com.example.shpo}]", `Rule 1 of the config has no effect: no installed app matches "com.example.shpo"`},
		{`policy: [{effect: ask}, {effect: deny, device: "pixle*"}]`, `Rule 2 of the config has no effect: no known phone has the ID, alias or group "pixle*"`},
		{"{adb: {groups: {work: [none]}}, policy: [{effect: deny, device: work}]}", `group "work"`},
		{`policy: [{effect: deny, capability: "lba.*"}]`, `no capability "lba.*"`},
		{`policy: [{effect: deny, capability: "*.tpa"}]`, `no capability "*.tpa"`},
		{"limits: {lba.tap: {limit: 0}}", `no capability "lba.tap"`},
		{`{adb: {groups: {work: ["*"]}}, policy: [{effect: deny, app: "` + shopApp + `.*", device: work, capability: "*.tap"}]}`, ""},
	} {
		l.SetConfig(tt[0])
		l.wantProblem(tt[1])
	}
	l.SetConfig("plugins: {shpo: {enabled: false}}")
	l.Restart()
	l.wantProblem("shpo: no plugin of that name")
	l.SetConfig("{plugins: {shop: {enabled: false}}, policy: [{effect: deny, capability: shop.buy}]}")
	l.Restart()
	l.wantProblem("")
}

func TestRemovingTheConfigLiftsNoDenial(t *testing.T) {
	l := start(t, "policy: [{effect: allow, risk: act}, {effect: deny, app: "+shopApp+"}]")
	l.must(os.Remove(filepath.Join(l.Home, "config.yaml")))
	l.Restart()
	l.want(l.Propose("lab.look", ""), core.Denied, "rule")
	l.want(l.Propose("lab.launch", `{"text":"`+settings+`"}`), core.Pending, "")
	l.wantProblem("config.yaml is missing")
	l.SetConfig("policy: []")
	l.want(l.Propose("lab.look", ""), core.Succeeded, "")
	l.wantProblem("")
}

func TestProvidersKeepNamesakesApart(t *testing.T) {
	l := start(t, "")
	namesake := l.Runtime.Agent(door.Peer{Name: "test-agent", Channel: core.HTTP, Connection: "1"})
	own, theirs := l.Propose("lab.tap", details), l.proposeAs(namesake, "lab.tap", pay)
	for _, provider := range []string{"waiting", "denials"} {
		got, err := l.Agent.Provide(t.Context(), []string{provider})
		l.must(err)
		if text := got[0].Text; !strings.Contains(text, own.ID) || strings.Contains(text, theirs.ID) {
			t.Errorf("%s gives %q, want only %s", provider, text, own.ID)
		}
		if provider == "waiting" {
			l.Deny(own, "")
			l.Deny(theirs, "")
		}
	}
}
