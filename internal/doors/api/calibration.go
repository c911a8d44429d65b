package api

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/door"
)

var listPoints = define(asOperator, "GET /v1/calibration/points", core.Viewer, "List the calibrated points of every profile", noInput(door.Operator.Points))

func (o *Operator) Points(ctx context.Context) (calibrate.Points, error) {
	return listPoints.call(ctx, o.client, none{})
}

var listHarmless = define(asOperator, "GET /v1/calibration/harmless", core.Viewer, "List the controls that an operator called harmless", noInput(door.Operator.Harmless))

func (o *Operator) Harmless(ctx context.Context) (calibrate.Harmless, error) {
	return listHarmless.call(ctx, o.client, none{})
}

var changePoints = define(asOperator, "PATCH /v1/calibration/points", core.Operator, "Put and remove points, and add and revoke harmless controls; the answer undoes it", door.Operator.ChangePoints)

func (o *Operator) ChangePoints(ctx context.Context, c calibrate.Change) (calibrate.Change, error) {
	return changePoints.call(ctx, o.client, c)
}

var mark = define(asOperator, "POST /v1/calibration/points", core.Operator, "Save places on a phone's screen as points; the answer undoes it", door.Operator.Mark)

func (o *Operator) Mark(ctx context.Context, m door.Marking) (calibrate.Change, error) {
	m.Screen.JPEG = nil // marking never reads the picture
	return mark.call(ctx, o.client, m)
}

var survey = define(asOperator, "POST /v1/calibration/survey", core.Viewer, "Say how locators and named points stand on a phone", door.Operator.Survey)

func (o *Operator) Survey(ctx context.Context, s door.Surveying) ([]calibrate.Standing, error) {
	if s.Screen != nil {
		s.Screen = new(*s.Screen)
		s.Screen.JPEG = nil
	}
	return survey.call(ctx, o.client, s)
}

var checkGeometry = define(asOperator, "GET /v1/calibration/geometry", core.Operator, "Check what a point's accuracy rests on",
	func(o door.Operator, ctx context.Context, in onDevice) ([]calibrate.Check, error) {
		return o.CheckGeometry(ctx, in.Device)
	})

func (o *Operator) CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error) {
	return checkGeometry.call(ctx, o.client, onDevice{device})
}
