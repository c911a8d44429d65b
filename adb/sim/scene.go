package sim

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// layer is a window on the display.
type layer struct {
	*view.Window
	title string    // as the window manager calls it
	kind  string    // its window type
	act   *activity // nil for the bars and the keyboard
}

// scene is the display at one moment. It is laid out for each look and each
// input, which is cheap, so it can never be out of date.
type scene struct {
	size     image.Point
	rotation int
	windows  []layer // the app, any dialogs, then any shade or lock screen
	keyboard *layer
	bars     []layer // status, navigation, then any edge handle
}

func (s scene) active() layer { return s.windows[len(s.windows)-1] }

// layers returns every window, back to front.
func (s scene) layers() []layer {
	all := slices.Clone(s.windows)
	if s.keyboard != nil {
		all = append(all, *s.keyboard)
	}
	return append(all, s.bars...)
}

// accessible returns the windows that accessibility lists, back to front: none under the active one.
func (s scene) accessible() []layer { return s.layers()[len(s.windows)-1:] }

// accessibleType is the number and the name of AccessibilityWindowInfo's type.
func (l layer) accessibleType() (int, string) {
	switch {
	case strings.HasSuffix(l.kind, "APPLICATION"):
		return 1, "TYPE_APPLICATION"
	case l.kind == "INPUT_METHOD":
		return 2, "TYPE_INPUT_METHOD"
	}
	return 3, "TYPE_SYSTEM"
}

// panel is the size of the glass, upright.
func (p *Phone) panel() image.Point {
	switch r := p.recording(); {
	case r != nil:
		return turned(r.size, r.rotation)
	case p.faults[HugeScreen]:
		return image.Pt(1440, 3040)
	case p.faults[TallScreen]:
		return image.Pt(1080, 2424)
	}
	return image.Pt(p.opts.Width, p.opts.Height)
}

func turned(size image.Point, rotation int) image.Point {
	return pick(rotation%2 == 1, image.Pt(size.Y, size.X), size)
}

func (p *Phone) currentRotation() int {
	if r := p.recording(); r != nil {
		return r.rotation
	}
	if p.settings["system/accelerometer_rotation"] == "1" {
		return p.rotation
	}
	chosen, _ := strconv.Atoi(p.settings["system/user_rotation"])
	return chosen & 3
}

// size is the display as apps and input see it: overridden and rotated.
func (p *Phone) size() image.Point {
	return turned(cmp.Or(p.sizeOverride, p.panel()), p.currentRotation())
}

func (p *Phone) density() int { return cmp.Or(p.densityOver, p.opts.Density) }

func (p *Phone) px(dp int) int { return dp * p.density() / 160 }

// usable is the display between the status bar and the navigation bar.
func (p *Phone) usable() image.Rectangle {
	return image.Rect(0, max(p.px(24), p.cutout().Y), p.size().X, p.size().Y-p.px(48))
}

// cutout is how much of the display's width or height the camera takes.
func (p *Phone) cutout() image.Point {
	return turned(image.Pt(0, pick(p.faults[Cutout], p.px(52), 0)), p.currentRotation())
}

// appSize is what Display.getSize gives: the display less the navigation bar and the cutout.
func (p *Phone) appSize() image.Point { return p.usable().Max.Sub(p.cutout()) }

// showsKeyboard is false with the helper's keyboard, which has no keys.
func (p *Phone) showsKeyboard(a *activity) bool {
	return a.keyboard && p.imePackage() != helperKeyboardPackage
}

