// Package calibration is the Calibrate screen: it checks a phone's geometry,
// has the gate try a plugin's locators, and lets a person mark the rest.
//
// Every choice is saved as it is made, so there is nothing to lose by quitting.
// A place is always saved against the look that the person chose it on.
package calibration

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

type panel int

const (
	pluginsPanel panel = iota
	locatorsPanel
	phonePanel
	panels
)

// Screen is the Calibrate tab. It saves what its chooser holds, and acts on the phone.
type Screen struct {
	surveyor
	undos  []undo
	saving bool
	acting bool
	walk   *walk
}

// Start names a plugin, and a phone by its ID. Either may be empty.
type Start struct{ Plugin, Device string }

// New returns the screen. Without a start, it opens where there is work left.
func New(env *page.Env, start *Start) *Screen {
	s := &Screen{}
	s.env = env
	if start != nil {
		s.wanted, env.Chosen = start.Plugin, start.Device
	}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() {
	s.shown = true
	if !s.followPhone() && !s.choosing() {
		s.read(nil)
	}
}

// Hide implements [page.Screen].
func (s *Screen) Hide() {
	s.shown = false
	s.stopWatchingFinger()
}

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	if s.walk != nil {
		s.walk.follow(e)
	}
	if !s.shown || s.followPhone() {
		return
	}
	changedPhone := e.Kind == door.RequestChanged && e.State.Settled() && e.Request.Ran && e.Request.Device == s.device.ID
	ownAction := changedPhone && s.env.State.IsOwn(e.Request)
	switch {
	case (changedPhone && !ownAction || e.Kind == door.Sync) && !s.choosing():
		s.read(nil)
	case e.Kind == door.PluginsChanged && s.reading == nil && !s.saving:
		s.survey(nil)
	}
}

// followPhone keeps up with the console's phone, and reports whether it began
// to read it anew: when it is another one, or has come back or been unlocked.
func (s *Screen) followPhone() bool {
	device, _ := s.env.Phone()
	before := s.device
	s.device = device
	if device.ID == before.ID && device.State == before.State && device.Locked == before.Locked {
		return false
	}
	s.stopWatchingFinger()
	if device.ID != before.ID {
		if g, ok := s.groups.Selected(); ok && s.checked {
			s.wanted = g.plugin
		}
		isViewer := s.env.State.Status.You.Role == core.Viewer
		s.surveyor = surveyor{device: device, shown: s.shown, chooser: chooser{env: s.env, focus: s.focus, wanted: s.wanted, checked: isViewer}}
		s.groups = widget.List[group]{ID: group.title, Row: drawGroup, OnSelect: s.openGroup}
		s.locators = widget.List[calibrate.Standing]{ID: nameOf, Row: drawLocator, OnSelect: func(calibrate.Standing) { s.propose() }}
		s.view.OnMouse, s.loupe.OnMouse = s.point, s.pointExactly
	}
	s.read(nil)
	return true
}

func (s *Screen) choosePhone() {
	s.env.ChoosePhone("Calibrate which phone?", func() { s.followPhone() })
}
