package whatsapp

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	puma     = "NetherlandsForensicInstitute/puma, build 2.26.2.70"
	recorded = "recorded"
)

var (
	known appkit.Catalog

	byNumber = known.Link("a chat, with a draft", "WhatsApp's documentation, as relayed", "https://wa.me/{DIGITS}?text={TEXT}")

	newChat = known.Control("new_chat", "the New chat button of the chat list", puma+"; recorded in Portuguese",
		"id=fab near=(id=conversations_row_contact_name)", "id=fabText", `id=fab exact="New chat"`) // other tabs have a fab too
	chats = appkit.List{
		Row: known.Text("a chat's name", puma, "id=conversations_row_contact_name"),
		Fields: []appkit.Locator{
			known.Text("its last message", recorded, "id=single_msg_tv"),
			known.Text("who wrote that, in a group", recorded, "id=msg_from_tv"),
			known.Text("its time or day", recorded, "id=conversations_row_date"),
		},
	}
	chat = appkit.Chat{
		Title:  known.Control("title", "the name above a chat", puma, "id=conversation_contact_name"),
		Field:  known.Control("field", "the message field of a chat", puma, "id=entry"),
		Send:   known.Committing("send", "the send button of a chat", puma, "id=send"),
		Bubble: known.Text("a message", puma, "id=message_text"),
		Parse:  parseMessage,
	}
	frame  = known.Text("its bubble", recorded, "id=main_layout")
	writer = known.Text("who wrote it, in a group", recorded, "id=name_in_group_tv")
	clock  = known.Text("its time", recorded, "id=date")
	ticks  = known.Text("the ticks of one that was sent", recorded, "id=status")
)
