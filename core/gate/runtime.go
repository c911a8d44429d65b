// Package gate is tapgate's runtime: the approval queue and the executor.
//
// Whatever reaches a phone goes one way: it is proposed, assessed, ruled on,
// decided, rechecked, recorded as running and only then run. Every change of
// state is on disk before anyone hears of it, and a request that was cut off
// while running is never run again.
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
	"github.com/tapgate/tapgate/core/config"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/appstrings"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/pause"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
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
	log     *slog.Logger
	store   store.Store
	shelves shelves
	pause   *pause.Switch
	fleet   *fleet.Fleet
	plugins *registry.Registry
	vault   *secrets.Vault
	team    team
	// compiledIn describes Options.Plugins, running or not.
	compiledIn func() []core.Info

	// open ends when the runtime begins to stop; life, once running requests have had their grace.
	open, life      context.Context
	stopping, dying context.CancelFunc
	requests, loops sync.WaitGroup
	closeOnce       sync.Once

	queue       queue
	connections connections
	watchers    watchers
	judges      judges
	strings     *appstrings.Cache
	stations    sync.Map // device ID to *station
	// holds fires when a pause, a wheel, a lease or a phone may have come or gone.
	holds signal
}

// Open starts a runtime. Requests that were waiting when it last stopped are
// back in the queue, and those that were running are unknown.
func Open(ctx context.Context, opts Options) (*Runtime, error) {
	r := &Runtime{opts: opts, started: time.Now(), log: opts.Log}
	if r.log == nil {
		r.log = slog.New(slog.DiscardHandler)
	}
	r.strings = appstrings.New(r.log)
	r.compiledIn = sync.OnceValue(func() []core.Info { return infosOf(opts.Plugins) })
	if err := r.openStore(ctx); err != nil {
		return nil, err
	}
	r.life, r.dying = context.WithCancel(context.WithoutCancel(ctx))
	r.open, r.stopping = context.WithCancel(r.life)
	r.fleet = fleet.New(fleet.Options{
		Config: r.config, ADB: opts.ADB, Rig: opts.Rig, Records: r.store, Changed: r.devicesChanged,
	})
	r.plugins = registry.New(registry.Options{
		Plugins: opts.Plugins, Load: opts.Load, Config: r.config, Home: opts.Home,
		Store: r.store, Log: r.log, Changed: r.pluginsChanged, Host: host{r},
	})
	if err := r.begin(ctx); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Runtime) begin(ctx context.Context) error {
	if err := r.formTeam(); err != nil {
		return err
	}
	r.loops.Go(func() { r.fleet.Run(r.life) })
	r.loops.Go(func() { r.strings.Run(r.life) })
	r.plugins.Start(r.life)
	cursor, err := r.store.Head(ctx)
	if err == nil {
		err = r.recover(ctx)
	}
	if err != nil {
		return fmt.Errorf("recover the open requests: %w", err)
	}
	if err := r.joinTeam(ctx, cursor); err != nil {
		return fmt.Errorf("join the other runtimes: %w", err)
	}
	r.plugins.StartTasks()
	r.loops.Go(func() { r.opts.Config.Run(r.open, r.configChanged) })
	r.loops.Go(func() { r.onNews(r.announceDevices) })
	r.startUpkeep()
	return nil
}

// Close stops the runtime. Waiting requests stay on disk for the next one.
func (r *Runtime) Close() (err error) {
	r.closeOnce.Do(func() {
		r.queue.shut(r.stopping)
		grace := time.AfterFunc(stopGrace, r.dying)
		r.requests.Wait()
		grace.Stop()
		r.plugins.Close(context.WithoutCancel(r.life))
		r.dying()
		r.loops.Wait()
		err = r.store.Close()
	})
	return err
}

// Store returns the runtime's store, for the records of the program around it.
func (r *Runtime) Store() store.Store { return r.store }

// Routes returns the HTTP routes of the plugins that are running now.
func (r *Runtime) Routes() []door.Route { return r.plugins.Routes() }

func (r *Runtime) config() *config.Config { return r.opts.Config.Current() }

func (r *Runtime) configChanged() {
	r.plugins.Reconfigure(r.open)
	r.holds.fire()
	r.watchers.touch(statusNews | pluginNews)
}

func (r *Runtime) pluginsChanged() {
	r.judges.forget()
	r.watchers.touch(pluginNews)
}

func (r *Runtime) devicesChanged() {
	r.holds.fire()
	r.watchers.touch(deviceNews | statusNews)
}

func (r *Runtime) announceDevices(n news) {
	if n&deviceNews != 0 {
		r.plugins.DevicesChanged(r.fleet.Devices(r.open))
	}
}
