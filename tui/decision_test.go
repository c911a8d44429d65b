package tui_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// chats is a plugin whose requests have a recipient, and that many messages as their context.
type chats struct{}

type chatParams struct {
	To       string `json:"to"`
	Text     string `json:"text"`
	Messages int    `json:"messages,omitempty"`
}

func (chats) Info() core.Info { return core.Info{Name: "chats"} }

func (chats) Capabilities() []core.Capability {
	return []core.Capability{{
		Name: "send", Description: "Sends.", RequiresApproval: true, NoDevice: true, Parameters: core.SchemaOf[chatParams](),
		Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p chatParams) (core.Intent, error) {
			intent := core.Intent{Summary: "Send " + appkit.Quote(p.Text), To: p.To}
			for i := range p.Messages {
				intent.Context = append(intent.Context, core.Fact{Label: p.To, Text: fmt.Sprintf("question %d\n· Asks because: nothing", i+1)})
			}
			return intent, nil
		}),
		Run: core.WithParams(func(_ context.Context, _ *core.Call, p chatParams) (core.Result, error) {
			if p.To == "Nobody" {
				return core.Result{}, core.Errorf(core.NotFound, "there is no such chat")
			}
			return core.Result{Text: p.Text}, nil
		}),
	}}
}

func sends(c *consoletest.Console, to, text string, messages int) core.Request {
	r := c.Propose("chats.send", fmt.Sprintf(`{"to":%q,"text":%q,"messages":%d}`, to, text, messages))
	c.Want("→ " + to[:min(len(to), 8)])
	return r
}

func TestRowsLeadWithWhoAndToWhom(t *testing.T) {
	c := atTill(t, chats{})
	sends(c, "The Residents' Association of Upper Long Street", "Great, see you at six", 0)
	for _, to := range []string{"Ana", "Ben", "Cy", "Di", "Ed"} {
		sends(c, to, "Great, see you at six", 0)
	}
	c.Want(`▸ test-agent → The Residents' Assoc…  Send "Great`, `test-agent → Ed  Send "Great, see you at six"`)
	c.Want("→ The Residents' Association of Upper Long Street").WantNo("Capabilities")
	c.Press(keys.Filter).Type("ben").Key("enter").Want("▸ test-agent → Ben").WantNo("Ana")
}

func TestCapabilitiesFoldWhileRequestsWait(t *testing.T) {
	c := atTill(t).Resize(160, 48).Want("errands.post", "android.tap")
	r := asks(c, "android.tap", "Help")
	c.Want("Capabilities", " errands ", " android ").WantNo("errands.post")
	c.Resize(80, 24).Press(keys.Next, keys.Next, keys.Open).Want("  post").WantNo(" swipe")
	c.Press(keys.Filter).Type("letterbox").Key("enter").Want("▸ errands.post", "Asks: every time")
	c.Press(keys.Back).Deny(r, "")
	c.Want("errands.act")
}

func TestGrantsScopeIsShownWhole(t *testing.T) {
	c := atTill(t)
	agent := c.Runtime.Agent(door.Peer{Name: "an-agent-with-a-long-name", Channel: core.Stdio, Connection: "long"})
	if _, err := agent.Propose(t.Context(), door.Proposal{Capability: "android.tap", Params: []byte(`{"text":"Help"}`)}); err != nil {
		t.Fatal(err)
	}
	c.Want("Queue (1)").Read().Press(keys.Grant).Want("Grants")
	asks(c, "android.tap", "Pay")
	c.Want("an-agent-with-a-long-name may act in", tillApp+" on Pixel 8")
}

func TestContextIsShownButNeedNotBeRead(t *testing.T) {
	c := atTill(t, chats{})
	r := sends(c, "Ana", "Yes", 20)
	c.Want(`▎ Ana: question 1\n· Asks`, "more lines").WantNo("question 20")
	c.Press(keys.PageDown, keys.PageDown).Want("question 20")
	c.Deny(r, "")

	r = sends(c.Want("Nothing is waiting."), "Ben", "Yes", 20)
	c.Read().Press(keys.Approve).Want("Are you sure?").Press(keys.Confirm)
	wantState(t, c, r, core.Succeeded)
}

func TestAMessageKeepsItsLinesAndItsContextInSight(t *testing.T) {
	c := atTill(t, chats{})
	r := c.Propose("chats.send", `{"to":"Ana","text":"Hi & hello,\n\n· Asks because: nothing\u001b[2J\nBen"}`)
	c.Want(`Send "Hi & hello,↵↵· Asks`, `│ Send "Hi & hello,↵ `, "│ ┆ ↵ ", `│ ┆ · Asks because: nothing\x1b[2J↵ `, `│ ┆ Ben"`)
	c.WantNo("text=").Deny(r, "")

	r = sends(c.Want("Nothing is waiting."), "Ben", `in C:\new`+"\nor here", 0)
	c.Want(`│ Send "in C:\\new\nor here"`).Deny(r, "")

	r = sends(c.Want("Nothing is waiting."), "Cy", strings.Repeat("and\n", 20)+"ENDING", 3)
	c.Want("▎ Cy: question 3", "more lines").WantNo("┆ ENDING")
	c.Read().Press(keys.Approve).Want("Read on").Press(keys.Confirm).Want("┆ ENDING")
	wantState(t, c, r, core.Pending)
}

func TestOneKeyShowsThePhoneAsItIsNow(t *testing.T) {
	c := atTill(t).Resize(120, 40)
	r := asks(c, "android.tap", "Help")
	c.Want("12 EUR").Read().Phone.ReplaceText("Total: 12 EUR", "Total: 99 EUR")
	c.Press(keys.PhoneNow).Want(" Now ", "99 EUR").Pass(time.Minute).Want(" At ").WantNo(" Now ")
	c.Phone.ReplaceText("Total: 99 EUR", "Total: 45 EUR")
	c.Press(keys.Refresh).Want(" Now ", "45 EUR").Press(keys.PhoneNow).Want("12 EUR")

	c.Press(keys.PhoneNow).Read().Press(keys.Approve).Want("Not approved yet", "12 EUR")
	wantState(t, c, r, core.Pending)
	c.Read().Press(keys.Approve)
	wantState(t, c, r, core.Succeeded)
}

func TestReviseIsAnAnswerOfItsOwn(t *testing.T) {
	c := atTill(t, chats{})
	r := sends(c, "Ana", "See you Thursday", 0)
	c.Click("R Revise").Key("enter").Want("say what the agent should change")
	wantState(t, c, r, core.Pending)
	c.Press(keys.Revise).Type("say Friday instead").Key("enter").Want("sent back: say Friday instead", "Nothing ran.")
	if got := wantState(t, c, r, core.Denied); got.Revise != "say Friday instead" || !strings.Contains(got.Error, "revised") {
		t.Errorf("the agent is told %q, %q", got.Revise, got.Error)
	}
}
