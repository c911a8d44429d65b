package operation

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Operator returns the operators' door whose calls go by carry.
func Operator(carry Carrier) door.Operator {
	return struct {
		proposer
		queue
		policy
		agents
		journal
		phones
		plugins
		calibration
	}{proposer{carry, operatorProposer}, queue{carry}, policy{carry}, agents{carry}, journal{carry}, phones{carry}, plugins{carry}, calibration{carry}}
}

type (
	queue       struct{ carry Carrier }
	journal     struct{ carry Carrier }
	phones      struct{ carry Carrier }
	plugins     struct{ carry Carrier }
	calibration struct{ carry Carrier }
)

var operatorProposer = defineProposer("/v1", core.Operator, core.Viewer)

// Status is answered even to a client that should not be using the runtime, since it says why.
var Status = define("GET /v1/status", core.Viewer, Here, "Describe the runtime", NoInput(door.Operator.Status))

func (q queue) Status(ctx context.Context) (door.Status, error) {
	return Status.Call(ctx, q.carry, None{})
}

var watch = defineStream("GET /v1/events", core.Viewer, Here, "Follow every change, from a cursor", door.Operator.Watch)

func (q queue) Watch(ctx context.Context, w door.Watching, f func(door.Event)) error {
	return watch.follow(ctx, q.carry, w, f)
}

type deciding struct {
	door.Verdict
	// Approve is a pointer so that leaving it out is no denial.
	Approve *bool `json:"approve"`
}

var decide = define("POST /v1/requests/{id}/decision", core.Operator, Here, "Approve or deny a request, or send it back to be revised",
	func(o door.Operator, ctx context.Context, in deciding) (core.Request, error) {
		if in.Approve == nil {
			return core.Request{}, core.Errorf(core.Invalid, `send {"approve": true, "revision": N} or {"approve": false}`)
		}
		in.Verdict.Approve = *in.Approve
		return o.Decide(ctx, in.Verdict)
	})

func (q queue) Decide(ctx context.Context, v door.Verdict) (core.Request, error) {
	return decide.Call(ctx, q.carry, deciding{v, &v.Approve})
}

var edit = define("PATCH /v1/requests/{id}", core.Operator, func(e *door.Edit) Place { return Place{WithRequest, &e.ID} },
	"Replace a pending request's parameters", door.Operator.Edit)

func (q queue) Edit(ctx context.Context, e door.Edit) (core.Request, error) {
	return edit.Call(ctx, q.carry, e)
}

func followingUp(n *named) Place { return Place{FollowingUp, &n.ID} }

var retry = define("POST /v1/requests/{id}/retry", core.Operator, followingUp, "Propose an expired request again", byID(door.Operator.Retry))

func (q queue) Retry(ctx context.Context, id string) (core.Request, error) {
	return retry.Call(ctx, q.carry, named{id})
}

var undo = define("POST /v1/requests/{id}/undo", core.Operator, followingUp, "Propose the call that takes a request back", byID(door.Operator.Undo))

func (q queue) Undo(ctx context.Context, id string) (core.Request, error) {
	return undo.Call(ctx, q.carry, named{id})
}

type pausing struct {
	// Paused is a pointer so that leaving it out cannot resume dispatch.
	Paused *bool `json:"paused"`
}

var pause = define("PUT /v1/pause", core.Operator, Here, "Pause or resume all agents",
	NoOutput(func(o door.Operator, ctx context.Context, in pausing) error {
		if in.Paused == nil {
			return core.Errorf(core.Invalid, `send {"paused": true} or {"paused": false}`)
		}
		return o.Pause(ctx, *in.Paused)
	}))

func (q queue) Pause(ctx context.Context, paused bool) error {
	return pause.Send(ctx, q.carry, pausing{&paused})
}

var grants = define("GET /v1/grants", core.Viewer, Here, "List the grants in force", NoInput(door.Operator.Grants))

func (q queue) Grants(ctx context.Context) ([]door.Grant, error) {
	return grants.Call(ctx, q.carry, None{})
}

