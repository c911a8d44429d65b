package telegrambot

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	maxMessage = 4096 // Telegram's limit, in UTF-16 units
	maxRemark  = 400  // of an outcome, or of why a request cannot be approved here
	maxText    = maxMessage - 2*(maxRemark+len("\n\n"))
	maxOptions = 20
)

// A card is a request as it is put to a person.
type card struct {
	req  core.Request
	text string
	// obstacle is why it cannot be approved from Telegram, if the card does not show all that matters.
	obstacle string
}

// cardOf gives each field one line, so that no agent's text can pose as tapgate's.
func (b *bot) cardOf(r core.Request) card {
	var lines []string
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				lines = append(lines, label+printable.Line(text))
			}
		}
	}
	add(strings.ToUpper(string(r.Risk))+": ", r.Summary)
	add("• ", r.Details...)
	add("Warning: ", r.Warnings...)
	if b.Screens {
		for _, change := range r.Changes {
			add("Changed on the screen: ", inWords(change))
		}
	}
	add("Asks because: ", r.Why)
	add("Phone: ", r.Device)
	add("Agent: ", r.Agent)
	add("The agent says: ", r.Reason)
	add("Edited by: ", r.EditedBy)
	if len(r.Options) == 0 {
		add("Call: ", r.Capability+" "+string(r.Params))
	}
	add("Answers: ", strings.Join(r.Options, " / "))
	add("Request ", fmt.Sprintf("%s, revision %d, expires at %s", r.ID, r.Revision, r.ExpiresAt.Local().Format("15:04:05 MST")))

	whole := strings.Join(lines, "\n")
	c := card{req: r, text: clip(whole, maxText)}
	switch {
	case c.text != whole || len(r.Options) > maxOptions:
		c.obstacle = "It is too long to show here, so it can only be approved at the console."
	case len(r.Changes) > 0 && !b.Screens:
		c.obstacle = "The screen changed after it was approved. Screens are not sent here, so it can only be approved at the console."
	default:
		return c
	}
	c.text += "\n\n" + c.obstacle
	return c
}

func inWords(c screen.Change) string {
	switch c.Kind {
	case screen.Added:
		return fmt.Sprintf("%q appeared", c.After)
	case screen.Removed:
		return fmt.Sprintf("%q is gone", c.Before)
	}
	return fmt.Sprintf("%q is now %q", c.Before, c.After)
}

func (c card) button(text string, v verb, option int) button {
	return button{text, choice{v, option, c.req.Revision, c.req.ID}.String()}
}

// choices are the first buttons.
func (c card) choices() keyboard {
	no := c.button("Deny", deny, 0)
	switch {
	case c.obstacle != "":
		return keyboard{[][]button{{no}}}
	case len(c.req.Options) == 0:
		return keyboard{[][]button{{c.button("Approve", approve, 0), no}}}
	}
	var k keyboard
	for i := range c.req.Options {
		k.Rows = append(k.Rows, []button{c.button(c.label(i), approve, i)})
	}
	return keyboard{append(k.Rows, []button{no})}
}

// confirmation has Confirm where Deny was, so that a double tap approves nothing.
func (c card) confirmation(option int) keyboard {
	if len(c.req.Options) == 0 {
		return keyboard{[][]button{{c.button("Back", back, 0), c.button("Confirm", confirm, 0)}}}
	}
	var k keyboard
	for range c.req.Options {
		k.Rows = append(k.Rows, []button{c.button("Back", back, 0)})
	}
	return keyboard{append(k.Rows, []button{c.button("Confirm "+c.label(option), confirm, option)})}
}

func (c card) label(option int) string { return clip(printable.Line(c.req.Options[option]), 64) }

// outcome says what became of a revision. A zero request has been pruned from the journal.
func (b *bot) outcome(r core.Request, revision int) (line string, final bool) {
	switch {
	case r.ID == "":
		return "It is no longer in the journal.", true
	case r.Revision != revision:
		return "It has changed since, and this message no longer counts.", true
	}
	if d := r.Decision; d != nil && d.Approved {
		line = "Approved by " + d.By + ". "
		if d.Answer != "" {
			line = fmt.Sprintf("%s answered %q. ", d.By, d.Answer)
		}
	}
	switch {
	case !r.State.Settled():
		line += r.Note
	case r.State == core.Denied && r.Decision != nil && !r.Decision.Approved:
		line = "Denied by " + r.Decision.By + "."
	case r.State == core.Succeeded:
		line += "Done."
	case r.State == core.Unknown:
		line += "The outcome is unknown; check the phone."
	case r.Ran:
		line += fmt.Sprintf("It ended as %s, and may have changed the phone.", r.State)
	default:
		line += fmt.Sprintf("It ended as %s. Nothing ran.", r.State)
	}
	if b.Screens && r.State != core.Denied { // an error may quote the screen
		line += " " + r.Error
	}
	return clip(printable.Line(strings.TrimSpace(line)), maxRemark), r.State.Settled()
}

// clip shortens text to a limit in UTF-16 units, which is how Telegram counts.
func clip(text string, limit int) string {
	units, cut := 0, 0
	for i, r := range text {
		if units < limit {
			cut = i
		}
		units += utf16.RuneLen(r)
		if units > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
