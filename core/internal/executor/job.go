package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/privacy"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const prepareTimeout = 2 * time.Minute // hashing a large file takes a while

// job is what an approval is for. Once its request is recorded it is replaced whole,
// except that its run brings its Input up to a screen that has been confirmed.
type job struct {
	e        *Executor
	revision int

	// What was proposed. hidden is what must be kept out of all that is recorded or shown.
	caller   session.Caller
	entry    *registry.Entry
	device   string
	params   json.RawMessage
	reason   string
	deferred bool
	began    time.Time
	hidden   secrets.Values

	// What it would do.
	aim.Action
	intent       core.Intent   // as its Prepare says
	resolved     policy.Params // the parameters as rules see them
	readPastLock bool          // its Prepare read what its agent may not read unasked
	duplicate    repeats.Duplicate

	// Where it comes from, if not straight from its agent.
	parent        *run                   // the run that it is a step of
	inline        func(aim.Action) error // all that this step does, if it is no capability
	followUp      *followup.FollowUp     // a person's retry or undo
	undoOf        string                 // the request that it takes back
	aimedByPerson bool                   // on the screen that they see, rather than the agent's
	recovered     bool                   // from the journal after a restart, and not yet prepared
}

// makeStepOf makes it a step of a run, whose secrets then stay out of its links too.
func (j *job) makeStepOf(parent *run) {
	j.parent = parent
	j.hidden = append(j.hidden, parent.hidden().InLinks(j.params)...)
}

func (j *job) proposal() repeats.Proposal {
	return repeats.Proposal{Caller: j.caller, Capability: j.entry.Name, Device: j.device, Params: j.params, Deferred: j.deferred, UndoOf: j.undoOf}
}

func (j *job) changesPhone() bool { return j.device != "" && j.Risk != core.Read }

// needsScreen reports whether it has to wait for an awake, unlocked phone.
func (j *job) needsScreen() bool {
	return j.changesPhone() && (j.Input != nil || j.intent.UsesScreen || !j.entry.Headless)
}

func (j *job) subject() rules.Subject {
	return rules.Subject{Caller: j.caller, Entry: j.entry, Device: j.device, Flows: j.flows(), Params: j.resolved}
}

// flows are those that a job runs, or is a direct step of. Trust in a flow ends
// where its hash does: at a file that a tool reads on this computer.
func (j *job) flows() []string {
	if j.parent == nil || len(j.intent.Flows) > 0 || j.entry.Generic && j.intent.Binding != "" {
		return j.intent.Flows
	}
	return j.parent.job.intent.Flows
}

func (j *job) consult(ctx context.Context, a aim.Action) (core.Ruling, error) {
	return j.e.Rules.Consult(ctx, j.subject(), a)
}

func (j *job) reader() privacy.Reader {
	return privacy.Reader{Subject: j.subject(), Rules: j.e.Rules, Phones: j.e.Phones}
}

func (j *job) denied(a aim.Action) error { return j.e.Rules.Denied(j.subject(), a) }

func (j *job) checkHolds(ctx context.Context) error {
	return j.e.Holds.Check(ctx, j.caller, j.device, j.changesPhone())
}

// aimer aims on the job's phone, if that is there.
func (j *job) aimer(ctx context.Context) (aim.Aimer, error) {
	ph, err := j.e.Phones.Find(ctx, j.device)
	return aim.Aimer{Phone: ph, Evidence: j.e.Evidence, Vault: j.e.Vault, Caller: j.caller, Entry: j.entry, Denied: j.denied}, err
}

// assess works out what a job would really do. It changes nothing on the phone.
// A [ledger.Ending] is an outcome for the journal; any other error refuses the proposal.
func (j *job) assess(ctx context.Context) error {
	j.Action = j.declared()
	if err := j.denied(j.Action); err != nil {
		j.hidden = append(j.hidden, secrets.Unread(j.params)...)
		return err
	}
	if err := j.prepare(ctx); err != nil {
		return err
	}
	if j.intent.Input == nil && !j.intent.InForeground {
		return nil
	}
	aimer, err := j.aimer(ctx)
	if err != nil {
		return err
	}
	if j.intent.Input != nil {
		return j.assessInput(ctx, aimer, *j.intent.Input)
	}
	on, err := aimer.Phone.See(ctx, observe.StateOnly)
	if err == nil {
		j.App, j.AppUnknown = on.App(), on.App() == ""
	}
	return err
}

