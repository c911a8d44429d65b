package risk

import (
	"cmp"
	"fmt"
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
func (j *Judge) touch(p screen.Point, state adb.State, tree *screen.Tree) Verdict {
	if tree == nil {
		return unknown(whyNoTree)
	}
	v := j.tap(tree, p)
	if why := covered(p, state, tree); why != "" && !v.certain() {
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

func (j *Judge) tap(tree *screen.Tree, p screen.Point) Verdict {
	touched := cmp.Or(tree.Hit(p), labelAt(tree, p), tree.At(p))
	if touched == nil {
		return unknown(whyNothingThere)
	}
	v := j.press(tree, newTarget(touched, p))
	if v.certain() {
		return v
	}
	// Dumps do not always say which of two overlapping views is on top.
	judged := map[*screen.Node]bool{v.Target: true}
	for a := range v.Target.Ancestors() {
		judged[a] = true
	}
	for n := range tree.Under(p) {
		if judged[n] || !n.Tappable() && (n.Control() != nil || len(ownTexts(n)) == 0) {
			continue
		}
		if why := j.evidence(tree, newTarget(n, p)); why != "" {
			return commit("views overlap there, and if the other one takes the tap, " + why).on(v.Target)
		}
	}
	return v
}

func labelAt(tree *screen.Tree, p screen.Point) *screen.Node {
	for n := range tree.Under(p) {
		if len(ownTexts(n)) > 0 && !isCanvas(n) && n.Control() == nil {
			return n
		}
	}
	return nil
}

// press judges the activation of t, by a finger or a key.
func (j *Judge) press(tree *screen.Tree, t target) Verdict {
	switch why := j.evidence(tree, t); {
	case why != "":
		return commit(why).on(t.node)
	case t.node.Editable():
		return act("the target is a text field").on(t.node)
	case !t.identified():
		v := unknown("nothing says what the target does").on(t.node)
		if id := t.node.LastingID(); t.tappable && !isLarge(t.node) && id != "" {
			v.Teachable = core.ControlKey{App: t.node.Package, Input: adb.Tap, ID: id, Label: v.Label}
		}
		return v
	}
	return act("nothing about the target says that it commits").on(t.node)
}

// evidence says why t commits, or returns "".
func (j *Judge) evidence(tree *screen.Tree, t target) string {
	if why := j.declared(tree, t); why != "" || t.node.Editable() {
		return why
	}
	if word := j.extraWord(t); word != "" {
		return fmt.Sprintf("the target says %q, which the operator listed as committing", word)
	}
	switch {
	case j.opensForm(tree, t):
		return ""
	case t.dismisses() && t.cancelsForGood():
		return "the dialog asks about a cancellation, so Cancel may carry it out"
	case t.dismisses() && idPhrase(t.node.ID()).has(dismiss), t.searches():
		return ""
	case t.dismisses():
		return t.idCommand()
	}
	if why := cmp.Or(t.command(), t.idCommand()); why != "" {
		return why
	}
	if t.showsPrice() {
		return "the target shows a price"
	}
	return t.context()
}

// searches tells the Turkish "Ara" that means search from the one that means call.
func (t target) searches() bool {
	return idPhrase(t.node.ID()).has(search) && t.idCommand() == "" && newPhrase(t.node.Label()).is(search)
}

func (j *Judge) declared(tree *screen.Tree, t target) string {
	for _, c := range j.controls {
		if c.App != "" && c.App != t.node.Package {
			continue
		}
		if slices.ContainsFunc(tree.FindAll(c.Selector), func(n *screen.Node) bool {
			return n == t.node || slices.Contains(t.parts, n) || n.Visible().Contains(t.at)
		}) {
			return cmp.Or(c.Why, "a plugin declares that the target commits")
		}
	}
	return ""
}

func (j *Judge) opensForm(tree *screen.Tree, t target) bool {
	return slices.ContainsFunc(j.opening, func(selector screen.Selector) bool {
		return slices.ContainsFunc(tree.FindAll(selector), func(n *screen.Node) bool { return n.Control() == t.node })
	})
}

func (j *Judge) extraWord(t target) string {
	texts := strings.Join(t.texts(), "\n")
	for _, symbol := range j.symbols {
		if strings.Contains(texts, symbol) {
			return symbol
		}
	}
	said := newPhrase(texts)
	for _, part := range t.parts {
		said = append(said, idPhrase(part.ID())...)
	}
	for m := range j.extraWords.in(said) {
		return m.written
	}
	return ""
}
