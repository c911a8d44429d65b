package executor

import (
	"context"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/rules"
)

// approval says which steps of a run need no approval of their own: its acts in
// its own apps, and one commit.
type approval struct {
	job *job
	// byPerson says that a person with that role approved the request, or the plan that it is a step of.
	byPerson bool
	role     core.Role
	// preparing marks the read-only call whose request may yet ask a person.
	preparing bool

	mu         sync.Mutex
	commitLeft bool
	readable   map[string]bool // the apps that a person has let it read
}

func newApproval(j *job, r *request) *approval {
	a := &approval{job: j, readable: map[string]bool{}}
	if r == nil {
		return a
	}
	req := r.current()
	a.commitLeft, a.byPerson, a.role = j.Risk == core.Commit, req.Decision.Kind == core.ByOperator, approverRole(req, j)
	if req.Decision.Kind == core.ByParent {
		a.byPerson, a.role = r.parent.approval.byPerson, r.parent.approval.role
	}
	return a
}

// isOwn reports whether a step is the very input that the request was approved for.
func (a *approval) isOwn(step aim.Action) bool { return step.Input != nil && step.Input == a.job.Input }

// strays reports whether a step leaves the apps that its request named.
func (a *approval) strays(step aim.Action) bool {
	switch j, in := a.job, step.Input; {
	case a.isOwn(step):
		return false
	case in != nil && !j.entry.Generic && (in.Presses("BACK") || in.Presses("HOME")):
		return false // a plugin may always leave
	case step.AppUnknown:
		return true
	default:
		return step.App != "" && step.App != j.App && !j.entry.Targets(step.App)
	}
}

// covers reports whether a step, which the policy does not deny, may go ahead.
func (a *approval) covers(ctx context.Context, step aim.Action, ruling core.Ruling) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case step.Risk == core.Read && (a.preparing || a.readable[step.App]):
		return true
	case !rules.MayApprove(a.role, ruling.Roles):
		return false // a rule reserves this step for another role
	case ruling.Kind == core.ByRule && ruling.Effect == core.Ask && !a.byPerson:
		return false // a rule wants a person, and none has been asked
	case ruling.Trusted && len(a.job.intent.Flows) > 0:
		return true // a step of the very flow that a rule trusts
	case step.Risk == core.Commit:
		return a.spendCommit(ctx, step)
	case a.isOwn(step), ruling.Effect == core.Allow:
		return true
	case a.byPerson && !step.Strays:
		return true // an act in the apps that the person approved it for
	}
	return a.coversPlanStep(step, ruling)
}

// spendCommit uses up the one commit, if it is for that step. The caller holds the lock.
func (a *approval) spendCommit(ctx context.Context, step aim.Action) bool {
	if !a.isOwn(step) && (step.MustAsk || step.Strays) {
		return false // it types a stored secret, or is in another app
	}
	if group := a.group(ctx); group != nil && (step.Input == nil || !group.inputUsed) {
		group.inputUsed = group.inputUsed || step.Input != nil
		return true // a part of a commit that has been permitted
	}
	if a.job.Input != nil && !a.isOwn(step) {
		return false // the commit is the input that was approved, and no other
	}
	left := a.commitLeft
	a.commitLeft = false
	return left
}

// coversPlanStep reports whether a person who approved this plan approved that step with it.
func (a *approval) coversPlanStep(step aim.Action, ruling core.Ruling) bool {
	return a.job.intent.Roams && a.byPerson && step.Risk != core.Commit && !step.MustAsk && len(ruling.Roles) == 0
}

func (a *approval) letRead(app string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.readable[app] = true
}

// commitGroup is in the context of the steps inside [core.Phone.Commit], under the key of its approval.
type commitGroup struct {
	inputUsed bool // guarded by the approval's lock
}

func (a *approval) group(ctx context.Context) *commitGroup {
	group, _ := ctx.Value(a).(*commitGroup)
	return group
}

func (a *approval) withGroup(ctx context.Context) context.Context {
	return context.WithValue(ctx, a, &commitGroup{})
}
