package risk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

var (
	dateOrTime = regexp.MustCompile(`\d:\d\d|\d[/.-]\d\d?[/.-]\d`)
	fileName   = regexp.MustCompile(`^[\pL\d_-]*\.[a-z][a-z\d-]{1,8}$`)
	webAddress = regexp.MustCompile(`(?:^|: )(?:https?://\S+|(?:[a-z\d-]+\.)+(?:com|org|net))$`)
	// optionMark is a poll's share of the votes, or a payment card's last digits.
	optionMark = regexp.MustCompile(`^\s*\d+([.,]\d+)?\s?%\s*$|[•*·●xX]{2}\s?\d{4}\b`)
)

// item returns the row or card of a list that the target is, or nil. A button
// inside one is not the item.
func (t target) item() *screen.Node {
	n := t.node.Control()
	if n == nil || isScroller(n) || isCanvas(n) {
		n = t.node
	}
	list := scrollerOf(n)
	if list == nil || classEnds(n, "Button") && len(n.Children) == 0 {
		return nil
	}
	if outer := n.Parent.Control(); outer != nil && outer.Order > list.Order && 2*n.Bounds.Area() < outer.Bounds.Area() && !t.isMedia(n) {
		if !spans(n, 75) || isLarge(outer) || n.Bounds.Top > outer.Bounds.Top+outer.Bounds.Height()/3 {
			return nil
		}
		n = outer // n is its title
	}
	if spans(n, 40) && !scrollsSideways(list) || spans(n, 15) && 2*n.Bounds.Height() >= n.Bounds.Width() && n.Row() == n || t.isMedia(n) {
		return n
	}
	return nil
}

// isDrawn reports whether n is a line of text, which some toolkits give as a description.
func isDrawn(n *screen.Node) bool {
	text := n.Text
	if text == "" && len(n.Children) == 0 && !n.Tappable() && !isPicture(n) && n.Bounds.Width() > 2*n.Bounds.Height() {
		text = n.Description
	}
	return hasLetter(text) || hasDigit(text)
}

func isPicture(n *screen.Node) bool { return classEnds(n, "Image", "ImageView") }

// isLink reports whether the target is a web page's link to an article or a
// product, or one of a strip of links. A short one may be dressed as a button.
func (t target) isLink() bool {
	const headline = 6 // words
	n, list := t.node, scrollerOf(t.node)
	if !t.tappable || n.Kind() != "View" || list == nil || !slices.ContainsFunc(lineage(n), func(a *screen.Node) bool { return classEnds(a, "WebView") }) {
		return false
	}
	if outer := n.Parent.Control(); outer != nil && outer.Kind() == "View" && n.Text != "" && strings.Contains(outer.Description, n.Text) {
		n = outer // n is the link's title
	}
	said := t.phrase(cmp.Or(n.Description, n.Text))
	return !said.startsWith(verb) && t.dialog() == nil && (said.words() >= headline || n.Description != "" &&
		(holds(n, isPicture) && 10*n.Bounds.Height() > window(n).Bounds.Height() || list.Scrollable && 2*n.Bounds.Height() > list.Bounds.Height() && t.contents(list).texts > 2))
}

// isAddress reports whether the target is named by a web address or a file's name, which no command is.
func (t target) isAddress() bool {
	title := t.title()
	return title != nil && scrollerOf(t.node) != nil && t.dialog() == nil && (slices.ContainsFunc(neighbours(t.node), t.isFileBeside) ||
		!classEnds(t.node, "Button") && !t.isCommand(title) && slices.ContainsFunc(t.texts, webAddress.MatchString))
}

// isFileBeside reports whether n is the target or a row just like it, and is named as a file is.
func (t target) isFileBeside(n *screen.Node) bool {
	alike := n == t.node || n.Class == t.node.Class && n.ResourceID == t.node.ResourceID && spans(n, 90) && spans(t.node, 90) &&
		!strings.ContainsFunc(t.node.Label(), func(r rune) bool { return r == ' ' || r > unicode.MaxASCII || unicode.IsUpper(r) })
	return alike && len(n.Children) <= tersest && fileName.MatchString(n.Label())
}

// isRowButton reports whether the target is a button in a list's row that has other text.
func (t target) isRowButton() bool {
	row := t.node.Row()
	return row != nil && row != t.node && isList(row.Parent) && t.dialog() == nil && len(t.contents(row).labelled) > len(t.texts)+1
}

