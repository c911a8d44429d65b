package x

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	enes   = "enesaydinqa/mobile-social-media-test, undated"
	public = "public automation code"
)

var (
	known appkit.Catalog

	composeLink = known.Link("a draft", "green-kouhei/AndroidTweetTestApp_Text", "twitter://post?message={TEXT}")
	searchLink  = known.Link("a search", public, "twitter://search?query={QUERY}")
	profileLink = known.Link("a profile", public, "twitter://user?screen_name={USER}")
	postLink    = known.Link("a post", public, "twitter://status?id={ID}")

	homeBar = known.Control("tabs", "the tab bar of the home timeline", public, "id=channels")
	posts   = appkit.List{
		Row: known.Text("a post", public, "id=row"), Keep: isPost,
		Fields: []appkit.Locator{known.Text("its likes, rounded if they are many", "recorded", "class=TextView within=(id=inline_like)")},
	}
	postText   = known.Opening("post_text", "a post's text, which opens it", public, "id=tweet_content_text")
	likeButton = known.Committing("like", "the heart under a post", public, "id=inline_like")

	userName = known.Control("user_name", "the @name on a profile", public, "id=user_name")
	fullName = known.Text("a profile's name", public, "id=name")
	bio      = known.Text("its biography", public, "id=user_bio")

	field      = known.Control("field", "the text field of a post or a reply", enes, "id=tweet_text")
	replyingTo = known.Control("replying_to", `the line "Replying to" above a reply`, public+", 2026", "id=reply_context_text")
	postButton = known.Committing("post", "the button that publishes a post or a reply", enes+"; "+public, "id=button_tweet", "id=tweet_button")
)

func screens() []appkit.Screen {
	home := appkit.Home("the home timeline", homeBar)
	return []appkit.Screen{
		home, home.Rows(postText, likeButton), home.Given("a reply being written", replyingTo),
		appkit.Linked(profileLink.With("X"), "a profile", userName),
		appkit.Linked(composeLink.With(""), "an empty post", field, postButton),
	}
}
