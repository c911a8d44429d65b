package screen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotFound means that the screen does not show what was asked for.
var ErrNotFound = errors.New("not on the screen")

// AmbiguousError means that a selector matches several nodes.
type AmbiguousError struct {
	Selector   Selector
	Candidates []*Node // in the order that [Selector.Nth] counts
}

func (e *AmbiguousError) Error() string {
	const listed = 8
	var b strings.Builder
	fmt.Fprintf(&b, "%s matches %d elements; add a key, or choose one with nth", e.Selector, len(e.Candidates))
	for i, n := range e.Candidates[:min(listed, len(e.Candidates))] {
		fmt.Fprintf(&b, "; nth=%d is %s", i+1, n.summary(shorten(n.Label())))
	}
	if more := len(e.Candidates) - listed; more > 0 {
		fmt.Fprintf(&b, "; and %d more", more)
	}
	return b.String()
}

// Find returns the one visible node that s matches. The error is
// [ErrNotFound] or an [*AmbiguousError].
func (t *Tree) Find(s Selector) (*Node, error) {
	switch found := t.FindAll(s); {
	case s.IsZero():
		return nil, fmt.Errorf("an empty selector is %w", ErrNotFound)
	case len(found) == 0:
		return nil, fmt.Errorf("%s is %w", s, ErrNotFound)
	case len(found) > 1:
		return nil, &AmbiguousError{Selector: s, Candidates: found}
	default:
		return found[0], nil
	}
}

// FindAll returns the visible nodes that s matches, in the dump's order. If
// some have the whole text asked for, those that only contain it are left
// out. A control and its own label are one match.
func (t *Tree) FindAll(s Selector) []*Node {
	if s == (Selector{Nth: s.Nth}) { // there is nothing for Nth to count
		return nil
	}
	return t.lookup().remember("all ", s, func() []*Node { return t.findAll(s) })
}

func (t *Tree) findAll(s Selector) []*Node {
	found := t.bestMatches(s, (*Selector).fitWords)
	if len(found) == 0 && t != nil && t.translate != nil && (s.asksForWords() || s.Hint != "") {
		found = t.bestMatches(s, t.fitTranslated)
	}
	if s.asksForWords() {
		found = mergeLabels(found)
	}
	if s.Has != nil {
		outer := ancestorsOf(found)
		found = slices.DeleteFunc(found, func(n *Node) bool { return outer[n] })
	}
	switch {
	case s.Nth == 0:
		return found
	case s.Nth < 0 || s.Nth > len(found):
		return nil
	}
	return found[s.Nth-1 : s.Nth]
}

func (t *Tree) bestMatches(s Selector, fitWords func(*Selector, *Node) fit) []*Node {
	s.Text, s.TextExact, s.Description, s.Hint = tidy(s.Text), tidy(s.TextExact), tidy(s.Description), tidy(s.Hint)
	if near := s.Near; near != nil {
		s.Near = nil
		if t.lookup() == nil || t.translate != nil {
			return nearest(t.bestMatches(s, fitWords), t.FindAll(*near))
		}
		return nearestOfMany(t.index.remember("matches ", s, func() []*Node {
			return slices.SortedStableFunc(slices.Values(t.bestMatches(s, fitWords)), inDumpOrder)
		}), t.FindAll(*near))
	}
	related := t.relations(s)
	var found []*Node
	best := fitPart
	for n := range t.candidates(s) {
		if !s.fitsNames(n) {
			continue
		}
		fit := fitWords(&s, n)
		if fit < best || n.Visible().Empty() {
			continue
		}
		if s.asksForWords() && s.Clickable != nil && *s.Clickable {
			n = n.Control()
		}
		if n == nil || !s.fitsState(n) || !related(n) {
			continue
		}
		if fit > best {
			best, found = fit, nil
		}
		found = append(found, n)
	}
	return found
}

// tidy is oneLine, except that blank text does not become a term that is not set.
func tidy(term string) string {
	if line := oneLine(term); line != "" {
		return line
	}
	return term
}

func (t *Tree) relations(s Selector) func(*Node) bool {
	var containers, holders map[*Node]bool
	if s.Within != nil {
		containers = map[*Node]bool{}
		for _, n := range t.FindAll(*s.Within) {
			containers[n] = true
		}
	}
	if s.Has != nil {
		holders = ancestorsOf(t.FindAll(*s.Has))
	}
	return func(n *Node) bool {
		if s.Has != nil && !holders[n] {
			return false
		}
		for a := n.Parent; a != nil && s.Within != nil; a = a.Parent {
			if containers[a] {
				return true
			}
		}
		return s.Within == nil
	}
}