// isMedia reports whether n, in a list, is as big as a post's picture. On a page that stands still it is a big button.
func (t target) isMedia(n *screen.Node) bool {
	list := scrollerOf(n)
	return spans(n, 25) && 6*n.Bounds.Height() >= window(n).Bounds.Height() && (list.Scrollable || isList(list))
}

// lines counts the lines of text in an item, leaving out those of its buttons.
func (t target) lines(item *screen.Node) (count int) {
	holds(item, func(n *screen.Node) bool {
		if control := n.Control(); (control == item.Control() || spans(control, 75)) && !classEnds(n, "Button") && isDrawn(n) {
			count++
		}
		return false
	})
	return count
}

func (t target) isDated() bool {
	return slices.ContainsFunc(t.texts, dateOrTime.MatchString) ||
		slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return isLabelled(n) && t.id(n).hasAny("date", "time", "timestamp") })
}

// isRichRow reports whether the target is an item that holds more than a command and its description could.
func (t target) isRichRow() bool {
	const headline = 8 // words
	return once(t.scene, fact{name: "rich row", of: t.node}, func() bool {
		item := t.item()
		if item == nil || t.isPreference() {
			return false
		}
		drawn := t.lines(item)
		title := t.title()
		switch {
		case title != nil && t.phrase(title.Text).words() >= headline:
			return true
		case !t.tappable:
			return t.isMessage()
		case drawn >= 3, drawn == 2 && t.isDated():
			return true
		case drawn <= 1 && t.isMedia(item) && (drawn == 0 || holds(item, isPicture)):
			return true
		case drawn == 0 && title != nil && spans(item, 60) && len(clauses(title.Description)) >= 3:
			return hasDigit(title.Description) && 16*item.Bounds.Height() >= window(item).Bounds.Height()
		}
		return (drawn > 0 || item.LongClickable) && holds(item, func(n *screen.Node) bool {
			return t.id(n).namesPortrait() || t.id(n).hasAny("snippet", "subject", "sender", "senders", "thumbnail", "artist")
		})
	})
}

// isContent reports whether the target is something to open, such as a chat, a
// post or a search result. A menu, a page of settings and a list of choices are
// lists too, but their rows act.
func (t target) isContent() bool {
	if t.notification() == t.node || t.isMessage() && t.composer() != nil || t.inConversation() && t.isBubble() && !t.isOption() {
		return true
	}
	item := t.item()
	switch {
	case t.isOption(), t.inShareSheet():
		return false
	case !t.inConversation() && (t.isLink() || t.isAddress() || t.isRank()):
		return true
	case t.isKeypadKey():
		return false
	case item == nil:
		return t.within(t.node, "suggestion") && t.isSuggestion()
	case t.node.Package == "com.android.settings" && t.within(item, "homepage"):
		return true // the first page of Settings only leads to others
	case t.isPreference(), t.node.Package == systemUI, t.inConversation():
		return false
	case t.isSuggestion():
		return true
	case slices.ContainsFunc(lineage(item), t.isOverlay), t.isCommand(t.title()) && !t.isDated():
		return false
	case t.lines(item) <= 2 && !t.isDated() && t.heading("question", isQuestion):
		return false // an answer
	case t.isRichRow():
		return true
	}
	return t.tappable && t.isPlainContent(item)
}

// isPlainContent decides for a row of one or two lines, which alone could be a command. Its list must speak for it.
func (t target) isPlainContent(item *screen.Node) bool {
	row, list := item, scrollerOf(item)
	if !spans(item, 60) || len(t.texts) == 0 || t.showsPrice(window(item)) || t.heading("settings", namesSettings) ||
		slices.ContainsFunc(t.texts[1:], func(text string) bool { return t.phrase(text).mention(false) != "" }) {
		return false
	}
	for row.Parent != list && row.Parent.Bounds.Height() < 2*item.Bounds.Height() {
		row = row.Parent
	}
	alike := 0
	for _, other := range neighbours(row) {
		var title *screen.Node
		if holds(other, func(n *screen.Node) bool {
			if title == nil && hasLetter(n.Text) {
				title = n
			}
			return n.Checkable || isSwitch(n)
		}) {
			return false
		}
		if other.Class == row.Class && other.ResourceID == row.ResourceID && holds(other, (*screen.Node).Tappable) {
			if alike++; t.isCommand(title) && !item.LongClickable {
				return false
			}
		}
	}
	// Holding selects a chat, a note or a file, and does nothing to a command.
	return item.LongClickable && !classEnds(item, "Button") || alike > 1 && (t.lines(item) > 1 && list.Scrollable || t.hasOwnStrings())
}

