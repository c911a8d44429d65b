// Package spotify searches and plays Spotify, and saves tracks to the library.
package spotify

import (
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/player"
	"github.com/tapgate/tapgate/plugins/internal/kit/social"
)

const instructions = `play takes a Spotify link or URI, or a query whose first song it plays; with neither, it resumes. A free account may shuffle to another track: the result says what plays.
pause, next and now_playing work on a locked phone. They refuse to press a key that another app's player would take.
save adds the track in the player to Liked Songs, pausing it meanwhile, and taps nothing if it is there already. If the button is not found, the build is newer than the plugin's evidence and needs calibrating.`

// New returns the plugin.
func New() core.Plugin {
	return &appkit.App{
		Name: "spotify", Title: "Spotify", Description: "Search and play music; save tracks to the library.",
		Packages: []string{"com.spotify.music"}, Account: true, Instructions: instructions, Catalog: &known, Screens: screens(),
		Actions: append([]appkit.Action{
			appkit.Act("search", "Search for songs, albums, artists and playlists.", search).Keywords("music"),
			appkit.Act("play", "Play music, or resume.", play).Keywords("song listen").Example("Play a song", `{"query":"Clair de lune"}`),
			appkit.Act("next", "Skip to the next track.", next).Headless().Keywords("song music"),
			appkit.Commit("save", "Save the track that is in the player to the library.", social.Reacting, save).Keywords("like song favourite"),
		}, playback...),
	}
}

type result struct {
	Title string `json:"title"`
	About string `json:"about"` // "Song • Artist"
}

func resultOf(row appkit.Item) result { return result{row.Fields[0], row.Fields[1]} }

var song = kit.Pattern(`^Song`)

func isSong(row appkit.Item) bool {
	kind, _, _ := strings.Cut(resultOf(row).About, " •")
	return song().MatchString(kit.English(row.Screen(), kind, song()))
}

func openResults(s *appkit.Session, query string) {
	s.Open(searchLink.With(query))
	s.Await(social.Titled(query))
}

func search(s *appkit.Session, p appkit.Search) (appkit.Plan, error) {
	return appkit.Plan{Summary: "Search Spotify for " + appkit.Quote(p.Query), Run: func() (core.Result, error) {
		openResults(s, p.Query)
		return appkit.Listing("Results", kit.Map(s.Rows(results, p.Limit), resultOf))
	}}, nil
}

type playParams struct {
	Link  string `json:"link,omitempty" jsonschema:"the link or URI of a track, album, artist or playlist" range:"0 500"`
	Query string `json:"query,omitempty" jsonschema:"a song to search for" range:"0 200"`
}

var uri = kit.Pattern(`^spotify:(?:intl-[\w-]+:)?(track|album|artist|playlist):([0-9A-Za-z]{22})$`)

func play(s *appkit.Session, p playParams) (appkit.Plan, error) {
	link := strings.TrimSpace(p.Link)
	if path, _, ok := kit.LinkTo(link, "open.spotify.com"); ok {
		link = "spotify:" + strings.Join(path, ":")
	}
	summary, start := "Resume Spotify", (func())(nil)
	switch parts := uri().FindStringSubmatch(link); {
	case link != "" && p.Query != "":
		return appkit.Plan{}, core.Errorf(core.Invalid, "give link or query, not both")
	case link != "" && parts == nil:
		return appkit.Plan{}, core.Errorf(core.Invalid, "%s is not a link to a Spotify track, album, artist or playlist; to search for it, give query", appkit.Quote(p.Link))
	case parts != nil:
		summary, start = "Play the Spotify "+parts[1]+" "+parts[2], func() { playItem(s, parts[1], parts[2]) }
	case p.Query != "":
		summary, start = "Play the first song on Spotify for "+appkit.Quote(p.Query), func() {
			openResults(s, p.Query)
			s.TapNode(social.First(s, results, "a song", isSong).Node)
		}
	}
	return appkit.Plan{Summary: summary, Run: func() (core.Result, error) { return appkit.Report(player.Play(s, start)) }}, nil
}

func playItem(s *appkit.Session, kind, id string) {
	if kind == "track" || kind == "playlist" {
		s.Open(playLink.With(kind, id))
		return
	}
	s.Open(pageLink.With(kind, id))
	s.Tap(playButton)
}

func next(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
	return appkit.Plan{Summary: "Skip to the next track on Spotify", Run: func() (core.Result, error) { return appkit.Report(player.Skip(s)) }}, nil
}

func save(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
	track := player.Loaded(s)
	isTrack := appkit.Reads(playerTitle, appkit.Quote(track.Description), func(title string) bool {
		return title != "" && strings.HasPrefix(track.Description+", ", title+", ")
	})
	what := appkit.Quote(track.Description) + " to the library on Spotify"
	return appkit.Plan{Summary: "Save " + what, Run: func() (core.Result, error) {
		return player.Paused(s, func() (core.Result, error) {
			s.Home(playerBar)
			s.Tap(playerBar)
			return social.Turned(social.TurnOn(s, social.Where(s, heart, isTrack), "Unlike"), "Saved", what)
		})
	}}, nil
}
