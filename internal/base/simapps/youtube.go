package simapps

import (
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

const litho = "android.view.ViewGroup" // YouTube's rows and buttons, which have descriptions and no ids

// youTube's effects are "liked" and "unliked" (video), "subscribed" and
// "unsubscribed" (channel), and "advertisement" for a tap on one.
func youTube() sim.App {
	const site = "https://www.youtube.com/"
	return sim.App{
		Package: "com.google.android.youtube", Label: "YouTube", Activity: ".app.honeycomb.Shell$HomeActivity",
		Screens: map[string]sim.Screen{"main": youTubeResults, "watch": youTubeWatch, "channel": youTubeChannel},
		Filters: []sim.Filter{
			{Action: "VIEW", Prefix: site + "results", Open: func(c *sim.Context) { c.Set("query", c.Intent.Query("search_query")) }},
			{Action: "VIEW", Prefix: site + "watch", Open: func(c *sim.Context) { watch(c, first(c, "videos", "id", c.Intent.Query("v"))) }},
			{Action: "VIEW", Prefix: site + "@", Screen: "channel", Open: func(c *sim.Context) { c.Set("handle", c.Intent.After(site+"@")) }},
		},
		Tables: map[string][]sim.Row{
			"videos": {
				{"id": "flatTyre001", "title": "Bike basics - a flat tyre", "length": "6 minutes, 12 seconds", "channel": "Spoke Shop"},
				{"id": "ryeBread002", "title": "Rye bread, start to finish", "length": "14 minutes", "channel": "Corner Bakery"},
				{"id": "brakes_0003", "title": "Bike basics - brakes", "length": "8 minutes, 3 seconds", "channel": "Spoke Shop"},
			},
			"channels": {{"handle": "spokeshop", "name": "Spoke Shop"}, {"handle": "cornerbakery", "name": "Corner Bakery"}, {"handle": "youtube", "name": "YouTube"}},
		},
	}
}

func watch(c *sim.Context, video sim.Row) {
	if video != nil {
		c.Play(sim.Track{Title: video["title"], Artist: video["channel"]})
		c.Go("watch", "id", video["id"])
	}
}

func youTubeResults(c *sim.Context) *ui.View {
	row := func(title, words string, tap func()) *ui.View {
		return ui.Column(picture(150, 0x3b4a54), ui.Icon(title, "", nil).Width(340)).Class(litho).Desc(words).OnTap(tap)
	}
	query := c.Get("query")
	list := ui.List(row("Sponsored", c.Say("Sponsored")+" - A new phone - 16 seconds - See it today - Phone Shop - "+c.Say("play video"), func() { c.Effect("advertisement") }))
	list.Add(ui.Each(matching(c.Rows("videos"), query, "title", "channel"), func(v sim.Row) *ui.View {
		words := strings.Join([]string{v["title"], v["length"], c.Say("Go to channel"), v["channel"], "9.5K views", "1 year ago", c.Say("play video")}, " - ")
		return row(v["title"], words, func() { watch(c, v) })
	})...)
	bar := either(query == "", ui.Bar(nil, ui.Title("YouTube").Ink(0xcc0000)), ui.Bar(c.Back, ui.Text(query).ID("search_query").OnTap(func() {}).Grow()))
	return ui.Column(bar, list.ID("results"), ui.Row(ui.Icon("⌂", "Home", func() {})).ID("pivot_bar").Pad(16, 0))
}

func youTubeWatch(c *sim.Context) *ui.View {
	v := first(c, "videos", "id", c.Get("id"))
	words := either(v["uncounted"] == "", c.Say("like this video along with %s other people", "3,215"), "Like this video")
	like := ui.Icon("▲", words, flip(c, v, "liked", "liked", "unliked", "video", v["id"]))
	return ui.Column(picture(220, 0x101010).ID("watch_player"), ui.Column(
		ui.Title(v["title"]).ID("title"),
		ui.Row(ui.Text(v["channel"]).Grow(), subscribeButton(c, first(c, "channels", "name", v["channel"]))),
		ui.Row(like.Class(litho).Selected(v["liked"] != ""), ui.Icon("▼", "Dislike this video", func() { c.Effect("disliked") }).Class(litho)),
	).ID("watch_panel").Pad(16, 12).Gap(12))
}

func subscribeButton(c *sim.Context, channel sim.Row) *ui.View {
	on := channel["subscribed"] != ""
	tap := flip(c, channel, "subscribed", "subscribed", "unsubscribed", "channel", channel["handle"])
	return ui.Icon(either(on, "Subscribed", "Subscribe"), c.Say(either(on, "Unsubscribe from %s.", "Subscribe to %s."), channel["name"]), tap).
		Class(litho).Width(150).Fill(0x0f0f0f).Ink(0xffffff)
}

func youTubeChannel(c *sim.Context) *ui.View {
	channel := first(c, "channels", "handle", strings.ToLower(c.Get("handle")))
	if channel == nil {
		return ui.Column(ui.Bar(c.Back), ui.Text("This channel does not exist.").Center())
	}
	return ui.Column(ui.Bar(c.Back), ui.Column(ui.Title(channel["name"]), ui.Note("@"+channel["handle"]), subscribeButton(c, channel)).Pad(16, 8).Gap(12))
}
