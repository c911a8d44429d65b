// Package queue is the console's first screen: the requests that wait for a
// person, beside the phones and what can be asked of them.
//
// An approval names the revision that was on screen, and is sent only once that
// revision has been in sight, whole, for [widget.ReadingTime].
package queue

import (
	"cmp"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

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
	recap   recapView // while it is shown, it covers the panels
	// selectionLost says that the selected request left by another's doing while more
	// were waiting. Nothing is then selected until the person moves.
	selectionLost bool

	devices      widget.List[core.Device]
	grants       grants
	capabilities capabilities
	about        widget.Pager // describes what is selected in one of those three
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env, marked: map[request.Key]bool{}}
	s.review = review{env: env, onDecide: s.recap.notePresence, grantLength: 15 * time.Minute, phone: request.Phone{Env: env}, now: phoneNow{env: env}}
	s.recap.init(env)
	s.recap.onShow = func() {
		s.setFocus(waitingPanel)
		s.review.now.hide()
		s.review.outOfSight()
	}
	s.recap.onLeave = func(r *core.Request) {
		if r != nil && r.State == core.Pending {
			s.setFilter("")
			s.waiting.Select(r.ID)
		}
	}
	s.waiting = widget.List[*core.Request]{
		ID: func(r *core.Request) string { return r.ID }, Row: s.requestRow, Strict: true,
	}
	s.devices = widget.List[core.Device]{
		ID: func(d core.Device) string { return d.ID }, Row: deviceRow,
		OnSelect: func(d core.Device) {
			if s.focus == devicesPanel {
				env.Chosen = d.ID
			}
		},
		OnClick: func(d core.Device) { env.Chosen = d.ID },
	}
	s.grants.init(env)
	s.capabilities = capabilities{env: env, list: widget.List[entry]{ID: entry.name, Row: s.capabilities.row}}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() {
	if phone, ok := s.env.Phone(); ok {
		s.devices.Select(phone.ID)
	}
}

// Hide implements [page.Screen].
func (s *Screen) Hide() { s.review.outOfSight() }

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	s.recap.noteEvent(e)
	switch e.Kind {
	case door.Sync:
		s.review.phone.Forget()
		fallthrough
	case door.PluginsChanged:
		s.capabilities.load()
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
	s.selectionLost = !has && len(s.waiting.Items()) > 0 && (s.selectionLost || had && !s.review.decidedHere())
	if !has && !s.selectionLost && !s.env.Covered() {
		s.waiting.Move(0)
		selected, has = s.waiting.Selected()
	}
	if !has {
		selected = state.Request(s.review.key().ID)
	}
	if selected != nil && selected.State == core.Pending && request.KeyOf(selected) != s.review.key() {
		s.review.now.hide() // a request is decided on its own screen
	}
	s.review.show(selected)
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
	if s.recap.shown {
		return append(s.recap.commands(), s.capabilities.runCommand(false))
	}
	var commands []page.Command
	var inReview *core.Request
	switch s.focus {
	case waitingPanel:
		commands, inReview = s.waitingCommands(), s.review.request
	case devicesPanel:
		commands = append(page.Browse(&s.devices, &s.about), page.Command{Action: keys.Open, Hint: true, Label: "details", Run: func() {
			if d, ok := s.devices.Selected(); ok {
				s.env.Chosen = d.ID
			}
			s.env.Perform(keys.ShowDevices)
		}})
	case capabilitiesPanel:
		commands = append(s.capabilities.commands(), page.Browse(&s.capabilities.list, &s.about)...)
	case grantsPanel:
		commands = append(page.Browse(&s.grants, &s.about), s.revokeCommand())
	}
	if s.focus != waitingPanel {
		toRequests := func() { s.setFocus(waitingPanel) }
		commands = append(commands,
			page.Command{Action: keys.Back, Hint: true, Label: "requests", Run: toRequests},
			page.Command{Action: keys.Approve, Run: toRequests},
			page.Command{Action: keys.Deny, Run: toRequests})
	}
	commands = append(commands, s.review.now.commands(inReview)...)
	idle := len(s.waiting.Items()) == 0
	return append(commands,
		s.revokeCommand(),
		s.recap.showCommand(idle),
		page.Command{Action: keys.ListHarmless, Run: func() { listHarmless(s.env) }},
		s.capabilities.runCommand(idle),
		page.Command{Action: keys.Next, Hint: true, Run: func() { s.stepFocus(1) }},
		page.Command{Action: keys.Previous, Run: func() { s.stepFocus(-1) }})
}

func (s *Screen) waitingCommands() []page.Command {
	v := &s.review
	if v.confirming {
		return v.confirmCommands()
	}
	r, selected := s.waiting.Selected()
	cannot := s.env.State.CannotDecide()
	switch {
	case s.selectionLost:
		cannot = cmp.Or(cannot, "that request has gone; press "+s.env.Keys.Key(keys.Down)+" for the next")
	case !selected:
		cannot = cmp.Or(cannot, "no request is waiting")
	}
	if !selected {
		r = &core.Request{}
	}
	commands := append(s.markedCommands(), []page.Command{
		{Action: keys.Approve, Hint: true, Disabled: cannot, Run: func() { v.approve(r, request.Approval(r)) }},
		{Action: keys.Deny, Hint: true, Disabled: cannot, Run: func() { v.deny(r) }},
		{Action: keys.Always, Hint: true, Disabled: cmp.Or(cannot, cannotAlways(s.env.State, r)), Run: func() { v.always(r) }},
		{Action: keys.Harmless, Hint: true, Disabled: cmp.Or(cannot, cannotCallHarmless(r)), Run: func() { v.callHarmless(r) }},
		{Action: keys.Edit, Hint: true, Disabled: cmp.Or(cannot, cannotEdit(r)), Run: func() { v.edit(r, s.capabilities.named(r.Capability)) }},
		{Action: keys.Revise, Disabled: cmp.Or(cannot, cannotRevise(r)), Run: func() { v.revise(r) }},
		{Action: keys.Grant, Hint: true, Disabled: cmp.Or(cannot, cannotGrant(r)), Run: func() { v.grant(r, false) }},
		{Action: keys.GrantAll, Disabled: cmp.Or(cannot, cannotGrant(r)), Run: func() { v.grant(r, true) }},
		{Action: keys.GrantLength, Disabled: s.env.State.CannotDecide(), Run: v.chooseGrantLength},
		{Action: keys.Mark, Disabled: cmp.Or(cannot, cannotMark(r)), Run: func() { s.toggleMark(r) }},
		{Action: keys.MarkAll, Disabled: cannot, Run: s.markAll},
	}...)
	if v.request != nil {
		commands = append(commands, s.env.ReadAll(v.request, v.describe))
	}
	commands = append(commands, s.env.Filter("Filter requests", s.filter, s.setFilter)...)
	return append(commands, page.Browse(&s.waiting, &v.pager)...)
}

// TakeKey implements [page.KeyTaker].
func (s *Screen) TakeKey(key tea.KeyMsg) bool {
	s.recap.notePresence()
	return s.review.takeKey(key)
}
