package adb

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/adb/internal/screencap"
)

// stockCamera runs screencap. A raw frame comes in a third of the time that
// the phone needs to encode a PNG.
type stockCamera struct{ d *Device }

func (c stockCamera) Capture(ctx context.Context) (img image.Image, err error) {
	err = c.takeFrame(ctx, func(frame *screencap.Frame) error {
		img, err = frame.Image()
		return err
	})
	return img, err
}

// takeFrame takes a picture, and calls read while the pixels are on their way.
func (c stockCamera) takeFrame(ctx context.Context, read func(*screencap.Frame) error) error {
	return c.d.do(ctx, reads("Take a screenshot"), func(ctx context.Context) error {
		ctx, cancel := withTimeout(ctx, callTimeout)
		defer cancel()
		line, err := c.commandLine(ctx)
		if err != nil {
			return err
		}
		if err = c.stream(ctx, line, read); errors.Is(err, screencap.ErrFormat) {
			return c.stream(ctx, line+" -p", read)
		}
		return err
	})
}

func (c stockCamera) stream(ctx context.Context, line string, read func(*screencap.Frame) error) error {
	p, err := c.d.start(ctx, job{line: line})
	if err != nil {
		return err
	}
	defer p.conn.Close()
	frame, err := screencap.Open(p)
	if noise, ok := errors.AsType[screencap.NoImageError](err); ok {
		return fmt.Errorf("screencap gave no image (exit code %d, %q); the screen may be off or show protected content",
			p.ExitCode(), excerpt(p.stderr.text.String()+string(noise)))
	}
	if err != nil {
		return fmt.Errorf("screencap: %w", err)
	}
	return read(frame)
}

// defaultPanel finds the physical display behind logical display 0, passing over an inactive viewport.
var defaultPanel = regexp.MustCompile(`(?:(?:valid=true|isActive=true), displayId=0, uniqueId='|Display id 0: DisplayInfo.*?uniqueId "|mBaseDisplayInfo=.*?displayId 0\b.*?uniqueId ")local:(\d+)`)

// commandLine names the lit panel of a foldable, which changes with each fold.
// Without a name screencap takes the first panel, which may be dark.
func (c stockCamera) commandLine(ctx context.Context) (string, error) {
	displays := &c.d.phone.displays
	if displays.Load() == 0 {
		out, err := c.d.run(ctx, job{line: "dumpsys SurfaceFlinger --display-id"})
		if err != nil {
			return "", err
		}
		displays.Store(countDisplays(out.Stdout))
	}
	if displays.Load() == 1 {
		return "screencap", nil
	}
	for _, lookup := range []string{"cmd display get-displays", "dumpsys display"} {
		out, err := c.d.run(ctx, job{line: lookup})
		if err != nil {
			return "", err
		}
		if id := find(defaultPanel, out.Stdout); id != "" {
			return "screencap -d " + id, nil
		}
	}
	return "screencap", nil
}

// countDisplays is 1 on releases that cannot list them.
func countDisplays(list string) int64 { return max(1, int64(strings.Count(list, "(HWC display"))) }
