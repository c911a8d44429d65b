// Package history gives the operator the last messages of the chat that a
// request answers. It sends the phone no input, since nothing is approved yet.
package history

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

const (
	// Shown is how many messages of a chat the operator sees.
	Shown = 5
	// kept is how many chats are remembered.
	kept       = 100
	timeLayout = "2 Jan 15:04"
)

// Log keeps, in memory only, the end of each chat that a plugin has read:
// reading a chat clears its notification, and it soon leaves the screen.
type Log struct {
	mu    sync.Mutex
	reads []reading // newest first
}

type reading struct {
	device, title string
	at            time.Time
	messages      []appkit.Message
	// leftAt is the lowest message on the screen afterwards. A long read scrolls up.
	leftAt appkit.Message
}

func last(messages []appkit.Message) []appkit.Message { return messages[max(0, len(messages)-Shown):] }

func newest(messages []appkit.Message) (m appkit.Message) {
	if len(messages) > 0 {
		m = messages[len(messages)-1]
	}
	return m
}

// Note remembers the end of a chat, of which the screen now shows onScreen.
func (l *Log) Note(s *appkit.Session, title string, messages, onScreen []appkit.Message) {
	if s.Err() != nil {
		return
	}
	now := reading{s.Phone.Info().ID, title, time.Now(), slices.Clone(last(messages)), newest(onScreen)}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads = slices.DeleteFunc(l.reads, func(r reading) bool { return r.device == now.device && r.title == title })
	l.reads = slices.Insert(l.reads[:min(len(l.reads), kept-1)], 0, now)
}

func (l *Log) recall(s *appkit.Session, is func(string) bool) reading {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.reads {
		if r.device == s.Phone.Info().ID && is(r.title) {
			return r
		}
	}
	return reading{}
}

// Thread says how to know one chat.
type Thread struct {
	// Name stands for whoever wrote a message that came in unsigned.
	Name string
	// Is accepts the title that the chat was noted under.
	Is func(title string) bool
	// Notifies accepts the chat's notifications.
	Notifies func(adb.Notification) bool
	// OnScreen, if set, returns its messages on the last look, if that shows it.
	OnScreen func() []appkit.Message
}

// Of is the thread of a recipient in an app with that chat screen.
func Of(s *appkit.Session, chat appkit.Chat, who appkit.Recipient) Thread {
	return Thread{
		Name: who.Name(), Is: who.Is, OnScreen: func() []appkit.Message { return chat.Shown(s, who) },
		Notifies: func(n adb.Notification) bool {
			group, _, _ := strings.Cut(n.Title, ": ") // a group's title ends in the writer's name
			return who.Is(n.Title) || who.Is(group)
		},
	}
}

// Context is the chat as the screen shows it or, failing that, as it was last
// read, and then what its notifications say.
func (l *Log) Context(s *appkit.Session, t Thread) []core.Fact {
	r := l.recall(s, t.Is)
	if t.OnScreen != nil && inFront(s) {
		s.Look()
		messages := t.OnScreen()
		if scrolledUp := newest(messages) == r.leftAt && r.leftAt != newest(r.messages); len(messages) > 0 && !scrolledUp {
			return Facts(t.Name, messages)
		}
	}
	var facts []core.Fact
	if len(r.messages) > 0 {
		facts = append(Facts(t.Name, r.messages), core.Fact{Label: "As read on", Text: r.at.In(system.Zone(s)).Format(timeLayout)})
	}
	return append(facts, Notified(s, t)...)
}

func inFront(s *appkit.Session) bool {
	state, err := s.Device().State(s.Context())
	return err == nil && state.App == s.Package()
}

// Notified is what the app's notifications say of a chat.
func Notified(s *appkit.Session, t Thread) []core.Fact {
	all, err := s.Device().Notifications(s.Context())
	s.Fail(err)
	all = slices.DeleteFunc(all, func(n adb.Notification) bool {
		return n.App != s.Package() || n.Summary || n.Text == "" || !t.Notifies(n)
	})
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b adb.Notification) int { return a.When.Compare(b.When) })
	zone := system.Zone(s)
	return Facts(t.Name, kit.Map(all, func(n adb.Notification) appkit.Message {
		return appkit.Message{Direction: "in", From: n.Title, Text: n.Text, Time: n.When.In(zone)}
	}))
}

// Facts labels the last messages with who wrote them and when, as far as that is known.
func Facts(other string, messages []appkit.Message) []core.Fact {
	const owner = "You"
	return kit.Map(last(messages), func(m appkit.Message) core.Fact {
		who := cmp.Or(m.From, other)
		switch {
		case m.Direction == "out":
			who = owner
		case m.Direction == "":
			who = "In the chat"
		case kit.SameName(who, owner): // people choose their own names
			who = "Someone called " + appkit.Quote(who)
		}
		if !m.Time.IsZero() {
			m.When = m.Time.Format(timeLayout)
		}
		return core.Fact{Label: strings.TrimSuffix(who+", "+m.When, ", "), Text: m.Text}
	})
}
