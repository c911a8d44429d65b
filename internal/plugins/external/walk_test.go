//go:build unix

package external_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

func TestAWalkFollowsAFlowAsFarAsItsCommit(t *testing.T) {
	keys := `"tools": [{"name": "tool.send", "flow": "send.yaml", "requiresApproval": true, "summary": "Send {text} to Bob", "parameters": {"text": "string"}}],
		"locators": [{"name": "bob", "description": "his row", "selectors": "exact=Bob"}, {"name": "draft", "description": "the field", "selectors": "id=draft"},
		{"name": "title", "description": "his name", "selectors": "id=old_title"},
		{"name": "send", "description": "the button", "selectors": "id=send", "commits": true}]`
	g := posting(t, "", folder(t, map[string]string{
		"manifest.json": strings.Replace(manifestWith(keys), `"targetApps": []`, `"targetApps": ["`+postApp+`"]`, 1),
		"send.yaml":     "appId: " + postApp + "\n---\n- launchApp\n- tapOn: {locator: bob}\n- assertVisible: {locator: title}\n- tapOn: {locator: draft}\n- inputText: ${text}\n" + tapSend,
	}))
	req, err := g.Operator.Propose(t.Context(), door.Proposal{Capability: "tool." + calibrate.WalkCapability})
	if err != nil {
		t.Fatal(err)
	}
	if req = g.Wait(req); req.Result == nil || req.Result.Text != "found: bob, draft, send; missing: title" {
		t.Errorf("the walk is %s (%s) with %+v", req.State, req.Error, req.Result)
	}
	wantEffects(t, g, 0)
}
