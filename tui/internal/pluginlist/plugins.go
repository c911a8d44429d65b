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

	listings page.Latest[[]door.Plugin]

	// A status takes a phone's time, so one round is asked for at once, and the last is shown meanwhile.
	probes   page.Serial[[]door.Plugin]
	statuses map[string]*core.Status
	device   string // the phone that they are about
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

// Show implements [page.Screen].
func (s *Screen) Show() { s.load() }

// Hide implements [page.Screen].
func (s *Screen) Hide() {}

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	if s.env.Front == s && (e.Kind == door.PluginsChanged || e.Kind == door.Sync) {
		s.load()
	}
}

func (s *Screen) load() {
	s.listings.Do(s.env, s.env.Plugins, func(all []door.Plugin, err error) {
		if err != nil {
			s.env.Fail(err)
			return
		}
		s.all = all
		s.setFilter(s.filter)
	})
	query := door.PluginQuery{Status: true}
	if phone, _ := s.env.Phone(); phone.Ready() {
		query.Device = phone.ID
	}
	s.probes.Do(s.env, func(ctx context.Context) ([]door.Plugin, error) {
		return s.env.Operator.Plugins(ctx, query)
	}, func(all []door.Plugin, err error) {
		if err != nil {
			s.env.Fail(err)
		}
		s.statuses, s.device = map[string]*core.Status{}, query.Device
		for _, p := range all {
			s.statuses[p.Name] = p.Status
		}
		s.setFilter(s.filter)
	})
}

// setFilter lists the failed plugins first, so that none hides below a small terminal.
func (s *Screen) setFilter(filter string) {
	s.filter = filter
	matches := widget.Matcher(filter)
	var broken, others, dormant []door.Plugin
	for _, p := range s.all {
		if p.Enabled && p.Error == "" {
			p.Status = s.statuses[p.Name]
		}
		switch _, word := condition(p); {
		case !matches(p.Name, p.DisplayName, p.Description, word.Text):
		case failed(p):
			broken = append(broken, p)
		case p.Dormant:
			dormant = append(dormant, p)
		default:
			others = append(others, p)
		}
	}
	s.list.Set(slices.Concat(broken, others, dormant))
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	p, selected := s.list.Selected()
	isOwner := s.env.State.Status.You.Role == core.Owner
	cannot := cmp.Or(s.env.State.CannotDecide(), page.When(!isOwner, "only an owner manages plugins"), page.When(!selected, "no plugin is selected"))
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
	panel := widget.Panel{Title: cmp.Or(p.DisplayName, p.Name), Note: p.Version}
	s.env.DrawText(details, panel, &s.details, describe(p, s.env.State.DeviceName(s.device)))
}

func row(c canvas.Canvas, p door.Plugin) {
	mark, word := condition(p)
	c.Right(0, word).Text(0, 0, mark, canvas.Plain(p.Name))
}
