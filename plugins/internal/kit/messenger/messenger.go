// Package messenger gives chat apps their four actions.
package messenger

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
	"github.com/tapgate/tapgate/plugins/internal/kit/history"
)

// Messenger describes a chat app whose links open a chat with a draft.
type Messenger struct {
	Inbox
	Chat appkit.Chat
	// ByNumber and, if the app has user names, ByUser take the address and the draft.
	ByNumber, ByUser appkit.Link

	history history.Log
}

// Actions returns chats, read, open_chat and send.
func (m *Messenger) Actions() []appkit.Action {
	return []appkit.Action{
		appkit.Act("chats", "List the newest chats.", m.chats).Keywords("conversations inbox unread groups"),
		appkit.Act("read", "Read the newest messages of one chat, oldest first. This marks them read.", m.read),
		appkit.Act("open_chat", "Open a chat and leave it on the screen.", m.open),
		appkit.Commit("send", "Send a message to a person or a group.", appkit.Messaging, m.send).Keywords("reply answer tell write").
			Example("Write to a contact", `{"to":"+1 555 0100","text":"see you at six"}`).
			Example("Write to a group", `{"to":"Choir","group":true,"text":"Friday works"}`),
	}
}

type chatParams struct {
	To    string `json:"to" jsonschema:"a phone number with its country code, a contact's name, or a name from chats" range:"1 200"`
	Group bool   `json:"group,omitempty" jsonschema:"to is the whole name of a group or other chat"`
	Name  string `json:"name,omitempty" jsonschema:"the name that the app shows above the chat, if that is not the contact's" range:"0 200"`
}

// route is the way to one chat.
type route struct {
	appkit.Recipient
	// to is the recipient's name, which owes nothing to the parameter name.
	to      string
	link    appkit.Link
	address string // empty if it is found in the list
}

func (m *Messenger) route(s *appkit.Session, p chatParams) (r route, err error) {
	switch to := strings.TrimSpace(p.To); {
	case p.Group:
		return inList(to), nil
	case strings.HasPrefix(to, "@") && m.ByUser != appkit.Link{}:
		r.address, err = kit.Handle(to)
		r.link, r.Label = m.ByUser, "@"+r.address
		if err == nil && p.Name == "" {
			err = core.Errorf(core.Invalid, "a chat does not show its user name, so it cannot be checked; give name too: the one shown above the chat with %s", r.Label)
		}
	default:
		r, err = m.routeByName(s, to)
	}
	r.to = r.Name()
	if p.Name != "" {
		r.Names, r.Label = append(r.Names, p.Name), r.Label+", shown as "+appkit.Quote(p.Name)+","
	}
	return r, err
}

func inList(name string) route { return route{Recipient: Named(name), to: name} }

// routeByName prefers a contact to a listed chat, since anyone can name a group after a contact.
func (m *Messenger) routeByName(s *appkit.Session, to string) (route, error) {
	who, err := s.Recipient(to)
	number := contacts.Number(who.Number)
	chat, listed := m.Listed(s, to)
	_, notNumber := contacts.ParseNumber(to)
	linkable := err == nil && number.International()
	switch {
	case errors.Is(err, core.NotFound) && listed:
		return inList(to), nil
	case errors.Is(err, core.NotFound):
		return route{}, core.Errorf(core.NotFound, "%v, or set group if it is the name of a chat", err)
	case err == nil && listed && notNumber != nil && !slices.ContainsFunc(who.Names, func(name string) bool { return kit.SameName(name, to) }):
		return route{}, core.Errorf(core.Invalid, "%s is both a chat and part of the name of %s; set group for the chat, or give the whole name", appkit.Quote(to), who.Label)
	case listed && !chat.isGroup() && !linkable: // the contacts give no one number for a link
		return inList(to), nil
	case err == nil && !linkable:
		err = core.Errorf(core.Invalid, "%s needs the country code of %s; write it as in +1 555 0100", s.Title(), who.Label)
	}
	return route{Recipient: who, link: m.ByNumber, address: number.Digits()}, err
}

func (m *Messenger) reach(s *appkit.Session, r route, draft string) {
	if r.address != "" {
		s.Open(r.link.With(r.address, draft))
	} else {
		m.Open(s, r.Recipient)
	}
	s.Await(m.Chat.With(r.Recipient))
}

func (m *Messenger) chats(s *appkit.Session, p appkit.Page) (appkit.Plan, error) {
	return appkit.Plan{Summary: "List the chats on " + s.Title(), Run: func() (core.Result, error) {
		return appkit.Listing("Chats", m.List(s, p.Limit))
	}}, nil
}

func (m *Messenger) open(s *appkit.Session, p chatParams) (appkit.Plan, error) {
	r, err := m.route(s, p)
	return appkit.Plan{Summary: fmt.Sprintf("Open %s on %s", r.Label, s.Title()), Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		m.reach(s, r, "")
		return appkit.Say("The chat with %s is open.", printable.Line(s.Text(m.Chat.Title)))
	}}, err
}

func (m *Messenger) read(s *appkit.Session, p struct {
	chatParams
	appkit.Page
}) (appkit.Plan, error) {
	r, err := m.route(s, p.chatParams)
	return appkit.Plan{Summary: fmt.Sprintf("Read the messages of %s on %s", r.Label, s.Title()), Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		m.reach(s, r, "")
		title, messages := s.Text(m.Chat.Title), m.Chat.Read(s, p.Limit)
		m.history.Note(s, title, messages, m.Chat.Shown(s, r.Recipient))
		return appkit.Listing("Messages with "+printable.Line(title), messages)
	}}, err
}

func (m *Messenger) send(s *appkit.Session, p struct {
	chatParams
	Text string `json:"text" jsonschema:"the message; one line, unless it is to a number or a contact" range:"1 4096"`
}) (appkit.Plan, error) {
	text := appkit.Tidy(p.Text)
	r, err := m.route(s, p.chatParams)
	typed := r.address == ""
	if err == nil && typed {
		err = kit.Typable(s, text)
	}
	what := fmt.Sprintf("%s to %s on %s", appkit.Quote(text), r.Label, s.Title())
	context := func() []core.Fact { return m.history.Context(s, history.Of(s, m.Chat, r.Recipient)) }
	return appkit.Plan{Summary: "Send " + what, To: r.to, Context: context, Resolved: r.Resolved("to"), Run: func() (core.Result, error) {
		m.reach(s, r, text)
		if typed {
			m.Chat.Write(s, text)
		}
		m.Chat.Deliver(s, m.Chat.With(r.Recipient), text)
		shown := m.Chat.Shown(s, r.Recipient)
		m.history.Note(s, s.Text(m.Chat.Title), shown, shown)
		return appkit.Say("Sent %s.", what)
	}}, err
}
