package messenger

import (
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Conversation is one row of a list of chats. What the app does not tell is left out.
type Conversation struct {
	Name   string `json:"name"`
	Number string `json:"number,omitempty"`
	Group  *bool  `json:"group,omitempty"`
	Last   string `json:"last_message,omitempty"`
	// From wrote the last message of a group.
	From string    `json:"from,omitempty"`
	Time time.Time `json:"time,omitzero"`
	// When is the time as the screen words it, which may lack the day.
	When   string `json:"when,omitempty"`
	Unread int    `json:"unread,omitempty"`
}

func (c Conversation) isGroup() bool { return c.Group != nil && *c.Group }

// Inbox is an app's list of chats. It remembers the names that it has listed, so
// that each can be asked for, while a name that is nowhere is still refused at once.
type Inbox struct {
	// Home shows only on the list of chats.
	Home  appkit.Locator
	Chats appkit.List
	Row   func(appkit.Item) Conversation

	mu     sync.Mutex
	listed map[string][]Conversation // by device, newest first
}

// List reads the newest chats.
func (in *Inbox) List(s *appkit.Session, limit int) []Conversation {
	const kept = 500
	s.Home(in.Home)
	s.Rewind(in.Chats)
	rows, device := kit.Map(s.Rows(in.Chats, limit), in.Row), s.Phone.Info().ID
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.listed == nil {
		in.listed = map[string][]Conversation{}
	}
	all := slices.Concat(kit.Map(rows, func(c Conversation) Conversation { return Conversation{Name: c.Name, Group: c.Group} }), in.listed[device])
	in.listed[device] = all[:min(len(all), kept)]
	return rows
}

// Listed returns the chat of that whole name, if List has given one.
func (in *Inbox) Listed(s *appkit.Session, name string) (Conversation, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, c := range in.listed[s.Phone.Info().ID] {
		if kit.SameName(c.Name, name) {
			return c, true
		}
	}
	return Conversation{}, false
}

// Named is the recipient that is found in the list, by the chat's whole name.
func Named(name string) appkit.Recipient {
	return appkit.Recipient{Label: "the chat " + appkit.Quote(name), Names: []string{name}}
}

// Open taps a chat in the list.
func (in *Inbox) Open(s *appkit.Session, who appkit.Recipient) {
	s.Home(in.Home)
	s.Rewind(in.Chats)
	s.TapNode(s.Seek(in.Chats, who.Label, func(it appkit.Item) bool { return who.Is(in.Row(it).Name) }).Node)
}

// Screens are the list, which goes by that name, and the chat that a row of it opens.
func (in *Inbox) Screens(name string, chat appkit.Chat) []appkit.Screen {
	list := appkit.Home(name, in.Home)
	open := list.Tap(in.Chats.Row, "a chat", chat.Title, chat.Field)
	return []appkit.Screen{list, open, open.Given("a draft", chat.Send)}
}
