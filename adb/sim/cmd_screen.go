package sim

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/paint"
	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

const multipleDisplaysWarning = `[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found, however this default is not guaranteed to be consistent across captures.
A display id should be specified.
See "dumpsys SurfaceFlinger --display-id" for valid display IDs.`

// displays returns the physical ids, and the one that is on.
func (p *Phone) displays() (ids []string, active string) {
	ids = pick(p.since(android10), []string{"4619827259835644672", "4619827259835644673"}, []string{"0", "1"})
	if !p.faults[MultipleDisplays] && !p.faults[Folded] {
		ids = ids[:1]
	}
	return ids, ids[pick(p.faults[Folded], 1, 0)]
}

func runScreencap(p *Phone, c *call) int {
	display, asPNG := c.Option("-d"), c.Flag("-p")
	asPNG = asPNG || strings.HasSuffix(c.Arg(0), ".png")
	var frame paint.Frame
	code := p.hold(c, func(p *Phone, c *call) int {
		ids, active := p.displays()
		if display == "" && len(ids) > 1 {
			c.Fail(0, multipleDisplaysWarning)
		}
		display = cmp.Or(display, ids[0])
		if !slices.Contains(ids, display) {
			fmt.Fprint(c.Stderr, pick(p.since(android14), "Capturing failed.\n", ""))
			return 1
		}
		frame = pick(display == active, p.frame(), blackFrame(p.size()))
		return 0
	})
	if code != 0 {
		return code
	}
	due := time.Now().Add(pick(asPNG, p.opts.Timing.PNG, p.opts.Timing.Raw)) // drawing is part of the time modelled
	header, body := p.encode(frame, asPNG)
	if !shell.Sleep(c, time.Until(due)) {
		return c.Killed()
	}
	out, err := c.Stdout, error(nil)
	if name := c.Arg(0); name != "" {
		if out, err = c.Create(name); err != nil {
			return c.Fail(1, "Error opening file: %s (%v)", name, err)
		}
	}
	stalled := p.has(StalledTransfer) && c.Arg(0) == ""
	if stalled || p.has(CutScreenshot) {
		body = body[:len(body)/2]
	}
	err = writeAll(out, header, body)
	if stalled {
		<-c.Done()
	}
	return pick(err == nil, 0, 1)
}

func (p *Phone) encode(frame paint.Frame, asPNG bool) (header, body []byte) {
	if asPNG {
		return nil, p.png.encode(frame)
	}
	const rgba8888, sRGB = 1, 1
	fields := []uint32{uint32(frame.Size.X), uint32(frame.Size.Y), rgba8888, sRGB}
	header, _ = binary.Append(nil, binary.LittleEndian, fields[:pick(p.since(android9), 4, 3)])
	return header, frame.Pixels().Pix
}

// runScreenrecord writes the boxes of an MP4 file without any video in them.
// As on a phone, the index is written last, and only if the end is orderly.
func runScreenrecord(p *Phone, c *call) int {
	_, _, _, _ = c.Option("--size"), c.Option("--bit-rate"), c.Option("--display-id"), c.Flag("--verbose")
	limit, err := strconv.Atoi(cmp.Or(c.Option("--time-limit"), "180"))
	switch {
	case err != nil || limit < 0 || !p.since(android14) && (limit == 0 || limit > 180):
		return c.Fail(2, "Time limit %ds outside acceptable range [1,180]", limit)
	case len(c.Args) != 1:
		return c.Fail(2, "Must specify output file (see --help).")
	}
	file, err := c.Create(c.Arg(0))
	if err != nil {
		return c.Fail(1, "Unable to open '%s': %v", c.Arg(0), err)
	}
	box := func(kind, body string) {
		_ = writeAll(file, binary.BigEndian.AppendUint32(nil, uint32(8+len(body))), []byte(kind+body)) // memory takes every write
	}
	box("ftyp", "mp42\x00\x00\x00\x00isommp42")
	box("mdat", strings.Repeat("\x00", 4096))
	if !shell.Sleep(c, cmp.Or(time.Duration(limit)*time.Second, 24*time.Hour)) && shell.Signalled(c) > shell.Interrupt {
		return c.Killed()
	}
	box("moov", "")
	return 0
}

const automationRefusal = "UiAutomationService android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@4f1c2d7already registered!"

// claimAutomation takes the phone's one UiAutomation connection, if it is free.
func (p *Phone) claimAutomation() (release func(), ok bool) {
	p.with(func() {
		ok = !p.dumping && !p.faults[AutomationTaken]
		if !ok {
			p.logf('E', "AndroidRuntime", "java.lang.IllegalStateException: %s", automationRefusal)
			return
		}
		p.dumping = true
		p.dumps++
	})
	return func() { p.with(func() { p.dumping = false }) }, ok
}

