package gate

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// phoneHandle is the [core.Phone] of one run.
type phoneHandle struct{ x *run }

func (h phoneHandle) known() phone {
	s := h.x.r.station(h.x.job.device)
	return phone{s.known.Load(), s}
}

// step runs f as one use of the handle, once the phone is there and nothing holds the request.
func (h phoneHandle) step(ctx context.Context, of core.Risk, f func(context.Context, phone) error) error {
	x := h.x
	ctx, done, err := x.enter(ctx)
	if err != nil {
		return err
	}
	defer done()
	if of != core.Read {
		x.stepping.Lock()
		defer x.stepping.Unlock()
	}
	if x.job.risk == core.Read {
		of = core.Read // permit refuses the change; there is no need to queue for that
	}
	if err := x.await(ctx, of); err != nil {
		return err
	}
	ph, err := x.r.phone(ctx, x.job.device)
	if err != nil {
		return err
	}
	return f(ctx, ph)
}

func (h phoneHandle) Info() core.Device { return h.known().Info() }

func (h phoneHandle) Look(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, error) {
	var permitted *adb.Observation
	err := h.step(ctx, core.Read, func(ctx context.Context, ph phone) error {
		look, s, err := h.x.r.observe(ctx, ph, opts)
		if err != nil {
			return err
		}
		d := s.deed(core.Read)
		d.summary, d.shot = "Read the screen of "+h.x.r.appName(s.app()), &shot{on: s}
		if d.appUnknown {
			d.summary = "Read the screen"
		}
		return h.x.permit(ctx, d, func(context.Context, deed) error {
			if last := h.x.lastSight(); opts.Tree || !last.current(ph) {
				h.x.saw(s)
			}
			h.x.r.wantStrings(h.x.job, ph, s)
			look.Tree = h.x.r.inEnglish(h.x.ctx, h.x.job, look.Tree)
			permitted = look
			h.x.codes.Store(&s.codes)
			return nil
		})
	})
	return permitted, err
}

func (h phoneHandle) Shown(ctx context.Context, look *adb.Observation, scale float64) error {
	return h.step(ctx, core.Read, func(ctx context.Context, ph phone) error {
		s := h.x.lastSight()
		if s == nil || !s.At.Equal(look.At) {
			s = sightOf(core.Snapshot{State: look.State, Tree: look.Tree, At: look.At})
		}
		return h.x.r.showLook(ctx, h.x.job.caller, ph, s, scale)
	})
}

func (h phoneHandle) Locate(ctx context.Context, look *adb.Observation, locator string) (spot core.Spot, err error) {
	err = h.step(ctx, core.Read, func(ctx context.Context, ph phone) error {
		spot, _, err = h.x.r.locate(ctx, h.x.job, ph, look, locator)
		return err
	})
	return spot, err
}

func (h phoneHandle) Do(ctx context.Context, in core.Input) error {
	x := h.x
	return h.step(ctx, core.Act, func(ctx context.Context, ph phone) error {
		d, err := h.aim(ctx, ph, in)
		if err != nil {
			return err
		}
		if openers := x.openers(ctx, d.shot); len(openers) > 0 {
			d.shot.openers = openers
			if d, err = x.r.judge(ctx, ph, d.shot); err != nil {
				return err
			}
		}
		if d.shot != x.job.shot && in.Kind == adb.Type && secrets.MayBeSecret(in.Text, d.shot.on.Tree) {
			x.redact(ctx, secrets.Typing(in.Text, d.shot.on.Tree))
		}
		return x.permit(ctx, d, func(ctx context.Context, d deed) error {
			if err := x.r.checkHolds(ctx, x.job); err != nil { // aiming takes seconds
				return fmt.Errorf("stopped before the next input: %v", err) //nolint:errorlint // no longer a hold
			}
			filled, err := x.r.vault.Use(ctx, d.shot.input)
			if err != nil {
				return err
			}
			return x.send(ctx, d, func(ctx context.Context) error {
				// Cutting an input short would only turn a known outcome into an unknown one.
				ctx, cancel := until(context.WithoutCancel(ctx), x.r.life)
				defer cancel()
				return x.r.vault.Values().ScrubError(h.known().Rig().Send(ctx, filled))
			})
		})
	})
}

