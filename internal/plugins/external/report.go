package external

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

// Report is what a package offers.
type Report struct {
	core.Info
	Capabilities []door.Capability `json:"capabilities"`
}

func (p *Package) report(m *manifest.Manifest, tools []manifest.Tool, warnings []string) Report {
	r := Report{Capabilities: []door.Capability{}, Info: core.Info{
		Name: m.Name, DisplayName: m.DisplayName, Description: m.Description, Version: m.Version,
		TargetApps: m.TargetApps, Locators: m.Controls(), Screens: m.Screens,
		Instructions: p.instructions, Warnings: slices.Concat(m.Warnings, warnings),
	}}
	for _, action := range p.flows {
		action.AddTo(&r.Info)
	}
	for _, t := range tools {
		c := capabilityOf(m, t)
		r.Capabilities = append(r.Capabilities, door.Capability{
			Name: t.Name, Description: c.Description, Parameters: c.Parameters,
			RequiresApproval: c.RequiresApproval, Risk: c.Risk, NoDevice: c.NoDevice, Secret: c.Secret,
		})
	}
	return r
}

// capabilityOf is a checked tool, without its code.
func capabilityOf(m *manifest.Manifest, t manifest.Tool) core.Capability {
	c := core.Capability{
		Name: strings.TrimPrefix(t.Name, m.Name+"."), Description: t.Description, Risk: core.Act,
		RequiresApproval: *t.RequiresApproval, NoDevice: !*cmp.Or(t.RequiresDevice, new(true)),
		Secret: t.Secret, Typed: t.Passwords(), Timeout: m.Timeout(t),
	}
	c.Parameters, _ = t.Schema()
	c.RateLimit, _ = t.RateLimit.Parse()
	switch {
	case c.RequiresApproval:
		c.Risk = core.Commit
	case t.ReadOnly:
		c.Risk = core.Read
	}
	return c
}

// intentOf is what the operator reads of a call, whatever the kind of its plugin.
func intentOf(t manifest.Tool, params json.RawMessage) core.Intent {
	intent := core.Intent{Summary: t.Summarize(params)}
	var named map[string]json.RawMessage
	if json.Unmarshal(params, &named) == nil && strings.Contains(t.Summary, "{to}") && !slices.Contains(t.Secret, "to") {
		intent.To = manifest.Plain(named["to"])
	}
	if t.Description != "" && t.Description != t.Summary {
		intent.Details = []string{"The plugin describes it as: " + t.Description}
	}
	return intent
}
