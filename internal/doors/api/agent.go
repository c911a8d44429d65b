package api

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Agent is a runtime's door for agents, from afar.
type Agent struct{ proposer }

var _ door.Agent = (*Agent)(nil)

// NewAgent does not connect until it is used.
func NewAgent(link Link, id Identity) *Agent {
	return &Agent{proposer{&client{link, id}, agentProposer}}
}

var agentProposer = defineProposer("/v1/agent", core.Agent, func(c *caller) door.Proposer { return asAgent(c) })

var attend = defineStream(asAgent, "GET /v1/agent/connection", core.Agent, "Hold a connection open; closing it withdraws its waiting requests",
	func(a door.Agent, ctx context.Context, _ none, send func(none)) error {
		return a.Attend(ctx, func() { send(none{}) })
	})

// Attend carries on across restarts of the runtime. It calls ready only once.
func (a *Agent) Attend(ctx context.Context, ready func()) error {
	return attend.keep(ctx, a.client, func() none { return none{} }, func(none) {
		if ready != nil {
			ready()
			ready = nil
		}
	}, func(error) {})
}

type searching struct {
	Query string `json:"query,omitempty"`
}

var listSkills = define(asAgent, "GET /v1/agent/skills", core.Agent, "List or search the capabilities that this agent may use",
	func(a door.Agent, ctx context.Context, in searching) ([]door.Plugin, error) {
		return a.Skills(ctx, in.Query)
	})

func (a *Agent) Skills(ctx context.Context, query string) ([]door.Plugin, error) {
	return listSkills.call(ctx, a.client, searching{query})
}

var pluginStatus = define(asAgent, "GET /v1/agent/plugins", core.Agent, "Ask each plugin how it is on a phone",
	func(a door.Agent, ctx context.Context, in onDevice) ([]door.Plugin, error) {
		return a.PluginStatus(ctx, in.Device)
	})

func (a *Agent) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	return pluginStatus.call(ctx, a.client, onDevice{device})
}

var cycle = define(asAgent, "POST /v1/agent/plugins/{plugin}/cycle", core.Agent, "Propose one heartbeat of a plugin", door.Agent.Cycle)

func (a *Agent) Cycle(ctx context.Context, c door.Cycling) (core.Request, error) {
	return cycle.call(ctx, a.client, c)
}

var listProviders = define(asAgent, "GET /v1/agent/providers", core.Agent, "List the providers of context", noInput(door.Agent.Providers))

func (a *Agent) Providers(ctx context.Context) ([]door.Provider, error) {
	return listProviders.call(ctx, a.client, none{})
}

type providing struct {
	Names []string `json:"names,omitempty"`
}

var provide = define(asAgent, "GET /v1/agent/context", core.Agent, "Fetch providers by name, or all of them",
	func(a door.Agent, ctx context.Context, in providing) ([]door.Provided, error) {
		return a.Provide(ctx, in.Names)
	})

func (a *Agent) Provide(ctx context.Context, names []string) ([]door.Provided, error) {
	return provide.call(ctx, a.client, providing{names})
}
