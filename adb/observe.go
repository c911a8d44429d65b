package adb

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// ObserveOptions says what to read besides the [State].
type ObserveOptions struct{ Tree, Picture bool }

// Observation is one look at the screen. The tree and the picture fail apart:
// a video has no tree, and its picture is still good.
type Observation struct {
	State      State        `json:"state"`
	Tree       *screen.Tree `json:"tree,omitempty"`
	TreeErr    error        `json:"-"`
	Picture    image.Image  `json:"-"`
	PictureErr error        `json:"-"`
	// Reduced is the picture at an agent's size, made while the tree was awaited.
	Reduced *screen.Reduced `json:"-"`
	// Unread is a strip of the app that Android left out of the tree; see [clip].
	Unread screen.Rect `json:"unread,omitzero"`
	// Blank marks the black picture of a secure window.
	Blank bool      `json:"blank,omitempty"`
	At    time.Time `json:"at"`

	pixels *fingerprint
	clip   clip
}

// Observe looks at the screen. With stock commands it opens at most two streams
// side by side: one for the tree, and one for the state and then the picture.
// It fails only if the state cannot be read.
//
// A look without a picture still fingerprints the pixels for [Rig.Unchanged],
// but neither waits for them nor keeps them.
func (r *Rig) Observe(ctx context.Context, o ObserveOptions) (*Observation, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var tree *screen.Tree
	var treeErr error
	treeRead := make(chan struct{})
	go func() {
		defer close(treeRead)
		if o.Tree {
			tree, treeErr = r.readTree(ctx)
		}
	}()

	look, err := r.stateAndPicture(ctx, o.Picture, treeRead)
	if err != nil {
		cancel()
	}
	<-treeRead
	if err != nil {
		return nil, err
	}
	look.pixels.dropIfLate()
	// The tree waits for the screen to rest. If another app has come up by then,
	// the state and the picture are of the old one.
	quick := r.Quick()
	if look.State.disagrees(tree, !quick) {
		if look, err = r.stateAndPicture(ctx, o.Picture, treeRead); err != nil {
			return nil, err
		}
		look.pixels = nil // the screen is on the move, so they may not be the tree's
	}
	if tree != nil && quick {
		tree.Rotation = look.State.Rotation
	}
	look.Tree, look.TreeErr, look.Unread = tree, treeErr, look.clip.cutFrom(tree)
	return look, nil
}

// quickTree is how long a look waits for its tree before it fingerprints the
// pixels. A tree that comes as soon is cheaper to read again than pixels are.
const quickTree = 250 * time.Millisecond

// stateAndPicture reads the state, and then takes the picture or starts its fingerprint.
// Beside the helper the picture is what takes longest, so it does not wait.
func (r *Rig) stateAndPicture(ctx context.Context, picture bool, treeRead <-chan struct{}) (*Observation, error) {
	quick := r.Quick()
	captured := make(chan *Observation, 1)
	capture := func() {
		img, err := r.Capture(ctx)
		captured <- &Observation{Picture: img, PictureErr: err, Blank: screen.Blank(img), Reduced: screen.Reduce(img)}
	}
	if picture && quick {
		go capture()
	}
	v, err := r.Device.guardedView(ctx)
	if err != nil {
		return nil, err
	}
	look, at := &Observation{}, time.Now()
	if picture && !quick {
		capture()
	}
	if picture {
		look = <-captured
	}
	look.State, look.At, look.clip = v.State, at, v.clip
	switch {
	case quick:
	case look.Picture != nil:
		look.pixels = fingerprintOf(look.Picture, v.statusBar)
		select {
		case <-treeRead:
		default:
			_, _ = look.Reduced.Compress(nil) // the wait is free, and it keeps its result
		}
	case !picture && !v.secure:
		select {
		case <-treeRead:
		case <-time.After(quickTree):
			look.pixels = r.startFingerprint(ctx, v.statusBar)
		}
	}
	return look, nil
}

// Unchanged reports whether the screen is surely the one seen earlier: the same
// app, geometry, lock state and pixels, the status bar aside, and not blank.
// False means only that the tree must be read to know. It never reads it.
func (r *Rig) Unchanged(ctx context.Context, earlier *Observation) (State, bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	samePixels := make(chan bool, 1)
	go func() { samePixels <- earlier != nil && r.stillShows(ctx, earlier.pixels) }()

	v, err := r.Device.guardedView(ctx)
	sameState := err == nil && earlier != nil && !v.secure && v.same(earlier.State)
	if !sameState {
		cancel()
	}
	return v.State, <-samePixels && sameState, err
}

func (s State) same(other State) bool {
	return s.App == other.App && s.Activity == other.Activity && s.Focus == other.Focus &&
		s.Awake == other.Awake && s.Locked == other.Locked && s.Keyboard == other.Keyboard &&
		s.Size == other.Size && s.Density == other.Density && s.Rotation == other.Rotation &&
		slices.Equal(s.Covers, other.Covers)
}

func (s State) disagrees(tree *screen.Tree, givesRotation bool) bool {
	return tree != nil && (tree.Package() != "" && tree.Package() != s.App || givesRotation && tree.Rotation != s.Rotation)
}

// clip is where a plain dump ends up to Android 13, and where the app does. A
// cutout makes the two differ.
type clip struct{ dump, app screen.Size }

// cutFrom returns the strip between them, if the tree stops at its edge.
func (c clip) cutFrom(tree *screen.Tree) screen.Rect {
	switch b := tree.Bounds(); {
	case b.Empty():
	case b.Bottom == c.dump.Height && b.Bottom < c.app.Height:
		return screen.Rect{Left: b.Left, Top: b.Bottom, Right: b.Right, Bottom: c.app.Height}
	case b.Right == c.dump.Width && b.Right < c.app.Width:
		return screen.Rect{Left: b.Right, Top: b.Top, Right: c.app.Width, Bottom: b.Bottom}
	}
	return screen.Rect{}
}
