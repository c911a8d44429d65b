package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

// MessagesPackage is the SMS app, which every phone has. Sending is the
// effect "sent", with to (the number) and text. Before Android 12 it is the
// older build, whose send button has another id.
const MessagesPackage = "com.google.android.apps.messaging"

const (
	draftField        = "compose_message_text"
	smsInbox, smsSent = "1", "2"
)

func messagesApp() App {
	app := App{
		Package: MessagesPackage, Label: "Messages", Activity: ".ui.ConversationListActivity",
		Screens: map[string]Screen{mainScreen: conversationList, "chat": conversation, "new": newConversation},
	}
	for _, scheme := range []string{"smsto:", "sms:"} {
		open := func(c *Context) {
			c.Set("number", c.Intent.After(scheme))
			c.Set(draftField, cmp.Or(c.Intent.Extra("sms_body"), c.Intent.Query("body")))
		}
		app.Filters = append(app.Filters, Filter{"SENDTO", scheme, "", "chat", open}, Filter{"VIEW", scheme, "", "chat", open})
	}
	return app
}

// ReceiveSMS puts a message in the inbox and posts its notification.
func (p *Phone) ReceiveSMS(from, text string) {
	p.with(func() {
		p.addSMS(from, text, smsInbox, 0)
		p.notify(Notification{Package: MessagesPackage, Tag: from, Title: p.contactName(from), Text: text, Reply: true})
	})
}

func (p *Phone) addSMS(number, text, box string, minutesAgo int64) {
	thread := strconv.Itoa(len(p.tables[smsTable]) + 1)
	for _, row := range p.tables[smsTable] {
		thread = pick(sameNumber(row["address"], number), row["thread_id"], thread)
	}
	date := strconv.FormatInt(p.opts.Now().UnixMilli()-minutesAgo*60_000, 10)
	insert(p.tables, smsTable, Row{"thread_id": thread, "address": number, "body": text, "type": box, "date": date, "read": pick(box == smsSent, "1", "0")})
}

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "").Replace

func sameNumber(a, b string) bool { return withoutSeparators(a) == withoutSeparators(b) }

func (p *Phone) contactName(number string) string {
	for _, row := range p.phoneNumbers() {
		if sameNumber(row["data1"], number) {
			return cmp.Or(row["display_name"], number)
		}
	}
	return number
}

func monogram(name string) *ui.View {
	return ui.Icon(string([]rune(name + " ")[:1]), "", nil).Fill(colourOf(name)).Ink(0xffffff)
}

func conversationList(c *Context) *ui.View {
	list, listed := ui.List().ID("android:id/list"), map[string]bool{}
	for _, sms := range slices.Backward(c.Rows(smsTable)) {
		if listed[sms["thread_id"]] {
			continue
		}
		listed[sms["thread_id"]] = true
		name := c.phone.contactName(sms["address"])
		snippet := ui.Note(pick(sms["type"] == smsSent, "You: ", "") + sms["body"]).ID("conversation_snippet")
		lines := ui.Column(ui.Text(name).ID("conversation_name").Size(18), snippet).Grow()
		list.Add(ui.Row(monogram(name), lines).OnTap(c.To("chat", "number", sms["address"])).Pad(16, 12).Gap(16))
	}
	return ui.Column(ui.Bar(nil, ui.Title("Messages").Pad(8, 0)), list,
		ui.Column(ui.Button("Start chat", c.To("new")).ID("start_chat_fab").End()).Pad(16, 16))
}

func newConversation(c *Context) *ui.View {
	query := c.Var("query")
	open := func(number string) { c.Back(); c.Go("chat", "number", number) }
	return ui.Column(
		ui.Bar(c.Back, ui.Title("New conversation")),
		ui.Row(ui.Text("To:"), ui.Field(query, "Type names or phone numbers").Focus().OnEnter(func() { open(*query) }).Grow()).Pad(16, 4),
		ui.List(ui.Each(c.Rows(phonesTable), func(contact Row) *ui.View {
			matches := strings.Contains(strings.ToLower(contact["display_name"]+" "+contact["data1"]), strings.ToLower(*query))
			return ui.If(matches, ui.Item(func() { open(contact["data1"]) }, ui.Text(contact["display_name"]), ui.Note(contact["data1"])))
		})...),
	)
}

func conversation(c *Context) *ui.View {
	number := c.Get("number")
	name := c.phone.contactName(number)
	bubbles := ui.Each(c.Rows(smsTable), func(sms Row) *ui.View {
		said := pick(sms["type"] == smsSent, "You", name) + " said  " + sms["body"] + time.UnixMilli(millis(sms["date"])).In(c.Now().Location()).Format(" 3:04 PM .")
		bubble := ui.Text(sms["body"]).ID("/message_text").Desc(said).Pad(16, 10).Round(20)
		row := ui.Row(bubble.Fill(0xe3e8f4), ui.Space())
		if sms["type"] == smsSent {
			row = ui.Row(ui.Space(), bubble.Fill(0x0b57d0).Ink(0xffffff))
		}
		return ui.If(sameNumber(sms["address"], number), row)
	})
	send := func() {
		if text := c.Get(draftField); text != "" {
			c.phone.addSMS(number, text, smsSent, 0)
			c.Effect("sent", "to", number, "text", text)
			c.Set(draftField, "")
		}
	}
	icon := ui.Icon("►", "Send SMS", nil).Fill(0x0b57d0).Ink(0xffffff)
	button := ui.Column(icon).Class("android.view.View").ID("/Compose:Draft:Send")
	if c.SDK() < android12 {
		button = icon.ID("send_message_button_icon")
	}
	return ui.Column(
		ui.Bar(c.Back, monogram(name).ID("/monogram_test_tag"), ui.Title(name)),
		ui.List(ui.Note("Today").ID("/message_text").Center()).Add(bubbles...).ID("/message_list").FromEnd().Pad(12, 8).Gap(8),
		ui.Row(c.Field(draftField, "Text message").OnEnter(send).Grow(), button.OnTap(send)).Pad(12, 8),
	)
}
