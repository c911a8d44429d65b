package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/config"
	"github.com/tapgate/tapgate/core/policy"
)

// rateUse is when a capability last ran, for any agent, oldest first.
type rateUse struct {
	Runs []time.Time `json:"runs"`
}

// allowance drops the runs that no longer count.
func (u *rateUse) allowance(capability string, limit core.RateLimit) core.Allowance {
	u.Runs = slices.DeleteFunc(u.Runs, func(at time.Time) bool { return time.Since(at) >= limit.Per })
	a := core.Allowance{Capability: capability, Limit: limit.Limit, Remaining: max(0, limit.Limit-len(u.Runs))}
	if len(u.Runs) > 0 {
		a.ResetsAt = u.Runs[max(0, len(u.Runs)-limit.Limit)].Add(limit.Per)
	}
	return a
}

func (u *rateUse) check(capability string, limit core.RateLimit) error {
	if a := u.allowance(capability, limit); a.Remaining == 0 {
		return core.Errorf(core.Limited, "%s has reached its rate limit of %d in %s; try again in %s",
			capability, limit.Limit, limit.Per, roundedUp(time.Until(a.ResetsAt)))
	}
	return nil
}

// budgetUse is what an agent has spent since its window opened.
type budgetUse struct {
	Opened time.Time     `json:"opened"`
	Steps  int           `json:"steps"`
	Time   time.Duration `json:"time"`
}

func (u *budgetUse) refill(b config.Budget) {
	if time.Since(u.Opened) >= b.Window {
		*u = budgetUse{Opened: now()}
	}
}

func (u *budgetUse) check(b config.Budget) error {
	u.refill(b)
	wait := roundedUp(time.Until(u.Opened.Add(b.Window)))
	switch {
	case b.Steps > 0 && u.Steps >= b.Steps:
		return core.Errorf(core.Limited, "your budget of %d steps is used up; it refills in %s", b.Steps, wait)
	case b.Time > 0 && u.Time >= b.Time:
		return core.Errorf(core.Limited, "your budget of %s of phone time is used up; it refills in %s", b.Time, wait)
	}
	return nil
}

func roundedUp(d time.Duration) time.Duration { return d.Truncate(time.Second) + time.Second }

func (r *Runtime) rateLimit(capability string, declared core.RateLimit) (core.RateLimit, bool) {
	limit, overridden := r.config().Limits[strings.ToLower(capability)]
	if !overridden {
		limit = declared
	}
	return limit, limit.Limit > 0 && limit.Per > 0
}

func (r *Runtime) budget(c caller) (config.Budget, bool) {
	budgets := r.config().Budgets
	i := slices.IndexFunc(budgets, func(b config.Budget) bool { return policy.Match(b.Agent, c.Name) })
	if i < 0 || c.isOperator() {
		return config.Budget{}, false
	}
	return budgets[i], true
}

// checkLimits spares the operator a request that could not run anyway.
func (r *Runtime) checkLimits(ctx context.Context, j *job) error {
	if limit, ok := r.rateLimit(j.entry.Name, j.entry.RateLimit); ok {
		use, _, err := r.shelves.rates.Get(ctx, j.entry.Name)
		if err == nil {
			err = use.check(j.entry.Name, limit)
		}
		if err != nil {
			return err
		}
	}
	b, ok := r.budget(j.caller)
	if !ok {
		return nil
	}
	use, _, err := r.shelves.spent.Get(ctx, j.caller.Name)
	if err != nil {
		return err
	}
	return use.check(b)
}

// spend counts a request that is recorded as running against its rate limit and
// its agent's budget: against both if both have room, and otherwise neither.
func (r *Runtime) spend(ctx context.Context, j *job) (err error) {
	if limit, ok := r.rateLimit(j.entry.Name, j.entry.RateLimit); ok {
		at := now()
		err = r.shelves.rates.Update(ctx, j.entry.Name, time.Time{}, func(use *rateUse) error {
			err := use.check(j.entry.Name, limit)
			use.Runs = append(use.Runs, at)
			return err
		})
		if err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, r.shelves.rates.Update(ctx, j.entry.Name, time.Time{}, func(use *rateUse) error {
					if i := slices.IndexFunc(use.Runs, at.Equal); i >= 0 {
						use.Runs = slices.Delete(use.Runs, i, i+1)
					}
					return nil
				}))
			}
		}()
	}
	b, ok := r.budget(j.caller)
	if !ok {
		return nil
	}
	return r.shelves.spent.Update(ctx, j.caller.Name, now().Add(b.Window), func(use *budgetUse) error {
		err := use.check(b)
		use.Steps++
		return err
	})
}

// spendTime counts a finished run's own time, and reports the budget if there is one.
func (r *Runtime) spendTime(ctx context.Context, j *job, d time.Duration) *core.Budget {
	b, ok := r.budget(j.caller)
	if !ok {
		return nil
	}
	var report *core.Budget
	err := r.shelves.spent.Update(ctx, j.caller.Name, now().Add(b.Window), func(use *budgetUse) error {
		use.refill(b)
		use.Time += d
		report = &core.Budget{
			StepsUsed: use.Steps, StepLimit: b.Steps, ResetsAt: use.Opened.Add(b.Window),
			TimeElapsedMS: use.Time.Milliseconds(), TimeLimitMS: b.Time.Milliseconds(),
		}
		return nil
	})
	if err != nil {
		r.log.Warn("count an agent's time", "agent", j.caller.Name, "error", err)
	}
	return report
}

// Allowance reports what is left of a capability's rate limit, if it has one.
func (h host) Allowance(ctx context.Context, capability string, declared core.RateLimit) (core.Allowance, bool) {
	limit, ok := h.rateLimit(capability, declared)
	if !ok {
		return core.Allowance{}, false
	}
	use, _, err := h.shelves.rates.Get(ctx, capability)
	return use.allowance(capability, limit), err == nil
}
