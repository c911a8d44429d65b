//go:build unix

package external_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

const (
	postApp  = "com.example.post"
	postTool = `"name": "tool.send", "flow": "send.yaml", "requiresApproval": true, "summary": "Send \"{text}\" to {to}", "parameters": {"to": "string", "text": "string"}`
	toChat   = "- launchApp\n- tapOn: ${to}\n- tapOn: {locator: draft}\n- inputText: ${text}\n"
	tapSend  = "- tapOn: {locator: send}\n"
)

// post is a chat app. Each of its quirks is a way in which a screen can differ from what was approved.
func post(quirk string) sim.App {
	return sim.App{Package: postApp, Label: "Post", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(ui.Title("Post"), ui.List(ui.Each([]string{"Ana", "Ana Maria", "Bob", ".*"}, func(name string) *ui.View {
				switch quirk {
				case "opens another's chat":
					return ui.Item(c.To("chat", "with", "Ana Maria"), ui.Text(name))
				case "keeps a draft":
					return ui.Item(c.To("chat", "with", name, "draft", "I quit. "), ui.Text(name))
				}
				return ui.Item(c.To("chat", "with", name), ui.Text(name))
			})...))
		},
		"chat": func(c *sim.Context) *ui.View {
			send := func() {
				if c.Effect("sent", "to", c.Get("with"), "text", c.Get("draft")); quirk != "shows nothing" {
					c.Set("count", c.Get("count")+"I")
					c.Set("draft", "")
				}
			}
			return ui.Column(
				ui.Bar(c.Back, ui.Title(c.Get("with")), ui.Text("Sent: "+c.Get("count")).ID("count"), ui.Button("Delete", func() { c.Effect("deleted") })),
				ui.List(ui.Row(ui.Text("Ana")), ui.Row(ui.Text("hello"))), // what others wrote
				ui.Row(c.Field("draft", "Message").OnEnter(send).Grow(), ui.Button("Send", send).ID("send").Enabled(quirk != "is offline")),
			)
		},
	}}
}

func flowFolder(t *testing.T, tool, steps string) string {
	keys := `"tools": [{` + tool + `}], "locators": [{"name": "draft", "description": "the field", "selectors": "id=draft"},
		{"name": "send", "description": "the button", "selectors": ["id=send"], "commits": true}]`
	return folder(t, map[string]string{
		"manifest.json": strings.Replace(manifestWith(keys), `"targetApps": []`, `"targetApps": ["`+postApp+`"]`, 1),
		"send.yaml":     "appId: " + postApp + "\n---\n" + steps,
	})
}

func posting(t *testing.T, quirk, dir string) *gatetest.Gate {
	t.Parallel()
	g := start(t, "tool", dir, "wait_seconds: 0", sim.NewPhone(sim.Options{Width: 411, Height: 914, Density: 160})) // quick to draw
	g.Phone.Install(post(quirk))
	return g
}

func TestFlowActionRunsOnOneApproval(t *testing.T) {
	g := posting(t, "", flowFolder(t, postTool+`, "rateLimit": {"limit": 1, "per": "1h"}`, toChat+tapSend+"- copyTextFrom: {id: count, as: sent}\n"))
	req := g.Propose("tool.send", `{"to": "Ana", "text": "hello"}`)
	if req.State != core.Pending || req.Summary != `Send "hello" to Ana` || req.To != "Ana" || len(g.Phone.Inputs()) > 0 {
		t.Fatalf("before approval it is %s as %q for %q, and the phone got %v", req.State, req.Summary, req.To, g.Phone.Inputs())
	}
	wantText(t, asJSON(req.Details), "5. Tap the control send, which commits")
	wantText(t, dataOf(t, g.Wait(g.Approve(req))), `{"sent":"Sent: I"}`)
	wantEffects(t, g, 1)
	wantText(t, g.Phone.Effects()[0].String(), `text="hello" to="Ana"`)
	wantText(t, g.Refusal("tool.send", `{"to": "Bob", "text": "hello"}`).Error(), "limit")
}

