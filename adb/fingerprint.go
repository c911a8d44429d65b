package adb

import (
	"context"
	"image"
	"sync/atomic"

	"github.com/tapgate/tapgate/adb/internal/screencap"
)

// fingerprint is the digest of a look's pixels, which may still be on its way.
// A nil fingerprint matches nothing.
type fingerprint struct {
	top     int         // the first row below the status bar, whose clock ticks
	taken   atomic.Bool // the phone has taken the picture
	dropped bool
	cancel  context.CancelFunc

	done   chan struct{} // closed once the rest is set
	digest screencap.Digest
	err    error
}

func fingerprintOf(img image.Image, top int) *fingerprint {
	f := &fingerprint{top: top, done: make(chan struct{}), digest: screencap.DigestOf(img, top)}
	f.taken.Store(true)
	close(f.done)
	return f
}

// startFingerprint digests a new picture in the background. It outlives ctx,
// for no longer than the camera's own deadline.
func (r *Rig) startFingerprint(ctx context.Context, top int) *fingerprint {
	ctx, cancel := withTimeout(context.WithoutCancel(ctx), callTimeout)
	f := &fingerprint{top: top, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(f.done)
		defer cancel()
		f.digest, f.err = r.digest(ctx, top, func() { f.taken.Store(true) })
	}()
	return f
}

// dropIfLate gives up a picture that has not been taken by the end of its look.
// It could be of a later screen, and would vouch for a tree that is out of date.
func (f *fingerprint) dropIfLate() {
	if f != nil && !f.taken.Load() {
		f.dropped = true
		f.cancel()
	}
}

// stillShows reports whether a new picture has the same pixels, and is not blank.
func (r *Rig) stillShows(ctx context.Context, f *fingerprint) bool {
	if f == nil || f.dropped {
		return false
	}
	select {
	case <-f.done:
	case <-ctx.Done():
		return false
	}
	if f.err != nil || f.digest.Blank {
		return false
	}
	now, err := r.digest(ctx, f.top, func() {})
	return err == nil && now == f.digest
}

// digest sums a new picture from row top down. It calls taken as soon as the
// picture is known to have been taken.
func (r *Rig) digest(ctx context.Context, top int, taken func()) (digest screencap.Digest, err error) {
	if stock, ok := r.Camera.(stockCamera); ok {
		err = stock.takeFrame(ctx, func(frame *screencap.Frame) error {
			taken()
			digest, err = frame.Digest(top)
			return err
		})
		return digest, err
	}
	img, err := r.Capture(ctx)
	if err != nil {
		return digest, err
	}
	taken()
	return screencap.DigestOf(img, top), nil
}
