// Package harmless holds the signs that a target only moves about the phone.
//
// This is where a mistake can cost more than a question: a target that shows one
// of these signs, and no sign of a commit, is tapped unasked. So each rests on
// something that was recognised, and a tab, a row or a word that is missed only asks.
// Two kinds of mistake do matter. One is a false positive in what the signs trust:
// [words.Navigates], or the layout's Tab, AppIcon, Row.Rich, Choice and search boxes.
// The other is a missed reason for caution, which suspect.go holds most of.
package harmless

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Tab reports whether t is one.
func Tab(t *layout.Target) bool { return t.Bar.Tab }

// AppIcon reports whether t is one.
func AppIcon(t *layout.Target) bool { return t.AppIcon }

// Toolbar reports whether t is a top bar's way back, its menu or its title.
func Toolbar(t *layout.Target) bool { return t.Bar.Top && (isUp(t) || isOverflow(t) || isBarTitle(t)) }

// isUp reports whether t is the icon with which a top bar begins.
func isUp(t *layout.Target) bool {
	n, whole := t.Node, t.Window.Node
	if !t.Tappable || t.HasText || t.Spans(20) || t.Screen.IsOverlay(whole) || view.InSystemUI(n) {
		return false
	}
	margin := whole.Bounds.Width() / 16
	left, right := n.Bounds.Left-whole.Bounds.Left <= margin, whole.Bounds.Right-n.Bounds.Right <= margin
	if !t.Window.ShowsRightToLeft() {
		return left
	}
	// One such text does not tell the layout's direction, so go by the button that Android's toolbar makes.
	return (left || right) && n.Parent == t.Bar.Toolbar && n.Parent.Children[0] == n && view.Is(n, "ImageButton") && n.ResourceID == ""
}

// isOverflow knows Android's own menu button: an image with no id, narrower than the actions before it.
func isOverflow(t *layout.Target) bool {
	n := t.Node
	return t.Tappable && t.Bar.Toolbar != nil && view.Is(n, "ImageView") && n.ResourceID == "" && n.Description != "" &&
		n.Parent != t.Bar.Toolbar && n.Parent.Children[len(n.Parent.Children)-1] == n && n.Bounds.Width() < n.Bounds.Height()
}

// isBarTitle reports whether t is the name in the middle of a toolbar, which opens its details.
func isBarTitle(t *layout.Target) bool {
	bar, r := t.Bar.Toolbar, t.Node.Bounds
	if bar == nil && view.Is(t.Node, "TextView") && !t.Screen.IsOverlay(t.Window.Node) && t.Scroller == nil {
		bar = t.Window.Node
	}
	return bar != nil && t.HasText && t.Spans(33) && !t.HasPart(view.IsButton) && r.Left < bar.Bounds.Center().X && bar.Bounds.Center().X < r.Right
}

// Filter reports whether t narrows a search.
func Filter(t *layout.Target) bool {
	return t.Choice.Filter || len(t.Texts) > 0 && t.ChangesFilter(t.Texts[0])
}

// Picker reports whether t is a control of a date or time picker.
func Picker(t *layout.Target) bool { return t.Tappable && t.Choice.InPicker }

// AwaitsOK reports whether t takes effect only with its dialog's OK.
func AwaitsOK(t *layout.Target) bool { return t.Choice.AwaitsOK }

// SearchBox reports whether t is a search box that is not yet a field, or an icon in one.
func SearchBox(t *layout.Target) bool {
	const levels = 3
	isBox := func(n *screen.Node) bool {
		id := t.Words.ID(n)
		named := id.HasAny("searchbox", "searchbar") || id.HasAny("search") && id.HasAny("bar", "box", "entry", "container", "plate")
		return named && !id.HasAny("result", "results", "item", "row", "toolbar") && view.Spans(n, 40) && 8*n.Bounds.Height() < t.Window.Node.Bounds.Height()
	}
	switch {
	case !t.Tappable, t.Large:
		return false
	case t.Spans(60) && t.Bar.Top && len(t.Texts) > 0 && t.Words.Meaning(t.Node, t.Texts[0]).Is(words.Search):
		return true
	}
	return isBox(t.Node) || !t.HasText && slices.ContainsFunc(view.Nearest(t.Node, levels), isBox)
}

// Unfolds reports whether t opens a picker, a drop-down list or a section.
func Unfolds(t *layout.Target) bool {
	return t.Tappable && (showsDate(t) || !t.Large && (view.Is(t.Node, "Spinner") || headsSection(t)))
}

// showsDate reports whether t is a form's or a widget's date or time. A bare
// "10:30" may be a slot that a tap books, so its id must say so too.
func showsDate(t *layout.Target) bool {
	named := t.ID.HasAny("date", "time", "clock", "hour", "hours", "minutes", "week") && !t.Within("slot", "slots", "option", "snooze", "suggestion")
	return named && t.Dialog == nil && !view.IsButton(t.Node) && len(t.Texts) > 0 &&
		!slices.ContainsFunc(t.Texts, func(text string) bool { return !t.Words.Phrase(text).MadeOf(words.Place, words.Filler) })
}

// headsSection reports whether t is a heading with an arrow that expands it.
func headsSection(t *layout.Target) bool {
	isArrow := func(n *screen.Node) bool {
		said := t.Words.Meaning(n, n.Description)
		return n.Tappable() && len(said) == 1 && said.HasAny("expand", "collapse")
	}
	return len(t.Texts) == 1 && (strings.ContainsAny(t.Texts[0], "⌵⌄▾") || t.Spans(90) && view.Holds(t.Node, isArrow)) && !t.IsCommand(t.Title)
}
