package calibration

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/widget"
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
	s.cross, s.tried = nil, nil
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
	at = screen.Point{X: max(0, min(at.X, size.Width-1)), Y: max(0, min(at.Y, size.Height-1))}
	selected, _ := s.locators.Selected()
	target := calibrate.Target{Locator: core.Locator{Selectors: selected.Selectors}}
	s.cross = &crosshair{
		at: at, chosen: true, exact: exact, control: calibrate.Control(tree, at, size),
		selector: target.Mark(calibrate.Profile{Size: size}, tree, at, exact).Selector,
	}
	s.view.Center, s.loupe.Center, s.tried = at, at, nil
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
	size := s.view.Picture.Size
	return screen.Point{X: size.Width / 2, Y: size.Height / 2}
}

// grab gives the arrow keys to the crosshair, and shows it if it is not out yet.
func (s *Screen) grab() {
	if s.focus = phonePanel; s.cross == nil && s.view.Picture != nil {
		s.snap(s.origin())
	}
}

// jump moves to the nearest control in a direction, or a tenth of the width on a screen that has none.
func (s *Screen) jump(dx, dy int) {
	s.focus = phonePanel
	tree, size, from := s.look().Tree, s.view.Picture.Size, s.origin()
	current := calibrate.Control(tree, from, size)
	to, least, controls := from, -1, 0
	for _, element := range tree.Elements() {
		at, reachable := tree.Aim(element.Node)
		control := calibrate.Control(tree, at, size)
		if !reachable || control == nil {
			continue
		}
		controls++
		bounds := control.Visible()
		if control == current || dx != 0 && current != nil && (from.Y < bounds.Top || from.Y >= bounds.Bottom) {
			continue // left and right keep to a control's row
		}
		if cost, ahead := detour(from, at, bounds, dx, dy); ahead && (least < 0 || cost < least) {
			to, least = at, cost
		}
	}
	switch step := size.Width / 10; {
	case controls == 0:
		s.place(screen.Point{X: from.X + dx*step, Y: from.Y + dy*step}, false)
	case least >= 0 || s.cross == nil:
		s.snap(to)
	}
}

// detour is the cost of going to a control. Up and down take the next row,
// wherever in it the control lies.
func detour(from, to screen.Point, bounds screen.Rect, dx, dy int) (cost int, ahead bool) {
	sameRow, sameColumn := bounds.Top <= from.Y && from.Y < bounds.Bottom, bounds.Left <= from.X && from.X < bounds.Right
	if dx != 0 {
		along := (to.X - from.X) * dx
		return along + 4*max(0, bounds.Top-from.Y, from.Y-bounds.Bottom), along > 0 && (sameRow || !sameColumn)
	}
	along := (to.Y - from.Y) * dy
	return along + max(0, bounds.Left-from.X, from.X-bounds.Right)/4, along > 0 && (sameColumn || !sameRow)
}

// nudge moves freely, by less when zoomed in.
func (s *Screen) nudge(dx, dy int) {
	s.focus = phonePanel
	from, step := s.origin(), max(1, s.view.Picture.Size.Width/(40*max(1, s.view.Zoom)))
	s.place(screen.Point{X: from.X + dx*step, Y: from.Y + dy*step}, true)
}

func (s *Screen) zoom() {
	s.view.Zoom = map[int]int{0: 3, 3: 9}[s.view.Zoom]
	s.view.Center = s.origin()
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
	s.env.Open(&widget.Prompt{Title: "Go to", Placeholder: "X,Y in phone pixels", OnSubmit: func(typed string) {
		at, err := calibrate.ParsePoint(typed)
		switch size := s.look().State.Size; {
		case err != nil:
			s.env.Fail(err)
		case at.X >= size.Width || at.Y >= size.Height:
			s.env.Fail(fmt.Errorf("%s is off this %s screen", at, size))
		default:
			s.place(at, true)
			s.focus = phonePanel
		}
	}})
}
