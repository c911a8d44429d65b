package layout

import (
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Row says what kind of row a target is, if any.
type Row struct {
	Item       *screen.Node // the row or card of a list that it is, or nil. A button inside one is not the item
	Lines      int          // of text in the Item, leaving out those of its buttons
	Rich       bool         // the Item holds more than a command and its description could
	Dated      bool         // it shows a date or a time
	Message    bool         // it is a message in a conversation, rather than a button in one
	Preference bool         // it is a row of a page of settings, as Android's library draws them
}

func rowOf(h *Hit) Row {
	isDate := func(n *screen.Node) bool {
		return view.IsLabelled(n) && h.Words.ID(n).HasAny("date", "time", "timestamp")
	}
	isSnippet := func(n *screen.Node) bool { return n.ID() == "message_text" || h.Words.ID(n).HasAny("snippet") }

	row := Row{Item: itemOf(h.Node)}
	row.Dated = slices.ContainsFunc(h.Texts, words.HasDateOrTime) || h.HasPart(isDate)
	row.Message = !view.IsButton(h.Node) && (len(h.Texts) > 1 && row.Dated && h.Node.LongClickable || h.HasPart(isSnippet))
	row.Preference = !view.InSystemUI(h.Node) && h.HasPart(func(n *screen.Node) bool { return n.ResourceID == "android:id/title" })
	if row.Item != nil {
		row.Lines = countLines(row.Item)
		row.Rich = !row.Preference && row.isRich(h)
	}
	return row
}

func itemOf(target *screen.Node) *screen.Node {
	n := target.Control()
	if n == nil || view.IsScroller(n) || view.IsCanvas(n) {
		n = target
	}
	list := view.Scroller(n)
	if list == nil || view.IsButton(n) && len(n.Children) == 0 {
		return nil
	}
	if outer := n.Parent.Control(); outer != nil && outer.Order > list.Order && 2*n.Bounds.Area() < outer.Bounds.Area() && !isMedia(n) {
		if !view.Spans(n, 75) || view.IsLarge(outer) || n.Bounds.Top > outer.Bounds.Top+outer.Bounds.Height()/3 {
			return nil
		}
		n = outer // n is its title
	}
	isTile := view.Spans(n, 15) && 2*n.Bounds.Height() >= n.Bounds.Width() && n.Row() == n
	if view.Spans(n, 40) && !view.IsSideways(list) || isTile || isMedia(n) {
		return n
	}
	return nil
}

// isMedia reports whether n, in a list, is as big as a post's picture. On a page that stands still it is a big button.
func isMedia(n *screen.Node) bool {
	list := view.Scroller(n)
	return view.Spans(n, 25) && 6*n.Bounds.Height() >= view.Window(n).Bounds.Height() && (list.Scrollable || view.IsList(list))
}

func countLines(item *screen.Node) (count int) {
	for n := range view.Inner(item) {
		if control := n.Control(); (control == item.Control() || view.Spans(control, 75)) && !view.IsButton(n) && isLine(n) {
			count++
		}
	}
	return count
}

// isLine reports whether n is a line of text, which some toolkits give as a description.
func isLine(n *screen.Node) bool {
	text := n.Text
	if text == "" && len(n.Children) == 0 && !n.Tappable() && !view.IsPicture(n) && n.Bounds.Width() > 2*n.Bounds.Height() {
		text = n.Description
	}
	return words.HasLetterOrDigit(text)
}

func (row Row) isRich(h *Hit) bool {
	const headline = 8 // words
	item, title := row.Item, h.Title
	switch {
	case title != nil && h.Words.Phrase(title.Text).Words() >= headline:
		return true
	case !h.Tappable:
		return row.Message
	case row.Lines >= 3, row.Lines == 2 && row.Dated:
		return true
	case row.Lines <= 1 && isMedia(item) && (row.Lines == 0 || view.Holds(item, view.IsPicture)):
		return true
	case row.Lines == 0 && title != nil && view.Spans(item, 60) && len(words.Clauses(title.Description)) >= 3:
		return words.HasDigit(title.Description) && 16*item.Bounds.Height() >= view.Window(item).Bounds.Height()
	}
	return (row.Lines > 0 || item.LongClickable) && view.Holds(item, func(n *screen.Node) bool {
		id := h.Words.ID(n)
		return id.NamesPortrait() || id.HasAny("snippet", "subject", "sender", "senders", "thumbnail", "artist")
	})
}

// IsCommand reports whether the title of t, or of a row beside it, is the app's own wording or starts with a verb.
func (t *Target) IsCommand(title *screen.Node) bool {
	return title != nil && slices.ContainsFunc(view.Texts(title), func(text string) bool {
		p := t.Words.Phrase(text)
		_, commits := p.Command(words.ShortLabel)
		commands := p.Words() <= words.ShortLabel && (p.StartsWith(words.Verb) || commits && !t.Row.Rich)
		return commands || p.HasVerb() && p[0] == "i" || len(t.Words.Originals(title, text)) > 0
	})
}

// IsSuggestion reports whether t is in the list that a search box offers.
func (t *Target) IsSuggestion() bool {
	list := t.Scroller
	named := func(n *screen.Node) bool { return t.Words.ID(n).HasAny("suggestion", "suggestions") }
	offers := func(box *screen.Node) bool {
		return box.Focused && (view.IsList(list) && box.Bounds.Bottom <= list.Bounds.Top || view.Holds(list, named))
	}
	return list != nil && t.Spans(60) && slices.ContainsFunc(t.Window.SearchBoxes, offers) && !t.IsCommand(t.Title)
}
