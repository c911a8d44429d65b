package sim

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
)

// recording is a screen saved from a real phone.
type recording struct {
	xml      []byte
	window   *view.Window
	picture  image.Image // nil: the window is drawn
	size     image.Point
	rotation int
	rewrites int // how many of the phone's have been applied
}

// ShowDump puts a recorded screen in front until Home, Back or another app
// replaces it. Dumps give xml byte for byte, and screenshots give the PNG or,
// without one, a drawing of the nodes. The display takes the recording's size
// and rotation. Inputs are recorded and change nothing.
func (p *Phone) ShowDump(xml, picture []byte) error {
	window, rotation, err := view.Read(xml, p.opts.Density)
	if err != nil {
		return err
	}
	r := &recording{xml: xml, window: window, rotation: rotation}
	r.size = displayFor(window.Root.Bounds, turned(image.Pt(p.opts.Width, p.opts.Height), rotation))
	if len(picture) > 0 {
		if r.picture, err = png.Decode(bytes.NewReader(picture)); err != nil {
			return fmt.Errorf("the recorded screenshot: %w", err)
		}
		if size := r.picture.Bounds().Size(); window.Root.Bounds.In(image.Rectangle{Max: size}) {
			r.size = size
		}
	}
	p.with(func() {
		p.finish(func(a *activity) bool { return a.recorded != nil })
		if len(window.Root.Nodes) == 0 { // an empty dump names no app
			whole := image.Rectangle{Max: r.size}
			window.Package, window.Root.Bounds, window.Root.Frame = p.top().app.Package, whole, whole
		}
		app := p.app(window.Package)
		if app == nil {
			app = p.install(App{Package: window.Package})
		}
		a := p.newActivity(app, mainScreen, Intent{})
		a.recorded = r
		p.push(a)
	})
	return nil
}

// displayFor guesses the display that a window was recorded on: the phone's
// own if it could have been, else one with the window in its middle.
func displayFor(window image.Rectangle, own image.Point) image.Point {
	if window.In(image.Rectangle{Max: own}) && (window.Min.X > 0 || window.Max.X == own.X || window.Empty()) {
		return own
	}
	return window.Max.Add(image.Pt(max(window.Min.X, 0), max(window.Min.Y, 0)))
}

// recording returns the recorded screen that shows, under any dialogs, or nil.
func (p *Phone) recording() *recording {
	for _, a := range slices.Backward(p.stack) {
		if !a.floating {
			return a.recorded
		}
	}
	return nil
}

// current applies [Phone.ReplaceText]. Once the text differs, the screenshot
// no longer shows it, and the nodes are drawn instead.
func (r *recording) current(p *Phone) *recording {
	escape := view.Dialect{}.Escape
	for pair := range slices.Chunk(p.rewrites[r.rewrites:], 2) {
		xml := bytes.ReplaceAll(r.xml, []byte(escape(pair[0])), []byte(escape(pair[1])))
		if window, _, err := view.Read(xml, p.opts.Density); err == nil && !bytes.Equal(xml, r.xml) {
			r.xml, r.window, r.picture = xml, window, nil
		}
	}
	r.rewrites = len(p.rewrites)
	return r
}
