package adb

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// Touches calls each with the place where a person's finger comes down on the
// phone, in the pixels that [Input] uses, for the rotation that the screen had
// at the start. It returns nil when ctx ends. The touches still reach the app.
func (d *Device) Touches(ctx context.Context, each func(screen.Point)) error {
	return d.do(ctx, reads("Watch where the screen is touched"), func(ctx context.Context) error {
		v, err := d.view(ctx)
		if err != nil {
			return err
		}
		listing, err := d.ask(ctx, "getevent", "-lp")
		if err != nil {
			return err
		}
		panels := parsePanels(listing)
		if len(panels) == 0 {
			return errors.New("the phone lists no touch screen")
		}
		// Without a terminal, getevent holds its lines back.
		return d.follow(ctx, job{line: "getevent -lt", terminal: true}, func(line string) {
			event := touchEvent.FindStringSubmatch(line)
			if event == nil || panels[event[1]] == nil {
				return
			}
			if p := panels[event[1]]; p.touchedDown(event[2], event[3]) {
				each(p.point(v.Size, v.Rotation))
			}
		})
	})
}

var (
	inputDevice = regexp.MustCompile(`^\d+: (\S+)`)
	axisRange   = regexp.MustCompile(`ABS_MT_POSITION_([XY]) *: value (-?\d+), min (-?\d+), max (\d+)`)
	touchEvent  = regexp.MustCompile(`(/dev/input/\w+): +EV_\w+ +(\w+) +(\w+)`)
)

// axis is in the panel's own units, which need not be pixels.
type axis struct{ value, min, max int }

// scaled gives the pixel, of length, that the value lies in.
func (a axis) scaled(length int) int {
	return max(0, min(length-1, int(float64(a.value-a.min)*float64(length)/(float64(a.max-a.min)+1))))
}

// panel follows the first finger on one touch screen. The kernel sends only
// what has changed, so a touch may come without one of its coordinates.
type panel struct {
	x, y           axis
	otherFinger    bool
	down, reported bool
}

func parsePanels(listing string) map[string]*panel {
	panels := map[string]*panel{}
	for block := range strings.SplitSeq(listing, "add device ") {
		p := &panel{}
		for _, match := range axisRange.FindAllStringSubmatch(block, -1) {
			a := axis{number(match[2]), number(match[3]), number(match[4])}
			if match[1] == "X" {
				p.x = a
			} else {
				p.y = a
			}
		}
		if p.x.max > p.x.min && p.y.max > p.y.min {
			panels[find(inputDevice, block)] = p
		}
	}
	return panels
}

// touchedDown takes one event, and reports whether it completes the start of a touch.
func (p *panel) touchedDown(code, value string) bool {
	n, _ := strconv.ParseInt(value, 16, 32)
	switch {
	case code == "SYN_REPORT":
		first := p.down && !p.reported
		p.reported = p.down
		return first
	case code == "BTN_TOUCH":
		p.down = value == "DOWN"
	case code == "ABS_MT_SLOT":
		p.otherFinger = n != 0
	case p.otherFinger:
	case code == "ABS_MT_TRACKING_ID":
		p.down = value != "ffffffff"
	case code == "ABS_MT_POSITION_X":
		p.x.value = int(n)
	case code == "ABS_MT_POSITION_Y":
		p.y.value = int(n)
	}
	return false
}

// point turns the panel's position, which never rotates, into a pixel of the rotated display.
func (p *panel) point(size screen.Size, rotation int) screen.Point {
	right, bottom := size.Width-1, size.Height-1
	switch rotation {
	case 1:
		return screen.Point{X: p.y.scaled(size.Width), Y: bottom - p.x.scaled(size.Height)}
	case 2:
		return screen.Point{X: right - p.x.scaled(size.Width), Y: bottom - p.y.scaled(size.Height)}
	case 3:
		return screen.Point{X: right - p.y.scaled(size.Width), Y: p.x.scaled(size.Height)}
	default:
		return screen.Point{X: p.x.scaled(size.Width), Y: p.y.scaled(size.Height)}
	}
}
