// Package recap sorts requests by what a person who comes back must know of
// them, and words the result for the console and the command line alike.
package recap

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// The kinds of group.
const (
	Pending = "pending"
	Unknown = "unknown"
	Failed  = "failed"
	Expired = "expired"
	Changed = "changed" // a commit that succeeded
	Running = "running"
	Stopped = "stopped" // denied, withdrawn or stale
)

// kinds has those first that most need attention.
var kinds = []string{Pending, Unknown, Failed, Expired, Changed, Running, Stopped}

func rank(g door.RecapGroup) int { return slices.Index(kinds, g.Kind) }

// KindOf is a request's group, or "" if it is routine and only counted.
func KindOf(r *core.Request) string {
	commits := r.Risk == core.Commit && len(r.Options) == 0 // a question changes nothing
	switch {
	case r.State == core.Pending:
		return Pending
	case r.State == core.Expired:
		return Expired
	case r.State == core.Denied:
		return Stopped
	case r.Risk == core.Read:
		return ""
	case r.State == core.Unknown:
		return Unknown
	case r.State == core.Failed:
		return Failed
	case !r.State.Settled():
		return Running
	case r.State == core.Succeeded && commits:
		return Changed
	case r.State != core.Succeeded && (commits || r.Ran):
		return Stopped
	}
	return ""
}

// Tally sums up requests. Its zero value lists none, and only counts.
type Tally struct {
	// Listed is the most requests that a group keeps: the first that it is given.
	Listed int

	agents  map[string]*door.AgentRecap
	retried map[string]bool
}

// Add counts a request. One that has been proposed again is left out, if its successor came first.
func (t *Tally) Add(r core.Request) {
	if t.retried == nil {
		t.retried = map[string]bool{}
	}
	if r.RetryOf != "" {
		t.retried[r.RetryOf] = true
	}
	if t.retried[r.ID] {
		return
	}
	agent := t.agent(r.Agent)
	switch kind := KindOf(&r); {
	case kind != "":
		group := groupOf(agent, kind)
		group.Count++
		if len(group.Requests) < t.Listed {
			if r.Result != nil {
				r.Result = &core.Result{Undo: r.Result.Undo}
			}
			group.Requests = append(group.Requests, r)
		}
	case r.Risk == core.Read:
		agent.Reads++
	default:
		agent.Acts++
	}
}

// AddReads counts reads that succeeded, and that [Tally.Add] is not given.
func (t *Tally) AddReads(agent string, n int) { t.agent(agent).Reads += n }

func (t *Tally) agent(name string) *door.AgentRecap {
	if t.agents == nil {
		t.agents = map[string]*door.AgentRecap{}
	}
	if t.agents[name] == nil {
		t.agents[name] = &door.AgentRecap{Agent: name, Groups: []door.RecapGroup{}}
	}
	return t.agents[name]
}

// groupOf finds or makes a group, and keeps the groups in order.
func groupOf(agent *door.AgentRecap, kind string) *door.RecapGroup {
	group := door.RecapGroup{Kind: kind}
	i, found := slices.BinarySearchFunc(agent.Groups, group, func(a, b door.RecapGroup) int { return rank(a) - rank(b) })
	if !found {
		agent.Groups = slices.Insert(agent.Groups, i, group)
	}
	return &agent.Groups[i]
}

// Agents returns the sums, with those first who most need attention. Of the
// requests that wait, the one that expires first is first.
func (t *Tally) Agents() []door.AgentRecap {
	urgency := func(a door.AgentRecap) int {
		if len(a.Groups) == 0 {
			return len(kinds)
		}
		return rank(a.Groups[0])
	}
	agents := []door.AgentRecap{}
	for _, agent := range t.agents {
		if len(agent.Groups) > 0 && agent.Groups[0].Kind == Pending {
			slices.SortFunc(agent.Groups[0].Requests, func(a, b core.Request) int {
				return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), a.CreatedAt.Compare(b.CreatedAt))
			})
		}
		agents = append(agents, *agent)
	}
	slices.SortFunc(agents, func(a, b door.AgentRecap) int {
		return cmp.Or(urgency(a)-urgency(b), cmp.Compare(a.Agent, b.Agent))
	})
	return agents
}

// Total adds up the counts of several agents.
func Total(agents ...door.AgentRecap) (total door.AgentRecap) {
	for _, agent := range agents {
		total.Acts, total.Reads = total.Acts+agent.Acts, total.Reads+agent.Reads
		for _, group := range agent.Groups {
			groupOf(&total, group.Kind).Count += group.Count
		}
	}
	return total
}