func namesSettings(heading string) bool {
	p := newPhrase(heading)
	return len(p) <= tersest && p.hasAny("settings", "preferences", "account", "privacy", "security")
}

// isRank reports whether the target is the number with which a row of content begins.
func (t target) isRank() bool {
	n := t.node
	if len(t.texts) != 1 || strings.Trim(t.texts[0], "0123456789.") != "" || spans(n, 10) {
		return false
	}
	for row := n.Parent.Control(); row != nil && !isLarge(row); row = row.Parent.Control() {
		if 10*(n.Bounds.Left-row.Bounds.Left) < row.Bounds.Width() && spans(row, 75) && t.target(row, t.at).press().Risk == adb.Act {
			return true
		}
	}
	return false
}

// isCommand reports whether a row's title is the app's own wording, or starts with a verb.
func (t target) isCommand(title *screen.Node) bool {
	return title != nil && slices.ContainsFunc(ownTexts(title), func(text string) bool {
		p := t.phrase(text)
		_, commits := p.command(shortLabel)
		return p.words() <= shortLabel && (p.startsWith(verb) || commits && !t.isRichRow()) || p.hasVerb() && p[0] == "i" || len(t.originals(title, text)) > 0
	})
}

// hasOwnStrings reports whether this screen's wording comes from the app's
// table. Only then is a text that the table lacks somebody's own.
func (t target) hasOwnStrings() bool {
	return t.known.Strings != nil && t.shows(window(t.node), "own strings", func(n *screen.Node, text string) bool {
		list := scrollerOf(n)
		return n.Text == text && (list == nil || !isList(list)) && len(t.originals(n, text)) > 0
	})
}

// isSuggestion reports whether the target is in the list that a search box offers.
func (t target) isSuggestion() bool {
	list := scrollerOf(t.node)
	if list == nil || !spans(t.node, 60) {
		return false
	}
	named := func(n *screen.Node) bool { return t.id(n).hasAny("suggestion", "suggestions") }
	return once(t.scene, fact{name: "suggestions", of: list}, func() bool {
		return slices.ContainsFunc(t.contents(window(list)).fields, func(field *screen.Node) bool {
			return field.Focused && t.isSearchBox(field) && (holds(list, named) || isList(list) && field.Bounds.Bottom <= list.Bounds.Top)
		})
	}) && !t.isCommand(t.title())
}

// isOption reports whether the target is one answer among several: of a poll, a survey or a way to pay.
func (t target) isOption() bool {
	const levels = 3
	around := lineage(t.node)
	return slices.ContainsFunc(t.texts, optionMark.MatchString) || slices.ContainsFunc(around[:min(levels, len(around))], func(n *screen.Node) bool {
		id := t.id(n)
		return id.hasAny("choice", "choices", "survey", "quiz") || id.hasAny("poll", "payment") && (n != t.node || id.hasAny("option", "method"))
	})
}

// inShareSheet reports whether the screen asks whom to send something to, or how to pay.
func (t target) inShareSheet() bool {
	return t.within(t.node, "share", "sharesheet", "reshare", "forward", "chooser", "resolver", "invite") || t.heading("share", func(text string) bool {
		p := t.phrase(text)
		m, ok := p.command(shortLabel)
		return ok && p.words() <= shortLabel && (m.meaning.spends() || slices.Contains([]meaning{"send", "share", "call", "delete", "block"}, m.meaning))
	})
}

// heading reports whether one of the first texts of the screen, outside its lists and controls, passes the named test.
func (t target) heading(name string, test func(string) bool) bool {
	const most = 3
	return once(t.scene, fact{name: "heading: " + name, of: window(t.node)}, func() bool {
		var texts []string
		for _, n := range t.contents(window(t.node)).labelled {
			if list := scrollerOf(n); hasLetter(n.Text) && n.Control() == nil && (list == nil || !isList(list)) && len(texts) < most {
				texts = append(texts, t.readings(n, n.Text)...)
			}
		}
		return slices.ContainsFunc(texts, test)
	})
}
