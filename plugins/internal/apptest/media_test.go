package apptest

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// plays checks the phone's player, and that the result said the same.
func (l lab) plays(req core.Request, title, state string) {
	l.t.Helper()
	said := data[map[string]string](l.t, req)
	l.inside(sim.MessagesPackage, func(c *sim.Context) {
		if track, playing := c.Playing(); track.Title != title || playing != (state == "playing") {
			l.t.Errorf("after %s the player holds %q, playing: %t; want %q %s", req.Capability, track.Title, playing, title, state)
		}
	})
	if !strings.HasPrefix(said["description"], title) || said["state"] != state {
		l.t.Errorf("%s said %v, want %q %s", req.Capability, said, title, state)
	}
}

// unreadableWhilePlaying makes dumps fail whenever the player runs, as a video does.
func (l lab) unreadableWhilePlaying() {
	l.Phone.OnCommand(func(string) {
		var playing bool
		_ = l.Phone.Inside(sim.MessagesPackage, func(c *sim.Context) { _, playing = c.Playing() })
		l.Phone.SetFault(sim.NeverIdle, playing)
	})
}

func TestYouTube(t *testing.T) {
	const tyre, bread = "Bike basics - a flat tyre", "Rye bread, start to finish"
	onBothPhones(t, "youtube", func(t *testing.T, l lab) {
		l.unreadableWhilePlaying()
		l.refused("nothing in its player", "youtube.like")
		l.plays(l.free("youtube.play", "query", "bike basics"), tyre, "playing")
		l.didNothing() // the advertisement above it was left alone
		req := l.free("youtube.search", "query", "bike")
		wantColumn(t, req, "title", tyre, "Bike basics - brakes")
		wantColumn(t, req, "channel", "Spoke Shop", "Spoke Shop")
		l.plays(l.free("youtube.play", "video", "https://youtu.be/ryeBread002?t=4"), bread, "playing")
		l.plays(l.free("youtube.pause"), bread, "paused")
		l.plays(l.free("youtube.play"), bread, "playing")

		l.approved(`Like "Rye bread, start to finish, Corner Bakery" on YouTube`, "youtube.like")
		l.did("liked", "video", "ryeBread002")
		l.plays(l.free("youtube.now_playing"), bread, "playing")
		l.ends(core.Succeeded, "", "youtube.like")
		l.didNothing()

		l.approved("Subscribe to @spokeshop on YouTube", "youtube.subscribe", "channel", "https://www.youtube.com/@spokeshop")
		l.did("subscribed", "channel", "spokeshop")
		l.ends(core.Succeeded, "", "youtube.subscribe", "channel", "@spokeshop")
		l.didNothing()

		l.ends(core.Failed, "there may be none", "youtube.search", "query", awkwardLine)
		l.shows(awkwardLine)
		l.plays(l.free("youtube.now_playing"), bread, "playing")
	})
}

func TestSpotify(t *testing.T) {
	const clair, nocturne = "Clair de lune", "Nocturne, Op. 9"
	onBothPhones(t, "spotify", func(t *testing.T, l lab) {
		wantColumn(t, l.free("spotify.search", "query", "Frédéric"), "title", "Night Pieces", nocturne)
		l.plays(l.free("spotify.play", "query", "satie"), "Gymnopédie No. 1", "playing")
		l.plays(l.free("spotify.play", "link", "https://open.spotify.com/intl-de/track/0Nocturne0000000000002?si=a"), nocturne, "playing")
		l.plays(l.free("spotify.play", "link", "spotify:album:0NightPieces0000000001"), clair, "playing")
		l.refused("not a link to a Spotify", "spotify.play", "link", "spotify:user:a")

		l.Phone.Lock()
		l.plays(l.free("spotify.next"), nocturne, "playing")
		l.plays(l.free("spotify.pause"), nocturne, "paused")
		l.plays(l.free("spotify.now_playing"), nocturne, "paused")
		l.Phone.Unlock()

		l.approved(`Save "Nocturne, Op. 9, Frédéric Chopin, Night Pieces" to the library on Spotify`, "spotify.save")
		l.did("saved", "track", nocturne)
		l.ends(core.Succeeded, "", "spotify.save")
		l.didNothing()

		// The track moves on while the request waits.
		req := l.Propose("spotify.save", "")
		l.inside("com.spotify.music", func(c *sim.Context) { c.Media("next") })
		if req = l.Wait(l.Approve(req)); req.State != core.Stale {
			t.Errorf("saving a track that had ended is %s", req.State)
		}
		l.didNothing()

		l.inside("com.google.android.youtube", func(c *sim.Context) { c.Play(sim.Track{Title: "A video"}) })
		l.ends(core.Failed, "nothing in its player", "spotify.next")
	})
}
