// Package doctor finds out why tapgate does not work, and saves what a bug
// report needs.
//
// It talks to adb itself, so that it works when the runtime does not. It changes
// nothing on a phone, and never reads the screen of an app that a rule denies to anyone.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

const (
	serverTimeout = 20 * time.Second
	phoneTimeout  = 2 * time.Minute
	phonesAtATime = 8
)

// Options say what to examine.
type Options struct {
	Version string
	// Config is nil if it could not be read, and ConfigErr then says why.
	Config    *config.Config
	ConfigErr error
	// Runtime connects to the runtime.
	Runtime func(context.Context) (door.Operator, error)
	// ADB replaces the config's servers.
	ADB *adb.Client
}

// Report is what was found.
type Report struct {
	// OK says that no check failed.
	OK       bool      `json:"ok"`
	Version  string    `json:"version"`
	Sections []Section `json:"sections"`
	// Outputs are a phone's own words, where they hold nothing personal.
	Outputs []Output `json:"outputs,omitempty"`
}

// Section is the checks of one thing, such as a phone.
type Section struct {
	Title  string          `json:"title"`
	Checks []android.Check `json:"checks"`
}

func (o Options) report(sections ...Section) Report {
	failed := slices.ContainsFunc(sections, func(s Section) bool {
		return slices.ContainsFunc(s.Checks, func(c android.Check) bool { return c.Status == android.Fail })
	})
	return Report{OK: !failed, Version: o.Version, Sections: sections}
}

// String words the report for a person.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "tapgate %s\n", r.Version)
	for _, s := range r.Sections {
		fmt.Fprintf(&b, "\n%s\n", printable.Line(s.Title))
		for _, c := range s.Checks {
			status := string(c.Status)
			if c.Status != android.OK {
				status = strings.ToUpper(status)
			}
			fmt.Fprintf(&b, "  %-4s  %-13s %s\n", status, printable.Line(c.Name), printable.Line(c.Detail))
			if c.Remedy != "" {
				fmt.Fprintf(&b, "%22s→ %s\n", "", printable.Line(c.Remedy))
			}
		}
	}
	for _, out := range r.Outputs {
		fmt.Fprintf(&b, "\n$ %s\n%s\n", out.Command, printable.Lines(strings.TrimRight(out.Stdout+out.Stderr, "\n")))
	}
	return b.String()
}

func pass(name, detail string) android.Check {
	return android.Check{Name: name, Status: android.OK, Detail: detail}
}

func warn(name, detail, remedy string) android.Check {
	return android.Check{Name: name, Status: android.Warn, Detail: detail, Remedy: remedy}
}

func fail(name, detail, remedy string) android.Check {
	return android.Check{Name: name, Status: android.Fail, Detail: detail, Remedy: remedy}
}

// Examine checks the config, adb, the runtime, its plugins and each phone.
func Examine(ctx context.Context, o Options) Report {
	servers, phones := o.survey(ctx)
	own := Section{Title: "This computer", Checks: append([]android.Check{o.checkConfig()}, servers...)}
	if len(phones) == 0 {
		own.Checks = append(own.Checks, warn("phones", "none is connected", "plug one in with USB debugging turned on, and accept the prompt on its screen"))
	}
	sections := make([]Section, len(phones))
	var work errgroup.Group
	work.SetLimit(phonesAtATime)
	for i, phone := range phones {
		work.Go(func() error {
			sections[i] = Section{Title: strings.TrimSpace("Phone " + phone.Entry().Serial), Checks: o.preflight(ctx, phone)}
			return nil
		})
	}
	_ = work.Wait() // none fails
	return o.report(slices.Concat([]Section{own, o.checkRuntime(ctx)}, sections)...)
}

func (o Options) checkConfig() android.Check {
	if o.Config == nil {
		return fail("config", fmt.Sprint(o.ConfigErr), "correct the file; a runtime that is running keeps its old rules meanwhile")
	}
	return pass("config", fmt.Sprintf("%s, rules: %d", o.Config.Path, len(o.Config.Policy)))
}

func (o Options) checkRuntime(ctx context.Context) Section {
	s := Section{Title: "Runtime and plugins"}
	ctx, cancel := context.WithTimeout(ctx, 2*serverTimeout)
	defer cancel()
	var status door.Status
	var plugins []door.Plugin
	operator, err := o.Runtime(ctx)
	if err == nil {
		status, err = operator.Status(ctx)
	}
	if err == nil {
		plugins, err = operator.Plugins(ctx, door.PluginQuery{})
	}
	if err != nil {
		s.Checks = append(s.Checks, fail("runtime", err.Error(), "run `tapgate stop`, then `tapgate serve` to watch it start"))
		return s
	}
	s.Checks = append(s.Checks, pass("runtime", fmt.Sprintf("version %s, process %d", status.Version, status.PID)))
	if status.Paused {
		s.Checks = append(s.Checks, warn("dispatch", "paused", "run `tapgate resume`"))
	}
	for _, problem := range status.Problems {
		s.Checks = append(s.Checks, warn("runtime", problem, "the runtime notices by itself once this is mended"))
	}
	s.Checks = append(s.Checks, checkPlugins(plugins)...)
	return s
}

func checkPlugins(plugins []door.Plugin) []android.Check {
	var checks []android.Check
	var running []string
	for _, p := range plugins {
		remedy := fmt.Sprintf("correct plugins.%s in the config, or set enabled: false there", p.Name)
		switch {
		case !p.Enabled, p.Dormant:
		case p.Error != "":
			checks = append(checks, fail(p.Name, p.Error, remedy))
		default:
			running = append(running, p.Name)
		}
		for _, part := range slices.Concat(p.Services, p.Tasks) {
			if part.Error != "" {
				checks = append(checks, warn(p.Name, part.Name+": "+part.Error, remedy))
			}
		}
	}
	return append(checks, pass("plugins", "running: "+strings.Join(running, ", ")))
}

func (o Options) preflight(ctx context.Context, phone *adb.Device) []android.Check {
	if e := phone.Entry(); !e.Ready() {
		return []android.Check{fail("connection", e.State, e.Remedy())}
	}
	ctx, cancel := context.WithTimeout(ctx, phoneTimeout)
	defer cancel()
	return android.RunPreflight(ctx, phone, func(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, error) {
		return o.look(ctx, adb.Fastest(phone), opts)
	}).Checks
}
