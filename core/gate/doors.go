package gate

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/cluster"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/team"
	"github.com/tapgate/tapgate/internal/base/operation"
)

// Agent returns the agents' door for one connection. It offers no way to decide.
func (r *Runtime) Agent(peer door.Peer) door.Agent {
	if peer.Channel == core.Console || peer.Channel == "" { // only Operator opens that channel
		peer.Channel = core.CLI
	}
	return operation.Agent(r.carry(session.Caller{Peer: peer}, r.team.Carry))
}

// Operator returns the operators' door for one person.
func (r *Runtime) Operator(person door.Person) door.Operator {
	c := session.Caller{Peer: door.Peer{Name: person.Name, Channel: core.Console, Serial: person.Serial}, Role: person.Role}
	return operation.Operator(r.carry(c, r.team.Carry))
}

// carry passes on the calls that the caller's role allows.
func (r *Runtime) carry(c session.Caller, next func(context.Context, session.Caller, *operation.Call) error) operation.Carrier {
	role := c.Role
	if !c.IsOperator() {
		role = core.Agent
	}
	return func(ctx context.Context, call *operation.Call) error {
		if err := operation.Permit(c.Name, role, operation.Admitted(call.Role)); err != nil {
			return err
		}
		return next(ctx, c, call)
	}
}

// member is the runtime as its team sees it.
type member struct{ r *Runtime }

// Answer checks the role again, since the call may have come from another runtime.
func (m member) Answer(ctx context.Context, c session.Caller, call *operation.Call) error {
	return m.r.carry(c, func(ctx context.Context, c session.Caller, call *operation.Call) error {
		v := visitor{m.r, c}
		if call.Role == core.Agent {
			hidden := func(e *registry.Entry) bool { return m.r.rules.Hides(c, e) }
			return call.Run(ctx, door.Agent(agentDoor{proposer(v), m.r.plugins.Toolbox(c.Peer, hidden)}))
		}
		return call.Run(ctx, door.Operator(operatorDoor{proposer(v), queueDoor(v), policyDoor(v), agentsDoor(v), journalDoor(v), phonesDoor(v), pluginsDoor(v), calibrationDoor(v)}))
	})(ctx, call)
}

func (m member) NeedsPhone(capability string) (bool, error) {
	entry, err := m.r.plugins.Lookup(capability)
	return err == nil && !entry.NoDevice, err
}

func (m member) OrFirstTry(ctx context.Context, c session.Caller, p door.Proposal, refusal error) (core.Request, error) {
	req, err := m.r.executor.OrFirstTry(ctx, c, p, refusal)
	return proposer{m.r, c}.deliver(ctx, req), err
}

func (m member) Describe(context.Context) cluster.Member {
	w := &m.r.watchers
	return cluster.Member{Operators: w.count(attending), Watching: w.count(viewing) > 0, Problems: m.r.problems(m.r.open)}
}

func (m member) Notified(n team.Notice) {
	switch r := m.r; {
	case n.Progress != nil:
		r.progressed(*n.Progress)
	case n.Departed != nil:
		c := session.Caller{Peer: *n.Departed}
		if _, here := r.connections.Agents()[c.Key()]; !here {
			r.loops.Go(func() { r.withdraw(c) })
		}
	case n.Plugins:
		r.loops.Go(func() { r.plugins.Reconfigure(r.open) })
	}
}

func (m member) Changed()                           { m.r.sharedChanged() }
func (m member) AgentsLost(agents []session.Caller) { m.r.awaitReturn(agents) }

// host is the runtime as its plugin registry sees it.
type host struct{ *Runtime }

func (h host) Peek(ctx context.Context, peer door.Peer, info core.Info, device string, f func(context.Context, *core.Call) error) error {
	return h.executor.Peek(ctx, peer, info, device, f)
}

func (h host) Allowance(ctx context.Context, capability string, declared core.RateLimit) (core.Allowance, bool) {
	return h.executor.Limits.Allowance(ctx, capability, declared)
}

// visitor is someone at a door whose role has been checked. Each part of a door has its shape.
type visitor struct {
	r *Runtime
	c session.Caller
}

type (
	proposer        visitor
	queueDoor       visitor
	policyDoor      visitor
	agentsDoor      visitor
	journalDoor     visitor
	phonesDoor      visitor
	pluginsDoor     visitor
	calibrationDoor visitor
)

type agentDoor struct {
	proposer
	door.Toolbox
}

type operatorDoor struct {
	proposer
	queueDoor
	policyDoor
	agentsDoor
	journalDoor
	phonesDoor
	pluginsDoor
	calibrationDoor
}

func personOf(c session.Caller) door.Person {
	return door.Person{Name: c.Name, Role: c.Role, Serial: c.Serial}
}
