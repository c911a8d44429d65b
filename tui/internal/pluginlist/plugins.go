// Package pluginlist is the console's screen for the plugins: how each is doing,
// and enabling, disabling and reloading it.
package pluginlist

import (
	"cmp"
	"context"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Screen is the Plugins screen.
type Screen struct {
	env     *page.Env
	all     []door.Plugin
	list    widget.List[door.Plugin]
	filter  string
	details widget.Pager

	shown bool
	asked int // only the last listing counts

	// A status takes a phone's time, so one round is asked for at once, and the last is shown meanwhile.
	statuses       map[string]*core.Status
	device         string // the phone that they are about
	probing, again bool
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env}
	s.list = widget.List[door.Plugin]{
		ID: func(p door.Plugin) string { return p.Name }, Row: row,
		OnSelect: func(door.Plugin) { s.details.Rewind() },
	}
	return s
}

// Show implements [page.Shower].
func (s *Screen) Show() {
	s.shown = true
	s.load()
}

// Hide implements [page.Shower].
func (s *Screen) Hide() { s.shown = false }

// Event implements [page.Watcher].
func (s *Screen) Event(e door.Event) {
	if s.shown && (e.Kind == door.PluginsChanged || e.Kind == door.Sync) {
		s.load()
	}
}

func (s *Screen) load() {
	s.asked++
	asked := s.asked
	s.ask(door.PluginQuery{}, func(all []door.Plugin, err error) {
		if err == nil && asked == s.asked {
			// The list is longer than a small terminal, and a failure must not hide below it.
			s.all = slices.Concat(slices.DeleteFunc(slices.Clone(all), func(p door.Plugin) bool { return !failed(p) }), slices.DeleteFunc(all, failed))
		}
	})
	s.probe()
}

func (s *Screen) probe() {
	if s.again = s.probing; s.again {
		return
	}
	s.probing = true
	query := door.PluginQuery{Status: true}
	if phone, _ := s.env.Phone(); phone.Ready() {
		query.Device = phone.ID
	}
	s.ask(query, func(all []door.Plugin, _ error) {
		s.statuses, s.device, s.probing = map[string]*core.Status{}, query.Device, false
		for _, p := range all {
			s.statuses[p.Name] = p.Status
		}
		if s.again && s.shown {
			s.probe()
		}
	})
}

func (s *Screen) ask(query door.PluginQuery, take func([]door.Plugin, error)) {
	page.Do(s.env, func(ctx context.Context) ([]door.Plugin, error) {
		return s.env.Operator.Plugins(ctx, query)
	}, func(all []door.Plugin, err error) {
		if err != nil {
			s.env.Fail(err)
		}
		take(all, err)
		for i, p := range s.all {
			if p.Enabled && p.Error == "" {
				s.all[i].Status = s.statuses[p.Name]
			}
		}
		s.setFilter(s.filter)
	})
}

func (s *Screen) setFilter(filter string) {
	s.filter = filter
	matches := widget.Matcher(filter)
	var awake, dormant []door.Plugin
	for _, p := range s.all {
		switch _, word := condition(p); {
		case !matches(p.Name, p.DisplayName, p.Description, word.Text):
		case p.Dormant:
			dormant = append(dormant, p)
		default:
			awake = append(awake, p)
		}
	}
	s.list.Set(slices.Concat(awake, dormant))
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	p, selected := s.list.Selected()
	cannot := s.env.State.CannotDecide()
	if s.env.State.Status.You.Role != core.Owner {
		cannot = cmp.Or(cannot, "only an owner manages plugins")
	}
	if !selected {
		cannot = cmp.Or(cannot, "no plugin is selected")
	}
	manage := func(key keys.Action, action door.PluginAction, done string) page.Command {
		return page.Command{Action: key, Hint: true, Label: string(action), Disabled: cannot, Run: func() {
			s.env.Tell(done+" "+p.Name+".", func(ctx context.Context) error {
				return s.env.Operator.ManagePlugin(ctx, door.Managing{Plugin: p.Name, Action: action})
			})
		}}
	}
	toggle := manage(keys.Toggle, door.Enable, "Enabled")
	if p.Enabled {
		toggle = manage(keys.Toggle, door.Disable, "Disabled")
	}
	return slices.Concat(
		[]page.Command{toggle, manage(keys.Reload, door.Reload, "Reloaded"), {Action: keys.Refresh, Hint: true, Run: s.load}},
		s.env.Filter("Filter plugins", s.filter, s.setFilter), page.Browse(&s.list, &s.details))
}

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	list, details := c.SplitX(max(min(29, c.W/2), c.W/4))
	list = widget.Panel{Title: "Plugins", Note: widget.FilterNote(s.filter), Focused: true}.Draw(list)
	s.list.Draw(list, true)
	p, selected := s.list.Selected()
	if !selected {
		if s.filter != "" {
			widget.Empty(list, "Nothing matches.")
		}
		widget.Panel{Title: "Plugin"}.Draw(details)
		return
	}
	details = widget.Panel{Title: cmp.Or(p.DisplayName, p.Name), Note: p.Version}.Draw(details).Pad(1)
	s.details.Set(describe(p, s.env.State.DeviceName(s.device)))
	s.details.Draw(details, s.env.Keys.Key(keys.PageDown))
}

func row(c canvas.Canvas, p door.Plugin) {
	mark, word := condition(p)
	c.Right(0, word).Text(0, 0, mark, canvas.Plain(p.Name))
}
