package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// commitGroup is in the context of the steps inside [core.Phone.Commit].
type commitGroup struct {
	run       *run
	inputUsed bool // guarded by run.mu
}

type commitGroupKey struct{}

func (x *run) group(ctx context.Context) *commitGroup {
	if g, ok := ctx.Value(commitGroupKey{}).(*commitGroup); ok && g.run == x {
		return g
	}
	return nil
}

// permit carries out one step if the request's approval covers it, and
// otherwise once a person has approved it as a child request. do gets the deed
// as it stands after any recheck.
func (x *run) permit(ctx context.Context, d deed, do func(context.Context, deed) error) error {
	if d.risk != core.Read && (x.ticket == nil || x.job.risk == core.Read) {
		return core.Errorf(core.Forbidden, "%s may only read the phone here, and tried to: %s", x.job.entry.Name, d.summary)
	}
	if err := x.r.refuseDenied(x.job, d); err != nil {
		return err
	}
	inScope := x.inScope(d)
	ruling, err := x.r.consult(ctx, x.job, d, x.job.entry.Generic || !inScope)
	switch {
	case err != nil:
		return err
	case x.covers(ctx, d, ruling, inScope):
		return do(ctx, d)
	case x.ticket == nil:
		return core.Errorf(core.Forbidden, "reading this screen needs a person's approval (%s); use a tool, which can ask", ruling.By)
	}
	if d.risk == core.Commit && d.why == "" {
		d.why = "no approval covers this committing step"
	}
	_, err = x.askFor(ctx, d, ruling, nil, do)
	if err == nil && d.risk == core.Read {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.readable[d.app] = true
	}
	return err
}

// inScope reports whether a step stays where its request said that it would.
func (x *run) inScope(d deed) bool {
	j := x.job
	switch s := d.shot; {
	case s != nil && s == j.shot:
		return true
	case s != nil && !j.entry.Generic && (s.presses("BACK") || s.presses("HOME")):
		return true // a plugin may always leave
	case d.appUnknown:
		return false
	}
	return d.app == "" || d.app == j.app || j.targets(d.app)
}

// approver is the role of the person who approved the request or the plan that it is a step of.
func (x *run) approver() (role core.Role, byPerson bool) {
	if x.ticket == nil {
		return "", false
	}
	d := x.ticket.request().Decision
	if d.Kind == core.ByParent {
		return x.ticket.parent.approver()
	}
	return cmp.Or(d.Role, x.job.caller.role), d.Kind == core.ByOperator
}

func (x *run) byPerson() bool {
	_, byPerson := x.approver()
	return byPerson
}

// covers reports whether a step needs no approval of its own. It uses up the one commit.
func (x *run) covers(ctx context.Context, d deed, ruling core.Ruling, inScope bool) bool {
	approvedInput := d.shot != nil && d.shot == x.job.shot
	role, byPerson := x.approver()
	x.mu.Lock()
	readable := d.risk == core.Read && (x.preparing || x.readable[d.app])
	x.mu.Unlock()
	switch {
	case readable:
		return true
	case !mayApprove(role, ruling.Roles):
		return false // a rule reserves this step for another role
	case ruling.Kind == core.ByRule && ruling.Effect == core.Ask && !byPerson:
		return false // a rule wants a person, and none has been asked
	case d.risk != core.Commit:
		return approvedInput || ruling.Effect == core.Allow || inScope && byPerson || x.coversStep(d, ruling)
	case !approvedInput && (d.mustAsk || !inScope):
		return false
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if g := x.group(ctx); g != nil && (d.shot == nil || !g.inputUsed) {
		g.inputUsed = g.inputUsed || d.shot != nil
		return true
	}
	if !x.commitLeft || x.job.shot != nil && !approvedInput {
		return false
	}
	x.commitLeft = false
	return true
}

// coversStep reports whether a person who approved this plan approved that step with it.
func (x *run) coversStep(d deed, ruling core.Ruling) bool {
	return x.job.intent.Roams && x.byPerson() && d.risk != core.Commit && !d.mustAsk && len(ruling.Roles) == 0
}

// askFor puts one step, or a question, to a person as a child request. The
// parent's clock stops and its phone is free meanwhile.
func (x *run) askFor(ctx context.Context, d deed, ruling core.Ruling, q *core.Question, do func(context.Context, deed) error) (*core.Decision, error) {
	defer x.clock.stop()()
	r, parent := x.r, x.job
	if seen := x.lastSight(); d.shot == nil && d.risk != core.Read && seen != nil && seen.epoch == r.station(parent.device).history.Epoch() {
		d.shot = &shot{on: seen} // the plugin goes on from the screen that it last read
		d.app = cmp.Or(d.app, seen.app())
	}
	d.mustAsk = true
	j := &job{caller: parent.caller, entry: parent.entry, device: parent.device, hidden: x.hiddenValues(), deed: d, inline: true, params: stepParams(d)}
	j.intent.Summary = d.summary
	j.intent.Details = []string{"A step of: " + x.ticket.request().Summary}
	if q == nil {
		if err := r.suspectDuplicate(ctx, j); err != nil {
			return nil, err
		}
	}
	req := r.newRequest(j, x)
	req.Reason = x.ticket.request().Reason
	r.describe(&req, j)
	ask(&req, ruling)
	if q != nil {
		req.Options = q.Options
		if q.Timeout > 0 {
			req.ExpiresAt = now().Add(q.Timeout)
		}
	}
	_, t, err := r.record(ctx, req, j, "", x)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { t.stop(context.Cause(ctx)) })()
	r.setNote(ctx, x.ticket, "a step waits for a person as request "+t.id)
	cleared := r.clear(t)
	r.setNote(ctx, x.ticket, "")
	if !cleared {
		return nil, stepError(t.request())
	}
	// The outcome is recorded even if do is a plugin's code, and panics.
	err = fmt.Errorf("the step was cut off; %w", core.ErrUnknown)
	defer func() {
		r.settle(t, nil, q == nil && d.risk != core.Read && sent(err), conclude(j.hidden.ScrubError(err), false))
	}()
	err = do(ctx, t.work().deed)
	return t.request().Decision, err
}

