package simapps

import (
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// instagram's effects are "liked" and "unliked" (post), "followed" and
// "unfollowed" (user), "commented" (post, text) and "sent" (to, text).
func instagram() sim.App {
	const posts = "https://www.instagram.com/p/"
	return sim.App{
		Package: "com.instagram.android", Label: "Instagram", Version: "410.0", Activity: "com.instagram.mainactivity.InstagramMainActivity",
		Screens: map[string]sim.Screen{
			"main": instagramHome, "post": instagramPost, "profile": instagramProfile, "comments": instagramComments, "chat": instagramChat,
		},
		Filters: []sim.Filter{
			{Action: "VIEW", Prefix: posts, Screen: "post", Open: func(c *sim.Context) { c.Set("post", strings.Trim(c.Intent.After(posts), "/")) }},
			{Action: "VIEW", Prefix: "instagram://user", Screen: "profile", Open: func(c *sim.Context) { c.Set("user", c.Intent.Query("username")) }},
		},
		Tables: map[string][]sim.Row{
			"users": {
				{"user": "trailnotes", "name": "Trail Notes", "bio": "Walks within reach of a train", "followers": "12.4K"},
				{"user": "corner.bakery", "name": "Corner Bakery", "bio": "Open from six", "followers": "830"},
				{"user": "trail_runner", "name": "Early Miles", "followers": "95", "private": "1"},
				{"user": "instagram", "name": "Instagram", "followers": "690M"},
			},
			"posts": {
				{"code": "CxSnow01", "user": "trailnotes", "caption": "First snow on the ridge"},
				{"code": "CxRye002", "user": "corner.bakery", "caption": "Rye, still warm"},
				{"code": "CxFog003", "user": "trailnotes", "caption": "Fog in the valley"},
				{"code": "CxPie004", "user": "corner.bakery", "caption": "Plum season"},
			},
			"comments": {{"post": "CxSnow01", "text": "What a view"}},
		},
	}
}

// instagramRows gives a post's parts as rows of the list, with nothing around them.
func instagramRows(c *sim.Context, posts []sim.Row) *ui.View {
	list := ui.List().ID("android:id/list")
	for _, p := range posts {
		liked := p["liked"] != ""
		heart := ui.Icon("♥", either(liked, "Liked", "Like"), flip(c, p, "liked", "liked", "unliked", "post", p["code"]))
		list.Add(
			ui.Row(avatar(p["user"], 0xc13584), ui.Icon(p["user"], "", func() {}).Class("android.view.ViewGroup").ID("row_feed_photo_profile_name").Width(160)).
				ID("row_feed_profile_header").Desc(c.Say("%s posted a photo", p["user"])).Pad(12, 4),
			picture(160, 0xb9cfdd),
			ui.Row(heart.ID("row_feed_button_like").Ink(either[uint32](liked, 0xed4956, 0x808080)),
				ui.Icon("○", "Comment", c.To("comments", "post", p["code"])).ID("row_feed_button_comment"),
				ui.Icon("►", "Send Post", func() {}).ID("row_feed_button_share")),
			ui.Text(p["user"]+" "+p["caption"]).Class("com.instagram.ui.widget.textview.IgTextLayoutView").Pad(12, 8))
	}
	return list
}

func instagramHome(c *sim.Context) *ui.View {
	const field = "action_bar_search_edit_text"
	searching := c.Get("tab") == "search"
	top, list := ui.Title("Instagram"), instagramRows(c, c.Rows("posts"))
	if searching {
		top = c.Field(field, "Search").Grow()
		list = ui.List(ui.Each(matching(c.Rows("users"), c.Get(field), "user", "name"), func(u sim.Row) *ui.View {
			return ui.If(c.Get(field) != "", ui.Item(c.To("profile", "user", u["user"]), ui.Text(u["user"]).ID("row_search_user_username"), ui.Note(u["name"])))
		})...)
	}
	return ui.Column(ui.Bar(nil, top), list, ui.Row(
		ui.Icon("⌂", "Home", func() { c.Back(); c.Go("main") }).ID("feed_tab").Selected(!searching), ui.Space(),
		ui.Icon("○", "Search and explore", func() { c.Set("tab", "search") }).ID("search_tab").Selected(searching), ui.Space(),
		ui.Icon("☺", "Profile", func() {}).ID("profile_tab")).Pad(24, 0))
}

func instagramPost(c *sim.Context) *ui.View {
	return ui.Column(ui.Bar(c.Back, ui.Title("Posts")), instagramRows(c, c.Rows("posts", "code", c.Get("post"))))
}

func instagramProfile(c *sim.Context) *ui.View {
	u := first(c, "users", "user", strings.ToLower(c.Get("user")))
	if u == nil {
		return ui.Column(ui.Bar(c.Back), ui.Text("User not found").Center())
	}
	label := either(u["followed"] == "", "Follow", either(u["private"] == "", "Following", "Requested"))
	return ui.Column(
		ui.Bar(c.Back, ui.Title(u["user"]).ID("action_bar_title")),
		ui.Column(
			ui.Row(avatar(u["user"], 0xc13584), ui.Text(u["followers"]).ID("row_profile_header_textview_followers_count").Bold(), ui.Note("followers")),
			ui.Text(u["name"]).ID("profile_header_full_name").Bold(),
			ui.If(u["bio"] != "", ui.Text(u["bio"]).ID("profile_header_bio_text")),
			ui.Row(
				ui.Button(label, flip(c, u, "followed", "followed", "unfollowed", "user", u["user"])).ID("profile_header_follow_button").Grow(),
				ui.Button("Message", c.To("chat", "chat", u["user"], "name", u["name"])).ID("button_text").Grow(),
				ui.Button("Contact", func() {}).ID("button_text").Grow()),
		).Pad(16, 8).Gap(12))
}

func instagramComments(c *sim.Context) *ui.View {
	const field = "layout_comment_thread_edittext"
	post := func() {
		c.Insert("comments", sim.Row{"post": c.Get("post"), "text": c.Get(field)})
		c.Effect("commented", "post", c.Get("post"), "text", c.Get(field))
		c.Set(field, "")
	}
	comments := ui.Each(c.Rows("comments", "post", c.Get("post")), func(row sim.Row) *ui.View { return ui.Item(nil, ui.Text(row["text"])) })
	return ui.Column(ui.Bar(nil, ui.Title("Comments").ID("title_text_view")), ui.List(comments...).ID("sticky_header_list"),
		ui.Row(c.Field(field, "Join the conversation…").Grow(),
			ui.If(c.Get(field) != "", ui.Icon("↑", "Post", post).ID("layout_comment_thread_post_button_click_area"))).Pad(12, 8))
}

func instagramChat(c *sim.Context) *ui.View {
	const field = "row_thread_composer_edittext"
	bubbles := ui.Each(c.Rows("messages", "chat", c.Get("chat")), func(m sim.Row) *ui.View {
		return bubble(ui.Text(m["text"]).ID("direct_text_message_text_view"), m["own"] != "", 0xe2d4fb)
	})
	return ui.Column(
		ui.Bar(c.Back, ui.Column(ui.Title(c.Get("name")).ID("header_title"), ui.Note(c.Get("chat")).ID("header_subtitle"))),
		ui.List(bubbles...).ID("message_list").FromEnd().Pad(12, 8).Gap(8),
		ui.Row(c.Field(field, "Message…").Grow(),
			ui.If(c.Get(field) != "", ui.Icon("►", "Send", sendDraft(c, field)).ID("row_thread_composer_send_button_container"))).Pad(12, 8))
}
