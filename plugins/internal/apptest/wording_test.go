package apptest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func encoded(v ...any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// keptFromAgent denies a proposal, whose wording must give a text to the operator and never to the agent.
func (l lab) keptFromAgent(text, capability string, pairs ...any) {
	l.t.Helper()
	req := l.Propose(capability, params(pairs...))
	shown, err := l.Operator.Request(l.t.Context(), req.ID)
	if l.check(err); !strings.Contains(encoded(shown), text) {
		l.t.Errorf("the operator is shown %s", encoded(shown))
	}
	l.Deny(req, "")
	provided, err := l.Agent.Provide(l.t.Context(), nil)
	l.check(err)
	if heard := encoded(req, provided, l.heardBy(l.Agent, req)); strings.Contains(heard, text) || !strings.Contains(encoded(provided), req.ID) {
		l.t.Errorf("of %s the agent heard %s", capability, heard)
	}
}

func TestAProposalReadsNoLockedPhoneForItsAgent(t *testing.T) {
	l := startAll(t, "")
	l.done("calendar.create", "title", "Dentist", "start", "tomorrow 3pm")
	key := l.post(sim.Notification{Package: loginApp, Title: "Clinic", Text: "Your results"})
	l.Phone.Lock()
	l.keptFromAgent("5550102", "messages.send", "to", "Sam", "text", "hi")
	l.keptFromAgent("5550102", "messages.read", "to", "Sam")
	l.keptFromAgent("Rivera", "phone.call", "to", "+15550101")
	l.keptFromAgent("Dentist", "calendar.delete", "id", "1")
	l.keptFromAgent("Your results", "notifications.dismiss", "key", key)

	l.Phone.Unlock()
	if req := l.Propose("calendar.delete", `{"id":"1"}`); !strings.Contains(req.Summary, "Dentist") {
		t.Errorf("on an unlocked phone the agent is told %q", req.Summary)
	}
	l.Phone.Lock()
	if heard := l.heardBy(l.Agent, l.Approve(l.Propose("messages.read", `{"to":"Sam"}`))); !strings.Contains(heard, "Read the messages with Sam Lee") {
		t.Errorf("once approved, the agent heard %s", heard)
	}
}

func TestAnInputReadsNoGuardedAppForItsAgent(t *testing.T) {
	l := startAll(t, "policy: [{effect: ask, app: "+loginApp+", roles: [owner]}]")
	l.keptFromAgent("Welcome", "android.tap", "text", "Welc")
	l.keptFromAgent("Welcome", "android.tap", "x", 100, "y", 120)
	if err := l.Refusal("android.tap", `{"text":"e"}`); strings.Contains(err.Error(), "Welcome") {
		t.Errorf("the refusal is %v", err)
	}
	plan := l.Approve(l.Propose("android.plan", `{"steps":[{"capability":"tap","params":{"x":100,"y":120}}]}`))
	l.Deny(l.NextPending(), "")
	if heard := l.heardBy(l.Agent, plan); strings.Contains(heard, "Welcome") {
		t.Errorf("of a step the agent heard %s", heard)
	}
}

func TestATypedPasswordIsNotQuotedBackFromThePhone(t *testing.T) {
	const typed = "Tr0ub4dor-3x"
	l := startAll(t, "")
	l.Run("android.tap", `{"text":"Password"}`)
	l.Run("android.type", params("text", typed))
	l.Phone.ReceiveSMS("+15550101", "It is "+typed)
	l.done("messages.send", "to", "Alex", "text", "Thanks")
	l.asks("notifications.open", "key", l.post(sim.Notification{Package: loginApp, Title: "Saved", Text: "It is " + typed}))
	l.unrecorded(typed)
}

func TestACodeInAMessageOfItsOwnIsMasked(t *testing.T) {
	l := startAll(t, "")
	for _, text := range []string{"Which order?", "7712345", "Here is the code:", otpCode} {
		l.Phone.ReceiveSMS("+15550101", text)
	}
	l.says(l.free("messages.read", "to", "Alex"), "7712345", "codes.reveal")
	l.unrecorded(otpCode)
}

func TestADetachedMessageWithACodeIsSentAfterARestart(t *testing.T) {
	l := startAll(t, "")
	const text = "The door code is 4821"
	req, err := l.Agent.Propose(t.Context(), door.Proposal{Capability: "messages.send", Params: []byte(params("to", "Sam", "text", text)), Deferred: true})
	l.check(err)
	l.Restart()
	l.Approve(req)
	if req = l.Until(func(r core.Request) bool { return r.State.Settled() || r.Revision > 1 }, req); req.State != core.Succeeded {
		t.Fatalf("it is %s: %s %v", req.State, req.Error, req.Changes)
	}
	l.did("sent", "text", text)
}
