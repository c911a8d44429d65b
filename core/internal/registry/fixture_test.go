package registry_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// fake is a plugin with every optional part. It calls hook as each one runs.
type fake struct {
	info          core.Info
	hook          func(name string)
	unmet         error
	capabilities  []core.Capability
	services      []core.Service
	providers     []core.Provider
	evaluators    []core.Evaluator
	subscriptions []core.Subscription
	routes        []core.Route
	workers       []core.Worker
	models        []core.ModelHandler
	heartbeat     core.Heartbeat

	runtime atomic.Pointer[core.Runtime]
}

func plugin(name string, dependencies ...string) *fake {
	return &fake{info: core.Info{Name: name, Dependencies: dependencies}, capabilities: []core.Capability{capability("go")}}
}

func capability(name string) core.Capability {
	return core.Capability{Name: name, NoDevice: true, Run: func(context.Context, *core.Call) (core.Result, error) {
		return core.Result{Text: "went"}, nil
	}}
}

func at[T any](f *fake, hook string, value T) T {
	if f.hook != nil {
		f.hook(hook)
	}
	return value
}

func (f *fake) Info() core.Info                        { return at(f, "Info", f.info) }
func (f *fake) Capabilities() []core.Capability        { return at(f, "Capabilities", f.capabilities) }
func (f *fake) Condition(core.Setup) error             { return at(f, "Condition", f.unmet) }
func (f *fake) Init(context.Context, core.Setup) error { return at[error](f, "Init", nil) }
func (f *fake) Destroy(context.Context) error          { return at[error](f, "Destroy", nil) }
func (f *fake) Tables() []core.Table                   { return at[[]core.Table](f, "Tables", nil) }
func (f *fake) Services() []core.Service               { return at(f, "Services", f.services) }
func (f *fake) Providers() []core.Provider             { return at(f, "Providers", f.providers) }
func (f *fake) Evaluators() []core.Evaluator           { return at(f, "Evaluators", f.evaluators) }
func (f *fake) Subscriptions() []core.Subscription     { return at(f, "Subscriptions", f.subscriptions) }
func (f *fake) Routes() []core.Route                   { return at(f, "Routes", f.routes) }
func (f *fake) Workers() []core.Worker                 { return at(f, "Workers", f.workers) }
func (f *fake) Models() []core.ModelHandler            { return at(f, "Models", f.models) }
func (f *fake) Heartbeat() core.Heartbeat              { return at(f, "Heartbeat", f.heartbeat) }

func (f *fake) Start(_ context.Context, runtime core.Runtime) error {
	f.runtime.Store(&runtime)
	return at[error](f, "Start", nil)
}

func (f *fake) Status(context.Context, *core.Call) (core.Status, error) {
	return at(f, "Status", core.Status{Ready: true}), nil
}

func service[T any](t *testing.T, f *fake) T {
	t.Helper()
	return must(core.Lookup[T](f.runtime.Load().Services))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("got %q, want %q in it", text, want)
	}
}

// diary records what happened, in order.
type diary struct {
	mu    sync.Mutex
	lines []string
}

func (d *diary) add(words ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, strings.TrimSpace(fmt.Sprintln(words...)))
}

// want checks and forgets what has been recorded.
func (d *diary) want(t *testing.T, want string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if got := strings.Join(d.lines, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	d.lines = nil
}

// follow records when plugins start and stop.
func (d *diary) follow(plugins ...*fake) (all []core.Plugin) {
	for _, p := range plugins {
		p.hook = func(hook string) {
			if hook == "Init" || hook == "Destroy" {
				d.add(hook, p.info.Name)
			}
		}
		all = append(all, p)
	}
	return all
}

// bench is a registry on a real store with no gate, so that it can run on a fake clock.
type bench struct {
	*registry.Registry
	t      *testing.T
	opts   registry.Options
	config atomic.Pointer[config.Config]
}

// noPhones is a host that can only peek.
type noPhones struct{ registry.Host }

func (noPhones) Peek(ctx context.Context, peer door.Peer, _ core.Info, _ string, f func(context.Context, *core.Call) error) error {
	return f(ctx, &core.Call{Request: core.Request{Agent: peer.Name}})
}

func (noPhones) Allowance(context.Context, string, core.RateLimit) (core.Allowance, bool) {
	return core.Allowance{}, false
}

func openStore(t *testing.T) store.Store {
	s := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"), "test"))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func start(t *testing.T, yaml string, plugins ...core.Plugin) *bench {
	return startWith(t, yaml, registry.Options{Plugins: plugins, Store: openStore(t)})
}

func startWith(t *testing.T, yaml string, opts registry.Options) *bench {
	b := &bench{t: t, opts: opts}
	b.opts.Home, b.opts.Config, b.opts.Host = t.TempDir(), b.config.Load, noPhones{}
	b.opts.Log, b.opts.Changed = slog.New(slog.DiscardHandler), func() {}
	b.configure(yaml)
	t.Cleanup(b.close)
	b.open()
	return b
}

func (b *bench) open() {
	b.Registry = registry.New(b.opts)
	b.Reconfigure(b.t.Context())
	b.StartTasks()
}

func (b *bench) close() { b.Close(context.Background()) }

func (b *bench) restart() {
	b.close()
	b.open()
}

func (b *bench) configure(yaml string) {
	b.config.Store(must(config.Parse([]byte(yaml), "config.yaml"))(b.t))
	if b.Registry != nil {
		b.Reconfigure(b.t.Context())
	}
}

func (b *bench) manage(action door.PluginAction, name string) error {
	return b.Manager(door.Person{Name: "tester"}).ManagePlugin(b.t.Context(), door.Managing{Plugin: name, Action: action})
}

func (b *bench) listed(name string) door.Plugin {
	b.t.Helper()
	plugins := must(b.Manager(door.Person{}).Plugins(b.t.Context(), door.PluginQuery{Status: true}))(b.t)
	must(json.Marshal(plugins))(b.t)
	for _, p := range plugins {
		if p.Name == name {
			return p
		}
	}
	b.t.Fatalf("%s is not among %+v", name, plugins)
	return door.Plugin{}
}

func (b *bench) toolbox(agent string) door.Toolbox {
	return b.Toolbox(door.Peer{Name: agent, Channel: core.Stdio}, func(*registry.Entry) bool { return false })
}

// hang returns a function that ignores all contexts until the test is over.
func hang(t *testing.T) func() {
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	return func() { <-release }
}
