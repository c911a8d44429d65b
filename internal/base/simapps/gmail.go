package simapps

import (
	"cmp"
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// gmail keeps the table mail (from, address, subject, body, folder). Its effects
// are "sent", with to, subject and body, and "archived", with subject. A saved
// "signature" goes below each draft.
func gmail() sim.App {
	open := func(c *sim.Context) {
		c.Set("to", c.Intent.After("mailto:"))
		c.Set("subject", cmp.Or(c.Intent.Extra("SUBJECT"), c.Intent.Query("subject")))
		c.Set("body", cmp.Or(c.Intent.Extra("TEXT"), c.Intent.Query("body"))+gmailSignature(c))
	}
	return sim.App{
		Package: "com.google.android.gm", Label: "Gmail", Activity: ".ConversationListActivityGmail",
		Screens: map[string]sim.Screen{"main": gmailInbox, "search": gmailSearch, "mail": gmailMail, "compose": gmailCompose},
		Filters: []sim.Filter{{Action: "SENDTO", Prefix: "mailto:", Screen: "compose", Open: open}},
		Tables: map[string][]sim.Row{"mail": {
			{"from": "Sam Lee", "address": "sam@example.com", "subject": "Friday's agenda", "body": "Could we start at ten?\nThe room is free all morning.", "folder": "inbox"},
			{"from": "City Library", "address": "desk@example.org", "subject": "Your book is ready", "body": "It is held for seven days.", "folder": "inbox"},
			{"from": "Trail Notes", "address": "news@example.net", "subject": "Autumn walks", "body": "Five routes for short days.", "folder": "inbox"},
			{"from": "City Library", "address": "desk@example.org", "subject": "Opening hours", "body": "We now close at eight.", "folder": "archive"},
		}},
	}
}

func gmailSignature(c *sim.Context) string {
	return either(c.Saved()["signature"] == "", "", "\n\n"+c.Saved()["signature"])
}

func gmailList(c *sim.Context, mails []sim.Row) *ui.View {
	return ui.List(ui.Each(mails, func(m sim.Row) *ui.View {
		snippet, _, _ := strings.Cut(m["body"], "\n")
		lines := ui.Column(ui.Text(m["from"]).ID("senders").Bold(), ui.Text(m["subject"]).ID("subject"), ui.Note(snippet).ID("snippet"))
		return ui.Row(avatar(m["from"], 0xc5221f), lines.Grow()).ID("viewified_conversation_item_view").OnTap(c.To("mail", "id", m["_id"])).Pad(16, 10).Gap(16)
	})...).ID("thread_list_view")
}

func gmailInbox(c *sim.Context) *ui.View {
	return ui.Column(
		ui.Column(ui.Text("Search in mail").ID("open_search").OnTap(c.To("search")).Fill(0xe9eef6).Round(24).Pad(20, 14)).Pad(16, 8),
		gmailList(c, c.Rows("mail", "folder", "inbox")),
		ui.Column(ui.Button("Compose", c.To("compose")).ID("compose_button").End()).Pad(16, 16))
}

func gmailSearch(c *sim.Context) *ui.View {
	const field = "open_search_view_edit_text"
	var hits []sim.Row
	if query := c.Get("query"); query != "" {
		hits = matching(c.Rows("mail"), query, "from", "subject", "body")
	}
	return ui.Column(ui.Bar(c.Back, c.Field(field, "Search in mail").Focus().OnEnter(func() { c.Set("query", c.Get(field)) }).Grow()), gmailList(c, hits))
}

func gmailMail(c *sim.Context) *ui.View {
	m := first(c, "mail", "_id", c.Get("id"))
	archive := func() {
		m["folder"] = "archive"
		c.Effect("archived", "subject", m["subject"])
		c.Back()
	}
	body := ui.List(ui.Each(strings.Split(m["body"], "\n"), ui.Text)...).Class("android.webkit.WebView").Pad(16, 16).Gap(8)
	return ui.Column(
		ui.Bar(c.Back, ui.Space(), ui.Icon("▼", "Archive", archive).ID("archive")),
		ui.Title(m["subject"]+either(m["folder"] == "inbox", " Inbox ", " ")).ID("subject_and_folder_view").Pad(16, 8),
		ui.Row(avatar(m["from"], 0xc5221f), ui.Column(ui.Text(m["from"]).ID("sender_name").Bold(), ui.Note("to me").ID("recipient_summary"))).Pad(16, 8),
		body,
		ui.Row(
			ui.Button("Reply", c.To("compose", "to", m["address"], "name", m["from"], "subject", "Re: "+m["subject"], "body", gmailSignature(c))).ID("reply_button").Grow(),
			ui.Button("Forward", c.To("compose", "subject", "Fwd: "+m["subject"])).ID("forward_button").Grow()).Pad(16, 12))
}

func gmailCompose(c *sim.Context) *ui.View {
	send := func() {
		c.Effect("sent", "to", c.Get("to"), "subject", c.Get("subject"), "body", c.Get("body"))
		c.Back()
	}
	chips := ui.Column().Gap(4)
	for address := range strings.FieldsFuncSeq(c.Get("to"), func(r rune) bool { return r == ',' }) {
		name := cmp.Or(c.Get("name"), address)
		chips.Add(ui.Text(name).Class("android.widget.Button").ID("peoplekit_chip").Desc(name+", "+address).Fill(0xe9eef6).Round(16).Pad(12, 6))
	}
	body := ui.Field(c.Var("body"), "Compose email")
	if c.Get("name") != "" && gmailSignature(c) != "" { // a reply
		body.FocusAtStart()
	}
	return ui.Column(
		ui.Bar(c.Back, ui.Title("Compose").Grow(), ui.Icon("►", "Send", send).ID("send")),
		ui.Row(ui.Note("To").ID("to_prefix_text"), chips).Pad(16, 8),
		ui.Column(c.Field("subject", "Subject")).Pad(16, 4),
		ui.Column(body).ID("body_wrapper").Pad(16, 4))
}
