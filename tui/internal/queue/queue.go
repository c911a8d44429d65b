// Package queue is the console's first screen: the requests that wait for a
// person, beside the phones and what can be asked of them.
//
// An approval names the revision that was on screen, and is sent only once that
// revision has been in sight, whole, for [widget.ReadingTime].
package queue

import (
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

type panel int

// The panels, in the order that the focus goes through them.
const (
	waitingPanel panel = iota
	devicesPanel
	capabilitiesPanel
	grantsPanel
	recapPanel // it covers the others, and is not in the round
)

// Screen is the Queue.
type Screen struct {
	env   *page.Env
	focus panel

	waiting widget.List[*core.Request]
	filter  string
	listed  int // the state's Changes when the list was made
	marked  map[request.Key]bool
	review  review
	now     phoneNow
	recap   recapView
	absence absence
	// adrift says that the selected request left by another's doing while more
	// were waiting. Nothing is then selected until the person moves.
	adrift bool
	// chosenLength is that of a grant, once the person has chosen one.
	chosenLength time.Duration

	devices      widget.List[core.Device]
	grants       widget.List[door.Grant]
	capabilities capabilities
	about        widget.Pager // describes what is selected in one of those three
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env, marked: map[request.Key]bool{}}
	s.review.phone.Env, s.now.env, s.recap.phone.Env = env, env, env
	s.recap.list = widget.List[recapRow]{ID: recapRow.id, Row: s.recapRow, OnSelect: func(recapRow) { s.recap.details.Rewind() }}
	s.waiting = widget.List[*core.Request]{
		ID: func(r *core.Request) string { return r.ID }, Row: s.requestRow, Strict: true,
	}
	s.devices = widget.List[core.Device]{
		ID: func(d core.Device) string { return d.ID }, Row: s.deviceRow,
		OnSelect: func(d core.Device) {
			if s.focus == devicesPanel {
				env.Chosen = d.ID
			}
		},
		OnClick: func(d core.Device) { env.Chosen = d.ID },
	}
	s.grants = widget.List[door.Grant]{
		ID: func(g door.Grant) string { return g.ID }, Row: s.grantRow,
		Height: func(g door.Grant, width int) int { return len(s.grantScope(g, width)) },
	}
	s.capabilities.list = widget.List[entry]{ID: entry.name, Row: s.capabilities.row}
	return s
}

// Show implements [page.Shower].
func (s *Screen) Show() {
	if phone, ok := s.env.Phone(); ok {
		s.devices.Select(phone.ID)
	}
}

// Hide implements [page.Shower].
func (s *Screen) Hide() { s.review.outOfSight() }

// Event implements [page.Watcher].
func (s *Screen) Event(e door.Event) {
	s.noteEvent(e)
	switch e.Kind {
	case door.Sync:
		s.review.phone.Forget()
		fallthrough
	case door.PluginsChanged:
		s.capabilities.load(s.env)
	}
	if e.Kind == door.Sync || e.Kind == door.DevicesChanged {
		s.devices.Set(s.env.State.Devices)
		if s.focus != devicesPanel {
			s.Show()
		}
	}
}

// refresh brings the list and the review up to date with the state and the selection.
func (s *Screen) refresh() {
	state := s.env.State
	_, had := s.waiting.Selected()
	if s.listed != state.Changes {
		s.listed = state.Changes
		s.relist()
	}
	selected, has := s.waiting.Selected()
	s.adrift = !has && len(s.waiting.Items()) > 0 && (s.adrift || had && !s.review.decided)
	if !has && !s.adrift && !s.env.Covered() {
		s.waiting.Move(0)
		selected, has = s.waiting.Selected()
	}
	if !has {
		selected = state.Request(s.review.key().ID)
	}
	if selected != nil && selected.State == core.Pending && request.KeyOf(selected) != s.review.key() {
		s.now.hide() // a request is decided on its own screen
	}
	s.review.turnTo(selected)
	s.capabilities.fold(len(state.Pending) > 0)
}

func (s *Screen) relist() {
	state, matches := s.env.State, widget.Matcher(s.filter)
	s.waiting.Set(slices.DeleteFunc(slices.Clone(state.Pending), func(r *core.Request) bool {
		return s.filter != "" && !matches(r.Summary, r.Agent, r.To, r.Device, r.App, r.Capability, string(r.Risk))
	}))
	for key := range s.marked {
		if r := state.Request(key.ID); request.KeyOf(r) != key || r.State != core.Pending {
			delete(s.marked, key)
		}
	}
}

func (s *Screen) setFilter(filter string) {
	s.filter = filter
	s.relist()
	s.waiting.Move(0)
}

func (s *Screen) setFocus(p panel) {
	if p != s.focus {
		s.focus = p
		s.about.Rewind()
		s.review.outOfSight()
	}
}

func (s *Screen) stepFocus(step int) {
	panels := int(grantsPanel)
	if len(s.grants.Items()) > 0 {
		panels++
	}
	s.setFocus(panel((int(s.focus) + step + panels) % panels))
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	s.refresh()
	var commands []page.Command
	switch s.focus {
	case recapPanel:
		return s.recapCommands()
	case waitingPanel:
		commands = s.waitingCommands()
	case devicesPanel:
		commands = append(page.Browse(&s.devices, &s.about), page.Command{Action: keys.Open, Hint: true, Label: "details", Run: func() {
			if d, ok := s.devices.Selected(); ok {
				s.env.Chosen = d.ID
			}
			s.env.Perform(keys.ShowDevices)
		}})
	case capabilitiesPanel:
		commands = s.capabilityCommands()
	case grantsPanel:
		commands = append(page.Browse(&s.grants, &s.about), s.revokeCommand())
	}
	if toRequests := func() { s.setFocus(waitingPanel) }; s.focus != waitingPanel {
		commands = append(commands,
			page.Command{Action: keys.Back, Hint: true, Label: "requests", Run: toRequests},
			page.Command{Action: keys.Approve, Run: toRequests},
			page.Command{Action: keys.Deny, Run: toRequests})
	}
	return append(append(commands, s.nowCommands()...),
		s.revokeCommand(),
		s.recapCommand(),
		page.Command{Action: keys.ListHarmless, Run: s.listHarmless},
		s.runCommand(len(s.waiting.Items()) == 0),
		page.Command{Action: keys.Next, Hint: true, Run: func() { s.stepFocus(1) }},
		page.Command{Action: keys.Previous, Run: func() { s.stepFocus(-1) }})
}