func (p *Phone) scene() scene {
	s := scene{size: p.size(), rotation: p.currentRotation()}
	base := len(p.stack) - 1
	for base > 0 && p.stack[base].floating {
		base--
	}
	for _, a := range p.stack[base:] {
		s.windows = append(s.windows, layer{p.layOut(a), a.app.Package + "/" + a.app.class(a.screen), pick(a.floating, "APPLICATION", "BASE_APPLICATION"), a})
	}
	if a := p.overlay; a != nil {
		title := pick(p.since(android11), "NotificationShade", "StatusBar")
		s.windows = append(s.windows, layer{p.layOut(a), title, pick(p.since(android11), "NOTIFICATION_SHADE", "STATUS_BAR"), a})
	}
	if p.showsKeyboard(s.active().act) {
		s.keyboard = &layer{p.chrome(p.imePackage(), p.keyboardView(), p.keyboardFrame()), "InputMethod", "INPUT_METHOD", nil}
	}
	usable := p.usable()
	s.bars = []layer{
		{p.chrome(systemUIPackage, p.statusBar(), image.Rect(0, 0, s.size.X, usable.Min.Y)), "StatusBar", "STATUS_BAR", nil},
		{p.chrome(pick(p.since(android15), launcherPackage, systemUIPackage), p.navigationBar(), image.Rect(0, usable.Max.Y, s.size.X, s.size.Y)),
			pick(p.since(android15), "Taskbar", pick(p.since(android10), "NavigationBar0", "NavigationBar")), "NAVIGATION_BAR", nil},
	}
	if p.faults[EdgeHandle] {
		handle := p.chrome(launcherPackage, ui.Column().Desc("Edge panels"), image.Rect(s.size.X-p.px(12), s.size.Y/5, s.size.X, s.size.Y/3))
		s.bars = append(s.bars, layer{handle, launcherPackage + "/com.samsung.app.honeyspace.edge.edgepanel.app.CocktailBarService", "2226", nil})
	}
	return s
}

func (p *Phone) chrome(pkg string, content *ui.View, frame image.Rectangle) *view.Window {
	w := &view.Window{Package: pkg, Density: p.density()}
	w.Fill(content.Spec(), frame, frame)
	return w
}

func (p *Phone) layOut(a *activity) *view.Window {
	if a.recorded != nil {
		return a.recorded.current(p).window
	}
	content := p.describe(a)
	a.settleFocus(content)
	w := &view.Window{Package: a.app.Package, Density: p.density(), Scroll: a.scroll, Focus: a.focus}
	area := p.usable()
	if p.showsKeyboard(a) && !p.faults[KeyboardOverlap] {
		area.Max.Y = p.keyboardFrame().Min.Y
	}
	if a.floating {
		w.Float(content, area)
	} else {
		w.Fill(content, image.Rectangle{Max: p.size()}, area)
	}
	return w
}

// describe asks the app for its screen, and applies what the test has changed.
func (p *Phone) describe(a *activity) *view.Spec {
	content := pick(a.app.signedOut && !a.floating, signInScreen, a.build)(a.context)
	if p.faults[ShiftedLayout] && !a.floating {
		content = ui.Column(ui.Column().Fill(0xffe08a).Height(96), content.Grow())
	}
	if p.faults[Unlabelled] && !a.floating {
		box := ui.Switch(a.context.Get("unlabelled") != "", func() { a.context.Set("unlabelled", pick(a.context.Get("unlabelled") == "", "on", "")) })
		content = ui.Column(box.Class("android.widget.CheckBox"), content.Grow())
	}
	content.Spec().Walk(func(s *view.Spec) {
		p.translations(a.app).apply(s)
		s.Text, s.Description = p.rewrite(s.Text), p.rewrite(s.Description)
	})
	return content.Spec()
}

func (p *Phone) rewrite(text string) string {
	for pair := range slices.Chunk(p.rewrites, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

const xmlDeclaration = `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>`

// dump returns the document that uiautomator writes.
func (p *Phone) dump(allWindows bool) []byte {
	s := p.scene()
	if r := s.active().act.recorded; r != nil {
		return r.current(p).xml
	}
	dialect := view.Dialect{Clip: image.Rectangle{Max: s.size}, Hints: p.since(android15), Surrogates: p.faults[SurrogateEmoji]}
	if !allWindows {
		if !p.since(android14) { // cut to the size that apps may use, though it starts at the top
			dialect.Clip.Max = p.appSize()
		}
		return append([]byte(xmlDeclaration), s.active().Hierarchy(s.rotation, dialect)...)
	}
	xml, layers := []byte(xmlDeclaration+`<displays><display id="0">`), s.accessible()
	for i, l := range slices.Backward(layers) {
		_, kind := l.accessibleType()
		xml = fmt.Appendf(xml, `<window index="%d" title="%s" bounds="%s" active="%t" focused="%[4]t" accessibility-focused="false" id="%d" layer="%[5]d" type="%s">%s</window>`,
			len(layers)-1-i, dialect.Escape(l.title), view.Corners(l.Root.Bounds), l.act != nil, i, kind, l.Hierarchy(s.rotation, dialect))
	}
	return append(xml, "</display></displays>"...)
}
