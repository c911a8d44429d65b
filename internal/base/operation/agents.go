package operation

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

type agents struct{ carry Carrier }

var listAgents = define("GET /v1/agents", core.Viewer, Here, "List the agents at work, with their budgets, grants and leases", NoInput(door.Operator.Agents))

func (a agents) Agents(ctx context.Context) ([]door.AgentStatus, error) {
	return listAgents.Call(ctx, a.carry, None{})
}

// An agent chooses its own name, which may be unfit for a path.
type ofAgent struct {
	Agent string `json:"agent"`
}

type pausingAgent struct {
	ofAgent
	pausing
}

var pauseAgent = define("PUT /v1/agents/pause", core.Operator, Here, "Hold one agent's requests, or let them go on",
	NoOutput(func(o door.Operator, ctx context.Context, in pausingAgent) error {
		if in.Paused == nil {
			return core.Errorf(core.Invalid, `send {"agent": NAME, "paused": true} or false`)
		}
		return o.PauseAgent(ctx, door.AgentPause{Agent: in.Agent, Paused: *in.Paused})
	}))

func (a agents) PauseAgent(ctx context.Context, p door.AgentPause) error {
	return pauseAgent.Send(ctx, a.carry, pausingAgent{ofAgent{p.Agent}, pausing{&p.Paused}})
}

var disconnect = define("DELETE /v1/agents/connections", core.Operator, Here, "End an agent's connections, with their requests, grants and leases",
	NoOutput(func(o door.Operator, ctx context.Context, in ofAgent) error { return o.Disconnect(ctx, in.Agent) }))

func (a agents) Disconnect(ctx context.Context, agent string) error {
	return disconnect.Send(ctx, a.carry, ofAgent{agent})
}

var endLease = define("DELETE /v1/lease", core.Operator, Here, "Free a phone from an agent's lease or turn",
	NoOutput(func(o door.Operator, ctx context.Context, in onDevice) error { return o.EndLease(ctx, in.Device) }))

func (a agents) EndLease(ctx context.Context, device string) error {
	return endLease.Send(ctx, a.carry, onDevice{device})
}
