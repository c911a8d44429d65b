package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/core/policy"
)

var partName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// Entry is a capability of a running plugin. Its Risk and Parameters are always
// set, and its Risk is a commit if it requires approval.
type Entry struct {
	Name   string // "messages.send"
	Plugin core.Info
	core.Capability
	// OnlyNavigates has the gate refuse it any commit and any typing, whoever asks and whatever is allowed.
	OnlyNavigates bool

	checker *schema.Checker
}

// Validate checks parameters against the schema. It returns them with their
// defaults, in a form that is the same for all equal ones.
func (e *Entry) Validate(params json.RawMessage) (json.RawMessage, error) {
	params, err := e.checker.CheckJSON(params, len(e.Secret) > 0)
	if err != nil {
		return nil, core.Errorf(core.Invalid, "%s: %v", e.Name, err)
	}
	return params, nil
}

// LeastRisk is what it is before any call of it has been looked at.
func (e *Entry) LeastRisk() core.Risk {
	switch {
	case e.RequiresApproval:
		return core.Commit
	case e.Risk.Valid():
		return e.Risk
	}
	return core.Act
}

// Targets reports whether an app is one that its plugin works in.
func (e *Entry) Targets(app string) bool {
	return slices.ContainsFunc(e.Plugin.TargetApps, func(pattern string) bool { return pattern != "" && policy.Match(pattern, app) })
}

func (p *loaded) entry(name string) *Entry {
	for _, e := range slices.Concat(p.entries, p.internal) {
		if e.Name == name {
			return e
		}
	}
	return nil
}

func (p *loaded) readCapabilities() error {
	var errs []error
	for _, c := range p.plugin.Capabilities() {
		errs = append(errs, p.add(&p.entries, c))
	}
	return errors.Join(errs...)
}

// add checks a capability and appends it to one of the plugin's lists.
func (p *loaded) add(list *[]*Entry, c core.Capability) error {
	e := &Entry{Name: p.info.Name + "." + c.Name, Plugin: p.info, Capability: c}
	e.Risk = cmp.Or(e.Risk, core.Act)
	switch {
	case !partName.MatchString(c.Name):
		return fmt.Errorf("the name %q must be letters, digits, - and _", c.Name)
	case p.entry(e.Name) != nil:
		return fmt.Errorf("%s is declared twice", e.Name)
	case !e.Risk.Valid():
		return fmt.Errorf("%s has the risk %q; use read, act or commit", e.Name, e.Risk)
	case c.Run == nil && c.Prepare == nil:
		return fmt.Errorf("%s has neither Run nor Prepare", e.Name)
	}
	if e.RequiresApproval {
		e.Risk = core.Commit
	}
	var err error
	if e.checker, err = schema.NewChecker(c.Parameters, "parameter"); err != nil {
		return fmt.Errorf("the parameters of %s: %w", e.Name, err)
	}
	e.Parameters = e.checker.Schema
	for _, secret := range c.Secret {
		if e.Parameters.Properties[secret] == nil {
			return fmt.Errorf("%s has no parameter %q to keep secret", e.Name, secret)
		}
	}
	*list = append(*list, e)
	return nil
}

// describe lists the plugin with some of its capabilities.
func (p *loaded) describe(entries []*Entry) door.Plugin {
	plugin := door.Plugin{Info: p.info, Enabled: true, Capabilities: make([]door.Capability, len(entries))}
	for i, e := range entries {
		plugin.Capabilities[i] = door.Capability{
			Name: e.Name, Description: e.Description, Parameters: e.Parameters,
			RequiresApproval: e.Risk == core.Commit, Risk: e.Risk, Generic: e.Generic, NoDevice: e.NoDevice,
			Secret: e.Secret, Tool: e.Tool, Similes: e.Similes, Keywords: e.Keywords, Examples: e.Examples,
		}
	}
	return plugin
}