func TestFlowActionSendsOnlyWhatWasApproved(t *testing.T) {
	for _, tt := range []struct {
		quirk, steps string
		state        core.State
		says         string
		effects      int
	}{
		{"opens another's chat", tapSend, core.Failed, `does not show "Ana", the approved to`, 0},
		{"keeps a draft", tapSend, core.Failed, `holds "I quit. hello", not "hello"`, 0},
		{"keeps a draft", "- assertVisible: ${text}\n" + tapSend, core.Failed, `holds "I quit. hello"`, 0},
		{"keeps a draft", "- pressKey: {key: Enter, commits: true}\n", core.Failed, `holds "I quit. hello"`, 0},
		{"keeps a draft", "- tapOn: {locator: send, optional: true}\n", core.Failed, `holds "I quit. hello"`, 0},
		{"", "- eraseText\n" + tapSend, core.Failed, `holds "Message", not "hello"`, 0},
		{"is offline", tapSend, core.Failed, "is disabled", 0},
		{"shows nothing", tapSend, core.Unknown, "has not changed", 1},
		{"", tapSend + "- assertVisible: Delivered\n", core.Unknown, "Delivered", 1},
		{"", "- pressKey: {key: Enter, commits: true}\n", core.Succeeded, "", 1},
		{"", "- assertVisible: {text: '${to}', above: {id: draft}}\n" + tapSend, core.Succeeded, "", 1},
	} {
		t.Run(tt.quirk+tt.steps, func(t *testing.T) {
			g := posting(t, tt.quirk, flowFolder(t, postTool, toChat+tt.steps))
			wantEnd(t, g.Run("tool.send", `{"to": "Ana", "text": "hello"}`), tt.state, tt.says)
			wantEffects(t, g, tt.effects)
		})
	}
}

func TestUncheckedParameterIsNamedToTheOperator(t *testing.T) {
	g := posting(t, "opens another's chat", flowFolder(t, postTool+`, "unchecked": ["to"]`, toChat+tapSend))
	req := g.Run("tool.send", `{"to": "Ana", "text": "hello"}`)
	wantEnd(t, req, core.Succeeded, "")
	wantText(t, asJSON(req.Details), "Not checked on the screen of the committing step: to")
}

func TestOtherCommitsOfAFlowAskByThemselves(t *testing.T) {
	for steps, effects := range map[string]int{"- tapOn: Delete\n" + tapSend: 0, tapSend + tapSend: 1} {
		t.Run(steps, func(t *testing.T) {
			g := posting(t, "", flowFolder(t, postTool, toChat+steps))
			req := g.Approve(g.Propose("tool.send", `{"to": "Ana", "text": "hello"}`))
			g.Deny(g.NextPending(), "no")
			if req = g.Wait(req); req.State == core.Succeeded {
				t.Error("it succeeded with a step denied")
			}
			wantEffects(t, g, effects)
		})
	}
}

func TestFlowParametersStayText(t *testing.T) {
	g := posting(t, "", flowFolder(t, postTool, toChat+tapSend))
	const text = `${to} {to} "x": [y] # \1 $(id)`
	wantEnd(t, g.Run("tool.send", asJSON(map[string]string{"to": ".*", "text": text})), core.Succeeded, "")
	if got := g.Phone.Effects()[0].Fields; got["to"] != ".*" || got["text"] != text {
		t.Errorf("it sent %v", got)
	}
	wantEnd(t, g.Run("tool.send", `{"to": "B.b", "text": "hi"}`), core.Failed, "is not on the screen")
	for params, says := range map[string]string{
		`{"to": "Ana", "text": "hi\n- back"}`: "line break", `{"to": "Ana", "text": " "}`: "text is blank", `{"to": "Ana", "text": 5}`: "text",
	} {
		wantText(t, g.Refusal("tool.send", params).Error(), says)
	}
	wantEffects(t, g, 1)
}

func TestFlowKeepsASecretOutOfTheRequest(t *testing.T) {
	g := posting(t, "", flowFolder(t, postTool+`, "secret": ["text"]`, toChat+tapSend))
	req := g.Run("tool.send", `{"to": "Ana", "text": "open\"sesame"}`)
	if wantEnd(t, req, core.Succeeded, ""); strings.Contains(asJSON(req), "sesame") {
		t.Errorf("the secret is in %s", asJSON(req))
	}
}

