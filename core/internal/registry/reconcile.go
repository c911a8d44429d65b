package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/typo"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// patience is how long the plugins after a slow one wait for it.
const patience = 3 * time.Second

var (
	pluginName      = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	errDisabled     = errors.New("it is disabled")
	errNoSuchPlugin = errors.New("no plugin of that name is built in, and its entry in the config has no package")
)

// A toggle is an operator's enabling or disabling of a plugin. It holds until
// the plugin's "enabled" in the config changes.
type toggle struct {
	Plugin     string `json:"plugin"`
	Enabled    bool   `json:"enabled"`
	Configured bool   `json:"configured"`
}

// loader starts and stops the plugins, so that the catalog follows the config and the toggles.
type loader struct {
	Options
	life    context.Context
	plugins *catalog
	bus     *bus
	tasks   *scheduler
	toggles kv.Bucket[toggle]

	mu sync.Mutex // held while plugins are started or stopped
}

// reconcile makes the running plugins those that are wanted. It restarts the
// one named reload, those whose entries changed, and all that depend on them.
func (l *loader) reconcile(ctx context.Context, reload string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return
	}
	// A caller that gives up must not leave plugins half replaced.
	ctx = context.WithoutCancel(ctx)
	old := l.plugins.all()
	slots := l.wanted(ctx, old, reload)
	l.plugins.replace(slots)
	for _, s := range slices.Backward(old) {
		if !slices.Contains(slots, s) {
			s.stop(ctx)
		}
	}
	for _, s := range slots {
		if slices.Contains(old, s) {
			continue
		}
		s.life, s.end = context.WithCancel(l.life)
		go l.load(s)
		select {
		case <-s.settled:
		case <-time.After(patience):
		}
	}
	if !slices.Equal(old, slots) {
		l.Changed()
	}
}

// stopAll is for when life has ended.
func (l *loader) stopAll(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.plugins.all()
	l.plugins.replace(nil)
	for _, s := range slices.Backward(old) {
		s.stop(ctx)
	}
}

// wanted returns a slot for every plugin, in loading order, keeping the old ones that still stand.
func (l *loader) wanted(ctx context.Context, old []*slot, reload string) []*slot {
	slots := l.declared(ctx)
	unchanged := map[*slot]*slot{} // to the old slot with the same entry
	for _, s := range slots {
		if was := named(old, s.config.Name); was != nil && was.config.Name != reload && sameEntry(was.config, s.config) {
			s.plugin, s.info, s.flaw = was.plugin, was.info, was.flaw
			unchanged[s] = was
		} else if s.config.Package != "" && s.config.Enabled {
			l.open(s)
		}
	}
	slots = inOrder(slots)
	for i, s := range slots {
		for _, name := range s.info.Dependencies {
			s.needs = append(s.needs, named(slots[:i], name))
		}
		if was := unchanged[s]; was != nil && was.cycle == s.cycle && slices.Equal(was.needs, s.needs) {
			slots[i] = was
		}
	}
	return slots
}

// declared returns a new slot for each plugin that is compiled in or in the config.
func (l *loader) declared(ctx context.Context) []*slot {
	var slots []*slot
	for _, plugin := range l.Plugins {
		s := newSlot(config.Plugin{Enabled: true, Settings: []byte("{}")}, l.Log)
		s.plugin = plugin
		s.info, s.flaw = guard(l.life, l.Log, stopLimit, func(context.Context) (core.Info, error) { return plugin.Info(), nil })
		s.config.Name = cmp.Or(s.info.Name, fmt.Sprintf("%T", plugin))
		if named(slots, s.config.Name) != nil {
			s.flaw = fmt.Errorf("another plugin is named %s; rename one", s.config.Name)
			s.config.Name += fmt.Sprintf("#%d", len(slots)+1)
		}
		slots = append(slots, s)
	}
	builtin := namesOf(slots)
	for _, entry := range l.Config().Plugins {
		s := named(slots, entry.Name)
		if s == nil {
			s = newSlot(entry, l.Log)
			slots = append(slots, s)
		}
		s.config = entry
		if entry.Package != "" { // it takes the place of a built-in plugin of that name
			s.plugin, s.info, s.flaw = nil, core.Info{Name: entry.Name}, nil
		} else if s.plugin == nil {
			s.flaw = fmt.Errorf("%w%s", errNoSuchPlugin, typo.Suggest(entry.Name, builtin))
		}
	}
	l.applyToggles(ctx, slots)
	return slots
}

func (l *loader) applyToggles(ctx context.Context, slots []*slot) {
	toggles, err := l.toggles.All(ctx)
	if err != nil { // in doubt, a plugin stays as it is, or off
		for _, s := range slots {
			was := named(l.plugins.all(), s.config.Name)
			s.config.Enabled = s.config.Enabled && was != nil && was.config.Enabled
		}
	}
	for _, t := range toggles {
		switch s := named(slots, t.Plugin); {
		case s == nil:
		case t.Configured == s.config.Enabled:
			s.config.Enabled = t.Enabled
		default:
			err = errors.Join(err, l.toggles.Delete(ctx, t.Plugin))
		}
	}
	if err != nil {
		l.Log.Error("cannot tell which plugins are enabled", "error", err)
	}
}

// open makes the plugin of an entry that names a package.
func (l *loader) open(s *slot) {
	type opened struct {
		plugin core.Plugin
		info   core.Info
	}
	o, err := guard(l.life, l.Log, loadLimit, func(context.Context) (opened, error) {
		if l.Load == nil {
			return opened{}, errors.New("this build loads no packages")
		}
		plugin, err := l.Load(s.config)
		if err != nil {
			return opened{}, err
		}
		return opened{plugin, plugin.Info()}, nil
	})
	switch {
	case err != nil:
		s.flaw = fmt.Errorf("load %s: %w", s.config.Package, err)
	case o.info.Name != s.config.Name:
		s.flaw = fmt.Errorf("%s is the plugin %q; give its entry in the config that name", s.config.Package, o.info.Name)
	default:
		s.plugin, s.info = o.plugin, o.info
	}
}

func sameEntry(a, b config.Plugin) bool {
	return a.Enabled == b.Enabled && a.Package == b.Package && bytes.Equal(a.Settings, b.Settings)
}

// inOrder sorts by dependencies, then priority, and marks the members of each cycle.
func inOrder(slots []*slot) []*slot {
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(a.info.Priority, b.info.Priority) })
	var ordered []*slot
	var visit func(s *slot, path []*slot)
	visit = func(s *slot, path []*slot) {
		if i := slices.Index(path, s); i >= 0 {
			for _, member := range path[i:] {
				member.cycle = strings.Join(append(namesOf(path[i:]), s.config.Name), " → ")
			}
			return
		}
		if slices.Contains(ordered, s) {
			return
		}
		for _, next := range slots {
			if slices.Contains(s.info.Dependencies, next.config.Name) {
				visit(next, append(path, s))
			}
		}
		ordered = append(ordered, s)
	}
	for _, s := range slots {
		visit(s, nil)
	}
	return ordered
}

// configured reports whether the config, as it is now, enables a plugin.
func (l *loader) configured(name string) bool {
	for _, entry := range l.Config().Plugins {
		if entry.Name == name {
			return entry.Enabled
		}
	}
	return true
}
