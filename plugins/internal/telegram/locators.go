package telegram

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	puma = "NetherlandsForensicInstitute/puma, build 12.0.1"
	docs = "Telegram's documentation, as relayed"
	// The app draws its own rows and gives them no ids, so both lists are read by their words.
	cell = "class=ViewGroup within=(class=RecyclerView)"
)

var (
	known appkit.Catalog

	byNumber = known.Link("a chat, with a draft", docs, "tg://resolve?phone={DIGITS}&text={TEXT}")
	byUser   = known.Link("a user's chat, with a draft", docs, "tg://resolve?domain={USER}&text={TEXT}")

	newMessage = known.Control("new_message", "the New Message button of the chat list", puma, `exact="New Message"`)
	chats      = appkit.List{Row: known.Text("a chat", "Telegram's DialogCell", cell)}
	chat       = appkit.Chat{
		Title: known.Control("title", "the name above a chat", puma, `class=TextView near=(exact="Go back") nth=1`),
		Field: known.Control("field", "the message field of a chat", puma, "class=EditText"),
		// Its bounds reach over the field; only their right end takes the touch.
		Send:   known.Committing("send", "the send button of a chat", puma, `exact=Send class=View`).Across(0.8),
		Bubble: known.Text("a message", "Telegram's ChatMessageCell", cell),
		Parse:  parseMessage,
	}
	subtitle = known.Text("the line under a chat's name, which counts a group's members", "Telegram's ChatAvatarContainer", `class=TextView near=(exact="Go back") nth=2`)
)
