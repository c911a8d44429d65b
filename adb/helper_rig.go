package adb

import (
	"context"
	"errors"
	"image"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
)

const (
	tapHold = 20 * time.Millisecond
	// maxHelperRun keeps a request under the helper's 64 KB, however its text is escaped.
	maxHelperRun = 8 << 10
)

// Fastest returns a rig that uses the helper where [Device.InstallHelper] has
// put it, and is otherwise [Stock]. Reading the tree starts the helper. When
// that fails the rig goes back to stock commands, but never to repeat an input
// that the helper may have made. Close it when done.
func Fastest(d *Device) *Rig {
	parts := helperParts{d, Stock(d)}
	return &Rig{d, parts, parts, parts, parts}
}

// Quick reports whether a tree now costs less than a picture.
func (r *Rig) Quick() bool {
	_, helped := r.TreeReader.(helperParts)
	return helped && r.Device.runningHelper() != nil
}

// Close lets go of the helper, which then stops. It does not wait for the phone.
func (r *Rig) Close() {
	if s := r.Device.runningHelper(); s != nil {
		s.idle.Stop()
		s.end(nil)
	}
}

type helperParts struct {
	d     *Device
	stock *Rig
}

func (h helperParts) ReadTree(ctx context.Context) (*screen.Tree, error) {
	return get(ctx, h.d, reads("Read the screen's elements"), func(ctx context.Context) (*screen.Tree, error) {
		if s := h.d.startedHelper(ctx); s != nil {
			tree, err := s.readTree(ctx)
			if err == nil || errors.Is(err, ErrNoWindow) || ctx.Err() != nil {
				return tree, err
			}
			s.stop(err)
		}
		return h.d.dump(ctx)
	})
}

func (h helperParts) Capture(ctx context.Context) (image.Image, error) {
	if s := h.d.runningHelper(); s != nil {
		if picture, err := get(ctx, h.d, reads("Take a screenshot"), s.capture); err == nil {
			return picture, nil
		}
	}
	return h.stock.Capture(ctx)
}

// input makes an input through the helper s, or the stock way if it surely did not get there.
func (h helperParts) input(ctx context.Context, s *helperSession, e Effect, quick, stock func(context.Context) error) error {
	if s != nil {
		err := h.d.do(ctx, e, quick)
		if !errors.Is(err, errHelperGone) || errors.Is(err, ErrCutOff) || ctx.Err() != nil {
			return err
		}
		s.stop(err)
	}
	return stock(ctx)
}

func (h helperParts) Tap(ctx context.Context, at screen.Point) error {
	s := h.d.runningHelper()
	return h.input(ctx, s, commits("Tap %s", at),
		func(ctx context.Context) error { return s.swipe(ctx, at, at, tapHold) },
		func(ctx context.Context) error { return h.stock.Tap(ctx, at) })
}

func (h helperParts) Swipe(ctx context.Context, from, to screen.Point, duration time.Duration) error {
	s := h.d.runningHelper()
	return h.input(ctx, s, commits("Swipe from %s to %s", from, to),
		func(ctx context.Context) error { return s.swipe(ctx, from, to, duration) },
		func(ctx context.Context) error { return h.stock.Swipe(ctx, from, to, duration) })
}

func (h helperParts) Press(ctx context.Context, key Keycode) error {
	s := h.d.runningHelper()
	return h.input(ctx, s, commits("Press key %d", key),
		func(ctx context.Context) error { return s.press(ctx, key) },
		func(ctx context.Context) error { return h.stock.Press(ctx, key) })
}

// typist returns the helper, unless the field may be a password's: the helper
// writes what it types to the phone's log, and adds it to the field's bullets.
func (h helperParts) typist() *helperSession {
	if f := h.d.phone.focus.Load(); f == nil || f.password {
		return nil
	}
	return h.d.runningHelper()
}

func (h helperParts) CanType(ctx context.Context, text string) error {
	if f := h.d.phone.focus.Load(); (f == nil || !f.password) && strings.ContainsFunc(text, notASCII) && h.d.startedHelper(ctx) != nil {
		return nil
	}
	return h.stock.CanType(ctx, text)
}

func (h helperParts) Type(ctx context.Context, text string) error {
	s := h.typist()
	return h.input(ctx, s, commits("Type %d characters", utf8.RuneCountInString(text)),
		func(ctx context.Context) error {
			for i, run := range helperRuns(text) {
				if err := s.setText(ctx, run, false); err != nil && i > 0 {
					return cutOff(err)
				} else if err != nil {
					return err
				}
			}
			return nil
		},
		func(ctx context.Context) error {
			if err := h.stock.CanType(ctx, text); err != nil {
				return err
			}
			return h.stock.Type(ctx, text)
		})
}

// helperRuns also sees to it that no run ends in a backslash and an n, for
// which the helper would press Enter.
func helperRuns(text string) (runs []string) {
	for text != "" {
		end := min(len(text), maxHelperRun)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		if strings.HasSuffix(text[:end], `\n`) {
			end--
		}
		runs, text = append(runs, text[:end]), text[end:]
	}
	return runs
}

func (h helperParts) Clear(ctx context.Context, length int) error {
	s := h.typist()
	defer h.d.phone.focus.Store(h.d.phone.focus.Load()) // the same field is typed into next
	return h.input(ctx, s, commits("Clear the focused field"),
		func(ctx context.Context) error { return s.setText(ctx, "", true) },
		func(ctx context.Context) error { return h.stock.Clear(ctx, length) })
}
