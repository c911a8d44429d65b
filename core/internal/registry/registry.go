// Package registry loads plugins and runs all of them but their capabilities,
// which are the gate's to run.
//
// Every hook of a plugin is called with a time limit and outside any lock, so
// one that panics or hangs fails alone. Whatever may touch a phone is proposed
// to the gate like any other request.
//
// A [Registry] is safe for concurrent use.
package registry

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/typo"
	"github.com/tapgate/tapgate/internal/core/config"
)

// Options are what a registry is made of. Load, Log, Changed and Walk may be nil.
type Options struct {
	Plugins []core.Plugin
	// Load makes the plugin for an enabled entry that names a package.
	Load   func(config.Plugin) (core.Plugin, error)
	Config func() *config.Config
	Home   string
	Store  store.Store
	Log    *slog.Logger
	// Changed is told that a plugin, a service or a task has changed. It must not block.
	Changed func()
	Host    Host
	// Walk makes the capability that tries a plugin's locators on a phone.
	Walk func(Walked) core.Capability
}

// Host is the gate.
type Host interface {
	Agent(door.Peer) door.Agent
	Operator(door.Person) door.Operator
	// Peek calls f with a read-only phone, or nil if there is no usable one.
	Peek(ctx context.Context, peer door.Peer, info core.Info, device string, f func(context.Context, *core.Call) error) error
	// Allowance is what is left of a capability's rate limit, if it has one.
	Allowance(ctx context.Context, capability string, declared core.RateLimit) (core.Allowance, bool)
}

// Registry holds a runtime's plugins.
type Registry struct {
	opts  Options
	tasks *scheduler

	// life ends on Close, and background is all that must end with it.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	reconciling sync.Mutex // held while plugins are started or stopped

	mu    sync.RWMutex
	slots []*slot // in loading order; replaced, never changed
}

// New returns a registry with nothing loaded.
func New(opts Options) *Registry {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	if opts.Changed == nil {
		opts.Changed = func() {}
	}
	r := &Registry{opts: opts}
	r.life, r.end = context.WithCancel(context.Background())
	r.tasks = newScheduler(r)
	return r
}

// Start loads the plugins. One that fails says why in its listing, and one that
// is slow goes on loading after Start has returned.
func (r *Registry) Start(ctx context.Context) { r.reconcile(ctx, "") }

// Reconfigure reloads the plugins whose entries in the config have changed.
func (r *Registry) Reconfigure(ctx context.Context) { r.reconcile(ctx, "") }

// StartTasks lets tasks and heartbeats run. The gate must be ready for proposals.
func (r *Registry) StartTasks() { r.background.Go(func() { r.tasks.run(r.life) }) }

// Close stops the plugins in reverse order. The store must still be open.
func (r *Registry) Close(ctx context.Context) {
	r.end()
	r.reconciling.Lock()
	defer r.reconciling.Unlock()
	r.background.Wait()
	for _, s := range slices.Backward(r.replace(nil)) {
		s.stop(ctx)
	}
}

// Infos describes the running plugins.
func (r *Registry) Infos() []core.Info {
	var infos []core.Info
	for _, p := range r.running() {
		infos = append(infos, p.info)
	}
	return infos
}

func (r *Registry) all() []*slot {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.slots
}

func (r *Registry) replace(slots []*slot) (old []*slot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old, r.slots = r.slots, slots
	return old
}

// running returns the plugins that have loaded, in loading order.
func (r *Registry) running() []*loaded {
	var plugins []*loaded
	for _, s := range r.all() {
		if p, err := s.state(); err == nil {
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// slot finds a plugin, running or not.
func (r *Registry) slot(name string) (*slot, error) {
	slots := r.all()
	if s := named(slots, name); s != nil {
		return s, nil
	}
	return nil, core.Errorf(core.NotFound, "there is no plugin %q%s", name, typo.Suggest(name, namesOf(slots)))
}

// plugin finds a running plugin, waiting for one that is still loading.
func (r *Registry) plugin(name string) (*loaded, error) {
	s, err := r.slot(name)
	if err != nil {
		return nil, err
	}
	<-s.settled
	p, err := s.state()
	if err != nil {
		return nil, core.Errorf(core.Unavailable, "the plugin %s is not running: %v", name, err)
	}
	return p, nil
}

// peerOf is the agent that a plugin's own background work acts as.
func peerOf(plugin string) door.Peer {
	return door.Peer{Name: "plugin:" + plugin, Channel: core.Task, Connection: "plugin:" + plugin}
}

// carryOut proposes and waits for the outcome. If ctx ends first, the request is withdrawn.
func carryOut(ctx context.Context, agent door.Agent, p door.Proposal) (core.Request, error) {
	p.Detached = true // nothing attends the connection
	req, err := agent.Propose(ctx, p)
	for err == nil && !req.State.Settled() {
		var outcome door.Outcome
		if outcome, err = agent.Wait(ctx, door.Waiting{ID: req.ID}, nil); err == nil {
			req, err = outcome.Request, ctx.Err()
		}
		if err != nil {
			_, _ = agent.Cancel(context.WithoutCancel(ctx), req.ID) // failing that, it expires
		}
	}
	return req, err
}
