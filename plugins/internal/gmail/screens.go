package gmail

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	inbox := appkit.Home("the inbox", compose, searchBar)
	return []appkit.Screen{
		inbox,
		inbox.Tap(searchBar, "the search page", searchField),
		inbox.Tap(mails.Row, "an email", heading, archiveButton, replyButton),
		inbox.Tap(compose, "an empty draft", subjectField, bodyField, sendButton), // Gmail keeps no draft that is empty
	}
}
