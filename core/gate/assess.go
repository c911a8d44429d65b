package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const prepareTimeout = 2 * time.Minute // hashing a large file takes a while

// assess works out what a job would really do. It changes nothing on the phone.
// An [ending] is an outcome for the journal; any other error refuses the proposal.
func (r *Runtime) assess(ctx context.Context, j *job, parent *run) error {
	j.deed = declaredDeed(j)
	if err := r.refuseDenied(j, j.deed); err != nil {
		j.hidden = append(j.hidden, secrets.Unread(j.params)...)
		return err
	}
	if err := r.prepare(ctx, j); err != nil {
		return err
	}
	if j.intent.Input == nil && !j.intent.InForeground {
		return nil
	}
	ph, err := r.phone(ctx, j.device)
	if err != nil {
		return err
	}
	if j.intent.Input == nil {
		on, err := r.see(ctx, ph, stateOnly)
		if err == nil {
			j.app, j.appUnknown = on.app(), on.app() == ""
		}
		return err
	}
	return r.assessInput(ctx, j, ph, parent)
}

// declaredDeed is what a job is by its capability's word and its Prepare's.
func declaredDeed(j *job) deed {
	d := deed{
		risk:    higher(leastRisk(j.entry.Capability), j.intent.Risk),
		summary: cmp.Or(j.intent.Summary, plainSummary(j)),
		why:     j.intent.Why,
		app:     j.intent.App,
	}
	if apps := j.entry.Plugin.TargetApps; d.app == "" && len(apps) > 0 {
		d.app, d.alsoShown = apps[0], apps[1:]
	}
	if d.why == "" && j.entry.RequiresApproval {
		d.why = j.entry.Name + " requires approval"
	}
	return d
}

// prepare runs the capability's Prepare with a read-only phone.
func (r *Runtime) prepare(ctx context.Context, j *job) error {
	j.hidden = slices.Concat(j.hidden, secrets.InParams(j.entry.Capability, j.params), r.vault.GivenCodes())
	if j.entry.Prepare != nil {
		x := r.newRun(ctx, j, nil)
		x.preparing = true
		intent, err := contain(x, prepareTimeout, j.entry.Prepare)
		if j.hidden = append(j.hidden, x.learnt...); err != nil {
			j.hidden = append(j.hidden, secrets.Unread(j.params)...)
			return x.withholdRefusal(ctx, err)
		}
		j.intent = intent
		if in := intent.Input; in != nil && in.Kind == adb.Type {
			j.hidden = append(j.hidden, secrets.ToType(in.Text, nil)...)
		}
	}
	switch {
	case j.intent.Input != nil && j.device == "":
		return core.Errorf(core.Invalid, "%s makes an input, but is declared as needing no phone; tell its author", j.entry.Name)
	case j.intent.Input == nil && j.entry.Run == nil:
		return core.Errorf(core.Invalid, "%s has nothing to run; tell its author", j.entry.Name)
	}
	j.deed = declaredDeed(j)
	j.private = j.intent.Private && !j.needsScreen() && r.locked(ctx, j)
	return nil
}

func (r *Runtime) assessInput(ctx context.Context, j *job, ph phone, parent *run) error {
	in := *j.intent.Input
	j.risk = higher(j.risk, core.Act)
	var recent *sight
	if parent != nil {
		recent = parent.lastSight()
	}
	var from view
	if j.entry.Generic && !j.edited {
		var err error
		if from, err = r.lastView(ctx, j.caller, ph); err != nil {
			return err
		}
	}
	d, err := r.aim(ctx, j, ph, in, recent, from)
	if err != nil {
		j.summary = cmp.Or(j.intent.Summary, verbs[in.Kind])
		j.app = cmp.Or(d.app, j.app)
		return err
	}
	j.adopt(d)
	return nil
}

// adopt takes on a judged input, which can raise a job's risk but never lower it.
func (j *job) adopt(d deed) {
	if j.risk.Above(d.risk) {
		d.risk, d.why = j.risk, j.why
	}
	if j.intent.Summary != "" {
		d.summary = j.intent.Summary
	}
	if s := d.shot; s != nil && s.intoPassword() {
		j.hidden = slices.Concat(j.hidden, secrets.ToType(s.input.Text, s.on.Tree))
	}
	j.deed = d
}

// describe writes what the operator reads.
func (r *Runtime) describe(req *core.Request, j *job) {
	req.Risk, req.App, req.Binding = j.risk, j.app, j.intent.Binding
	r.vault.Describe(req, j.wording(req), j.hidden)
	req.Why, req.Warnings = j.hidden.ScrubMessage(j.why), j.hidden.ScrubAll(j.intent.Warnings)
	if j.duplicate != "" {
		req.Warnings = append(req.Warnings, j.duplicate)
	}
	req.Target, req.Unrecognised = nil, unrecognised(j)
	if j.shot != nil {
		req.Target = j.shot.target()
		req.Warnings = append(req.Warnings, j.shot.warnings()...)
	}
	if printable.Disguised(req.Reason) || slices.ContainsFunc(secrets.StringsIn(j.params), printable.Disguised) {
		req.Warnings = append(req.Warnings, "It holds control or invisible characters, shown here as escapes.")
	}
}

// plainSummary serves capabilities that write none of their own.
func plainSummary(j *job) string {
	if len(j.params) <= len("{}") {
		return "Run " + j.entry.Name
	}
	return fmt.Sprintf("Run %s with %s", j.entry.Name, j.hidden.ScrubJSON(j.params))
}
