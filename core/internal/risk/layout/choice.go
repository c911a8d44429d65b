package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Choice says what a target would set, if anything.
type Choice struct {
	Toggle   *screen.Node // the switch, check box or radio button that it may flip, or nil
	Filter   bool         // the Toggle narrows a search
	AwaitsOK bool         // the Toggle is a radio button in a dialog whose OK button is what asks
	InPicker bool         // it is part of a picker of dates or times, which waits for its OK
}

func choiceOf(h *Hit, bar Bar, row Row, dialog *Region) Choice {
	isPicker := func(n *screen.Node) bool {
		id := h.Words.ID(n)
		return view.Is(n, "TimePicker", "DatePicker", "CalendarView") || id.HasAny("timepicker", "datepicker") || id.HasAny("picker") && id.HasAny("time", "date")
	}
	isOK := func(n *screen.Node) bool {
		return n.Tappable() && view.IsLabelled(n) && h.Words.Meaning(n, n.Label()).HasAny("ok")
	}

	var c Choice
	c.InPicker = view.Within(h.Node, isPicker) || dialog != nil && (h.Node.Checkable || !h.HasText) && view.Holds(dialog.Node, isPicker)
	if !bar.Tab {
		c.Toggle = toggleOf(h, row)
	}
	if c.Toggle != nil {
		// A switch never filters, since a page of settings can be about filters too.
		c.Filter = !h.HasPart(view.IsSwitch) && !row.Preference && amongFilters(h)
		c.AwaitsOK = dialog != nil && view.Is(c.Toggle, "RadioButton", "CheckedTextView") && view.Holds(dialog.Node, isOK)
	}
	return c
}

func toggleOf(h *Hit, row Row) *screen.Node {
	const mostTexts = 4
	isToggle := func(n *screen.Node) bool {
		named := len(n.Children) == 0 && (h.Words.ID(n).HasAny("switch", "checkbox") || slices.Equal(h.Words.TellingID(n), words.Phrase{"toggle"}))
		return named || n.Checkable || view.IsSwitch(n) || view.Is(n, "CheckBox", "RadioButton")
	}
	own := cmp.Or(h.findPart(func(n *screen.Node) bool { return n.Checkable }), h.findPart(isToggle))
	switch {
	case own != nil, !h.Tappable:
		return own
	case view.InSystemUI(h.Node) && h.Within("tile", "tiles"):
		return h.Node
	case h.Large, h.Screen.IsPage(h.Node):
		return nil
	}
	// A row often flips its switch although the switch takes touches too.
	return view.Find(h.Node, func(n *screen.Node) bool {
		return isToggle(n) && (view.IsSwitch(n) || !row.Rich) && h.Screen.Region(h.Node).Texts <= mostTexts
	})
}

// amongFilters reports whether h lies in a view that is named for filters, or under the heading "Filters".
func amongFilters(h *Hit) bool {
	isHeading := func(n *screen.Node) bool {
		heading := strings.ToLower(h.Words.Meanings(n, n.Text)[0])
		return n.Control() != h.Node && (heading == "filter" || heading == "filters" || heading == "sort by")
	}
	return view.Within(h.Node.Parent, func(a *screen.Node) bool {
		labelled := h.Screen.Region(a).Labelled
		return h.Words.ID(a).HasAny("filter", "filters", "filtering", "sort") || len(labelled) > 0 && isHeading(labelled[0])
	})
}

// Flips says how the Toggle would move, or returns "".
func (c Choice) Flips() string {
	switch {
	case c.Toggle == nil, !c.Toggle.Checkable, c.Toggle.Checked && view.Is(c.Toggle, "RadioButton"):
		return ""
	case c.Toggle.Checked:
		return "on → off"
	}
	return "off → on"
}

// ChangesFilter reports whether a label of t is that of a search's filter, such as "Under $25 Remove filter".
func (t *Target) ChangesFilter(label string) bool {
	p := t.Words.Phrase(label)
	last := len(p) - 2
	return last >= 0 && p[last+1] == "filter" && (p[last] == "add" || p[last] == "remove") && !p[:last].HasVerb() && t.Dialog == nil
}
