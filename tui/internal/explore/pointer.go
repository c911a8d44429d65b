package explore

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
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
	from, to screen.Point
	held     bool
	timer    page.Timer
}

// selected follows the outline's selection.
func (in *inspector) selected(e *entry) {
	in.pointer.exact = nil
	in.details.Rewind()
	if bounds := e.Visible(); !bounds.Empty() && !in.view.Shows(bounds.Center()) {
		in.view.Center = bounds.Center()
	}
	in.inspect()
}

// spot is the pixel that the selection stands for.
func (in *inspector) spot() screen.Point {
	if in.pointer.exact != nil {
		return *in.pointer.exact
	}
	if n := in.outline.node(); n != nil && !n.Visible().Empty() {
		at, _ := in.tree().Aim(n)
		return in.view.Picture.Clamp(at)
	}
	return in.view.Picture.Middle()
}

// control is what a pixel stands for, or nil where the pixel itself matters, as on a map or a slider.
func (in *inspector) control(at screen.Point) *screen.Node {
	n := calibrate.Control(in.tree(), at, in.view.Picture.Size)
	if n != nil && (n.Kind() == "SeekBar" || n.Kind() == "RatingBar") {
		return nil
	}
	return n
}

// pointAt selects what lies at a pixel. A second time, it goes from a control to its part there.
func (in *inspector) pointAt(at screen.Point, exact bool) {
	control := in.control(at)
	n := in.outline.at(at, control)
	if exact && control != nil && in.outline.entries[control.Order].listed {
		n = control
	}
	center := in.view.Center
	if n != nil {
		in.outline.reveal(n)
	}
	in.pointer.exact, in.view.Center = nil, center
	if exact || control == nil {
		in.pointer.exact = &at
	}
	in.inspect()
}

// moveTo is pointAt for the keys, which a zoomed picture follows.
func (in *inspector) moveTo(at screen.Point, exact bool) {
	in.pointAt(at, exact)
	in.view.Center, in.focus, in.pointer.hover = at, phonePanel, nil
}

func (in *inspector) jump(dx, dy int) func() {
	return func() {
		from := in.spot()
		if to := in.view.Picture.Jump(from, dx, dy); to != from {
			in.moveTo(to, false)
		}
	}
}

func (in *inspector) nudge(dx, dy int) func() {
	return func() { in.moveTo(in.view.Nudge(in.spot(), dx, dy), true) }
}

func (in *inspector) askPoint() {
	in.env.AskPoint(in.view.Picture, func(at screen.Point) {
		if in.view.Picture != nil {
			in.moveTo(at, true)
		}
	})
}

// mouse selects, or with the wheel in hand is a finger on the phone; the right button always selects.
func (s *Screen) mouse(e tea.MouseEvent, at screen.Point) bool {
	s.pointer.hover = &at
	driving := s.wheel.holds(s.device.ID)
	switch turn := canvas.Wheel(e); {
	case turn != 0 && driving:
		if s.busy() == "" {
			s.driver.act(scroll(turn))
		}
	case turn != 0:
		s.view.Center = s.view.Nudge(s.view.Center, 0, 4*turn)
	case s.pointer.press != nil && e.Action != tea.MouseActionPress:
		s.pointer.press.to = at
		if e.Action == tea.MouseActionRelease {
			s.lift()
		}
	case canvas.Clicked(e) && driving:
		p := &press{from: at, to: at}
		s.env.After(&p.timer, holdTime, func() { p.held = true })
		s.pointer.press, s.focus = p, phonePanel
	case e.Action == tea.MouseActionPress, e.Action == tea.MouseActionMotion && e.Button == tea.MouseButtonLeft:
		s.pointAt(at, e.Action == tea.MouseActionMotion)
		s.focus = phonePanel
	}
	return true
}

// mouseElsewhere ends a drag that left the picture at its edge.
func (s *Screen) mouseElsewhere(e tea.MouseEvent) bool {
	s.pointer.hover = nil
	if s.pointer.press != nil && e.Action == tea.MouseActionRelease {
		s.lift()
	}
	return false
}

func (s *Screen) lift() {
	p := s.pointer.press
	p.timer.Stop()
	s.pointer.press = nil
	switch why := s.cannotAim(); {
	case why != "":
		s.env.Toast("Nothing was sent: " + why + ".")
	case p.from != p.to:
		s.driver.act(s.driver.swipe(p.from, p.to))
	default:
		s.pointAt(p.from, false)
		s.driver.act(s.driver.tapOn(s.control(p.from), p.from, p.held))
	}
}
