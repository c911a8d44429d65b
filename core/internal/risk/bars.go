package risk

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

// isTab reports whether the target is one of a strip of which one is selected, or that names places.
func (t target) isTab() bool {
	const levels = 3
	return t.tappable && !isLarge(t.node) && once(t.scene, fact{name: "tab", of: t.node}, func() bool {
		item := t.node
		for range levels {
			bar := item.Parent
			if bar == nil {
				break
			}
			if t.isTabBar(bar) && (!spans(item, 67) || isTabWidget(bar)) {
				return true
			}
			if item = bar; 2*t.node.Bounds.Area() < item.Bounds.Area() {
				break
			}
		}
		return false
	})
}

func isTabWidget(n *screen.Node) bool { return classEnds(n, "TabWidget", "TabLayout") }

func (s *scene) isTabBar(bar *screen.Node) bool {
	const mostTabs = 16
	return len(bar.Children) > 1 && (len(bar.Children) <= mostTabs || isTabWidget(bar)) && once(s, fact{name: "tab bar", of: bar}, func() bool {
		tabs := slices.DeleteFunc(slices.Clone(bar.Children), func(n *screen.Node) bool {
			// Flutter puts the tabs beside the page that they turn.
			return n.Visible().Empty() || spans(n, 67) && !isTabWidget(bar) || !holds(n, func(inner *screen.Node) bool { return inner.Tappable() || inner.Selected })
		})
		selected := slices.DeleteFunc(slices.Clone(tabs), func(n *screen.Node) bool { return !isSelected(n) })
		if len(tabs) < 2 || len(selected) > 1 || len(selected) == 0 && !s.namePlaces(tabs) {
			return false
		}
		if isTabWidget(bar) {
			return true
		}
		if slices.ContainsFunc(tabs, func(n *screen.Node) bool { return !sameLine(n.Bounds, tabs[0].Bounds) }) {
			return false
		}
		named := func(n *screen.Node) bool {
			return classEnds(n, "TabLayout", "$Tab") || s.id(n).hasAny("tab", "tabs", "tabbar", "pivot") || strings.HasPrefix(n.ID(), "navigation_bar_item")
		}
		return named(bar) || bar.Parent != nil && named(bar.Parent) || holds(tabs[0], named) || s.lookLikeTabs(bar, tabs)
	})
}

// lookLikeTabs decides for a strip with no name. It must run along the top or the foot,
// and be neither a post's Like and Share nor a bar whose title is selected so that it scrolls.
func (s *scene) lookLikeTabs(bar *screen.Node, tabs []*screen.Node) bool {
	whole, first, last := window(bar).Bounds, tabs[0].Bounds, tabs[len(tabs)-1].Bounds
	across := max(first.Right, last.Right) - min(first.Left, last.Left)
	atEdge := first.Bottom < whole.Top+whole.Height()/5 || first.Top > whole.Bottom-whole.Height()/6
	byWidth := func(a, b *screen.Node) int { return a.Bounds.Width() - b.Bounds.Width() }
	widest, narrowest := slices.MaxFunc(tabs, byWidth), slices.MinFunc(tabs, byWidth).Bounds.Width()
	ownsLine := bar.Bounds.Height() < 2*first.Height()
	uneven := isSelected(widest) && 2*widest.Bounds.Width() > 5*narrowest || !ownsLine && 2*widest.Bounds.Width() > 3*narrowest
	list := scrollerOf(bar)
	if !atEdge || 2*across <= whole.Width() || uneven || list != nil && isList(list) || s.isOverlay(window(bar)) {
		return false
	}
	return !slices.ContainsFunc(tabs, func(tab *screen.Node) bool {
		return s.says(tab, "commands", func(p phrase) bool {
			m, ok := p.command(shortLabel)
			return ok && m.meaning != "follow"
		}) || holds(tab, func(n *screen.Node) bool {
			_, commits := s.id(n).idCommand(true)
			return commits || n.Checkable
		})
	})
}

func isSelected(n *screen.Node) bool {
	return holds(n, func(inner *screen.Node) bool { return inner.Selected })
}

