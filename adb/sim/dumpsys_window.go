package sim

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
)

func windowName(title string) string { return "Window{" + identity(title) + " u0 " + title + "}" }

func (a *activity) record() string {
	return fmt.Sprintf("ActivityRecord{%s u0 %s t%d}", identity(a.id), a.app.component(a.screen), a.app.uid%100)
}

func dumpWindow(p *Phone, c *call) {
	section := c.Arg(0)
	if section == "" {
		c.Say("WINDOW MANAGER LAST ANR (dumpsys window lastanr)")
		stale := "com.example.frozen/com.example.frozen.MainActivity"
		c.Say("%s\n", pick(p.faults[StaleFocus], "  Application at fault: "+stale+"\n  mCurrentFocus="+windowName(stale), "  <no ANR has occurred since boot>"))
	}
	if section == "" || section == "policy" {
		c.Say("WINDOW MANAGER POLICY STATE (dumpsys window policy)\n    mAwake=%t\n    mScreenOnEarly=%[1]t mScreenOnFully=%[1]t", !p.asleep)
		p.dumpKeyguard(c)
	}
	if section == "" || section == "displays" {
		p.dumpDisplayContents(c, p.scene())
	}
	if section == "" || section == "windows" {
		p.dumpWindows(c, p.scene())
	}
}

func (p *Phone) dumpKeyguard(c *call) {
	c.Say("    KeyguardServiceDelegate\n      showing=%t", p.locked)
	if p.since(android17) {
		c.Say("      inputRestricted=%t\n      occluded=false\n      trusted=false\n      simSecure=false", p.locked)
	} else {
		c.Say("      showingAndNotOccluded=%t\n      inputRestricted=%[1]t\n      occluded=false\n      secure=%t", p.locked, p.credential != "")
	}
	c.Say("      dreaming=false\n      interactiveState=%s", pick(p.since(android9), "INTERACTIVE_STATE_"+pick(p.asleep, "SLEEP", "AWAKE"), pick(p.asleep, "0", "2")))
	if !p.since(android17) {
		c.Say("      KeyguardStateMonitor\n        mIsShowing=%t", p.locked)
	}
	c.Say("")
}

func (p *Phone) dumpDisplayContents(c *call, s scene) {
	panel, base := p.panel(), ""
	if upright := turned(s.size, s.rotation); upright != panel || p.densityOver != 0 {
		base = fmt.Sprintf(" base=%dx%d %ddpi", upright.X, upright.Y, p.density())
	}
	c.Say("WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0%s", pick(p.since(android12), " rootTasks=2", ""))
	c.Say("    init=%dx%d %ddpi%s cur=%dx%d app=%dx%d\n    deferred=false mLayoutNeeded=false\n", panel.X, panel.Y, p.opts.Density, base, s.size.X, s.size.Y, p.appSize().X, p.appSize().Y)
	if p.since(android10) {
		p.dumpFocus(c, s)
		c.Say("\n  DisplayRotation\n    mRotation=%d mDeferredRotationPauseCount=0\n", s.rotation)
	}
}

func (p *Phone) dumpFocus(c *call, s scene) {
	app := p.top().record()
	if !p.since(android11) {
		app = "AppWindowToken{" + identity(app) + " token=Token{" + identity(app, 1) + " " + app + "}}"
	}
	c.Say("  mCurrentFocus=%s\n  mFocusedApp=%s", pick(p.asleep && !p.locked, "null", windowName(s.active().title)), app)
}

func (p *Phone) dumpWindows(c *call, s scene) {
	c.Say("WINDOW MANAGER WINDOWS (dumpsys window windows)")
	layers := s.layers()
	if s.keyboard == nil && p.since(android11) { // it stays listed while hidden
		layers = slices.Insert(layers, len(s.windows), layer{Window: &view.Window{Package: p.imePackage()}, title: "InputMethod", kind: "INPUT_METHOD"})
	}
	for i, l := range slices.Backward(layers) {
		c.Say("  Window #%d %s:", len(layers)-1-i, windowName(l.title))
		p.dumpLayer(c, l)
	}
	c.Say("\n  mGlobalConfiguration={1.0 [en_US] ldltr %ddpi winConfig={ mBounds=Rect(0, 0 - %d, %d) mRotation=ROTATION_%d}}\n  mHasPermanentDpad=false", p.density(), s.size.X, s.size.Y, 90*s.rotation)
	if !p.since(android10) {
		p.dumpFocus(c, s)
	}
	c.Say("  mSystemBooted=true mDisplayEnabled=true\n  mRotation=%d%s", s.rotation, pick(p.since(android10), "", " mAltOrientation=false"))
}

