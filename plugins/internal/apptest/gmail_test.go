package apptest

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestGmail(t *testing.T) {
	onBothPhones(t, "gmail", func(t *testing.T, l lab) {
		wantColumn(t, l.free("gmail.inbox"), "subject", "Friday's agenda", "Your book is ready", "Autumn walks")
		wantColumn(t, l.free("gmail.search", "query", "library"), "subject", "Your book is ready", "Opening hours")
		req := l.free("gmail.read", "from", "sam lee", "subject", "Friday's agenda")
		if text := data[map[string]string](t, req)["text"]; text != "Could we start at ten?\nThe room is free all morning." {
			t.Errorf("the email reads %q", text)
		}
		l.free("gmail.read", "from", "City Library", "subject", "Opening hours", "query", "hours")
		l.shows("We now close at eight.")

		l.free("gmail.draft", "to", "sam@example.com", "subject", awkwardLine, "body", awkward)
		l.shows(awkward)
		l.didNothing()

		req = l.approved(`Send the email "Friday" to sam@example.com, kim+a@example.org`,
			"gmail.send", "to", "Sam <sam@example.com>; kim+a@example.org", "subject", "Friday", "body", "Ten works.\r\nSee you")
		l.did("sent", "to", "sam@example.com,kim+a@example.org", "subject", "Friday", "body", "Ten works.\nSee you")
		if !slices.Equal(req.Details, []string{"Ten works.", "See you"}) {
			t.Errorf("the operator read the body as %q", req.Details)
		}
		l.ends(core.Succeeded, "", "gmail.send", "to", "sam@example.com", "subject", awkwardLine+"&bcc=kim@example.org", "body", awkward)
		l.did("sent", "to", "sam@example.com", "subject", awkwardLine+"&bcc=kim@example.org", "body", awkward)
		l.refused("not a list of email addresses", "gmail.send", "to", "sam?bcc=kim@example.org", "subject", "a", "body", "b")

		l.approved(`Reply "Ten works" to the email "Friday's agenda" from "Sam Lee"`, "gmail.reply", "from", "Sam Lee", "subject", "Friday's agenda", "text", "Ten works")
		l.did("sent", "to", "sam@example.com", "subject", "Re: Friday's agenda", "body", "Ten works")

		l.approved(`Archive the email "Autumn walks" from "Trail Notes"`, "gmail.archive", "from", "Trail Notes", "subject", "Autumn walks")
		l.did("archived", "subject", "Autumn walks")
		l.ends(core.Failed, "not on the screen", "gmail.archive", "from", "City Library", "subject", "Your")
		l.didNothing()
	})
}

func TestGmailShowsASignatureBeforeItSends(t *testing.T) {
	t.Parallel()
	l := start(t, "gmail", sim.Pixel8())
	sign := func(signature string) {
		l.inside("com.google.android.gm", func(c *sim.Context) { c.Saved()["signature"] = signature })
	}
	email := []any{"to", "sam@example.com", "subject", "Friday", "body", "Ten works"}
	asksAbout := func(signature string) (req, question core.Request) {
		t.Helper()
		l.Phone.Forget()
		req = l.Approve(l.Propose("gmail.send", params(email...)))
		if question = l.NextPending(); question.Parent != req.ID || !strings.Contains(question.Summary, signature) {
			t.Fatalf("the operator was asked %q", question.Summary)
		}
		l.didNothing()
		return req, question
	}

	sign("Kim\nSent from a train")
	req, question := asksAbout(`"Kim\nSent from a train"`)
	l.Approve(question)
	l.Wait(req)
	l.did("sent", "body", "Ten works\n\nKim\nSent from a train")

	// From now on the request itself shows it, and one approval does.
	req = l.ends(core.Succeeded, "", "gmail.reply", "from", "Sam Lee", "subject", "Friday's agenda", "text", "Noon too")
	l.did("sent", "body", "Noon too\n\nKim\nSent from a train")
	if !slices.Contains(req.Warnings, `Gmail adds the signature "Kim\nSent from a train".`) {
		t.Errorf("the request warned %q", req.Warnings)
	}

	sign("Kim, at the office")
	req, question = asksAbout(`"Kim, at the office"`)
	l.Deny(question, "")
	if req = l.Wait(req); req.State == core.Succeeded {
		t.Error("it went on after a denial")
	}
	l.didNothing()
}
