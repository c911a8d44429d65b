package queue

import (
	"fmt"
	"math"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// recapView is what has happened since the person last looked. It decides nothing.
type recapView struct {
	door.Recap
	// earlier is those of its requests that ended before the console heard of any, oldest first.
	earlier []*core.Request

	list     widget.List[recapRow]
	unfolded map[string]bool // by the ID of a group's last row
	moved    bool            // the person has chosen a row
	details  widget.Pager
	phone    request.Phone
}

// recapRow is an agent's heading, one of its requests, or the rest of a group.
type recapRow struct {
	agent   *door.AgentRecap
	request *core.Request
	group   *door.RecapGroup
	more    int
}

func (r recapRow) id() string {
	switch {
	case r.request != nil:
		return r.request.ID
	case r.group != nil:
		return fmt.Sprint(r.group.Kind, " of ", r.agent.Agent)
	}
	return "agent " + r.agent.Agent
}

func (v *recapView) set(r door.Recap, state *live.State) {
	v.Recap, v.earlier = r, nil
	for _, row := range v.rows(math.MaxInt32 - 1) {
		if r := row.request; r != nil && r.State.Settled() && state.Request(r.ID) == nil {
			v.earlier = append(v.earlier, r)
		}
	}
	slices.SortFunc(v.earlier, func(a, b *core.Request) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
}

func (v *recapView) title() string {
	if v.LastLook {
		return "Since you last looked"
	}
	return "The last day"
}

// rows lists at most that many requests of each group that has not been unfolded.
func (v *recapView) rows(most int) (rows []recapRow) {
	for i := range v.Agents {
		agent := &v.Agents[i]
		rows = append(rows, recapRow{agent: agent})
		for j := range agent.Groups {
			rest := recapRow{agent: agent, group: &agent.Groups[j]}
			listed := rest.group.Requests
			if rest.group.Count > most+1 && !v.unfolded[rest.id()] {
				listed = listed[:min(most, len(listed))]
			}
			for k := range listed {
				rows = append(rows, recapRow{agent: agent, request: &listed[k]})
			}
			if rest.more = rest.group.Count - len(listed); rest.more > 0 {
				rows = append(rows, rest)
			}
		}
	}
	return rows
}

// fit folds the longest groups until all fit in that height, so that one
// agent's many messages do not push another's failure out of sight.
func (v *recapView) fit(height int) {
	most := height
	for most > 0 && len(v.rows(most)) > height {
		most--
	}
	if len(v.rows(most)) > height {
		most = 1
	}
	rows := v.rows(most)
	v.list.Set(rows)
	if i := slices.IndexFunc(rows, func(r recapRow) bool { return r.request != nil }); i >= 0 && !v.moved {
		v.moved = v.list.Select(rows[i].id())
	}
}

// undone reports whether a listed request has taken r back, or is about to.
func (v *recapView) undone(r *core.Request) bool {
	return slices.ContainsFunc(v.list.Items(), func(row recapRow) bool { return row.request != nil && request.Follows(row.request, r) })
}

func (s *Screen) showRecap() {
	if v := &s.recap; s.focus != recapPanel {
		v.unfolded, v.moved = map[string]bool{}, false
		s.absence.news = 0
		s.now.hide()
		s.setFocus(recapPanel)
	}
}

// recapCommand shows all since the last look that the console has shown, and up to now.
func (s *Screen) recapCommand() page.Command {
	return page.Command{Action: keys.Recap, Hint: len(s.waiting.Items()) == 0, Run: func() { s.loadRecap(s.recap.Since, s.showRecap) }}
}

// current is the newest copy of a row's request, or nil.
func (s *Screen) current(row recapRow) *core.Request {
	if row.request == nil {
		return nil
	}
	if r := s.env.State.Request(row.request.ID); r != nil && !row.request.State.Settled() && r.Version >= row.request.Version {
		return r
	}
	return row.request
}

func (s *Screen) recapCommands() []page.Command {
	v := &s.recap
	row, _ := v.list.Selected()
	r := s.current(row)
	leave := func() {
		if r != nil && r.State == core.Pending {
			s.setFilter("")
			s.waiting.Select(r.ID)
		}
		s.setFocus(waitingPanel)
	}
	var commands []page.Command
	switch {
	case r != nil && r.State == core.Pending:
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "decide", Run: leave})
	case r != nil:
		commands = append(request.FollowUps(s.env, r, &v.phone, !v.undone(r)), page.Command{Action: keys.Open, Hint: true, Label: "read it all", Run: func() {
			s.env.Open(&widget.Confirm{Title: "Request " + r.ID, Text: s.describePast(r)})
		}})
	case row.group != nil && row.more > row.group.Count-len(row.group.Requests):
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "unfold", Run: func() { v.unfolded[row.id()] = true }})
	default:
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "Journal", Run: func() { s.env.Perform(keys.ShowJournal) }})
	}
	commands = append(commands, page.Command{Action: keys.Back, Hint: true, Label: "go to the queue", Run: leave})
	for _, action := range []keys.Action{keys.Approve, keys.Deny, keys.Recap, keys.Next} {
		commands = append(commands, page.Command{Action: action, Label: "go to the queue", Run: leave})
	}
	commands = append(commands, s.runCommand(false))
	return append(commands, page.Browse(&v.list, &v.details)...)
}

func (s *Screen) describePast(r *core.Request) widget.Text {
	state := s.env.State
	if r.State == core.Pending {
		return append(request.Describe(state, r, nil), request.Context(r)...)
	}
	return request.Past(state, r, nil, nil)
}
