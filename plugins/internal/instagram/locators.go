package instagram

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	taktik   = "masterFuf/taktik-bot, build 410"
	recorded = "recorded"
	public   = "public automation code"
)

var (
	known appkit.Catalog

	profileLink = known.Link("a profile", public, "instagram://user?username={USER}")
	postLink    = known.Link("a post", taktik, "https://www.instagram.com/p/{CODE}/")

	feedTab     = known.Control("feed_tab", "the Home tab", taktik, "id=feed_tab")
	searchTab   = known.Control("search_tab", "the Search tab", taktik, "id=search_tab")
	searchField = known.Control("search_field", "the search field", taktik, "id=action_bar_search_edit_text")
	accounts    = appkit.List{Row: known.Text("an account among search results", taktik, "id=row_search_user_username")}

	posts = appkit.List{
		Row: known.Text("the head of a post, which names its author", recorded+"; "+public, "id=row_feed_profile_header", "id=row_feed_photo_profile_name"),
		Fields: []appkit.Locator{
			known.Text("its caption", recorded, "class=IgTextLayoutView"),
			known.Text("its author, where that is text", public, "id=row_feed_photo_profile_name"),
		},
		Heading: true,
	}
	likeButton    = known.Committing("like", "the heart under a post", taktik, "id=row_feed_button_like")
	commentButton = known.Opening("comments", "the speech bubble under a post", taktik, "id=row_feed_button_comment")
	commentField  = known.Control("comment_field", "the comment field", taktik, "id=layout_comment_thread_edittext", "id=layout_comment_thread_edittext_multiline")
	postButton    = known.Committing("post_comment", "the button that posts a comment", taktik, "id=layout_comment_thread_post_button_click_area")

	userName      = known.Control("user_name", "the user name above a profile", public, "id=action_bar_title", "id=action_bar_large_title_auto_size")
	fullName      = known.Text("a profile's name", public, "id=profile_header_full_name")
	bio           = known.Text("its biography", public, "id=profile_header_bio_text")
	followers     = known.Text("its followers", public, "id=row_profile_header_textview_followers_count")
	followButton  = known.Committing("follow", "the Follow button of a profile", taktik, "id=profile_header_follow_button")
	messageButton = known.Control("message", "the Message button of a profile", recorded+"; "+taktik, "id=button_text exact=Message", "id=profile_header_message_button")

	chat = appkit.Chat{
		Title: known.Control("title", "the name above a chat", taktik, "id=header_title"),
		Field: known.Control("field", "the message field of a chat", taktik, "id=row_thread_composer_edittext"),
		Send: known.Committing("send", "the send button of a chat", taktik,
			"id=row_thread_composer_send_button_container", "id=row_thread_composer_button_send"),
		Bubble: known.Text("a message", public, "id=direct_text_message_text_view"),
	}
)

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
