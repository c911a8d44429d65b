package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) checkLocatorsCommand() *cobra.Command {
	var asked door.Surveying
	var noWalk bool
	cmd := &cobra.Command{
		Use:   "check [PLUGIN]",
		Short: "Try a plugin's locators on a phone, and exit 1 if one is missing",
		Long: `Opens the plugin's app, walks its screens, and reports each locator as found,
calibrated, missing or not reached. The walk types nothing and stops before any
commit. Without PLUGIN, it checks every plugin whose app is installed, and your
own points. It also exits 1 if a point that is needed has drifted.`,
		Example: "  tapgate calibrate check whatsapp\n  tapgate calibrate check --no-walk --json",
		Args:    arguments("[PLUGIN]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			asked.Plugin = strings.ToLower(strings.Join(args, ""))
			standings, err := o.Survey(ctx, asked)
			var walkErr error
			if err == nil && !noWalk {
				standings, walkErr, err = p.walkPlugins(ctx, o, asked, standings)
			}
			if err != nil {
				return err
			}
			if asked.Plugin == "" {
				standings = slices.DeleteFunc(standings, func(s calibrate.Standing) bool { return s.State == calibrate.Absent && s.Point == nil })
			}
			if err := printList(p, standings, "No plugin with locators has its app on this phone.", []string{"NAME", "STATE", "NOTE"}, standingRow); err != nil {
				return err
			}
			if len(standings) > 0 && !p.json {
				p.note("%s.", tally(standings))
			}
			switch {
			case walkErr != nil:
				return walkErr
			case slices.ContainsFunc(standings, calibrate.Standing.Needed):
				return needsCalibration(standings)
			case asked.Plugin != "" && !noWalk && !slices.ContainsFunc(standings, calibrate.Standing.Works):
				return fmt.Errorf("no locator of %s could be tried; %s was not reached: %s", asked.Plugin, standings[0].Name, standings[0].Why)
			}
			return nil
		}),
	}
	deviceFlag(cmd, &asked.Device)
	cmd.Flags().BoolVar(&noWalk, "no-walk", false, "leave the phone alone, and report the saved points and the last walk")
	return cmd
}

// walkPlugins walks each plugin whose app is installed, and surveys again. The
// locators of one whose walk failed are not reached, whatever an earlier walk found.
func (p *program) walkPlugins(ctx context.Context, o *api.Operator, asked door.Surveying, before []calibrate.Standing) (after []calibrate.Standing, walkErr, err error) {
	failures := map[string]error{}
	for _, s := range before {
		if _, walked := failures[s.Plugin]; walked || s.Plugin == "" || s.App == "" {
			continue
		}
		r, err := o.Propose(ctx, door.Proposal{Capability: s.Plugin + "." + calibrate.WalkCapability, Device: asked.Device})
		if errors.Is(err, core.Forbidden) {
			p.note("This reports the last walk, since %v", err)
			return before, nil, nil
		}
		if err == nil && r.State == core.Pending {
			p.note("Request %s waits for a person's approval: %s", r.ID, r.Summary)
		}
		if err == nil {
			r, err = p.await(ctx, o, r)
		}
		if err != nil || ctx.Err() != nil {
			return nil, nil, errors.Join(err, ctx.Err())
		}
		failures[s.Plugin] = nil // walked
		if r.State != core.Succeeded {
			failures[s.Plugin] = errors.New(r.Error)
			walkErr = fmt.Errorf("the screens of %s were not walked: %s", s.Plugin, r.Error)
		}
	}
	after, err = o.Survey(ctx, asked)
	for i, s := range after {
		if failure := failures[s.Plugin]; failure != nil {
			after[i] = s.With(calibrate.Finding{Outcome: calibrate.NotReached, Why: failure.Error()})
		}
	}
	return after, walkErr, err
}

// stateWord is a locator's outcome, unless a point that it needs has drifted.
func stateWord(s calibrate.Standing) string {
	if s.State == calibrate.Drifted && s.Outcome == calibrate.NotReached {
		return string(calibrate.Drifted)
	}
	return strings.ReplaceAll(string(s.Outcome), "_", " ")
}

func standingRow(s calibrate.Standing) []string {
	note := s.Why
	switch {
	case stateWord(s) == string(calibrate.Drifted):
		note = strings.Join(s.Drift, "; ")
	case s.Outcome == calibrate.Lost && len(s.Drift) > 0:
		note += "; its point has drifted: " + strings.Join(s.Drift, "; ")
	case note == "" && s.Screen != "":
		note = "on " + s.Screen
	}
	return []string{s.Name, stateWord(s), note}
}

func tally(standings []calibrate.Standing) string {
	counts := map[string]int{}
	for _, s := range standings {
		counts[stateWord(s)]++
	}
	var parts []string
	for _, word := range []string{"found", "calibrated", "missing", "drifted", "not reached"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return strings.Join(parts, ", ")
}

func needsCalibration(standings []calibrate.Standing) error {
	needed := slices.DeleteFunc(standings, func(s calibrate.Standing) bool { return !s.Needed() })
	what := needed[0].Name + " needs"
	if len(needed) > 1 {
		what = fmt.Sprintf("%s and %d more need", needed[0].Name, len(needed)-1)
	}
	return fmt.Errorf("%s calibrating; run `%s`", what, strings.TrimSpace("tapgate calibrate "+needed[0].Plugin))
}
