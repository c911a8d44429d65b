package gmail

import (
	"fmt"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

type letter struct {
	To      string `json:"to" jsonschema:"email addresses, with commas between them" range:"1 1000"`
	Subject string `json:"subject" range:"1 500"`
	Body    string `json:"body" range:"1 10000"`
}

// An address holds none of a link's punctuation, however often the app decodes it.
var address = kit.Pattern(`[\w.+'-]+@[\w-]+(?:\.[\w-]+)+`)

// checked returns the letter with bare addresses, and its text as Gmail would hold it.
func (l letter) checked() (letter, error) {
	list, err := netmail.ParseAddressList(strings.Trim(strings.ReplaceAll(l.To, ";", ","), ", "))
	bare := kit.Map(list, func(a *netmail.Address) string { return a.Address })
	if err != nil || len(bare) == 0 || slices.ContainsFunc(bare, func(a string) bool { return address().FindString(a) != a }) {
		return l, core.Errorf(core.Invalid, "%s is not a list of email addresses; write them as sam@example.com, kim@example.com", appkit.Quote(l.To))
	}
	if l.Subject = appkit.Tidy(l.Subject); strings.Contains(l.Subject, "\n") {
		return l, core.Errorf(core.Invalid, "a subject is one line; remove its line breaks")
	}
	return letter{strings.Join(bare, ","), l.Subject, appkit.Tidy(l.Body)}, nil
}

func (l letter) String() string {
	return fmt.Sprintf("%s to %s", appkit.Quote(l.Subject), strings.ReplaceAll(l.To, ",", ", "))
}

// isDrafted checks all but the body.
func (l letter) isDrafted() appkit.Check {
	addressed := func(s *appkit.Session) error {
		if shown := recipientsOn(s); !slices.Equal(addressesIn(shown), addressesIn(l.To)) {
			return fmt.Errorf("the draft is to %s, not to %s", appkit.Quote(shown), l.To)
		}
		return nil
	}
	return appkit.All(addressed, appkit.Holds(subjectField, l.Subject))
}

func recipientsOn(s *appkit.Session) string {
	var words []string
	for _, n := range recipients.All(s.Tree()) {
		words = append(words, n.Text, n.Description)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func addressesIn(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(address().FindAllString(strings.ToLower(text), -1))))
}

func draft(s *appkit.Session, p letter) (appkit.Plan, error) {
	l, err := p.checked()
	return appkit.Plan{Summary: fmt.Sprintf("Draft the email %s", l), Run: func() (core.Result, error) {
		s.Open(composeLink.With(l.To, l.Subject, l.Body))
		s.Await(appkit.Holds(subjectField, l.Subject))
		return appkit.Say("The email %s is on the screen, unsent.", l)
	}}, err
}

func send(s *appkit.Session, p letter) (appkit.Plan, error) {
	l, err := p.checked()
	plan := appkit.Plan{
		Summary: fmt.Sprintf("Send the email %s", l), Details: strings.Split(l.Body, "\n"), Warnings: expectedSignature(s),
		To: strings.ReplaceAll(l.To, ",", ", "), Resolved: map[string][]string{"to": addressesIn(l.To)},
	}
	plan.Run = func() (core.Result, error) {
		s.Home(compose) // so that a draft which closes is told from one that another app covers
		s.Open(composeLink.With(l.To, l.Subject, l.Body))
		s.Press(sendButton, signed(s, l.Body, l.isDrafted()), appkit.All(appkit.Gone(sendButton), appkit.Shows(compose)))
		return appkit.Say("Sent the email %s.", l)
	}
	return plan, err
}

type replyParams struct {
	foundEmail
	Text string `json:"text" jsonschema:"the reply, on one line" range:"1 5000"`
}

func (m *mailbox) reply(s *appkit.Session, p replyParams) (appkit.Plan, error) {
	text := appkit.Tidy(p.Text)
	toSender := func(s *appkit.Session) error {
		if shown := recipientsOn(s); !kit.Contains(shown, p.From) || len(addressesIn(shown)) > 1 || len(recipients.All(s.Tree())) > 1 {
			return fmt.Errorf("the reply is to %s, not to %s alone; use send", appkit.Quote(shown), appkit.Quote(p.From))
		}
		return nil
	}
	what := fmt.Sprintf("%s to %s", appkit.Quote(text), p.email)
	context := func() []core.Fact { return m.history.Context(s, p.thread()) }
	return appkit.Plan{Summary: "Reply " + what, To: p.From, Context: context, Warnings: expectedSignature(s), Run: func() (core.Result, error) {
		p.open(s, p.Query)
		s.Tap(replyButton)
		s.Await(toSender)
		s.Type(bodyField, text)
		s.Press(sendButton, signed(s, text, toSender), appkit.All(appkit.Gone(sendButton), p.isOpen()))
		return appkit.Say("Replied %s.", what)
	}}, kit.Typable(s, p.Query+text)
}
