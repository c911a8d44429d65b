package journal

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

var states = []core.State{
	core.Succeeded, core.Denied, core.Failed, core.Expired, core.Cancelled, core.Stale, core.Unknown,
	core.Pending, core.Approved, core.Running,
}

// filters is the filters in force, in words.
func (s *Screen) filters() string {
	q := s.query
	words := []string{string(q.Risk), q.Agent, q.Device, q.Capability}
	for _, state := range q.States {
		words = append(words, string(state))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

// mayHideReads is false once a search or a filter asks for something that may be a read.
func (s *Screen) mayHideReads() bool {
	return s.query.Search == "" && s.query.Risk == "" && s.query.Capability == ""
}

func (s *Screen) hidesReads() bool { return !s.reads && s.mayHideReads() }

func (s *Screen) filterCommands() []page.Command {
	reads := page.Command{Action: keys.Reads, Hint: true, Run: func() {
		s.reads = !s.reads
		s.goToPage(nil)
	}}
	if s.reads {
		reads.Label = "hide reads"
	}
	reads.Disabled = page.When(!s.mayHideReads(), "a search, or a filter by risk or capability, always includes them")
	commands := []page.Command{{Action: keys.Narrow, Hint: true, Run: s.chooseFilter}, reads}
	if s.filters() != "" {
		commands = append(commands, page.Command{Action: keys.Back, Hint: true, Label: "clear filters", Run: func() {
			s.query = core.Query{Search: s.query.Search}
			s.goToPage(nil)
		}})
	}
	return commands
}

// chooseFilter adds one filter to those in force. It offers the agents, phones
// and capabilities that are connected or on this page; a search finds any other.
func (s *Screen) chooseFilter() {
	picker := &widget.Picker{Title: "Show only"}
	offered := map[string]bool{}
	offer := func(kind, value, detail string, apply func()) {
		if label := kind + " " + value; value != "" && !offered[label] {
			offered[label] = true
			picker.Add(label, detail, func() {
				apply()
				s.goToPage(nil)
			})
		}
	}
	q, rows := &s.query, s.list.Items()
	for _, risk := range []core.Risk{core.Commit, core.Act, core.Read} {
		offer("risk", string(risk), "", func() { q.Risk = risk })
	}
	for _, state := range states {
		offer("state", string(state), "", func() { q.States = []core.State{state} })
	}
	agents, phones := slices.Clone(s.env.State.Status.Agents), []string(nil)
	for _, d := range s.env.State.Devices {
		phones = append(phones, d.ID)
	}
	for _, r := range rows {
		agents, phones = append(agents, r.Agent), append(phones, r.Device)
	}
	for _, agent := range agents {
		offer("agent", agent, "", func() { q.Agent = agent })
	}
	for _, id := range phones {
		phone, _ := s.env.State.Device(id)
		offer("phone", id, phone.Name(), func() { q.Device = id })
	}
	for _, r := range rows {
		offer("capability", r.Capability, "", func() { q.Capability = r.Capability })
	}
	s.env.Open(picker)
}
