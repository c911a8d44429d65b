package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

const (
	whyNoTree       = "the screen's elements could not be read, so the target is not known"
	whyNothingThere = "the screen lists nothing at that point"
)

// touch judges a finger that comes down and up at p.
func (s *scene) touch(p screen.Point, state adb.State) Verdict {
	if s.tree == nil {
		return unknown(whyNoTree)
	}
	v := s.tap(p)
	if why := covered(p, state, s.tree); why != "" && !v.certain() {
		return unknown(why).on(v.Target)
	}
	return v
}

// covered says why a window that the tree leaves out may take a touch at p, or returns "".
func covered(p screen.Point, state adb.State, tree *screen.Tree) string {
	const whyKeyboard = "the keyboard may cover that point"
	keyboardPlaced := false
	for _, c := range state.Covers {
		switch inside := c.Bounds.Contains(p); {
		case c.Keyboard && inside:
			return whyKeyboard
		case c.Keyboard:
			keyboardPlaced = keyboardPlaced || !c.Bounds.Empty()
			state.Keyboard = true
		case inside || c.Bounds.Empty():
			return "another window may cover that point"
		}
	}
	size := cmp.Or(state.Size, screen.Size{Width: tree.Bounds().Right, Height: tree.Bounds().Bottom})
	highest := size.Height * 45 / 100 // that a keyboard reaches
	if size.Width > size.Height {
		highest = size.Height / 4
	}
	if state.Keyboard && !keyboardPlaced && p.Y >= highest {
		return whyKeyboard
	}
	return ""
}

// touched returns the view that a finger at p lands on, or nil.
func (s *scene) touched(p screen.Point) *screen.Node {
	if control := s.tree.Hit(p); control != nil {
		return control
	}
	for n := range s.tree.Under(p) {
		if isLabelled(n) && !isCanvas(n) && n.Control() == nil {
			return n
		}
	}
	return s.tree.At(p)
}

func (s *scene) tap(p screen.Point) Verdict {
	touched := s.touched(p)
	if touched == nil {
		return unknown(whyNothingThere)
	}
	t := s.target(touched, p)
	v := t.press()
	if v.certain() {
		return v
	}
	// Dumps do not always say which of two overlapping views is on top.
	judged := lineage(t.node)
	for n := range s.tree.Under(p) {
		if slices.Contains(judged, n) || !n.Tappable() && (n.Control() != nil || !isLabelled(n)) || t.floatsOver(n) {
			continue
		}
		switch other := s.target(n, p).press(); {
		case other.certain():
			return commit("views overlap there, and if the other one takes the tap, " + other.Why).on(t.node)
		case other.Risk == adb.Commit && n.Tappable() && other.Label != "" && !isLarge(n) && !slices.Contains(lineage(n), t.node) && !t.liesOn(n):
			v = unknown("views overlap there, and the other one is not recognised").on(t.node)
		}
	}
	return v
}

// liesOn reports whether n is a card or a backdrop, with room for the target
// many times over. Were it on top, nobody could reach the target.
func (t target) liesOn(n *screen.Node) bool {
	r := t.node.Bounds
	return r.Intersect(n.Bounds) == r && n.Bounds.Area() > 4*r.Area() && n.Order < t.node.Order && n.Bounds.Height() > 2*r.Height()
}

// floatsOver reports whether n is in a feed that scrolls beneath the target,
// as under a tab bar, a floating button or a search box's suggestions.
func (t target) floatsOver(n *screen.Node) bool {
	if !t.tappable || isLarge(t.node) {
		return false
	}
	around, own := lineage(t.node), scrollerOf(t.node)
	for feed := range n.Ancestors() {
		if slices.Contains(around, feed) {
			break
		}
		if isScroller(feed) && isLarge(feed) {
			return own == nil || !isLarge(own) || slices.Contains(lineage(feed), own) || t.isSuggestion()
		}
	}
	return false
}

// press judges the activation of t, by a finger or a key. The first answer that applies wins.
func (t target) press() Verdict {
	if why := t.listed(); why != "" {
		return commit(why).on(t.node)
	}
	if t.node.Editable() {
		return act("the target is a text field").on(t.node)
	}
	if t.opensForm() {
		return act("its plugin declares that the target only opens a form").on(t.node)
	}
	if why := t.commits(); why != "" {
		v := commit(why).on(t.node)
		v.Flips = t.flips()
		return v
	}
	if why := t.harmless(); why != "" {
		return act(why).on(t.node)
	}
	return t.unrecognised()
}

func (t target) unrecognised() Verdict {
	why := "the target is not recognised"
	switch {
	case len(t.texts) == 0 || isCanvas(t.node) || !slices.ContainsFunc(t.texts, func(s string) bool { return hasLetter(s) || hasDigit(s) }):
		why = "nothing says what the target does"
	case t.isMainButton():
		why = "the target is the screen's main button, and is not recognised"
	}
	if doubt := t.doubt(); doubt != "" {
		v := unknown(why + ", and " + doubt).on(t.node)
		v.Unrecognised = true
		return v
	}
	return t.teachable(why)
}

// teachable leaves out the key where it would fit other controls as well.
func (t target) teachable(why string) Verdict {
	v := unknown(why).on(t.node)
	v.Unrecognised = true
	id := t.node.LastingID()
	named := hasLetter(v.Label) || hasDigit(v.Label) || len(t.idWords(t.node)) > 0 && id != ""
	if named && !isCanvas(t.node) && !isLarge(t.node) {
		v.Teachable = core.ControlKey{App: t.node.Package, Input: adb.Tap, ID: id, Label: strings.Join(t.texts, " · ")}
	}
	return v
}
