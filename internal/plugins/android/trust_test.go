package android_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const deleting = "- launchApp: {clearState: true}\n- runFlow: open.yaml\n- tapOn: Delete\n"

var noteThree = map[string]string{"N": "03"}

// trusting is a policy that trusts each flow on a phone, after the other rules.
func trusting(t *testing.T, b flow.Batch, device string, rules ...string) string {
	t.Helper()
	for _, source := range b.Flows {
		f, err := source.Load("")
		must(t, err)
		rules = append(rules, fmt.Sprintf("{effect: allow, flow: %q, device: %s}", f.Source.Hash(), device))
	}
	return "policy: [" + strings.Join(rules, ", ") + "]"
}

func TestATrustedFlowCommitsUnasked(t *testing.T) {
	both := batch(noteThree, deleting, deleting+"- back")
	d := start(t, trusting(t, both, "A1"))
	a, _ := d.flow(both)
	want(t, "the state", a.State, core.Succeeded)
	want(t, "the number of approvals", len(a.asked), 0)
	want(t, "the number of commits", len(d.effects("deleted"))+len(d.effects("cleared")), 4)

	journal, err := d.Operator.Requests(t.Context(), core.Query{Risk: core.Commit})
	must(t, err)
	if len(journal) != 2 || journal[0].Decision.By != "a rule for each flow of the run: 1, 2" {
		t.Errorf("the journal's commits are %+v", journal)
	}
	rules, err := d.Operator.Rules(t.Context())
	must(t, err)
	if rules[0].Decided == 0 || rules[1].Decided != rules[0].Decided {
		t.Errorf("the rules were used %d and %d times", rules[0].Decided, rules[1].Decided)
	}
}

func TestTrustRecordsNoHashThatAnotherComputerCouldWorkOut(t *testing.T) {
	b := batch(noteThree, deleting)
	f, err := b.Flows[0].Load("")
	must(t, err)
	var hashes []string
	for range 2 {
		d := start(t, "")
		rule, err := d.Operator.AddRule(t.Context(), door.NewRule{Rule: policy.Rule{Effect: core.Allow, Device: "A1", Flow: f.Source.Hash()}})
		must(t, err)
		a, _ := d.flow(b)
		want(t, "the number of approvals", len(a.asked), 0)
		journal, err := d.Operator.Requests(t.Context(), core.Query{})
		must(t, err)
		if all := encoded(journal); !strings.Contains(all, rule.Rule.Flow) || strings.Contains(all, strings.TrimPrefix(f.Source.Hash(), "sha256:")) {
			t.Errorf("the rule has %s, and the journal is %s", rule.Rule.Flow, all)
		}
		hashes = append(hashes, rule.Rule.Flow)
	}
	if hashes[0] == hashes[1] {
		t.Errorf("two home folders both wrote %s", hashes[0])
	}
}

func TestTrustCoversNothingElse(t *testing.T) {
	trusted := batch(noteThree, deleting)
	otherSubflow := batch(noteThree, deleting)
	otherSubflow.Flows[0].Files["open.yaml"] = notesFlow + "- tapOn: Note 04\n- assertVisible: .*${N}|.*"
	d := start(t, trusting(t, trusted, "A1"))
	for name, b := range map[string]flow.Batch{
		"other text": batch(noteThree, deleting+"- back"), "another subflow": otherSubflow,
		"another value": batch(map[string]string{"N": "04"}, deleting), "a flow beside it": batch(noteThree, deleting, "- back"),
	} {
		if a, _ := d.flow(b); len(a.asked) != 3 {
			t.Errorf("with %s it asked %d times, want for the run and both commits: %s", name, len(a.asked), a.text)
		}
	}
	d.flow(trusted)
	d.ok(core.Commit, "tap", `{"text":"Delete"}`) // the flow's own last step, outside the flow

	d.SetConfig(trusting(t, trusted, "B2"))
	a, _ := d.flow(trusted)
	want(t, "the number of approvals on another phone", len(a.asked), 3)
}

func TestRulesThatRestrictBeatTrust(t *testing.T) {
	b := batch(noteThree, deleting)
	d := start(t, trusting(t, b, "A1", "{effect: deny, capability: android.tap, risk: commit}"))
	a, _ := d.flow(b)
	a.says("the policy denies it")
	want(t, "the number of deletions", len(d.effects("deleted")), 0)

	d.SetConfig(trusting(t, b, "A1", "{effect: ask, risk: commit}"))
	a, _ = d.flow(b)
	want(t, "the number of approvals", len(a.asked), 2)
}

func TestTrustEndsAtAFileOutsideTheHash(t *testing.T) {
	b := batch(nil, "- runCapability: {name: android.file, params: {action: push, host_path: a.txt, phone_path: /sdcard/a.txt}}")
	d := start(t, trusting(t, b, "A1"))
	write(t, d.shared("a.txt"), "anything")
	if a, _ := d.flow(b); len(a.asked) != 1 || a.asked[0].Capability != "android.file" {
		t.Errorf("it asked about %+v: %s", a.asked, a.text)
	}
}

func TestRevokingTrustStopsARun(t *testing.T) {
	b := batch(nil, "- launchApp\n- tapOn: Note 02\n- pressKey: Tab\n- tapOn: Delete")
	d := start(t, trusting(t, b, "A1", "{effect: ask, capability: android.key}"))
	run := d.Propose("android.flow", encoded(b))
	held := d.NextPending()
	d.SetConfig("policy: []")
	d.Approve(held)
	if next := d.Until(func(r core.Request) bool { return r.State == core.Pending && r.ID != held.ID }); next.Parent != run.ID {
		t.Errorf("%+v waits", next)
	}
	want(t, "the number of deletions", len(d.effects("deleted")), 0)
}
