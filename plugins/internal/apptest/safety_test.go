package apptest

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// commit is one use of a capability that reaches other people.
type commit struct {
	capability string
	params     []any
	// setUp, if set, is a capability and its query, which run first.
	setUp []string
	// shown is what the screen must say of whom or what it is for, if anything.
	shown string
}

const note = "see you at six"

var commits = []commit{
	{"messages.send", []any{"to", "Team A", "text", note}, nil, "Team A"},
	{"whatsapp.send", []any{"to", "Team A", "text", note}, nil, "Team A"},
	{"telegram.send", []any{"to", "Team A", "text", note}, nil, "Team A"},
	{"gmail.send", []any{"to", "sam@example.com", "subject", "Tonight", "body", note}, nil, "sam@example"},
	{"gmail.reply", []any{"from", "Sam Lee", "subject", "Friday's agenda", "text", note}, nil, "agenda Inbox"},
	{"gmail.archive", []any{"from", "Sam Lee", "subject", "Friday's agenda"}, nil, "agenda Inbox"},
	{"instagram.like", []any{"user", "trailnotes", "link", "CxSnow01"}, nil, "trailnotes"},
	{"instagram.comment", []any{"user", "trailnotes", "link", "CxSnow01", "text", note}, nil, "trailnotes"},
	{"instagram.follow", []any{"user", "trailnotes"}, nil, "trailnotes"},
	{"instagram.direct_message", []any{"user", "trailnotes", "text", note}, nil, "trailnotes"},
	{"x.post", []any{"text", note}, nil, ""},
	{"x.reply", []any{"user", "citytransit", "link", "1001", "text", note}, nil, "to @citytransit"},
	{"x.like", []any{"user", "citytransit", "link", "1001"}, nil, "@citytransit"},
	{"youtube.like", nil, []string{"youtube.play", "brakes"}, "Bike basics"},
	{"youtube.subscribe", []any{"channel", "spokeshop"}, nil, "@spokeshop"},
	{"spotify.save", nil, []string{"spotify.play", "debussy"}, "Clair de lune"},
}

func eachCommit(t *testing.T, test func(*testing.T, commit, lab)) {
	t.Parallel()
	for _, c := range commits {
		t.Run(c.capability, func(t *testing.T) {
			plugin, _, _ := strings.Cut(c.capability, ".")
			l := start(t, plugin, sim.Pixel8())
			if c.setUp != nil {
				l.free(c.setUp[0], "query", c.setUp[1])
			}
			test(t, c, l)
		})
	}
}

// beforeLook runs do once, just before the plugin next reads the screen after starting an activity.
func (l lab) beforeLook(do func()) {
	var mu sync.Mutex
	var started, done bool
	l.Phone.OnCommand(func(line string) {
		mu.Lock()
		defer mu.Unlock()
		if started = started || strings.Contains(line, "am start"); started && !done && strings.Contains(line, "uiautomator") {
			done = true
			do()
		}
	})
}

func TestAnUnexpectedDialogSendsNothing(t *testing.T) {
	eachCommit(t, func(t *testing.T, c commit, l lab) {
		l.beforeLook(func() {
			l.Phone.ShowDialog(sim.Dialog{Title: "Share your location?", Buttons: []string{"No", "Send"}, OnButton: func(string) { t.Error("the dialog was answered") }})
		})
		l.ends(core.Failed, `unexpected dialog: "Share your location?`, c.capability, c.params...)
		l.didNothing()
	})
}

func TestTheWrongChatOrPageSendsNothing(t *testing.T) {
	eachCommit(t, func(t *testing.T, c commit, l lab) {
		if c.shown == "" {
			t.Skip("it is for everyone")
		}
		l.Phone.ReplaceText(c.shown, "other")
		l.ends(core.Failed, "", c.capability, c.params...)
		l.didNothing()
	})
}

func TestADraftThatDiffersSendsNothing(t *testing.T) {
	t.Parallel()
	const gmail, sam = "com.google.android.gm", "sam@example.com"
	for _, tt := range []struct {
		capability, pkg, screen string
		vars                    []string
		cause                   string
	}{
		{"messages.send", sim.MessagesPackage, "chat", []string{"number", "+15550100", "compose_message_text", note + "!"}, `reads "see you at six!"`},
		{"whatsapp.send", whatsApp, "chat", []string{"chat", "Team A", "entry", "an old draft " + note}, `reads "an old draft`},
		{"whatsapp.send", whatsApp, "chat", []string{"chat", "Team AB", "entry", note}, `reads "Team AB"`},
		{"telegram.send", "org.telegram.messenger", "chat", []string{"chat", "Team A", "draft", "see you"}, `reads "see you"`},
		{"gmail.send", gmail, "compose", []string{"to", sam + ",kim@example.org", "subject", "Tonight", "body", note}, "the draft is to"},
		{"gmail.send", gmail, "compose", []string{"to", sam, "subject", "Re: Tonight", "body", note}, `reads "Re: Tonight"`},
		{"gmail.send", gmail, "compose", []string{"to", sam, "subject", "Tonight", "body", "no"}, `reads "no"`},
		{"gmail.reply", gmail, "compose", []string{"to", sam + ",kim@example.org", "name", "Sam Lee", "body", note}, "alone"},
		{"x.post", "com.twitter.android", "compose", []string{"tweet_text", "no"}, `reads "no"`},
	} {
		t.Run(tt.capability, func(t *testing.T) {
			plugin, _, _ := strings.Cut(tt.capability, ".")
			l := start(t, plugin, sim.Pixel8())
			// As soon as a draft shows, the app puts up another in its place.
			l.Phone.OnCommand(func(line string) {
				if texts := l.Phone.Texts(); strings.Contains(line, "uiautomator") && (slices.Contains(texts, note) || slices.Contains(texts, "Compose email")) {
					_ = l.Phone.Inside(tt.pkg, func(c *sim.Context) { c.Go(tt.screen, tt.vars...) })
				}
			})
			c := commits[slices.IndexFunc(commits, func(c commit) bool { return c.capability == tt.capability })]
			l.ends(core.Failed, tt.cause, c.capability, c.params...)
			l.didNothing()
		})
	}
}

