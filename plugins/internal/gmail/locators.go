package gmail

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	openphone = "JaveyBae/openphone-agent, 2026"
	public    = "public automation code"
)

var (
	known appkit.Catalog

	composeLink = known.Intent("a draft", "Android's documentation, as relayed", "SENDTO", "mailto:{TO}?subject={SUBJECT}&body={BODY}")

	welcome     = known.Text("the first-run page", "recorded on two phones", "id=welcome_tour_got_it")
	compose     = known.Control("compose", "the Compose button of the inbox", openphone, "id=compose_button")
	searchBar   = known.Control("search_bar", "the search bar of the inbox", openphone, "id=open_search")
	searchField = known.Control("search_field", "the search field", openphone, "id=open_search_view_edit_text")
	mails       = appkit.List{
		Row: known.Text("an email in a list", openphone, "id=viewified_conversation_item_view"),
		Fields: []appkit.Locator{
			known.Text("its senders", openphone, "id=senders"),
			known.Text("its subject", openphone, "id=subject"),
			known.Text("its first words", openphone, "id=snippet"),
		},
	}

	heading       = known.Control("heading", "the subject above an open email", public, "id=subject_and_folder_view")
	content       = appkit.List{Row: known.Text("the text of an open email", public, "within=(class=WebView)")}
	archiveButton = known.Committing("archive", "the Archive button of an open email", public, "id=archive")
	replyButton   = known.Opening("reply", "the Reply button of an open email", public, "id=reply_button")

	recipients   = known.Text("a recipient of a draft", openphone+"; "+public, "id=peoplekit_chip", "desc=Recipients:", "id=to")
	subjectField = known.Control("subject", "the subject field of a draft", openphone, "id=subject editable=true")
	bodyField    = known.Control("body", "the body of a draft", openphone+"; "+public,
		"id=body editable=true", "editable=true within=(id=body_wrapper)", `exact="Compose email" editable=true`)
	sendButton = known.Committing("send", "the send button of a draft", public, "id=send")
)

func screens() []appkit.Screen {
	inbox := appkit.Home("the inbox", compose, searchBar)
	return []appkit.Screen{
		inbox,
		inbox.Tap(searchBar, "the search page", searchField),
		inbox.Tap(mails.Row, "an email", heading, archiveButton, replyButton),
		inbox.Tap(compose, "an empty draft", subjectField, bodyField, sendButton), // Gmail keeps no draft that is empty
	}
}
