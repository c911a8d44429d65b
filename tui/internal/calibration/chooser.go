package calibration

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// chooser is where a person selects a locator and puts the crosshair on a
// picture. It never calls the runtime.
type chooser struct {
	env   *page.Env
	focus panel
	// wanted is the plugin to open on, until it has been.
	wanted string
	// checked is set once the person has gone on from the geometry check.
	checked bool

	surveyed []calibrate.Standing
	draft    string // a name of the user's own that has no point yet
	groups   widget.List[group]
	locators widget.List[calibrate.Standing]
	details  widget.Pager

	view, loupe phoneview.View
	cross       *crosshair
	tested      *testedPlace
}

// look is the screen that places are chosen on. It is zero until one has been read.
func (ch *chooser) look() core.Snapshot {
	if ch.view.Picture == nil {
		return core.Snapshot{}
	}
	return ch.view.Picture.Snapshot
}

func (ch *chooser) appShown() string { return cmp.Or(ch.look().Tree.Package(), ch.look().State.App) }

// crosshair is the place that accepting would save.
type crosshair struct {
	at screen.Point
	// chosen means that the person put it there, and exact that they meant that very pixel.
	chosen, exact bool
	control       *screen.Node    // what it stands for, if anything
	selector      screen.Selector // what would be saved with it
}

func (ch *chooser) choosing() bool { return ch.cross != nil && ch.cross.chosen }

// propose puts the crosshair on the selected locator's suggestion, or takes it away.
func (ch *chooser) propose() {
	ch.cross, ch.tested = nil, nil
	ch.details.Rewind()
	if selected, ok := ch.locators.Selected(); ok && selected.Suggestion != nil && ch.view.Picture != nil {
		at := selected.Suggestion.At
		ch.place(at, selected.Point != nil && selected.Point.At == at && selected.Point.Selector.IsZero())
		ch.cross.chosen = false
	}
}

// place puts the crosshair where the person says.
func (ch *chooser) place(at screen.Point, exact bool) {
	tree, size := ch.look().Tree, ch.view.Picture.Size
	at = ch.view.Picture.Clamp(at)
	selected, _ := ch.locators.Selected()
	target := calibrate.Target{Locator: core.Locator{Selectors: selected.Selectors}}
	ch.cross = &crosshair{
		at: at, chosen: true, exact: exact, control: calibrate.Control(tree, at, size),
		selector: target.Mark(calibrate.Profile{Size: size}, tree, at, exact).Selector,
	}
	ch.view.Center, ch.loupe.Center, ch.tested = at, at, nil
}

// snap places the crosshair on the middle of the control at a point, if there is one.
func (ch *chooser) snap(at screen.Point) {
	tree := ch.look().Tree
	if control := calibrate.Control(tree, at, ch.view.Picture.Size); control != nil {
		if middle, reachable := tree.Aim(control); reachable {
			at = middle
		}
	}
	ch.place(at, false)
}

func (ch *chooser) origin() screen.Point {
	if ch.cross != nil {
		return ch.cross.at
	}
	return ch.view.Picture.Middle()
}

// focusCrosshair gives the arrow keys to the crosshair, and shows it if it is not out yet.
func (ch *chooser) focusCrosshair() {
	ch.focus = phonePanel
	if ch.cross == nil && ch.view.Picture != nil {
		ch.snap(ch.origin())
	}
}

func (ch *chooser) jump(dx, dy int) {
	ch.focus = phonePanel
	if to := ch.view.Picture.Jump(ch.origin(), dx, dy); to != ch.origin() || ch.cross == nil {
		ch.snap(to)
	}
}

func (ch *chooser) nudge(dx, dy int) {
	ch.focus = phonePanel
	ch.place(ch.view.Nudge(ch.origin(), dx, dy), true)
}

// point snaps a click, and follows a drag exactly. The picture stays still under the mouse.
func (ch *chooser) point(e tea.MouseEvent, at screen.Point) bool {
	if !ch.checked || e.Button != tea.MouseButtonLeft || e.Action == tea.MouseActionRelease {
		return false
	}
	center := ch.view.Center
	if canvas.Clicked(e) {
		ch.snap(at)
	} else {
		ch.place(at, true)
	}
	ch.view.Center, ch.focus = center, phonePanel
	return true
}

func (ch *chooser) pointExactly(e tea.MouseEvent, at screen.Point) bool {
	if canvas.Clicked(e) {
		ch.place(at, true)
		ch.focus = phonePanel
	}
	return canvas.Clicked(e)
}

func (ch *chooser) askPlace() {
	ch.env.AskPoint(ch.view.Picture, func(at screen.Point) {
		ch.place(at, true)
		ch.focus = phonePanel
	})
}