var revoke = define("DELETE /v1/grants/{id}", core.Operator, Here, "Revoke a grant",
	NoOutput(func(o door.Operator, ctx context.Context, in named) error { return o.Revoke(ctx, in.ID) }))

func (q queue) Revoke(ctx context.Context, id string) error {
	return revoke.Send(ctx, q.carry, named{id})
}

var explain = define("GET /v1/policy/ruling", core.Viewer, func(c *door.Case) Place { return nearIf(c.Device+c.Params != "", &c.Device) },
	"Say how the policy would treat a request", door.Operator.Explain)

func (q queue) Explain(ctx context.Context, c door.Case) (core.Ruling, error) {
	return explain.Call(ctx, q.carry, c)
}

func nearIf(needsPhone bool, device *string) Place {
	if needsPhone {
		return Place{NearPhone, device}
	}
	return Place{}
}

var requests = define("GET /v1/requests", core.Viewer, Here, "List or search requests", door.Operator.Requests)

func (j journal) Requests(ctx context.Context, q core.Query) ([]core.Request, error) {
	return requests.Call(ctx, j.carry, q)
}

var request = define("GET /v1/requests/{id}", core.Viewer, Here, "Read one request", byID(door.Operator.Request))

func (j journal) Request(ctx context.Context, id string) (core.Request, error) {
	return request.Call(ctx, j.carry, named{id})
}

var snapshot = define("GET /v1/requests/{id}/screen", core.Viewer, Here, "Get the screen that a request is decided on", byID(door.Operator.Snapshot))

func (j journal) Snapshot(ctx context.Context, id string) (core.Snapshot, error) {
	return snapshot.Call(ctx, j.carry, named{id})
}

var screens = define("GET /v1/requests/{id}/screens", core.Viewer, Here, "Get the screens before and after a request", byID(door.Operator.Screens))

func (j journal) Screens(ctx context.Context, id string) (core.Screens, error) {
	return screens.Call(ctx, j.carry, named{id})
}

var verify = define("GET /v1/journal/verification", core.Viewer, Here, "Check the journal's hash chains", NoInput(door.Operator.Verify))

func (j journal) Verify(ctx context.Context) (store.Verification, error) {
	return verify.Call(ctx, j.carry, None{})
}

var recap = define("GET /v1/recap", core.Viewer, Here, "Sum up what has happened since a time, or since you last looked", door.Operator.Recap)

func (j journal) Recap(ctx context.Context, q core.Query) (door.Recap, error) {
	return recap.Call(ctx, j.carry, q)
}

type seeing struct {
	Until time.Time `json:"until,omitzero"`
}

var markSeen = define("PUT /v1/recap/seen", core.Viewer, Here, "Record that you have looked",
	NoOutput(func(o door.Operator, ctx context.Context, in seeing) error { return o.MarkSeen(ctx, in.Until) }))

func (j journal) MarkSeen(ctx context.Context, until time.Time) error {
	return markSeen.Send(ctx, j.carry, seeing{until})
}

var devices = define("GET /v1/devices", core.Viewer, Here, "List the phones", NoInput(door.Operator.Devices))

func (p phones) Devices(ctx context.Context) ([]core.Device, error) {
	return devices.Call(ctx, p.carry, None{})
}

var look = define("GET /v1/screen", core.Viewer, func(l *door.Looking) Place { return Place{BesidePhone, &l.Device} },
	"Read a phone's screen", door.Operator.Look)

func (p phones) Look(ctx context.Context, l door.Looking) (core.Snapshot, error) {
	return look.Call(ctx, p.carry, l)
}

var judge = define("POST /v1/screen/elements", core.Viewer, Here, "Say what a tap on each element of a screen would be", door.Operator.Judge)

func (p phones) Judge(ctx context.Context, j door.Judging) ([]door.Element, error) {
	j.Screen.JPEG = nil // judging never reads the picture
	return judge.Call(ctx, p.carry, j)
}

var wheel = define("PUT /v1/wheel", core.Operator, Here, "Hold agents off a phone for a time", NoOutput(door.Operator.Wheel))

func (p phones) Wheel(ctx context.Context, w door.Wheel) error { return wheel.Send(ctx, p.carry, w) }

