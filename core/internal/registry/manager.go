package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// manager is one operator's view of the plugins.
type manager struct {
	r      *Registry
	person door.Person
}

// Manager returns an operator's view. It does not check their role.
func (r *Registry) Manager(person door.Person) door.Plugins { return manager{r, person} }

func (m manager) Plugins(ctx context.Context, q door.PluginQuery) ([]door.Plugin, error) {
	tasks, err := m.r.tasks.parts(ctx)
	if err != nil {
		return nil, err
	}
	peer := door.Peer{Name: m.person.Name, Channel: core.Console, Connection: "operator:" + m.person.Name, Serial: m.person.Serial}
	slots := m.r.all()
	plugins := make([]door.Plugin, len(slots))
	var group sync.WaitGroup
	for i, s := range slots {
		p, err := s.state()
		if err != nil {
			plugins[i] = s.describeIdle(err)
			continue
		}
		plugins[i] = p.describe(p.entries)
		plugins[i].Services, plugins[i].Tasks = slices.Clone(p.serviceStates), tasks[p.info.Name]
		if q.Status {
			group.Go(func() { plugins[i].Status = p.status(ctx, m.r.opts.Host, p.entries, peer, q.Device) })
		}
	}
	group.Wait()
	return plugins, ctx.Err()
}

// describeIdle lists a plugin that is not running.
func (s *slot) describeIdle(why error) door.Plugin {
	plugin := door.Plugin{Info: s.info, Enabled: s.config.Enabled, Capabilities: []door.Capability{}}
	plugin.Name = s.config.Name
	plugin.DisplayName = cmp.Or(plugin.DisplayName, plugin.Name)
	if s.config.Enabled {
		plugin.Error, plugin.Dormant = why.Error(), errors.As(why, new(dormant))
		plugin.Loading = errors.Is(why, errLoading)
	}
	return plugin
}

func (m manager) ManagePlugin(ctx context.Context, managing door.Managing) error {
	name := managing.Plugin
	m.r.loader.reconcile(ctx, "") // the config may have been saved a moment ago
	s, err := m.r.slot(name)
	if err != nil {
		return err
	}
	reload := ""
	switch managing.Action {
	case door.Enable, door.Disable:
		t := toggle{Plugin: name, Enabled: managing.Action == door.Enable, Configured: m.r.loader.configured(name)}
		if err := m.r.loader.toggles.Set(ctx, name, t, time.Time{}); err != nil {
			return err
		}
	case door.Reload:
		if !s.config.Enabled {
			return core.Errorf(core.Conflict, "the plugin %s is disabled; enable it instead", name)
		}
		reload = name
	default:
		return core.Errorf(core.Invalid, "a plugin cannot be told to %q; use enable, disable or reload", managing.Action)
	}
	noted := m.r.opts.Store.Note(ctx, m.person.Name, fmt.Sprintf("%s the plugin %s", managing.Action, name))
	m.r.loader.reconcile(ctx, reload)
	if managing.Action != door.Disable {
		if _, err := m.r.plugin(name); err != nil {
			return err
		}
	}
	return noted
}
