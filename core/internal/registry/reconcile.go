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
// the config's own word on that changes.
type toggle struct {
	Plugin     string `json:"plugin"`
	Enabled    bool   `json:"enabled"`
	Configured bool   `json:"configured"`
}

func (r *Registry) toggles() kv.Bucket[toggle] {
	return kv.Bucket[toggle]{Records: r.opts.Store, Kind: "plugin_toggle"}
}

// reconcile makes the running plugins those that are wanted. It restarts the
// one named reload, those whose entries changed, and all that depend on them.
func (r *Registry) reconcile(ctx context.Context, reload string) {
	r.reconciling.Lock()
	defer r.reconciling.Unlock()
	if r.life.Err() != nil {
		return
	}
	// A caller that gives up must not leave plugins half replaced.
	ctx = context.WithoutCancel(ctx)
	old := r.all()
	slots := r.wanted(ctx, old, reload)
	r.replace(slots)
	for _, s := range slices.Backward(old) {
		if !slices.Contains(slots, s) {
			s.stop(ctx)
		}
	}
	for _, s := range slots {
		if slices.Contains(old, s) {
			continue
		}
		go r.load(s)
		select {
		case <-s.settled:
		case <-time.After(patience):
		}
	}
	if !slices.Equal(old, slots) {
		r.opts.Changed()
	}
}

// wanted returns a slot for every plugin, in loading order, keeping the old ones that still stand.
func (r *Registry) wanted(ctx context.Context, old []*slot, reload string) []*slot {
	var slots []*slot
	for _, s := range r.declared(ctx) {
		if was := named(old, s.entry.Name); was != nil && was.entry.Name != reload && sameEntry(was.entry, s.entry) {
			s.plugin, s.info, s.flaw = was.plugin, was.info, was.flaw
			s.unchanged = was
		} else if s.entry.Package != "" && s.entry.Enabled {
			r.open(s)
		}
		slots = append(slots, s)
	}
	slots = inOrder(slots)
	for i, s := range slots {
		for _, name := range s.info.Dependencies {
			s.needs = append(s.needs, named(slots[:i], name))
		}
		if was := s.unchanged; was != nil && was.cycle == s.cycle && slices.Equal(was.needs, s.needs) {
			slots[i] = was
		}
		s.unchanged = nil
	}
	return slots
}

// declared returns a new slot for each plugin that is compiled in or in the config.
func (r *Registry) declared(ctx context.Context) []*slot {
	var slots []*slot
	for _, plugin := range r.opts.Plugins {
		s := r.newSlot(config.Plugin{Enabled: true, Settings: []byte("{}")})
		s.plugin = plugin
		s.info, s.flaw = guard(r.life, r.opts.Log, stopLimit, func(context.Context) (core.Info, error) { return plugin.Info(), nil })
		s.entry.Name = cmp.Or(s.info.Name, fmt.Sprintf("%T", plugin))
		if named(slots, s.entry.Name) != nil {
			s.flaw = fmt.Errorf("another plugin is named %s; rename one", s.entry.Name)
			s.entry.Name += fmt.Sprintf("#%d", len(slots)+1)
		}
		slots = append(slots, s)
	}
	builtin := namesOf(slots)
	for _, entry := range r.opts.Config().Plugins {
		s := named(slots, entry.Name)
		if s == nil {
			s = r.newSlot(entry)
			slots = append(slots, s)
		}
		s.entry = entry
		if entry.Package != "" { // it takes the place of a built-in plugin of that name
			s.plugin, s.info, s.flaw = nil, core.Info{Name: entry.Name}, nil
		} else if s.plugin == nil {
			s.flaw = fmt.Errorf("%w%s", errNoSuchPlugin, typo.Suggest(entry.Name, builtin))
		}
	}
	r.applyToggles(ctx, slots)
	return slots
}

func (r *Registry) applyToggles(ctx context.Context, slots []*slot) {
	toggles, err := r.toggles().All(ctx)
	if err != nil { // in doubt, a plugin stays as it is, or off
		for _, s := range slots {
			was := named(r.all(), s.entry.Name)
			s.entry.Enabled = s.entry.Enabled && was != nil && was.entry.Enabled
		}
	}
	for _, t := range toggles {
		switch s := named(slots, t.Plugin); {
		case s == nil:
		case t.Configured == s.entry.Enabled:
			s.entry.Enabled = t.Enabled
		default:
			err = errors.Join(err, r.toggles().Delete(ctx, t.Plugin))
		}
	}
	if err != nil {
		r.opts.Log.Error("cannot tell which plugins are enabled", "error", err)
	}
}

// open makes the plugin of an entry that names a package.
func (r *Registry) open(s *slot) {
	type opened struct {
		plugin core.Plugin
		info   core.Info
	}
	o, err := guard(r.life, r.opts.Log, loadLimit, func(context.Context) (opened, error) {
		if r.opts.Load == nil {
			return opened{}, errors.New("this build loads no packages")
		}
		plugin, err := r.opts.Load(s.entry)
		if err != nil {
			return opened{}, err
		}
		return opened{plugin, plugin.Info()}, nil
	})
	switch {
	case err != nil:
		s.flaw = fmt.Errorf("load %s: %w", s.entry.Package, err)
	case o.info.Name != s.entry.Name:
		s.flaw = fmt.Errorf("%s is the plugin %q; give its entry in the config that name", s.entry.Package, o.info.Name)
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
				member.cycle = strings.Join(append(namesOf(path[i:]), s.entry.Name), " → ")
			}
			return
		}
		if slices.Contains(ordered, s) {
			return
		}
		for _, next := range slots {
			if slices.Contains(s.info.Dependencies, next.entry.Name) {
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

func named(slots []*slot, name string) *slot {
	for _, s := range slots {
		if s.entry.Name == name {
			return s
		}
	}
	return nil
}

func namesOf(slots []*slot) []string {
	names := make([]string, len(slots))
	for i, s := range slots {
		names[i] = s.entry.Name
	}
	return names
}
