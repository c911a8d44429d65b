package risk

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

const (
	// A finger that stays on a button presses it, however far it moves. This
	// many pixels take it off one of 90 dp, at the highest density.
	scrollPixels = 400
	buttonDP     = 64
	slopDP       = 16 // twice the movement that Android ignores
	// slowestScroll is in pixels a second. A slower finger holds what it starts on.
	slowestScroll = 100
)

func distance(in adb.Input) float64 {
	return math.Hypot(float64(in.To.X)-float64(in.At.X), float64(in.To.Y)-float64(in.At.Y))
}

func isVertical(in adb.Input) bool {
	return math.Abs(float64(in.To.Y)-float64(in.At.Y)) >= 2*math.Abs(float64(in.To.X)-float64(in.At.X))
}

func isHold(in adb.Input) bool {
	return in.Duration > time.Second/3 && distance(in) < slowestScroll*in.Duration.Seconds()
}

func isScroll(in adb.Input) bool {
	return isVertical(in) && distance(in) >= scrollPixels && !isHold(in)
}

func (j *Judge) swipe(in adb.Input, state adb.State, tree *screen.Tree) Verdict {
	const usualDensity, whyScroll = 480, "it scrolls up or down"
	dp := distance(in) * 160 / float64(cmp.Or(state.Density, usualDensity))
	switch {
	case dp <= slopDP:
		return j.touch(in.At, state, tree)
	case slidesDownKeyboard(in, state):
		return unknown("the swipe stays on the keyboard, and may end on its Enter key")
	case isScroll(in):
		return act(whyScroll)
	case isHold(in):
		return unknown("so slow a swipe holds and drags what it starts on").on(tree.Hit(in.At))
	case !isVertical(in):
		return j.sideways(in, state, tree)
	case dp <= buttonDP && (tree == nil || covered(in.At, state, tree) != "" || !inList(tree.At(in.At))):
		return j.touch(in.At, state, tree)
	}
	if control := tree.Hit(in.At); staysOn(control, in.To) && !inList(control) && !isLarge(control) {
		return j.touch(in.At, state, tree)
	}
	return act(whyScroll)
}

// slidesDownKeyboard matters because a keyboard takes the key on which the finger lifts.
func slidesDownKeyboard(in adb.Input, state adb.State) bool {
	return in.To.Y > in.At.Y && slices.ContainsFunc(state.Covers, func(c adb.Cover) bool {
		return c.Keyboard && c.Bounds.Contains(in.At) && c.Bounds.Contains(in.To)
	})
}

// inList reports whether a view around n takes a vertical swipe away from it. A pager does not.
func inList(n *screen.Node) bool {
	return n != nil && slices.ContainsFunc(lineage(n), func(a *screen.Node) bool { return a.Scrollable && !scrollsSideways(a) })
}

// staysOn reports whether a swipe that starts on control has not left it at p.
func staysOn(control *screen.Node, p screen.Point) bool {
	const slop = 32 // pixels, at the highest density
	if control == nil {
		return false
	}
	r := control.Bounds
	return screen.Rect{Left: r.Left - slop, Top: r.Top - slop, Right: r.Right + slop, Bottom: r.Bottom + slop}.Contains(p)
}

func scrolls(n *screen.Node) bool {
	return slices.ContainsFunc(lineage(n), func(a *screen.Node) bool { return a.Scrollable })
}

func lineage(n *screen.Node) []*screen.Node {
	return slices.AppendSeq([]*screen.Node{n}, n.Ancestors())
}

// sideways lets a swipe pass only where it turns a page or moves a strip.
func (j *Judge) sideways(in adb.Input, state adb.State, tree *screen.Tree) Verdict {
	if tree == nil {
		return unknown(whyNoTree)
	}
	touched := cmp.Or(tree.Hit(in.At), tree.At(in.At))
	if touched == nil {
		return unknown(whyNothingThere)
	}
	if why := covered(in.At, state, tree); why != "" {
		return unknown(why).on(touched)
	}
	if slider := sliderAt(tree, in.At); slider != nil {
		return commit("it drags a slider or switch").on(slider)
	}
	if v := j.tap(tree, in.At); v.certain() && (!isLauncher(touched) || staysOn(v.Target, in.To) && !scrolls(v.Target)) {
		return v
	}
	for _, n := range lineage(touched) {
		if scrollsSideways(n) {
			return act("it turns a page or scrolls sideways")
		}
		if isWideRow(n) && !isLauncher(n) {
			return commit("a sideways swipe on a row can delete, archive or confirm it").on(n)
		}
	}
	if isLauncher(touched) {
		return act("it turns a page of the home screen")
	}
	return unknown("nothing says what a sideways swipe does there").on(touched)
}

func sliderAt(tree *screen.Tree, p screen.Point) *screen.Node {
	for n := range tree.Under(p) {
		kind := n.Kind()
		if strings.Contains(kind, "SeekBar") || strings.Contains(kind, "Slide") && !strings.Contains(kind, "Layout") ||
			kind == "RatingBar" || kind == "Switch" || idHas(n, "slider", "seekbar", "thumb") && !isLarge(n) {
			return n
		}
	}
	return nil
}

func scrollsSideways(n *screen.Node) bool {
	if kind := n.Kind(); strings.Contains(kind, "Pager") || strings.Contains(kind, "Paged") || kind == "HorizontalScrollView" {
		return true
	}
	if !n.Scrollable || len(n.Children) < 2 {
		return false
	}
	first, last := n.Children[0].Bounds, n.Children[len(n.Children)-1].Bounds
	return sameLine(first, last) && (first.Right <= last.Left || last.Right <= first.Left)
}

// isWideRow reports whether n has the shape of a list's row or a slider's track.
func isWideRow(n *screen.Node) bool {
	return 3*n.Bounds.Width() >= 2*window(n).Bounds.Width() && (n.Row() == n || n.Tappable() && !isLarge(n)) &&
		(n.Parent == nil || !scrollsSideways(n.Parent))
}

func isLauncher(n *screen.Node) bool {
	return strings.Contains(n.Package, "launcher") || n.Package == "com.miui.home"
}
