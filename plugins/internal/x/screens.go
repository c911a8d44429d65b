package x

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	home := appkit.Home("the home timeline", homeBar)
	return []appkit.Screen{
		home, home.Rows(postText, likeButton), home.Given("a reply being written", replyingTo),
		appkit.Linked(profileLink.With("X"), "a profile", userName),
		appkit.Linked(composeLink.With(""), "an empty post", field, postButton),
	}
}
