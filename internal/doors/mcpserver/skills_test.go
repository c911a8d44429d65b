package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/base/digest"
	"github.com/tapgate/tapgate/internal/base/simapps"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
	"github.com/tapgate/tapgate/plugins"
)

// withApps connects to every built-in plugin, on a phone with those apps.
func withApps(t *testing.T, apps ...sim.App) *agent {
	t.Helper()
	return connectTo(t, gatetest.Options{Phones: []*sim.Phone{smallPhone(apps...)}, Plugins: plugins.Builtin()}, mcpserver.Options{})
}

// skills checks that an answer is within its size, in both formats.
func (a *agent) skills(query string, size int) (skills []digest.Skill) {
	a.t.Helper()
	for _, format := range []string{"markdown", "json"} {
		got := a.call("android_skills", fmt.Sprintf(`{"query":%q,"format":%q}`, query, format))
		if got.isError || len(got.text) > size {
			a.t.Errorf("%q gave %d bytes of %s, want at most %d: %s", query, len(got.text), format, size, got.text)
		}
		if format == "json" {
			a.t.Logf("%q: %d bytes", query, len(got.text))
			if err := json.Unmarshal([]byte(got.text), &skills); err != nil {
				a.t.Fatal(err)
			}
		}
	}
	return skills
}

func named(skills []digest.Skill, name string) digest.Skill {
	if i := slices.IndexFunc(skills, func(s digest.Skill) bool { return s.Name == name }); i >= 0 {
		return skills[i]
	}
	return digest.Skill{}
}

func TestTheIndexIsOfWhatWorksOnThisPhone(t *testing.T) {
	t.Parallel()
	const send = "send(to,text,group?,name?)"
	if got := named(withApps(t, simapps.All()...).skills("", 4000), "whatsapp"); !slices.Contains(got.Actions, send) {
		t.Errorf("with the app: %+v", got)
	}
	a := withApps(t)
	if got := named(a.skills("", 4000), "whatsapp"); len(got.Actions) > 0 || !strings.Contains(got.Unavailable, "not installed") {
		t.Errorf("without the app: %+v", got)
	}
	if got := a.skills("reply on whatsapp", 5000)[0]; got.Name != "whatsapp" || got.Unavailable == "" {
		t.Errorf("asking for the app gave %+v", got)
	}
	if got := named(a.skills("send a message", 5000), "whatsapp"); got.Name != "" {
		t.Errorf("an app that is missing was offered: %+v", got)
	}
}

func TestAQueryFindsItsCapabilityFirst(t *testing.T) {
	t.Parallel()
	a := withApps(t, simapps.All()...)
	for query, want := range map[string]string{
		"send a text":                     "messages.send",
		"reply on whatsapp":               "whatsapp.send",
		"add meeting":                     "calendar.create",
		"dark mode":                       "settings.change",
		"read text messages":              "messages.read",
		"whatsapp.send":                   "whatsapp.send",
		"cancel my appointment":           "calendar.delete",
		"reschedule meeting":              "calendar.change",
		"what is on my calendar tomorrow": "calendar.agenda",
		"check email":                     "gmail.inbox",
		"send an email":                   "gmail.send",
		"call mum":                        "phone.call",
		"turn on the torch":               "quicksettings.flashlight",
		"silence the phone":               "quicksettings.dnd",
		"play a song":                     "spotify.play",
		"list whatsapp chats":             "whatsapp.chats",
		"missed calls":                    "phone.call_log",
		"delete a file":                   "files.delete",
		"tweet something":                 "x.post",
		"take a screenshot":               "android.screenshot",
		"create calendar event":           "calendar.create",
		"unread sms":                      "messages.conversations",
	} {
		if got := a.skills(query, 5000); len(got) == 0 || got[0].Capabilities[0].Name != want {
			t.Errorf("%q found %+v, want %s first", query, got, want)
		}
	}
	for _, plugin := range plugins.Builtin() {
		if name := plugin.Info().Name; len(plugin.Capabilities()) > 0 && named(a.skills(name, 5000), name).Name == "" {
			t.Errorf("%s is not found by its name", name)
		}
	}
	if got := a.skills("xylophone", 5000); len(got) > 0 {
		t.Errorf("nonsense found %+v", got)
	}
}

