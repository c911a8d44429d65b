package api

import (
	"context"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

var listDevices = define(asOperator, "GET /v1/devices", core.Viewer, "List the phones", noInput(door.Operator.Devices))

func (o *Operator) Devices(ctx context.Context) ([]core.Device, error) {
	return listDevices.call(ctx, o.client, none{})
}

var look = define(asOperator, "GET /v1/screen", core.Viewer, "Read a phone's screen", door.Operator.Look)

func (o *Operator) Look(ctx context.Context, l door.Looking) (core.Snapshot, error) {
	return look.call(ctx, o.client, l)
}

var judge = define(asOperator, "POST /v1/screen/elements", core.Viewer, "Say what a tap on each element of a screen would be", door.Operator.Judge)

func (o *Operator) Judge(ctx context.Context, j door.Judging) ([]door.Element, error) {
	j.Screen.JPEG = nil // judging never reads the picture
	return judge.call(ctx, o.client, j)
}

var takeWheel = define(asOperator, "PUT /v1/wheel", core.Operator, "Hold agents off a phone for a time", noOutput(door.Operator.Wheel))

func (o *Operator) Wheel(ctx context.Context, w door.Wheel) error {
	return takeWheel.send(ctx, o.client, w)
}

var logcat = defineStream(asOperator, "GET /v1/logcat", core.Operator, "Follow a phone's log",
	func(o door.Operator, ctx context.Context, in onDevice, send func(string)) error {
		return o.Logcat(ctx, in.Device, send)
	})

func (o *Operator) Logcat(ctx context.Context, device string, f func(string)) error {
	return logcat.follow(ctx, o.client, onDevice{device}, true, f)
}

var touches = defineStream(asOperator, "GET /v1/touches", core.Operator, "Follow where a finger touches a phone",
	func(o door.Operator, ctx context.Context, in onDevice, send func(screen.Point)) error {
		return o.Touches(ctx, in.Device, send)
	})

func (o *Operator) Touches(ctx context.Context, device string, f func(screen.Point)) error {
	return touches.follow(ctx, o.client, onDevice{device}, true, f)
}
