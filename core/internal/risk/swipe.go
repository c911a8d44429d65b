package risk

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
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

func (s *scene) swipe(in adb.Input, state adb.State) Verdict {
	const usualDensity = 480
	dp := distance(in) * 160 / float64(cmp.Or(state.Density, usualDensity))
	control := s.tree.Hit(in.At)
	switch {
	case dp <= slopDP:
	case slidesDownKeyboard(in, state):
		return unknown("the swipe stays on the keyboard, and may end on its Enter key")
	case isScroll(in):
		return s.scroll(in, state)
	case isHold(in):
		return unknown("so slow a swipe holds and drags what it starts on").on(control)
	case !isVertical(in):
		return s.sideways(in, state)
	case dp <= buttonDP && (s.tree == nil || covered(in.At, state, s.tree) != "" || !inList(s.tree.At(in.At))):
	case staysOn(control, in.To) && !inList(control) && !isLarge(control):
	default:
		return s.scroll(in, state)
	}
	if v := s.prompt(in.At); v.certain() && dp > slopDP {
		return v
	}
	v := s.touch(in.At, state)
	v.Teachable = core.ControlKey{} // a swipe's key stands for a scroll
	return v
}

// scroll judges a vertical swipe that presses nothing.
func (s *scene) scroll(in adb.Input, state adb.State) Verdict {
	const whyScroll = "it scrolls up or down"
	if slices.ContainsFunc(state.Covers, func(c adb.Cover) bool { return !c.Keyboard && (c.Bounds.Empty() || c.Bounds.Contains(in.At)) }) {
		return unknown("another window may cover that point")
	}
	if s.tree == nil {
		v := unknown("the screen's elements could not be read, so the swipe is not recognised as a scroll")
		if v.Unrecognised = true; state.App != "" && isScroll(in) {
			v.Teachable = core.ControlKey{App: state.App, Input: adb.Swipe}
		}
		return v
	}
	touched := s.touched(in.At)
	if touched == nil {
		return unknown(whyNothingThere)
	}
	if v := s.prompt(in.At); v.Risk == adb.Commit {
		return v
	}
	t := s.target(touched, in.At)
	if slider := s.sliderAt(in.At); slider != nil && slider.Bounds.Height() > slider.Bounds.Width() {
		return commit("it drags a slider").on(slider)
	}
	// A page that scrolls may still take a swipe anywhere for "Swipe up to pay".
	inPage := scrollsUpright(touched) || touched.Control() == nil && !isLabelled(touched) && s.scrollsAt(in.At)
	if s.says(window(touched), "prompt", func(p phrase) bool { return p.promptsCommit() && (!inPage || p.mayPointUpright()) }) {
		return commit("the screen says that a swipe answers, pays or confirms").on(t.node)
	}
	if inPage {
		return act(whyScroll)
	}
	// A finger that leaves a small button for a list has let go of the button.
	if isLauncher(touched) || touched.Clickable && !spans(touched, 34) && s.scrollsAt(in.To) {
		return act(whyScroll)
	}
	v := t.press()
	switch {
	case v.certain():
		return v
	case scrolls(touched), touched.Package == systemUI && !touched.Tappable(), s.scrollsAt(in.At) && v.Risk == adb.Act:
		return act(whyScroll) // a pager, the shade, or a bar over a list
	}
	const why = "nothing there scrolls, so the swipe is not recognised"
	if t.doubt() != "" {
		return unknown(why).on(t.node)
	}
	return t.teachable(why)
}

// prompt judges a swipe that starts on words such as "Swipe up to pay". It is
// zero if there are none.
func (s *scene) prompt(p screen.Point) (v Verdict) {
	for n := range s.tree.Under(p) {
		texts := ownTexts(n)
		if n.Tappable() && !s.isPage(n) && !isLarge(n) {
			texts = s.target(n, p).texts
		}
		for _, text := range texts {
			for _, reading := range s.readings(n, text) {
				switch said := newPhrase(reading); {
				case said.promptsCommit(), said.mentions(gesture) && said.words() <= buttonLabel && IsPrice(reading):
					return commit("the swipe starts on a prompt to answer, pay or confirm by swiping").on(n)
				case said.startsWith(gesture) && said.hasAny("up", "down") && !said.mentions(peek) && !said.hasAny("more", "refresh"):
					v = unknown("the swipe starts on a prompt that is not recognised").on(n)
				}
			}
		}
		if id := s.id(n); id.mentions(gesture) && id.hasVerb() && !isLarge(n) {
			return commit("going by its id, the target commits when it is swiped").on(n)
		}
	}
	return v
}

func (p phrase) promptsCommit() bool {
	return p.mentions(gesture) && p.words() <= buttonLabel && (p.mention(true) != "" || p.hasVerb())
}

// mayPointUpright is false for a slider's "Slide to pay". Only English directions are known.
func (p phrase) mayPointUpright() bool {
	return p.hasAny("up", "down") || !slices.ContainsFunc(p, func(word string) bool { return phrase{word}.madeOf("en", gesture) })
}

// scrollsUpright reports whether n or a view around it is made for scrolling up and down.
func scrollsUpright(n *screen.Node) bool {
	return slices.ContainsFunc(lineage(n), func(a *screen.Node) bool { return isScroller(a) && !scrollsSideways(a) })
}

func (s *scene) scrollsAt(p screen.Point) bool {
	return slices.ContainsFunc(slices.Collect(s.tree.Under(p)), scrollsUpright)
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

// sideways lets a swipe pass only where it turns a page or moves a strip.
func (s *scene) sideways(in adb.Input, state adb.State) Verdict {
	tree := s.tree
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
	if slider := s.sliderAt(in.At); slider != nil {
		return commit("it drags a slider or switch").on(slider)
	}
	if v := s.prompt(in.At); v.certain() {
		return v
	}
	if v := s.tap(in.At); v.certain() && (!isLauncher(touched) || staysOn(v.Target, in.To) && !scrolls(v.Target)) {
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

func (s *scene) sliderAt(p screen.Point) *screen.Node {
	for n := range s.tree.Under(p) {
		if isSlider(n) || isSwitch(n) || n.Kind() == "RatingBar" || s.id(n).hasAny("slider", "seekbar", "thumb") && !isLarge(n) {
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
