package flow

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/typo"
)

// Screen is where selectors are matched.
type Screen struct {
	Tree *screen.Tree
	// Locate returns a locator's element, or nil. Without it no locator matches.
	Locate func(locator string) *screen.Node
}

// Find returns the element that Maestro would choose, or nil.
func (on Screen) Find(s *Selector) *screen.Node {
	if found := on.FindAll(s); len(found) > 0 {
		return found[0]
	}
	return nil
}

// FindAll returns the visible matches: the clickable ones first, and otherwise in the tree's order.
func (on Screen) FindAll(s *Selector) []*screen.Node { return on.among(visible(on.Tree.All()), s) }

func visible(nodes iter.Seq[*screen.Node]) []*screen.Node {
	return slices.DeleteFunc(slices.Collect(nodes), func(n *screen.Node) bool { return n.Visible().Empty() })
}

func (on Screen) among(nodes []*screen.Node, s *Selector) []*screen.Node {
	if s.ChildOf != nil {
		parents := on.among(nodes, s.ChildOf)
		if len(parents) == 0 {
			return nil
		}
		nodes = visible(parents[0].All())
	}
	found := slices.Clone(nodes)
	keep := func(fits func(*screen.Node) bool) {
		found = slices.DeleteFunc(found, func(n *screen.Node) bool { return !fits(n) })
	}
	if s.Locator != "" {
		var located *screen.Node
		if on.Locate != nil {
			located = on.Locate(s.Locator)
		}
		found = nil
		if located != nil {
			found = slices.DeleteFunc(slices.Collect(located.All()), func(n *screen.Node) bool { return n != located && s.Text.IsZero() })
		}
	}
	if s.describesItself() {
		keep(s.fits)
		outer := ancestors(found)
		keep(func(n *screen.Node) bool { return !outer[n] })
	}
	// Maestro compares top left corners, and any one match of the other selector will do.
	keepPast := func(other *Selector, along func(screen.Rect) int) {
		if other == nil {
			return
		}
		least := math.MaxInt
		for _, anchor := range on.among(nodes, other) {
			least = min(least, along(anchor.Bounds))
		}
		keep(func(n *screen.Node) bool { return along(n.Bounds) > least })
	}
	keepPast(s.Below, func(r screen.Rect) int { return r.Top })
	keepPast(s.Above, func(r screen.Rect) int { return -r.Top })
	keepPast(s.RightOf, func(r screen.Rect) int { return r.Left })
	keepPast(s.LeftOf, func(r screen.Rect) int { return -r.Left })
	if s.ContainsChild != nil {
		parents := map[*screen.Node]bool{}
		for _, child := range on.among(nodes, s.ContainsChild) {
			parents[child.Parent] = true
		}
		keep(func(n *screen.Node) bool { return parents[n] })
	}
	for _, descendant := range s.ContainsDescendants {
		holders := ancestors(on.among(nodes, descendant))
		keep(func(n *screen.Node) bool { return holders[n] })
	}
	return s.order(found)
}

func (s *Selector) order(found []*screen.Node) []*screen.Node {
	if s.Index == nil {
		rank := map[bool]int{true: -1}
		slices.SortStableFunc(found, func(a, b *screen.Node) int { return rank[a.Clickable] - rank[b.Clickable] })
		return found
	}
	slices.SortStableFunc(found, byPlace)
	i := *s.Index
	if i < 0 {
		i += len(found)
	}
	if i < 0 || i >= len(found) {
		return nil
	}
	return found[i : i+1]
}

func byPlace(a, b *screen.Node) int {
	return cmp.Or(a.Bounds.Top-b.Bounds.Top, a.Bounds.Left-b.Bounds.Left)
}

func ancestors(nodes []*screen.Node) map[*screen.Node]bool {
	set := map[*screen.Node]bool{}
	for _, n := range nodes {
		for a := n.Parent; a != nil && !set[a]; a = a.Parent {
			set[a] = true
		}
	}
	return set
}

func (s *Selector) describesItself() bool {
	return !s.Text.IsZero() || !s.ID.IsZero() || s.Width+s.Height > 0 || s.Traits != "" || cmp.Or(s.Enabled, s.Checked, s.Focused, s.Selected) != nil
}

func (s *Selector) fits(n *screen.Node) bool {
	is := func(want *bool, got bool) bool { return want == nil || *want == got }
	near := func(want, got int) bool { return want == 0 || max(want-got, got-want) <= s.Tolerance }
	for trait := range strings.FieldsSeq(s.Traits) {
		if !hasTrait(n, trait) {
			return false
		}
	}
	return is(s.Enabled, n.Enabled) && is(s.Checked, n.Checked) && is(s.Focused, n.Focused) && is(s.Selected, n.Selected) &&
		near(s.Width, n.Bounds.Width()) && near(s.Height, n.Bounds.Height()) &&
		(s.ID.IsZero() || slices.ContainsFunc(ids(n), s.ID.matches)) && (s.Text.IsZero() || slices.ContainsFunc(words(n), s.Text.matches))
}

func hasTrait(n *screen.Node, trait string) bool {
	switch trait {
	case "square":
		return math.Abs(1-float64(n.Bounds.Width())/float64(n.Bounds.Height())) < 0.03
	case "long-text":
		return utf8.RuneCountInString(n.Text) > 200
	}
	return n.Text != ""
}

func ids(n *screen.Node) []string {
	return []string{n.ResourceID[strings.LastIndexByte(n.ResourceID, '/')+1:], n.ResourceID}
}

func words(n *screen.Node) []string {
	if n.Password {
		return []string{n.Hint, n.Description}
	}
	return []string{n.Text, n.Hint, n.Description}
}

// TextOf is what copyTextFrom reads. It is never a password.
func TextOf(n *screen.Node) string { return cmp.Or(words(n)...) }

// Nearest returns up to three elements whose text or id is most like the one that s asks for.
func (on Screen) Nearest(s *Selector) []*screen.Node {
	likeness := map[*screen.Node]float64{}
	found := slices.DeleteFunc(visible(on.Tree.All()), func(n *screen.Node) bool {
		likeness[n] = s.Text.likeness(words(n)) + s.ID.likeness(ids(n))
		return likeness[n] < 0.4
	})
	slices.SortStableFunc(found, func(a, b *screen.Node) int { return cmp.Compare(likeness[b], likeness[a]) })
	return found[:min(3, len(found))]
}

// likeness is 1 for a match, and falls to 0.
func (p Pattern) likeness(texts []string) (best float64) {
	const longest = 200
	want := strings.ToLower(strings.NewReplacer(".*", "", `\`, "").Replace(p.literal))
	for _, text := range texts {
		got := strings.ToLower(screen.Plain(text))
		size := max(len(want), len(got))
		switch {
		case p.matches(text):
			return 1
		case want == "" || got == "":
		case strings.Contains(got, want), len(got) > 2 && strings.Contains(want, got):
			best = max(best, 0.5+0.4*float64(min(len(want), len(got)))/float64(size))
		case size <= longest:
			best = max(best, 1-float64(typo.Slips(want, got, size))/float64(size))
		}
	}
	return best
}
