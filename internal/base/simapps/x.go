package simapps

import (
	"fmt"
	"strconv"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

const xField = "tweet_text"

// x's effects are "posted" (text), "replied" (post, text), and "liked" and
// "unliked" (post). Only a row's count tells that it is liked.
func x() sim.App {
	link := func(page, parameter, screen, variable string) sim.Filter {
		return sim.Filter{Action: "VIEW", Prefix: "twitter://" + page, Screen: screen, Open: func(c *sim.Context) { c.Set(variable, c.Intent.Query(parameter)) }}
	}
	return sim.App{
		Package: "com.twitter.android", Label: "X", Activity: "com.twitter.app.main.MainActivity",
		Screens: map[string]sim.Screen{"main": xHome, "search": xSearch, "profile": xProfile, "post": xPost, "compose": xCompose},
		Filters: []sim.Filter{
			link("post", "message", "compose", xField), link("search", "query", "search", "query"),
			link("user", "screen_name", "profile", "user"), link("status", "id", "post", "id"),
		},
		Tables: map[string][]sim.Row{"posts": {
			{"id": "1001", "name": "City Transit", "user": "citytransit", "text": "Night buses are back from Friday", "likes": "12"},
			{"id": "1002", "name": "Trail Notes", "user": "trailnotes", "text": "The ridge path is open again. Mud, mostly", "likes": "0"},
			{"id": "1003", "name": "City Transit", "user": "citytransit", "text": "Line 4 is running on time", "likes": "3"},
		}},
	}
}

func xList(c *sim.Context, posts []sim.Row) *ui.View {
	return ui.List(ui.Each(posts, func(p sim.Row) *ui.View {
		likes, _ := strconv.Atoi(p["likes"])
		likes += either(p["liked"] == "", 0, 1)
		words := fmt.Sprintf("%s @%s.    %s.          %s.", p["name"], p["user"], p["text"], c.Say("%d hours ago", 2))
		if likes > 0 {
			words += "  " + c.Say(either(likes == 1, "%d like", "%d likes"), likes) + "."
		}
		return ui.Column(
			ui.Text(p["name"]+" @"+p["user"]).ID("tweet_header").Bold(),
			ui.Text(p["text"]).ID("tweet_content_text"),
			ui.Row(ui.Icon("○", "Reply", c.To("post", "id", p["id"])).ID("inline_reply"),
				ui.Icon("♥", "Like", flip(c, p, "liked", "liked", "unliked", "post", p["id"])).ID("inline_like")),
		).ID("row").Desc(words).OnTap(c.To("post", "id", p["id"])).Pad(16, 8)
	})...).ID("android:id/list")
}

func xHome(c *sim.Context) *ui.View {
	return ui.Column(ui.Bar(nil, ui.Title("For you")), xList(c, c.Rows("posts", "parent", "")),
		ui.Column(ui.Icon("+", "New post", c.To("compose")).ID("composer_write").Fill(0x1d9bf0).Ink(0xffffff).End()).Pad(16, 8),
		ui.Row(ui.Icon("⌂", "Home", func() {}).ID("channels")).Pad(16, 0))
}

func xSearch(c *sim.Context) *ui.View {
	return ui.Column(ui.Bar(c.Back, ui.Text(c.Get("query")).ID("query_view")), xList(c, matching(c.Rows("posts"), c.Get("query"), "name", "text")))
}

func xProfile(c *sim.Context) *ui.View {
	posts := c.Rows("posts", "user", c.Get("user"))
	account := first(c, "posts", "user", c.Get("user"))
	if c.Get("user") == "X" { // the app's own, which has no posts here
		account = sim.Row{"name": "X", "user": "X"}
	}
	if account == nil {
		return ui.Column(ui.Bar(c.Back), ui.Text("This account doesn't exist").Center())
	}
	return ui.Column(ui.Bar(c.Back),
		ui.Column(ui.Title(account["name"]).ID("name"), ui.Note("@"+account["user"]).ID("user_name"), ui.Text("News from "+account["name"]).ID("user_bio")).Pad(16, 8),
		xList(c, posts))
}

func xPost(c *sim.Context) *ui.View {
	id, drafted := c.Get("id"), c.Get(xField) != ""
	reply := func() {
		c.Insert("posts", sim.Row{"id": "2" + id, "parent": id, "name": "Me", "user": "me", "text": c.Get(xField)})
		c.Effect("replied", "post", id, "text", c.Get(xField))
		c.Set(xField, "")
	}
	return ui.Column(ui.Bar(c.Back, ui.Title("Post")), xList(c, append(c.Rows("posts", "id", id), c.Rows("posts", "parent", id)...)),
		ui.Column(
			ui.If(drafted, ui.Note(c.Say("Replying to %s", "@"+first(c, "posts", "id", id)["user"])).ID("reply_context_text")),
			ui.Row(c.Field(xField, "Post your reply").Grow(), ui.If(drafted, ui.Button("Reply", reply).ID("tweet_button"))),
		).ID("persistent_reply").Pad(12, 8))
}

// weight counts as X does, roughly: most characters beyond the alphabets count twice.
func weight(text string) (n int) {
	for _, r := range text {
		n += either(r > 0x10ff, 2, 1)
	}
	return n
}

func xCompose(c *sim.Context) *ui.View {
	post := func() {
		c.Insert("posts", sim.Row{"id": "3000", "name": "Me", "user": "me", "text": c.Get(xField)})
		c.Effect("posted", "text", c.Get(xField))
		c.Back()
	}
	return ui.Column(ui.Bar(c.Back, ui.Space(), ui.Button("Post", post).ID("button_tweet").Enabled(c.Get(xField) != "" && weight(c.Get(xField)) <= 280)),
		ui.Column(c.Field(xField, "What's happening?").Focus()).Pad(16, 8))
}
