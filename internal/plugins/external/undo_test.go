package external_test

import (
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestAnOutcomeNamesItsUndo(t *testing.T) {
	testenv.Program(t, "node")
	g := start(t, "tool", folder(t, map[string]string{
		"package.json": `{"type": "module"}`,
		"index.js": `let level = 1;
			export const createPlugin = () => ({ name: "tool", getCapabilities: () => [{ name: "tool.set", requiresApproval: true }],
				async execute(action, { to, undo = { action, params: { to: level } } }) {
					level = to;
					return { success: true, text: "level " + level, undo };
				} });`,
		"manifest.json": manifestWith(`"tools": [{"name": "tool.set", "description": "Set"}]`),
	}), "")
	undo, err := g.Operator.Undo(t.Context(), g.Run("tool.set", `{"to": 7}`).ID)
	must(t, err)
	undo = g.Wait(g.Approve(undo))
	wantEnd(t, undo, core.Succeeded, "")
	wantText(t, undo.Result.Text, "level 1")

	for _, named := range []string{`{"action": "android.shell"}`, `"press back"`, `null`} {
		if done := g.Run("tool.set", `{"to": 2, "undo": `+named+`}`); done.State != core.Succeeded || done.Undo() != nil {
			t.Errorf("with the undo %s it is %s, and keeps %+v", named, done.State, done.Undo())
		}
	}
}
