package queue

import (
	"fmt"
	"math"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// recapView is what has happened since the person last looked. It decides nothing.
type recapView struct {
	env *page.Env
	// onShow and onLeave hear that it covers the Queue, and on which request, if any, it is left.
	onShow  func()
	onLeave func(*core.Request)
	shown   bool
	lastLook

	door.Recap
	// earlier is those of its requests that ended before the console heard of any, oldest first.
	earlier []*core.Request

	list     widget.List[recapRow]
	unfolded map[string]bool // by the ID of a group's last row
	moved    bool            // the person has chosen a row
	details  widget.Pager
	phone    request.Phone
}

func (v *recapView) init(env *page.Env) {
	v.env, v.phone.Env = env, env
	v.list = widget.List[recapRow]{ID: recapRow.id, Row: v.drawRow, OnSelect: func(recapRow) { v.details.Rewind() }}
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

func (v *recapView) set(r door.Recap) {
	v.Recap, v.earlier = r, nil
	for _, row := range v.rows(math.MaxInt32 - 1) {
		if r := row.request; r != nil && r.State.Settled() && v.env.State.Request(r.ID) == nil {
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
			rest.more = rest.group.Count - len(listed)
			if rest.more > 0 {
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

func (v *recapView) show() {
	if !v.shown {
		v.shown, v.news = true, 0
		v.unfolded, v.moved = map[string]bool{}, false
		v.onShow()
	}
}

// showCommand shows all since the last look that the console has shown, and up to now.
func (v *recapView) showCommand(hint bool) page.Command {
	return page.Command{Action: keys.Recap, Hint: hint, Run: func() { v.load(v.Since, v.show) }}
}

// current is the newest copy of a row's request, or nil.
func (v *recapView) current(row recapRow) *core.Request {
	if row.request == nil {
		return nil
	}
	if r := v.env.State.Request(row.request.ID); r != nil && !row.request.State.Settled() && r.Version >= row.request.Version {
		return r
	}
	return row.request
}

func (v *recapView) commands() []page.Command {
	row, _ := v.list.Selected()
	r := v.current(row)
	leave := func() {
		v.shown = false
		v.onLeave(r)
	}
	var commands []page.Command
	switch {
	case r != nil && r.State == core.Pending:
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "decide", Run: leave})
	case r != nil:
		read := v.env.ReadAll(r, v.describe)
		read.Hint = true
		commands = append(request.FollowUps(v.env, r, &v.phone, !v.undone(r)), read)
	case row.group != nil && row.more > row.group.Count-len(row.group.Requests):
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "unfold", Run: func() { v.unfolded[row.id()] = true }})
	default:
		commands = append(commands, page.Command{Action: keys.Open, Hint: true, Label: "Journal", Run: func() { v.env.Perform(keys.ShowJournal) }})
	}
	commands = append(commands, page.Command{Action: keys.Back, Hint: true, Label: "go to the queue", Run: leave})
	for _, action := range []keys.Action{keys.Approve, keys.Deny, keys.Recap, keys.Next} {
		commands = append(commands, page.Command{Action: action, Label: "go to the queue", Run: leave})
	}
	return append(commands, page.Browse(&v.list, &v.details)...)
}

func (v *recapView) describe(r *core.Request) widget.Text {
	state := v.env.State
	if r.State == core.Pending {
		return append(request.Describe(state, r, nil), request.Context(r)...)
	}
	return request.Past(state, r, nil, nil)
}
