// Package door is the two ways into a runtime: one for agents, which can only
// propose, and one for operators, who decide.
//
// The runtime implements both, and so does its client, so the console, the
// commands and the MCP server work alike in-process and over a socket.
// Refusals are [core.Error] values.
package door

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Peer is who stands at the agents' door.
type Peer struct {
	// Name keys rules and budgets.
	Name    string       `json:"name"`
	Channel core.Channel `json:"channel"`
	// Connection is a random ID that the client keeps across restarts of the runtime.
	Connection string `json:"connection"`
	// Serial is the client's ANDROID_SERIAL.
	Serial string `json:"serial,omitempty"`
}

// Agent is one agent's connection. It sees only that agent's requests.
type Agent interface {
	Proposer
	Toolbox
	// Attend holds the connection open, calling ready once it is counted. When
	// ctx ends, its waiting requests are withdrawn, unless the runtime is stopping.
	Attend(ctx context.Context, ready func()) error
	// Deferred lists the newest 100 deferred requests that this agent made under any connection, newest first.
	Deferred(ctx context.Context) ([]core.Request, error)
}

// Proposer puts requests through the gate.
type Proposer interface {
	// Propose returns once the request is on disk, in whatever state. Bad input
	// is an error, and then nothing is recorded. A retry returns the first request.
	Propose(ctx context.Context, p Proposal) (core.Request, error)
	// Wait returns when the request is settled or the hold is over. progress,
	// which may be nil, hears of what happens meanwhile.
	Wait(ctx context.Context, w Waiting, progress func(message string)) (Outcome, error)
	// Cancel withdraws a request. One that is running stops before its next step.
	Cancel(ctx context.Context, id string) (core.Request, error)
}

// Proposal asks for a capability to be run.
type Proposal struct {
	Capability     string          `json:"capability"`
	Params         json.RawMessage `json:"params,omitempty"`
	Device         string          `json:"device,omitempty"` // ID, serial or alias
	Reason         string          `json:"reason,omitempty"`
	IdempotencyKey string          `json:"idempotency_key,omitempty"`
	// RetryKey is made by a client, so that it can send a proposal again when
	// the answer was lost. It finds the first request as an IdempotencyKey
	// does, but never keeps a proposal from joining an equal one that waits.
	RetryKey string `json:"retry_key,omitempty"`
	// Detached requests outlive the connection.
	Detached bool `json:"detached,omitempty"`
	// Deferred is what MCP and the commands call detach. Such a request is
	// Detached, waits for approval.detached_timeout, and asks again if it has come
	// to mean something else. One that depends on the present screen is refused.
	Deferred bool `json:"deferred,omitempty"`
}

// Waiting says how long to wait for a request.
type Waiting struct {
	ID string `json:"id"`
	// Hold of zero means approval.wait. A negative one only reads.
	Hold time.Duration `json:"hold,omitempty"`
	// Spent is how much of the hold passed before a client had to reconnect.
	Spent time.Duration `json:"spent,omitempty"`
}

// Outcome is a request as it stands after a wait.
type Outcome struct {
	Request core.Request `json:"request"`
	// Operators is how many consoles are watching the queue.
	Operators int `json:"operators"`
}
