package risk

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// phoneNumber may follow a word such as "Mobile", if it starts as no order's number does.
var phoneNumber = regexp.MustCompile(`^[\p{Cf}\s]*(?:[+(*]|\pL+[.:]? [+(0])?(?:\p{Nd}[-\p{Zs}().]{0,2}){7,15}[\p{Cf}\s]*$`)

// dials reports whether the target is a number, a favourite or a row of a
// dialer. A row that has a call button of its own leaves the call to that.
func (t target) dials() bool {
	if !t.tappable || t.isTab() || t.inTopBar() || isLarge(t.node) {
		return false
	}
	app := strings.Split(t.node.Package, ".")
	isDialer := slices.ContainsFunc(app, func(s string) bool { return strings.Contains(s, "dialer") || s == "incallui" || s == "truecaller" })
	isAddressBook := slices.Contains(app, "contacts")
	item := t.item()
	hasNumber := slices.ContainsFunc(t.texts, func(text string) bool {
		isShortCode := isAddressBook && item != nil && hasDigit(text) && text == t.texts[0] && !hasLetter(text)
		return (phoneNumber.MatchString(text) || isShortCode) && !dateOrTime.MatchString(text) || isDottedNumber(text)
	})
	switch {
	case holds(t.node, t.isCallButton):
		return false
	case hasNumber && (!t.isDated() && !t.isMessage() || isAddressBook):
		return true
	case t.id(t.node).namesPortrait() && item == nil:
		return isDialer && t.node.Row() != nil && !spans(t.node.Row(), 60) // the picture on a favourite's tile
	case (isDialer || isAddressBook) && t.within(t.node, "favorite", "favorites", "favourite", "favourites", "speed", "starred", "frequent"):
		return true
	case item == nil || t.isPreference() || t.allMean(t.texts, navigates):
		return false
	}
	isLog := t.isDated() && (isAddressBook || t.heading("calls", func(text string) bool { return strings.EqualFold(text, "calls") }))
	return isDialer || isLog || t.id(item).hasAny("call", "calls", "dial") || t.id(scrollerOf(item)).hasAny("call", "calls", "dial")
}

// isDottedNumber tells a number such as 06.12.34.56.78 or 1-800-555-0100 from a date.
func isDottedNumber(text string) bool {
	const dateLength = len("2020-01-31")
	return len(text) > dateLength && phoneNumber.MatchString(text)
}

func (t target) isCallButton(n *screen.Node) bool {
	if n == t.node || !n.Tappable() {
		return false
	}
	m, ok := t.id(n).idCommand(true)
	if !ok || t.id(n).has(look) {
		m, ok = newPhrase(t.meanings(n, n.Description)[0]).command(shortLabel)
	}
	return ok && m.meaning == "call"
}
