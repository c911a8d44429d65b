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
// A run's stepping lock is held while a step waits or is sent. The other locks
// guard only their own fields, and nothing is called while one is held.
package executor

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/limits"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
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
	// Open ends when the runtime begins to stop; Life, once running requests have had their grace.
	Open, Life context.Context
	Config     func() *config.Config
	Log        *slog.Logger
	Store      store.Store
	Ledger     *ledger.Ledger
	Plugins    *registry.Registry
	Phones     *observe.Phones
	Evidence   *evidence.Sources
	Rules      *rules.Rules
	Holds      *holds.Holds
	Turns      *holds.Turns
	Limits     *limits.Limits
	Vault      *secrets.Vault
	Fleet      Fleet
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
	lines   sync.Map // device ID to *line
	// proposing holds the keys of the proposals that are being assessed, each with a channel that then closes.
	proposing sync.Map

	mu   sync.Mutex
	open map[string]*request
	// asked finds a request that a person was asked about by its job's key, so that a retry joins it.
	asked    map[string]*request
	perAgent map[string]int
}

// New returns an executor with no requests.
func New(parts Parts) *Executor {
	return &Executor{
		Parts: parts, open: map[string]*request{}, asked: map[string]*request{},
		perAgent: map[string]int{},
	}
}

// Close waits, once Open has ended, for the requests that are running. Those that wait stay on disk.
func (e *Executor) Close() { e.drivers.Close() }

func (e *Executor) request(id string) *request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.open[id]
}

// Explain rules on a request that might be made.
func (e *Executor) Explain(ctx context.Context, c session.Caller, k door.Case) (core.Ruling, error) {
	entry, err := e.Plugins.Lookup(k.Capability)
	if err != nil {
		return core.Ruling{}, err
	}
	if k.Risk != "" && !k.Risk.Valid() {
		return core.Ruling{}, core.Errorf(core.Invalid, "unknown risk %q; use read, act or commit", k.Risk)
	}
	j := &job{e: e, caller: c, entry: entry, device: k.Device, intent: core.Intent{App: k.App, Risk: k.Risk}}
	if !entry.NoDevice {
		if ph, err := e.Phones.Choose(ctx, c, k.Device); err == nil { // a rule may name a phone that is away
			j.device = ph.ID
		}
	}
	action := j.declared()
	if k.Params != "" {
		if j, err = e.newJob(ctx, c, door.Proposal{Capability: k.Capability, Params: []byte(k.Params), Device: k.Device}); err != nil {
			return core.Ruling{}, err
		}
		if err := j.prepare(ctx); err != nil && e.Rules.Denied(j.subject(), action) == nil {
			return core.Ruling{}, ledger.Refusal(j.hidden.ScrubError(err))
		}
		j.intent.App, j.intent.Risk = cmp.Or(k.App, j.intent.App), j.intent.Risk.OrHigher(k.Risk)
		action = j.declared()
	}
	ruling, err := j.explain(ctx, action)
	ruling.Resolved = j.hidden.UnlessHidden(j.intent.Resolved)
	return ruling, err
}

// Peek calls f with a read-only phone, or with none if there is no usable one. It makes no request.
func (e *Executor) Peek(ctx context.Context, peer door.Peer, info core.Info, device string, f func(context.Context, *core.Call) error) error {
	const timeout = 30 * time.Second
	j := &job{e: e, caller: session.Caller{Peer: peer}, entry: &registry.Entry{Name: info.Name + ".status", Plugin: info}}
	j.Risk = core.Read
	if ph, err := e.Phones.Choose(ctx, j.caller, device); err == nil {
		j.device = ph.ID
	} else if device != "" {
		return err
	}
	if j.checkHolds(ctx) != nil {
		j.device = ""
	}
	_, err := callPlugin(newRun(ctx, j, nil), timeout, func(ctx context.Context, call *core.Call) (struct{}, error) {
		return struct{}{}, f(ctx, call)
	})
	return j.hidden.ScrubError(err)
}