var logcat = defineStream("GET /v1/logcat", core.Operator, besideDevice, "Follow a phone's log",
	func(o door.Operator, ctx context.Context, in onDevice, emit func(string)) error {
		return o.Logcat(ctx, in.Device, emit)
	})

func (p phones) Logcat(ctx context.Context, device string, f func(string)) error {
	return logcat.follow(ctx, p.carry, onDevice{device}, f)
}

var touches = defineStream("GET /v1/touches", core.Operator, besideDevice, "Follow where a finger touches a phone",
	func(o door.Operator, ctx context.Context, in onDevice, emit func(screen.Point)) error {
		return o.Touches(ctx, in.Device, emit)
	})

func (p phones) Touches(ctx context.Context, device string, f func(screen.Point)) error {
	return touches.follow(ctx, p.carry, onDevice{device}, f)
}

var listPlugins = define("GET /v1/plugins", core.Viewer, func(q *door.PluginQuery) Place { return nearIf(q.Status, &q.Device) },
	"List the plugins, running or not", door.Operator.Plugins)

func (p plugins) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	return listPlugins.Call(ctx, p.carry, q)
}

var managePlugin = define("POST /v1/plugins/{plugin}", core.Owner, Here, "Enable, disable or reload a plugin", NoOutput(door.Operator.ManagePlugin))

func (p plugins) ManagePlugin(ctx context.Context, m door.Managing) error {
	return managePlugin.Send(ctx, p.carry, m)
}

var pursue = defineStream("POST /v1/goals", core.Operator, Here, "Give the built-in agent a goal, and follow its steps", door.Operator.Pursue)

func (p plugins) Pursue(ctx context.Context, goal door.Goal, f func(door.Step)) error {
	return pursue.follow(ctx, p.carry, goal, f)
}

var points = define("GET /v1/calibration/points", core.Viewer, Here, "List the calibrated points of every profile", NoInput(door.Operator.Points))

func (c calibration) Points(ctx context.Context) (calibrate.Points, error) {
	return points.Call(ctx, c.carry, None{})
}

var harmless = define("GET /v1/calibration/harmless", core.Viewer, Here, "List the controls that an operator called harmless", NoInput(door.Operator.Harmless))

func (c calibration) Harmless(ctx context.Context) (calibrate.Harmless, error) {
	return harmless.Call(ctx, c.carry, None{})
}

var changePoints = define("PATCH /v1/calibration/points", core.Operator, Here,
	"Add or remove points and harmless controls; the answer is the change that undoes this one", door.Operator.ChangePoints)

func (c calibration) ChangePoints(ctx context.Context, change calibrate.Change) (calibrate.Change, error) {
	return changePoints.Call(ctx, c.carry, change)
}

var mark = define("POST /v1/calibration/points", core.Operator, func(m *door.Marking) Place { return Place{BesidePhone, &m.Device} },
	"Save places on a phone's screen as points; the answer is the change that undoes this one", door.Operator.Mark)

func (c calibration) Mark(ctx context.Context, m door.Marking) (calibrate.Change, error) {
	m.Screen.JPEG = nil // marking never reads the picture
	return mark.Call(ctx, c.carry, m)
}

var survey = define("POST /v1/calibration/survey", core.Viewer, func(s *door.Surveying) Place { return Place{BesidePhone, &s.Device} },
	"Say which locators and named points work on a phone", door.Operator.Survey)

func (c calibration) Survey(ctx context.Context, s door.Surveying) ([]calibrate.Standing, error) {
	if s.Screen != nil {
		s.Screen = new(*s.Screen)
		s.Screen.JPEG = nil
	}
	return survey.Call(ctx, c.carry, s)
}

var checkGeometry = define("GET /v1/calibration/geometry", core.Operator, besideDevice, "Check that a phone's display, picture and elements agree on where a point is",
	func(o door.Operator, ctx context.Context, in onDevice) ([]calibrate.Check, error) {
		return o.CheckGeometry(ctx, in.Device)
	})

func (c calibration) CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error) {
	return checkGeometry.Call(ctx, c.carry, onDevice{device})
}