func TestAListArrivesOnceAsJSON(t *testing.T) {
	t.Parallel()
	a := withApps(t)
	got := a.call("android_plugin_action", `{"plugin":"messages","action":"read","params":{"to":"Alex"}}`)
	heading, list, _ := strings.Cut(got.text, "\n")
	var messages []struct{ Text string }
	if err := json.Unmarshal([]byte(list), &messages); err != nil || len(messages) != 2 || !strings.HasSuffix(heading, ": 2") {
		t.Errorf("%v: %s", err, got.text)
	}
	got = a.call("android_plugin_action", `{"plugin":"settings","action":"read","params":{"setting":"wifi"}}`)
	if want := `{"setting":"wifi","value":"on"}` + "\n"; got.text != want {
		t.Errorf("one value arrived as %q", got.text)
	}
}

// task is one job of the afternoon: what an agent would search for, and then do.
type task struct {
	query string
	calls [][3]string // plugin, action, params
}

var afternoon = []task{
	{"read text messages", [][3]string{
		{"messages", "conversations", `{}`}, {"messages", "read", `{"to":"Team A"}`}, {"messages", "read", `{"to":"Sam Lee"}`},
		{"messages", "send", `{"to":"Team A","text":"Ten minutes late, sorry"}`}, {"messages", "send", `{"to":"Sam Lee","text":"You are welcome!"}`},
	}},
	{"reply on whatsapp", [][3]string{{"whatsapp", "chats", `{}`}, {"whatsapp", "send", `{"to":"Choir","group":true,"text":"Friday works"}`}}},
	{"add meeting", [][3]string{{"calendar", "create", `{"title":"Lunch with Alex","start":"next Friday 12:30"}`}}},
	{"dark mode", [][3]string{{"settings", "change", `{"setting":"dark_theme","value":"on"}`}}},
}

// Everything that enters the model's context counts: the server's instructions,
// the tool list, and each call with its answer.
func TestAnAfternoonCostsUnder32KB(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"the index", "a search for each task", "both"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			a := withApps(t, simapps.All()...)
			tools, _ := a.tools()
			spent := map[string]int{"tool list": len(digest.JSON(tools)) + len(a.InitializeResult().Instructions)}
			var known []string
			lookUp := func(arguments string) {
				got := a.call("android_skills", arguments)
				known = append(known, a.namesIn(got)...)
				spent["skills"] += len("android_skills") + len(arguments) + len(got.text)
			}
			if way != "a search for each task" {
				lookUp(`{}`)
			}
			for _, task := range afternoon {
				if way != "the index" {
					lookUp(fmt.Sprintf(`{"query":%q}`, task.query))
				}
				for _, c := range task.calls {
					if !slices.Contains(known, c[0]+"."+c[1]) {
						t.Errorf("nothing has told the agent of %s.%s", c[0], c[1])
					}
					spent["work"] += a.act(c[0], c[1], c[2])
				}
			}
			total := spent["tool list"] + spent["skills"] + spent["work"]
			if t.Log(total, spent); total >= 32_000 {
				t.Errorf("it took %d bytes", total)
			}
			if sent := len(a.Phone.Effects()); sent != 3 || a.Phone.Setting("secure", "ui_night_mode") != "2" {
				t.Errorf("%d messages were sent, or the theme is not dark", sent)
			}
		})
	}
}

// namesIn lists the capabilities that an answer of android_skills gives, in full or in short.
func (a *agent) namesIn(got answer) (names []string) {
	a.t.Helper()
	var skills []digest.Skill
	if err := json.Unmarshal([]byte(got.text), &skills); err != nil {
		a.t.Fatal(err)
	}
	for _, skill := range skills {
		for _, c := range skill.Capabilities {
			names = append(names, c.Name)
		}
		for _, action := range skill.Actions {
			name, _, _ := strings.Cut(action, "(")
			names = append(names, skill.Name+"."+name)
		}
	}
	return names
}

// act runs an action, which a person approves if it commits, and returns the bytes that it took.
func (a *agent) act(plugin, action, params string) int {
	a.t.Helper()
	arguments := fmt.Sprintf(`{"plugin":%q,"action":%q,"params":%s,"reason":"You asked me to do this"}`, plugin, action, params)
	done := a.begin(a.t.Context(), "android_plugin_action", arguments)
	if slices.Contains([]string{"send", "create", "change"}, action) {
		a.Approve(a.Until(func(r core.Request) bool { return r.State == core.Pending }))
	}
	got := receive(a.t, done)
	a.want(got, false)
	return len("android_plugin_action") + len(arguments) + len(got.text)
}
