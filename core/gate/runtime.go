// Package gate is tapgate's runtime. It wires the parts together and gives them
// their two doors, and every call at a door passes the one role check, in [Runtime.carry].
//
// The promises are kept by the parts: docs/architecture.md follows one request through them.
//
// A [Runtime] is safe for concurrent use.
package gate

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/appstrings"
	"github.com/tapgate/tapgate/core/internal/calibration"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/executor"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/limits"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/rulebook"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/team"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
)

// stopGrace is for running requests to finish when the runtime stops.
const stopGrace = 5 * time.Second

// Options configure a [Runtime]. Home and Config are required.
type Options struct {
	// Home is a private folder. The caller ensures that no other runtime uses it.
	Home    string
	Version string
	Config  *config.Live
	Plugins []core.Plugin
	// Load makes the plugin for a config entry that names a package.
	Load func(config.Plugin) (core.Plugin, error)
	// ADB replaces the config's adb servers.
	ADB *adb.Client
	// Rig chooses how a phone's screen is read and touched; nil means [adb.Fastest].
	Rig func(*adb.Device) *adb.Rig
	Log *slog.Logger
	// Unattended hears of a request that starts to wait while no console is open.
	Unattended func(core.Request)
}

// Runtime owns the phones, the plugins and the store of one home folder.
type Runtime struct {
	opts    Options
	id      string
	started time.Time

	store       store.Store
	vault       *secrets.Vault
	ledger      *ledger.Ledger
	fleet       *fleet.Fleet
	phones      *observe.Phones
	evidence    *evidence.Sources
	plugins     *registry.Registry
	rules       *rules.Rules
	rulebook    *rulebook.Book
	holds       *holds.Holds
	turns       *holds.Turns
	calibration *calibration.Book
	executor    *executor.Executor
	team        *team.Team
	connections session.Connections
	watchers    watchers

	// open ends when the runtime begins to stop; life, once running requests have had their grace.
	open, life      context.Context
	stopping, dying context.CancelFunc
	loops           wait.Group
	closeOnce       sync.Once
}

// Open starts a runtime. Requests that were waiting when it last stopped are
// back in the queue, and those that were running are unknown.
func Open(ctx context.Context, opts Options) (*Runtime, error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	r := &Runtime{opts: opts, started: time.Now()}
	var err error
	if r.id, r.store, r.vault, err = openHome(ctx, opts); err != nil {
		return nil, err
	}
	r.life, r.dying = context.WithCancel(context.WithoutCancel(ctx))
	r.open, r.stopping = context.WithCancel(r.life)
	if err = r.wire(); err == nil {
		err = r.start(ctx)
	}
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Runtime) wire() (err error) {
	opts, config, journal := r.opts, r.opts.Config.Current, announcing{r.store, r.sharedChanged}
	r.fleet = fleet.New(fleet.Options{Config: config, ADB: opts.ADB, Rig: opts.Rig, Records: r.store, Changed: r.sharedChanged})
	r.phones = observe.NewPhones(r.fleet, r.store, r.vault, config)
	r.rules = rules.New(r.store, journal, config, r.phones.Names, r.vault.Keyed)
	r.rulebook = rulebook.New(opts.Home, opts.Config, r.store, journal)
	r.holds = holds.New(opts.Home, r.store, journal, r.sharedChanged)
	r.turns = holds.NewTurns(r.holds, config)
	r.plugins = registry.New(registry.Options{
		Plugins: opts.Plugins, Load: opts.Load, Config: config, Home: opts.Home, Store: r.store, Log: opts.Log, Host: host{r},
		Walk: func(plugin registry.Walked) core.Capability { return r.calibration.Walk(plugin) },
		Changed: func() {
			r.evidence.PluginsChanged()
			r.watchers.touch(pluginNews)
		},
	})
	r.calibration = calibration.New(calibration.Options{
		Records: r.store, Journal: journal, Log: opts.Log, Vault: r.vault, Plugins: r.plugins.Infos,
		Changed: func() { r.watchers.touch(pluginNews) },
	})
	r.evidence = &evidence.Sources{
		Config: config, Running: r.plugins.Infos, Strings: appstrings.New(opts.Log), Calibration: r.calibration,
		CompiledIn: sync.OnceValue(func() []core.Info { return infosOf(opts.Plugins) }),
	}
	r.ledger = ledger.New(ledger.Options{
		Store: r.store, Log: opts.Log, Entered: r.announce, HealthChanged: func() { r.watchers.touch(statusNews) },
		Elsewhere: func(runtime string) bool { return r.team.Elsewhere(r.life, runtime) },
	})
	r.team, err = team.New(team.Options{
		Runtime: r.id, Version: opts.Version, Log: opts.Log, Store: r.store, Ledger: r.ledger,
		Fleet: r.fleet, Phones: r.phones, Vault: r.vault, Connections: &r.connections, Local: member{r},
	})
	repeated := repeats.New(r.store, r.ledger)
	r.executor = executor.New(executor.Parts{
		Runtime: r.id, Accepting: r.open, Running: r.life, Config: config, Log: opts.Log, Store: r.store, Ledger: r.ledger,
		Plugins: r.plugins, Phones: r.phones, Evidence: r.evidence, Rules: r.rules, Holds: r.holds, Turns: r.turns, Limits: limits.New(r.store, config),
		Repeats: repeated, FollowUps: followup.Journal{Store: r.store, Ledger: r.ledger, Repeats: repeated},
		Vault: r.vault, Fleet: r.team, Progress: func(e door.Event) {
			r.progressed(e)
			r.team.Notify(team.Notice{Progress: &e})
		},
	})
	return err
}

