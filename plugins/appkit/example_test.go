package appkit_test

import (
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
)

const evidence = "the simulated phone"

var (
	known    appkit.Catalog
	chatLink = known.Intent("a chat", evidence, "SENDTO", "smsto:{NUMBER}")
	title    = known.Control("title", "the name above a chat", evidence, "class=TextView near=(id=monogram_test_tag)")
	field    = known.Control("field", "the message field", evidence, "id=compose_message_text")
	button   = known.Committing("send", "the send button", evidence, "id=Compose:Draft:Send")
	bubble   = known.Text("a message", evidence, "id=message_text")
)

type message struct {
	To   string `json:"to" jsonschema:"a phone number or a contact's name"`
	Text string `json:"text" range:"1 160"`
}

func texter(actions ...appkit.Action) *appkit.App {
	return &appkit.App{
		Name: "texter", Title: "Messages", Description: "Sends texts.",
		Packages: []string{"com.google.android.apps.messaging"}, Catalog: &known, Actions: actions,
	}
}

// A whole action. The function try proposes it on a simulated phone, approves
// it, and prints what happened.
func Example() {
	chat := appkit.Chat{Title: title, Field: field, Send: button, Bubble: bubble}
	send := func(s *appkit.Session, m message) (appkit.Plan, error) {
		who, err := s.Recipient(m.To)
		what := appkit.Quote(m.Text) + " to " + who.Label
		return appkit.Plan{Summary: "Send " + what, Run: func() (core.Result, error) {
			draft := chatLink.With(who.Number)
			draft.Extras = []adb.Extra{{Key: "sms_body", Value: m.Text}}
			s.Open(draft)
			chat.Deliver(s, chat.With(who), m.Text)
			return appkit.Say("Sent %s.", what)
		}}, err
	}

	try(texter(appkit.Commit("send", "Send a text.", appkit.Messaging, send)), `{"to": "ana", "text": "On my way"}`)
	// Output:
	// Send "On my way" to Ana Silva (+15550142)
	// succeeded: Sent "On my way" to Ana Silva (+15550142).
	// messages sent: 1
}

// Press does not tap until its checks hold. Here the link opens another person's chat.
func ExampleSession_Press() {
	greet := func(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
		return appkit.Plan{Summary: "Greet Bob", Run: func() (core.Result, error) {
			s.Open(chatLink.With("+15550142"))
			s.Type(field, "Hello")
			ready := appkit.All(appkit.Named(title, "Bob"), appkit.Holds(field, "Hello"))
			s.Press(button, ready, appkit.Mentions("Hello"))
			return appkit.Say("Greeted Bob.")
		}}, nil
	}

	try(texter(appkit.Commit("greet", "Greet Bob.", appkit.Messaging, greet)), "")
	// Output:
	// Greet Bob
	// failed: the name above a chat reads "Ana Silva", not "Bob"
	// messages sent: 0
}

func ExampleSession_Rows() {
	list := func(s *appkit.Session, p appkit.Page) (appkit.Plan, error) {
		return appkit.Plan{Summary: "Read Ana's chat", Run: func() (core.Result, error) {
			s.Open(chatLink.With("+15550142"))
			var texts []string
			for _, row := range s.Rows(appkit.List{Row: bubble, Upwards: true}, p.Limit) {
				texts = append(texts, row.Text)
			}
			return appkit.Listing("Messages", texts)
		}}, nil
	}

	try(texter(appkit.Act("list", "Read Ana's chat.", list)), `{"limit": 1}`)
	// Output:
	// Read Ana's chat
	// succeeded: Messages: 1
	// "Where are you?"
	// messages sent: 0
}

// A value cannot add to the link's structure, and a parameter with none is left out.
func ExampleLink_With() {
	var known appkit.Catalog
	search := known.Link("a search", "the app's documentation", "https://example.com/search?q={QUERY}&near={PLACE}")

	fmt.Println(search.With("fish & chips", "").Data)
	// Output: https://example.com/search?q=fish%20%26%20chips
}
