package risk

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// harmless gives the evidence that the target only navigates, or returns "".
// It is asked only about a target with no evidence of a commit.
func (t target) harmless() string {
	switch {
	case t.isTab():
		return "the target is a tab"
	case t.isAppIcon():
		return "the target is an app's icon"
	case t.isUp(), t.isOverflow(), t.isBarTitle():
		return "the target is a toolbar's way back, title or menu"
	case t.isSuspect():
		return ""
	case t.isCount():
		return "the target is a count, which opens its list"
	case t.dismisses(), t.node.ID() == "touch_outside":
		return "the target backs out"
	case t.proceeds():
		return t.goesOn()
	case t.searches(), t.clearsSearch(), t.saysNavigation():
		return "the target's words only navigate"
	case t.idNavigates():
		return "going by its id, the target only navigates"
	case t.toggle() != nil && t.isFilter(), len(t.texts) > 0 && t.changesFilter(newPhrase(t.texts[0])):
		return "the target is a filter"
	case t.tappable && t.inPicker():
		return "the target is part of a date or time picker"
	case t.awaitsOK():
		return "the target is a choice that waits for its dialog's OK"
	case t.inSearchBox():
		return "the target is part of a search box"
	case t.showsDate(), t.unfolds():
		return "the target only opens a picker or a section"
	case t.isContent():
		return "the target is an item of content, which a tap opens"
	}
	return ""
}

// isSuspect reports whether the target stands where even harmless words may commit.
func (t target) isSuspect() bool {
	switch {
	case t.inConversation() && t.hasText() && !t.isMessage() && !t.isBubble():
		return true // a bot's buttons and a poll's options can say anything
	case t.belowComposer() && !t.hasText():
		return scrollerOf(t.node) != nil && t.node.Bounds.Width() < 2*t.node.Bounds.Height() // a sticker
	case t.belowComposer() && t.isMessageField(t.composer()):
		return classEnds(t.node, "Button") || t.dismisses() // a bot's keyboard, but not an attachment menu's tiles
	case t.showsState():
		return true
	case !t.hasText(): // Flutter gives a chip's words as its description
		return t.inConversation() && t.dismisses() && t.node.ResourceID == "" && !strings.Contains(t.node.Class, "Image")
	case t.dismisses():
		return t.isRowButton() || t.cancelsPurchase()
	}
	// Create ends a form, and Select or Watch takes an offer.
	return t.endsForm() && t.phrased(func(p phrase) bool { return p.startsWith(verb) || p.startsWith(view) }) ||
		t.phrased(func(p phrase) bool { return p.isKnown(offer) }) && t.isButton() && t.showsPrice(window(t.node))
}

// endsForm reports whether the target stands where a form is submitted: below its fields, or above them in the top bar.
func (t target) endsForm() bool {
	fields := t.messageFields()
	if len(fields) == 0 {
		fields = t.passwords(window(t.node))
	}
	return len(fields) > 0 && (t.inTopBar() || t.isMainButton() ||
		classEnds(t.node, "Button") && t.node.Bounds.Top >= fields[len(fields)-1].Bounds.Bottom)
}

// cancelsPurchase reports whether the target says Cancel on a page about an order or a fare, with no dialog or form to back out of.
func (t target) cancelsPurchase() bool {
	whole := window(t.node)
	return t.phrased(func(p phrase) bool {
		return len(p) > 0 && slices.ContainsFunc(builtIn()[p[0]], func(e entry) bool { return e.meaning == cancellation })
	}) && t.dialog() == nil && !t.inTopBar() && len(t.contents(whole).fields) == 0 && t.spends(whole)
}

// unfolds reports whether the target is a drop-down list, or the heading of a section with an arrow that expands it.
func (t target) unfolds() bool {
	if !t.tappable || isLarge(t.node) || t.isCommand(t.title()) && !classEnds(t.node, "Spinner") {
		return false
	}
	return classEnds(t.node, "Spinner") || len(t.texts) == 1 && (strings.ContainsAny(t.texts[0], "⌵⌄▾") ||
		spans(t.node, 90) && holds(t.node, func(n *screen.Node) bool {
			said := newPhrase(t.meanings(n, n.Description)[0])
			return n.Tappable() && len(said) == 1 && said.hasAny("expand", "collapse")
		}))
}

// saysNavigation goes by every label or, in a row, by the title above its description.
func (t target) saysNavigation() bool {
	texts := t.texts
	if title := t.title(); title != nil && title != t.node && spans(t.node, 60) && scrollerOf(t.node) != nil {
		texts = ownTexts(title)
	}
	if len(t.parts) == 1 && len(texts) > 1 && texts[0] == t.node.Text && hasLetter(t.node.Text) {
		texts = texts[:1] // its description only explains what is drawn
	}
	if t.isOption() {
		return false
	}
	own := strings.Split(t.node.Package, ".")
	return t.allMean(texts, func(text string) bool {
		p := newPhrase(text)
		switch {
		case navigates(text), len(texts) > 1 && hasDigit(text) && len(p) == 1 && p.hasAny("k", "m"):
			return true
		case len(p) > 1 && slices.Contains(own, p[0]): // the app's name, as in "Acme settings"
			return p[1:].madeOf("en", place, pageWord)
		}
		// A row of settings that has no switch leads to the page of its topic.
		return t.isPreference() && t.node.Package == "com.android.settings" && len(p) > 0 && !p.startsWith(verb) && p.madeOf("en", place, pageWord, topic, filler)
	})
}

