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

// params are those of the android capabilities that this screen runs.
type params struct {
	Selector    string   `json:"selector,omitempty"`
	X           *int     `json:"x,omitempty"`
	Y           *int     `json:"y,omitempty"`
	LongPressMS int      `json:"long_press_ms,omitempty"`
	Text        string   `json:"text,omitempty"`
	Key         string   `json:"key,omitempty"`
	Direction   string   `json:"direction,omitempty"`
	Action      string   `json:"action,omitempty"`
	Package     string   `json:"package,omitempty"`
	What        string   `json:"what,omitempty"`
	Name        string   `json:"name,omitempty"`
	Macro       string   `json:"macro,omitempty"`
	Env         []string `json:"env,omitempty"`
	Overwrite   bool     `json:"overwrite,omitempty"`
}

func android(tool string, p params) step {
	return step{Capability: request.GenericPrefix + tool, Params: p}
}

func (s step) recordedAs(f flow.Step) step {
	s.as = f
	return s
}

func key(name string) step {
	pressed := android("key", params{Key: name})
	if name == "back" {
		return pressed.recordedAs(flow.Step{Command: flow.Back})
	}
	return pressed.recordedAs(flow.Step{Command: flow.PressKey, Text: name})
}

func scroll(turn int) step {
	if turn < 0 {
		return android("scroll", params{Direction: "up"}).recordedAs(flow.Step{Command: flow.Swipe, Direction: flow.Down})
	}
	return android("scroll", params{Direction: "down"}).recordedAs(flow.Step{Command: flow.Scroll})
}

func (s *Screen) swipe(from, to screen.Point) step {
	return step{"android.swipe", map[string]int{"x1": from.X, "y1": from.Y, "x2": to.X, "y2": to.Y},
		flow.Step{Command: flow.Swipe, Point: s.inPercent(from), To: s.inPercent(to)}}
}

func (s *Screen) inPercent(p screen.Point) *flow.Point {
	size := s.view.Picture.Size
	return &flow.Point{X: (p.X*100 + size.Width/2) / size.Width, Y: (p.Y*100 + size.Height/2) / size.Height, Percent: true}
}

// tapOn aims by selector where it can, so that a screen that has moved on refuses the tap.
func (s *Screen) tapOn(n *screen.Node, at screen.Point, long bool) step {
	p, as := params{Selector: s.tree().SelectorFor(n).String()}, flow.Step{Command: flow.TapOn}
	if long {
		p.LongPressMS, as.Command = longPressMS, flow.LongPressOn
	}
	if p.Selector == "" {
		p.X, p.Y = &at.X, &at.Y
	}
	if as.Target = flow.SelectorFor(s.tree(), n); as.Target == nil {
		as.Point = s.inPercent(at)
	}
	return android("tap", p).recordedAs(as)
}

// launch begins a recording from the app's first screen, where a replay will find it.
func (s *Screen) launch(app string) (steps []step) {
	first := s.recording != nil && len(s.recording.steps) == 0
	if first {
		steps = append(steps, android("app", params{Action: "stop", Package: app}))
	}
	return append(steps, android("app", params{Action: "launch", Package: app}).recordedAs(flow.Step{Command: flow.LaunchApp, App: app, Resume: !first}))
}

// driver sends the person's steps one at a time, in the order of their keys.
type driver struct {
	acting bool
	queued []step
}

// act runs steps after those that are under way. A failure drops all that wait.
func (s *Screen) act(steps ...step) {
	if s.queued = append(s.queued, steps...); s.acting || len(s.queued) == 0 {
		return
	}
	next, recording, on := s.queued[0], s.recording, s.tree()
	s.acting, s.queued = true, s.queued[1:]
	request.Run(s.env, s.device.ID, next.Capability, next.Params, func(r core.Request, err error) {
		if s.acting = false; err != nil {
			s.queued = nil
		}
		switch recording.tells(r); {
		case r.State == core.Cancelled && !r.Ran:
		case err != nil:
			s.env.Fail(err)
		default:
			s.env.Toast("✓ " + r.Summary + recording.add(recorded{next.as, r.Risk == core.Commit, r.Unrecognised != nil, on}))
		}
		if s.act(); !s.acting {
			s.read()
		}
	})
}

