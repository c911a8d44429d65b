package sim

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"time"
)

// touchEvent is an event of the kernel's input device.
type touchEvent struct {
	at    time.Duration // since the phone started
	code  eventCode
	value int32
}

type eventCode struct {
	kind, code         int
	kindName, codeName string
}

var (
	trackingID = eventCode{3, 0x39, "EV_ABS", "ABS_MT_TRACKING_ID"}
	positionX  = eventCode{3, 0x35, "EV_ABS", "ABS_MT_POSITION_X"}
	positionY  = eventCode{3, 0x36, "EV_ABS", "ABS_MT_POSITION_Y"}
	touchKey   = eventCode{1, 0x14a, "EV_KEY", "BTN_TOUCH"}
	syncReport = eventCode{0, 0, "EV_SYN", "SYN_REPORT"}
)

const touchDevice = "/dev/input/event2"

// Touch is a person's finger on the glass, at a point of the display. The phone
// reacts and `getevent` reports it, but it is not among the Inputs.
func (p *Phone) Touch(x, y int) {
	p.with(func() {
		at := p.onPanel(image.Pt(x, y))
		emit := func(code eventCode, value int) {
			p.touches.add(p, touchEvent{p.opts.Now().Sub(p.started), code, int32(value)})
		}
		emit(trackingID, p.nextID())
		emit(positionX, at.X)
		emit(positionY, at.Y)
		emit(touchKey, 1)
		emit(syncReport, 0)
		emit(trackingID, -1)
		emit(touchKey, 0)
		emit(syncReport, 0)
		p.react(Input{Kind: Tap, X: x, Y: y})
	})
}

// onPanel converts a point of the display to the unrotated panel's units.
func (p *Phone) onPanel(at image.Point) image.Point {
	rotation := p.currentRotation()
	upright, panel := turned(p.size(), rotation), p.panel()
	last := upright.Sub(image.Pt(1, 1))
	at = [...]image.Point{at, {last.X - at.Y, at.X}, last.Sub(at), {at.Y, last.Y - at.X}}[rotation]
	return image.Pt(at.X*panel.X/upright.X, at.Y*panel.Y/upright.Y)
}

// TouchListeners counts the `getevent` commands that would report a [Phone.Touch].
func (p *Phone) TouchListeners() int { return read(p, func() int { return p.touchListeners }) }

func runGetevent(p *Phone, c *call) int {
	left, _ := strconv.Atoi(c.Option("-c"))
	flags, device := "", ""
	for _, arg := range c.Args {
		*pick(strings.HasPrefix(arg, "-"), &flags, &device) += arg
	}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	if device != "" && device != touchDevice {
		return c.Fail(1, "could not open %s, No such file or directory", device)
	}
	if device == "" || has("p") {
		c.Say("add device 1: %s\n  name:     \"sim_touchscreen\"", touchDevice)
	}
	if has("p") || has("i") {
		return describeTouchscreen(c, read(p, p.panel), has("l"))
	}
	from := read(p, func() int { p.touchListeners++; return p.touches.end() })
	defer p.with(func() { p.touchListeners-- })
	return p.touches.follow(p, c, from, func(events []touchEvent) bool {
		for _, e := range events {
			stamp := pick(has("t"), fmt.Sprintf("[%8d.%06d] ", e.at/time.Second, e.at%time.Second/time.Microsecond), "")
			c.Say("%s%s%s", stamp, pick(device == "", touchDevice+": ", ""), e.format(has("l")))
			left--
			if left == 0 {
				return false
			}
		}
		return true
	})
}

func (e touchEvent) format(labels bool) string {
	value := fmt.Sprintf("%08x", uint32(e.value))
	if !labels {
		return fmt.Sprintf("%04x %04x %s", e.code.kind, e.code.code, value)
	}
	return fmt.Sprintf("%-12s %-20s %-20s", e.code.kindName, e.code.codeName, pick(e.code == touchKey, pick(e.value == 1, "DOWN", "UP"), value))
}

func describeTouchscreen(c *call, panel image.Point, labels bool) int {
	name := func(e eventCode) string {
		return pick(labels, fmt.Sprintf("%-21s", e.codeName), fmt.Sprintf("%04x ", e.code))
	}
	c.Say("  events:\n    KEY (0001): %s", name(touchKey))
	for i, axis := range []eventCode{positionX, positionY, trackingID} {
		c.Say("    %-11s %s : value 0, min 0, max %d, fuzz 0, flat 0, resolution 0", pick(i == 0, "ABS (0003):", ""), name(axis), []int{panel.X - 1, panel.Y - 1, 65535}[i])
	}
	return c.Say("  input props:\n    INPUT_PROP_DIRECT")
}
