package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/typo"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// catalog lists the plugins, running or not. Only the loader changes it.
type catalog struct {
	mu    sync.RWMutex
	slots []*slot // in loading order; replaced, never changed
}

func (c *catalog) all() []*slot {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.slots
}

func (c *catalog) replace(slots []*slot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slots = slots
}

// running returns the plugins that have loaded, in loading order.
func (c *catalog) running() []*loaded {
	var plugins []*loaded
	for _, s := range c.all() {
		if p, err := s.state(); err == nil {
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// slot finds a plugin, running or not.
func (c *catalog) slot(name string) (*slot, error) {
	slots := c.all()
	if s := named(slots, name); s != nil {
		return s, nil
	}
	return nil, core.Errorf(core.NotFound, "there is no plugin %q%s", name, typo.Suggest(name, namesOf(slots)))
}

// plugin finds a running plugin, waiting for one that is still loading.
func (c *catalog) plugin(name string) (*loaded, error) {
	s, err := c.slot(name)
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

// AwaitLoading returns once no plugin is still loading, or ctx has ended.
func (c *catalog) AwaitLoading(ctx context.Context) {
	for _, s := range c.all() {
		select {
		case <-s.settled:
		case <-ctx.Done():
		}
	}
}

// Infos describes the running plugins.
func (c *catalog) Infos() []core.Info {
	var infos []core.Info
	for _, p := range c.running() {
		infos = append(infos, p.info)
	}
	return infos
}

// Routes returns the routes of the running plugins.
func (c *catalog) Routes() []door.Route {
	var routes []door.Route
	for _, p := range c.running() {
		routes = append(routes, p.routes...)
	}
	return routes
}

// Lookup finds a capability, a heartbeat or a worker by its exact name. It waits
// for a plugin that is still loading.
func (c *catalog) Lookup(name string) (*Entry, error) {
	plugin, _, _ := strings.Cut(name, ".")
	p, err := c.plugin(plugin)
	if errors.Is(err, core.Unavailable) {
		return nil, err
	}
	if err == nil {
		if e := p.entry(name); e != nil {
			return e, nil
		}
	}
	var names []string
	for _, p := range c.running() {
		names = append(names, entryNames(p.entries)...)
	}
	hint := typo.Suggest(name, names)
	if hint == "" && p != nil && len(p.entries) > 0 {
		hint = "; " + plugin + " has " + strings.Join(entryNames(p.entries), ", ")
	}
	return nil, core.Errorf(core.NotFound, "there is no capability %.100q%s", name, hint)
}

// Loaded is Lookup for a view, which does not wait.
func (c *catalog) Loaded(name string) (*Entry, bool) {
	for _, p := range c.running() {
		if e := p.entry(name); e != nil {
			return e, true
		}
	}
	return nil, false
}

// Misspelt returns an error if a pattern from the config can match no capability.
// A plugin that is loading, off or broken has the benefit of the doubt.
func (c *catalog) Misspelt(pattern string) error {
	plugin, _, _ := strings.Cut(pattern, ".")
	var names []string
	for _, s := range c.all() {
		switch p, err := s.state(); {
		case err == nil:
			names = append(names, entryNames(slices.Concat(p.entries, p.internal))...)
			names = append(names, s.config.Name+".status") // what its providers and status read as
		case policy.Match(plugin, s.config.Name):
			return nil
		}
	}
	if pattern == "" || slices.ContainsFunc(names, func(name string) bool { return policy.Match(pattern, name) }) {
		return nil
	}
	return fmt.Errorf("there is no capability %q%s", pattern, typo.Suggest(pattern, names))
}

// Unknown returns an error if an entry of the config names neither a package nor a built-in plugin.
func (c *catalog) Unknown(entry config.Plugin) error {
	if s := named(c.all(), entry.Name); s != nil && errors.Is(s.flaw, errNoSuchPlugin) {
		return fmt.Errorf("%s: %w", entry.Name, s.flaw)
	}
	return nil
}

func named(slots []*slot, name string) *slot {
	for _, s := range slots {
		if s.config.Name == name {
			return s
		}
	}
	return nil
}

func namesOf(slots []*slot) (names []string) {
	for _, s := range slots {
		names = append(names, s.config.Name)
	}
	return names
}

func entryNames(entries []*Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}