// declared is what a job is by its capability's word and its Prepare's.
func (j *job) declared() aim.Action {
	a := aim.Action{Risk: j.entry.LeastRisk().OrHigher(j.intent.Risk), Summary: j.intent.Summary, Why: j.intent.Why, App: j.intent.App}
	if a.Summary == "" {
		a.Summary = "Run " + j.entry.Name
		if len(j.params) > len("{}") {
			a.Summary += fmt.Sprintf(" with %s", j.hidden.ScrubJSON(j.params))
		}
	}
	if apps := j.entry.Plugin.TargetApps; a.App == "" && len(apps) > 0 {
		a.App, a.AlsoShown = apps[0], apps[1:]
	}
	switch {
	case a.Why != "" || !j.entry.RequiresApproval:
	case j.intent.To != "":
		a.Why = "it reaches other people, in your name"
	case j.intent.Replaces != "":
		a.Why = "it changes or removes something of yours"
	default:
		a.Why = "it may reach other people, or be hard to undo"
	}
	return a
}

// prepare runs the capability's Prepare with a read-only phone.
func (j *job) prepare(ctx context.Context) error {
	j.hidden = slices.Concat(j.hidden, secrets.InParams(j.entry.Capability, j.params), j.e.Vault.GivenCodes())
	var readPrivate bool
	if j.entry.Prepare != nil {
		x := newRun(ctx, j, nil)
		x.approval.preparing = true
		intent, err := callPlugin(x, prepareTimeout, j.entry.Prepare)
		j.hidden, readPrivate = x.hidden(), x.readPrivate.Load()
		if err != nil {
			j.hidden = append(j.hidden, secrets.Unread(j.params)...)
			if readPrivate && j.reader().LockedOut(ctx, j.Action) {
				return j.reader().Refusal()
			}
			return err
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
	j.Action, j.resolved = j.declared(), rules.ParamsOf(j.entry, j.params, j.intent.Resolved)
	j.Private = j.intent.Private && !j.needsScreen() && j.reader().PastLock(ctx)
	j.readPastLock = readPrivate && j.reader().LockedOut(ctx, j.Action)
	if err := j.checkDeferrable(); err != nil || j.undoOf == "" {
		return err
	}
	return j.e.FollowUps.CheckUndo(ctx, j.undoOf, j.intent.Replaces)
}

func (j *job) assessInput(ctx context.Context, aimer aim.Aimer, in core.Input) (err error) {
	j.Risk = j.Risk.OrHigher(core.Act)
	var seen *observe.Screen
	if j.parent != nil {
		seen, _ = j.parent.lastSeen()
	}
	var from observe.View
	if j.entry.Generic && !j.aimedByPerson {
		if from, err = aimer.Phone.LastView(ctx, j.caller); err != nil {
			return err
		}
	}
	if j.followUp != nil {
		if in, err = j.followUp.Reaim(ctx, in); err != nil {
			return err
		}
	}
	aimed, err := aimer.Aim(ctx, in, seen, from)
	if err != nil {
		j.Summary, j.App = cmp.Or(j.intent.Summary, aim.Verbs[in.Kind]), cmp.Or(aimed.App, j.App)
		return j.reader().WithholdMatches(ctx, err)
	}
	j.adopt(aimed)
	return nil
}

// adopt takes on a judged input, which can raise a job's risk but never lower it.
func (j *job) adopt(a aim.Action) {
	if j.Risk.Above(a.Risk) {
		a.Risk, a.Why = j.Risk, j.Why
	}
	a.Summary = cmp.Or(j.intent.Summary, a.Summary)
	if in := a.Input; in != nil && in.IntoPassword() {
		j.hidden = slices.Concat(j.hidden, secrets.ToType(in.Text, in.On.Tree))
	}
	j.Action = a
}