func (s *Screen) does(steps ...step) func() { return func() { s.act(steps...) } }

// onThisPhone guards what a dialog was opened for against a change of phone beneath it.
func (s *Screen) onThisPhone() func(steps ...step) {
	device := s.device.ID
	return func(steps ...step) {
		if s.device.ID != device || s.saved != "" {
			s.env.Fail(errors.New("nothing was sent: the console has turned to another screen"))
			return
		}
		s.act(steps...)
	}
}

func (s *Screen) tap(long bool) func() {
	return func() {
		n := s.outline.node()
		if s.pointer.exact != nil {
			n = nil
		}
		s.act(s.tapOn(n, s.spot(), long))
	}
}

func (s *Screen) drag() {
	from, here := s.pointer.dragFrom, s.spot()
	if from == nil {
		s.pointer.dragFrom, s.focus = &here, phonePanel
		return
	}
	if s.pointer.dragFrom = nil; *from != here {
		s.act(s.swipe(*from, here))
	}
}

// askText types into the selected field, after a tap if it lacks the focus.
func (s *Screen) askText() {
	var before []step
	field, act := s.tree().Focused(), s.onThisPhone()
	if n := s.outline.node(); n != nil && n.Editable() && n != field {
		field, before = n, []step{s.tapOn(n, s.spot(), false)}
	}
	if field == nil || !field.Password {
		s.env.Open(&widget.Prompt{Title: "Type", OnSubmit: func(text string) {
			if text != "" {
				act(append(before, android("type", params{Text: text}).recordedAs(flow.Step{Command: flow.InputText, Text: text}))...)
			}
		}})
		return
	}
	schema := &jsonschema.Schema{Required: []string{"text"}, Properties: map[string]*jsonschema.Schema{"text": {Type: "string"}}}
	s.env.Open(&widget.Form{Title: "Type a password", Submit: "Type", Schema: schema, Secret: []string{"text"}, OnSubmit: func(p json.RawMessage) {
		act(append(before, step{"android.type", p, flow.Step{Command: flow.InputText, Variable: "PASSWORD"}})...)
	}})
}

// fetch runs a capability that only reads, for the data of its result.
func fetch[T any](s *Screen, what step, done func(T)) {
	request.Run(s.env, s.device.ID, what.Capability, what.Params, func(r core.Request, err error) {
		var data T
		if err == nil && r.Result != nil {
			err = r.Result.Decode(&data)
		}
		if err != nil {
			s.env.Fail(err)
		} else if s.shown && !s.env.Covered() {
			done(data)
		}
	})
}

func (s *Screen) chooseApp() {
	act := s.onThisPhone()
	fetch(s, android("device_info", params{What: "apps"}), func(installed struct{ Apps []string }) {
		page.Do(s.env, s.plugins, func(plugins []door.Plugin, _ error) { // without them, packages name the apps
			picker := &widget.Picker{Title: "Open an app"}
			for _, app := range installed.Apps {
				picker.Choices = append(picker.Choices, widget.Choice{Label: appName(app, plugins), Detail: app, Pick: func() {
					act(s.launch(app)...)
				}})
			}
			slices.SortStableFunc(picker.Choices, func(a, b widget.Choice) int { return cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
			s.env.Open(picker)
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

func (s *Screen) chooseCapability() {
	device := s.device.ID
	request.Capabilities(s.env, func(all []door.Capability) {
		s.env.Open(&widget.Picker{Title: "Run a capability", Choices: request.Choices(all, func(c door.Capability) { request.Form(s.env, device, c) })})
	})
}
