// Package commits holds the signs that an input commits. A sign that is missed
// leaves the input to the signs of harmlessness, and without one of those it still asks.
//
// A sign reports whether it applies. One whose reason varies returns the reason, or "".
package commits

import (
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Label says what committing act the labels call for. "Don't delete" calls for none.
func Label(t *layout.Target) string {
	if t.BacksOut() {
		return ""
	}
	return command(t)
}

func command(t *layout.Target) string {
	short, first := words.ShortLabel, true
	if view.IsButton(t.Node) {
		short = words.ButtonLabel
	}
	for _, part := range t.Parts {
		if !view.IsLabelled(part) || part != t.Node && isWritten(t.Words, part) {
			continue
		}
		pointed := part != t.Node && part.Bounds.Contains(t.At)
		for i, clause := range words.Clauses(strings.Join(view.Texts(part), "\n")) {
			p := t.Words.Phrase(clause)
			terse := p.Words() <= words.TerseLabel
			// Below a title stands a description, unless it is as short as a button.
			counts := first || pointed || terse
			if t.Row.Rich {
				counts = i == 0 && (first || part == t.Title || pointed && terse && !t.Row.Dated)
			}
			if !counts || p.Is(words.Whole) || t.ChangesFilter(clause) {
				continue
			}
			if m, ok := p.Command(short); ok && !isName(t, m) {
				return m.Why()
			}
		}
		first = false
	}
	return ""
}

// isName reports whether a committing word is here part of a name: the tab
// "Following", or the app "Google Pay".
func isName(t *layout.Target, m words.Match) bool {
	return t.Bar.Tab && (m.Noun || m.Meaning == "follow") || t.AppIcon && (len(m.Before) > 0 || m.Alone)
}

// writtenIDs mark text that people wrote, which is no command.
var writtenIDs = strings.Fields("snippet summary subtitle preview digest subject sender senders body contact username msg")

// isWritten reports whether n is a line of a row such as a message's snippet.
func isWritten(r *words.Reader, n *screen.Node) bool {
	return (r.ID(n).HasAny(writtenIDs...) || n.ID() == "message_text") && n.Control() != nil && n.Control().Label() != n.Label()
}

// AppString says what the app's own strings make of the labels.
func AppString(t *layout.Target) string {
	for _, part := range t.Parts {
		if part != t.Node && part != t.Title && (t.Row.Rich || isWritten(t.Words, part)) {
			continue
		}
		for _, text := range view.Texts(part) {
			for _, e := range t.Words.Originals(part, text) {
				for _, clause := range words.Clauses(e.Default) {
					p := t.Words.Phrase(clause)
					if m, ok := p.Command(words.ButtonLabel); ok && !isName(t, m) && !p.Is(words.Whole) {
						return "going by the app's own strings, " + m.Why()
					}
				}
				if m, ok := nameCommand(e.Name, e.Default); ok && !isName(t, m) {
					return "going by the name of its string, " + m.Why()
				}
			}
		}
	}
	return ""
}

// nameCommand reads a string's name. One such as delete_dialog_cancel or
// payment_help_link only says where its harmless wording is used.
func nameCommand(name, wording string) (words.Match, bool) {
	p, said := words.ParseID(name), words.Parse(wording)
	m, ok := p.IDCommand(false)
	if ok && words.Navigates(wording) && (m.Noun || said.Is(words.Dismiss) || p.HasAny(said...)) {
		return words.Match{}, false
	}
	return m, ok
}

// androidIDs are Android's own controls whose ids do not say what they do.
var androidIDs = map[string]words.Phrase{"dialpad_floating_action_button": {"call"}, "dismiss_text": {"clear", "all"}}

// ID says what committing act the resource ids name.
func ID(t *layout.Target) string {
	const fewParts = 6
	for _, part := range t.Parts {
		if part.ResourceID == "" || part != t.Node && len(t.Parts) > fewParts && !part.Bounds.Contains(t.At) {
			continue // one of the many views in a card
		}
		p, known := androidIDs[part.ID()]
		if !known {
			p = t.Words.ID(part)
		}
		id := strings.ToLower(part.ID())
		isButton := strings.Contains(id, "btn") || strings.Contains(id, "button")
		m, ok := p.IDCommand(isButton)
		if !ok || isName(t, m) || t.Bar.Tab && p.HasAny("tab") || t.Row.Rich && m.Noun && !isButton {
			continue
		}
		return "going by its id, " + m.Why()
	}
	return ""
}

// Price tells a button such as "$4.99" or "Get for $4.99" from a product's card.
func Price(t *layout.Target) bool {
	all, longest := strings.Join(t.Texts, " "), words.ShortLabel
	if view.IsButton(t.Node) {
		longest = words.ButtonLabel
	}
	return words.IsPrice(all) && t.Words.Phrase(all).Words() <= longest && !t.ChangesFilter(t.Texts[0])
}

// Emoji reports whether t shows one, and no words.
func Emoji(t *layout.Target) bool {
	all := strings.Join(t.Texts, "")
	return !words.HasLetter(all) && strings.ContainsFunc(all, func(r rune) bool {
		return r >= 0x1f300 && unicode.Is(unicode.So, r) || strings.ContainsRune("❤♥⭐☺", r)
	})
}
