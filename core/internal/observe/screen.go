package observe

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

const (
	// justNow is how long a reading of the screen counts as the present, provided
	// that nothing was sent to the phone since.
	justNow = 500 * time.Millisecond
	// beforeRestart is the epoch of a screen that was read by an earlier runtime.
	beforeRestart = -1
)

// Screen is a phone's screen as it was read. It is not changed afterwards.
type Screen struct {
	adb.Observation
	// Codes are the one-time codes that were masked in it.
	Codes []secrets.Code
	// ByPixels says that its tree is an earlier one, and that only its pixels were read again.
	ByPixels bool

	jpeg  func() []byte // nil if no picture was taken; it holds the pixels until it is called
	epoch int64
	read  time.Time // when the screen was last known to be so
}

// ScreenOf returns a screen that was stored. It is never [Phone.Current].
func ScreenOf(snapshot core.Snapshot) *Screen {
	s := &Screen{epoch: beforeRestart, Observation: adb.Observation{State: snapshot.State, Tree: snapshot.Tree, Blank: snapshot.Blank, At: snapshot.At}}
	if len(snapshot.JPEG) > 0 {
		s.jpeg = func() []byte { return snapshot.JPEG }
	}
	return s
}

// Snapshot is the screen as it is stored and shown.
func (s *Screen) Snapshot() *core.Snapshot {
	snapshot := &core.Snapshot{State: s.State, Tree: s.Tree, Blank: s.Blank, At: s.At}
	if s.TreeErr != nil {
		snapshot.TreeError = s.TreeErr.Error()
	}
	if s.jpeg != nil {
		snapshot.JPEG = s.jpeg()
	}
	return snapshot
}

// Emptied returns the screen with nothing of what it shows.
func (s *Screen) Emptied() *Screen {
	state := adb.State{Awake: s.State.Awake, Locked: s.State.Locked, Size: s.State.Size, Density: s.State.Density, Rotation: s.State.Rotation}
	return &Screen{Observation: adb.Observation{State: state, At: s.At}, epoch: s.epoch, read: s.read}
}

// App is the package whose window shows, or "" if that is not known.
func (s *Screen) App() string { return cmp.Or(s.Tree.Package(), s.State.App) }

// Apps are all that show on the screen.
func (s *Screen) Apps() []string {
	apps := append([]string{s.State.App}, s.State.Beside...)
	for n := range s.Tree.All() {
		if !slices.Contains(apps, n.Package) {
			apps = append(apps, n.Package)
		}
	}
	return apps
}

// Stored reports whether it was read before the runtime started.
func (s *Screen) Stored() bool { return s.epoch == beforeRestart }

// Current reports whether nothing has been sent to the phone since s, which may be nil, was read.
func (ph *Phone) Current(s *Screen) bool { return s != nil && s.epoch == ph.epoch() }

// Recent reports whether s is current, and was read just now.
func (ph *Phone) Recent(s *Screen) bool { return ph.Current(s) && time.Since(s.read) < justNow }

// ReadSince returns the present screen if it has been read since then, and otherwise nil.
func (ph *Phone) ReadSince(then time.Time) *Screen {
	if s := ph.latest.Load(); ph.Current(s) && !s.read.Before(then) {
		return s
	}
	return nil
}
