package executor

import (
	"context"
	"fmt"
	"reflect"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// phoneHandle is the [core.Phone] of one run.
type phoneHandle struct{ x *run }

func (h phoneHandle) link() *fleet.Phone { return h.x.e.Phones.Known(h.x.job.device).Link() }

// step runs f as one use of the handle, once the phone is there and nothing holds the request.
func (h phoneHandle) step(ctx context.Context, of core.Risk, f func(context.Context, aim.Aimer) error) error {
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
	if x.job.Risk == core.Read {
		of = core.Read // permit refuses the change; there is no need to queue for that
	}
	if err := x.await(ctx, of); err != nil {
		return err
	}
	aimer, err := x.job.aimer(ctx)
	if err != nil {
		return err
	}
	return f(ctx, aimer)
}

func (h phoneHandle) Info() core.Device { return h.link().Info() }

func (h phoneHandle) Look(ctx context.Context, opts adb.ObserveOptions) (permitted *adb.Observation, err error) {
	x := h.x
	err = h.step(ctx, core.Read, func(ctx context.Context, aimer aim.Aimer) error {
		look, s, err := aimer.Phone.Observe(ctx, opts)
		if err != nil {
			return err
		}
		reading := aim.ActionOn(s, core.Read)
		reading.Summary, reading.Input = "Read the screen", &aim.Input{On: s}
		if !reading.AppUnknown {
			reading.Summary += " of " + x.e.Evidence.AppName(s.App())
		}
		return x.permit(ctx, reading, func(aim.Action) error {
			if last, _ := x.lastSeen(); opts.Tree || !aimer.Phone.Current(last) {
				x.saw(s)
			}
			x.e.Evidence.WantStrings(aimer.Phone, s)
			look.Tree = x.e.Evidence.InEnglish(x.ctx, aimer.Phone.ID, x.job.entry, look.Tree)
			x.mu.Lock()
			defer x.mu.Unlock()
			permitted, x.codes = look, s.Codes
			return nil
		})
	})
	return permitted, err
}

func (h phoneHandle) Shown(ctx context.Context, look *adb.Observation, scale float64) error {
	return h.step(ctx, core.Read, func(ctx context.Context, aimer aim.Aimer) error {
		s, _ := h.x.lastSeen()
		if s == nil || !s.At.Equal(look.At) {
			s = observe.ScreenOf(core.Snapshot{State: look.State, Tree: look.Tree, At: look.At})
		}
		return aimer.Phone.Show(ctx, aimer.Caller, s, scale)
	})
}

func (h phoneHandle) Locate(ctx context.Context, look *adb.Observation, locator string) (spot core.Spot, err error) {
	err = h.step(ctx, core.Read, func(ctx context.Context, aimer aim.Aimer) error {
		spot, _, err = aimer.Locate(ctx, look, locator)
		return err
	})
	return spot, err
}

func (h phoneHandle) Do(ctx context.Context, in core.Input) error {
	x := h.x
	return h.step(ctx, core.Act, func(ctx context.Context, aimer aim.Aimer) error {
		step, err := h.aim(ctx, aimer, in)
		if err != nil {
			return err
		}
		if tree := step.Input.On.Tree; !x.approval.isOwn(step) && in.Kind == adb.Type && secrets.MayBeSecret(in.Text, tree) {
			x.redact(ctx, secrets.Typing(in.Text, tree))
		}
		return x.permit(ctx, step, func(step aim.Action) error {
			if err := x.job.checkHolds(ctx); err != nil { // aiming takes seconds
				return fmt.Errorf("stopped before the next input: %v", err) //nolint:errorlint // no longer a hold
			}
			filled, err := x.e.Vault.Use(ctx, step.Input.Input)
			if err != nil {
				return err
			}
			return x.send(ctx, step, func(ctx context.Context) error {
				// Cutting an input short would only turn a known outcome into an unknown one.
				ctx, cancel := wait.Until(context.WithoutCancel(ctx), x.e.Running)
				defer cancel()
				return x.e.Vault.Values().ScrubError(h.link().Rig().Send(ctx, filled))
			})
		})
	})
}

// aim returns what an input is on the phone now: the approved action itself if
// this is the request's own input, and otherwise a new one.
func (h phoneHandle) aim(ctx context.Context, aimer aim.Aimer, in core.Input) (step aim.Action, err error) {
	x, j := h.x, h.x.job
	if j.Input != nil && aimer.Phone.Current(j.Input.On) && reflect.DeepEqual(&in, j.intent.Input) {
		now, err := aimer.Confirm(ctx, j.Action)
		switch {
		case err != nil:
			return step, err // the approved input stays as it was, so that trying again is refused again
		case now.Risk.Above(j.Risk):
			return step, ledger.Ends(core.Stale, "it now needs more approval than it has: %s", now.Why)
		case now.Input != j.Input:
			*j.Input = *now.Input
		}
		return j.Action, nil
	}
	seen, from := x.lastSeen()
	if j.entry.Generic { // a tool acts on what its agent saw, and a plugin on what it saw itself
		if from, err = aimer.Phone.LastView(ctx, j.caller); err != nil {
			return step, err
		}
	}
	if step, err = aimer.AimStep(ctx, in, seen, from, x.approval.group(ctx) != nil); err != nil {
		return step, err
	}
	step.Input.FormOpeners = h.formOpeners(ctx, step.Input)
	if len(step.Input.FormOpeners) > 0 {
		return aimer.Assess(ctx, step.Input)
	}
	return step, nil
}

// formOpeners are the controls that a step may take, on its plugin's word, to only
// open a form: for a tap in the plugin's own app, on the way to its approved commit.
func (h phoneHandle) formOpeners(ctx context.Context, in *aim.Input) (selectors []screen.Selector) {
	x, target := h.x, in.Node()
	commitAhead := x.job.Risk == core.Commit && !x.effectsSoFar().committed && x.approval.group(ctx) == nil
	if !commitAhead || in.Kind != adb.Tap || target == nil || !x.job.entry.Targets(target.Package) {
		return nil
	}
	for _, l := range x.job.entry.Plugin.Locators {
		if l.Opens {
			selectors = append(selectors, l.Selectors...)
		}
	}
	return selectors
}

func (h phoneHandle) Commit(ctx context.Context, summary string, parts func(context.Context) error) error {
	x := h.x
	if x.approval.group(ctx) != nil {
		return parts(ctx)
	}
	if x.ctx.Err() != nil {
		return errOver
	}
	ctx, cancel := wait.Until(ctx, x.ctx)
	defer cancel()
	return x.permit(ctx, aim.Action{Risk: core.Commit, Summary: summary, App: x.job.App}, func(step aim.Action) error {
		if step.Input != nil { // a person approved it, and the screen was read again
			x.saw(step.Input.On)
		}
		return parts(x.approval.withGroup(ctx))
	})
}

func (h phoneHandle) Wake(ctx context.Context) error {
	return h.guard(ctx, adb.Effect{Risk: core.Act, Summary: "Wake the phone"}, h.link().Rig().Wake)
}

func (h phoneHandle) Device() *adb.Device { return h.link().Rig().Device.Guarded(h.guard) }

func (h phoneHandle) guard(ctx context.Context, effect adb.Effect, do func(context.Context) error) error {
	step := aim.Action{Risk: effect.Risk, Summary: effect.Summary, App: effect.App, AlsoShown: effect.Owners}
	return h.step(ctx, step.Risk, func(ctx context.Context, _ aim.Aimer) error {
		step.Private = effect.Private && h.x.readsPastLock(ctx)
		return h.x.permit(ctx, step, func(step aim.Action) error { return h.x.send(ctx, step, do) })
	})
}

// readsPastLock reports whether a private read that the run's request did not declare needs a ruling of its own.
func (x *run) readsPastLock(ctx context.Context) bool {
	switch j := x.job; {
	case x.approval.preparing:
		x.readPrivate.Store(true)
		return false // its request is ruled on, and its wording withheld
	case j.intent.Private, j.Risk == core.Commit, j.needsScreen(), x.approval.byPerson:
		return false // it has been ruled on
	case j.entry.IsWorker() && j.caller.Channel == core.Task:
		return false // its result reaches no agent
	default:
		return j.reader().PastLock(ctx)
	}
}
