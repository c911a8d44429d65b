package simapps

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// The chat apps keep the tables chats (name, number, user, kind, unread) and
// messages (chat, text, own, from). Sending is the effect "sent", with to and text.

func chatTables() map[string][]sim.Row {
	return map[string][]sim.Row{
		"chats": {
			{"name": "Team A", "number": "15550100", "unread": "1"},
			{"name": "Choir", "kind": "Group", "unread": "2"},
			{"name": "Alex Rivera", "number": "15550101"},
			{"name": "Dr. Okafor's surgery", "number": "15550177", "user": "okafor_surgery"},
		},
		"messages": {
			{"chat": "Dr. Okafor's surgery", "text": "Your appointment is on Monday"},
			{"chat": "Alex Rivera", "text": "Did the parcel come?"},
			{"chat": "Alex Rivera", "text": "This morning", "own": "1"},
			{"chat": "Choir", "text": "The hall is ours again", "from": "Kim"},
			{"chat": "Choir", "text": "Thursday or Friday?", "from": "Noor"},
			{"chat": "Team A", "text": "When do we meet?"},
		},
	}
}

// written is the time of every message.
const written = "9:41 AM"

func lastMessage(c *sim.Context, chat sim.Row) sim.Row {
	if rows := c.Rows("messages", "chat", chat["name"]); len(rows) > 0 {
		return rows[len(rows)-1]
	}
	return nil
}

func sendDraft(c *sim.Context, field string) func() {
	return func() {
		text := strings.TrimSpace(c.Get(field))
		c.Insert("messages", sim.Row{"chat": c.Get("chat"), "text": text, "own": "1"})
		c.Effect("sent", "to", c.Get("chat"), "text", text)
		c.Set(field, "")
	}
}

func whatsApp() sim.App {
	const green = 0x1daa61
	list := func(c *sim.Context) *ui.View {
		rows := ui.Each(c.Rows("chats"), func(chat sim.Row) *ui.View {
			last := lastMessage(c, chat)
			from := ui.If(chat["kind"] == "Group", ui.Note(cmp.Or(last["from"], "You")+": ").ID("msg_from_tv"))
			lines := ui.Column(
				ui.Row(ui.Text(chat["name"]).ID("conversations_row_contact_name").Size(18).Grow(), ui.Note(written).ID("conversations_row_date")),
				ui.Row(from, ui.Note(last["text"]).ID("single_msg_tv").Grow()))
			return ui.Row(avatar(chat["name"], green), lines.Grow()).OnTap(c.To("chat", "chat", chat["name"])).Pad(16, 12).Gap(16)
		})
		return ui.Column(ui.Bar(nil, ui.Title("WhatsApp").Ink(green)), ui.List(rows...).ID("android:id/list"),
			ui.Column(ui.Icon("+", "New chat", func() {}).ID("fab").Fill(green).Ink(0xffffff).End()).Pad(16, 16))
	}
	chat := func(c *sim.Context) *ui.View {
		bubbles := ui.Each(c.Rows("messages", "chat", c.Get("chat")), func(m sim.Row) *ui.View {
			own := m["own"] != ""
			stamp := ui.Row(ui.Note(written).ID("date"), ui.If(own, ui.Icon("✓", "Delivered", nil).ID("status").Width(16).Height(16))).ID("date_wrapper")
			words := ui.Column(ui.Text(m["text"]).ID("message_text"), stamp).ID("conversation_text_row")
			return bubble(ui.Column(ui.If(m["from"] != "", ui.Text(m["from"]).ID("name_in_group_tv").Bold()), words).ID("main_layout"), own, 0xd9fdd3)
		})
		button := either(c.Get("entry") == "",
			ui.Icon("●", "Voice message", func() { c.Effect("recorded") }).ID("voice_note_btn"),
			ui.Icon("►", "Send", sendDraft(c, "entry")).ID("send"))
		return ui.Column(
			ui.Bar(c.Back, ui.Title(c.Get("chat")).ID("conversation_contact_name").Grow(),
				ui.Icon("♪", "Voice call", func() { c.Effect("called", "to", c.Get("chat")) }).ID("voice_call")),
			ui.List(bubbles...).ID("android:id/list").FromEnd().Pad(12, 8).Gap(8),
			ui.Row(c.Field("entry", "Message").Grow(), button.Fill(green).Ink(0xffffff)).Pad(12, 8))
	}
	open := func(c *sim.Context) {
		digits := c.Intent.After("https://wa.me/")
		c.Set("chat", cmp.Or(first(c, "chats", "number", digits)["name"], "+"+digits[:2]+" "+digits[2:]))
		c.Set("entry", c.Intent.Query("text"))
	}
	return sim.App{
		Package: "com.whatsapp", Label: "WhatsApp", Version: "2.26.2.70", Activity: ".Main", Tables: chatTables(),
		Screens: map[string]sim.Screen{"main": list, "chat": chat},
		Filters: []sim.Filter{{Action: "VIEW", Prefix: "https://wa.me/", Screen: "chat", Open: open}},
	}
}

