// Package explore is the Explore screen: a phone, or a saved screen, beside its
// UI tree.
//
// It only ever reads a phone itself. Every input is proposed as the operator's
// own, so the gate judges and journals it like any other.
package explore

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/request"
)

// followGap is the rest between two readings, which leaves the phone time for other work.
const followGap = 500 * time.Millisecond

// Screen is the Explore tab. It keeps its inspector's picture current.
type Screen struct {
	inspector
	driver   driver
	recorder recorder
	wheel    wheel

	reading   *reading // the one whose answer counts, while it is awaited
	problem   error    // why the last one failed
	following bool
	nextLook  page.Timer
	confirmed request.Key // the last step of a macro or a plugin that was asked about
}

// Start is where the screen opens: on a saved screen, or on a phone by its ID.
type Start struct {
	Device string
	Saved  *Saved
}

// New returns the screen.
func New(env *page.Env, start *Start) *Screen {
	s := &Screen{inspector: inspector{env: env}, wheel: wheel{env: env}}
	s.recorder = recorder{inspector: &s.inspector}
	s.driver = driver{inspector: &s.inspector, recorder: &s.recorder, onIdle: s.read}
	s.view.OnMouse, env.Record = s.mouse, s.recorder.addRun
	s.outline.start(s.selected)
	if start != nil {
		env.Chosen = start.Device
		if start.Saved != nil {
			s.showSaved(start.Saved)
		}
	}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() {
	s.shown = true
	if !s.followPhone() {
		s.read()
	}
	s.recorder.reportOutside()
}

// Hide implements [page.Screen].
func (s *Screen) Hide() {
	s.shown, s.driver.queued = false, nil
	s.wheel.hold("")
}

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	s.recorder.noteOutside(e)
	if !s.shown || s.followPhone() {
		return
	}
	if e.Kind == door.Sync {
		s.read()
	}
	if e.Kind != door.RequestChanged || e.Request.Device != s.device.ID {
		return
	}
	r := e.Request
	own := s.env.State.IsOwn(r)
	switch {
	case own && s.driver.acting && r.Parent != "" && r.State == core.Pending && len(r.Options) < 2 && request.KeyOf(r) != s.confirmed:
		s.confirmed = request.KeyOf(r)
		request.Confirm(s.env, *r)
	case e.State.Settled() && r.Ran && r.Risk != core.Read && (!own || !s.driver.acting || r.Parent != ""):
		s.read()
	}
}

// Keep implements [page.Keeper].
func (s *Screen) Keep() string { return s.recorder.keep() }

// followPhone keeps up with the console's phone, and reports whether it began
// to read it anew: when it is another one, or has come back or been unlocked.
func (s *Screen) followPhone() bool {
	device, _ := s.env.Phone()
	before := s.device
	s.device = device
	if device.ID == before.ID && device.State == before.State && device.Locked == before.Locked {
		return false
	}
	if device.ID != "" {
		s.env.Chosen = device.ID // or keys meant for a phone that is unplugged would reach the next
	}
	if device.ID != before.ID && s.saved == "" {
		s.clear()
	}
	s.read()
	return true
}

// clear leaves the screen that is shown, and drops all that was meant for it.
func (s *Screen) clear() {
	s.saved, s.reading, s.problem, s.driver.queued = "", nil, nil, nil
	s.view.Picture, s.changes, s.pointer = nil, nil, pointer{}
	s.outline.query = query{}
	s.outline.load(nil)
	s.wheel.hold("")
}

func (s *Screen) choosePhone() {
	s.env.ChoosePhone("Explore which phone?", func() {
		if s.saved != "" {
			s.clear()
		}
		if !s.followPhone() {
			s.read()
		}
	})
}

// reading is one look at the phone.
type reading struct {
	// outdated means that something happened since it began, so another must follow.
	outdated bool
	// quiet is a reading that nothing asked for but the clock.
	quiet bool
}

// read looks at the phone as soon as it is not being read.
func (s *Screen) read() { s.look(&reading{}) }

func (s *Screen) look(r *reading) {
	if !s.shown || s.saved != "" || !s.device.Ready() {
		return
	}
	if s.reading != nil {
		if !r.quiet {
			*s.reading = reading{outdated: true}
		}
		return
	}
	s.reading = r
	device := s.device.ID
	page.Do(s.env, func(ctx context.Context) (*phoneview.Picture, error) {
		return s.env.Look(ctx, device)
	}, func(picture *phoneview.Picture, err error) {
		if s.reading != r {
			return
		}
		s.reading, s.problem = nil, err
		s.take(picture, s.following) // after a failure, none: an old picture would invite a tap on what is not there
		if r.outdated {
			s.read()
		}
		s.awaitNextLook()
	})
}

func (s *Screen) awaitNextLook() {
	s.nextLook.Stop()
	if s.following {
		s.env.After(&s.nextLook, followGap, func() { s.look(&reading{quiet: true}) })
	}
}

func (s *Screen) toggleFollow() {
	s.following = !s.following
	s.awaitNextLook()
}
