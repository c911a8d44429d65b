package calibration

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
)

// surveyor keeps a chooser's picture and locators current. It belongs to one phone.
type surveyor struct {
	chooser
	shown   bool
	device  core.Device
	checks  []calibrate.Check
	reading *reading // the one whose answer counts, while it is awaited
	problem error    // why the last reading failed
	finger  finger
}

// reading is what one visit to the runtime found.
type reading struct {
	fresh     bool // it looks at the phone
	checks    []calibrate.Check
	picture   *phoneview.Picture
	standings []calibrate.Standing
	// then follows a success. A reading that replaces this one takes it over.
	then func()
}

// read looks at the phone, and surveys what it shows. then, if set, follows a success.
func (sv *surveyor) read(then func()) { sv.load(nil, then) }

// survey asks how the locators stand on the look that is already shown.
func (sv *surveyor) survey(then func()) {
	if sv.view.Picture != nil {
		sv.load(sv.view.Picture, then)
	}
}

func (sv *surveyor) load(picture *phoneview.Picture, then func()) {
	if then == nil && sv.reading != nil {
		then = sv.reading.then
	}
	sv.reading = nil
	if !sv.device.Ready() {
		return
	}
	r := &reading{fresh: picture == nil, picture: picture, then: then}
	device, check := sv.device.ID, !sv.checked && r.fresh
	sv.reading = r
	sv.env.Go(func(ctx context.Context) func() {
		err := r.fetch(ctx, sv.env, device, check)
		return func() {
			if sv.reading != r {
				return
			}
			sv.reading, sv.problem = nil, err
			sv.take(r)
			if err == nil && then != nil {
				then()
			}
		}
	})
}

// fetch still lists the locators when the screen cannot be read, so that their app can be opened.
func (r *reading) fetch(ctx context.Context, env *page.Env, device string, check bool) (err error) {
	if check {
		r.checks, err = env.Operator.CheckGeometry(ctx, device)
	}
	if r.picture == nil && err == nil {
		r.picture, err = env.Look(ctx, device)
	}
	asked := door.Surveying{Device: device}
	if r.picture != nil {
		asked.Screen = &r.picture.Snapshot
	}
	var surveyErr error
	r.standings, surveyErr = env.Operator.Survey(ctx, asked)
	return cmp.Or(err, surveyErr)
}

func (sv *surveyor) take(r *reading) {
	if r.checks != nil || sv.problem != nil {
		sv.checks = r.checks
	}
	before, _ := sv.locators.Selected()
	cross, tested, sameLook := sv.cross, sv.tested, r.picture == sv.view.Picture
	stillThere := sv.choosing() && r.picture != nil && (sameLook || !sv.finger.moved && r.picture.Size == sv.view.Picture.Size)
	sv.view.Picture, sv.loupe.Picture, sv.surveyed = r.picture, r.picture, r.standings
	sv.regroup()
	sv.propose()
	switch now, _ := sv.locators.Selected(); {
	case now.Name != before.Name:
	case stillThere:
		sv.place(cross.at, cross.exact)
	case tested != nil && (sameLook || isUnplaced(now)): // it has its own look, so a reading that nobody asked for leaves it
		sv.cross, sv.tested = nil, tested
	}
	sv.watchFinger()
}
