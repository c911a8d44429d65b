package aim

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/withhold"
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

	jpeg  func() []byte // nil if no picture was taken; it holds the pixels until it is called
	epoch int64
	// read is when the screen was last known to be so; byPixels, that only its pixels said so.
	read     time.Time
	byPixels bool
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

// emptied returns the screen with nothing of what it shows.
func (s *Screen) emptied() *Screen {
	state := adb.State{Awake: s.State.Awake, Locked: s.State.Locked, Size: s.State.Size, Density: s.State.Density, Rotation: s.State.Rotation}
	return &Screen{Observation: adb.Observation{State: state, At: s.At}, epoch: s.epoch, read: s.read}
}

// App is the package whose window shows, or "" if that is not known.
func (s *Screen) App() string { return cmp.Or(s.Tree.Package(), s.State.App) }

// Action is doing something of that risk on this screen.
func (s *Screen) Action(risk core.Risk) Action {
	apps := append([]string{s.State.App}, s.State.Beside...)
	for n := range s.Tree.All() {
		if !slices.Contains(apps, n.Package) {
			apps = append(apps, n.Package)
		}
	}
	return Action{Risk: risk, App: s.App(), AppUnknown: s.App() == "", AlsoShown: apps}
}

// Current reports whether nothing has been sent to the phone since s, which may be nil, was read.
func (ph *Phone) Current(s *Screen) bool { return s != nil && s.epoch == ph.epoch() }

func (ph *Phone) recent(s *Screen) bool { return ph.Current(s) && time.Since(s.read) < justNow }

// ReadSince returns the present screen if it has been read since then, and otherwise nil.
func (ph *Phone) ReadSince(then time.Time) *Screen {
	if s := ph.latest.Load(); ph.Current(s) && !s.read.Before(then) {
		return s
	}
	return nil
}

// Observe reads the screen. The observation is the caller's, pixels and all.
func (ph *Phone) Observe(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, *Screen, error) {
	return ph.observeAfter(ctx, opts, nil)
}

// observeAfter is Observe just after another reading, whose tree then serves to mask a picture.
func (ph *Phone) observeAfter(ctx context.Context, opts adb.ObserveOptions, earlier *Screen) (*adb.Observation, *Screen, error) {
	epoch, link, vault := ph.epoch(), ph.Link(), ph.phones.vault
	wanted, borrows := opts.Tree, !opts.Tree && earlier != nil && len(vault.Values()) == 0
	opts.Tree = wanted || opts.Picture && !borrows // only the tree can tell where a code or a password shows
	look, err := link.Rig().Observe(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	link.Saw(look.State)
	if borrows {
		look.Tree = earlier.Tree
	}
	withhold.Phone{Device: link.Rig().Device, Names: ph.phones.Names(ph.ID), Rules: ph.phones.config().Policy}.From(ctx, look)
	codes := vault.Conceal(ctx, ph.ID, look, link.Rig().Device.Notifications)
	if !wanted {
		look.Tree, look.TreeErr = nil, nil
	}
	s := &Screen{Observation: *look, Codes: codes, epoch: epoch, read: time.Now()}
	if picture := look.Reduced; picture != nil {
		s.Picture, s.Reduced = nil, nil
		s.jpeg = sync.OnceValue(func() []byte {
			small, _ := picture.Compress(nil) // a snapshot does without its picture
			return small.JPEG
		})
		var delay time.Duration
		if link.Rig().Quick() { // now, it would hold up the agent's own picture
			delay = 2 * time.Second
		}
		s.compressAfter(delay)
	}
	if s.Tree != nil {
		ph.latest.Store(s)
		ph.attribute(s)
	}
	return look, s, nil
}

// compressAfter lets go of the pixels, unless the screen has gone by then.
func (s *Screen) compressAfter(d time.Duration) {
	kept := weak.Make(s)
	time.AfterFunc(d, func() {
		if s := kept.Value(); s != nil {
			s.jpeg()
		}
	})
}

// Need is how much of the screen must be read.
type Need int

// The needs. Each includes the state: the app, the lock and the geometry.
const (
	StateOnly Need = iota
	picture
	anyTree // an earlier tree will do, if the pixels have not changed
	newTree
)

// See returns the screen as it is now, reading no more than it needs.
func (ph *Phone) See(ctx context.Context, n Need) (*Screen, error) {
	if earlier, rig := ph.latest.Load(), ph.Link().Rig(); n == anyTree && ph.Current(earlier) && !rig.Quick() {
		state, same, err := rig.Unchanged(ctx, &earlier.Observation)
		if err == nil && same { // on an error, the full reading says what is wrong
			s := *earlier
			s.State, s.At, s.read, s.byPixels = state, time.Now(), time.Now(), true
			return &s, nil
		}
	}
	_, s, err := ph.Observe(ctx, adb.ObserveOptions{Tree: n > picture, Picture: n == picture})
	return s, err
}
