package youtube

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	channel := appkit.Linked(channelLink.With("YouTube"), "a channel")
	return []appkit.Screen{
		appkit.Home("a video").Given("a paused video on the screen", likeButton), // playing one would add to the person's history
		appkit.Linked(searchLink.With("youtube"), "search results", query),
		channel.Given("a channel that is not subscribed to", subscribeButton),
	}
}
