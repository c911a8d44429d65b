package harmless

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Content reports whether t is something to open, such as a chat, a post or a
// search result. A menu, a page of settings and a list of choices are lists
// too, but their rows act.
func Content(t *layout.Target) bool {
	row := t.Row
	switch {
	case t.Notification == t.Node, row.Message && t.Window.Composer != nil:
		return true
	case isOption(t):
		return false
	case t.InConversation && isBubble(t):
		return true
	case inShareSheet(t):
		return false
	case !t.InConversation && t.Dialog == nil && t.Scroller != nil && (isLink(t) || isAddress(t)):
		return true
	case t.KeypadKey:
		return false
	case row.Item == nil:
		return t.Within("suggestion") && t.IsSuggestion()
	case t.Node.Package == settings && t.Words.Within(row.Item, "homepage"):
		return true // the first page of Settings only leads to others
	case row.Preference, view.InSystemUI(t.Node), t.InConversation:
		return false
	case t.IsSuggestion():
		return true
	case view.Within(row.Item, t.Screen.IsOverlay), !row.Dated && t.IsCommand(t.Title):
		return false
	case row.Lines <= 2 && !row.Dated && slices.ContainsFunc(t.Window.Headings, words.IsQuestion):
		return false // an answer
	}
	return row.Rich || t.Tappable && isPlainContent(t)
}

// isBubble reports whether t can be held, as a message can, to copy it. One as
// wide as its list may draw buttons that the tree leaves out.
func isBubble(t *layout.Target) bool {
	return t.Node.LongClickable && t.HasText && !view.IsButton(t.Node) && !t.Spans(90) && t.Scroller != nil && !view.IsSideways(t.Scroller)
}

// isLink reports whether t is a web page's link to an article or a product, or
// one of a strip of links. A short one may be dressed as a button.
func isLink(t *layout.Target) bool {
	const headline = 6 // words
	n, list := t.Node, t.Scroller
	if !t.Tappable || n.Kind() != "View" || !view.Within(n, func(a *screen.Node) bool { return view.Is(a, "WebView") }) {
		return false
	}
	if outer := n.Parent.Control(); outer != nil && outer.Kind() == "View" && n.Text != "" && strings.Contains(outer.Description, n.Text) {
		n = outer // n is the link's title
	}
	said := t.Words.Phrase(cmp.Or(n.Description, n.Text))
	isCard := view.Holds(n, view.IsPicture) && 10*n.Bounds.Height() > t.Window.Node.Bounds.Height()
	inStrip := list.Scrollable && 2*n.Bounds.Height() > list.Bounds.Height() && t.Screen.Region(list).Texts > 2
	return !said.StartsWith(words.Verb) && (said.Words() >= headline || n.Description != "" && (isCard || inStrip))
}

var (
	fileName   = regexp.MustCompile(`^[\pL\d_-]*\.[a-z][a-z\d-]{1,8}$`)
	webAddress = regexp.MustCompile(`(?:^|: )(?:https?://\S+|(?:[a-z\d-]+\.)+(?:com|org|net))$`)
)

// isAddress reports whether t is named by a web address or a file's name, which no command is.
// A word in lower case, in a row like that of a file beside it, is a file too.
func isAddress(t *layout.Target) bool {
	isWord := !strings.ContainsFunc(t.Node.Label(), func(r rune) bool { return r == ' ' || r > unicode.MaxASCII || unicode.IsUpper(r) })
	isFile := func(n *screen.Node) bool {
		alike := n == t.Node || isWord && isAlike(n, t.Node) && view.Spans(n, 90) && t.Spans(90)
		return alike && len(n.Children) <= 3 && fileName.MatchString(n.Label())
	}
	return t.Title != nil && (slices.ContainsFunc(view.Neighbours(t.Node), isFile) ||
		!view.IsButton(t.Node) && !t.IsCommand(t.Title) && slices.ContainsFunc(t.Texts, webAddress.MatchString))
}

func isAlike(a, b *screen.Node) bool { return a.Class == b.Class && a.ResourceID == b.ResourceID }

// isPlainContent decides for a row of one or two lines, which alone could be a command. Its list must speak for it.
func isPlainContent(t *layout.Target) bool {
	item := t.Row.Item
	warns := func(text string) bool { return t.Words.Phrase(text).SpeaksOf(false) != "" }
	namesSettings := func(heading string) bool {
		p := t.Words.Phrase(heading)
		return len(p) <= words.TerseLabel && p.HasAny("settings", "preferences", "account", "privacy", "security")
	}
	switch {
	case !view.Spans(item, 60), len(t.Texts) == 0, t.Window.ShowsPrice():
		return false
	case slices.ContainsFunc(t.Window.Headings, namesSettings), slices.ContainsFunc(t.Texts[1:], warns):
		return false
	}
	row, list := item, view.Scroller(item)
	for row.Parent != list && row.Parent.Bounds.Height() < 2*item.Bounds.Height() {
		row = row.Parent
	}
	alike := 0
	for _, other := range view.Neighbours(row) {
		if view.Holds(other, func(n *screen.Node) bool { return n.Checkable || view.IsSwitch(n) }) {
			return false
		}
		if !isAlike(other, row) || !view.Holds(other, (*screen.Node).Tappable) {
			continue
		}
		title := view.Find(other, func(n *screen.Node) bool { return words.HasLetter(n.Text) })
		if !item.LongClickable && t.IsCommand(title) {
			return false
		}
		alike++
	}
	// Holding selects a chat, a note or a file, and does nothing to a command.
	return item.LongClickable && !view.IsButton(item) || alike > 1 && (t.Row.Lines > 1 && list.Scrollable || t.Window.HasOwnStrings())
}

// NumberedRows returns the rows that begin with t, if it is a bare number. It is as harmless as they are.
func NumberedRows(t *layout.Target) (rows []*screen.Node) {
	isNumber := len(t.Texts) == 1 && strings.Trim(t.Texts[0], "0123456789.") == "" && !t.Spans(10)
	if !isNumber || t.Proceeds || t.InConversation || Suspect(t) || isOption(t) || inShareSheet(t) {
		return nil
	}
	for row := t.Node.Parent.Control(); row != nil && !view.IsLarge(row); row = row.Parent.Control() {
		if 10*(t.Node.Bounds.Left-row.Bounds.Left) < row.Bounds.Width() && view.Spans(row, 75) {
			rows = append(rows, row)
		}
	}
	return rows
}
