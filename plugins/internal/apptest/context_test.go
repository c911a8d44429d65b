package apptest

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

var dayAndTime = regexp.MustCompile(`\d+ \w{3} \d\d:\d\d`)

// undated writes TIME for the times in a request's context that follow the clock.
func undated(req core.Request) core.Request {
	for i, f := range req.Context {
		req.Context[i] = core.Fact{Label: dayAndTime.ReplaceAllString(f.Label, "TIME"), Text: dayAndTime.ReplaceAllString(f.Text, "TIME")}
	}
	return req
}

func TestEveryActionThatReachesSomeoneNamesThem(t *testing.T) {
	to := map[string]string{
		"messages.send": "Team A", "whatsapp.send": "Team A", "telegram.send": "Team A", "gmail.send": "sam@example.com", "gmail.reply": "Sam Lee",
		"instagram.like": "@trailnotes", "instagram.comment": "@trailnotes", "instagram.follow": "@trailnotes", "instagram.direct_message": "@trailnotes",
		"x.post": "the public", "x.reply": "@citytransit", "x.like": "@citytransit", "youtube.subscribe": "@spokeshop",
	}
	eachCommit(t, func(t *testing.T, c commit, l lab) {
		if got := l.asks(c.capability, c.params...).To; got != to[c.capability] {
			t.Errorf("it is to %q, want %q", got, to[c.capability])
		}
	})
	if got := start(t, "phone", sim.Pixel8()).asks("phone.call", "to", "555 0102").To; got != "Sam Lee" {
		t.Errorf("a call is to %q", got)
	}
	if got := start(t, "whatsapp", sim.Pixel8()).asks("whatsapp.send", "to", "+15550199", "name", "Mum", "text", note).To; got != "+15550199" {
		t.Errorf("with a name that the agent gave, it is to %q", got)
	}
}

func TestATextShowsTheStoredConversation(t *testing.T) {
	t.Parallel()
	l := start(t, "messages", sim.Pixel8())
	reply := func() core.Request { return undated(l.asks("messages.send", "to", "alex", "text", note)) }
	l.Phone.ReceiveSMS("+15550101", "Or Thursday?")
	l.Phone.Notify(sim.Notification{Package: sim.MessagesPackage, Tag: "rcs", Title: "Alex Rivera", Text: "Not in the store"})
	l.Phone.Lock()
	l.wantContext(reply(), "Alex Rivera, TIME: Lunch on Friday?", "You, TIME: Sounds good", "Alex Rivera, TIME: Or Thursday?", "Alex Rivera, TIME: Not in the store")

	l.Phone.SetFault(sim.ContentDenied, true)
	if facts := reply().Context; len(facts) != 2 {
		t.Errorf("without the store, the context is %v, want the two notifications", facts)
	}
}

func TestAReplyShowsItsOwnChat(t *testing.T) {
	for _, name := range []string{"whatsapp", "telegram"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, pkg := start(t, name, sim.Pixel8()), builtin(name).Info().TargetApps[0]
			reply := func(to ...any) core.Request { return undated(l.asks(name+".send", append(to, "text", note)...)) }
			l.wantContext(reply("to", "alex"))

			l.Phone.Notify(sim.Notification{Package: pkg, Tag: "a", Title: "Choir: Noor", Text: "Thursday or Friday?"})
			l.Phone.Notify(sim.Notification{Package: "com.example.other", Tag: "b", Title: "Choir", Text: "From another app"})
			l.wantContext(reply("to", "Choir", "group", true), "Choir: Noor, TIME: Thursday or Friday?")

			l.free(name+".open_chat", "to", "alex")
			l.wantContext(reply("to", "alex"), "Alex Rivera, 9:41 AM: Did the parcel come?", "You, 9:41 AM: This morning")
			l.wantContext(reply("to", "Team A"))

			l.free(name+".read", "to", "Team A")
			l.free(name+".read", "to", "alex")
			l.wantContext(reply("to", "Team A"), "Team A, 9:41 AM: When do we meet?", "As read on: TIME")
		})
	}
}

func TestADetachedReplyHasTheSameContext(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	wantBoth := func(want ...string) {
		t.Helper()
		for _, deferred := range []bool{false, true} {
			req, err := l.Agent.Propose(t.Context(), door.Proposal{Capability: "whatsapp.send", Params: []byte(params("to", "alex", "text", note)), Deferred: deferred})
			l.check(err)
			shown, err := l.Operator.Request(t.Context(), req.ID)
			l.check(err)
			l.wantContext(undated(shown), want...)
			l.Deny(req, "")
		}
	}
	l.free("whatsapp.open_chat", "to", "alex")
	wantBoth("Alex Rivera, 9:41 AM: Did the parcel come?", "You, 9:41 AM: This morning")
	l.free("whatsapp.read", "to", "alex")
	l.Phone.Lock()
	wantBoth("Alex Rivera, 9:41 AM: Did the parcel come?", "You, 9:41 AM: This morning", "As read on: TIME")
}

func TestAReplyShowsTheEndOfAChatThatAReadScrolledUp(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.inside(whatsApp, func(c *sim.Context) {
		for i := range 30 {
			c.Insert("messages", sim.Row{"chat": "Team A", "text": strconv.Itoa(i)})
		}
	})
	l.free("whatsapp.read", "to", "Team A", "limit", 25)
	facts := undated(l.asks("whatsapp.send", "to", "Team A", "text", note)).Context
	wantSame(t, "the messages", kit.Map(facts, func(f core.Fact) string { return f.Text }), []string{"25", "26", "27", "28", "29", "TIME"})
}

func TestAReplyShowsTheEmailThatWasRead(t *testing.T) {
	t.Parallel()
	l := start(t, "gmail", sim.Pixel8())
	email := []any{"from", "Sam Lee", "subject", "Friday's agenda"}
	text := data[map[string]string](t, l.free("gmail.read", email...))["text"]
	l.wantContext(undated(l.asks("gmail.reply", append(email, "text", note)...)), "Sam Lee: "+text, "As read on: TIME")
	l.wantContext(l.asks("gmail.reply", "from", "Kim", "subject", "Friday's agenda", "text", note))
}

func TestAGroupCannotTakeAContactsPlace(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.inside(whatsApp, func(c *sim.Context) {
		c.Insert("chats", sim.Row{"name": "Sam Lee", "kind": "Group"})
		c.Insert("chats", sim.Row{"name": "Alex", "kind": "Group"})
	})
	l.free("whatsapp.chats")
	if req := l.asks("whatsapp.send", "to", "Sam Lee", "text", "hi"); req.Summary != `Send "hi" to Sam Lee (+15550102) on WhatsApp` {
		t.Error(req.Summary)
	}
	l.refused("both a chat and part of the name", "whatsapp.send", "to", "Alex", "text", "hi")
}
