// Package live is the console's copy of a runtime's state, kept current by its events.
package live

import (
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// keptSettled is how many settled requests are remembered.
const keptSettled = 200

// State is read by every screen. A change replaces a request; it never edits one.
type State struct {
	Synced  bool   // the runtime has been heard from
	Lost    string // why the runtime cannot be reached, while that lasts
	Status  door.Status
	Devices []core.Device

	// Pending waits for a person, Active is approved or running, and Settled
	// has lately ended. Each is oldest first.
	Pending, Active, Settled []*core.Request
	// Changes rises whenever one of those three changes.
	Changes int

	known    map[string]*core.Request
	progress map[string]string
}

// New returns the state of a runtime that has not been heard from.
func New() *State {
	return &State{known: map[string]*core.Request{}, progress: map[string]string{}}
}

// Apply takes in an event, and reports whether it brought an agent's request to decide.
func (s *State) Apply(e door.Event) (arrived bool) {
	if e.Status != nil {
		s.Status = *e.Status
	}
	switch e.Kind {
	case door.Sync:
		return s.sync(e)
	case door.RequestChanged:
		return s.put(*e.Request)
	case door.Progressed:
		// Progress does not pass through the store, so it may overtake its request.
		if r := s.known[e.RequestID]; r == nil || !r.State.Settled() {
			s.progress[e.RequestID] = e.Message
		}
	case door.DevicesChanged:
		s.Devices = e.Devices
	case door.Disconnected:
		s.Lost = e.Message
	}
	return false
}

func (s *State) sync(e door.Event) (arrived bool) {
	before := s.known
	s.Synced, s.Lost, s.Devices = true, "", e.Devices
	s.Pending, s.Active, s.Settled, s.known = nil, nil, nil, map[string]*core.Request{}
	s.Changes++
	clear(s.progress)
	for _, r := range e.Open {
		if s.put(r) && before[r.ID] == nil {
			arrived = true
		}
	}
	return arrived
}

// Update takes in the answer to a call, which may come before its event or long after.
func (s *State) Update(r core.Request) {
	if s.known[r.ID] != nil {
		s.put(r)
	}
}

func (s *State) put(r core.Request) (arrived bool) {
	old := s.known[r.ID]
	if old != nil && old.Version >= r.Version {
		return false
	}
	if r.Result != nil {
		r.Result = &core.Result{Text: r.Result.Text} // pictures and data would pile up
	}
	s.known[r.ID] = &r
	s.Changes++
	to := s.listOf(&r)
	if old != nil {
		from := s.listOf(old)
		i := slices.Index(*from, old)
		if from == to {
			(*to)[i] = &r
			return false
		}
		*from = slices.Delete(*from, i, i+1)
	}
	*to = append(*to, &r)
	if r.State.Settled() {
		delete(s.progress, r.ID)
	}
	if len(s.Settled) > keptSettled {
		delete(s.known, s.Settled[0].ID)
		s.Settled = slices.Delete(s.Settled, 0, 1)
	}
	return r.State == core.Pending && r.Channel != core.Console
}

func (s *State) listOf(r *core.Request) *[]*core.Request {
	switch {
	case r.State == core.Pending:
		return &s.Pending
	case r.State.Settled():
		return &s.Settled
	}
	return &s.Active
}

// Request returns the newest copy of a request, or nil.
func (s *State) Request(id string) *core.Request { return s.known[id] }

// Progress is the last that a running request said of itself.
func (s *State) Progress(id string) string { return s.progress[id] }

// Device finds a phone by its ID.
func (s *State) Device(id string) (core.Device, bool) {
	i := slices.IndexFunc(s.Devices, func(d core.Device) bool { return d.ID == id })
	if i < 0 {
		return core.Device{ID: id}, false
	}
	return s.Devices[i], true
}

// DeviceName is what to call a phone. Two that share a name are told apart by ID.
func (s *State) DeviceName(id string) string {
	device, _ := s.Device(id)
	name := device.Name()
	if slices.ContainsFunc(s.Devices, func(d core.Device) bool { return d.ID != id && d.Name() == name }) {
		return name + " " + id
	}
	return name
}

// AwaitingUnlock names the locked phones that keep an approved request from running.
func (s *State) AwaitingUnlock() (names []string) {
	var ids []string
	for _, r := range s.Active {
		if r.Note == core.NoteLocked && !slices.Contains(ids, r.Device) {
			ids, names = append(ids, r.Device), append(names, s.DeviceName(r.Device))
		}
	}
	return names
}

// CannotDecide says why this person can decide and change nothing now; it is empty if they can.
func (s *State) CannotDecide() string {
	switch {
	case !s.Synced || s.Lost != "":
		return "the console is not connected to the runtime"
	case s.Status.You.Role == core.Viewer:
		return "you are a viewer: you can look, but only an operator can decide"
	}
	return ""
}

// IsOwn reports whether this person made a request themselves.
func (s *State) IsOwn(r *core.Request) bool {
	return r.Channel == core.Console && r.Agent == s.Status.You.Name
}
