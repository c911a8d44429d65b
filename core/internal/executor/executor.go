// Package executor takes a proposal to its end: propose, rule, decide, dispatch, run.
//
// Nothing reaches a phone unpermitted. A request runs only after [request.dispatch]
// has checked it again with the phone in hand and recorded it as running. Its plugin
// then holds nothing but handles whose every step passes [run.permit], which lets
// through what the approval covers and makes a child request of anything else.
//
// A [core.Request] is the record, in the ledger. Here, a [request] is an open one, a
// [job] is what one revision of it would do, and a [run] is one call into its plugin.
//
// A run's stepping lock is held while a step waits or is sent. The other locks guard only
// their own fields. A run's may be held while observe takes its own, and never the other way.
package executor

import (
	"context"
	"log/slog"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/limits"
	"github.com/tapgate/tapgate/core/internal/line"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
)

// ErrStopping is the answer of a runtime that has begun to stop.
var ErrStopping = core.Errorf(core.Unavailable, "tapgate is stopping; try again in a moment")

// Parts are what an [Executor] works with. All are required.
type Parts struct {
	Runtime string // its ID
	// Accepting ends when the runtime begins to stop; Running, once running requests have had their grace.
	Accepting, Running context.Context
	Config             func() *config.Config
	Log                *slog.Logger
	Store              store.Store
	Ledger             *ledger.Ledger
	Plugins            *registry.Registry
	Phones             *observe.Phones
	Evidence           *evidence.Sources
	Rules              *rules.Rules
	Holds              *holds.Holds
	Turns              *holds.Turns
	Limits             *limits.Limits
	Vault              *secrets.Vault
	Repeats            *repeats.Index
	FollowUps          followup.Journal
	Fleet              Fleet
	// Progress passes on what a running request says of itself, and must not block.
	Progress func(door.Event)
}

// Fleet is the phones that an agent can choose from, which may be beside other runtimes.
type Fleet interface {
	Devices(ctx context.Context) []core.Device
	Device(ctx context.Context, c session.Caller, named string) (core.Device, error)
	SetAlias(ctx context.Context, c session.Caller, alias, device string) error
	Client() *adb.Client
}

// Executor runs the requests of one runtime. It is safe for concurrent use.
type Executor struct {
	Parts
	drivers wait.Group
	lines   line.Lines

	mu       sync.Mutex
	open     map[string]*request
	perAgent map[string]int // how many of them are each agent's
}

// New returns an executor with no requests.
func New(parts Parts) *Executor {
	return &Executor{Parts: parts, open: map[string]*request{}, perAgent: map[string]int{}}
}

// Close waits, once Accepting has ended, for the requests that are running. Those that wait stay on disk.
func (e *Executor) Close() { e.drivers.Close() }

func (e *Executor) request(id string) *request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.open[id]
}

// track keeps a request among the open ones from its first version until it has ended.
func (e *Executor) track(r *request, first bool, now core.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if first {
		e.open[r.id] = r
		e.perAgent[now.Agent]++
	}
	if now.State.Settled() {
		delete(e.open, r.id)
		e.perAgent[now.Agent]--
	}
	if e.perAgent[now.Agent] == 0 {
		delete(e.perAgent, now.Agent)
	}
}

func (e *Executor) openOf(agent string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.perAgent[agent]
}