func ancestorsOf(nodes []*Node) map[*Node]bool {
	set := map[*Node]bool{}
	for _, n := range nodes {
		for a := n.Parent; a != nil && !set[a]; a = a.Parent {
			set[a] = true
		}
	}
	return set
}

func (s *Selector) asksForWords() bool {
	return s.Text != "" || s.TextExact != "" || s.Description != ""
}

func (s *Selector) fitsNames(n *Node) bool {
	return (s.ResourceID == "" || s.ResourceID == n.ResourceID || s.ResourceID == n.ID()) &&
		(s.Class == "" || s.Class == n.Class || strings.EqualFold(s.Class, n.Kind())) &&
		(s.Package == "" || s.Package == n.Package)
}

func (s *Selector) fitsState(n *Node) bool {
	return agrees(s.Clickable, n.Clickable) && agrees(s.Scrollable, n.Scrollable) && agrees(s.Checked, n.Checked) &&
		agrees(s.Focused, n.Focused) && agrees(s.Index, n.Index) && (s.Editable == nil || *s.Editable == n.Editable())
}

func agrees[T comparable](want *T, got T) bool { return want == nil || *want == got }

// fit says how well a node's words answer a selector's. Greater is better.
type fit int

const (
	fitNone fit = iota
	fitPart
	fitOtherCase
	fitAlike // the same once both are [Plain]
	fitWhole
)

func (s *Selector) fitWords(n *Node) fit {
	exact := n.fitText(s.TextExact)
	if exact < fitAlike {
		return fitNone
	}
	return min(exact, n.fitText(s.Text), fitOf(s.Description, n.Description), fitOf(s.Hint, n.Hint))
}

// fitText accepts whatever [Tree.Describe] shows as the node's words.
func (n *Node) fitText(want string) fit {
	f := max(fitOf(want, n.shownText()), fitOf(want, n.Description))
	if f == fitNone && (n.Hint != "" || strings.Contains(want, labelSeparator) && n.Tappable()) {
		return fitOf(want, n.Label())
	}
	return f
}

func fitOf(want, got string) fit {
	if want == "" {
		return fitWhole
	}
	got = oneLine(got)
	switch got {
	case "":
		return fitNone
	case want:
		return fitWhole
	}
	want, got = Plain(want), Plain(got)
	switch {
	case want == "":
		return fitNone
	case want == got:
		return fitAlike
	case strings.EqualFold(want, got):
		return fitOtherCase
	case strings.Contains(got, want):
		return fitPart
	}
	return fitNone
}

// mergeLabels keeps the first of the matches that name one thing: a node and
// the label inside it, or a button's icon and its caption.
func mergeLabels(found []*Node) []*Node {
	var kept []*Node
	taken := map[*Node]bool{}
	for _, n := range found {
		control := n.Control()
		repeated := taken[n]
		for a := n; !repeated && a != control && a.Parent != nil; a = a.Parent {
			repeated = taken[a.Parent]
		}
		if repeated {
			continue
		}
		kept, taken[n] = append(kept, n), true
		if control != nil && control.namesOneThing() {
			taken[control] = true
		}
	}
	return kept
}

// namesOneThing tells a button or a row from a clickable page full of text.
func (n *Node) namesOneThing() bool {
	labels := 0
	for part := range n.Parts() {
		if part.ownLabel() != "" {
			labels++
			if labels > maxLabelParts {
				return false
			}
		}
	}
	return true
}

// nearest keeps the nodes that share the deepest ancestor with an anchor,
// preferring those on its line. Another row of a list is never near.
func nearest(nodes, anchors []*Node) []*Node {
	inside := map[*Node][]*Node{}
	for _, anchor := range anchors {
		for a := anchor; a != nil; a = a.Parent {
			inside[a] = append(inside[a], anchor)
		}
	}
	var kept []*Node
	best := 0
	for _, n := range nodes {
		shared := n
		for shared != nil && inside[shared] == nil {
			shared = shared.Parent
		}
		level := slices.ContainsFunc(inside[shared], func(anchor *Node) bool { return anchor.Bounds.level(n.Bounds) })
		if shared == nil || shared.isList() && !level {
			continue
		}
		closeness := 2 * len(slices.Collect(shared.Ancestors()))
		if level {
			closeness++
		}
		if closeness > best {
			best, kept = closeness, nil
		}
		if closeness == best {
			kept = append(kept, n)
		}
	}
	return kept
}