func TestAnUnconfirmedTapIsUnknownAndNotRepeated(t *testing.T) {
	eachCommit(t, func(t *testing.T, c commit, l lab) {
		l.Phone.OnEffect(func(sim.Effect) { l.Phone.ShowDialog(sim.Dialog{Message: "No connection"}) })
		l.ends(core.Unknown, "No connection", c.capability, c.params...)
		if effects := l.Phone.Effects(); len(effects) != 1 {
			t.Errorf("the effects are %v, want one", effects)
		}
	})
}

func TestASendThatDoesNothingIsUnknown(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.ends(core.Succeeded, "", "whatsapp.send", "to", "Team A", "text", note)
	// The field empties and no message is added, so the earlier one is still the newest.
	l.Phone.OnEffect(func(sim.Effect) {
		_ = l.Phone.Inside(whatsApp, func(c *sim.Context) { rows := c.Rows("messages"); c.Delete("messages", rows[len(rows)-1]) })
	})
	l.ends(core.Unknown, "has not appeared", "whatsapp.send", "to", "Team A", "text", note)
}

func TestAStepOnTheWayCannotSpendTheApproval(t *testing.T) {
	t.Parallel()
	l := start(t, "telegram", sim.Pixel8())
	l.inside("org.telegram.messenger", func(c *sim.Context) { c.Insert("chats", sim.Row{"name": "Pay now"}) })
	req := l.Approve(l.Propose("telegram.send", params("to", "Pay now", "group", true, "text", note)))
	step := l.Until(func(r core.Request) bool { return r.Parent == req.ID && r.State == core.Pending })
	l.didNothing()
	l.Approve(step)
	if req = l.Wait(req); req.State != core.Succeeded {
		t.Errorf("with the step approved, the request is %s: %s", req.State, req.Error)
	}
	l.did("sent", "to", "Pay now", "text", note)
}

func TestASlowScreenIsWaitedFor(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.SetConfig("")
	l.Restart()
	var looks atomic.Int32
	l.beforeLook(func() {
		l.Phone.SetFault(sim.NeverIdle, true)
		l.Phone.OnCommand(func(line string) {
			if strings.Contains(line, "uiautomator") && looks.Add(1) == 3 {
				l.Phone.SetFault(sim.NeverIdle, false)
			}
		})
	})
	l.ends(core.Succeeded, "", "whatsapp.send", "to", "Team A", "text", note)
	l.did("sent", "text", note)
}

func TestAPersonsDraftIsLeftAlone(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.Phone.OnInput(func(sim.Input) {
		_ = l.Phone.Inside(whatsApp, func(c *sim.Context) { c.Go("chat", "chat", "Choir", "entry", "half a thought") })
	})
	l.ends(core.Failed, "unsent draft", "whatsapp.send", "to", "Choir", "group", true, "text", note)
	l.shows("half a thought")
	l.didNothing()
}

func TestContacts(t *testing.T) {
	t.Parallel()
	l := start(t, "messages", sim.Pixel8())
	l.Phone.AddContact("Alex Chen", "+1 (555) 010-3000")
	l.Phone.AddContact("Sam Lee", "555-0102") // the same line, from another account
	l.Phone.AddContact("Lee, Kim\nRow: 9 data1=+15550666", "+15550104")

	l.refused(`"alex" has 2 matches: Alex Rivera (+15550101); Alex Chen (+15550103000)`, "messages.send", "to", "alex", "text", note)
	l.refused(`no contact with a phone number is called "Nobody"`, "messages.send", "to", "Nobody", "text", note)
	l.refused("not a phone number", "messages.send", "to", "*#06#", "text", note)
	l.refused("not a phone number", "messages.send", "to", "+1 555 0100 ext. 12", "text", note)
	l.refused("no contact", "messages.send", "to", "\u202a", "text", note)
	l.Phone.AddContact("José O’Neil", "+15550105")
	l.approved(`Send "see you at six" to José O’Neil (+15550105) in Messages`, "messages.send", "to", "jose o'neil", "text", note)
	l.refused("text is blank", "messages.send", "to", "Sam", "text", " \n")
	l.ends(core.Succeeded, "", "messages.send", "to", "kim", "text", note)
	l.did("sent", "to", "+15550104")

	// A contact that changes while the request waits is no longer what was approved.
	l.Phone.Forget()
	req := l.Propose("messages.send", params("to", "Sam", "text", note))
	l.Phone.AddContact("Sam", "+15550199")
	if req = l.Wait(l.Approve(req)); req.State != core.Stale {
		t.Errorf("the request is %s, want stale", req.State)
	}
	l.didNothing()
}