func (r *Runtime) start(ctx context.Context) error {
	r.loops.Go(func() { r.fleet.Run(r.life) })
	r.loops.Go(func() { r.evidence.Strings.Run(r.life) })
	r.plugins.Reconfigure(r.life)
	cursor, err := r.store.Head(ctx)
	var awaited []session.Caller
	if err == nil {
		awaited, err = r.executor.Recover(ctx)
	}
	if err != nil {
		return fmt.Errorf("recover the open requests: %w", err)
	}
	r.awaitReturn(awaited)
	if err := r.team.Join(ctx, r.life, &r.loops, cursor); err != nil {
		return fmt.Errorf("join the other runtimes: %w", err)
	}
	r.plugins.StartTasks()
	r.startUpkeep()
	return nil
}

// Close stops the runtime. Waiting requests stay on disk for the next one.
func (r *Runtime) Close() (err error) {
	r.closeOnce.Do(func() {
		r.stopping()
		grace := time.AfterFunc(stopGrace, r.dying)
		r.executor.Close()
		grace.Stop()
		r.saveTally(context.WithoutCancel(r.life))
		r.plugins.Close(context.WithoutCancel(r.life))
		r.dying()
		r.loops.Close()
		err = r.store.Close()
	})
	return err
}

// Store returns the runtime's store, for the records of the program around it.
func (r *Runtime) Store() store.Store { return r.store }

// Routes returns the HTTP routes of the plugins that are running now.
func (r *Runtime) Routes() []door.Route { return r.plugins.Routes() }

// sharedChanged hears that a phone, a hold or a grant may have come or gone.
func (r *Runtime) sharedChanged() {
	r.holds.Changed.Fire()
	r.watchers.touch(statusNews | deviceNews)
}

// announcing is a journal whose notes are also news here. Other runtimes read them.
type announcing struct {
	store.Journal
	changed func()
}

func (a announcing) Note(ctx context.Context, actor, text string) error {
	a.changed()
	return a.Journal.Note(ctx, actor, text)
}

// announce tells the plugins, the log and an absent operator of a request's new state.
func (r *Runtime) announce(req core.Request) {
	r.opts.Log.Debug("request", "id", req.ID, "state", req.State, "capability", req.Capability, "agent", req.Agent, "device", req.Device)
	req.Sealed = nil
	r.rulebook.Count(req)
	r.turns.Busy(req)
	r.plugins.Observe(req)
	if req.State == core.Pending && r.opts.Unattended != nil && r.attending() == 0 {
		go r.opts.Unattended(req)
	}
}

func (r *Runtime) progressed(e door.Event) {
	r.ledger.Progress.Post(e.RequestID, e.Message)
	r.watchers.progress(e)
}

// attending counts the operators who will see an arrival, at any runtime.
func (r *Runtime) attending() int { return r.watchers.count(attending) + r.team.Operators() }

func infosOf(plugins []core.Plugin) []core.Info {
	infos := make([]core.Info, len(plugins))
	for i, plugin := range plugins {
		infos[i] = plugin.Info()
	}
	return infos
}
