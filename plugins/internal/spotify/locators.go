package spotify

import (
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/player"
)

const (
	swe2020 = "Maram31/SWE2020-Final, 2020"
	public  = "public automation code"
)

var (
	known appkit.Catalog

	playback   = player.Actions(&known)
	searchLink = known.Link("a search", public, "spotify:search:{QUERY}")
	pageLink   = known.Link("an album or an artist", "Spotify's documentation", "spotify:{KIND}:{ID}")
	playLink   = known.Link("a track or a playlist, playing", "a report on build 9.2.0", "spotify:{KIND}:{ID}:play")

	results = appkit.List{
		Row:    known.Text("a search result", public, "id=row_root"),
		Fields: []appkit.Locator{known.Text("its title", public, "id=title"), known.Text("its kind and artist", public, "id=subtitle")},
	}
	playButton = known.Control("play", "the play button of an album or an artist", public, "id=button_play_and_pause")

	playerBar   = known.Control("player_bar", "the bar that shows what is playing", public, "id=now_playing_bar_layout")
	playerTitle = known.Control("player_title", "the track's title in the full player", public, "id=marquee_track_info_view_title")
	heart       = known.Committing("save", "the heart or plus of the full player", swe2020, "id=heart_button")
)

func screens() []appkit.Screen {
	home := appkit.Home("the first screen")
	player := home.Tap(playerBar, "the full player", playerTitle, heart)
	return []appkit.Screen{home.Given("a track in the player", playerBar), home.Given("the page of an album or an artist", playButton), player}
}
