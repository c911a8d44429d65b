package gate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// roster is the agents at work, by name.
type roster map[string]*rosterEntry

type rosterEntry struct {
	door.AgentStatus
	// callers are its connections that are open, or that have left something open.
	callers []session.Caller
}

func (ro roster) named(name string) *rosterEntry {
	if ro[name] == nil {
		ro[name] = &rosterEntry{AgentStatus: door.AgentStatus{
			Name: name, Channels: []core.Channel{}, Open: []door.Activity{}, Grants: []door.Grant{}, Leases: []door.Lease{},
		}}
	}
	return ro[name]
}

func (ro roster) of(c session.Caller) *rosterEntry {
	e := ro.named(c.Name)
	if !slices.Contains(e.callers, c) {
		e.callers = append(e.callers, c)
	}
	if !slices.Contains(e.Channels, c.Channel) {
		e.Channels = append(e.Channels, c.Channel)
		slices.Sort(e.Channels)
	}
	return e
}

func (r *Runtime) roster(ctx context.Context) (roster, error) {
	open, openErr := r.store.List(ctx, core.Query{States: ledger.OpenStates, Oldest: true})
	grants, grantsErr := r.rules.Grants(ctx)
	leases, leasesErr := r.holds.Leases(ctx)
	pauses, pausesErr := r.holds.PausedAgents(ctx)
	ro := roster{}
	for _, c := range r.team.Connected() {
		ro.of(c).Connections++
	}
	for _, req := range open {
		if c := session.Of(req); !c.IsOperator() {
			e := ro.of(c)
			e.Open = append(e.Open, activityOf(req))
		}
	}
	for _, g := range grants {
		if c, ok := session.Parse(g.Connection); ok && !c.IsOperator() {
			e := ro.of(c)
			e.Grants = append(e.Grants, g)
		}
	}
	for c, held := range leases {
		e := ro.of(c)
		e.Leases = append(e.Leases, held...)
	}
	for _, pause := range pauses {
		ro.named(pause.Agent).PausedBy = pause.By
	}
	return ro, cmp.Or(openErr, grantsErr, leasesErr, pausesErr)
}

func activityOf(req core.Request) door.Activity {
	return door.Activity{ID: req.ID, State: req.State, Summary: req.Summary, Note: req.Note, At: req.UpdatedAt}
}

// find refuses a name that is not in the roster, since a mistyped one would stop nobody.
func (ro roster) find(name string) (*rosterEntry, error) {
	if e := ro[name]; e != nil {
		return e, nil
	}
	return nil, core.Errorf(core.NotFound, "no agent called %q is at work; those that are: %s", name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(ro)), ", "), "none"))
}

func (d agentsDoor) Agents(ctx context.Context) ([]door.AgentStatus, error) {
	ro, err := d.r.roster(ctx)
	if err != nil {
		return nil, err
	}
	agents := []door.AgentStatus{}
	for _, name := range slices.Sorted(maps.Keys(ro)) {
		a := ro[name].AgentStatus
		if a.Budget, err = d.r.executor.Limits.Budget(ctx, session.Caller{Peer: door.Peer{Name: name}}); err != nil {
			return nil, err
		}
		if len(a.Open) == 0 {
			last, err := d.r.store.List(ctx, core.Query{Agent: name, Limit: 1})
			if err != nil {
				return nil, err
			}
			if len(last) > 0 {
				a.Last = new(activityOf(last[0]))
			}
		}
		slices.SortFunc(a.Leases, func(a, b door.Lease) int { return cmp.Compare(a.Device, b.Device) })
		agents = append(agents, a)
	}
	return agents, nil
}

func (d agentsDoor) PauseAgent(ctx context.Context, p door.AgentPause) error {
	ro, err := d.r.roster(ctx)
	if err != nil {
		return err
	}
	if _, unknown := ro.find(p.Agent); unknown != nil { // one that connects once a command is seldom at work
		if past, err := d.r.store.List(ctx, core.Query{Agent: p.Agent, Limit: 1}); p.Agent == "" || len(past) == 0 {
			return cmp.Or(err, unknown)
		}
	}
	if err := d.r.holds.PauseAgent(ctx, d.c.Name, p.Agent, p.Paused); err != nil || !p.Paused {
		return err
	}
	return d.r.holds.EndTurns(ctx, func(c session.Caller) bool { return c.Name == p.Agent })
}

func (d agentsDoor) Disconnect(ctx context.Context, agent string) error {
	r := d.r
	ro, err := r.roster(ctx)
	if err != nil {
		return err
	}
	e, err := ro.find(agent)
	if err != nil {
		return err
	}
	for _, c := range e.callers {
		if c.Connection == "" {
			continue // it has no connection to tell from its next
		}
		if err := r.holds.Disconnect(ctx, d.c.Name, c); err != nil {
			return err
		}
	}
	cancelled := ledger.Ends(core.Cancelled, "%s disconnected its agent", d.c.Name)
	err = r.cancelWaiting(ctx, d.c.Name, agent, cancelled, func(req core.Request) bool { return !req.Detached && req.Channel != core.Console })
	err = errors.Join(err, r.endClaims(ctx, d.c.Name, func(c session.Caller) bool { return c.Name == agent }))
	for _, c := range e.callers {
		r.depart(c) // stops what is running
	}
	return errors.Join(err, announcing{r.store, r.sharedChanged}.Note(ctx, d.c.Name, "disconnected the agent "+agent))
}

func (d agentsDoor) EndLease(ctx context.Context, device string) error {
	ph, away := d.r.team.Device(ctx, d.c, device)
	err := d.r.holds.EndLease(ctx, d.c.Name, cmp.Or(ph.ID, device)) // a phone that is away can still be freed by its ID
	if errors.Is(err, core.NotFound) {
		return cmp.Or(away, err)
	}
	return err
}

// sweepTurns ends the turns of the agents that rest.
func (r *Runtime) sweepTurns() {
	r.turns.Sweep(r.open, func(device string) []core.Request {
		return r.ledger.Open(func(req core.Request) bool { return req.Device == device })
	})
}
