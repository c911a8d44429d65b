package gate

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
)

// Operator returns the operators' door for one person.
func (r *Runtime) Operator(person door.Person) door.Operator {
	if r.team.Node != nil {
		return teamOperator{r.localOperator(person)}
	}
	return r.localOperator(person)
}

func (r *Runtime) localOperator(person door.Person) operatorDoor {
	c := caller{Peer: door.Peer{Name: person.Name, Channel: core.Console, Serial: person.Serial}, role: person.Role}
	return operatorDoor{r: r, person: person, own: proposer{r, c}}
}

type operatorDoor struct {
	r      *Runtime
	person door.Person
	own    proposer
}

var ranks = []core.Role{core.Viewer, core.Operator, core.Owner}

// may refuses a person whose role is below least. A role that has no rank may do nothing.
func (o operatorDoor) may(least core.Role) error {
	if slices.Index(ranks, o.person.Role) < slices.Index(ranks, least) {
		return core.Errorf(core.Forbidden, "that needs the %s role, and %s has the %s role", least, o.person.Name, o.person.Role)
	}
	return nil
}

// as returns what f does, if the person has that role.
func as[T any](o operatorDoor, least core.Role, f func() (T, error)) (none T, err error) {
	if err := o.may(least); err != nil {
		return none, err
	}
	return f()
}

func (o operatorDoor) Propose(ctx context.Context, p door.Proposal) (core.Request, error) {
	return as(o, core.Operator, func() (core.Request, error) { return o.own.Propose(ctx, p) })
}

func (o operatorDoor) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	return as(o, core.Viewer, func() (door.Outcome, error) { return o.own.Wait(ctx, w, progress) })
}

func (o operatorDoor) Cancel(ctx context.Context, id string) (core.Request, error) {
	return as(o, core.Operator, func() (core.Request, error) { return o.own.Cancel(ctx, id) })
}

func (o operatorDoor) Requests(ctx context.Context, q core.Query) ([]core.Request, error) {
	return as(o, core.Viewer, func() ([]core.Request, error) {
		requests, err := o.r.store.List(ctx, q)
		return o.forOperator(ctx, requests, len(q.States) > 0 && !slices.ContainsFunc(q.States, core.State.Settled)), err
	})
}

// Request reads the store, since a watcher can hear of a change before its ticket does.
func (o operatorDoor) Request(ctx context.Context, id string) (core.Request, error) {
	return as(o, core.Viewer, func() (core.Request, error) {
		req, err := o.r.stored(ctx, id)
		return o.r.revealed(ctx, o.own.caller, req), err
	})
}

func (o operatorDoor) Snapshot(ctx context.Context, id string) (core.Snapshot, error) {
	return as(o, core.Viewer, func() (core.Snapshot, error) { return o.r.store.Snapshot(ctx, id) })
}

func (o operatorDoor) Verify(ctx context.Context) (store.Verification, error) {
	return as(o, core.Viewer, func() (store.Verification, error) { return o.r.store.Verify(ctx) })
}

func (o operatorDoor) Grants(ctx context.Context) ([]door.Grant, error) {
	return as(o, core.Viewer, func() ([]door.Grant, error) { return o.r.shelves.grants.All(ctx) })
}

func (o operatorDoor) Explain(ctx context.Context, k door.Case) (core.Ruling, error) {
	c := caller{Peer: door.Peer{Name: k.Agent, Channel: k.Channel, Serial: o.person.Serial}}
	return as(o, core.Viewer, func() (core.Ruling, error) { return o.r.explain(ctx, c, k) })
}

func (o operatorDoor) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	plugins, err := as(o, core.Viewer, func() ([]door.Plugin, error) { return o.r.plugins.Manager(o.person).Plugins(ctx, q) })
	return o.r.withCalibration(ctx, o.own.caller, q.Device, plugins), err
}

func (o operatorDoor) ManagePlugin(ctx context.Context, m door.Managing) error {
	if err := o.may(core.Owner); err != nil {
		return err
	}
	return o.r.plugins.Manager(o.person).ManagePlugin(ctx, m)
}

func (o operatorDoor) Pursue(ctx context.Context, goal door.Goal, f func(door.Step)) error {
	if err := o.may(core.Operator); err != nil {
		return err
	}
	if goal.Device != "" { // a mistyped name should not cost a prompt
		d, err := o.device(ctx, core.Operator, goal.Device)
		if err != nil {
			return err
		}
		goal.Device = d.ID
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(o.r.open, func() { cancel(errStopping) })()
	return o.r.plugins.Pursue(ctx, o.person, goal, f)
}

func (o operatorDoor) Revoke(ctx context.Context, grantID string) error {
	if err := o.may(core.Operator); err != nil {
		return err
	}
	g, found, err := o.r.shelves.grants.Get(ctx, grantID)
	switch {
	case err != nil:
		return err
	case !found:
		return core.Errorf(core.NotFound, "there is no grant %q; it may have run out", grantID)
	}
	return o.r.revoke(ctx, g, o.person.Name)
}

func (o operatorDoor) Pause(ctx context.Context, paused bool) error {
	if err := o.may(core.Operator); err != nil {
		return err
	}
	if !paused {
		return o.r.pause.Resume(ctx, o.person.Name)
	}
	o.r.pause.Pause(o.person.Name)
	return nil
}

// Status answers while the store does not, since that is when a person needs it.
func (o operatorDoor) Status(ctx context.Context) (s door.Status, err error) {
	if err := o.may(core.Viewer); err != nil {
		return s, err
	}
	r := o.r
	s = door.Status{
		Runtime: r.id, Version: r.opts.Version, PID: os.Getpid(), StartedAt: r.started, Config: r.config().Path,
		ADBServers: r.fleet.Addresses(), Agents: slices.AppendSeq([]string{}, maps.Values(r.connections.agents())), Operators: r.attending(),
		Problems: r.problems(ctx), You: o.person,
	}
	_, s.Pending = r.queue.counts("")
	r.addPeers(&s)
	if r.pause.Unrecorded() {
		s.Problems = append(s.Problems, "The pause holds on this runtime, but cannot be recorded until the store can be written.")
	}
	s.Grants = []door.Grant{}
	_, err = briefly(ctx, func(ctx context.Context) (any, error) { return nil, r.addStored(ctx, &s) })
	if err != nil && ctx.Err() == nil {
		s.Problems = append(s.Problems, "The store cannot be read, so nothing runs and nothing can be decided: "+err.Error())
	}
	return s, ctx.Err()
}

// addStored completes a status with what the store knows.
func (r *Runtime) addStored(ctx context.Context, s *door.Status) (err error) {
	if s.Paused, err = r.pause.On(ctx); err != nil {
		return err
	}
	grants, err := r.shelves.grants.All(ctx)
	if err != nil {
		return err
	}
	s.Grants = grants
	s.Pruned, err = store.PrunedSoFar(ctx, r.store)
	return err
}
