package risk

import (
	"cmp"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
)

const (
	whyNoTree       = "the screen's elements could not be read, so the target is not known"
	whyNothingThere = "the screen lists nothing at that point"
	whyCovered      = "another window may cover that point"
)

// touch judges a finger that comes down and up at p.
func (j *screenJudge) touch(p screen.Point, state adb.State) Verdict {
	if j.tree == nil {
		return unknown(whyNoTree)
	}
	v := j.tap(p)
	if why := covered(p, state, j.tree); why != "" && !v.certain() {
		return unknown(why).on(v.Target)
	}
	return v
}

// tap judges every view that may take a touch at p, since dumps do not always
// say which of two overlapping views is on top. The others can only raise the verdict.
func (j *screenJudge) tap(p screen.Point) Verdict {
	touched := j.screen.Touched(p)
	if touched == nil {
		return unknown(whyNothingThere)
	}
	t := j.screen.Target(touched, p)
	v := j.press(t)
	if v.certain() {
		return v
	}
	for n := range j.tree.Under(p) {
		mayTakeTap := n.Tappable() || n.Control() == nil && view.IsLabelled(n)
		if !mayTakeTap || view.Encloses(n, t.Node) || t.FloatsOver(n) {
			continue
		}
		other := j.press(j.screen.Target(n, p))
		competes := n.Tappable() && other.Label != "" && !view.IsLarge(n) && !view.Encloses(t.Node, n) && !t.LiesOn(n)
		switch {
		case other.certain():
			return commit("views overlap there, and if the other one takes the tap, " + other.Why).on(t.Node)
		case other.Risk == adb.Commit && competes:
			v = unknown("views overlap there, and the other one is not recognised").on(t.Node)
		}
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
			return whyCovered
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
