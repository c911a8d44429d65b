package explore

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const longPressMS = 800

// step is a capability with its parameters.
type step struct {
	Capability string
	Params     any
	// as is what a recording keeps of it. It has no command if the next step implies it.
	as flow.Step
}

func android(tool string, p request.Params) step {
	return step{Capability: request.GenericPrefix + tool, Params: p}
}

func (s step) recordedAs(f flow.Step) step {
	s.as = f
	return s
}

func key(name string) step {
	pressed := android("key", request.Params{Key: name})
	if name == "back" {
		return pressed.recordedAs(flow.Step{Command: flow.Back})
	}
	return pressed.recordedAs(flow.Step{Command: flow.PressKey, Text: name})
}

func scroll(turn int) step {
	if turn < 0 {
		return android("scroll", request.Params{Direction: "up"}).recordedAs(flow.Step{Command: flow.Swipe, Direction: flow.Down})
	}
	return android("scroll", request.Params{Direction: "down"}).recordedAs(flow.Step{Command: flow.Scroll})
}

func (d *driver) swipe(from, to screen.Point) step {
	return step{"android.swipe", map[string]int{"x1": from.X, "y1": from.Y, "x2": to.X, "y2": to.Y},
		flow.Step{Command: flow.Swipe, Point: d.inPercent(from), To: d.inPercent(to)}}
}

func (d *driver) inPercent(p screen.Point) *flow.Point {
	size := d.view.Picture.Size
	return &flow.Point{X: (p.X*100 + size.Width/2) / size.Width, Y: (p.Y*100 + size.Height/2) / size.Height, Percent: true}
}

// tapOn aims by selector where it can, so that a screen that has moved on refuses the tap.
func (d *driver) tapOn(n *screen.Node, at screen.Point, long bool) step {
	p, as := request.Params{Selector: d.tree().SelectorFor(n).String()}, flow.Step{Command: flow.TapOn}
	if long {
		p.LongPressMS, as.Command = longPressMS, flow.LongPressOn
	}
	if p.Selector == "" {
		p.X, p.Y = &at.X, &at.Y
	}
	as.Target = flow.SelectorFor(d.tree(), n)
	if as.Target == nil {
		as.Point = d.inPercent(at)
	}
	return android("tap", p).recordedAs(as)
}

// launch begins a recording from the app's first screen, where a replay will find it.
func (d *driver) launch(app string) (steps []step) {
	recording := d.recorder.recording
	first := recording != nil && len(recording.steps) == 0
	if first {
		steps = append(steps, android("app", request.Params{Action: "stop", Package: app}))
	}
	return append(steps, android("app", request.Params{Action: "launch", Package: app}).recordedAs(flow.Step{Command: flow.LaunchApp, App: app, Resume: !first}))
}

// driver sends the person's steps one at a time, in the order of their keys.
type driver struct {
	*inspector
	recorder *recorder
	onIdle   func() // hears that the last step has ended

	acting bool
	queued []step
}

// act runs steps after those that are under way. A failure drops all that wait.
func (d *driver) act(steps ...step) {
	d.queued = append(d.queued, steps...)
	if d.acting || len(d.queued) == 0 {
		return
	}
	next, recording, on := d.queued[0], d.recorder.recording, d.tree()
	d.acting, d.queued = true, d.queued[1:]
	request.Run(d.env, d.device.ID, next.Capability, next.Params, func(r core.Request, err error) {
		d.acting = false
		if err != nil {
			d.queued = nil
		}
		recording.markReported(r)
		switch {
		case r.State == core.Cancelled && !r.Ran:
		case err != nil:
			d.env.Fail(err)
		default:
			d.env.Toast("✓ " + r.Summary + recording.add(recorded{next.as, r.Risk == core.Commit, r.Unrecognised != nil, on}))
		}
		d.act()
		if !d.acting {
			d.onIdle()
		}
	})
}

func (d *driver) does(steps ...step) func() { return func() { d.act(steps...) } }

