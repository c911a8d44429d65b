package calibration

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// walk is a check of a plugin's locators that is under way.
type walk struct {
	plugin, device, by string
	request            string // its ID, once the runtime has announced it
	at                 string // the screen that it is on, or what it waits for
}

func walkOf(plugin string) string { return plugin + "." + calibrate.WalkCapability }

func (w *walk) follow(e door.Event) {
	switch r := e.Request; {
	case r != nil && r.Capability == walkOf(w.plugin) && r.Device == w.device && r.Agent == w.by && !r.State.Settled():
		w.request, w.at = r.ID, cmp.Or(r.Note, w.at)
	case e.Kind == door.Progressed && e.RequestID == w.request:
		w.at = e.Message
	}
}

// walkScreens has the gate try the selected plugin's locators, and then goes to the first that needs a person.
func (s *Screen) walkScreens() {
	g, _ := s.groups.Selected()
	w := &walk{plugin: g.plugin, device: s.device.ID, by: s.env.State.Status.You.Name}
	s.walk, s.cross, s.tested = w, nil, nil
	request.Run(s.env, w.device, walkOf(w.plugin), request.Params{}, func(r core.Request, err error) {
		s.walk = nil
		if err != nil && r.State != core.Cancelled {
			s.env.Fail(err)
		}
		if w.device != s.device.ID {
			return
		}
		s.read(func() {
			if err == nil && s.groups.Select(w.plugin) {
				s.showFindings()
			}
		})
	})
}

func (s *Screen) showFindings() {
	g, _ := s.groups.Selected()
	s.env.Toast(g.plugin + ": " + g.tally() + ".")
	if !s.selectNext(0, calibrate.Standing.Needed) {
		s.selectLeft(0)
		return
	}
	s.focus = locatorsPanel
	if selected, _ := s.locators.Selected(); selected.Screen != "" && s.shown {
		s.goTo(selected)
	}
}

func (s *Screen) stopWalk() {
	id := s.walk.request
	page.Do(s.env, func(ctx context.Context) (core.Request, error) { return s.env.Operator.Cancel(ctx, id) },
		func(core.Request, error) {}) // the walk reports its own end
}

// goTo takes the phone to a locator's screen or, if its plugin does not say which that is, to its app.
func (s *Screen) goTo(l calibrate.Standing) {
	if l.Screen == "" {
		s.act("", s.device.ID, "android.app", request.Params{Action: "launch", Package: l.App}, nil)
		return
	}
	s.act("", s.device.ID, walkOf(l.Plugin), request.Params{To: shortName(l)}, nil)
}

func (w *walk) describe(env *page.Env) (text widget.Text) {
	text.Add(canvas.Strong("Checking " + w.plugin + "…"))
	text.Add(canvas.Plain(w.at))
	text.Add()
	text.Add(canvas.Muted.Text("Leave the phone alone. Nothing is typed or sent. "), env.Key(keys.Back), canvas.Muted.Text(" stops."))
	return text
}

// finding says what the last walk made of a locator.
func finding(l calibrate.Standing) canvas.Line {
	switch {
	case l.Outcome == calibrate.Lost:
		return canvas.Line{canvas.Danger.Text("missing"), canvas.Plain(": " + l.Why)}
	case l.Outcome == calibrate.NotReached:
		return canvas.Line{canvas.Warning.Text("not reached"), canvas.Plain(": " + l.Why)}
	case l.Why != "":
		return canvas.Line{canvas.Plain(l.Why)}
	}
	return canvas.Line{canvas.Success.Text("found"), canvas.Plain(page.When(l.Screen != "", " on "+l.Screen)), canvas.Muted.Text(l.WalkedAt.Local().Format(", 2 Jan 15:04"))}
}
