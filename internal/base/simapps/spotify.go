package simapps

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

const spotifyGreen = 0x1db954

// spotify's effects are "saved" and "removed", with track.
func spotify() sim.App {
	const album = "0NightPieces0000000001"
	track := func(c *sim.Context) {
		if id, starts := strings.CutSuffix(c.Intent.After("spotify:track:"), ":play"); starts {
			playFrom(c, first(c, "tracks", "id", id))
		}
	}
	return sim.App{
		Package: "com.spotify.music", Label: "Spotify",
		Screens: map[string]sim.Screen{"main": spotifyHome, "album": spotifyAlbum, "player": spotifyPlayer},
		Filters: []sim.Filter{
			{Action: "VIEW", Prefix: "spotify:search:", Open: func(c *sim.Context) { c.Set("query", c.Intent.After("spotify:search:")) }},
			{Action: "VIEW", Prefix: "spotify:track:", Open: track},
			{Action: "VIEW", Prefix: "spotify:album:" + album, Screen: "album"}, // ":play" does not start an album
		},
		Tables: map[string][]sim.Row{"tracks": {
			{"id": "0ClairDeLune0000000001", "title": "Clair de lune", "artist": "Claude Debussy", "album": "Night Pieces"},
			{"id": "0Nocturne0000000000002", "title": "Nocturne, Op. 9", "artist": "Frédéric Chopin", "album": "Night Pieces"},
			{"id": "0Gymnopedie00000000003", "title": "Gymnopédie No. 1", "artist": "Erik Satie", "album": "Night Pieces"},
		}},
	}
}

func playFrom(c *sim.Context, track sim.Row) {
	rows := c.Rows("tracks")
	at := slices.IndexFunc(rows, func(row sim.Row) bool { return row["id"] == track["id"] })
	if at < 0 {
		return
	}
	var queue []sim.Track
	for _, row := range slices.Concat(rows[at:], rows[:at]) {
		queue = append(queue, sim.Track{Title: row["title"], Artist: row["artist"], Album: row["album"]})
	}
	c.Play(queue...)
}

func spotifyPage(c *sim.Context, top, list *ui.View) *ui.View {
	track, _ := c.Playing()
	bar := ui.Row(ui.Text(track.Title).ID("track_title").Grow(), ui.Icon("►", "Play", func() { c.Media("play-pause") }).ID("play_pause_button"))
	return ui.Column(top, list,
		ui.If(first(c, "tracks", "title", track.Title) != nil, bar.ID("now_playing_bar_layout").OnTap(c.To("player")).Fill(0xd7f2e0).Pad(16, 4)))
}

func spotifyRow(title, subtitle string, tap func()) *ui.View {
	return ui.Item(tap, ui.Text(title).ID("title"), ui.Note(subtitle).ID("subtitle")).ID("row_root")
}

func spotifyHome(c *sim.Context) *ui.View {
	tracks := matching(c.Rows("tracks"), c.Get("query"), "title", "artist", "album")
	list := ui.List(ui.If(len(tracks) > 0, spotifyRow("Night Pieces", c.Say("Album")+" • Various Artists", c.To("album"))))
	list.Add(ui.Each(tracks, func(t sim.Row) *ui.View {
		return spotifyRow(t["title"], c.Say("Song")+" • "+t["artist"], func() { playFrom(c, t) })
	})...)
	return spotifyPage(c, ui.Bar(nil, c.Field("query", "What do you want to listen to?").Grow()), list)
}

func spotifyAlbum(c *sim.Context) *ui.View {
	play := ui.Icon("►", "Play", func() { playFrom(c, first(c, "tracks")) }).ID("button_play_and_pause").Fill(spotifyGreen)
	return spotifyPage(c, ui.Bar(c.Back, ui.Title("Night Pieces").Grow(), play), ui.List(ui.Each(c.Rows("tracks"), func(t sim.Row) *ui.View {
		return spotifyRow(t["title"], t["artist"], func() { playFrom(c, t) })
	})...))
}

func spotifyPlayer(c *sim.Context) *ui.View {
	track, _ := c.Playing()
	row := first(c, "tracks", "title", track.Title)
	if row == nil {
		return spotifyHome(c)
	}
	saved := row["saved"] != ""
	heart := ui.Icon("♥", either(saved, "Unlike", "Like"), flip(c, row, "saved", "saved", "removed", "track", track.Title))
	return ui.Column(ui.Bar(c.Back), picture(320, 0x24365c), ui.Row(
		ui.Column(ui.Title(track.Title).ID("marquee_track_info_view_title"), ui.Note(track.Artist).ID("marquee_track_info_view_subtitle")).Grow(),
		heart.ID("heart_button").Ink(either[uint32](saved, spotifyGreen, 0x808080)),
		ui.Icon("»", "Next", func() { c.Media("next") }).ID("next_button")).Pad(16, 16))
}
