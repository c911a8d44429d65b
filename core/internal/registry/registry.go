// Package registry loads plugins and runs all of them but their capabilities,
// which are the gate's to run.
//
// Every hook of a plugin is called in its own goroutine with a time limit, so
// one that panics or hangs fails alone. Whatever may touch a phone is proposed
// to the gate like any other request.
//
// The loader starts and stops the plugins, the catalog finds them, the bus tells
// them of events and the scheduler runs their tasks. A [Registry] is safe for
// concurrent use. Only loader.mu is held while another lock is taken.
package registry

import (
	"context"
	"log/slog"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Options are what a registry is made of. Load and Walk may be nil.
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
	*catalog
	*bus
	opts   Options
	loader *loader
	tasks  *scheduler

	life context.Context // ends on Close
	end  context.CancelFunc
}

// New returns a registry with nothing loaded.
func New(opts Options) *Registry {
	r := &Registry{catalog: &catalog{}, opts: opts}
	r.life, r.end = context.WithCancel(context.Background())
	r.bus = &bus{plugins: r.catalog, memories: kv.Bucket[[]memory]{Records: opts.Store, Kind: "memories"}}
	r.tasks = &scheduler{
		plugins: r.catalog, host: opts.Host, log: opts.Log, announce: opts.Changed,
		stored: kv.Bucket[task]{Records: opts.Store, Kind: "task"}, wake: make(chan struct{}, 1),
	}
	r.loader = &loader{
		Options: opts, life: r.life, plugins: r.catalog, bus: r.bus, tasks: r.tasks,
		toggles: kv.Bucket[toggle]{Records: opts.Store, Kind: "plugin_toggle"},
	}
	return r
}

// Reconfigure loads the plugins, and later reloads those whose entries in the config have changed.
// One that fails says why in its listing, and one that is slow goes on loading after it has returned.
func (r *Registry) Reconfigure(ctx context.Context) { r.loader.reconcile(ctx, "") }

// StartTasks lets tasks and heartbeats run. The gate must be ready for proposals.
func (r *Registry) StartTasks() { r.tasks.running.Go(func() { r.tasks.run(r.life) }) }

// Close stops the plugins in reverse order. The store must still be open.
func (r *Registry) Close(ctx context.Context) {
	r.end()
	r.tasks.running.Wait()
	r.loader.stopAll(ctx)
}

// peerOf is the agent that a plugin's own background work acts as.
func peerOf(plugin string) door.Peer {
	return door.Peer{Name: "plugin:" + plugin, Channel: core.Task, Connection: "plugin:" + plugin}
}

// proposeAndWait returns the settled request. If ctx ends first, the request is withdrawn.
func proposeAndWait(ctx context.Context, agent door.Agent, p door.Proposal) (core.Request, error) {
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
