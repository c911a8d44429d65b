package door

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Recaps tell a person who comes back what has happened.
type Recaps interface {
	// Recap sums up the requests that a query selects. Without q.Since it starts
	// where this person last looked or, if they never have, a day ago. q.Limit
	// bounds each group's list, never its count.
	Recap(ctx context.Context, q core.Query) (Recap, error)
	// MarkSeen records that this person has looked, up to a time or, if that is
	// zero, up to now. The mark never moves back.
	MarkSeen(ctx context.Context, until time.Time) error
}

// Recap is what is open, and what has ended between two times.
type Recap struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// LastLook says that Since is when the person last looked.
	LastLook bool `json:"last_look"`
	// Agents has those first who most need attention.
	Agents []AgentRecap `json:"agents"`
}

// AgentRecap is one agent's part of a [Recap].
type AgentRecap struct {
	Agent  string       `json:"agent"`
	Groups []RecapGroup `json:"groups"`
	// Acts and Reads count the routine requests, which are in no group.
	Acts  int `json:"acts"`
	Reads int `json:"reads"`
}

// RecapGroup is requests that came to the same end.
type RecapGroup struct {
	// Kind is pending, unknown, failed, expired, changed, running or stopped.
	Kind  string `json:"kind"`
	Count int    `json:"count"`
	// Requests are the newest of them, with nothing of a result but how to undo it.
	Requests []core.Request `json:"requests"`
}
