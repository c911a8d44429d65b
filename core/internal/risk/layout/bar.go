package layout

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Bar says in which bar a target stands, if in any.
type Bar struct {
	Toolbar *screen.Node // the one at the top of the screen that holds it, or nil
	Top     bool         // it is in a Toolbar, or as high up as one
	Tab     bool         // it is one of a strip of which one is selected, or that names places
}

func barOf(h *Hit) Bar {
	whole := view.Window(h.Node).Bounds
	bar := Bar{Top: h.Node.Bounds.Bottom <= whole.Top+whole.Height()/8, Tab: isTab(h)}
	for a := range h.Node.Ancestors() {
		if a.Bounds.Bottom > whole.Top+whole.Height()/4 {
			break
		}
		if view.Is(a, "Toolbar") || h.Words.ID(a).HasAny("toolbar") || a.ID() == "action_bar" {
			bar.Toolbar, bar.Top = a, true
			break
		}
	}
	return bar
}

func isTab(h *Hit) bool {
	const levels = 3
	if !h.Tappable || h.Large {
		return false
	}
	for _, item := range view.Nearest(h.Node, levels) {
		bar := item.Parent
		if bar == nil || item != h.Node && 2*h.Node.Bounds.Area() < item.Bounds.Area() {
			break
		}
		if (!view.Spans(item, 67) || isTabWidget(bar)) && h.Screen.isTabBar(bar) {
			return true
		}
	}
	return false
}

func isTabWidget(n *screen.Node) bool { return view.Is(n, "TabWidget", "TabLayout") }

func isSelected(n *screen.Node) bool {
	return view.Holds(n, func(inner *screen.Node) bool { return inner.Selected })
}

func (s *Screen) isTabBar(bar *screen.Node) bool {
	const mostTabs = 16
	if len(bar.Children) < 2 || len(bar.Children) > mostTabs && !isTabWidget(bar) {
		return false
	}
	return s.answers.Get(question{"tab bar", bar}, func() bool {
		tabs := slices.DeleteFunc(slices.Clone(bar.Children), func(n *screen.Node) bool {
			isPage := view.Spans(n, 67) && !isTabWidget(bar) // Flutter puts the tabs beside the page that they turn
			return isPage || n.Visible().Empty() || !view.Holds(n, (*screen.Node).Tappable) && !isSelected(n)
		})
		selected := slices.DeleteFunc(slices.Clone(tabs), func(n *screen.Node) bool { return !isSelected(n) })
		switch {
		case len(tabs) < 2, len(selected) > 1, len(selected) == 0 && !s.namePlaces(tabs):
			return false
		case isTabWidget(bar):
			return true
		case slices.ContainsFunc(tabs, func(n *screen.Node) bool { return !view.SameLine(n.Bounds, tabs[0].Bounds) }):
			return false
		}
		return slices.ContainsFunc(view.Nearest(bar, 2), s.namesTabs) || view.Holds(tabs[0], s.namesTabs) || s.lookLikeTabs(bar, tabs)
	})
}

func (s *Screen) namesTabs(n *screen.Node) bool {
	return view.Is(n, "TabLayout", "$Tab") || s.Words.ID(n).HasAny("tab", "tabs", "tabbar", "pivot") || strings.HasPrefix(n.ID(), "navigation_bar_item")
}

// lookLikeTabs decides for a strip with no name. It must run along the top or the foot,
// and be neither a post's Like and Share nor a bar whose title is selected so that it scrolls.
func (s *Screen) lookLikeTabs(bar *screen.Node, tabs []*screen.Node) bool {
	whole, first, last := view.Window(bar).Bounds, tabs[0].Bounds, tabs[len(tabs)-1].Bounds
	across := max(first.Right, last.Right) - min(first.Left, last.Left)
	atEdge := first.Bottom < whole.Top+whole.Height()/5 || first.Top > whole.Bottom-whole.Height()/6
	byWidth := func(a, b *screen.Node) int { return a.Bounds.Width() - b.Bounds.Width() }
	widest, narrowest := slices.MaxFunc(tabs, byWidth), slices.MinFunc(tabs, byWidth).Bounds.Width()
	ownsLine := bar.Bounds.Height() < 2*first.Height()
	uneven := isSelected(widest) && 2*widest.Bounds.Width() > 5*narrowest || !ownsLine && 2*widest.Bounds.Width() > 3*narrowest
	return atEdge && 2*across > whole.Width() && !uneven && !view.InList(bar) && !s.IsOverlay(view.Window(bar)) && !slices.ContainsFunc(tabs, s.isAction)
}

// isAction reports whether a would-be tab has a committing word or id, or a check mark.
func (s *Screen) isAction(tab *screen.Node) bool {
	return s.Region(tab).Says(func(p words.Phrase) bool {
		m, commits := p.Command(words.ShortLabel)
		return commits && m.Meaning != "follow"
	}) || view.Holds(tab, func(n *screen.Node) bool {
		_, commits := s.Words.ID(n).IDCommand(true)
		return commits || n.Checkable
	})
}

// namePlaces tells tabs that do not say which is selected from a bar of actions: most name a place, and none starts with a verb.
func (s *Screen) namePlaces(tabs []*screen.Node) bool {
	places := 0
	for _, tab := range tabs {
		labelled := s.Region(tab).Labelled
		i := slices.IndexFunc(labelled, func(n *screen.Node) bool { return words.HasLetter(n.Label()) })
		if i < 0 {
			return false
		}
		switch p := s.Words.Meaning(labelled[i], labelled[i].Label()); {
		case len(p) == 0, p.StartsWith(words.Verb), p.StartsWith(words.View), p.Is(words.Dismiss):
			return false
		case p.Navigates():
			places++
		}
	}
	return len(tabs) > 2 && 2*places > len(tabs)
}