var windowTypes = map[string]int{"BASE_APPLICATION": 1, "APPLICATION": 2, "STATUS_BAR": 2000, "INPUT_METHOD": 2011, "NAVIGATION_BAR": 2019, "2226": 2226}

func (p *Phone) dumpLayer(c *call, l layer) {
	whole, shown := image.Rectangle{Max: p.size()}, l.Root != nil
	ime := l.kind == "INPUT_METHOD"
	touchable := image.Rect(0, p.usable().Max.Y, whole.Max.X, whole.Max.Y)
	if shown {
		touchable = pick(l.kind == "BASE_APPLICATION", whole, l.Root.Bounds)
	}
	frame := touchable
	if ime && p.since(android12) { // the window fills the display, and only its region takes touches
		frame.Min.Y = p.usable().Min.Y
	}
	uid := 1000
	if app := p.app(l.Package); app != nil {
		uid = app.uid
	}
	c.Say("    mDisplayId=0 %s=1 mSession=Session{%s 1494:u0a%d}", pick(p.since(android11), "rootTaskId", "stackId"), identity(uid), uid)
	c.Say("    mOwnerUid=%d %s package=%s appop=NONE", uid, pick(p.since(android11), "showForAllUsers=false", "mShowToOwnerOnly=true"), l.Package)
	p.dumpAttributes(c, l)
	c.Say("    Requested w=%d h=%d mLayoutSeq=68\n    mViewVisibility=%s mHaveFrame=true mObscured=false", frame.Dx(), frame.Dy(), pick(shown, "0x0", "0x8"))
	c.Say("    mGivenContentInsets=[0,%d][0,0] mGivenVisibleInsets=[0,%[1]d][0,0]", touchable.Min.Y-frame.Min.Y)
	if ime {
		c.Say("    mTouchableInsets=3 mGivenInsetsPending=false\n    touchable region=SkRegion((%d,%d,%d,%d))", touchable.Min.X, touchable.Min.Y, touchable.Max.X, touchable.Max.Y)
	}
	c.Say("    mHasSurface=%t isReadyForDisplay()=%[1]t mWindowRemovalAllowed=false", shown)
	c.Say(pick(p.since(android13), "    Frames: parent=%[1]s display=%[1]s frame=%[2]s last=%[2]s insetsChanged=false",
		"    Frames: containing=%[1]s parent=%[1]s\n    mFrame=%[2]s last=%[2]s"), view.Corners(whole), view.Corners(frame))
	c.Say("    WindowStateAnimator{%s %s}:", identity(l.title, 1), l.title)
	c.Say("      %s", pick(shown, "Surface: shown=true layer=0 alpha=1.0\n      mDrawState=HAS_DRAWN", "mDrawState=NO_SURFACE"))
	c.Say("    isOnScreen=%t\n    isVisible=%[1]t", shown)
}

func (p *Phone) dumpAttributes(c *call, l layer) {
	const notFocusable, secure = 0x8, 0x2000
	names, bits := []string{"LAYOUT_IN_SCREEN", "SPLIT_TOUCH", "HARDWARE_ACCELERATED"}, 0x1800100
	if l.act == nil {
		names, bits = slices.Insert(names, 0, "NOT_FOCUSABLE"), bits|notFocusable
	} else if p.secure(l.act) {
		names, bits = slices.Insert(names, 1, "SECURE"), bits|secure
	}
	if p.since(android9) {
		c.Say("    mAttrs={(0,0)(fillxfill) sim={adjust=resize} ty=%s\n      fl=%s}", l.kind, strings.Join(names, " "))
		return
	}
	c.Say("    mAttrs=WM.LayoutParams{(0,0)(fillxfill) sim=#110 ty=%d fl=#%x colorMode=0}", windowTypes[l.kind], bits)
}
