package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/registry"
)

// returnGrace is how long after a restart an agent has to reconnect before its requests are withdrawn.
const returnGrace = 30 * time.Second

var openStates = []core.State{core.Pending, core.Approved, core.Running}

// recover takes up the requests that this runtime left open.
func (r *Runtime) recover(ctx context.Context) error {
	left, err := r.store.List(ctx, core.Query{States: openStates, Runtime: r.id, Oldest: true})
	if err != nil {
		return err
	}
	slices.SortStableFunc(left, func(a, b core.Request) int { return decidedAt(a).Compare(decidedAt(b)) })
	absent := map[string]caller{}
	for _, req := range left {
		if err := r.resume(ctx, req); err != nil {
			return err
		}
		if c := callerOf(req); !req.Detached && !c.isOperator() {
			absent[c.connection()] = c
		}
	}
	if len(absent) > 0 {
		r.loops.Go(func() { r.awaitReturn(absent) })
	}
	return nil
}

func decidedAt(req core.Request) time.Time {
	if req.Decision == nil {
		return req.CreatedAt
	}
	return req.Decision.At
}

// resume puts a waiting request back in the queue, and ends any other.
func (r *Runtime) resume(ctx context.Context, req core.Request) error {
	j := &job{
		caller: callerOf(req), device: req.Device, unassessed: true,
		entry: &registry.Entry{Name: req.Capability}, // looked up at dispatch
		deed:  deed{risk: req.Risk, summary: req.Summary, why: req.Why, app: req.App},
	}
	e := interruption(req, "tapgate")
	if e == nil {
		var err error
		if j.params, j.hidden, err = r.vault.Unseal(ctx, req); err != nil {
			e = endingOf(err)
		}
	}
	if e != nil {
		_, err := r.change(ctx, req.ID, update{actor: runtimeActor, apply: func(req *core.Request) error {
			e.interrupt(req)
			return nil
		}})
		if errors.Is(err, core.Conflict) { // settled meanwhile by another runtime
			return nil
		}
		return err
	}
	j.proposal = proposalKey(j)
	t := r.newTicket(req, j, nil)
	t.markWaited()
	r.absorb(req)
	r.queue.spawn(&r.requests, func() { r.drive(t) })
	return nil
}

// interruption is how a request ends because its runtime stopped, or nil if it can wait on.
func interruption(req core.Request, runtime string) *ending {
	switch {
	case req.State == core.Running:
		return ends(core.Unknown, "%s stopped while it was running; check the phone before trying again", runtime)
	case req.Parent != "":
		return ends(core.Cancelled, "%s stopped while the request that it was a step of was running", runtime)
	case !time.Now().Before(req.ExpiresAt):
		return expiry(req)
	}
	return nil
}

func (e *ending) interrupt(req *core.Request) {
	e.apply(req)
	req.Ran = e.state == core.Unknown && req.Risk != core.Read
}

func (r *Runtime) awaitReturn(callers map[string]caller) {
	if !sleep(r.open, returnGrace) {
		return
	}
	for _, c := range callers {
		if !r.present(c) {
			r.depart(c)
		}
	}
}

// restoreShot rebuilds a recovered request's input as it was judged: at the
// recorded point, on the recorded screen.
func (r *Runtime) restoreShot(ctx context.Context, j *job, ph phone, req core.Request) error {
	in := j.intent.Input
	if in == nil {
		j.appUnknown = j.intent.InForeground && j.app == ""
		return nil
	}
	snapshot, err := r.store.Snapshot(ctx, req.ID)
	if err != nil && !errors.Is(err, core.NotFound) { // one that opens an app has none
		return err
	}
	s := &shot{input: in.Input, on: sightOf(snapshot), follows: in.On.Element != 0 || !in.On.Selector.IsZero()}
	if s.hasPoint() {
		if req.Target == nil {
			return ends(core.Stale, "it now makes another input than the one proposed; propose it again")
		}
		s.input.At, s.input.To = req.Target.Point, req.Target.To
	}
	d, err := r.judge(ctx, ph, s)
	if err == nil && in.Kind == adb.Start && d.app != req.App {
		return ends(core.Stale, "it would now open %s; propose it again", cmp.Or(d.app, "another app"))
	}
	j.adopt(d)
	return err
}
