package commits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Reply says why t may send its own words, whatever they are. A suggested
// reply can say "No thanks" or "See you". A command in them is the better reason.
func Reply(t *layout.Target) string {
	if !t.Tappable || len(t.Texts) == 0 || t.Large {
		return ""
	}
	namesReplies := func(n *screen.Node) bool {
		id := t.Words.ID(n)
		return id.HasAny("reply", "replies", "response", "responses") && !view.IsLarge(n) &&
			id.HasAny("smart", "quick", "suggested", "suggestion", "suggestions", "canned")
	}
	r := t.Node.Bounds
	worded := t.HasText || 2*r.Width() > 3*r.Height()
	switch {
	case view.Within(t.Node, namesReplies):
		return cmp.Or(command(t), "the target is a suggested reply, which may be sent at once")
	case worded && t.Notification != nil && t.Notification != t.Node && !t.ID.HasAny("expand", "header"):
		return cmp.Or(command(t), "the target is a notification's button or suggested reply, which acts at once")
	case worded && t.InConversation && !t.Row.Message && t.Window.Composer.Bounds.Top-r.Bottom < t.Window.Node.Bounds.Height()/5:
		return cmp.Or(command(t), "the target stands above a message field, where suggested replies do")
	}
	return ""
}

// Cancellation reports whether t says Cancel under "Cancel your subscription?".
func Cancellation(t *layout.Target) bool {
	return t.Dismisses && t.Dialog != nil && t.Dialog.Tells(t.Node, func(text string) bool {
		return t.Says(func(p words.Phrase) bool { return p.Echoes(t.Words.Phrase(text)) })
	})
}

// Permission reports whether t is a control of one of the system's prompts.
func Permission(t *layout.Target) bool {
	app := t.Node.Package
	return t.Node.Tappable() &&
		(strings.HasSuffix(app, ".permissioncontroller") || strings.HasSuffix(app, ".packageinstaller") || app == "com.android.vpndialogs")
}

// goesAhead reports whether t agrees to the text around it, as Continue and any choice in a dialog do.
func goesAhead(t *layout.Target) bool { return t.Proceeds || t.Dialog != nil && t.Tappable }

// UnderPrice reports whether t agrees to a price.
func UnderPrice(t *layout.Target) bool { return goesAhead(t) && t.Surroundings().ShowsPrice() }

// UnderWarning says to which committing word t agrees.
func UnderWarning(t *layout.Target) string {
	if !goesAhead(t) || t.SpokenOf() == "" {
		return ""
	}
	return fmt.Sprintf("the target goes ahead under text that speaks of %q", t.SpokenOf())
}

// UnderQuestion reports whether t is the OK of a dialog that asks something.
func UnderQuestion(t *layout.Target) bool {
	return t.Proceeds && t.Dialog != nil && t.Dialog.Tells(t.Node, words.IsQuestion)
}

// Checkout reports whether t is the main button under a price.
func Checkout(t *layout.Target) bool { return t.MainButton && t.Window.ShowsPrice() }

// ShowsPassword reports whether t is a check box on a screen with a password
// field, or a button on that field's line, where the eye stands.
func ShowsPassword(t *layout.Target) bool {
	fields := t.Window.Passwords
	return t.Tappable && !t.Large && len(fields) > 0 && (t.Node.Checkable || t.Beside(fields))
}

// CodeKey reports whether t is a digit on a screen that wants a code or money.
func CodeKey(t *layout.Target) bool {
	return t.KeypadKey && (len(t.Window.Passwords) > 0 || t.Window.AsksForCode() || t.Window.Spends())
}

// fieldTools are the harmless buttons that stand beside a field.
var fieldTools = strings.Fields("attach attachment camera clear emoji gallery menu more options photo picker")

// SendButton reports whether t is the last button on the line of a text field.
// That is where Send stands, whatever its language or icon.
func SendButton(t *layout.Target) bool {
	const levels = 4
	n, r := t.Node, t.Node.Bounds
	isBefore := func(field *screen.Node) bool {
		return view.SameLine(field.Bounds, r) && field.Bounds.Center().X < r.Left
	}
	if !n.Tappable() || n.Checkable || t.Spans(34) || !slices.ContainsFunc(t.Window.MessageFields, isBefore) {
		return false
	}
	if name := slices.Concat(t.Words.Meaning(n, n.Label()), t.ID); name.Has(words.Search) || name.HasAny(fieldTools...) {
		return false
	}
	isAfter := func(other *screen.Node) bool {
		return other.Bounds.Left >= r.Right && other.Tappable() && view.SameLine(other.Visible(), r)
	}
	return !slices.ContainsFunc(view.Nearest(n, levels), func(a *screen.Node) bool {
		return slices.ContainsFunc(view.Neighbours(a), func(sibling *screen.Node) bool { return view.Holds(sibling, isAfter) })
	})
}

// Toggle reports whether t flips something that does not filter or wait for an OK.
func Toggle(t *layout.Target) bool {
	c := t.Choice
	return c.Toggle != nil && !c.Filter && !c.InPicker && !c.AwaitsOK
}

// Slider reports whether t is or holds one.
func Slider(t *layout.Target) bool { return t.HasPart(view.IsSlider) }

// Call reports whether t is a number, a favourite or a row of a dialer. A row
// that has a call button of its own leaves the call to that.
func Call(t *layout.Target) bool {
	if !t.Tappable || t.Bar.Tab || t.Bar.Top || t.Large {
		return false
	}
	app, item := strings.Split(t.Node.Package, "."), t.Row.Item
	isDialer := slices.ContainsFunc(app, func(s string) bool { return strings.Contains(s, "dialer") || s == "incallui" || s == "truecaller" })
	isAddressBook := slices.Contains(app, "contacts")
	hasNumber := slices.ContainsFunc(t.Texts, func(text string) bool {
		// 06.12.34.56.78 and 1-800-555-0100 look like dates, but are longer.
		if words.HasDateOrTime(text) {
			return len(text) > len("2020-01-31") && words.IsPhoneNumber(text)
		}
		isShortCode := isAddressBook && item != nil && text == t.Texts[0] && words.HasDigit(text) && !words.HasLetter(text)
		return isShortCode || words.IsPhoneNumber(text)
	})
	switch {
	case view.Holds(t.Node, func(n *screen.Node) bool { return n != t.Node && isCallButton(t.Words, n) }):
		return false
	case hasNumber && (!t.Row.Dated && !t.Row.Message || isAddressBook):
		return true
	case t.ID.NamesPortrait() && item == nil:
		return isDialer && t.Node.Row() != nil && !view.Spans(t.Node.Row(), 60) // the picture on a favourite's tile
	case (isDialer || isAddressBook) && t.Within("favorite", "favorites", "favourite", "favourites", "speed", "starred", "frequent"):
		return true
	case item == nil, t.Row.Preference, t.AllMean(t.Texts, words.Navigates):
		return false
	}
	namesCalls := func(n *screen.Node) bool { return t.Words.ID(n).HasAny("call", "calls", "dial") }
	underCalls := slices.ContainsFunc(t.Window.Headings, func(text string) bool { return strings.EqualFold(text, "calls") })
	return isDialer || t.Row.Dated && (isAddressBook || underCalls) || namesCalls(item) || namesCalls(view.Scroller(item))
}

func isCallButton(r *words.Reader, n *screen.Node) bool {
	if !n.Tappable() {
		return false
	}
	m, ok := r.ID(n).IDCommand(true)
	if !ok || r.ID(n).Has(words.Look) {
		m, ok = r.Meaning(n, n.Description).Command(words.ShortLabel)
	}
	return ok && m.Meaning == "call"
}
