package explore

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// holdTime is how long the button stays down for a long press.
const holdTime = 600 * time.Millisecond

// pointer is where on the picture the person is.
type pointer struct {
	// exact is a pixel that they chose, which then stands in for the selected element.
	exact *screen.Point
	hover *screen.Point
	// dragFrom is where a drag by keys began.
	dragFrom *screen.Point
	press    *press
}

// press is the left button, while it is down on a phone that is being driven.
type press struct {
	from, to   screen.Point
	held       bool
	stopTiming func()
}

// selected follows the outline's selection.
func (s *Screen) selected(e *entry) {
	s.pointer.exact = nil
	s.details.Rewind()
	if bounds := e.Visible(); !bounds.Empty() {
		if _, _, inSight := s.view.CellAt(bounds.Center()); !inSight {
			s.view.Center = bounds.Center()
		}
	}
	s.inspect()
}

// spot is the pixel that the selection stands for.
func (s *Screen) spot() screen.Point {
	if s.pointer.exact != nil {
		return *s.pointer.exact
	}
	if n := s.outline.node(); n != nil && !n.Visible().Empty() {
		at, _ := s.tree().Aim(n)
		return s.view.Picture.Clamp(at)
	}
	return s.view.Picture.Middle()
}

// control is what a pixel stands for, or nil where the pixel itself matters, as on a map or a slider.
func (s *Screen) control(at screen.Point) *screen.Node {
	n := calibrate.Control(s.tree(), at, s.view.Picture.Size)
	if n != nil && (n.Kind() == "SeekBar" || n.Kind() == "RatingBar") {
		return nil
	}
	return n
}

// pointAt selects what lies at a pixel. A second time, it goes from a control to its part there.
func (s *Screen) pointAt(at screen.Point, exact bool) {
	control := s.control(at)
	n := s.outline.at(at, control)
	if exact && control != nil && s.outline.entries[control.Order].listed {
		n = control
	}
	center := s.view.Center
	if n != nil {
		s.outline.reveal(n)
	}
	if s.pointer.exact, s.view.Center = nil, center; exact || control == nil {
		s.pointer.exact = &at
	}
	s.inspect()
}

// moveTo is pointAt for the keys, which a zoomed picture follows.
func (s *Screen) moveTo(at screen.Point, exact bool) {
	s.pointAt(at, exact)
	s.view.Center, s.focus, s.pointer.hover = at, phonePanel, nil
}

func (s *Screen) jump(dx, dy int) func() {
	return func() {
		from := s.spot()
		if to := s.view.Picture.Jump(from, dx, dy); to != from {
			s.moveTo(to, false)
		}
	}
}

func (s *Screen) nudge(dx, dy int) func() {
	return func() { s.moveTo(s.view.Nudge(s.spot(), dx, dy), true) }
}

func (s *Screen) askPoint() {
	s.env.Open(&widget.Prompt{Title: "Go to", Placeholder: "X,Y in phone pixels", OnSubmit: func(typed string) {
		if s.view.Picture == nil {
			return
		}
		if at, err := s.view.Picture.ParsePoint(typed); err != nil {
			s.env.Fail(err)
		} else {
			s.moveTo(at, true)
		}
	}})
}

// mouse selects, or with the wheel in hand is a finger on the phone; the right button always selects.
func (s *Screen) mouse(e tea.MouseEvent, at screen.Point) bool {
	s.pointer.hover = &at
	driving := s.wheel.holds(s.device.ID)
	switch turn := canvas.Wheel(e); {
	case turn != 0 && driving:
		if s.busy() == "" {
			s.act(scroll(turn))
		}
	case turn != 0:
		s.view.Center = s.view.Nudge(s.view.Center, 0, 4*turn)
	case s.pointer.press != nil && e.Action != tea.MouseActionPress:
		if s.pointer.press.to = at; e.Action == tea.MouseActionRelease {
			s.lift()
		}
	case canvas.Clicked(e) && driving:
		p := &press{from: at, to: at}
		p.stopTiming = s.env.After(holdTime, func() { p.held = true })
		s.pointer.press, s.focus = p, phonePanel
	case e.Action == tea.MouseActionPress, e.Action == tea.MouseActionMotion && e.Button == tea.MouseButtonLeft:
		s.pointAt(at, e.Action == tea.MouseActionMotion)
		s.focus = phonePanel
	}
	return true
}

// mouseElsewhere ends a drag that left the picture at its edge.
func (s *Screen) mouseElsewhere(e tea.MouseEvent) bool {
	if s.pointer.hover = nil; s.pointer.press != nil && e.Action == tea.MouseActionRelease {
		s.lift()
	}
	return false
}

func (s *Screen) lift() {
	p := s.pointer.press
	p.stopTiming()
	s.pointer.press = nil
	switch why := s.cannotAim(); {
	case why != "":
		s.env.Toast("Nothing was sent: " + why + ".")
	case p.from != p.to:
		s.act(s.swipe(p.from, p.to))
	default:
		s.pointAt(p.from, false)
		s.act(s.tapOn(s.control(p.from), p.from, p.held))
	}
}