// aim returns what an input is on the phone now: the approved deed itself if
// this is the request's own input, else a new one.
func (h phoneHandle) aim(ctx context.Context, ph phone, in core.Input) (deed, error) {
	x, r, j := h.x, h.x.r, h.x.job
	seen := x.lastSight()
	if j.shot != nil && j.shot.on.current(ph) && reflect.DeepEqual(&in, j.intent.Input) {
		if j.shot.on.recent(ph) {
			return j.deed, nil
		}
		d, err := h.confirm(ctx, ph, j.deed)
		if err == nil && d.risk.Above(j.risk) {
			return d, ends(core.Stale, "it now needs more approval than it has: %s", d.why)
		}
		*j.shot = *d.shot
		return j.deed, err
	}

	from, err := x.aimsFrom(ctx, ph)
	if err != nil {
		return deed{}, err
	}
	d, err := r.aim(ctx, j, ph, in, seen, from)
	if err != nil {
		return d, err
	}
	on := d.shot.on
	if !usable(j, on.State) || !on.current(ph) || on.read.IsZero() {
		return d, errors.New("the phone is locked or asleep; ask the person to unlock it")
	}
	if commits := d.risk == core.Commit || x.group(ctx) != nil; !commits || !risk.NeedsTree(in.Input) {
		return d, nil
	}
	// The plugin chose to commit on the screen that it last read. It must still be that one.
	if seen.current(ph) && seen.Tree != nil && on.Tree != nil && !seen.same(on) {
		return d, errTextChanged
	}
	if on.byPixels || !on.recent(ph) {
		d.risk = core.Commit
		return h.confirm(ctx, ph, d)
	}
	return d, nil
}

// aimsFrom is the screen that a run's next input is aimed from: for a generic tool its agent's, and for a plugin its own.
func (x *run) aimsFrom(ctx context.Context, ph phone) (view, error) {
	if x.job.entry.Generic {
		return x.r.lastView(ctx, x.job.caller, ph)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.view, nil
}

var errTextChanged = ends(core.Stale, "the screen's text changed just before the committing step; look again")

// confirm rechecks a deed in the middle of a run, where it cannot go back to a person.
func (h phoneHandle) confirm(ctx context.Context, ph phone, was deed) (deed, error) {
	on, err := h.x.r.see(ctx, ph, was.shot.needs(was.risk))
	if err != nil {
		return was, err
	}
	d, changes, err := h.x.r.recheck(ctx, h.x.job.caller, ph, was, on)
	if err == nil && len(changes) > 0 {
		err = errTextChanged
	}
	return d, err
}

func (h phoneHandle) Commit(ctx context.Context, summary string, step func(context.Context) error) error {
	x := h.x
	if x.group(ctx) != nil {
		return step(ctx)
	}
	if x.ctx.Err() != nil {
		return errOver
	}
	ctx, cancel := until(ctx, x.ctx)
	defer cancel()
	return x.permit(ctx, deed{risk: core.Commit, summary: summary, app: x.job.app}, func(ctx context.Context, d deed) error {
		if d.shot != nil { // a person approved it, and the screen was read again
			x.saw(d.shot.on)
		}
		return step(context.WithValue(ctx, commitGroupKey{}, &commitGroup{run: x}))
	})
}

func (h phoneHandle) Wake(ctx context.Context) error {
	return h.guard(ctx, adb.Effect{Level: adb.Act, Summary: "Wake the phone"}, h.known().Rig().Wake)
}

func (h phoneHandle) Device() *adb.Device { return h.known().Rig().Device.Guarded(h.guard) }

func (h phoneHandle) guard(ctx context.Context, e adb.Effect, do func(context.Context) error) error {
	d := deed{risk: core.RiskOf(e.Level), summary: e.Summary, app: e.App, alsoShown: e.Owners}
	return h.step(ctx, d.risk, func(ctx context.Context, _ phone) error {
		d.private = e.Private && h.x.readsPastLock(ctx)
		return h.x.permit(ctx, d, func(ctx context.Context, d deed) error { return h.x.send(ctx, d, do) })
	})
}
