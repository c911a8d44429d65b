package risk

import (
	"slices"
	"strings"
	"unicode"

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
	case t.inConversation() && t.hasText() && !t.isMessage():
		return "" // a bot's buttons and a poll's options can say anything
	case t.isCount():
		return "the target is a count, which opens its list"
	case t.dismisses() && t.hasText() && t.isRowButton():
		return "" // such as Cancel beside an order
	case t.dismisses() && t.hasText() && t.dialog() == nil && t.composer() != nil && t.isMessageField(t.composer()) && !t.inTopBar():
		return "" // it may be a suggested reply below the field
	case t.dismisses():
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
	case t.showsDate():
		return "the target shows a date or time, and opens its picker"
	case t.isContent():
		return "the target is an item of content, which a tap opens"
	}
	return ""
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
		case navigates(text):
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
	if len(words) == 0 && len(t.parts) <= tersest {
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
	return p.hasAny("avatar", "username") || p.hasAny("profile", "contact", "user", "author") && p.hasAny("image", "photo", "picture", "pic", "imageview", "name")
}

// isTab reports whether the target is one of a strip of which exactly one is selected.
func (t target) isTab() bool {
	const levels = 3
	return t.tappable && !isLarge(t.node) && once(t.scene, fact{name: "tab", of: t.node}, func() bool {
		item := t.node
		for range levels {
			bar := item.Parent
			if bar == nil {
				break
			}
			if t.isTabBar(bar) {
				return true
			}
			if item = bar; 2*t.node.Bounds.Area() < item.Bounds.Area() {
				break
			}
		}
		return false
	})
}

func (s *scene) isTabBar(bar *screen.Node) bool {
	const mostTabs = 16
	return len(bar.Children) > 1 && len(bar.Children) <= mostTabs && once(s, fact{name: "tab bar", of: bar}, func() bool {
		tabs := slices.DeleteFunc(slices.Clone(bar.Children), func(n *screen.Node) bool {
			return n.Visible().Empty() || !holds(n, func(inner *screen.Node) bool { return inner.Tappable() || inner.Selected })
		})
		selected := slices.DeleteFunc(slices.Clone(tabs), func(n *screen.Node) bool {
			return !holds(n, func(inner *screen.Node) bool { return inner.Selected })
		})
		if len(tabs) < 2 || len(selected) != 1 {
			return false
		}
		if classEnds(bar, "TabWidget", "TabLayout") {
			return true
		}
		first, last := tabs[0].Bounds, tabs[len(tabs)-1].Bounds
		if slices.ContainsFunc(tabs, func(n *screen.Node) bool { return !sameLine(n.Bounds, first) || spans(n, 67) }) {
			return false
		}
		named := func(n *screen.Node) bool {
			return classEnds(n, "TabLayout", "$Tab") || s.id(n).hasAny("tab", "tabs", "tabbar", "pivot") || strings.HasPrefix(n.ID(), "navigation_bar_item")
		}
		if named(bar) || bar.Parent != nil && named(bar.Parent) || holds(tabs[0], named) {
			return true
		}
		// With no name, it must run along the top or the foot, and not be a post's Like, Comment and Share.
		whole := window(bar).Bounds
		across := max(first.Right, last.Right) - min(first.Left, last.Left)
		atEdge := first.Bottom < whole.Top+whole.Height()/5 || first.Top > whole.Bottom-whole.Height()/6
		list := scrollerOf(bar)
		return atEdge && 2*across > whole.Width() && (list == nil || !isList(list)) && !s.isOverlay(window(bar)) && !s.says(bar, "commands", func(p phrase) bool {
			m, ok := p.command(shortLabel)
			return ok && m.meaning != "follow"
		}) && !slices.ContainsFunc(tabs, func(n *screen.Node) bool {
			return holds(n, func(inner *screen.Node) bool {
				_, commits := s.id(inner).idCommand(true)
				return commits || inner.Checkable
			})
		})
	})
}

// isAppIcon reports whether the target is an icon of the home screen, or an app in the system's "Open with".
func (t target) isAppIcon() bool {
	r := t.node.Bounds
	if !t.tappable || len(t.texts) == 0 || spans(t.node, 34) || classEnds(t.node, "Button") {
		return false
	}
	if t.node.Package == "android" {
		return t.within(t.node, "resolver") && once(t.scene, fact{name: "open with", of: window(t.node)}, func() bool {
			return len(t.tree.FindAll(screen.Selector{ResourceID: "android:id/button_once"})) > 0
		})
	}
	return isLauncher(t.node) && 2*r.Height() >= r.Width() && !slices.ContainsFunc(lineage(t.node), func(a *screen.Node) bool {
		return classEnds(a, "AppWidgetHostView") || t.isOverlay(a) || t.id(a).hasAny("popup", "shortcuts", "menu")
	})
}

// toolbar returns the bar at the top of the screen that holds the target, or nil.
func (t target) toolbar() *screen.Node {
	whole := window(t.node).Bounds
	for a := range t.node.Ancestors() {
		if a.Bounds.Bottom > whole.Top+whole.Height()/4 {
			break
		}
		if classEnds(a, "Toolbar") || t.id(a).hasAny("toolbar") || a.ID() == "action_bar" {
			return a
		}
	}
	return nil
}

func (t target) inTopBar() bool {
	whole := window(t.node).Bounds
	return t.toolbar() != nil || t.node.Bounds.Bottom <= whole.Top+whole.Height()/8
}

// isUp reports whether the target is the icon with which a top bar begins.
func (t target) isUp() bool {
	n, whole := t.node, window(t.node)
	if !t.tappable || t.hasText() || spans(n, 20) || !t.inTopBar() || t.isOverlay(whole) || n.Package == systemUI {
		return false
	}
	margin := whole.Bounds.Width() / 16
	left, right := n.Bounds.Left-whole.Bounds.Left <= margin, whole.Bounds.Right-n.Bounds.Right <= margin
	rightToLeft := t.shows(whole, "right to left", func(_ *screen.Node, text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return r >= 0x590 && unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	})
	if !rightToLeft {
		return left
	}
	// One such text does not tell the layout's direction, so go by the button that Android's toolbar makes.
	return (left || right) && n.Parent == t.toolbar() && n.Parent.Children[0] == n && classEnds(n, "ImageButton") && n.ResourceID == ""
}

// isOverflow knows Android's own menu button: an image with no id, narrower than the actions before it.
func (t target) isOverflow() bool {
	n := t.node
	return t.tappable && t.toolbar() != nil && classEnds(n, "ImageView") && n.ResourceID == "" && n.Description != "" &&
		n.Parent != t.toolbar() && n.Parent.Children[len(n.Parent.Children)-1] == n && n.Bounds.Width() < n.Bounds.Height()
}

// isBarTitle reports whether the target is the name in the middle of a toolbar, which opens its details.
func (t target) isBarTitle() bool {
	bar := t.toolbar()
	return bar != nil && t.hasText() && spans(t.node, 33) && t.node.Bounds.Contains(bar.Bounds.Center()) &&
		!slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return classEnds(n, "Button") })
}
