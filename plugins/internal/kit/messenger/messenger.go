// Package messenger gives chat apps their four actions.
package messenger

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
)

// Messenger describes a chat app whose links open a chat with a draft.
type Messenger struct {
	// Home shows only on the list of chats.
	Home  appkit.Locator
	Chats appkit.List
	Row   func(appkit.Item) Conversation
	Chat  appkit.Chat
	// ByNumber and, if the app has user names, ByUser take the address and the draft.
	ByNumber, ByUser appkit.Link
}

// Actions returns chats, read, open_chat and send.
func (m Messenger) Actions() []appkit.Action {
	return []appkit.Action{
		appkit.Act("chats", "List the newest chats.", m.chats).Keywords("conversations inbox unread"),
		appkit.Act("read", "Read the newest messages of one chat, oldest first. This marks them read.", m.read),
		appkit.Act("open_chat", "Open a chat and leave it on the screen.", m.open),
		appkit.Commit("send", "Send a message to a person or a group.", appkit.Messaging, m.send).Keywords("reply tell").
			Example("Write to a contact", `{"to":"+1 555 0100","text":"see you at six"}`).
			Example("Write to a group", `{"to":"Choir","group":true,"text":"Friday works"}`),
	}
}

type chatParams struct {
	To    string `json:"to" jsonschema:"a phone number with its country code, or a contact's name" range:"1 200"`
	Group bool   `json:"group,omitempty" jsonschema:"to is the whole name of a group, or of any chat that chats lists"`
	Name  string `json:"name,omitempty" jsonschema:"the name that the app shows above the chat, if that is not the contact's" range:"0 200"`
}

// route is the way to one chat.
type route struct {
	appkit.Recipient
	link    appkit.Link
	address string // empty if it is found in the list
}

func (m Messenger) route(s *appkit.Session, p chatParams) (r route, err error) {
	switch to := strings.TrimSpace(p.To); {
	case p.Group:
		return route{Recipient: appkit.Recipient{Label: "the chat " + appkit.Quote(to), Names: []string{to}}}, nil
	case strings.HasPrefix(to, "@") && m.ByUser != appkit.Link{}:
		r.address, err = kit.Handle(to)
		r.link, r.Label = m.ByUser, "@"+r.address
		if err == nil && p.Name == "" {
			err = core.Errorf(core.Invalid, "a chat does not show its user name, so it cannot be checked; give name too: the one shown above the chat with %s", r.Label)
		}
	default:
		r.Recipient, err = s.Recipient(to)
		r.link, r.address = m.ByNumber, contacts.Number(r.Number).Digits()
		if errors.Is(err, core.NotFound) {
			err = core.Errorf(core.NotFound, "%v, or set group if it is the name of a chat", err)
		} else if err == nil && !contacts.Number(r.Number).International() {
			err = core.Errorf(core.Invalid, "%s needs the country code of %s; write it as in +1 555 0100", s.Title(), r.Label)
		}
	}
	if p.Name != "" {
		r.Names, r.Label = append(r.Names, p.Name), r.Label+", shown as "+appkit.Quote(p.Name)+","
	}
	return r, err
}

func (m Messenger) reach(s *appkit.Session, r route, draft string) {
	if r.address != "" {
		s.Open(r.link.With(r.address, draft))
	} else {
		s.Home(m.Home)
		s.Rewind(m.Chats)
		s.TapNode(s.Seek(m.Chats, r.Label, func(it appkit.Item) bool { return r.Is(m.Row(it).Name) }).Node)
	}
	s.Await(m.Chat.With(r.Recipient))
}

func (m Messenger) chats(s *appkit.Session, p appkit.Page) (appkit.Plan, error) {
	return appkit.Plan{Summary: "List the chats on " + s.Title(), Run: func() (core.Result, error) {
		s.Home(m.Home)
		s.Rewind(m.Chats)
		return appkit.Listing("Chats", kit.Map(s.Rows(m.Chats, p.Limit), m.Row))
	}}, nil
}

func (m Messenger) open(s *appkit.Session, p chatParams) (appkit.Plan, error) {
	r, err := m.route(s, p)
	return appkit.Plan{Summary: fmt.Sprintf("Open %s on %s", r.Label, s.Title()), Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		m.reach(s, r, "")
		return appkit.Say("The chat with %s is open.", printable.Line(s.Text(m.Chat.Title)))
	}}, err
}

func (m Messenger) read(s *appkit.Session, p struct {
	chatParams
	appkit.Page
}) (appkit.Plan, error) {
	r, err := m.route(s, p.chatParams)
	return appkit.Plan{Summary: fmt.Sprintf("Read the messages of %s on %s", r.Label, s.Title()), Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		m.reach(s, r, "")
		return appkit.Listing("Messages with "+printable.Line(s.Text(m.Chat.Title)), m.Chat.Read(s, p.Limit))
	}}, err
}

func (m Messenger) send(s *appkit.Session, p struct {
	chatParams
	Text string `json:"text" jsonschema:"the message; one line if group is set" range:"1 4096"`
}) (appkit.Plan, error) {
	text := appkit.Tidy(p.Text)
	r, err := m.route(s, p.chatParams)
	if err == nil && p.Group {
		err = kit.Typable(text)
	}
	what := fmt.Sprintf("%s to %s on %s", appkit.Quote(text), r.Label, s.Title())
	return appkit.Plan{Summary: "Send " + what, Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		if m.reach(s, r, text); p.Group {
			m.Chat.Write(s, text)
		}
		m.Chat.Deliver(s, m.Chat.With(r.Recipient), text)
		return appkit.Say("Sent %s.", what)
	}}, err
}

// Conversation is one row of a list of chats.
type Conversation struct {
	Name   string    `json:"name"`
	Number string    `json:"number,omitempty"`
	Last   string    `json:"last_message,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Unread int       `json:"unread,omitempty"`
}
