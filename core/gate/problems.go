package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tapgate/tapgate/core/config"
)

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
	if err := r.queue.storeProblem(); err != nil {
		problems = append(problems, "The journal cannot be written, so nothing runs: "+err.Error())
	}
	return problems
}

// unmatchedInConfig describes each part of the config that names what is not there.
func (r *Runtime) unmatchedInConfig(ctx context.Context) (problems []string) {
	cfg := r.config()
	report := func(part string, err error) {
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s has no effect: %v", part, err))
		}
	}
	phones := r.fleet.Known(ctx, cfg.Policy)
	for i, rule := range cfg.Policy {
		report(fmt.Sprintf("Rule %d of the config", i+1), cmp.Or(r.plugins.Misspelt(rule.Capability), rule.Unmatched(phones)))
	}
	for _, capability := range slices.Sorted(maps.Keys(cfg.Limits)) {
		report("A limit in the config", r.plugins.Misspelt(capability))
	}
	for _, entry := range cfg.Plugins {
		report("An entry under plugins in the config", r.plugins.Unknown(entry))
	}
	return problems
}
