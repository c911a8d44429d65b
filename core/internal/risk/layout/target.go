package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Target is a [Hit] with the facts about where it stands.
type Target struct {
	*Hit
	Window       *Window
	Dialog       *Region      // the dialog or sheet that holds it, or nil
	Notification *screen.Node // the one that holds it, or nil
	Bar          Bar
	Row          Row
	Choice       Choice

	InConversation bool // between a composer and the top bar
	BelowComposer  bool // where the keyboard would be
	AppIcon        bool // of the home screen, or in the system's "Open with"
	Button         bool // it looks like one, and is no row
	MainButton     bool // a wide one at the foot of the screen
	KeypadKey      bool // it shows one digit, with at most a key's letters
	Dismisses      bool // every label is one such as Cancel or Back
	Proceeds       bool // like OK or Continue, it takes its meaning from the text around it
}

// Target studies what a finger activates when it lands on touched.
func (s *Screen) Target(touched *screen.Node, at screen.Point) *Target {
	h := s.Hit(touched, at)
	t := &Target{Hit: h, Window: s.window(view.Window(h.Node)), Bar: barOf(h), Row: rowOf(h), Notification: notificationOf(h)}
	r, whole := t.Node.Bounds, t.Window.Node.Bounds

	t.AppIcon = isAppIcon(h)
	t.Button = t.Node.Row() != t.Node && t.HasPart(func(n *screen.Node) bool { return n.Text != "" || n.Kind() == "Button" })
	t.MainButton = t.Button && t.Tappable && !t.Large && t.Spans(60) && r.Top >= whole.Bottom-whole.Height()/5
	t.KeypadKey = !t.Bar.Tab && showsOneDigit(h)
	t.Dismisses = t.OnlySays(words.Dismiss)
	t.Proceeds = t.Node.ResourceID == "android:id/button1" || len(t.Texts) == 0 && t.ID.Has(words.Proceed) ||
		!t.Row.Rich && t.Says(words.Phrase.Proceeds)
	t.Dialog = dialogOf(h, t.Button)
	t.Choice = choiceOf(h, t.Bar, t.Row, t.Dialog)
	if field := t.Window.Composer; field != nil {
		t.InConversation = r.Center().Y < field.Bounds.Top && !t.Bar.Top && !t.Bar.Tab
		t.BelowComposer = r.Top >= field.Bounds.Bottom && t.Dialog == nil
	}
	return t
}

func notificationOf(h *Hit) *screen.Node {
	for n := h.Node; n != nil; n = n.Parent {
		id := h.Words.ID(n)
		isRow := id.HasAny("notification") && id.HasAny("row") || n.Parent != nil && n.Parent.ID() == "notification_stack_scroller"
		switch {
		case !isRow || !view.InSystemUI(n):
		case n.Bounds == h.Node.Bounds:
			return h.Node
		default:
			return n
		}
	}
	return nil
}

func isAppIcon(h *Hit) bool {
	n, s := h.Node, h.Screen
	if !h.Tappable || len(h.Texts) == 0 || h.Spans(34) || view.IsButton(n) {
		return false
	}
	if n.Package == "android" {
		return h.Within("resolver") && s.answers.Get(question{name: "open with"}, func() bool {
			return len(s.Tree.FindAll(screen.Selector{ResourceID: "android:id/button_once"})) > 0
		})
	}
	return view.InLauncher(n) && 2*n.Bounds.Height() >= n.Bounds.Width() && !h.Within("popup", "shortcuts", "menu") &&
		!view.Within(n, func(a *screen.Node) bool { return view.Is(a, "AppWidgetHostView") || s.IsOverlay(a) })
}

func showsOneDigit(h *Hit) bool {
	const mostLetters = 4
	isKey := func(text string) bool {
		text = strings.TrimSpace(text)
		digit, size := utf8.DecodeRuneInString(text)
		letters := strings.Trim(text[size:], " ,\n")
		return unicode.IsDigit(digit) && len(letters) <= mostLetters && letters == strings.ToUpper(letters) && !words.HasDigit(letters)
	}
	return slices.ContainsFunc(h.Texts, isKey) && !h.Spans(50) && h.Words.Phrase(strings.Join(h.Texts, " ")).Words() <= 2
}

// BacksOut reports whether t dismisses, and is not a choice such as a radio button that says No.
func (t *Target) BacksOut() bool { return t.Dismisses && t.Choice.Toggle == nil }

// Beside reports whether t is on the line of one of these fields.
func (t *Target) Beside(fields []*screen.Node) bool {
	return slices.ContainsFunc(fields, func(field *screen.Node) bool { return view.SameLine(field.Bounds, t.Node.Bounds) })
}

// LiesOn reports whether n is a card or a backdrop, with room for t many
// times over. Were it on top, nobody could reach t.
func (t *Target) LiesOn(n *screen.Node) bool {
	r := t.Node.Bounds
	return r.Intersect(n.Bounds) == r && n.Bounds.Area() > 4*r.Area() && n.Order < t.Node.Order && n.Bounds.Height() > 2*r.Height()
}

// FloatsOver reports whether n is in a feed that scrolls beneath t, as under
// a tab bar, a floating button or a search box's suggestions.
func (t *Target) FloatsOver(n *screen.Node) bool {
	if !t.Tappable || t.Large {
		return false
	}
	for feed := range n.Ancestors() {
		if view.Encloses(feed, t.Node) {
			break
		}
		if view.IsScroller(feed) && view.IsLarge(feed) {
			return t.Scroller == nil || !view.IsLarge(t.Scroller) || view.Encloses(t.Scroller, feed) || t.IsSuggestion()
		}
	}
	return false
}
