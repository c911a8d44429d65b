package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/doors/suite"
)

type testOptions struct {
	variables, devices, include, exclude []string
	junit, output, trustToken            string
	check, trust                         bool
	wait                                 time.Duration
}

func (p *program) testCommand() *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run flows in Maestro's YAML as tests",
		Long: `Runs each file, and each .yaml or .yml file that is directly in a folder, as the
agent "cli". A person approves the run once for each phone, and its committing
steps still ask. If any flow is refused, none runs. It exits with 1 unless all pass.

For CI, --trust lets exactly these files and variables run unasked on those phones.`,
		Example: "  tapgate test flows --check\n  tapgate test flows/login.yaml -e USER=ana\n  tapgate test flows --device pixel --device galaxy --junit report.xml",
		Args:    arguments("PATH", "[PATH...]"),
		RunE:    func(cmd *cobra.Command, paths []string) error { return p.test(cmd.Context(), paths, o) },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.variables, "env", "e", nil, "give a variable as `NAME=VALUE`; may be repeated")
	flags.StringArrayVarP(&o.devices, "device", "d", nil, "a `PHONE`, by ID, serial or alias; several run side by side")
	flags.BoolVar(&o.check, "check", false, "only check the flows, and print the hash of each; needs no phone")
	flags.BoolVar(&o.trust, "trust", false, "run nothing, and write a rule that trusts each flow on each --device")
	flags.StringVar(&o.trustToken, "for-token", "", "with --trust, trust runs by the token `NAME`, not those on this computer")
	flags.StringVar(&o.junit, "junit", "", "write a JUnit report to `FILE`")
	flags.StringVar(&o.output, "output", "", "keep pictures and failed screens in `FOLDER` (default tests in the home folder)")
	flags.StringSliceVar(&o.include, "include-tags", nil, "run only flows with one of these `TAGS`")
	flags.StringSliceVar(&o.exclude, "exclude-tags", nil, "leave out flows with one of these `TAGS`")
	durationFlag(cmd, &o.wait, "wait", "the `TIME` that an element may take to appear (default 17s)")
	cmd.MarkFlagsMutuallyExclusive("check", "trust", "junit")
	return cmd
}

func (p *program) test(ctx context.Context, paths []string, o testOptions) error {
	switch {
	case o.wait > flow.MaxWait:
		return usagef("--wait is at most %v", flow.MaxWait)
	case o.trust && (len(o.devices) == 0 || slices.Contains(o.devices, "")):
		return usagef("--trust needs --device, for each phone on which the flows may run unasked")
	case o.trustToken != "" && !o.trust:
		return usagef("--for-token goes with --trust")
	case o.trust && o.trustToken == "" && p.server != "":
		return usagef("with --server, --trust needs --for-token, for the token that will run the flows")
	case suite.NamesFlow(o.junit):
		return usagef("--junit would write its report over the flow %s; give it a name such as report.xml", o.junit)
	}
	// An empty report shows that the real one can be written, and keeps CI from reading the last run's.
	if o.junit != "" {
		if err := suite.WriteJUnit(o.junit, nil); err != nil {
			return fmt.Errorf("nothing ran, since the report cannot be written: %w; choose another --junit", err)
		}
	}
	files, err := p.loadFlows(paths, o)
	if err != nil {
		return err
	}
	if o.check {
		return p.printCheck(files)
	}
	if o.trust {
		return p.trustFlows(ctx, files, o)
	}
	results := suite.Refusals(files)
	if len(results) == 0 {
		if results, err = p.runFlows(ctx, files, o); err != nil {
			return err
		}
	}
	if o.junit != "" {
		err = suite.WriteJUnit(o.junit, results)
	}
	return errors.Join(p.printResults(results), err)
}

func (p *program) loadFlows(paths []string, o testOptions) ([]suite.File, error) {
	given, err := keyValues(o.variables)
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, pair := range os.Environ() { // as in Maestro
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "MAESTRO_") {
			env[name] = value
		}
	}
	maps.Copy(env, given)
	files, err := suite.Load(paths, env, o.include, o.exclude)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err == nil && !slices.ContainsFunc(files, func(f suite.File) bool { return f.MayUse(name) }) {
			p.note(`-e %s has no effect: no flow reads it, or its env sets it. There, write %[1]s: ${%[1]s || "default"}.`, name)
		}
	}
	return files, err
}