// onThisPhone guards what a dialog was opened for against a change of phone beneath it.
func (d *driver) onThisPhone() func(steps ...step) {
	device := d.device.ID
	return func(steps ...step) {
		if d.device.ID != device || d.saved != "" {
			d.env.Fail(errors.New("nothing was sent: the console has turned to another screen"))
			return
		}
		d.act(steps...)
	}
}

func (d *driver) tap(long bool) func() {
	return func() {
		n := d.outline.node()
		if d.pointer.exact != nil {
			n = nil
		}
		d.act(d.tapOn(n, d.spot(), long))
	}
}

func (d *driver) drag() {
	from, here := d.pointer.dragFrom, d.spot()
	if from == nil {
		d.pointer.dragFrom, d.focus = &here, phonePanel
		return
	}
	d.pointer.dragFrom = nil
	if *from != here {
		d.act(d.swipe(*from, here))
	}
}

// askText types into the selected field, after a tap if it lacks the focus.
func (d *driver) askText() {
	var before []step
	field, act := d.tree().Focused(), d.onThisPhone()
	if n := d.outline.node(); n != nil && n.Editable() && n != field {
		field, before = n, []step{d.tapOn(n, d.spot(), false)}
	}
	if field == nil || !field.Password {
		d.env.Open(&widget.Prompt{Title: "Type", OnSubmit: func(text string) {
			if text != "" {
				act(append(before, android("type", request.Params{Text: text}).recordedAs(flow.Step{Command: flow.InputText, Text: text}))...)
			}
		}})
		return
	}
	schema := &jsonschema.Schema{Required: []string{"text"}, Properties: map[string]*jsonschema.Schema{"text": {Type: "string"}}}
	d.env.Open(&widget.Form{Title: "Type a password", Submit: "Type", Schema: schema, Secret: []string{"text"}, OnSubmit: func(p json.RawMessage) {
		act(append(before, step{"android.type", p, flow.Step{Command: flow.InputText, Variable: "PASSWORD"}})...)
	}})
}

// fetch runs a capability that only reads, for the data of its result.
func fetch[T any](d *driver, what step, done func(T)) {
	request.Run(d.env, d.device.ID, what.Capability, what.Params, func(r core.Request, err error) {
		var data T
		if err == nil && r.Result != nil {
			err = r.Result.Decode(&data)
		}
		if err != nil {
			d.env.Fail(err)
		} else if d.shown && !d.env.Covered() {
			done(data)
		}
	})
}

func (d *driver) chooseApp() {
	act := d.onThisPhone()
	fetch(d, android("device_info", request.Params{What: "apps"}), func(installed struct{ Apps, Launchable []string }) {
		apps := installed.Launchable
		if apps == nil { // the phone has not said which have an icon
			apps = installed.Apps
		}
		page.Do(d.env, d.env.Plugins, func(plugins []door.Plugin, _ error) { // without them, packages name the apps
			picker := &widget.Picker{Title: "Open an app"}
			for _, app := range apps {
				picker.Add(appName(app, plugins), app, func() {
					act(d.launch(app)...)
				})
			}
			slices.SortStableFunc(picker.Choices, func(a, b widget.Choice) int { return cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
			d.env.Open(picker)
		})
	})
}

// appName is what a plugin calls an app, or else the telling parts of its package: adb gives no labels.
func appName(app string, plugins []door.Plugin) string {
	for _, p := range plugins {
		if p.DisplayName != "" && slices.Contains(p.TargetApps, app) {
			return p.DisplayName
		}
	}
	parts := slices.DeleteFunc(strings.Split(app, ".")[1:], func(part string) bool {
		return slices.Contains([]string{"android", "google", "app", "apps"}, part)
	})
	return cmp.Or(strings.Join(parts, " "), app)
}

func (d *driver) chooseCapability() {
	device := d.device.ID
	page.Try(d.env, d.env.Plugins, func(plugins []door.Plugin) { request.Pick(d.env, device, request.Capabilities(plugins)) })
}
