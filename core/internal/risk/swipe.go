package risk

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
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

func (j *screenJudge) swipe(in adb.Input, state adb.State) Verdict {
	const usualDensity = 480
	dp := distance(in) * 160 / float64(cmp.Or(state.Density, usualDensity))
	control := j.tree.Hit(in.At)
	switch {
	case dp <= slopDP:
		return j.swipeAsTouch(in.At, state)
	case slidesDownKeyboard(in, state):
		return unknown("the swipe stays on the keyboard, and may end on its Enter key")
	case isScroll(in):
		return j.scroll(in, state)
	case isHold(in):
		return unknown("so slow a swipe holds and drags what it starts on").on(control)
	case !isVertical(in):
		return j.sideways(in, state)
	}
	// A short vertical swipe presses what it starts on, unless a list takes it away.
	inList := j.tree != nil && covered(in.At, state, j.tree) == "" && view.YieldsToScroll(j.tree.At(in.At))
	staysOnControl := staysOn(control, in.To) && !view.YieldsToScroll(control) && !view.IsLarge(control)
	if (dp > buttonDP || inList) && !staysOnControl {
		return j.scroll(in, state)
	}
	if v := j.prompt(in.At); v.certain() {
		return v
	}
	return j.swipeAsTouch(in.At, state)
}

func (j *screenJudge) swipeAsTouch(p screen.Point, state adb.State) Verdict {
	v := j.touch(p, state)
	v.Teachable = core.ControlKey{} // a swipe's key stands for a scroll
	return v
}

// slidesDownKeyboard matters because a keyboard takes the key on which the finger lifts.
func slidesDownKeyboard(in adb.Input, state adb.State) bool {
	return in.To.Y > in.At.Y && slices.ContainsFunc(state.Covers, func(c adb.Cover) bool {
		return c.Keyboard && c.Bounds.Contains(in.At) && c.Bounds.Contains(in.To)
	})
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

// scroll judges a vertical swipe that presses nothing.
func (j *screenJudge) scroll(in adb.Input, state adb.State) Verdict {
	const whyScroll = "it scrolls up or down"
	if slices.ContainsFunc(state.Covers, func(c adb.Cover) bool { return !c.Keyboard && (c.Bounds.Empty() || c.Bounds.Contains(in.At)) }) {
		return unknown(whyCovered)
	}
	if j.tree == nil {
		var teachable core.ControlKey
		if state.App != "" && isScroll(in) {
			teachable = core.ControlKey{App: state.App, Input: adb.Swipe}
		}
		return unrecognised("the screen's elements could not be read, so the swipe is not recognised as a scroll", teachable)
	}
	touched := j.screen.Touched(in.At)
	if touched == nil {
		return unknown(whyNothingThere)
	}
	if v := j.prompt(in.At); v.Risk == adb.Commit {
		return v
	}
	if slider := j.screen.SliderAt(in.At); slider != nil && slider.Bounds.Height() > slider.Bounds.Width() {
		return commit("it drags a slider").on(slider)
	}
	// A page that scrolls may still take a swipe anywhere for "Swipe up to pay".
	inPage := view.ScrollsUpright(touched) || touched.Control() == nil && !view.IsLabelled(touched) && j.screen.ScrollsAt(in.At)
	prompts := func(p words.Phrase) bool { return p.PromptsCommit() && (!inPage || p.MayPointUpright()) }
	switch {
	case j.screen.Region(view.Window(touched)).Says(prompts):
		return commit("the screen says that a swipe answers, pays or confirms").on(j.screen.Hit(touched, in.At).Node)
	case inPage, view.InLauncher(touched):
		return act(whyScroll)
	case touched.Clickable && !view.Spans(touched, 34) && j.screen.ScrollsAt(in.To):
		return act(whyScroll) // a finger that leaves a small button for a list has let go of the button
	}
	const why = "nothing there scrolls, so the swipe is not recognised"
	t := j.screen.Target(touched, in.At)
	switch v := j.press(t); {
	case v.certain():
		return v
	case view.Scrolls(touched), view.InSystemUI(touched) && !touched.Tappable(), j.screen.ScrollsAt(in.At) && v.Risk == adb.Act:
		return act(whyScroll) // a pager, the shade, or a bar over a list
	case doubt(t) != "":
		return unknown(why).on(t.Node)
	}
	return unrecognised(why, controlKey(t)).on(t.Node)
}

// sideways lets a swipe pass only where it turns a page or moves a strip.
func (j *screenJudge) sideways(in adb.Input, state adb.State) Verdict {
	if j.tree == nil {
		return unknown(whyNoTree)
	}
	touched := cmp.Or(j.tree.Hit(in.At), j.tree.At(in.At))
	if touched == nil {
		return unknown(whyNothingThere)
	}
	if why := covered(in.At, state, j.tree); why != "" {
		return unknown(why).on(touched)
	}
	if slider := j.screen.SliderAt(in.At); slider != nil {
		return commit("it drags a slider or switch").on(slider)
	}
	if v := j.prompt(in.At); v.certain() {
		return v
	}
	if v := j.tap(in.At); v.certain() && (!view.InLauncher(touched) || staysOn(v.Target, in.To) && !view.Scrolls(v.Target)) {
		return v
	}
	for n := touched; n != nil; n = n.Parent {
		if view.IsSideways(n) {
			return act("it turns a page or scrolls sideways")
		}
		if view.IsWideRow(n) && !view.InLauncher(n) {
			return commit("a sideways swipe on a row can delete, archive or confirm it").on(n)
		}
	}
	if view.InLauncher(touched) {
		return act("it turns a page of the home screen")
	}
	return unknown("nothing says what a sideways swipe does there").on(touched)
}

// prompt judges a swipe that starts on words such as "Swipe up to pay". It is
// zero if there are none.
func (j *screenJudge) prompt(p screen.Point) (v Verdict) {
	for n := range j.tree.Under(p) {
		texts := view.Texts(n)
		if n.Tappable() && !j.screen.IsPage(n) && !view.IsLarge(n) {
			texts = j.screen.Hit(n, p).Texts
		}
		for _, text := range texts {
			for _, reading := range j.screen.Words.Readings(n, text) {
				switch said := words.Parse(reading); {
				case said.PromptsCommit(), said.PromptsSwipe() && words.IsPrice(reading):
					return commit("the swipe starts on a prompt to answer, pay or confirm by swiping").on(n)
				case said.PromptsUnknown():
					v = unknown("the swipe starts on a prompt that is not recognised").on(n)
				}
			}
		}
		if id := j.screen.Words.ID(n); id.Mentions(words.Gesture) && id.HasVerb() && !view.IsLarge(n) {
			return commit("going by its id, the target commits when it is swiped").on(n)
		}
	}
	return v
}
