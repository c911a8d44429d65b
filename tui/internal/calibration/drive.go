package calibration

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// testedPlace is an unsaved place that was tapped. It can still be accepted, though
// the tap has led to another screen.
type testedPlace struct {
	place door.Place
	on    core.Snapshot
}

func isUnplaced(l calibrate.Standing) bool { return l.Name != "" && !isDone(l) && !isSure(l) }

// act puts an input through the gate, and reads the screen that follows. why, if set, says why it commits.
func (s *Screen) act(why, device, capability string, p request.Params, then func()) {
	s.acting = true
	request.RunWithWhy(s.env, why, device, capability, p, func(r core.Request, err error) {
		s.acting = false
		if err != nil && r.State != core.Cancelled {
			s.env.Fail(err)
		}
		if r.Ran && device == s.device.ID {
			s.cross, s.tested = nil, nil
			if err != nil {
				then = nil
			}
			s.read(then)
		}
	})
}

func (s *Screen) navigate(capability string, p request.Params) func() {
	return func() { s.act("", s.device.ID, capability, p, nil) }
}

// testTap taps a saved point by its name, as a plugin would, and any other place by its pixels.
func (s *Screen) testTap() {
	selected, _ := s.locators.Selected()
	device := s.device.ID
	if isDone(selected) && selected.Suggestion != nil && !s.choosing() {
		s.act("", device, "android.tap", request.Params{Point: selected.Name}, func() { s.env.Toast("Tapped " + shortName(selected) + ".") })
		return
	}
	tested := &testedPlace{door.Place{Name: selected.Name, At: s.cross.at, Exact: s.cross.exact}, s.look()}
	var why string
	if selected.Commits {
		why = `it presses "` + shortName(selected) + `", which takes effect at once`
	}
	tap := func() {
		s.act(why, device, "android.tap", request.Params{X: &tested.place.At.X, Y: &tested.place.At.Y}, func() {
			// A tap that brought the locator into sight was only the way to it.
			if now, _ := s.locators.Selected(); now.Name == selected.Name && isUnplaced(now) {
				s.cross, s.tested = nil, tested
			}
		})
	}
	if selected.Commits {
		s.askUnlessTheGateWill(tested, why, tap)
	} else {
		tap()
	}
}

// askUnlessTheGateWill covers a place that the gate cannot yet know to commit, since it is not saved.
func (s *Screen) askUnlessTheGateWill(tested *testedPlace, why string, tap func()) {
	judging := door.Judging{Screen: tested.on, At: &tested.place.At}
	s.acting = true
	page.Do(s.env, func(ctx context.Context) ([]door.Element, error) { return s.env.Operator.Judge(ctx, judging) },
		func(hit []door.Element, err error) {
			s.acting = false
			if err == nil && len(hit) == 1 && hit[0].Risk == core.Commit {
				tap()
				return
			}
			what := "at " + tested.place.At.String()
			if len(hit) == 1 && hit[0].Text != "" {
				what = `"` + hit[0].Text + `" ` + what
			}
			text := widget.Say(canvas.Strong("Tap " + what + " on " + s.device.Name()))
			text.Add(canvas.Plain("This is no rehearsal: " + why + "."))
			s.env.Open(&widget.Confirm{Title: "Confirm a commit", Text: text, Yes: "Do it", Color: canvas.Danger, Sudden: true, OnYes: tap})
		})
}