// telegram has no resource ids. Its rows are drawn by the app, and only describe themselves.
func telegram() sim.App {
	const blue, cell, frame = 0x2a9ed8, "android.view.ViewGroup", "android.widget.FrameLayout"
	stamp := func(c *sim.Context, m sim.Row) string {
		return c.Say(either(m["own"] != "", "Sent at %s", "Received at %s"), written)
	}
	list := func(c *sim.Context) *ui.View {
		rows := ui.Each(c.Rows("chats"), func(chat sim.Row) *ui.View {
			last := lastMessage(c, chat)
			count, _ := strconv.Atoi(chat["unread"])
			unread := either(count == 0, "", c.Say(either(count == 1, "%d new message", "%d new messages"), count)+". ")
			words := either(chat["kind"] == "", "", c.Say(chat["kind"])+". ") + chat["name"] + ". " + unread + stamp(c, last) + ". " +
				either(last["from"] == "", "", last["from"]+". ") + last["text"]
			return ui.Icon(chat["name"], words, c.To("chat", "chat", chat["name"])).Class(cell).Width(340).Height(72)
		})
		return ui.Column(ui.Bar(nil, ui.Title("Telegram").Ink(blue).Grow(), ui.Icon("○", "Search", func() {})), ui.List(rows...),
			ui.Column(ui.Icon("+", "New Message", func() {}).Class(frame).Fill(blue).Ink(0xffffff).End()).Pad(16, 16))
	}
	chat := func(c *sim.Context) *ui.View {
		bubbles := ui.Each(c.Rows("messages", "chat", c.Get("chat")), func(m sim.Row) *ui.View {
			return bubble(ui.Text(either(m["from"] == "", "", m["from"]+"\n")+m["text"]+"\n"+stamp(c, m)).Class(cell), m["own"] != "", 0xe1ffc7)
		})
		// The node named Send is twice as wide as the part that sends.
		wide := ui.Row(ui.Space(), ui.Icon("►", "", sendDraft(c, "draft")).Fill(blue).Ink(0xffffff))
		button := either(c.Get("draft") == "",
			ui.Icon("●", "Record voice message", func() { c.Effect("recorded") }).Class(frame),
			wide.Class("android.view.View").Desc("Send").Width(110).OnTap(func() {}))
		status := either(first(c, "chats", "name", c.Get("chat"))["kind"] == "Group", c.Say("%d members", 12), "last seen recently")
		title := ui.Column(ui.Title(c.Get("chat")), ui.Note(status)).Class(frame).Desc(c.Get("chat") + "\n" + status)
		return ui.Column(
			ui.Bar(nil, ui.Icon("←", "Go back", c.Back).Class("android.widget.ImageView"), title.Grow(),
				ui.Icon("♪", "Call", func() { c.Effect("called", "to", c.Get("chat")) })),
			ui.List(bubbles...).FromEnd().Pad(12, 8).Gap(8),
			ui.Row(ui.Field(c.Var("draft"), "Message").Grow(), button).Pad(12, 8))
	}
	resolve := func(c *sim.Context) {
		column := either(c.Intent.Query("domain") != "", "user", "number")
		found := first(c, "chats", column, c.Intent.Query("domain")+c.Intent.Query("phone"))
		c.Back()
		if found == nil {
			c.Go("main")
			c.Ask(sim.Dialog{Message: "This person is not on Telegram."})
			return
		}
		text := c.Intent.Query("text")
		c.Go("chat", "chat", found["name"], "draft", either(strings.HasPrefix(text, "@"), " ", "")+text)
	}
	return sim.App{
		Package: "org.telegram.messenger", Label: "Telegram", Version: "12.0.1", Activity: "org.telegram.ui.LaunchActivity", Tables: chatTables(),
		Screens: map[string]sim.Screen{"main": list, "chat": chat},
		Filters: []sim.Filter{{Action: "VIEW", Prefix: "tg://resolve", Open: resolve}},
	}
}
