package risk

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// toggle returns the switch, check box or radio button that the target may flip, or nil.
func (t target) toggle() (found *screen.Node) {
	isToggle := func(n *screen.Node) bool {
		found = n
		return n.Checkable || isSwitch(n) || classEnds(n, "CheckBox", "RadioButton") ||
			len(n.Children) == 0 && (t.id(n).hasAny("switch", "checkbox") || slices.Equal(t.idWords(n), phrase{"toggle"}))
	}
	switch {
	case t.isTab():
		return nil
	case slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return isToggle(n) && n.Checkable }), slices.ContainsFunc(t.parts, isToggle):
		return found
	case t.node.Package == systemUI && t.tappable && t.within(t.node, "tile", "tiles"):
		return t.node
	}
	// A row often flips its switch although the switch takes touches too.
	const mostTexts = 4
	if t.tappable && !t.isPage(t.node) && !isLarge(t.node) &&
		holds(t.node, func(n *screen.Node) bool {
			return isToggle(n) && (isSwitch(n) || !t.isRichRow()) && t.contents(t.node).texts <= mostTexts
		}) {
		return found
	}
	return nil
}

func isSwitch(n *screen.Node) bool {
	return classEnds(n, "Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton", "SwitchButton")
}

// flips says how the target's switch would move, or returns "".
func (t target) flips() string {
	switch toggle := t.toggle(); {
	case toggle == nil, !toggle.Checkable, toggle.Checked && classEnds(toggle, "RadioButton"):
		return ""
	case toggle.Checked:
		return "on → off"
	}
	return "off → on"
}

// showsState reports whether a line of the target is one such as "Off", as on a switch that its app draws by hand.
// A row of Android's settings would hold a real switch.
func (t target) showsState() bool {
	return !t.isPreference() && slices.ContainsFunc(t.texts, func(text string) bool {
		return slices.ContainsFunc(t.readings(t.node, text), func(reading string) bool {
			parts := clauses(reading)
			last := parts[len(parts)-1]
			return len(parts) <= tersest && !hasDigit(last) && newPhrase(last).isKnown(position)
		})
	})
}

func isSlider(n *screen.Node) bool {
	kind := n.Kind()
	return strings.Contains(kind, "SeekBar") || strings.Contains(kind, "Slide") && !strings.Contains(kind, "Layout") || kind == "RatingBar" && n.Tappable()
}

// isFilter reports whether the target narrows a search: it lies in a view that
// is named for that, or under the heading "Filters". A switch never does, since
// a page of settings can be about filters too.
func (t target) isFilter() bool {
	if slices.ContainsFunc(t.parts, isSwitch) || t.isPreference() {
		return false
	}
	for a := range t.node.Ancestors() {
		if t.id(a).hasAny("filter", "filters", "filtering", "sort") {
			return true
		}
		if labelled := t.contents(a).labelled; len(labelled) > 0 && labelled[0].Control() != t.node &&
			slices.Contains([]string{"filter", "filters", "sort by"}, strings.ToLower(t.meanings(labelled[0], labelled[0].Text)[0])) {
			return true
		}
	}
	return false
}

// inPicker reports whether the target is part of a picker of dates or times, which waits for its OK.
func (t target) inPicker() bool {
	isPicker := func(n *screen.Node) bool {
		id := t.id(n)
		return classEnds(n, "TimePicker", "DatePicker", "CalendarView") || id.hasAny("timepicker", "datepicker") || id.hasAny("picker") && id.hasAny("time", "date")
	}
	dialog := t.dialog()
	return slices.ContainsFunc(lineage(t.node), isPicker) || dialog != nil && (t.node.Checkable || !t.hasText()) && holds(dialog, isPicker)
}

// awaitsOK reports whether the target is a radio button in a dialog that has
// an OK button of its own. That button is what asks.
func (t target) awaitsOK() bool {
	dialog, toggle := t.dialog(), t.toggle()
	return dialog != nil && toggle != nil && classEnds(toggle, "RadioButton", "CheckedTextView") && holds(dialog, func(n *screen.Node) bool {
		return n.Tappable() && isLabelled(n) && newPhrase(t.meanings(n, n.Label())[0]).hasAny("ok")
	})
}

// isPreference reports whether the target is a row of a page of settings, as Android's library draws them.
func (t target) isPreference() bool {
	return t.node.Package != systemUI && slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return n.ResourceID == "android:id/title" })
}
