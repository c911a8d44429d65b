// Package policy decides whether an action runs, asks or is refused.
//
// Deny beats ask, which beats allow, whatever the order of the rules. No
// pattern allows a commit: only a rule that says risk: commit and names the
// capability exactly, or one that trusts an exact flow. Nothing that
// changes an unknown app is ever allowed.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// Rule applies its effect where all of its keys match. An empty key matches
// everything. In the others, * and ? are wildcards and letter case is ignored.
type Rule struct {
	Effect     core.Effect  `yaml:"effect" json:"effect"`
	Agent      string       `yaml:"agent,omitempty" json:"agent,omitempty"`
	Device     string       `yaml:"device,omitempty" json:"device,omitempty"`
	App        string       `yaml:"app,omitempty" json:"app,omitempty"`
	Capability string       `yaml:"capability,omitempty" json:"capability,omitempty"`
	Risk       core.Risk    `yaml:"risk,omitempty" json:"risk,omitempty"`
	Channel    core.Channel `yaml:"channel,omitempty" json:"channel,omitempty"`
	// Params hold patterns for what parameters resolve to, by their names in lower case.
	Params map[string][]string `yaml:"params,omitempty" json:"params,omitempty"`
	Reason string              `yaml:"reason,omitempty" json:"reason,omitempty"`
	// Flow, on an allow rule, is the hash of a flow's files and variables. The
	// rule then allows that flow with its steps, commits too, and nothing else.
	Flow string `yaml:"flow,omitempty" json:"flow,omitempty"`
	// Roles, on an ask rule, are the only ones that may approve.
	Roles []core.Role `yaml:"roles,omitempty" json:"roles,omitempty"`
}

// Facts describe an action.
type Facts struct {
	Agent string
	// Device holds the phone's names: its ID, serial, alias and groups.
	Device []string
	// App is empty for an action that concerns no app, or an unknown one.
	App        string
	AppUnknown bool
	// AlsoRead are other apps whose content a read gives away.
	AlsoRead   []string
	Capability string
	// Includes are other capabilities whose work this one does too.
	Includes []string
	Risk     core.Risk
	Channel  core.Channel
	// Flows are those that it runs, or is a step of: each by the hashes that a rule may give it.
	Flows [][]string
	// Params is nil until the plugin has resolved them. No rule with params applies before that.
	Params Params
	// Private marks a read of what a locked phone protects.
	Private bool
	// CalledHarmless marks an act that would be a commit but for an operator's
	// word. The rules that deny or ask for commits still hold for it.
	CalledHarmless bool
	// Generic acts ask by default; those of other capabilities run.
	Generic bool
}

// Rules is a whole policy.
type Rules []Rule

// Decide rules on an action. Grants are not its business: one may answer an
// ask whose kind is [core.ByDefault].
func (rules Rules) Decide(f Facts) core.Ruling {
	if i := rules.first(core.Deny, func(r Rule) bool { return r.matches(f) }); i >= 0 {
		return rules.ruling(i)
	}
	if ruling, ok := rules.asking(f); ok {
		return ruling
	}
	if f.AppUnknown && (f.Risk != core.Read || rules.guardsSomeApp(f)) {
		return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: "the app in front is unknown"}
	}
	if ruling, ok := rules.trusting(f); ok && !f.Private {
		return ruling
	}
	if i := rules.first(core.Allow, func(r Rule) bool { return r.allows(f) && strings.EqualFold(r.Capability, f.Capability) }); i >= 0 {
		ruling := rules.ruling(i)
		ruling.Named = true
		return ruling
	}
	if f.Private && f.Risk != core.Commit {
		return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: "it reads private data, and the phone is locked"}
	}
	if i := rules.first(core.Allow, func(r Rule) bool { return r.allows(f) }); i >= 0 {
		return rules.ruling(i)
	}
	switch {
	case f.Risk == core.Read:
		return core.Ruling{Effect: core.Allow, Kind: core.ByDefault, By: "a read changes nothing"}
	case f.Risk == core.Act && !f.Generic:
		return core.Ruling{Effect: core.Allow, Kind: core.ByDefault, By: "the capability needs no approval"}
	case f.Risk == core.Act:
		return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: "you have not let this agent act here without asking"}
	}
	return core.Ruling{Effect: core.Ask, Kind: core.ByDefault, By: "it may be hard to undo, and such things ask every time"}
}

// Hides reports whether a capability is denied on every phone, at the given
// risk and each one above it. A denial of any of its apps denies it.
func (rules Rules) Hides(f Facts, apps []string) bool {
	for _, f.Risk = range risksFrom(f.Risk) {
		denied := func(app string) bool {
			f.App = app
			return rules.Decide(f).Effect == core.Deny
		}
		if !denied("") && !slices.ContainsFunc(apps, denied) {
			return false
		}
	}
	return true
}