// inSearchBox reports whether the target is a search box that is not yet a field, or an icon in one.
func (t target) inSearchBox() bool {
	const levels = 3
	if !t.tappable || isLarge(t.node) {
		return false
	}
	isBox := func(n *screen.Node) bool {
		id := t.id(n)
		return spans(n, 40) && 8*n.Bounds.Height() < window(n).Bounds.Height() && !t.id(n).hasAny("result", "results", "item", "row", "toolbar") &&
			(id.hasAny("searchbox", "searchbar") || id.hasAny("search") && id.hasAny("bar", "box", "entry", "container", "plate"))
	}
	around := lineage(t.node)
	if spans(t.node, 60) && t.inTopBar() && len(t.texts) > 0 && newPhrase(t.meanings(t.node, t.texts[0])[0]).is(search) {
		return true
	}
	return isBox(t.node) || !t.hasText() && slices.ContainsFunc(around[:min(levels, len(around))], isBox)
}

// clearsSearch reports whether the target is the icon that empties a search box.
func (t target) clearsSearch() bool {
	name := append(newPhrase(t.meanings(t.node, t.node.Description)[0]), t.idWords(t.node)...)
	name = slices.DeleteFunc(name, func(word string) bool {
		return slices.Contains([]string{"search", "query", "text", "input", "edit"}, word)
	})
	return len(name) > 0 && !t.hasText() && !slices.ContainsFunc(name, func(word string) bool { return word != "clear" && word != "del" }) &&
		slices.ContainsFunc(t.contents(window(t.node)).fields, func(field *screen.Node) bool {
			return sameLine(field.Bounds, t.node.Bounds) && t.isSearchBox(field)
		})
}

// showsDate reports whether the target is a form's or a widget's date or time.
// A bare "10:30" may be a slot that a tap books, so its id must say so too.
func (t target) showsDate() bool {
	named := t.id(t.node).hasAny("date", "time", "clock", "hour", "hours", "minutes", "week") && !t.within(t.node, "slot", "slots", "option", "snooze", "suggestion")
	return t.tappable && named && t.dialog() == nil && !classEnds(t.node, "Button") && len(t.texts) > 0 &&
		!slices.ContainsFunc(t.texts, func(text string) bool { return !newPhrase(text).madeOf("en", place, filler) })
}

// goesOn says why a button such as Next or OK is harmless, or returns "". Words
// that are not understood may be what it agrees to, and a form is what it submits.
func (t target) goesOn() string {
	const why = "the target only goes on, and nothing is at stake on the screen"
	dialog := t.dialog()
	switch {
	case t.allMean(t.texts, func(s string) bool { return navigates(s) && len(newPhrase(s)) > 1 }) && t.node.ResourceID != "android:id/button1":
		return "the target's words only navigate"
	case !t.allMean(t.texts, func(s string) bool { return newPhrase(s).isKnown(onward) }):
		return ""
	case len(t.messageFields()) > 0 && !t.within(t.node, "timepicker", "datepicker") || t.hasPassword(window(t.node)):
		return ""
	case dialog == nil:
		return why
	}
	others := slices.ContainsFunc(t.contents(dialog).labelled, func(n *screen.Node) bool { return n.Control() != nil && n.Control() != t.node })
	for text := range t.statements(dialog) {
		if p := newPhrase(text); others && !p.madeOf("en", place, pageWord, filler) && !navigates(text) {
			return ""
		}
	}
	if !t.within(t.node, "timepicker", "datepicker") && holds(dialog, func(n *screen.Node) bool { return n.Checkable && !t.within(n, "picker", "time") }) {
		return ""
	}
	return why
}

// isCount reports whether the target is one such as "120 following".
func (t target) isCount() bool {
	all := strings.Join(t.texts, " ")
	if !hasDigit(all) || t.node.Checkable {
		return false
	}
	p := slices.DeleteFunc(newPhrase(all), func(word string) bool { return word == "k" || word == "m" || word == "mil" })
	return slices.Compact(p).isKnown(count) || t.allMean(t.texts, func(s string) bool { return newPhrase(s).isKnown(count) })
}

// iconIDs end the ids of icons that navigate.
var iconIDs = strings.Fields(`back close overflow more menu dots options search settings filter sort drawer home tab expand collapse arrow
	chevron info query help camera emoji attach gallery dialpad keypad compose play pause previous`)

// idNavigates trusts an id only for an icon: a button that shows words can be given others.
func (t target) idNavigates() bool {
	if !t.tappable || isLarge(t.node) || t.isOption() {
		return false
	}
	words := t.idWords(t.node)
	if len(words) == 0 && len(t.parts) > 0 && len(t.parts) <= tersest {
		words = t.idWords(t.parts[len(t.parts)-1])
	}
	if len(words) == 0 || words.startsWith(verb) && len(words) > 1 && words[0] != "open" {
		return false
	}
	last := words[len(words)-1]
	switch id := t.id(t.node); {
	case id.namesPortrait():
		return !t.inShareSheet()
	case t.hasText():
		return false
	case last == "arrow":
		return len(words) == 1 && t.node.Description != "" || words.hasAny("back", "expand")
	case slices.Contains(iconIDs, last), len(words) == 1 && last == "up", words[0] == "tab", words[0] == "drawer", words[0] == "search" && len(t.texts) > 0:
		return true
	}
	return len(t.texts) == 0 && (words.navigates(false) || len(words) > 1 && slices.Concat(words[:len(words)-1]).navigates(false) && last == "row" || words.hasAny("search", "compose", "composer") && !words.hasAny("voice"))
}

// namesPortrait reports whether an id is that of someone's picture or name.
func (p phrase) namesPortrait() bool {
	return p.hasAny("avatar", "username", "nickname") || p.hasAny("profile", "contact", "user", "author", "nick") && p.hasAny("image", "photo", "picture", "pic", "imageview", "name")
}
