// Package devices is the console's screen for the phones themselves: their
// condition, their logs, and attaching and naming them.
package devices

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Screen is the Devices screen.
type Screen struct {
	env           *page.Env
	list          widget.List[core.Device]
	filter, group string
	columns       []column // as last drawn
	shown         bool

	facts      widget.Pager
	preflights map[string]*preflight // by phone
	log        *logcat               // nil unless it is open
	logFocused bool
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env, preflights: map[string]*preflight{}}
	s.list = widget.List[core.Device]{ID: func(d core.Device) string { return d.ID }, Row: s.row}
	s.list.OnSelect = func(d core.Device) {
		if s.shown {
			env.Chosen = d.ID
		}
		s.facts.Rewind()
		if s.log != nil {
			s.follow(d)
		}
	}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() {
	s.relist()
	if phone, ok := s.env.Phone(); ok {
		s.list.Select(phone.ID)
	}
	s.shown = true
}

// Hide implements [page.Screen].
func (s *Screen) Hide() {
	s.shown = false
	s.closeLog()
}

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	if s.shown && (e.Kind == door.Sync || e.Kind == door.DevicesChanged) {
		s.relist()
	}
}

// groupsOf counts a phone's host as one of its groups.
func groupsOf(d core.Device) []string {
	if d.Server == "" {
		return d.Groups
	}
	return append([]string{d.Server}, d.Groups...)
}

func (s *Screen) relist() {
	matches := widget.Matcher(s.filter)
	devices := slices.DeleteFunc(slices.Clone(s.env.State.Devices), func(d core.Device) bool {
		_, condition := widget.DeviceCondition(d)
		return s.group != "" && !slices.Contains(groupsOf(d), s.group) ||
			!matches(append([]string{d.ID, d.Serial, d.Alias, d.Model, d.Android, d.App, condition.Text}, groupsOf(d)...)...)
	})
	slices.SortStableFunc(devices, func(a, b core.Device) int { return strings.Compare(a.Server, b.Server) })
	s.list.Set(devices)
}

func (s *Screen) setFilter(filter string) {
	s.filter = filter
	s.relist()
}

func (s *Screen) setGroup(group string) {
	s.group = group
	s.relist()
}

func (s *Screen) groupCommand() page.Command {
	sizes := map[string]int{"": len(s.env.State.Devices)}
	for _, d := range s.env.State.Devices {
		for _, group := range groupsOf(d) {
			sizes[group]++
		}
	}
	none := page.When(len(sizes) == 1 && s.group == "", "the config names no hosts or groups")
	return page.Command{Action: keys.Group, Hint: true, Disabled: none, Run: func() {
		picker := &widget.Picker{Title: "Group or host"}
		for _, group := range slices.Sorted(maps.Keys(sizes)) {
			picker.Add(cmp.Or(group, "all"), widget.Count(sizes[group], "phone"), func() { s.setGroup(group) })
		}
		s.env.Open(picker)
	}}
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	d, selected := s.list.Selected()
	cannot := s.env.State.CannotDecide()
	noPhone := cmp.Or(cannot, page.When(!selected, "no phone is selected"))
	notReady := cmp.Or(noPhone, page.When(!d.Ready(), d.Name()+" is "+d.State))
	commands := append(s.logCommands(), []page.Command{
		{Action: keys.Preflight, Hint: true, Disabled: notReady, Run: func() { s.runPreflight(d) }},
		{Action: keys.Logcat, Hint: true, Disabled: notReady, Run: func() {
			s.follow(d)
			s.logFocused = true
		}},
		{Action: keys.Alias, Hint: true, Disabled: noPhone, Run: func() { s.alias(d) }},
		{Action: keys.Connect, Hint: true, Disabled: cannot, Run: func() { s.connect("") }},
		{Action: keys.Pair, Hint: true, Disabled: cannot, Run: s.pair},
		s.groupCommand(),
	}...)
	commands = append(commands, s.env.Filter("Filter phones", s.filter, s.setFilter)...)
	if s.group != "" {
		commands = append(commands, page.Command{Action: keys.Back, Label: "all phones", Run: func() { s.setGroup("") }})
	}
	return append(commands, page.Browse(&s.list, &s.facts)...)
}
