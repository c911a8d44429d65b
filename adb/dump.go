package adb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// A dump that crashes or finds no window often works a moment later. One that
// finds no rest has cost ten seconds already, and is not tried again.
const (
	dumpAttempts = 3
	dumpRetry    = 150 * time.Millisecond
)

// stockTreeReader runs uiautomator, which suspends the phone's accessibility
// services while it reads.
type stockTreeReader struct{ d *Device }

func (r stockTreeReader) ReadTree(ctx context.Context) (*screen.Tree, error) {
	return get(ctx, r.d, reads("Read the screen's elements"), r.d.dump)
}

// claimAutomation takes turns at the phone's one automation connection. A second user of it would be killed.
func (d *Device) claimAutomation(ctx context.Context) (release func(), err error) {
	select {
	case d.phone.dumping <- struct{}{}:
		return func() { <-d.phone.dumping }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (d *Device) dump(ctx context.Context) (*screen.Tree, error) {
	release, err := d.claimAutomation(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	for attempt := 1; ; attempt++ {
		// With no file there is no old dump to mistake for a new one.
		out, err := d.run(ctx, job{line: "uiautomator dump /dev/tty", terminal: true})
		if err != nil {
			return nil, err
		}
		tree, err := parseDump(out)
		if err == nil || attempt == dumpAttempts || errors.Is(err, ErrNotIdle) {
			return tree, err
		}
		if err := pause(ctx, dumpRetry); err != nil {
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
	tree, err := screen.Parse([]byte(strings.TrimSuffix(strings.TrimSpace(out.Stdout), "UI hierchary dumped to: /dev/tty")))
	if err != nil {
		return nil, fmt.Errorf("read the screen's elements: %w", err)
	}
	return tree, nil
}
