package apptest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

const (
	whatsApp = "com.whatsapp"
	surgery  = "Dr. Okafor's surgery"
)

func TestWhatsApp(t *testing.T) {
	onBothPhones(t, "whatsapp", func(t *testing.T, l lab) {
		chatApp(t, l, "whatsapp", "WhatsApp")
		l.approved(`Send "hi" to +44 20 7946 0000 on WhatsApp`, "whatsapp.send", "to", "+44 20 7946 0000", "text", "hi")
		l.did("sent", "to", "+44 2079460000", "text", "hi")
	})
}

func TestTelegram(t *testing.T) {
	onBothPhones(t, "telegram", func(t *testing.T, l lab) {
		chatApp(t, l, "telegram", "Telegram")
		wantColumn(t, l.free("telegram.read", "to", "Alex Rivera"), "direction", "in", "out", "out")

		l.refused("give name too", "telegram.send", "to", "@okafor_surgery", "text", "hi")
		l.approved(`Send "@all hi" to @okafor_surgery, shown as "Dr. Okafor's surgery", on Telegram`,
			"telegram.send", "to", "@okafor_surgery", "name", surgery, "text", "@all hi")
		l.did("sent", "to", surgery, "text", "@all hi")
		l.ends(core.Failed, "not on Telegram", "telegram.send", "to", "+15550102", "text", "hi")
		l.didNothing()
	})
}

func chatApp(t *testing.T, l lab, name, title string) {
	l.refused("set group", name+".send", "to", "Choir", "text", "hi") // it has not been listed
	req := l.free(name + ".chats")
	l.says(req, `{"name":"Choir","group":true,"last_message":"Thursday or Friday?","from":"Noor","when":"9:41 AM"`)
	if groups := strings.Count(req.Result.Text, `"group":true`); groups != 1 {
		t.Errorf("%d chats are groups, want one", groups)
	}
	l.says(l.free(name+".read", "to", "Choir"), `{"direction":"in","from":"Kim","text":"The hall is ours again","when":"9:41 AM"}`)
	wantColumn(t, req, "name", "Team A", "Choir", "Alex Rivera", surgery)
	wantColumn(t, req, "last_message", "When do we meet?", "Thursday or Friday?", "This morning", "Your appointment is on Monday")
	l.says(l.free(name+".read", "to", "alex"), ": 2\n", `{"direction":"in","text":"Did the parcel come?","when":"9:41 AM"}`+"\n"+`{"direction":"out","text":"This morning","when":"9:41 AM"}`)
	l.free(name+".open_chat", "to", surgery, "group", true)
	l.shows(surgery)
	l.didNothing()

	l.approved(`Send "see you at six" to Team A (+15550100) on `+title, name+".send", "to", "team a", "text", "see you at six")
	l.did("sent", "to", "Team A", "text", "see you at six")
	l.ends(core.Succeeded, "", name+".send", "to", "555-0101", "text", awkward)
	l.did("sent", "to", "Alex Rivera", "text", awkward)
	l.ends(core.Succeeded, "", name+".send", "to", "choir", "group", true, "text", awkwardLine)
	l.did("sent", "to", "Choir", "text", awkwardLine)

	l.refused("one line", name+".send", "to", "Choir", "group", true, "text", "one\ntwo")
	l.refused("one line", name+".send", "to", surgery, "text", "one\ntwo")
	l.refused("country code", name+".send", "to", "020 7946 0000", "text", "hi")
}

func TestLongListsAreReadWholeAndInOrder(t *testing.T) {
	onBothPhones(t, "whatsapp", func(t *testing.T, l lab) {
		var texts []string
		l.inside(whatsApp, func(c *sim.Context) {
			for i := range 24 {
				texts = append(texts, fmt.Sprint("message ", i))
				c.Insert("messages", sim.Row{"chat": "Club 9", "text": texts[i]})
			}
			for i := range 10 {
				c.Insert("chats", sim.Row{"name": fmt.Sprint("Club ", i)})
			}
		})
		chats := data[[]map[string]any](t, l.free("whatsapp.chats", "limit", 100))
		if len(chats) != 14 || chats[0]["name"] != "Team A" || chats[13]["last_message"] != "message 23" {
			t.Errorf("the chats are %v", chats)
		}
		wantColumn(t, l.free("whatsapp.chats", "limit", 1), "name", "Team A")
		wantColumn(t, l.free("whatsapp.read", "to", "Club 9", "group", true, "limit", 22), "text", texts[2:]...)
	})
}
