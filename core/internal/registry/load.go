package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
)

// loaded is a running plugin: all that it declared, read once and checked.
type loaded struct {
	*slot
	info             core.Info // as it was after Init
	entries          []*Entry  // its capabilities
	internal         []*Entry  // its heartbeat, workers, questions and walk
	heartbeat        core.Heartbeat
	workers          map[string]core.Worker
	providers        []*provider
	routes           []door.Route
	models           []core.ModelHandler
	tables           []core.Table
	declaredServices []core.Service
	serviceStates    []door.Part
	listeners        []*mailbox[core.Event]
	evaluators       []*mailbox[core.Turn]
	runs             atomic.Int64 // of its tasks, now
}

// load takes a slot through its phases, and settles it.
func (l *loader) load(s *slot) {
	defer l.Changed()
	defer close(s.settled)
	p, err := l.phases(s)
	if err != nil {
		if !errors.Is(err, errDisabled) && !errors.As(err, new(dormant)) && s.life.Err() == nil {
			s.log().Warn("a plugin did not load", "error", err)
		}
		s.halt(err)
		s.release(s.life)
		return
	}
	s.mu.Lock()
	if s.life.Err() == nil {
		s.loaded, s.err = p, nil
	}
	s.mu.Unlock()
	wait.Nudge(l.tasks.wake)
}

func (l *loader) phases(s *slot) (*loaded, error) {
	if err := s.awaitDependencies(); err != nil {
		return nil, err
	}
	setup, every, err := l.setupOf(s)
	if err != nil {
		return nil, err
	}
	if err := s.initialize(setup); err != nil {
		return nil, err
	}
	p, err := guard(s.life, s.log(), loadLimit, func(context.Context) (*loaded, error) { return l.read(s, setup) })
	if err != nil {
		return nil, fmt.Errorf("read what it declares: %w", err)
	}
	resources := core.Resources{Setup: setup, Services: l.servicesFor(p)}
	if len(p.tables) > 0 {
		if resources.Tables, err = l.Store.Tables(s.life, s.config.Name, p.tables); err != nil {
			return nil, fmt.Errorf("make its tables: %w", err)
		}
	}
	for _, declared := range p.declaredServices {
		p.startService(declared, resources)
	}
	if starter, ok := s.plugin.(core.Starter); ok {
		runtime := core.Runtime{Resources: resources, Emit: l.bus.emitter(s)}
		if err := attempt(s.life, s.log(), loadLimit, func(ctx context.Context) error { return starter.Start(ctx, runtime) }); err != nil {
			return nil, fmt.Errorf("start: %w", err)
		}
	}
	p.openMailboxes()
	return p, l.tasks.scheduleHeartbeat(s.life, p, every)
}

// initialize runs Condition and Init.
func (s *slot) initialize(setup core.Setup) error {
	if conditional, ok := s.plugin.(core.Conditional); ok {
		unmet, err := guard(s.life, s.log(), loadLimit, func(context.Context) (error, error) { return conditional.Condition(setup), nil })
		if err != nil {
			return fmt.Errorf("check its condition: %w", err)
		}
		if unmet != nil {
			return dormant{unmet}
		}
	}
	switch s.plugin.(type) {
	case core.Initializer, core.ServiceOwner, core.Starter: // no other is told of its folder
		if err := os.MkdirAll(setup.Dir, 0o700); err != nil {
			return fmt.Errorf("make its folder: %w", err)
		}
	}
	if destroyer, ok := s.plugin.(core.Destroyer); ok {
		s.cleanups = append(s.cleanups, destroyer.Destroy)
	}
	initializer, ok := s.plugin.(core.Initializer)
	if !ok {
		return nil
	}
	if err := attempt(s.life, s.log(), loadLimit, func(ctx context.Context) error { return initializer.Init(ctx, setup) }); err != nil {
		return fmt.Errorf("init: %w", err)
	}
	return nil
}

// setupOf checks a plugin's settings. every is the setting "heartbeat", which is the runtime's own.
func (l *loader) setupOf(s *slot) (setup core.Setup, every *time.Duration, err error) {
	setup = core.Setup{
		Dir:    filepath.Join(l.Home, "data", s.config.Name),
		Home:   l.Home,
		Log:    s.log(),
		Secret: func(name string) (string, error) { return config.Secret(l.Home, name) },
	}
	settings, err := schema.DecodeObject(s.config.Settings)
	if err != nil {
		return setup, nil, fmt.Errorf("its settings: %w", err)
	}
	if value, ok := settings["heartbeat"]; ok {
		d, err := time.ParseDuration(fmt.Sprint(value))
		if err != nil || d != 0 && d < minInterval {
			return setup, nil, fmt.Errorf("plugins.%s.heartbeat must be a time such as 15m, at least %v, or 0 for no schedule", s.config.Name, minInterval)
		}
		every = &d
		delete(settings, "heartbeat")
	}
	declared := s.info.Settings
	if declared == nil && s.config.Package != "" {
		declared = &jsonschema.Schema{} // any object
	}
	checker, err := schema.NewChecker(declared, "setting")
	if err != nil {
		return setup, nil, fmt.Errorf("the schema of its settings: %w", err)
	}
	if setup.Settings, err = checker.Check(settings, true); err != nil {
		return setup, nil, fmt.Errorf("plugins.%s in the config: %w", s.config.Name, err)
	}
	return setup, every, nil
}

// read calls every method that declares something.
func (l *loader) read(s *slot, setup core.Setup) (*loaded, error) {
	p := &loaded{slot: s, info: s.plugin.Info()}
	if p.info.Name != s.config.Name {
		return nil, fmt.Errorf("its name changed to %q", p.info.Name)
	}
	p.info.DisplayName = cmp.Or(p.info.DisplayName, p.info.Name)
	if owner, ok := s.plugin.(core.TableOwner); ok {
		p.tables = owner.Tables()
	}
	if owner, ok := s.plugin.(core.ServiceOwner); ok {
		p.declaredServices = owner.Services()
	}
	if owner, ok := s.plugin.(core.ModelOwner); ok {
		p.models = owner.Models()
	}
	l.bus.readListeners(p)
	if err := errors.Join(p.readCapabilities(), l.tasks.readWorkers(p), p.readQuestions(), l.readWalk(p, setup), p.readProviders(), p.readRoutes()); err != nil {
		return nil, err
	}
	// What agents and the console are sent must be fit to send.
	_, err := json.Marshal(p.describe(p.entries))
	return p, err
}
