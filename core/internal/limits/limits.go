// Package limits keeps rate limits and budgets. They are spent only on what
// runs, once for each request, and they outlast a restart.
package limits

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Limits is safe for concurrent use, by several runtimes too.
type Limits struct {
	config func() *config.Config
	rates  kv.Bucket[rateUse]   // by capability
	spent  kv.Bucket[budgetUse] // by agent
}

// New returns the limits that the current config sets.
func New(records store.Records, config func() *config.Config) *Limits {
	return &Limits{config, kv.Bucket[rateUse]{Records: records, Kind: "rate"}, kv.Bucket[budgetUse]{Records: records, Kind: "budget"}}
}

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
		*u = budgetUse{Opened: ledger.Now()}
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

func (u *budgetUse) report(b config.Budget) *core.Budget {
	return &core.Budget{
		StepsUsed: u.Steps, StepLimit: b.Steps, ResetsAt: u.Opened.Add(b.Window),
		TimeElapsedMS: u.Time.Milliseconds(), TimeLimitMS: b.Time.Milliseconds(),
	}
}

func roundedUp(d time.Duration) time.Duration { return d.Truncate(time.Second) + time.Second }

func (l *Limits) rateLimit(capability string, declared core.RateLimit) (core.RateLimit, bool) {
	limit, overridden := l.config().Limits[strings.ToLower(capability)]
	if !overridden {
		limit = declared
	}
	return limit, limit.Limit > 0 && limit.Per > 0
}

func (l *Limits) budget(c session.Caller) (config.Budget, bool) {
	budgets := l.config().Budgets
	i := slices.IndexFunc(budgets, func(b config.Budget) bool { return policy.Match(b.Agent, c.Name) })
	if i < 0 || c.IsOperator() {
		return config.Budget{}, false
	}
	return budgets[i], true
}

// Check spares the operator a request that could not run anyway.
func (l *Limits) Check(ctx context.Context, c session.Caller, capability string, declared core.RateLimit) error {
	if limit, ok := l.rateLimit(capability, declared); ok {
		use, _, err := l.rates.Get(ctx, capability)
		if err == nil {
			err = use.check(capability, limit)
		}
		if err != nil {
			return err
		}
	}
	b, ok := l.budget(c)
	if !ok {
		return nil
	}
	use, _, err := l.spent.Get(ctx, c.Name)
	if err != nil {
		return err
	}
	return use.check(b)
}

// Spend counts a request that is recorded as running against its rate limit and
// its agent's budget: against both if both have room, and otherwise neither.
func (l *Limits) Spend(ctx context.Context, c session.Caller, capability string, declared core.RateLimit) (err error) {
	if limit, ok := l.rateLimit(capability, declared); ok {
		at := ledger.Now()
		err = l.rates.Update(ctx, capability, time.Time{}, func(use *rateUse) error {
			err := use.check(capability, limit)
			use.Runs = append(use.Runs, at)
			return err
		})
		if err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, l.rates.Update(ctx, capability, time.Time{}, func(use *rateUse) error {
					if i := slices.IndexFunc(use.Runs, at.Equal); i >= 0 {
						use.Runs = slices.Delete(use.Runs, i, i+1)
					}
					return nil
				}))
			}
		}()
	}
	b, ok := l.budget(c)
	if !ok {
		return nil
	}
	return l.spent.Update(ctx, c.Name, ledger.Now().Add(b.Window), func(use *budgetUse) error {
		err := use.check(b)
		use.Steps++
		return err
	})
}

// SpendTime counts a finished run's own time, and reports the budget if there is one.
func (l *Limits) SpendTime(ctx context.Context, c session.Caller, d time.Duration) (report *core.Budget, err error) {
	b, ok := l.budget(c)
	if !ok {
		return nil, nil
	}
	err = l.spent.Update(ctx, c.Name, ledger.Now().Add(b.Window), func(use *budgetUse) error {
		use.refill(b)
		use.Time += d
		report = use.report(b)
		return nil
	})
	return report, err
}

// Budget reports an agent's use of its budget, if it has one.
func (l *Limits) Budget(ctx context.Context, c session.Caller) (*core.Budget, error) {
	b, ok := l.budget(c)
	if !ok {
		return nil, nil
	}
	use, _, err := l.spent.Get(ctx, c.Name)
	use.refill(b)
	return use.report(b), err
}

// Allowance reports what is left of a capability's rate limit, if it has one.
func (l *Limits) Allowance(ctx context.Context, capability string, declared core.RateLimit) (core.Allowance, bool) {
	limit, ok := l.rateLimit(capability, declared)
	if !ok {
		return core.Allowance{}, false
	}
	use, _, err := l.rates.Get(ctx, capability)
	return use.allowance(capability, limit), err == nil
}