func (p *program) printCheck(files []suite.File) error {
	var lines []string
	refused := 0
	for _, f := range files {
		switch {
		case len(f.Problems) > 0:
			refused++
			lines = append(lines, f.Problems.Error())
		case len(f.Needs) > 0:
			lines = append(lines, fmt.Sprintf("ok  %s  needs -e for %s", f.Path, strings.Join(f.Needs, ", ")))
		case len(f.Secrets) > 0:
			lines = append(lines, fmt.Sprintf("ok  %s  no hash, since it could give %s away; use --trust", f.Path, strings.Join(f.Secrets, ", ")))
		default:
			lines = append(lines, fmt.Sprintf("ok  %s  %s", f.Path, f.Hash))
		}
	}
	if err := p.print(files, strings.Join(lines, "\n")); err != nil || refused == 0 {
		return err
	}
	return fmt.Errorf("%d of %d refused", refused, len(files))
}

func (p *program) runFlows(ctx context.Context, files []suite.File, o testOptions) ([]suite.Result, error) {
	connect, err := p.agents(core.CLI)
	if err != nil {
		return nil, err
	}
	if o.output == "" {
		home, err := p.home()
		if err != nil {
			return nil, err
		}
		o.output = suite.NextFolder(filepath.Join(string(home), "tests"))
	}
	batch := flow.Batch{PatienceMS: int(o.wait.Milliseconds())}
	for _, f := range files {
		batch.Flows = append(batch.Flows, f.Flow.Source)
	}
	params, err := marshal(batch, "", "")
	if err != nil {
		return nil, err
	}
	devices := slices.Compact(slices.Sorted(slices.Values(o.devices)))
	if len(devices) > 1 {
		devices = oneNameEach(p.listPhones(ctx, connect(cliAgent)), devices)
	}
	if len(devices) == 0 {
		devices = []string{""}
	}
	results := make([][]suite.Result, len(devices))
	var runs sync.WaitGroup
	for i, device := range devices {
		runs.Go(func() {
			prefixed := *p
			if len(devices) > 1 {
				prefixed.notePrefix = device + ": "
			}
			r, err := prefixed.proposeAndWait(ctx, connect(cliAgent), door.Proposal{Capability: "android.flow", Params: params, Device: device})
			results[i] = suite.Results(files, cmp.Or(device, r.Device), r, err, o.output)
		})
	}
	runs.Wait()
	return slices.Concat(results...), nil
}

// listPhones asks as an agent, since a token for CI opens no other door. It gives none if a rule forbids that, or asks.
func (p *program) listPhones(ctx context.Context, agent door.Agent) []core.Device {
	r, err := agent.Propose(ctx, door.Proposal{Capability: "android.devices", Params: []byte(`{"action":"list"}`)})
	if err == nil && r.State == core.Pending {
		r, err = agent.Cancel(ctx, r.ID)
	}
	if err == nil {
		r, err = p.await(ctx, agent, r)
	}
	var listed struct{ Devices []core.Device }
	if err != nil || r.State != core.Succeeded || r.Result.Decode(&listed) != nil {
		p.note("The phones could not be listed, so one that is named twice runs twice.")
	}
	return listed.Devices
}

// oneNameEach keeps the first name of each phone, and the names that it does not know.
func oneNameEach(phones []core.Device, names []string) []string {
	named := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		phone, found := findDevice(phones, name)
		repeated := found && named[phone.ID]
		named[phone.ID] = true
		return repeated
	})
}

func (p *program) printResults(results []suite.Result) error {
	var lines []string
	passed := 0
	for _, r := range results {
		line := fmt.Sprintf("%-7s %s", r.Status, r.Path)
		if r.Device != "" {
			line += " on " + r.Device
		}
		if len(r.Steps) > 0 {
			line += fmt.Sprintf(" (%.1fs)", r.Seconds)
		}
		lines = append(lines, line)
		if r.Status == suite.Passed {
			passed++
		}
		for _, detail := range r.Details() {
			lines = append(lines, "        "+detail)
		}
	}
	if err := p.print(results, strings.Join(lines, "\n")); err != nil || passed == len(results) {
		return err
	}
	return fmt.Errorf("%d of %d did not pass", len(results)-passed, len(results))
}
