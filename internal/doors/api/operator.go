package api

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
)

// Operator is a runtime's door for operators, from afar.
type Operator struct{ proposer }

var _ door.Operator = (*Operator)(nil)

// NewOperator does not connect until it is used.
func NewOperator(link Link, id Identity) *Operator {
	return &Operator{proposer{&client{link, id}, operatorProposer}}
}

var operatorProposer = defineProposer("/v1", core.Operator, func(c *caller) door.Proposer { return asOperator(c) })

var getStatus = define(asCaller, "GET /v1/status", core.Viewer, "The runtime at a glance",
	func(c *caller, ctx context.Context, _ none) (door.Status, error) {
		status, err := asOperator(c).Status(ctx)
		if c.mismatch != nil {
			status.Problems = append([]string{c.mismatch.Error()}, status.Problems...)
		}
		return status, err
	})

func (o *Operator) Status(ctx context.Context) (door.Status, error) {
	return getStatus.call(ctx, o.client, none{})
}

var stopRuntime = define(asCaller, "POST /v1/stop", core.Owner, "End the runtime; waiting requests stay in the queue",
	func(c *caller, _ context.Context, _ none) (none, error) {
		c.server.opts.Log.Info("asked to stop", "by", c.name)
		c.server.opts.Stop()
		return none{}, nil
	})

// Stop asks the runtime to end, and does not wait for it.
func (o *Operator) Stop(ctx context.Context) error { return stopRuntime.send(ctx, o.client, none{}) }

var watch = defineStream(asOperator, "GET /v1/events", core.Viewer, "Follow every change, from a cursor", door.Operator.Watch)

// Watch reports a lost connection as a [door.Disconnected] event, and resumes
// from the last cursor that it saw.
func (o *Operator) Watch(ctx context.Context, w door.Watching, f func(door.Event)) error {
	return watch.keep(ctx, o.client, func() door.Watching { return w }, func(event door.Event) {
		// The changes that were missed follow a Sync, so its cursor is only a first one.
		if event.Cursor != "" && (event.Kind != door.Sync || w.After == "") {
			w.After = event.Cursor
		}
		f(event)
	}, func(err error) { f(door.Event{Kind: door.Disconnected, Message: err.Error()}) })
}

type deciding struct {
	door.Verdict
	// Approve is a pointer so that leaving it out is no denial.
	Approve *bool `json:"approve"`
}

var decide = define(asOperator, "POST /v1/requests/{id}/decision", core.Operator, "Approve or deny a request",
	func(o door.Operator, ctx context.Context, in deciding) (core.Request, error) {
		if in.Approve == nil {
			return core.Request{}, core.Errorf(core.Invalid, `send {"approve": true, "revision": N} or {"approve": false}`)
		}
		in.Verdict.Approve = *in.Approve
		return o.Decide(ctx, in.Verdict)
	})

func (o *Operator) Decide(ctx context.Context, v door.Verdict) (core.Request, error) {
	return decide.call(ctx, o.client, deciding{v, &v.Approve})
}

var edit = define(asOperator, "PATCH /v1/requests/{id}", core.Operator, "Replace a pending request's parameters", door.Operator.Edit)

func (o *Operator) Edit(ctx context.Context, e door.Edit) (core.Request, error) {
	return edit.call(ctx, o.client, e)
}

type pausing struct {
	// Paused is a pointer so that leaving it out cannot resume dispatch.
	Paused *bool `json:"paused"`
}

var pause = define(asOperator, "PUT /v1/pause", core.Operator, "Stop or restart all dispatch",
	noOutput(func(o door.Operator, ctx context.Context, in pausing) error {
		if in.Paused == nil {
			return core.Errorf(core.Invalid, `send {"paused": true} or {"paused": false}`)
		}
		return o.Pause(ctx, *in.Paused)
	}))

func (o *Operator) Pause(ctx context.Context, paused bool) error {
	return pause.send(ctx, o.client, pausing{&paused})
}

var listGrants = define(asOperator, "GET /v1/grants", core.Viewer, "List the grants in force", noInput(door.Operator.Grants))

func (o *Operator) Grants(ctx context.Context) ([]door.Grant, error) {
	return listGrants.call(ctx, o.client, none{})
}

var revokeGrant = define(asOperator, "DELETE /v1/grants/{id}", core.Operator, "Revoke a grant",
	noOutput(func(o door.Operator, ctx context.Context, in named) error { return o.Revoke(ctx, in.ID) }))

func (o *Operator) Revoke(ctx context.Context, id string) error {
	return revokeGrant.send(ctx, o.client, named{id})
}

var explain = define(asOperator, "GET /v1/policy/ruling", core.Viewer, "Say how the policy would treat a request", door.Operator.Explain)

func (o *Operator) Explain(ctx context.Context, c door.Case) (core.Ruling, error) {
	return explain.call(ctx, o.client, c)
}

var listRequests = define(asOperator, "GET /v1/requests", core.Viewer, "List or search requests", door.Operator.Requests)

func (o *Operator) Requests(ctx context.Context, q core.Query) ([]core.Request, error) {
	return listRequests.call(ctx, o.client, q)
}

var getRequest = define(asOperator, "GET /v1/requests/{id}", core.Viewer, "One request", byID(door.Operator.Request))

func (o *Operator) Request(ctx context.Context, id string) (core.Request, error) {
	return getRequest.call(ctx, o.client, named{id})
}

var getSnapshot = define(asOperator, "GET /v1/requests/{id}/screen", core.Viewer, "The screen that a request is decided on", byID(door.Operator.Snapshot))

func (o *Operator) Snapshot(ctx context.Context, id string) (core.Snapshot, error) {
	return getSnapshot.call(ctx, o.client, named{id})
}

var verify = define(asOperator, "GET /v1/journal/verification", core.Viewer, "Check the journal's hash chains", noInput(door.Operator.Verify))

func (o *Operator) Verify(ctx context.Context) (store.Verification, error) {
	return verify.call(ctx, o.client, none{})
}

var listPlugins = define(asOperator, "GET /v1/plugins", core.Viewer, "List the plugins, running or not", door.Operator.Plugins)

func (o *Operator) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	return listPlugins.call(ctx, o.client, q)
}

var managePlugin = define(asOperator, "POST /v1/plugins/{plugin}", core.Owner, "Enable, disable or reload a plugin", noOutput(door.Operator.ManagePlugin))

func (o *Operator) ManagePlugin(ctx context.Context, m door.Managing) error {
	return managePlugin.send(ctx, o.client, m)
}

var pursue = defineStream(asOperator, "POST /v1/goals", core.Operator, "Give the built-in agent a goal, and follow its steps", door.Operator.Pursue)

func (o *Operator) Pursue(ctx context.Context, goal door.Goal, f func(door.Step)) error {
	return pursue.follow(ctx, o.client, goal, true, f)
}
