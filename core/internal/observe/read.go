package observe

import (
	"context"
	"sync"
	"time"
	"weak"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/withhold"
)

// Observe reads the screen. The observation is the caller's, pixels and all.
func (ph *Phone) Observe(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, *Screen, error) {
	return ph.read(ctx, opts, nil)
}

// read masks and stamps a new screen. The tree of an earlier one, read just before, may serve to mask a picture.
func (ph *Phone) read(ctx context.Context, opts adb.ObserveOptions, earlier *Screen) (*adb.Observation, *Screen, error) {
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
	withhold.Phone{Device: ph.Device(), Names: ph.phones.Names(ph.ID), Rules: ph.phones.config().Policy}.From(ctx, look)
	codes := vault.Conceal(ctx, ph.ID, look, ph.Device().Notifications)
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
	Picture
	AnyTree // an earlier tree will do, if the pixels have not changed
	NewTree
)

// See returns the screen as it is now, reading no more than it needs.
func (ph *Phone) See(ctx context.Context, n Need) (*Screen, error) {
	if earlier, rig := ph.latest.Load(), ph.Link().Rig(); n == AnyTree && ph.Current(earlier) && !rig.Quick() {
		state, same, err := rig.Unchanged(ctx, &earlier.Observation)
		if err == nil && same { // on an error, the full reading says what is wrong
			s := *earlier
			s.State, s.At, s.read, s.ByPixels = state, time.Now(), time.Now(), true
			return &s, nil
		}
	}
	_, s, err := ph.Observe(ctx, adb.ObserveOptions{Tree: n > Picture, Picture: n == Picture})
	return s, err
}

// SeePicture returns a picture of the screen that was read just now.
func (ph *Phone) SeePicture(ctx context.Context, earlier *Screen) (*Screen, error) {
	_, s, err := ph.read(ctx, adb.ObserveOptions{Picture: true}, earlier)
	return s, err
}

// Illustrate adds a picture to a screen, which may be nil, if the phone gives one
// and mayKeep accepts what it now shows. It never alters a tree that has been read.
func (ph *Phone) Illustrate(ctx context.Context, on *Screen, mayKeep func(*Screen) bool) *Screen {
	if on != nil && on.jpeg != nil {
		return on
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	hasTree := on != nil && (on.Tree != nil || on.TreeErr != nil)
	_, fresh, err := ph.read(ctx, adb.ObserveOptions{Tree: !hasTree, Picture: true}, on)
	switch {
	case err != nil, !mayKeep(fresh), on != nil && Moved(on, fresh) != nil:
		return on
	case !hasTree:
		return fresh
	}
	pictured := *on
	pictured.jpeg, pictured.Blank = fresh.jpeg, fresh.Blank
	return &pictured
}
