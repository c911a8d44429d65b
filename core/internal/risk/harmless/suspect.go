package harmless

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Suspect reports whether t stands where even harmless words may commit.
func Suspect(t *layout.Target) bool {
	n := t.Node
	switch {
	case t.InConversation && t.HasText && !t.Row.Message && !isBubble(t):
		return true // a bot's buttons and a poll's options can say anything
	case t.BelowComposer && !t.HasText:
		return t.Scroller != nil && n.Bounds.Width() < 2*n.Bounds.Height() // a sticker
	case t.BelowComposer && t.Screen.IsMessageField(t.Window.Composer):
		return view.IsButton(n) || t.Dismisses // a bot's keyboard, but not an attachment menu's tiles
	case showsState(t):
		return true
	case !t.HasText: // Flutter gives a chip's words as its description
		return t.InConversation && t.Dismisses && n.ResourceID == "" && !strings.Contains(n.Class, "Image")
	case t.Dismisses:
		return t.Dialog == nil && (isRowButton(t) || cancelsPurchase(t))
	case endsForm(t) && t.Says(func(p words.Phrase) bool { return p.StartsWith(words.Verb) || p.StartsWith(words.View) }):
		return true // Create or Change submits the form
	}
	// Select or Watch takes an offer.
	return t.Button && t.Says(func(p words.Phrase) bool { return p.Is(words.Offer) }) && t.Window.ShowsPrice()
}

// showsState reports whether a line of t is one such as "Off", as on a switch that its app draws by hand.
// A row of Android's settings would hold a real switch.
func showsState(t *layout.Target) bool {
	endsInState := func(text string) bool {
		clauses := words.Clauses(text)
		last := clauses[len(clauses)-1]
		return len(clauses) <= words.TerseLabel && !words.HasDigit(last) && t.Words.Phrase(last).Is(words.Position)
	}
	return !t.Row.Preference && slices.ContainsFunc(t.Texts, func(text string) bool {
		return slices.ContainsFunc(t.Words.Readings(t.Node, text), endsInState)
	})
}

// isRowButton reports whether t is a button in a list's row that has other text.
func isRowButton(t *layout.Target) bool {
	row := t.Node.Row()
	return row != nil && row != t.Node && view.IsList(row.Parent) && len(t.Screen.Region(row).Labelled) > len(t.Texts)+1
}

// cancelsPurchase reports whether t says Cancel on a page about an order or a fare, with no form to back out of.
func cancelsPurchase(t *layout.Target) bool {
	return t.Says(words.Phrase.Cancels) && !t.Bar.Top && len(t.Window.Fields) == 0 && t.Window.Spends()
}

// endsForm reports whether t stands where a form is submitted: below its fields, or above them in the top bar.
func endsForm(t *layout.Target) bool {
	fields := t.Window.MessageFields
	if len(fields) == 0 {
		fields = t.Window.Passwords
	}
	return len(fields) > 0 && (t.Bar.Top || t.MainButton || view.IsButton(t.Node) && t.Node.Bounds.Top >= fields[len(fields)-1].Bounds.Bottom)
}

// optionMark is a poll's share of the votes, or a payment card's last digits.
var optionMark = regexp.MustCompile(`^\s*\d+([.,]\d+)?\s?%\s*$|[•*·●xX]{2}\s?\d{4}\b`)

// isOption reports whether t is one answer among several: of a poll, a survey or a way to pay.
func isOption(t *layout.Target) bool {
	const levels = 3
	return slices.ContainsFunc(t.Texts, optionMark.MatchString) || slices.ContainsFunc(view.Nearest(t.Node, levels), func(n *screen.Node) bool {
		id := t.Words.ID(n)
		return id.HasAny("choice", "choices", "survey", "quiz") || id.HasAny("poll", "payment") && (n != t.Node || id.HasAny("option", "method"))
	})
}

// inShareSheet reports whether the screen asks whom to send something to, or how to pay.
func inShareSheet(t *layout.Target) bool {
	asksWhom := func(heading string) bool {
		p := t.Words.Phrase(heading)
		if p.Words() > words.ShortLabel {
			return false
		}
		m, ok := p.Command(words.ShortLabel)
		return ok && (m.Meaning.Spends() || slices.Contains([]words.Meaning{"send", "share", "call", "delete", "block"}, m.Meaning))
	}
	return t.Within("share", "sharesheet", "reshare", "forward", "chooser", "resolver", "invite") || slices.ContainsFunc(t.Window.Headings, asksWhom)
}
