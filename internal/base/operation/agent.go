package operation

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// proposer is the part that both doors have.
type proposer struct {
	carry Carrier
	ops   proposerOps
}

type proposerOps struct {
	propose Unary[door.Proposal, core.Request]
	wait    Stream[door.Waiting, waitEvent]
	cancel  Unary[named, core.Request]
}

// waitEvent is progress or, last of all, the outcome.
type waitEvent struct {
	Progress string        `json:"progress,omitempty"`
	Outcome  *door.Outcome `json:"outcome,omitempty"`
}

func defineProposer(prefix string, proposes, waits core.Role) proposerOps {
	wait := func(p door.Proposer, ctx context.Context, w door.Waiting, emit func(waitEvent)) error {
		outcome, err := p.Wait(ctx, w, func(message string) { emit(waitEvent{Progress: message}) })
		if err == nil {
			emit(waitEvent{Outcome: &outcome})
		}
		return err
	}
	return proposerOps{
		define("POST "+prefix+"/requests", proposes, func(p *door.Proposal) Place { return Place{Proposing, &p.Device} }, "Propose an action", door.Proposer.Propose),
		defineStream("GET "+prefix+"/requests/{id}/outcome", waits, Here, "Wait for a request to be settled", wait),
		define("POST "+prefix+"/requests/{id}/cancel", proposes, func(n *named) Place { return Place{Cancelling, &n.ID} }, "Withdraw a request", byID(door.Proposer.Cancel)),
	}
}

func (p proposer) Propose(ctx context.Context, proposal door.Proposal) (core.Request, error) {
	return p.ops.propose.Call(ctx, p.carry, proposal)
}

func (p proposer) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	var outcome *door.Outcome
	err := p.ops.wait.follow(ctx, p.carry, w, func(event waitEvent) {
		outcome = event.Outcome
		if outcome == nil && progress != nil {
			progress(event.Progress)
		}
	})
	if outcome != nil {
		return *outcome, nil
	}
	if err == nil {
		err = core.Errorf(core.Unavailable, "the runtime gave no outcome")
	}
	return door.Outcome{}, err
}

func (p proposer) Cancel(ctx context.Context, id string) (core.Request, error) {
	return p.ops.cancel.Call(ctx, p.carry, named{id})
}

// Agent returns the agents' door whose calls go by carry.
func Agent(carry Carrier) door.Agent { return agent{proposer{carry, agentProposer}} }

type agent struct{ proposer }

var agentProposer = defineProposer("/v1/agent", core.Agent, core.Agent)

var attend = defineStream("GET /v1/agent/connection", core.Agent, Here, "Hold a connection open; closing it withdraws its waiting requests",
	func(a door.Agent, ctx context.Context, _ None, emit func(None)) error {
		return a.Attend(ctx, func() { emit(None{}) })
	})

func (a agent) Attend(ctx context.Context, ready func()) error {
	return attend.follow(ctx, a.carry, None{}, func(None) {
		if ready != nil {
			ready()
		}
	})
}

var deferred = define("GET /v1/agent/requests", core.Agent, Here, "List this agent's deferred requests", NoInput(door.Agent.Deferred))

func (a agent) Deferred(ctx context.Context) ([]core.Request, error) {
	return deferred.Call(ctx, a.carry, None{})
}

type searching struct {
	Query string `json:"query,omitempty"`
}

var skills = define("GET /v1/agent/skills", core.Agent, Here, "List or search the capabilities that this agent may use",
	func(a door.Agent, ctx context.Context, in searching) ([]door.Plugin, error) {
		return a.Skills(ctx, in.Query)
	})

func (a agent) Skills(ctx context.Context, query string) ([]door.Plugin, error) {
	return skills.Call(ctx, a.carry, searching{query})
}

var pluginStatus = define("GET /v1/agent/plugins", core.Agent, func(in *onDevice) Place { return Place{NearPhone, &in.Device} }, "Say whether each plugin is ready on a phone",
	func(a door.Agent, ctx context.Context, in onDevice) ([]door.Plugin, error) {
		return a.PluginStatus(ctx, in.Device)
	})

func (a agent) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	return pluginStatus.Call(ctx, a.carry, onDevice{device})
}

var cycle = define("POST /v1/agent/plugins/{plugin}/cycle", core.Agent, Here, "Propose one heartbeat of a plugin", door.Agent.Cycle)

func (a agent) Cycle(ctx context.Context, c door.Cycling) (core.Request, error) {
	return cycle.Call(ctx, a.carry, c)
}

var providers = define("GET /v1/agent/providers", core.Agent, Here, "List the providers of context", NoInput(door.Agent.Providers))

func (a agent) Providers(ctx context.Context) ([]door.Provider, error) {
	return providers.Call(ctx, a.carry, None{})
}

type providing struct {
	Names []string `json:"names,omitempty"`
}

var provide = define("GET /v1/agent/context", core.Agent, func(*providing) Place { return Place{NearPhone, new("")} }, "Fetch providers by name, or all of them",
	func(a door.Agent, ctx context.Context, in providing) ([]door.Provided, error) {
		return a.Provide(ctx, in.Names)
	})

func (a agent) Provide(ctx context.Context, names []string) ([]door.Provided, error) {
	return provide.Call(ctx, a.carry, providing{names})
}
