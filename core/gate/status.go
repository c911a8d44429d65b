package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

// Status answers while the store does not, since that is when a person needs it.
func (q queueDoor) Status(ctx context.Context) (door.Status, error) {
	r := q.r
	s := door.Status{
		Runtime: r.id, Version: r.opts.Version, PID: os.Getpid(), StartedAt: r.started, Config: r.opts.Config.Current().Path,
		ADBServers: r.fleet.Addresses(), Pending: r.ledger.Pending(), Operators: r.attending(),
		Grants: []door.Grant{}, Problems: r.problems(ctx), You: personOf(q.c),
	}
	r.team.Complete(&s)
	if r.holds.Pause.Unrecorded() {
		s.Problems = append(s.Problems, "The pause holds on this runtime, but cannot be recorded until the store can be written.")
	}
	_, err := briefly(ctx, func(ctx context.Context) (any, error) { return nil, q.addStored(ctx, &s) })
	if err != nil && ctx.Err() == nil {
		s.Problems = append(s.Problems, "The store cannot be read, so nothing runs and nothing can be decided: "+err.Error())
	}
	return s, ctx.Err()
}

// addStored completes a status with what the store knows.
func (q queueDoor) addStored(ctx context.Context, s *door.Status) (err error) {
	if s.Paused, err = q.r.holds.Pause.On(ctx); err != nil {
		return err
	}
	grants, err := q.Grants(ctx)
	if err != nil {
		return err
	}
	s.Grants = grants
	s.Pruned, err = sqlstore.PrunedSoFar(ctx, q.r.store)
	return err
}

// problems lists what needs a person.
func (r *Runtime) problems(ctx context.Context) []string {
	problems := append([]string{}, r.fleet.Problems()...)
	if err := r.opts.Config.Problem(); errors.Is(err, config.ErrMissing) {
		problems = append(problems, "The old rules still hold, less those that allow: "+err.Error())
	} else if err != nil {
		problems = append(problems, "The config was not reloaded, and the old rules still hold: "+err.Error())
	}
	if err := r.opts.Config.CopyProblem(); err != nil {
		problems = append(problems, "No spare copy of the config can be kept: "+err.Error())
	}
	problems = append(problems, r.unmatchedInConfig(ctx)...)
	if err := r.ledger.Problem(); err != nil {
		problems = append(problems, "The journal cannot be written, so nothing runs: "+err.Error())
	}
	return problems
}

// misspeltParam returns an error if a rule has a param that its one capability does not take.
func (r *Runtime) misspeltParam(rule policy.Rule) error {
	if len(rule.Params) == 0 {
		return nil
	}
	if entry, ok := r.plugins.Loaded(rule.Capability); ok {
		taken := slices.Sorted(maps.Keys(rules.ParamsOf(entry, []byte("{}"), nil)))
		for _, name := range slices.Sorted(maps.Keys(rule.Params)) {
			if !slices.Contains(taken, name) {
				return fmt.Errorf("%s has no parameter %q; it has %s", entry.Name, name, cmp.Or(strings.Join(taken, ", "), "none"))
			}
		}
	}
	return nil
}

// unmatchedInConfig describes each part of the config that names what is not there.
func (r *Runtime) unmatchedInConfig(ctx context.Context) (problems []string) {
	cfg := r.opts.Config.Current()
	report := func(part string, err error) {
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s has no effect: %v", part, err))
		}
	}
	phones := r.fleet.Known(ctx, cfg.Policy)
	for i, rule := range cfg.Policy {
		report(fmt.Sprintf("Rule %d of the config", i+1), cmp.Or(r.plugins.Misspelt(rule.Capability), rule.Unmatched(phones)))
		if err := r.misspeltParam(rule); err != nil {
			problems = append(problems, fmt.Sprintf("Rule %d of the config can allow nothing, and restricts every call: %v", i+1, err))
		}
	}
	for _, capability := range slices.Sorted(maps.Keys(cfg.Limits)) {
		report("A limit in the config", r.plugins.Misspelt(capability))
	}
	for _, entry := range cfg.Plugins {
		report("An entry under plugins in the config", r.plugins.Unknown(entry))
	}
	return problems
}
