package youtube

import (
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/player"
)

const (
	recorded = "recorded on one phone"
	public   = "public automation code"
	thanhxh  = "thanhxh/RobotFramework-Python-Mobile, undated"
)

var (
	known appkit.Catalog

	playback    = player.Actions(&known)
	searchLink  = known.Link("a search", public, "https://www.youtube.com/results?search_query={QUERY}")
	watchLink   = known.Link("a video", public, "https://www.youtube.com/watch?v={ID}")
	channelLink = known.Link("a channel", public, "https://www.youtube.com/@{HANDLE}")

	query   = known.Control("query", "the words above search results", recorded, "id=search_query")
	results = appkit.List{Row: known.Text("a search result", recorded+"; a video's wording: "+public, "class=ViewGroup clickable=true within=(id=results)"), Keep: isResult}

	likeButton      = known.Committing("like", "the thumbs-up under a video", public+"; "+thanhxh, `desc="like this video along with"`, `exact="Like this video"`, "id=like_button")
	subscribeButton = known.Committing("subscribe", "the Subscribe button of a channel", thanhxh, `desc="Subscribe to"`)
	subscribed      = known.Text("that button, once subscribed", thanhxh, `desc="Unsubscribe from"`)
)

func screens() []appkit.Screen {
	channel := appkit.Linked(channelLink.With("YouTube"), "a channel")
	return []appkit.Screen{
		appkit.Home("a video").Given("a paused video on the screen", likeButton), // playing one would add to the person's history
		appkit.Linked(searchLink.With("youtube"), "search results", query),
		channel.Given("a channel that is not subscribed to", subscribeButton),
	}
}