// namePlaces tells tabs that do not say which is selected from a bar of actions: most name a place, and none starts with a verb.
func (s *scene) namePlaces(tabs []*screen.Node) bool {
	places := 0
	for _, tab := range tabs {
		labelled := s.contents(tab).labelled
		i := slices.IndexFunc(labelled, func(n *screen.Node) bool { return hasLetter(n.Label()) })
		if i < 0 {
			return false
		}
		switch p := newPhrase(s.meanings(labelled[i], labelled[i].Label())[0]); {
		case len(p) == 0, p.startsWith(verb), p.startsWith(view), p.is(dismiss):
			return false
		case p.navigates(false):
			places++
		}
	}
	return len(tabs) > 2 && 2*places > len(tabs)
}

// isAppIcon reports whether the target is an icon of the home screen, or an app in the system's "Open with".
func (t target) isAppIcon() bool {
	r := t.node.Bounds
	if !t.tappable || len(t.texts) == 0 || spans(t.node, 34) || classEnds(t.node, "Button") {
		return false
	}
	if t.node.Package == "android" {
		return t.within(t.node, "resolver") && once(t.scene, fact{name: "open with", of: window(t.node)}, func() bool {
			return len(t.tree.FindAll(screen.Selector{ResourceID: "android:id/button_once"})) > 0
		})
	}
	return isLauncher(t.node) && 2*r.Height() >= r.Width() && !slices.ContainsFunc(lineage(t.node), func(a *screen.Node) bool {
		return classEnds(a, "AppWidgetHostView") || t.isOverlay(a) || t.id(a).hasAny("popup", "shortcuts", "menu")
	})
}

// toolbar returns the bar at the top of the screen that holds the target, or nil.
func (t target) toolbar() *screen.Node {
	whole := window(t.node).Bounds
	for a := range t.node.Ancestors() {
		if a.Bounds.Bottom > whole.Top+whole.Height()/4 {
			break
		}
		if classEnds(a, "Toolbar") || t.id(a).hasAny("toolbar") || a.ID() == "action_bar" {
			return a
		}
	}
	return nil
}

func (t target) inTopBar() bool {
	whole := window(t.node).Bounds
	return t.toolbar() != nil || t.node.Bounds.Bottom <= whole.Top+whole.Height()/8
}

// isUp reports whether the target is the icon with which a top bar begins.
func (t target) isUp() bool {
	n, whole := t.node, window(t.node)
	if !t.tappable || t.hasText() || spans(n, 20) || !t.inTopBar() || t.isOverlay(whole) || n.Package == systemUI {
		return false
	}
	margin := whole.Bounds.Width() / 16
	left, right := n.Bounds.Left-whole.Bounds.Left <= margin, whole.Bounds.Right-n.Bounds.Right <= margin
	rightToLeft := t.shows(whole, "right to left", func(_ *screen.Node, text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return r >= 0x590 && unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	})
	if !rightToLeft {
		return left
	}
	// One such text does not tell the layout's direction, so go by the button that Android's toolbar makes.
	return (left || right) && n.Parent == t.toolbar() && n.Parent.Children[0] == n && classEnds(n, "ImageButton") && n.ResourceID == ""
}

// isOverflow knows Android's own menu button: an image with no id, narrower than the actions before it.
func (t target) isOverflow() bool {
	n := t.node
	return t.tappable && t.toolbar() != nil && classEnds(n, "ImageView") && n.ResourceID == "" && n.Description != "" &&
		n.Parent != t.toolbar() && n.Parent.Children[len(n.Parent.Children)-1] == n && n.Bounds.Width() < n.Bounds.Height()
}

// isBarTitle reports whether the target is the name in the middle of a toolbar, which opens its details.
func (t target) isBarTitle() bool {
	bar, r := t.toolbar(), t.node.Bounds
	if whole := window(t.node); bar == nil && t.inTopBar() && classEnds(t.node, "TextView") && !t.isOverlay(whole) && scrollerOf(t.node) == nil {
		bar = whole
	}
	return bar != nil && t.hasText() && spans(t.node, 33) && r.Left < bar.Bounds.Center().X && bar.Bounds.Center().X < r.Right &&
		!slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return classEnds(n, "Button") })
}
