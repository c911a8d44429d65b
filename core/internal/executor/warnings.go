package executor

import (
	"context"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
)

const (
	changedWarning = "Another input has reached the phone since this was aimed, so the screen may have changed. If it has, this will not run as shown."
	stuckWarning   = "Stuck: the same action was proposed several times running, and the screen has not changed. Look again, try another way, or ask the person."
	stuckAfter     = 3
)

// firstWarnings are those that only a request's first revision has.
func (j *job) firstWarnings(ctx context.Context, req core.Request) (warnings []string, err error) {
	if j.parent == nil && j.Input != nil && !j.caller.IsOperator() &&
		j.e.Phones.Known(j.device).Repeats(j.caller, j.entry.Name+string(j.params), j.Input.On) >= stuckAfter {
		warnings = append(warnings, stuckWarning)
	}
	if j.followUp == nil {
		return warnings, nil
	}
	since, err := j.followUp.Warnings(ctx, req)
	return append(warnings, since...), err
}

// suspectDuplicate notes whether a commit may do again what an earlier one with an unknown outcome did.
func (j *job) suspectDuplicate(ctx context.Context) (err error) {
	if j.Risk == core.Commit {
		req := core.Request{Capability: j.entry.Name, Device: j.device}
		j.describe(&req)
		j.duplicate, err = j.e.Repeats.Suspect(ctx, req, j.hidden)
	}
	return err
}

func (e *Executor) warnWaiting(ctx context.Context, device string) {
	for _, req := range e.Ledger.Open(func(req core.Request) bool { return req.State == core.Pending && req.Device == device }) {
		if r := e.request(req.ID); r != nil {
			r.warnIfScreenChanged(ctx)
		}
	}
}

// warnIfScreenChanged tells the person of a waiting input whose screen is no longer known to be as shown.
func (r *request) warnIfScreenChanged(ctx context.Context) {
	j, seen := r.job.Load(), r.current()
	unwarned := func(req core.Request) bool {
		return req.State == core.Pending && req.Revision == seen.Revision && !slices.Contains(req.Warnings, changedWarning)
	}
	mayHaveChanged := j.recovered && seen.Target != nil ||
		j.Input != nil && j.Input.DependsOnScreen() && !r.e.Phones.Known(j.device).Current(j.Input.On)
	if !mayHaveChanged || !unwarned(seen) {
		return
	}
	_ = r.change(ctx, func(req *core.Request) error { // the recheck holds whether or not this is written
		if !unwarned(*req) {
			return ledger.ErrMoved
		}
		req.Warnings = append(slices.Clip(req.Warnings), changedWarning)
		return nil
	})
}
