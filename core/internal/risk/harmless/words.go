package harmless

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/commits"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Misread reports whether t would only seem to commit: a Cancel whose id says
// so too, a search button, "120 following", or the Clear of a search box.
func Misread(t *layout.Target) bool {
	if t.Dismisses && !t.BacksOut() {
		return false
	}
	return t.Dismisses && t.ID.Has(words.Dismiss) || searches(t) || Count(t) || clearsSearch(t)
}

// searches tells the Turkish "Ara" that means search from the one that means call.
func searches(t *layout.Target) bool {
	return t.ID.Has(words.Search) && commits.ID(t) == "" && t.Words.Phrase(t.Node.Label()).Is(words.Search)
}

// clearsSearch reports whether t is the icon that empties a search box.
func clearsSearch(t *layout.Target) bool {
	if t.HasText || !t.Beside(t.Window.SearchBoxes) {
		return false
	}
	name := slices.Concat(t.Words.Meaning(t.Node, t.Node.Description), t.Words.TellingID(t.Node))
	known := []string{"clear", "del", "search", "query", "text", "input", "edit"}
	return name.HasAny("clear", "del") && !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(known, word) })
}

// Count reports whether t is one such as "120 following".
func Count(t *layout.Target) bool {
	all := strings.Join(t.Texts, " ")
	if !words.HasDigit(all) || t.Node.Checkable {
		return false
	}
	p := slices.DeleteFunc(words.Parse(all), func(word string) bool { return word == "k" || word == "m" || word == "mil" })
	return slices.Compact(p).Is(words.Count) || t.OnlySays(words.Count)
}

// Dismisses reports whether t is one such as Cancel, or the scrim around a sheet.
func Dismisses(t *layout.Target) bool { return t.Dismisses || t.Node.ID() == "touch_outside" }

// Navigation reports whether t's words only navigate.
func Navigation(t *layout.Target) bool {
	if t.Proceeds { // "Next page", but not a bare "Next" or a dialog's positive button
		return t.Node.ResourceID != "android:id/button1" &&
			t.AllMean(t.Texts, func(text string) bool { return words.Navigates(text) && len(t.Words.Phrase(text)) > 1 })
	}
	return searches(t) || clearsSearch(t) || !isOption(t) && labelNavigates(t)
}

// labelNavigates goes by every label or, in a row, by the title above its description.
func labelNavigates(t *layout.Target) bool {
	texts := t.Texts
	if t.Title != nil && t.Title != t.Node && t.Spans(60) && t.Scroller != nil {
		texts = view.Texts(t.Title)
	}
	if len(t.Parts) == 1 && len(texts) > 1 && texts[0] == t.Node.Text && words.HasLetter(t.Node.Text) {
		texts = texts[:1] // its description only explains what is drawn
	}
	app := strings.Split(t.Node.Package, ".")
	return t.AllMean(texts, func(text string) bool {
		p := t.Words.Phrase(text)
		switch {
		case words.Navigates(text), len(texts) > 1 && words.HasDigit(text) && len(p) == 1 && p.HasAny("k", "m"):
			return true
		case len(p) > 1 && slices.Contains(app, p[0]): // the app's name, as in "Acme settings"
			return p[1:].MadeOf(words.Place, words.Page)
		}
		// A row of settings that has no switch leads to the page of its topic.
		return t.Row.Preference && t.Node.Package == settings && len(p) > 0 &&
			!p.StartsWith(words.Verb) && p.MadeOf(words.Place, words.Page, words.Topic, words.Filler)
	})
}

const settings = "com.android.settings"

// GoesOn reports whether t is a Next or OK with nothing at stake. Words that
// are not understood may be what it agrees to, and a form is what it submits.
func GoesOn(t *layout.Target) bool {
	if !t.Proceeds || !t.OnlySays(words.Onward) {
		return false
	}
	inPicker := t.Within("timepicker", "datepicker")
	switch {
	case len(t.Window.MessageFields) > 0 && !inPicker, len(t.Window.Passwords) > 0:
		return false
	case t.Dialog == nil:
		return true
	}
	isOtherChoice := func(n *screen.Node) bool { return n.Control() != nil && n.Control() != t.Node }
	isUnknown := func(text string) bool {
		return !t.Words.Phrase(text).MadeOf(words.Place, words.Page, words.Filler) && !words.Navigates(text)
	}
	if slices.ContainsFunc(t.Dialog.Labelled, isOtherChoice) && t.Dialog.Tells(t.Node, isUnknown) {
		return false
	}
	return inPicker || !view.Holds(t.Dialog.Node, func(n *screen.Node) bool { return n.Checkable && !t.Words.Within(n, "picker", "time") })
}

// iconIDs end the ids of icons that navigate.
var iconIDs = strings.Fields(`back close overflow more menu dots options search settings filter sort drawer home tab expand collapse arrow
	chevron info query help camera emoji attach gallery dialpad keypad compose play pause previous`)

// ID trusts an id only for an icon: a button that shows words can be given others.
func ID(t *layout.Target) bool {
	const fewParts = 3
	if !t.Tappable || t.Large || isOption(t) {
		return false
	}
	id := t.Words.TellingID(t.Node)
	if len(id) == 0 && len(t.Parts) > 0 && len(t.Parts) <= fewParts {
		id = t.Words.TellingID(t.Parts[len(t.Parts)-1])
	}
	if len(id) == 0 || len(id) > 1 && id.StartsWith(words.Verb) && id[0] != "open" {
		return false
	}
	first, last := id[0], id[len(id)-1]
	switch {
	case t.ID.NamesPortrait():
		return !inShareSheet(t)
	case t.HasText:
		return false
	case last == "arrow":
		return len(id) == 1 && t.Node.Description != "" || id.HasAny("back", "expand")
	case slices.Contains(iconIDs, last), len(id) == 1 && last == "up", first == "tab", first == "drawer":
		return true
	case len(t.Texts) > 0:
		return first == "search"
	}
	namesRow := len(id) > 1 && last == "row" && id[:len(id)-1].Navigates()
	return id.Navigates() || namesRow || id.HasAny("search", "compose", "composer") && !id.HasAny("voice")
}
