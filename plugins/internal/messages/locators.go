package messages

import (
	"strings"

	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const (
	openphone = "JaveyBae/openphone-agent, 2026"
	icehacks  = "a dump of build 20240528 in Nisith-ctrl/icehacks"
	public    = "public automation code"
)

var (
	known appkit.Catalog

	smsURI   = known.Command("stored texts", "AOSP", "content://sms")
	chatLink = known.Intent("a chat, with the draft in the extra sms_body", public, "SENDTO", "smsto:{NUMBER}")

	startChat = known.Control("start_chat", "the Start chat button of the conversation list", openphone, "id=start_chat_fab")
	chats     = appkit.List{
		Row:    known.Text("a conversation's name", public, "id=conversation_name"),
		Fields: []appkit.Locator{known.Text("its last message", public, "id=conversation_snippet")},
	}
	chat = appkit.Chat{
		Title:  known.Control("title", "the name above a chat", icehacks+"; "+public, "id=conversation_title", "class=TextView near=(id=monogram_test_tag)"),
		Field:  known.Control("field", "the message field of a chat", openphone, "id=compose_message_text"),
		Send:   known.Committing("send", "the send button of a chat", icehacks+"; "+public, "id=Compose:Draft:Send", "id=send_message_button_icon"),
		Bubble: known.Text("a message", icehacks, "id=message_text"),
		Keep:   isMessage,
		Parse:  parseMessage,
	}
)

// isMessage leaves out dates and notices. In Compose, whose ids have no
// package, they share the messages' id but lack their description.
func isMessage(it appkit.Item) bool {
	return it.Node.Description != "" || it.Node.ResourceID != it.Node.ID()
}

var clock = kit.Pattern(`\d\d?:\d\d(?:\pZ?(?:[AP]M|[ap]\.m\.))?`)

// parseMessage reads an English description: "Sam Lee said  See you 2:26 PM ."
func parseMessage(it appkit.Item) appkit.Message {
	m := appkit.Message{Text: it.Text}
	from, said, _ := strings.Cut(it.Node.Description, " said  ")
	rest, quotes := strings.CutPrefix(said, it.Text)
	switch {
	case !quotes:
		return m
	case from == "You":
		m.Direction = "out"
	default:
		m.Direction, m.From = "in", from
	}
	m.When = clock().FindString(rest)
	return m
}