func TestFlowKeepsAnUndeclaredPasswordOutOfTheJournal(t *testing.T) {
	rename := strings.NewReplacer("{text}", "{password}", `"text"`, `"password"`).Replace
	g := posting(t, "", flowFolder(t, rename(postTool), rename(toChat)+tapSend))
	if req := g.Deny(g.Propose("tool.send", `{"to": "Ana", "password": "sesame"}`), ""); strings.Contains(asJSON(req), "sesame") {
		t.Errorf("the password is in %s", asJSON(req))
	}
}

func TestFlowKeepsASecretInALinkOutOfTheRequest(t *testing.T) {
	const tool = `"name": "tool.open", "flow": "send.yaml", "requiresApproval": true, "parameters": {"key": "string"}, "secret": ["key"]`
	g := posting(t, "", flowFolder(t, tool, "- openLink: https://post.example/in?key=${key}\n"))
	app := post("")
	app.Filters = []sim.Filter{{Action: "VIEW", Prefix: "https://post.example/", Screen: "main"}}
	g.Phone.Install(app)
	req := g.Run("tool.open", `{"key": "open sesame&1"}`)
	wantEnd(t, req, core.Succeeded, "")
	if strings.Contains(asJSON(req), "sesame") {
		t.Errorf("the secret is in %s", asJSON(req))
	}
}

func TestEditedFlowDoesNotRunOnAnOlderApproval(t *testing.T) {
	dir := flowFolder(t, postTool, toChat+tapSend)
	g := posting(t, "", dir)
	req := g.Propose("tool.send", `{"to": "Ana", "text": "hello"}`)
	must(t, os.WriteFile(filepath.Join(dir, "send.yaml"), []byte("appId: "+postApp+"\n---\n"+toChat+"- inputText: ' and goodbye'\n"+tapSend), 0o600))
	must(t, g.Operator.ManagePlugin(t.Context(), door.Managing{Plugin: "tool", Action: door.Reload}))
	if req = g.Wait(g.Approve(req)); strings.Contains(fmt.Sprint(g.Phone.Effects()), "goodbye") {
		t.Errorf("it is %s, with the effects %v", req.State, g.Phone.Effects())
	}
	wantEnd(t, g.Run("tool.send", `{"to": "Ana", "text": "hello"}`), core.Succeeded, "")
	wantText(t, fmt.Sprint(g.Phone.Effects()), "hello and goodbye")
}

func TestFlowAndManifestMustAgree(t *testing.T) {
	edited := func(old, with string) string { return strings.Replace(postTool, old, with, 1) }
	for _, tt := range [][3]string{
		{postTool, toChat + "- inputText: ${txet}\n", "uses ${txet}, which is not among the parameters"},
		{postTool, "- tapOn: ${to}\n", "never uses ${text}"},
		{postTool, toChat + "- tapOn: {text: x, below: {locator: sned}}\n", `send.yaml:7: the manifest has no locator "sned"`},
		{postTool, toChat + "- runFlow: ../other.yaml\n", "cannot be read"},
		{postTool, toChat + "- runCapability: {name: android.shell, params: {command: 'echo ${text}'}}\n", "could take the value of text for a command"},
		{postTool, toChat + "- evalScript: x\n", "send.yaml:7: evalScript"},
		{edited("true", "false"), toChat + tapSend, "send.yaml:7: this step commits"},
		{edited("send.yaml", "../send.yaml"), toChat, "inside the plugin's folder"},
		{edited("send.yaml", "gone.yaml"), toChat, "gone.yaml cannot be read"},
		{edited(`"text": "string"`, `"text": "string[]"`), toChat, "text must be a string, an integer"},
		{edited("{to}", "{who}"), toChat, "its summary uses {who}"},
		{edited("summary", "sentence"), toChat, `unknown key "sentence"`},
		{postTool + `, "unchecked": ["txet"]`, toChat, `no parameter "txet" to leave unchecked`},
		{postTool + `, "rateLimit": {"limit": 3, "per": "hour"}`, toChat, "write its rateLimit like"},
	} {
		_, err := external.Loader{}.Open(flowFolder(t, tt[0], tt[1]))
		wantText(t, fmt.Sprint(err), tt[2])
	}
}
