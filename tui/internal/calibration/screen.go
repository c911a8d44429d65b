// Package calibration is the Calibrate screen: it checks a phone's geometry,
// has the gate try a plugin's locators, and lets a person mark the rest.
//
// Every choice is saved as it is made, so there is nothing to lose by quitting.
// A place is always saved against the look that the person chose it on.
package calibration

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

type panel int

const (
	pluginsPanel panel = iota
	locatorsPanel
	phonePanel
	panels
)

// Screen is the Calibrate tab.
type Screen struct {
	env   *page.Env
	shown bool
	// wanted is the plugin to open on, until it has been.
	wanted string
	focus  panel
	undos  []undo
	saving bool
	acting bool
	walk   *walk

	perPhone
}

// perPhone is all that belongs to one phone.
type perPhone struct {
	device core.Device
	// checked is set once the person has gone on from the geometry check.
	checked bool
	checks  []calibrate.Check

	reading  *reading // the one whose answer counts, while it is awaited
	problem  error    // why the last reading failed
	surveyed []calibrate.Standing
	draft    string // a name of the user's own that has no point yet

	groups   widget.List[group]
	locators widget.List[calibrate.Standing]
	details  widget.Pager

	view, loupe phoneview.View
	cross       *crosshair
	tested      *testedPlace
	finger      finger
}

// Start names a plugin, and a phone by its ID. Either may be empty.
type Start struct{ Plugin, Device string }

// New returns the screen. Without a start, it opens where there is work left.
func New(env *page.Env, start *Start) *Screen {
	s := &Screen{env: env}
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
		s.perPhone = perPhone{device: device, checked: s.env.State.Status.You.Role == core.Viewer}
		s.groups = widget.List[group]{ID: group.title, Row: drawGroup, OnSelect: s.openGroup}
		s.locators = widget.List[calibrate.Standing]{ID: nameOf, Row: drawLocator, OnSelect: func(calibrate.Standing) { s.propose() }}
		s.view.OnMouse, s.loupe.OnMouse = s.point, s.pointExactly
	}
	s.read(nil)
	return true
}

// reading is what one visit to the runtime found.
type reading struct {
	fresh     bool // it looks at the phone
	checks    []calibrate.Check
	picture   *phoneview.Picture
	standings []calibrate.Standing
	// then follows a success. A reading that replaces this one takes it over.
	then func()
}

// read looks at the phone, and surveys what it shows. then, if set, follows a success.
func (s *Screen) read(then func()) { s.load(nil, then) }

// survey asks how the locators stand on the look that is already shown.
func (s *Screen) survey(then func()) {
	if s.view.Picture != nil {
		s.load(s.view.Picture, then)
	}
}

func (s *Screen) load(picture *phoneview.Picture, then func()) {
	if then == nil && s.reading != nil {
		then = s.reading.then
	}
	s.reading = nil
	if !s.device.Ready() {
		return
	}
	r := &reading{fresh: picture == nil, picture: picture, then: then}
	device, check := s.device.ID, !s.checked && r.fresh
	s.reading = r
	s.env.Go(func(ctx context.Context) func() {
		err := r.fetch(ctx, s.env, device, check)
		return func() {
			if s.reading != r {
				return
			}
			s.reading, s.problem = nil, err
			s.take(r)
			if err == nil && then != nil {
				then()
			}
		}
	})
}

// fetch still lists the locators when the screen cannot be read, so that their app can be opened.
func (r *reading) fetch(ctx context.Context, env *page.Env, device string, check bool) (err error) {
	if check {
		r.checks, err = env.Operator.CheckGeometry(ctx, device)
	}
	if r.picture == nil && err == nil {
		r.picture, err = env.Look(ctx, device)
	}
	asked := door.Surveying{Device: device}
	if r.picture != nil {
		asked.Screen = &r.picture.Snapshot
	}
	var surveyErr error
	r.standings, surveyErr = env.Operator.Survey(ctx, asked)
	return cmp.Or(err, surveyErr)
}

func (s *Screen) take(r *reading) {
	if r.checks != nil || s.problem != nil {
		s.checks = r.checks
	}
	before, _ := s.locators.Selected()
	cross, tested, sameLook := s.cross, s.tested, r.picture == s.view.Picture
	stillThere := s.choosing() && r.picture != nil && (sameLook || !s.finger.moved && r.picture.Size == s.view.Picture.Size)
	s.view.Picture, s.loupe.Picture, s.surveyed = r.picture, r.picture, r.standings
	s.regroup()
	s.propose()
	switch now, _ := s.locators.Selected(); {
	case now.Name != before.Name:
	case stillThere:
		s.place(cross.at, cross.exact)
	case tested != nil && (sameLook || isUnplaced(now)): // it has its own look, so a reading that nobody asked for leaves it
		s.cross, s.tested = nil, tested
	}
	s.watchFinger()
}

// look is the screen that places are chosen on. It is zero until one has been read.
func (s *Screen) look() core.Snapshot {
	if s.view.Picture == nil {
		return core.Snapshot{}
	}
	return s.view.Picture.Snapshot
}

func (s *Screen) appShown() string { return cmp.Or(s.look().Tree.Package(), s.look().State.App) }

func (s *Screen) choosePhone() {
	s.env.ChoosePhone("Calibrate which phone?", func() { s.followPhone() })
}
