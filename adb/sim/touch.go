package sim

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
)

const longPressTime = 400 * time.Millisecond

// receive records an input and lets the phone react to it.
func (p *Phone) receive(in Input) {
	in.App = p.top().app.Package
	record(p, &p.inputs, p.onInput, in)
	p.react(in)
	if p.faults[CutAfterInput] {
		p.deferred = append(p.deferred, p.Jolt)
	}
}

func (p *Phone) react(in Input) {
	switch at := image.Pt(in.X, in.Y); {
	case in.Kind == Key:
		p.press(in.Key)
	case p.asleep:
	case in.Kind == Text:
		p.typeKeys(in.Text)
	case in.Kind == Swipe:
		p.swipe(at, image.Pt(in.ToX, in.ToY))
	default:
		p.tap(at, in.Kind == LongPress)
	}
}

// gesture names a finger's path: one that stays put is a tap or a long press.
func gesture(from, to image.Point, d time.Duration) Input {
	const slop = 8
	in := Input{Kind: Swipe, X: from.X, Y: from.Y, ToX: to.X, ToY: to.Y, Duration: d}
	if to.In(image.Rectangle{from, from}.Inset(-slop)) {
		in = Input{Kind: pick(d >= longPressTime, LongPress, Tap), X: from.X, Y: from.Y, Duration: d}
	}
	return in
}

// under returns the window that takes a touch. A dialog takes those outside it too.
func (s scene) under(at image.Point) layer {
	for _, l := range slices.Backward(s.layers()) {
		if l.act == nil && at.In(l.Root.Bounds) && s.active().act.recorded == nil {
			return l
		}
	}
	return s.active()
}

func (p *Phone) tap(at image.Point, long bool) {
	l := p.scene().under(at)
	if l.act != nil && l.act.floating && !at.In(l.Root.Bounds) {
		l.act.context.Back()
		return
	}
	switch n := l.At(at, func(n *view.Node) bool { return n.Clickable() || long && n.OnHold != nil }); {
	case n == nil || n.Disabled:
	case long && n.OnHold != nil:
		n.OnHold()
	case n.OnTap != nil:
		n.OnTap()
	default:
		l.act.focusOn(n.Value)
	}
}

func (p *Phone) swipe(from, to image.Point) {
	l, move := p.scene().under(from), to.Sub(from)
	far := p.size().Y / 8
	switch {
	case p.locked && move.Y < -far:
		p.dismissKeyguard()
	case l.title == "StatusBar" && l.act == nil && move.Y > far:
		p.openShade(shadeScreen)
	case l.act == nil:
	case move.X*move.X > move.Y*move.Y:
		if n := l.At(from, func(n *view.Node) bool { return n.OnFling != nil }); n != nil && 2*max(move.X, -move.X) >= n.Bounds.Dx() {
			n.OnFling()
		}
	case l.act == p.overlay && move.Y < -far && l.At(from, (*view.Node).Scrolls) == nil:
		p.overlay = nil
	default:
		l.Drag(from, move.Y)
	}
}

func (p *Phone) press(key string) {
	switch {
	case key == "WAKEUP" || key == "POWER" && p.asleep:
		p.asleep = false
	case key == "ENDCALL" && p.line != lineIdle:
		p.hangUp()
	case key == "SLEEP" || key == "POWER" || key == "ENDCALL":
		p.asleep = true
		if p.credential != "" || p.settings[lockDisabled] != "1" {
			p.lock()
		}
	case key == "VOLUME_UP" || key == "VOLUME_DOWN":
		p.setVolume(p.volume() + pick(key == "VOLUME_UP", 1, -1))
	case mediaKeys[key] != "":
		p.media.press(mediaKeys[key])
	case p.asleep:
	case key == "MENU":
		p.dismissKeyguard()
	case key == "BACK":
		p.back()
	case key == "HOME" && !p.locked:
		p.goHome()
	case key == "APP_SWITCH" && !p.locked:
		p.showRecents()
	case key == "NOTIFICATION":
		p.openShade(shadeScreen)
	default:
		p.editKey(key)
	}
}

func (p *Phone) back() {
	switch a := p.scene().active().act; {
	case a.keyboard:
		a.keyboard = false
	case p.locked:
		p.lock()
	case a == p.overlay:
		p.overlay = nil
	case a.task != launcherPackage || a.floating || a.recorded != nil:
		a.context.Back()
	}
}

const lockDisabled = "secure/lockscreen.disabled"

func (p *Phone) showOverlay(screen string) {
	p.overlay = p.newActivity(p.app(systemUIPackage), screen, Intent{})
}

func (p *Phone) lock() {
	p.locked, p.top().keyboard = true, false
	p.showOverlay(lockScreen)
}

func (p *Phone) lockSecurely() {
	p.credential = cmp.Or(p.credential, "1234")
	p.lock()
}

func (p *Phone) unlock() {
	if p.locked {
		p.locked, p.overlay = false, nil
	}
}

// dismissKeyguard unlocks the phone, or asks for the PIN if it has one.
func (p *Phone) dismissKeyguard() {
	if p.locked && p.credential != "" {
		p.showOverlay(pinScreen)
		return
	}
	p.unlock()
}

func (p *Phone) openShade(screen string) {
	if !p.locked {
		p.showOverlay(screen)
	}
}
