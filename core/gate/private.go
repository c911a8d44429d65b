package gate

import (
	"context"

	"github.com/tapgate/tapgate/core"
)

// locked reports whether a job would reach past a phone's lock screen. In doubt, it would.
func (r *Runtime) locked(ctx context.Context, j *job) bool {
	if j.device == "" || j.caller.isOperator() {
		return false
	}
	ph, err := r.phone(ctx, j.device)
	if err != nil {
		return true
	}
	state, err := ph.Rig().Device.State(ctx)
	return err != nil || state.Locked
}

// readsPastLock reports whether a private read that the run's request did not declare needs a ruling of its own.
func (x *run) readsPastLock(ctx context.Context) bool {
	j := x.job
	switch {
	case x.preparing:
		x.readPrivate.Store(true)
		return false // its request is ruled on, and its refusal withheld
	case j.intent.Private, j.risk == core.Commit, j.needsScreen(), x.byPerson():
		return false // it has been ruled on
	case j.entry.IsWorker() && j.caller.Channel == core.Task:
		return false // its result reaches no agent
	}
	return x.r.locked(ctx, j)
}

// withholdRefusal keeps a refusal from listing contacts or files, where reading them would have asked.
func (x *run) withholdRefusal(ctx context.Context, refusal error) error {
	if !x.readPrivate.Load() || !x.r.locked(ctx, x.job) {
		return refusal
	}
	d := x.job.deed
	d.private = true
	if ruling, err := x.r.consult(ctx, x.job, d, true); err == nil && ruling.Effect == core.Allow {
		return refusal
	}
	return core.Errorf(core.Forbidden, "%s cannot be done with those parameters, and the reason is private while the phone is locked; "+
		"give an exact name, number or path, or ask the person to unlock it", x.job.entry.Name)
}