// awaitIdle takes as long as a dump does, and reports whether the screen came to rest.
func (p *Phone) awaitIdle(ctx context.Context) bool {
	restless := p.has(NeverIdle)
	return shell.Sleep(ctx, pick(restless, p.opts.Timing.TreeTimeout, p.opts.Timing.Tree)) && !restless
}

func runUIAutomator(p *Phone, c *call) int {
	if verb := c.Shift(); verb != "dump" {
		return c.Fail(0, "Usage: uiautomator <subcommand> [options]")
	}
	c.Flag("--compressed")
	allWindows := c.Flag("--windows") && p.since(android11)
	release, ok := p.claimAutomation()
	if !ok {
		return 128 + int(shell.Kill)
	}
	idle := p.awaitIdle(c)
	release()
	if !idle {
		return c.Fail(0, "ERROR: could not get idle state.")
	}
	var xml []byte
	code := p.hold(c, func(p *Phone, c *call) int {
		if p.faults[TalkBack] {
			p.effect(talkBackPackage, "suspended")
		}
		if p.faults[DumpWarning] {
			c.Fail(0, "WARNING: linker: libdvm.so has text relocations. This is wasting memory and is a security risk. Please fix.")
		}
		switch {
		case p.faults[FlakyDump] && p.dumps%2 == 1:
			p.logf('E', "AndroidRuntime", "java.lang.NullPointerException\n\tat com.android.uiautomator.core.AccessibilityNodeInfoDumper.childNafCheck")
			return 1
		case (p.asleep || p.faults[EmptyDump]) && allWindows:
			xml = []byte{} // with no window it writes nothing, and claims success
			return 0
		case p.asleep || p.faults[EmptyDump]:
			return c.Fail(0, "ERROR: null root node returned by UiTestAutomationBridge.")
		}
		xml = p.dump(allWindows)
		xml = xml[:len(xml)/pick(p.faults[CutDump], 2, 1)]
		return 0
	})
	if xml == nil {
		return code
	}
	name := cmp.Or(c.Arg(0), "/sdcard/window_dump.xml")
	if file, err := c.Create(name); err == nil { // success is claimed either way
		_, _ = file.Write(xml)
	}
	return c.Say("UI hierchary dumped to: %s", name)
}

func runWM(p *Phone, c *call) int {
	switch verb := c.Shift(); {
	case verb == "size":
		return p.wmSize(c)
	case verb == "density" && c.Arg(0) != "":
		density, err := strconv.Atoi(pick(c.Arg(0) == "reset", strconv.Itoa(p.opts.Density), c.Arg(0)))
		if err != nil || density < 72 {
			return c.Fail(255, "Error: density must be >= 72")
		}
		p.densityOver = pick(density == p.opts.Density, 0, min(density, 2*p.opts.Density))
	case verb == "density":
		c.Say("Physical density: %d", p.opts.Density)
		if p.densityOver != 0 {
			c.Say("Override density: %d", p.densityOver)
		}
	case verb == "dismiss-keyguard":
		p.dismissKeyguard()
	case verb == pick(p.since(android12), "user-rotation", "set-user-rotation") && p.since(android10):
		if c.Arg(0) == "" {
			return c.Say("%s", pick(rotateToggle.on(p), "free", "lock "+p.settings["system/user_rotation"]))
		}
		rotateToggle.set(p, c.Arg(0) == "free")
		p.settings["system/user_rotation"] = cmp.Or(c.Arg(1), "0")
	default:
		return unknownCommand(c, verb)
	}
	return 0
}

func (p *Phone) wmSize(c *call) int {
	size, panel := p.sizeOverride, p.panel()
	switch c.Arg(0) {
	case "":
		c.Say("Physical size: %dx%d", panel.X, panel.Y)
		if size.X != 0 {
			c.Say("Override size: %dx%d", size.X, size.Y)
		}
		return 0
	case "reset":
		size.X, size.Y = 0, 0
	default:
		if _, err := fmt.Sscanf(c.Arg(0), "%dx%d", &size.X, &size.Y); err != nil {
			return c.Fail(255, "Error: bad size %s", c.Arg(0))
		}
		size.X, size.Y = min(max(size.X, 200), 2*panel.X), min(max(size.Y, 200), 2*panel.Y)
	}
	p.sizeOverride = size
	return 0
}
