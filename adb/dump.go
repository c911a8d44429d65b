package adb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// A dump that crashes or finds no window often works a moment later. One that
// finds no rest has cost ten seconds already, and is not tried again.
const (
	dumpAttempts = 3
	dumpRetry    = 150 * time.Millisecond
	// windowsRest is how long the plain command is used once it has worked where a dump of every window failed.
	windowsRest = 30 * time.Second
)

// tree reads the elements on the screen.
func (r *Rig) tree(ctx context.Context) (*screen.Tree, error) {
	read := r.Device.dump
	if r.helped {
		read = r.Device.snapshot
	}
	return get(ctx, r.Device, reads("Read the screen's elements"), read)
}

// dump runs uiautomator, which suspends the phone's accessibility services while it reads.
//
// It avoids the plain command where it can: up to Android 13 that cuts the
// views to the size that apps may use, counted from the top of the display, so
// that on a phone with a cutout the lowest controls shrink or vanish.
func (d *Device) dump(ctx context.Context) (*screen.Tree, error) {
	// With no file there is no old dump to mistake for a new one.
	read := func(options string, passing ...error) (*screen.Tree, error) {
		return d.readScreen(ctx, job{line: "uiautomator dump " + options + "/dev/tty", terminal: true}, parseDump, passing...)
	}
	whole := d.upTo(ctx, android13) && !d.upTo(ctx, android10) && time.Now().Unix() >= d.phone.plainUntil.Load()
	if whole {
		if tree, err := read("--windows "); err == nil || ctx.Err() != nil || errors.Is(err, ErrNotIdle) {
			return tree, err
		}
	}
	tree, err := read("", ErrNoWindow, ErrAutomationBusy, screen.ErrEmpty, screen.ErrTruncated, screen.ErrNotXML)
	if whole && err == nil {
		d.phone.plainUntil.Store(time.Now().Add(windowsRest).Unix())
	}
	return tree, err
}

// readScreen takes its turn at the phone's one automation connection, whose
// second user would be killed. It tries again after the errors that pass.
func (d *Device) readScreen(ctx context.Context, j job, parse func(Output) (*screen.Tree, error), passing ...error) (*screen.Tree, error) {
	select {
	case d.phone.dumping <- struct{}{}:
		defer func() { <-d.phone.dumping }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for attempt := 1; ; attempt++ {
		out, err := d.run(ctx, j)
		if err != nil {
			return nil, err
		}
		tree, err := parse(out)
		if attempt == dumpAttempts || !isAny(err, passing...) {
			return tree, err
		}
		if err := wait.Sleep(ctx, dumpRetry); err != nil {
			return nil, err
		}
	}
}

func parseDump(out Output) (*screen.Tree, error) {
	if !strings.Contains(out.Stdout, "<hierarchy") {
		switch {
		case strings.Contains(out.Stdout, "could not get idle state"):
			return nil, ErrNotIdle
		case strings.Contains(out.Stdout, "null root node"):
			return nil, ErrNoWindow
		case strings.Contains(out.Stdout, "already registered"), strings.Contains(out.Stdout, "Killed"), out.ExitCode == 137:
			return nil, ErrAutomationBusy
		}
	}
	// The status line (sic) follows with no newline, even when the XML stops short.
	return parseFront([]byte(strings.TrimSuffix(strings.TrimSpace(out.Stdout), "UI hierchary dumped to: /dev/tty")))
}

func parseFront(dump []byte) (*screen.Tree, error) {
	tree, err := screen.Parse(dump)
	if err != nil {
		return nil, fmt.Errorf("read the screen's elements: %w", err)
	}
	tree = tree.Front()
	if tree == nil {
		return nil, ErrNoWindow
	}
	return tree, nil
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}
