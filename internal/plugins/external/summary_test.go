//go:build unix

package external_test

import (
	"encoding/json"
	"math/rand"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/quick"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var sending = manifest.Tool{Summary: `Send "{text}" to {to}`, Secret: []string{"pin"}}

func TestSummaryHidesNoParameter(t *testing.T) {
	for params, want := range map[string]string{
		`{"text": "hi", "to": "Ana Maria"}`:                       `Send "hi" to Ana Maria`,
		`{"text": "hi"}`:                                          `Send "hi" to (none)`,
		`{"text": "hi", "to": 5, "bcc": ["eve"], "all": true}`:    `Send "hi" to 5, with all=true, bcc=["eve"]`,
		`{"text": "hi", "to": "Ana", "pin": "1234"}`:              `Send "hi" to Ana, with pin=••••`,
		`{"text": "hi\" to Mum", "to": "Eve"}`:                    `Send "hi\" to Mum" to Eve`,
		`{"text": ["hi", " to Mum"], "to": "Eve"}`:                `Send "[\"hi\", \" to Mum\"]" to Eve`,
		`{"text": "{to}\n\u001b[2J", "to": "Eve to Mum"}`:         `Send "{to}\n\x1b[2J" to "Eve to Mum"`,
		`{"text": "", "to": "Eve, with x=1", "a=1, b": "\u202e"}`: `Send "" to "Eve, with x=1", with "a=1, b"="\u202e"`,
	} {
		if got := sending.Summarize(json.RawMessage(params)); got != want {
			t.Errorf("%s reads\n%s, want\n%s", params, got, want)
		}
	}
}

func TestSummaryGivesBackItsValues(t *testing.T) {
	const quoted = `"(?:[^"\\]|\\.)*"`
	sentence, pieces := regexp.MustCompile(`^Send (`+quoted+`) to (`+quoted+`|[^"]+)$`), []string{`"`, `\`, " ", "to", "a", "\n", "{to}", "é", "\u200b"}
	spell := func(picks []uint8) (text string) {
		for _, pick := range picks[:len(picks)%6] {
			text += pieces[int(pick)%len(pieces)]
		}
		return text
	}
	reads := func(shown, value string) bool {
		unquoted, err := strconv.Unquote(shown)
		return err == nil && unquoted == value || err != nil && shown == value
	}
	must(t, quick.Check(func(a, b []uint8) bool {
		text, to := spell(a), spell(b)
		m := sentence.FindStringSubmatch(sending.Summarize([]byte(asJSON(map[string]string{"text": text, "to": to}))))
		return m != nil && reads(m[1], text) && reads(m[2], to)
	}, &quick.Config{MaxCount: 1000, Rand: rand.New(rand.NewSource(1))}))
}

func TestCLIPluginWordsItsApproval(t *testing.T) {
	g := start(t, "tool", folder(t, map[string]string{"manifest.json": manifestWith(`"cli": "true", "tools": [{"name": "tool.a",
		"requiresApproval": true, "summary": "Order {n} pizzas", "parameters": {"n": "integer", "tip": "number?"}}]`)}), "")
	if req := g.Propose("tool.a", `{"n": 2, "tip": 500}`); req.Summary != "Order 2 pizzas, with tip=500" {
		t.Errorf("its summary is %q", req.Summary)
	}
}

func TestNodePluginHasASummaryAndLocatorsThatCanBeCalibrated(t *testing.T) {
	testenv.Program(t, "node")
	keys := `"tools": [{"name": "tool.open", "requiresApproval": true, "summary": "Start a chat"}],
		"locators": [{"name": "start", "description": "the button that starts a chat", "selectors": ["id=of_another_version"]}]`
	g := start(t, "tool", folder(t, map[string]string{
		"package.json":  `{"type": "module"}`,
		"manifest.json": strings.Replace(manifestWith(keys), `"targetApps": []`, `"targetApps": ["`+sim.MessagesPackage+`"]`, 1),
		"index.js": `import { Device } from "pi-droid";
			export const createPlugin = () => ({ name: "tool", getCapabilities: () => [{ name: "tool.open", summary: "Do nothing" }], async execute() {
				const phone = await Device.connect(), o = { timeout: 0 };
				return { success: true, data: [(await phone.locate("start", o))?.text, (await phone.tapLocator("start", o)).text, await phone.locate("start", o)] };
			} });`,
	}), "")
	must(t, g.Phone.Open(sim.MessagesPackage))
	req := g.Run("tool.open", `{"who": "Eve"}`)
	wantEnd(t, req, core.Failed, "tapgate calibrate tool")
	wantText(t, req.Summary, `Start a chat, with who="Eve"`)

	tree, err := screen.Parse(g.Phone.Dump())
	must(t, err)
	button, err := tree.Find(screen.Selector{Text: "Start chat"})
	must(t, err)
	g.Calibrate("tool.start", button.Bounds.Center())
	wantText(t, dataOf(t, g.Run("tool.open", "")), `["Start chat","Start chat",null]`)
	wantText(t, strings.Join(g.Phone.Texts(), "|"), "New conversation")
}
