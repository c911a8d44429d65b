package door

import (
	"context"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Calibration is the operators' way to mark controls on a phone. Each change
// is journalled, is made whole or not at all, and returns the change that undoes it.
type Calibration interface {
	// Points lists the points of every profile, newest first.
	Points(ctx context.Context) (calibrate.Points, error)
	// CheckGeometry tests what a point's accuracy rests on.
	CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error)
	// Survey says how the plugins' locators, and then the user's own points, stand on a phone.
	Survey(ctx context.Context, s Surveying) ([]calibrate.Standing, error)
	// Mark saves places on a screen as points of the phone's present profile.
	Mark(ctx context.Context, m Marking) (undo calibrate.Change, err error)
	// Harmless lists the controls that an operator said only navigate, newest first.
	Harmless(ctx context.Context) (calibrate.Harmless, error)
	// ChangePoints imports, removes or restores points and harmless controls. It needs no phone.
	ChangePoints(ctx context.Context, c calibrate.Change) (undo calibrate.Change, err error)
}

// Surveying says what to survey.
type Surveying struct {
	Device string `json:"device,omitempty"`
	// Plugin, if set, leaves out all but its locators.
	Plugin string `json:"plugin,omitempty"`
	// Screen, if set, is a look at the phone to suggest places on.
	Screen *core.Snapshot `json:"screen,omitempty"`
}

// Marking is the places that a person chose on a look at a phone.
type Marking struct {
	Device string        `json:"device,omitempty"`
	Screen core.Snapshot `json:"screen"`
	Places []Place       `json:"places"`
}

// Place gives a point to PLUGIN.LOCATOR, or to a name of the user's own.
type Place struct {
	Name string       `json:"name"`
	At   screen.Point `json:"at"`
	// Exact saves no selector, which would aim at the control's middle.
	Exact bool `json:"exact,omitempty"`
}