// ShieldsApps reports whether any rule keeps anyone from freely reading some app.
func (rules Rules) ShieldsApps() bool { return slices.ContainsFunc(rules, Rule.shieldsApp) }

// Shields reports whether a rule keeps anyone from freely reading app on that
// phone, while it leaves them host, on whose screen the app's content shows.
func (rules Rules) Shields(device []string, app, host string) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool {
		return r.shieldsApp() && matchesAny(r.Device, device) && r.namesApp(app) && !r.namesApp(host)
	})
}

func (r Rule) shieldsApp() bool {
	return r.Effect != core.Allow && r.App != "" && len(r.Params) == 0 && r.matchesRisk(core.Read)
}

func risksFrom(least core.Risk) []core.Risk {
	return slices.DeleteFunc([]core.Risk{core.Read, core.Act, core.Commit}, least.Above)
}

// asking joins the ask rules that match: an approver must satisfy them all.
func (rules Rules) asking(f Facts) (ruling core.Ruling, found bool) {
	for i, r := range rules {
		switch {
		case r.Effect != core.Ask || !r.matches(f):
		case !found || len(ruling.Roles) == 0 && len(r.Roles) > 0:
			ruling, found = rules.ruling(i), true
		case len(r.Roles) > 0 && !slices.Contains(r.Roles, core.Operator):
			ruling = rules.ruling(i)
		}
	}
	return ruling, found
}

// guardsSomeApp reports whether the answer could be stricter if the app were known.
func (rules Rules) guardsSomeApp(f Facts) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool {
		guards := r.Effect != core.Allow && r.App != ""
		r.App = ""
		return guards && r.matches(f)
	})
}

func (rules Rules) first(effect core.Effect, applies func(Rule) bool) int {
	return slices.IndexFunc(rules, func(r Rule) bool { return r.Effect == effect && applies(r) })
}

func (rules Rules) ruling(i int) core.Ruling {
	r := rules[i]
	return core.Ruling{
		Effect: r.Effect, Kind: core.ByRule, Rule: i + 1, Reason: r.Reason, Roles: r.Roles,
		By: fmt.Sprintf("rule %d %s", i+1, r),
	}
}

// String writes the rule as it would stand in the config, less its reason.
func (r Rule) String() string {
	parts := []string{"effect: " + string(r.Effect)}
	for _, kv := range [][2]string{
		{"agent", r.Agent}, {"device", r.Device}, {"app", r.App},
		{"capability", r.Capability}, {"risk", string(r.Risk)}, {"channel", string(r.Channel)}, {"params", r.paramsText()},
		{"flow", r.Flow},
	} {
		if kv[1] != "" {
			parts = append(parts, kv[0]+": "+kv[1])
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (r Rule) allows(f Facts) bool {
	if f.Risk == core.Commit && (r.Risk != core.Commit || !strings.EqualFold(r.Capability, f.Capability)) {
		return false
	}
	return r.Flow == "" && r.matches(f)
}

func (r Rule) matches(f Facts) bool {
	apps, capabilities := []string{f.App}, []string{f.Capability}
	if r.Effect != core.Allow { // what restricts reaches every way to the same thing
		apps, capabilities = append(apps, f.AlsoRead...), append(capabilities, f.Includes...)
	}
	return Match(r.Agent, f.Agent) && Match(string(r.Channel), string(f.Channel)) &&
		(r.matchesRisk(f.Risk) || f.CalledHarmless && r.Effect != core.Allow && r.matchesRisk(core.Commit)) &&
		matchesAny(r.Capability, capabilities) && matchesAny(r.Device, f.Device) && r.matchesParams(f.Params) &&
		(r.App == "" || slices.ContainsFunc(apps, r.namesApp))
}

// namesApp lets a rule that restricts com.whatsapp.* cover com.whatsapp itself.
func (r Rule) namesApp(app string) bool {
	return app != "" && (Match(r.App, app) || r.Effect != core.Allow && Match(r.App, app+"."))
}

// matchesRisk lets a rule that denies acts, or says who may approve them, cover
// commits too: otherwise a tap on Send would be easier to get than a harmless one.
func (r Rule) matchesRisk(risk core.Risk) bool {
	restricts := r.Effect == core.Deny || len(r.Roles) > 0
	return r.Risk == "" || r.Risk == risk || restricts && r.Risk == core.Act && risk == core.Commit
}
