package instagram

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	tabs := appkit.Home("the tab bar", feedTab, searchTab)
	feed := tabs.Tap(feedTab, "the feed")
	comments := feed.Tap(commentButton, "a post's comments", commentField)
	profile := appkit.Linked(profileLink.With("instagram"), "a profile", userName, followButton, messageButton)
	open := profile.Tap(messageButton, "a chat", chat.Title, chat.Field)
	return []appkit.Screen{
		tabs,
		tabs.Tap(searchTab, "the search page", searchField),
		feed.Rows(likeButton, commentButton),
		comments, comments.Given("a draft", postButton),
		profile,
		open, open.Given("a draft", chat.Send),
	}
}
