package spotify

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	home := appkit.Home("the first screen")
	player := home.Tap(playerBar, "the full player", playerTitle, heart)
	return []appkit.Screen{home.Given("a track in the player", playerBar), home.Given("the page of an album or an artist", playButton), player}
}
