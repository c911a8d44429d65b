package whatsapp

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	list := appkit.Home("the list of chats", newChat)
	open := list.Tap(chats.Row, "a chat", chat.Title, chat.Field)
	return []appkit.Screen{list, open, open.Given("a draft", chat.Send)}
}
