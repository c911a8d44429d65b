package door

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Agents is who is at work, and the ways to stop one of them.
type Agents interface {
	// Agents lists by name those that are connected or paused, or that hold a request, a grant or a phone.
	Agents(ctx context.Context) ([]AgentStatus, error)
	// PauseAgent holds the requests of every agent of that name, across restarts too, or lets them go on.
	PauseAgent(ctx context.Context, p AgentPause) error
	// Disconnect ends an agent's connections, with their requests, grants and
	// leases. Its detached requests stay, and it may make a new connection.
	Disconnect(ctx context.Context, agent string) error
	// EndLease frees a phone from an agent's lease or turn.
	EndLease(ctx context.Context, device string) error
}

// AgentStatus is one agent at a glance.
type AgentStatus struct {
	Name        string         `json:"name"`
	Channels    []core.Channel `json:"channels"`
	Connections int            `json:"connections"`
	PausedBy    string         `json:"paused_by,omitempty"`
	// Open are its requests that have not ended, oldest first. If it has none, Last is its newest.
	Open   []Activity   `json:"open"`
	Last   *Activity    `json:"last,omitempty"`
	Budget *core.Budget `json:"budget,omitempty"`
	Grants []Grant      `json:"grants"`
	Leases []Lease      `json:"leases"`
}

// Activity is a request in brief.
type Activity struct {
	ID      string     `json:"id"`
	State   core.State `json:"state"`
	Summary string     `json:"summary"`
	Note    string     `json:"note,omitempty"`
	At      time.Time  `json:"at"`
}

// Doing is what an agent is busy with: the request that runs, else its oldest open one, else its last.
func (a AgentStatus) Doing() *Activity {
	for _, open := range a.Open {
		if open.State == core.Running {
			return &open
		}
	}
	if len(a.Open) > 0 {
		return &a.Open[0]
	}
	return a.Last
}

// Lease keeps other agents from changing a phone.
type Lease struct {
	Device string    `json:"device"`
	Until  time.Time `json:"until"`
	// Turn marks one that its agent got by using the phone. It ends early once the agent rests.
	Turn bool `json:"turn,omitempty"`
}

// AgentPause pauses or resumes one agent.
type AgentPause struct {
	Agent  string `json:"agent"`
	Paused bool   `json:"paused"`
}
