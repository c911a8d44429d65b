package calibration

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// crosshair is the place that accepting would save.
type crosshair struct {
	at screen.Point
	// chosen means that the person put it there, and exact that they meant that very pixel.
	chosen, exact bool
	control       *screen.Node    // what it stands for, if anything
	selector      screen.Selector // what would be saved with it
}

func (s *Screen) choosing() bool { return s.cross != nil && s.cross.chosen }

// propose puts the crosshair on the selected locator's suggestion, or takes it away.
func (s *Screen) propose() {
	s.cross, s.tested = nil, nil
	s.details.Rewind()
	if selected, ok := s.locators.Selected(); ok && selected.Suggestion != nil && s.view.Picture != nil {
		at := selected.Suggestion.At
		s.place(at, selected.Point != nil && selected.Point.At == at && selected.Point.Selector.IsZero())
		s.cross.chosen = false
	}
}

// place puts the crosshair where the person says.
func (s *Screen) place(at screen.Point, exact bool) {
	tree, size := s.look().Tree, s.view.Picture.Size
	at = s.view.Picture.Clamp(at)
	selected, _ := s.locators.Selected()
	target := calibrate.Target{Locator: core.Locator{Selectors: selected.Selectors}}
	s.cross = &crosshair{
		at: at, chosen: true, exact: exact, control: calibrate.Control(tree, at, size),
		selector: target.Mark(calibrate.Profile{Size: size}, tree, at, exact).Selector,
	}
	s.view.Center, s.loupe.Center, s.tested = at, at, nil
}

// snap places the crosshair on the middle of the control at a point, if there is one.
func (s *Screen) snap(at screen.Point) {
	tree := s.look().Tree
	if control := calibrate.Control(tree, at, s.view.Picture.Size); control != nil {
		if middle, reachable := tree.Aim(control); reachable {
			at = middle
		}
	}
	s.place(at, false)
}

func (s *Screen) origin() screen.Point {
	if s.cross != nil {
		return s.cross.at
	}
	return s.view.Picture.Middle()
}

// focusCrosshair gives the arrow keys to the crosshair, and shows it if it is not out yet.
func (s *Screen) focusCrosshair() {
	s.focus = phonePanel
	if s.cross == nil && s.view.Picture != nil {
		s.snap(s.origin())
	}
}

func (s *Screen) jump(dx, dy int) {
	s.focus = phonePanel
	if to := s.view.Picture.Jump(s.origin(), dx, dy); to != s.origin() || s.cross == nil {
		s.snap(to)
	}
}

func (s *Screen) nudge(dx, dy int) {
	s.focus = phonePanel
	s.place(s.view.Nudge(s.origin(), dx, dy), true)
}

// point snaps a click, and follows a drag exactly. The picture stays still under the mouse.
func (s *Screen) point(e tea.MouseEvent, at screen.Point) bool {
	if !s.checked || e.Button != tea.MouseButtonLeft || e.Action == tea.MouseActionRelease {
		return false
	}
	center := s.view.Center
	if canvas.Clicked(e) {
		s.snap(at)
	} else {
		s.place(at, true)
	}
	s.view.Center, s.focus = center, phonePanel
	return true
}

func (s *Screen) pointExactly(e tea.MouseEvent, at screen.Point) bool {
	if canvas.Clicked(e) {
		s.place(at, true)
		s.focus = phonePanel
	}
	return canvas.Clicked(e)
}

func (s *Screen) askPlace() {
	s.env.AskPoint(s.view.Picture, func(at screen.Point) {
		s.place(at, true)
		s.focus = phonePanel
	})
}
