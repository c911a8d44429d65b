// Package explore is the Explore screen: a phone, or a saved screen, beside its
// UI tree.
//
// It only ever reads a phone itself. Every input is proposed as the operator's
// own, so the gate judges and journals it like any other.
package explore

import (
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// followGap is the rest between two readings, which leaves the phone time for other work.
const followGap = 500 * time.Millisecond

type panel int

const (
	treePanel panel = iota
	phonePanel
	detailsPanel
	panels
)

// Screen is the Explore tab.
type Screen struct {
	env    *page.Env
	shown  bool
	focus  panel
	device core.Device
	saved  string // the name of the file that is shown in the phone's place

	reading    *reading // the one whose answer counts, while it is awaited
	problem    error    // why the last one failed
	following  bool
	stopFollow func()

	view    phoneview.View
	outline outline
	details widget.Pager
	pointer pointer
	facts   facts
	// changes lead from the last screen that said something else to this one.
	changes   []screen.Change
	comparing bool

	driver
	wheel     wheel
	recording *recording
	// lastRecording was saved, and can still become a plugin.
	lastRecording *recording
	confirmed     request.Key // the last step of a macro or a plugin that was asked about
}

// Start is where the screen opens: on a saved screen, or on a phone by its ID.
type Start struct {
	Device string
	Saved  *Saved
}

// New returns the screen.
func New(env *page.Env, start *Start) *Screen {
	s := &Screen{env: env, wheel: wheel{env: env}}
	s.view.OnMouse, env.Record = s.mouse, s.record
	s.outline.start(s.selected)
	if start != nil {
		env.Chosen = start.Device
		if start.Saved != nil {
			s.showSaved(start.Saved)
		}
	}
	return s
}

// Show implements [page.Shower].
func (s *Screen) Show() {
	if s.shown = true; !s.followPhone() {
		s.read()
	}
	s.reportOutside()
}

// Hide implements [page.Shower].
func (s *Screen) Hide() {
	s.shown, s.queued = false, nil
	s.wheel.hold("")
}

// Event implements [page.Watcher].
func (s *Screen) Event(e door.Event) {
	if s.noteOutside(e); !s.shown || s.followPhone() {
		return
	}
	if e.Kind == door.Sync {
		s.read()
	}
	if e.Kind != door.RequestChanged || e.Request.Device != s.device.ID {
		return
	}
	r := e.Request
	own := s.isOwn(r)
	switch {
	case own && s.acting && r.Parent != "" && r.State == core.Pending && len(r.Options) < 2 && request.KeyOf(r) != s.confirmed:
		s.confirmed = request.KeyOf(r)
		request.Confirm(s.env, *r)
	case e.State.Settled() && r.Ran && r.Risk != core.Read && (!own || !s.acting || r.Parent != ""):
		s.read()
	}
}

// followPhone keeps up with the console's phone, and reports whether it began
// to read it anew: when it is another one, or has come back or been unlocked.
func (s *Screen) followPhone() bool {
	device, _ := s.env.Phone()
	before := s.device
	if s.device = device; device.ID == before.ID && device.State == before.State && device.Locked == before.Locked {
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
	s.saved, s.reading, s.problem, s.queued = "", nil, nil, nil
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
		look, err := s.env.Operator.Look(ctx, door.Looking{Device: device, Picture: true})
		return phoneview.Load(look), err
	}, func(picture *phoneview.Picture, err error) {
		if s.reading != r {
			return
		}
		if s.reading, s.problem = nil, err; err != nil {
			picture = nil // an old picture would invite a tap on what is not there
		}
		if s.take(picture); r.outdated {
			s.read()
		}
		s.awaitNextLook()
	})
}

func (s *Screen) awaitNextLook() {
	if s.stopFollow != nil {
		s.stopFollow()
	}
	if s.following {
		s.stopFollow = s.env.After(followGap, func() { s.look(&reading{quiet: true}) })
	}
}

func (s *Screen) toggleFollow() {
	s.following = !s.following
	s.awaitNextLook()
}

// take shows a screen, and keeps as much of the person's place as is still on it.
func (s *Screen) take(picture *phoneview.Picture) {
	before, place, center := s.view.Picture, s.pointer, s.view.Center
	s.view.Picture = picture
	changed := false
	if before != nil && picture != nil {
		changes := slices.DeleteFunc(screen.Diff(before.Snapshot.Tree, s.tree(), picture.Snapshot.At.Sub(before.Snapshot.At)), func(c screen.Change) bool { return c.Tick })
		if changed = len(changes) > 0; changed || s.saved != "" {
			s.changes = changes
		}
	}
	s.facts.forget()
	kept := s.outline.load(s.tree())
	// A search was for the screen before. One that is being typed, or whose find is being watched, stays.
	if changed && s.outline.narrowed() && !s.outline.query.selector && !s.env.Covered() && (!kept || !s.following) {
		s.outline.narrow(query{})
	}
	switch {
	case picture == nil || before == nil || before.Size != picture.Size:
		s.pointer = pointer{}
	case kept || s.tree() == nil:
		s.pointer, s.view.Center = place, center
	default:
		s.pointer = pointer{}
	}
	s.inspect()
}

// tree is nil when there is no screen, or its elements cannot be read.
func (s *Screen) tree() *screen.Tree {
	if s.view.Picture == nil {
		return nil
	}
	return s.view.Picture.Snapshot.Tree
}