func stepParams(d deed) json.RawMessage {
	if d.shot == nil || d.shot.input.Kind == "" {
		return json.RawMessage("{}")
	}
	params, _ := json.Marshal(d.shot.input) // plain data always encodes
	return params
}

// stepError is what a parent hears of a child that did not succeed.
func stepError(child core.Request) error {
	state := child.State
	if !state.Settled() {
		state = core.Failed
	}
	return ends(state, "the step %s (request %s) is %s: %s", child.Summary, child.ID, state, child.Error)
}

func (x *run) hiddenValues() secrets.Values {
	x.mu.Lock()
	defer x.mu.Unlock()
	return append(append(secrets.Values{}, x.learnt...), x.job.hidden...)
}

// await makes a step wait until nothing holds its request and, if it changes
// the phone, until the phone is its own.
func (x *run) await(ctx context.Context, of core.Risk) error {
	t := x.ticket
	if t == nil {
		return nil
	}
	j := *x.job
	j.risk = of
	defer x.clock.stop()()
	ctx, cancel := context.WithTimeoutCause(ctx, x.r.config().Approval.Timeout,
		ends(core.Expired, "it was held up for longer than a request may wait"))
	defer cancel()
	for {
		news := x.r.holds.next()
		err := x.r.checkHolds(ctx, &j)
		if err == nil && j.needsTurn() {
			var waited bool
			if waited, err = t.turn.take(ctx); waited && err == nil {
				continue
			}
		}
		h, held := errors.AsType[*hold](err)
		if !held {
			x.r.setNote(ctx, t, "")
			return err
		}
		x.r.setNote(ctx, t, h.note)
		if err := endure(ctx, t, h, news); err != nil {
			return err
		}
	}
}

// send does one thing to the phone, and keeps account of what may have happened.
func (x *run) send(ctx context.Context, d deed, do func(context.Context) error) (err error) {
	if d.risk == core.Read {
		return do(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if d.shot == nil || d.shot != x.job.shot {
		began := time.Now()
		if err := x.record(ctx, d.summary); err != nil {
			return err
		}
		defer func() {
			if !sent(err) {
				x.unrecord(context.WithoutCancel(ctx))
			}
		}()
		if d.shot != nil && time.Since(began) > slowestRecord {
			return ends(core.Stale, "the journal was so slow that the screen may have moved on; look again")
		}
	}
	c, history := x.job.caller, &x.r.station(x.job.device).history
	history.Changed(c.seat(), c.Name)
	defer func() {
		made := view{known: true, epoch: history.Changed(c.seat(), c.Name)}
		if d.shot != nil && d.shot.input.Kind != "" && sent(err) {
			x.r.connections.setView(c.seat()+x.job.device, made)
			if !c.isOperator() {
				x.r.judges.typed.note(x.job.device, d.shot)
			}
			x.mu.Lock()
			x.view = made
			x.mu.Unlock()
		}
		if x.job.needsScreen() || x.job.entry.Generic {
			x.r.warnSpoiled(context.WithoutCancel(ctx), x.job.device)
		}
	}()

	x.mu.Lock()
	ran, committed := x.ran, x.committed
	x.ran, x.committed = true, committed || d.risk == core.Commit || x.group(ctx) != nil
	x.mu.Unlock()
	if err = do(ctx); !sent(err) {
		x.mu.Lock()
		x.ran, x.committed = ran, committed
		x.mu.Unlock()
	}
	return err
}

const (
	// maxInputs bounds a run, and so its record.
	maxInputs = 1000
	// slowestRecord is how long an aimed input may wait for the journal.
	slowestRecord = 5 * time.Second
)

// record adds an input to the request's record before it is sent.
func (x *run) record(ctx context.Context, summary string) error {
	summary = append(x.hiddenValues(), x.r.vault.Values()...).Scrub(summary)
	_, err := x.r.change(ctx, x.ticket.id, update{actor: runtimeActor, apply: func(req *core.Request) error {
		if len(req.Inputs) >= maxInputs {
			return core.Errorf(core.Limited, "%s has sent %d inputs, which is the limit for one request", req.Capability, maxInputs)
		}
		req.Inputs = append(slices.Clip(req.Inputs), summary)
		return nil
	}})
	return err
}

// unrecord takes back an input that was not sent after all. If that fails, the record errs on the safe side.
func (x *run) unrecord(ctx context.Context) {
	_, _ = x.r.change(ctx, x.ticket.id, update{actor: runtimeActor, apply: func(req *core.Request) error {
		req.Inputs = req.Inputs[:max(0, len(req.Inputs)-1)]
		return nil
	}})
}

// sent reports whether a change that returned err may have reached the phone.
func sent(err error) bool { return err == nil || isUnknown(err) || errors.Is(err, adb.ErrMismatch) }

func isUnknown(err error) bool {
	return errors.Is(err, adb.ErrCutOff) || errors.Is(err, core.ErrUnknown)
}

// stepped takes note of a finished child capability.
func (x *run) stepped(result core.Result, ran, doubtful bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.previous = append(x.previous, result)
	x.ran, x.committed = x.ran || ran, x.committed || doubtful
}
