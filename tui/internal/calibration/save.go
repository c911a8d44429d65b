package calibration

import (
	"context"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// undo takes back one change.
type undo struct {
	change calibrate.Change
	what   string // "saving send"
	name   string // the locator to go back to
}

// change makes a change, and calls then once the lists show it. Until then no other is made.
func (s *Screen) change(call func(context.Context) (calibrate.Change, error), made func(back calibrate.Change), then func()) {
	s.saving = true
	page.Do(s.env, call, func(back calibrate.Change, err error) {
		s.saving = false
		if err != nil {
			s.env.Fail(err)
			return
		}
		made(back)
		s.tested = nil
		if s.cross != nil {
			s.cross.chosen = false
		}
		if s.finger.moved || s.reading != nil && s.reading.fresh || s.view.Picture == nil {
			s.read(then)
		} else {
			s.survey(then)
		}
	})
}

func (s *Screen) mark(what string, on core.Snapshot, places ...door.Place) {
	marking := door.Marking{Device: s.device.ID, Screen: on, Places: places}
	s.change(func(ctx context.Context) (calibrate.Change, error) { return s.env.Operator.Mark(ctx, marking) },
		func(back calibrate.Change) { s.undos = append(s.undos, undo{back, "saving " + what, places[0].Name}) },
		func() {
			g, _ := s.groups.Selected()
			s.focus = locatorsPanel
			if s.selectLeft(s.locators.Index()) || g.plugin == "" {
				s.env.Toast("Saved " + what + ".")
			} else {
				s.env.Toast("Saved " + what + ". All of " + g.plugin + " works on " + s.device.Name() + ".")
			}
		})
}

func (s *Screen) accept() {
	selected, _ := s.locators.Selected()
	if s.tested != nil {
		s.mark(shortName(selected), s.tested.on, s.tested.place)
		return
	}
	s.mark(shortName(selected), s.look(), door.Place{Name: selected.Name, At: s.cross.at, Exact: s.cross.exact})
}

func (s *Screen) acceptSure() {
	var places []door.Place
	for _, l := range s.locators.Items() {
		if isSure(l) {
			places = append(places, door.Place{Name: l.Name, At: l.Suggestion.At})
		}
	}
	s.mark(widget.Count(len(places), "point"), s.look(), places...)
}

func (s *Screen) changePoints(change calibrate.Change) func(context.Context) (calibrate.Change, error) {
	return func(ctx context.Context) (calibrate.Change, error) { return s.env.Operator.ChangePoints(ctx, change) }
}

func (s *Screen) forget() {
	selected, _ := s.locators.Selected()
	removal := calibrate.Change{Remove: calibrate.Points{*selected.Point}}
	s.change(s.changePoints(removal),
		func(back calibrate.Change) {
			s.undos = append(s.undos, undo{back, "forgetting " + shortName(selected), selected.Name})
		},
		func() {
			s.env.Toast("Forgot " + shortName(selected) + " as taken on " + selected.Point.Profile.Model + ".")
		})
}

func (s *Screen) undo() {
	last := s.undos[len(s.undos)-1]
	s.change(s.changePoints(last.change),
		func(calibrate.Change) {
			s.undos = s.undos[:len(s.undos)-1]
			s.env.Toast("Undid " + last.what + ".")
		},
		func() { s.reveal(last.name) })
}

func (ch *chooser) askName(typed string) {
	ch.env.Open(&widget.Prompt{Title: "Name the point", Value: typed, Placeholder: "such as map_corner", OnSubmit: func(typed string) {
		name := strings.ToLower(strings.Join(strings.Fields(typed), "_"))
		if name == "" {
			return
		}
		if err := calibrate.CheckOwnName(name); err != nil {
			ch.env.Fail(err)
			ch.askName(typed)
			return
		}
		ch.addPoint(name)
	}})
}

// addPoint lists a name, and leaves the crosshair where the person has put it.
func (ch *chooser) addPoint(name string) {
	before, keep := ch.cross, ch.choosing()
	ch.draft = name
	ch.regroup()
	ch.reveal(name)
	ch.focusCrosshair()
	if keep {
		ch.place(before.at, before.exact)
	}
}
